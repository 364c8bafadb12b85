"""What mapped vectors remember of their .wv file, and the checksums that guard its arrays."""

import zlib
from typing import Any

import numpy as np

from wordvane.errors import InputError
from wordvane.system.parallel import parallel_map, spans

MODEL_PREFIX = "model/"  # before the names of a model's own arrays
PART_SEPARATOR = ":"  # between the names of a quantized matrix and of one of its tensors
_CHECKSUM_PAGE = 4096


class Origin:
    """The file behind mapped vectors: what else it holds, and the checksums not yet compared."""

    def __init__(self, name: str, tensors: dict[str, np.ndarray], sums: dict[str, int]) -> None:
        self._name, self._tensors = name, tensors
        self._unchecked = {key: sums[key] for key in {*sums, *tensors}}
        self.model: dict[str, Any] | None = None
        self.cut = False  # to its first words, which the model's arrays then no longer fit
        self.arrays: dict[str, Any] = {}

    def verify(self, *names: str) -> None:
        """Check the arrays named, with their parts, or all of them."""
        for name in sorted(self._unchecked):
            if names and name not in names and name.partition(PART_SEPARATOR)[0] not in names:
                continue
            expected = self._unchecked.get(name)
            if expected is not None and checksum(self._tensors[name]) != expected:
                raise InputError(
                    f"{self._name} is damaged: the checksum of '{name}' is wrong; copy it again."
                )
            self._unchecked.pop(name, None)


def checksum(array: np.ndarray) -> int:
    """A CRC of sums over pages, which unlike a CRC of the bytes runs at memory speed."""
    data = np.asarray(array).reshape(-1).view(np.uint8)
    whole = len(data) - len(data) % _CHECKSUM_PAGE
    pages = data[:whole].view("<u8").reshape(-1, _CHECKSUM_PAGE // 8)
    crc = zlib.crc32(" ".join(map(str, [array.dtype.name, *array.shape])).encode())
    for sums in parallel_map(lambda span: pages[span].sum(axis=1), spans(len(pages), 2**13)):
        crc = zlib.crc32(sums, crc)
    return zlib.crc32(data[whole:].data, crc)
