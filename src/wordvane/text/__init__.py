"""Turning a string into words. Plain Python, so that querying vectors stays light."""

from wordvane.text.phrases import Phrases
from wordvane.text.tokenizer import Tokenizer

__all__ = ["Phrases", "Tokenizer"]
