"""A written answer, with its figure, as a marker will see it."""

import base64
import binascii
import contextlib
import hashlib
import json
import posixpath
from urllib.parse import unquote

from autograder.course import Question
from autograder.marking.data_files import DataFile
from autograder.records import ExerciseResult, Files
from autograder.text import printable, shorten
from autograder.wire import protocol

MAX_FIGURE_BYTES = 2 << 20
_MOST_PICTURES = 10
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
    # A mark is tied to the answer's text, so that must change when a picture in it does.
    if "![" in text and (pictures := pictures_in(result.answer, files)):
        digest = hashlib.sha256(repr(sorted(pictures.items())).encode()).hexdigest()[:8]
        result.answer += f"\n\n[Pictures: {digest}]"
    if name := question.figure:
        image = file.content if file else _shown_in_notebook(name, files)
        result.figure = as_address(image)
        if result.figure:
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


def pictures_in(text: str, files: Files) -> dict[str, str]:
    """The images that this Markdown may name: files, and those pasted into its notebook cell."""
    found = {
        posixpath.basename(n): data
        for n, data in files.items()
        if posixpath.basename(n) in unquote(text)
    }
    for name in (name for name in files if name.lower().endswith(".ipynb")):
        with contextlib.suppress(
            ValueError, LookupError, TypeError, AttributeError, RecursionError
        ):
            for cell in json.loads(files[name])["cells"]:
                if cell.get("attachments") and "".join(cell["source"]).strip() in text:
                    for title, forms in cell["attachments"].items():
                        data = "".join(forms.get("image/png") or forms.get("image/jpeg", ""))
                        found[f"attachment:{title}"] = base64.b64decode(data)
    addresses = ((name, as_address(data)) for name, data in found.items())
    return dict([pair for pair in addresses if pair[1]][:_MOST_PICTURES])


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
