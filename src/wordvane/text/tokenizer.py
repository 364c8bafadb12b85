"""The tokenizer, which is saved with a model so that later text is split the same way."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from wordvane.errors import InputError, SettingError
from wordvane.text import languages, words
from wordvane.text.phrases import Phrases

Split = Callable[[str], Iterable[str]]

# A new setting needs a new version, so that older code refuses a tokenizer that it would misapply.
_VERSION = 2
_NOT_IN_VERSION_1 = {"symbols": False, "typography": False, "language": ""}
_RULES = ("words", "whitespace", "custom")

_CONTROLS = dict.fromkeys(range(32), " ")


def with_line_feeds(text: str) -> str:
    """Make every kind of line end a line feed."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = text.replace("\u2028", "\n").replace("\u2029", "\n\n")
    return text


@dataclass(frozen=True)
class Tokenizer:
    """Splits text into the keys of a model.

    The rule "words" normalises to NFC, lowers case, strips outer punctuation and splits at dashes.
    "whitespace" only splits. "custom" calls a function of the user's on each line.

    >>> Tokenizer()("“The dog’s e-mail,” she said--and left.")
    ['the', "dog's", 'e-mail', 'she', 'said', 'and', 'left']
    >>> Tokenizer("whitespace")("AB-1 00123,")
    ['AB-1', '00123,']
    >>> Tokenizer(language="fr")("J'aime C++ 😍 #Paris")
    ['j', 'aime', 'c++', '😍', '#paris']

    Attributes:
        symbols: Keep emoji, #tags, @names, C++, C#, .NET and URLs as words.
        typography: Fold ligatures and long s, and keep Hebrew abbreviations whole. A corpus also
            rejoins the words that hard wrapping has hyphenated.
        language: Split the elisions of "fr", "it" or "ca", or lower I to ı for "tr" or "az".
            Any other language has no rules of its own, and is stored as "".
    """

    rule: str = "words"
    keep_case: bool = False
    stop_words: frozenset[str] = field(default=frozenset(), repr=False)
    phrases: Phrases = field(default_factory=Phrases, repr=False)
    function: Split | None = field(default=None, compare=False, repr=False)
    function_name: str = ""
    symbols: bool = True
    typography: bool = True
    language: str = ""

    def __post_init__(self) -> None:
        if self.rule not in _RULES:
            raise SettingError(
                f"The tokenizer must be 'words', 'whitespace' or a function, not {self.rule!r}."
            )
        object.__setattr__(self, "language", languages.with_rules(self.language))
        if self.rule != "words":  # so that two tokenizers that split alike are equal
            for name, value in _NOT_IN_VERSION_1.items():
                object.__setattr__(self, name, value)
        stop_words: Iterable[str] = self.stop_words
        if self.rule == "words" and stop_words:
            lowering = replace(self, keep_case=False, stop_words=frozenset())
            stop_words = lowering.words(" ".join(stop_words))
        object.__setattr__(self, "stop_words", frozenset(stop_words))

    def __call__(self, text: str | Sequence[Any]) -> list[Any]:
        """The keys of a text, or `join` of a token list. No phrase crosses a line's end."""
        if isinstance(text, list | tuple):
            return self.join(text)
        if not isinstance(text, str):
            raise InputError(
                f"Only a string or a list of tokens can be tokenized, not {type(text).__name__}."
            )
        by_line = self.phrases or self.rule == "custom"
        lines = filter(str.strip, with_line_feeds(text).split("\n")) if by_line else [text]
        return [key for line in lines for key in self.phrases.apply(self.words(line))]

    def join(self, tokens: Iterable[Any]) -> list[Any]:
        """Drop the stop words of a token list and join its phrases, as training on it would.

        No token is split or respelled, and integers stay integers.

        >>> phrases = Phrases(({("new", "york"): "new_york"},))
        >>> Tokenizer(stop_words={"in"}, phrases=phrases).join(["Born", "in", "new", "york", 7])
        ['Born', 'new_york', 7]
        """
        if self.stop_words:
            tokens = [token for token in tokens if not self.stops(str(token))]
        return self.phrases.apply(list(tokens))

    def words(self, line: str) -> list[str]:
        """The words of a line, without stop words and before phrases are joined."""
        if self.rule == "words":
            found = self._find_words(self._normalised(line))
            found = self.apply_language(" ".join(found)).split()
        elif self.rule == "whitespace":
            found = line.translate(_CONTROLS).split()
        else:
            found = self._call_function(line)
        return [word for word in found if not self.stops(word)] if self.stop_words else found

    def split_chunks(self, chunks: str) -> str:
        """Replace each line, which has no ASCII space or control, by its words between spaces.

        This is `words` in bulk, for the two built-in rules. Stop words stay, and `apply_language`
        is still to come, since a corpus knows its language only once all of it is read.
        """
        if self.rule == "whitespace":
            if chunks.isascii():
                return chunks
            return "\n".join([" ".join(chunk.split()) for chunk in chunks.split("\n")])
        from wordvane.text.bulk import split_chunks  # here, since it needs NumPy

        return split_chunks(self._normalised(chunks), self._find_words)

    def apply_language(self, text: str) -> str:
        """The last step of the rule "words", on words that have white space between them."""
        if not self.keep_case:
            text = languages.lower_capital_i(text, self.language)
        return languages.split_elisions(text, self.language)

    def stops(self, word: str) -> bool:
        """Whether a word is a stop word. The rule "words" drops them in any letter case."""
        if self.rule == "words":
            word = languages.lower_capital_i(words.lowered(word), self.language)
        return word in self.stop_words

    def query(self, word: str) -> str | None:
        """The one key that a typed word or phrase stands for, if there is one.

        >>> Tokenizer().query("King"), Tokenizer().query("two words")
        ('king', None)
        """
        if self.rule == "custom" and self.function is None:
            return None
        if self.rule == "words" and word.isascii() and word.isalnum():  # spares importing regex
            return None if self.stops(word) else self.apply_language(self._normalised(word))
        keys = self(word)
        return keys[0] if len(keys) == 1 else None

    def with_function(self, function: Split) -> Self:
        """A copy that splits lines with `function`, which a saved model cannot hold.

        >>> Tokenizer().with_function(list)("北京")
        ['北', '京']
        """
        name = getattr(function, "__qualname__", type(function).__name__)
        return replace(self, rule="custom", function=function, function_name=name)

    def describe(self) -> str:
        """One line for a person.

        >>> Tokenizer(stop_words={"the", "a"}).describe()
        'words, lower case, 2 stop words'
        """
        parts = [f"the function {self.function_name}" if self.rule == "custom" else self.rule]
        if self.rule == "words":
            parts.append("case kept" if self.keep_case else "lower case")
        if self.language:
            parts.append(languages.describe_rules(self.language))
        if self.rule == "words" and not self.symbols:
            parts.append("no emoji or tags")
        for count, noun in ((len(self.stop_words), "stop word"), (len(self.phrases), "phrase")):
            if count:
                parts.append(f"{count:,} {noun}{'s' * (count > 1)}")
        return ", ".join(parts)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the function, as JSON can hold it."""
        return {
            "version": _VERSION,
            "rule": self.rule,
            "keep_case": self.keep_case,
            "stop_words": sorted(self.stop_words),
            "phrases": self.phrases.to_dict(),
            "function_name": self.function_name,
            "symbols": self.symbols,
            "typography": self.typography,
            "language": self.language,
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """Undo `to_dict`. A function's name is only ever shown, never imported."""
        try:
            if saved["version"] == 1:
                saved = {**saved, **_NOT_IN_VERSION_1}
            if saved["version"] in (1, _VERSION):
                return cls(
                    rule=saved["rule"],
                    keep_case=saved["keep_case"],
                    stop_words=frozenset(saved["stop_words"]),
                    phrases=Phrases.from_dict(saved["phrases"]),
                    function_name=saved["function_name"],
                    symbols=saved["symbols"],
                    typography=saved["typography"],
                    language=saved["language"],
                )
        except (LookupError, TypeError, SettingError) as error:
            raise InputError("The saved tokenizer is damaged; make the file again.") from error
        raise InputError("The saved tokenizer comes from a later wordvane; upgrade to use it.")

    @property
    def _find_words(self) -> Callable[[str], list[str]]:
        return words.word_finder(self.symbols, self.typography)

    def _normalised(self, text: str) -> str:
        if self.symbols:
            text = words.unescaped(text)
        text = words.folded_variants(text, self.typography)
        return words.composed(text) if self.keep_case else words.lowered(text)

    def _call_function(self, line: str) -> list[str]:
        if self.function is None:
            raise SettingError(
                f"This text must be split by the function {self.function_name}, which could not "
                "be saved; give it again with tokenizer.with_function(...)."
            )
        result = self.function(line)
        if isinstance(result, Iterable) and not isinstance(result, str):
            found = list(result)
            if all(isinstance(word, str) for word in found):
                return [word for word in found if word.strip()]  # segmenters give spaces too
        raise SettingError(f"The tokenizer {self.function_name} must return a list of strings.")
