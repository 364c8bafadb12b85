"""Naming the formats that people take for vector files, and that are not read."""

import re

_THEN = "and pass that to Vectors(words, matrix)"


def _not_read(kind: str, library: str) -> str:
    return f"is {kind}, which is not read here; get its matrix with {library}, {_THEN}"


# How each begins, and what to say after the file's name.
_OTHER_FILES = {
    rb"\x80[\x02-\x05]|c[\w.]+\r?\n\w+\r?\n[pq(]|\([dl]p0\r?\n|[}\]]q\x00": (
        "is a pickle, which is never opened because it can run any code; if you trust it and "
        "gensim saved it, convert it with "
        "wordvane.Vectors.from_gensim(gensim.utils.SaveLoad.load(PATH)).save('vectors.wv')"
    ),
    rb"\x93NUMPY": "is a NumPy array without keys; use Vectors(words, numpy.load(PATH))",
    rb"\xff\xfe|\xfe\xff": "is UTF-16 text; save it as UTF-8",
    rb"(?:\d+ \d+\s+)?(?:\S+(?:[ \t]\d+:[-+\d.eE]+)++\s*\n){2}": (
        "holds sparse vectors (index:value), which are not read; reduce them to a dense matrix, "
        f"as by SVD, {_THEN}"
    ),
    rb"SQLite format 3\0": _not_read("an SQLite database, such as a Magnitude file", "pymagnitude"),
    rb"\x89HDF\r\n": _not_read("an HDF5 file", "h5py or pandas"),
    rb"PAR1\x15|ARROW1\0": _not_read("a Parquet or Arrow table", "pandas"),
    rb"MATLAB \d\.\d MAT-file": _not_read("a MATLAB file", "scipy.io.loadmat"),
    rb"FiFu\0": _not_read("a finalfusion file", "finalfusion"),
    rb"GGUF[\1-\7]\0": _not_read("a GGUF model", "gguf"),
    rb'[\s\[]*\{\s*"[^"\n]*"\s*:\s*["\[{]': _not_read("JSON", "the json module"),
    rb"RDX[23]\n|X\n\0\0\0[\2\3]": "is R's own format, which is not read; export it with write.csv",
    rb"(?s:.{257})ustar(?:  )?\0|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "is an archive; unpack it",
    rb"version https://git-lfs": "is a Git LFS pointer; fetch the real file with 'git lfs pull'",
    rb"(?i:\s*<(!doctype html|html>|html [a-z]))": "is a web page; download the file itself",
}


def problem(head: bytes) -> str | None:
    """Why a file that begins so cannot be read, if it is in one of these formats."""
    return next((text for start, text in _OTHER_FILES.items() if re.match(start, head)), None)
