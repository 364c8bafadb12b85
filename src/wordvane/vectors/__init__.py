"""Vectors apart from their training: files, look-up and search."""

from wordvane.vectors.formats import check_destination, left_behind, load
from wordvane.vectors.vectors import Vectors

__all__ = ["Vectors", "check_destination", "left_behind", "load"]
