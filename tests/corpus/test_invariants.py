import io
from dataclasses import replace

import numpy as np
import pytest
from sizes import as_if_huge, lines

from wordvane import Corpus
from wordvane.corpus.selection import Selection
from wordvane.errors import WordvaneError
from wordvane.system import mapped


@pytest.mark.parametrize(
    "fault",
    [
        {"ids": np.array([0, 0, 2], np.int32)},
        {"ids": np.array([0, 0, -1], np.int32)},
        {"ids": np.array([0, 1, 1], np.int32)},
        {"sentence_bounds": np.array([0, 2])},
        {"sentence_bounds": np.array([0, 2, 2, 3])},
        {"document_bounds": np.array([1, 2, 3])},
        {"document_bounds": np.array([0, 4, 3])},
    ],
    ids=range(7),
)
def test_arrays_that_disagree_make_no_corpus(fault):
    sound = Selection.of(Corpus([["a", "a"], ["b"]]))
    with pytest.raises(WordvaneError, match="do not agree"):
        replace(sound, **fault)


@pytest.mark.parametrize("kind", ["text", "lists"])
def test_a_spill_file_that_is_written_over_is_noticed(write, monkeypatch, kind):
    """Mapping a file on Windows moves its position to the start."""
    write_values, rewound = mapped.Spilling._write, []

    class Rewound(io.FileIO):
        def write(self, data):
            self.seek(0)
            return super().write(data)

    def write_over_the_start_once(self, values):
        file = self._file
        if self._tokens and self.written > 500 and not rewound:
            rewound.append(self)
            self._file = Rewound(file.fileno(), "r+", closefd=False)
        write_values(self, values)
        self._file = file or self._file

    as_if_huge(monkeypatch)
    monkeypatch.setattr(mapped.Spilling, "_write", write_over_the_start_once)
    source = write("a.txt", "\n".join(lines())) if kind == "text" else map(str.split, lines())
    with pytest.raises(WordvaneError, match="damaged while it was read"):
        Corpus(source)
    assert rewound
