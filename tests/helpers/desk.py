"""A student's workspace, and a real kernel to run its notebook in."""

import io
import sys
import zipfile

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from support import SAMPLE_COURSE, autograder

RIGHT = (SAMPLE_COURSE / "solutions/week01_basics/week01.py").read_text()
SUMMED = RIGHT.replace("np.mean((y_true", "np.sum((y_true")
SUM_HINT = "You added the squares up."


def with_mse(body):
    return RIGHT.replace("    return np.mean((y_true - y_pred) ** 2)", f"    {body}")


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class StudentFolder:
    """The sample course's first week, unpacked."""

    def __init__(self, root):
        self.root = root
        self.week = root / "assignments" / "week01_basics"
        self.script = self.week / "week01.py"
        self.notebook = self.week / "week01.ipynb"

    def __call__(self, *arguments, **options):
        return autograder(*arguments, cwd=self.root, **options)

    def unpack(self, archive):
        with zipfile.ZipFile(archive) as kit:
            kit.extractall(self.root)
        return self

    def check(self, code, expect=1, **options):
        self.script.write_text(code)
        return self("check", expect=expect, **options)

    def packed(self, student):
        return unpacked((self.root / f"week01-{student}.zip").read_bytes())

    def write_notebook(self, *sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), self.notebook)


def run_in_a_kernel(notebook, folder, python=sys.executable):
    """Runs every cell, and returns the text that each code cell showed."""
    manager = AsyncKernelManager()
    manager.kernel_spec.argv[0] = str(python)
    client = NotebookClient(notebook, km=manager, timeout=300, allow_errors=True)
    client.execute(cwd=folder, cleanup_kc=True)
    return [
        "".join(
            output.get("text")
            or output.get("evalue")
            or output.get("data", {}).get("text/html", "")
            for output in cell.outputs
        )
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]
