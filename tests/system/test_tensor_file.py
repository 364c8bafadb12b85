import io

import numpy as np
import pytest
from safetensors.numpy import save

from wordvane.system import tensor_file

TYPES = ["?", "u1", "i1", "u2", "i2", "f2", "u4", "i4", "f4", "u8", "i8", "f8"]
TENSORS = {f"é{n}": np.arange(6).reshape(2, 3).astype(kind) for n, kind in enumerate(TYPES)}
TENSORS |= {"empty": np.zeros((0, 4), np.float32), "scalar": np.array(7)}


def test_writing_gives_the_bytes_that_the_library_gives():
    tensor_file.write(file := io.BytesIO(), TENSORS, {"note": "ü"})
    assert file.getvalue() == save(TENSORS, {"note": "ü"})


def test_reading_gives_views_of_what_the_library_wrote():
    data = save(TENSORS, {"note": "ü"})
    content = np.frombuffer(data, np.uint8)
    assert tensor_file.recognises(data)
    assert tensor_file.read_metadata(content) == {"note": "ü"}
    tensors = tensor_file.read_tensors(content)
    assert tensors.keys() == TENSORS.keys()
    for name, array in tensors.items():
        np.testing.assert_array_equal(array, TENSORS[name], strict=True)
    assert np.shares_memory(tensors["é8"], content)


def test_a_file_cut_anywhere_is_refused():
    content = np.frombuffer(save(TENSORS), np.uint8)
    for size in range(len(content)):
        with pytest.raises(tensor_file.ERRORS):
            tensor_file.read_tensors(content[:size])
