"""A written answer, with its figure, as a marker will see it."""

import base64
import binascii
import contextlib
import hashlib
import json

from autograder.course import Question
from autograder.marking.data_files import DataFile
from autograder.records import ExerciseResult, Files
from autograder.text import printable, shorten
from autograder.wire import protocol

MAX_FIGURE_BYTES = 2 << 20
#: Not SVG, which can hold script.
_TYPES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg"}


def written_result(
    question: Question, answer: object, file: DataFile | None, files: Files
) -> ExerciseResult:
    """`answer` is the student's variable, and `file` their figure, if they sent it as a file."""
    text = answer.strip() if isinstance(answer, str) else ""
    feedback = "A person will mark this." if text else f"No text was found in {question.name}."
    result = ExerciseResult(question.name, "needs_marking", None, question.points, feedback)
    result.answer = printable(shorten(text, protocol.MAX_ANSWER_CHARACTERS))
    if name := question.figure:
        image = file.content if file else _shown_in_notebook(name, files)
        result.figure = as_address(image)
        if result.figure:
            # A mark is tied to the answer's text, so it must change when the figure does.
            line = f"[Figure: {name}, {hashlib.sha256(image).hexdigest()[:8]}]"
            result.answer = f"{result.answer}\n\n{line}".lstrip()
        elif image:
            most = MAX_FIGURE_BYTES >> 20
            result.feedback += f" {name} cannot be shown. Save it as PNG or JPEG, under {most} MB."
        else:
            result.feedback += f' There is no {name}. Save it with plt.savefig("{name}").'
    return result


def as_address(image: bytes) -> str:
    """A `data:` address, or nothing if it is not an image that we show."""
    kind = next((kind for start, kind in _TYPES.items() if image.startswith(start)), "")
    fits = kind and len(image) <= MAX_FIGURE_BYTES
    return f"data:{kind};base64,{base64.b64encode(image).decode()}" if fits else ""


def _shown_in_notebook(name: str, files: Files) -> bytes:
    """Someone who uploads only a notebook has the figure under the cell that saves it."""
    images = [""]
    for path in sorted((p for p in files if p.lower().endswith(".ipynb")), key=len, reverse=True):
        with contextlib.suppress(
            ValueError, LookupError, TypeError, AttributeError, RecursionError
        ):
            for cell in json.loads(files[path])["cells"]:
                if name in "".join(cell.get("source", "")):
                    shown = (output.get("data", {}) for output in cell.get("outputs", []))
                    images += ["".join(one["image/png"]) for one in shown if "image/png" in one]
    try:
        return base64.b64decode(images[-1])
    except (binascii.Error, ValueError):
        return b""
