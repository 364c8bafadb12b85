"""A model's answers to a test set's questions."""

import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, compress, count

import numpy as np

from wordvane.common.messages import listed, shown
from wordvane.errors import WordvaneWarning
from wordvane.system.parallel import one_blas_thread, parallel_map, spans
from wordvane.vectors import Vectors
from wordvane.vectors.search import COSMUL_EPSILON, Space, unit
from wordvane.vectors.spellings import differ_only_in_case

_WORDS_AT_ONCE = 1024
_ROWS_AT_ONCE = 7680


class Solver:
    """Answers questions from those of a model's first `top_words` keys that have a vector.

    A word is known by its position among these. Unless case matters, keys that differ only in
    case are one word with the first one's vector.
    """

    def __init__(
        self, vectors: Vectors, top_words: int, case_sensitive: bool, threads: int | None
    ) -> None:
        self._vectors, self._case_sensitive, self._threads = vectors, case_sensitive, threads
        self._space = Space.without_zeros(vectors.stored, vectors.norms).first(top_words)
        self._first = np.arange(self._space.size)  # of the keys that are one word with each

    def _fold(self, words: Iterable[object]) -> list[str]:
        texts = list(map(str, words))
        if not self._case_sensitive:
            # Upper case would merge Maße with Masse, and ı with i.
            texts = [text.lower().replace("i\u0307", "i") for text in texts]
        if unicodedata.is_normalized("NFC", " ".join(texts)):
            return texts
        return [unicodedata.normalize("NFC", text) for text in texts]

    def _forms(self, word: str) -> list[str]:
        """The folded keys that a question's word could be, the likeliest first."""
        forms: list[object] = [word, word.replace(" ", "_")]
        if not self._case_sensitive and (token := self._vectors.lookup.token(word)):
            forms.append(token)
        return self._fold(forms)

    def positions(self, questions: Sequence[tuple[str, ...]]) -> np.ndarray:
        """The position of each word of each question, or -1."""
        words = list(chain.from_iterable(questions))
        forms = {word: self._forms(word) for word in dict.fromkeys(words)}
        rows = self._space.rows_at(np.arange(self._space.size)).tolist()
        names = self._fold(map(self._vectors.words.__getitem__, rows))
        wanted = set(chain.from_iterable(forms.values()))
        firsts: dict[str, int] = {}
        for position in compress(count(), map(wanted.__contains__, names)):
            self._first[position] = firsts.setdefault(names[position], position)
        found = {w: next((firsts[f] for f in fs if f in firsts), -1) for w, fs in forms.items()}
        _warn_of_substitutes({word: names[at] for word, at in found.items() if at >= 0})
        return np.fromiter(map(found.get, words), np.intp).reshape(len(questions), -1)

    def _units(self, positions: np.ndarray) -> np.ndarray:
        return unit(self._space.matrix[self._space.rows_at(positions)])

    def cosines(self, pairs: np.ndarray) -> np.ndarray:
        """The cosine of each pair of positions, rounded so that noise breaks no tie."""
        result = np.empty(len(pairs))
        for span in spans(len(pairs), _ROWS_AT_ONCE):
            units = self._units(pairs[span])
            result[span] = (units[:, 0] * units[:, 1]).sum(axis=1)
        return result.round(12)

    def solves(self, questions: np.ndarray, multiply: bool) -> np.ndarray:
        """Whether the best answer to each `a : b :: c : ?`, other than those three, is its `d`.

        The questions are some of those that `positions` gave.
        """
        answers, waiting = np.empty(len(questions), np.intp), spans(len(questions), len(questions))
        with one_blas_thread:
            while waiting:
                span = waiting.pop()
                if len(np.unique(questions[span, :3])) <= _WORDS_AT_ONCE:
                    answers[span] = self._answer(questions[span, :3], multiply)
                else:
                    middle = (span.start + span.stop) // 2
                    waiting += [slice(span.start, middle), slice(middle, span.stop)]
        return answers == questions[:, 3]

    def _answer(self, questions: np.ndarray, multiply: bool) -> np.ndarray:
        """Many questions share few words, so take each word's cosines once and add those up."""
        words, local = np.unique(questions, return_inverse=True)
        local, units = local.reshape(-1, 3), self._units(words).astype(np.float32)
        sharing = defaultdict(list)
        for number, (a, b, _) in enumerate(local.tolist()):
            sharing[a, b].append(number)
        groups = [
            (a, b, np.array(numbers[span]), local[numbers[span], 2])
            for (a, b), numbers in sharing.items()
            for span in spans(len(numbers), 128)
        ]

        def best_within(span: slice) -> tuple[np.ndarray, np.ndarray]:
            table = self._space.scores(span, units)
            if multiply:  # 3CosMul is a sum of logarithms
                table = np.maximum((1 + table) / 2, 1e-30)
            taken = np.log(table + COSMUL_EPSILON) if multiply else table
            added = np.log(table) if multiply else table
            own = np.flatnonzero(np.isin(self._first[span], words))
            owners = np.searchsorted(words, self._first[span][own])
            added[owners, own] = taken[owners, own] = -np.inf
            best, columns = np.empty(len(local), np.float32), np.empty(len(local), np.intp)
            for a, b, numbers, cs in groups:
                against = np.where(taken[a] == -np.inf, -np.inf, -taken[a])
                scores = added[cs]
                scores += added[b] + against
                columns[numbers] = top = scores.argmax(axis=1)
                best[numbers] = scores[np.arange(len(top)), top]
            return best, self._first[span][columns]

        best, answers = np.full(len(local), -np.inf), np.full(len(local), -1)
        blocks = spans(self._space.size, _ROWS_AT_ONCE)
        for scores, positions in parallel_map(best_within, blocks, self._threads):
            better = scores > best
            best[better], answers[better] = scores[better], positions[better]
        return answers


def _warn_of_substitutes(keys: dict[str, str]) -> None:
    """Name the words of a test that the tokenizer made into other words."""
    if changed := [
        f"{shown(key)} for {shown(word)}"
        for word, key in keys.items()
        if not differ_only_in_case(word.replace(" ", "_"), key.replace(" ", "_"))
    ]:
        message = f"Some words of the test are not in the vocabulary; used {listed(changed, 3)}."
        warnings.warn(message, WordvaneWarning, stacklevel=5)
