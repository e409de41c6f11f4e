"""The `handed_in` fixture: a student's data files, read as data and never as code."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from autograder.authoring.comparison import Array, Mismatch
from autograder.errors import InputError
from autograder.marking.credit import Credit
from autograder.marking.data_files import DataFile
from autograder.records import Failure
from autograder.sandbox.faults import student_error

MAX_ARRAY_BYTES = 200 << 20


class HandedIn:
    def __init__(self, files: Mapping[str, DataFile | None], credit: Credit) -> None:
        self._files = files
        self._credit = credit

    def content(self, name: str) -> bytes:
        return self._file(name).content

    def arrays(self, name: str) -> Array | dict[str, Array]:
        """The array in a .npy file, or those in a .npz file by name. A pickle is never opened."""
        path, content = self._file(name)
        try:
            if not content.startswith(b"PK"):
                return _array(content)
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                members = archive.infolist()
                if sum(member.file_size for member in members) > MAX_ARRAY_BYTES:
                    raise Mismatch(f"{path} unpacks to more than {MAX_ARRAY_BYTES >> 20} MB.")
                return {m.filename.removesuffix(".npy"): _array(archive.read(m)) for m in members}
        except Mismatch:
            raise
        except Exception:  # numpy and zipfile pass on whatever their readers raise
            raise Mismatch(
                f"{path} does not hold plain arrays. Save arrays of numbers with np.save or "
                "np.savez, like np.savez(file, w=w, b=b), and not a dictionary or a model."
            ) from None

    def predictions(self, name: str, labels: Path) -> tuple[Array, Array]:
        """The true values and the student's, matched by id, for the rows that count now."""
        from autograder.marking.predictions import matched, read_labels

        truth = read_labels(Path(labels))
        try:
            predicted = matched(self._file(name), truth)
        except InputError as error:
            raise Mismatch(str(error)) from None
        rows = self._credit.rows(len(predicted))
        return truth.values[rows], predicted[rows]

    def _file(self, name: str) -> DataFile:
        if name not in self._files:
            raise ValueError(f"add {name} to this week's `hand_in` in course.yaml")
        if found := self._files[name]:
            return found
        failure = Failure(f"There is no {name}. Save it in the week's folder, and hand it in.")
        raise student_error("Exception", "not_implemented", failure)


def _array(content: bytes) -> Array:
    """A header can claim any shape. Reading fails at the end of the bytes that are there."""
    array: Array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    if array.dtype.kind not in "biufcU" or array.size > len(content):
        raise ValueError
    return array
