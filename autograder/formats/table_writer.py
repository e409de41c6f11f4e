"""Write our own tables, as CSV or xlsx. Text never becomes a formula."""

import csv
import io
import re
from collections.abc import Container, Iterable, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from autograder.errors import InputError
from autograder.files import write_files
from autograder.text import printable, shorten

Cell = str | int | float | None

# A spreadsheet runs a CSV cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|'*\t")
_XLSX_CELL_LENGTH = 32_767
_WIDEST = 70


def write_table(path: Path, headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write xlsx or UTF-8 CSV, as the name says, whole or not at all.

    Pass numbers as numbers: the text `-1` is kept from being read as a formula, like any other.
    """
    writers = {".csv": csv_bytes, ".xlsx": _xlsx}
    if path.suffix.lower() not in writers:
        raise InputError(f"End the table's name in .csv or .xlsx, not {path.name!r}.")
    write_files(path.parent, {path.name: writers[path.suffix.lower()](chain([headings], rows))})


def exercise_headings(exercises: Iterable[str], others: Container[str]) -> list[str]:
    """An exercise called `score` must not pass for the table's own column."""
    return [f"{name} (exercise)" if name in others else name for name in exercises]


def guarded(text: str) -> str:
    """A CSV cell that no spreadsheet will run."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """A cell without the apostrophe that we put before it."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _clean(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text.replace("\r\n", "\n")))


def csv_bytes(rows: Iterable[Sequence[Cell]]) -> bytes:
    def spelled(cell: Cell) -> Cell:
        return guarded(_clean(cell)) if isinstance(cell, str) else cell

    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(spelled, row) for row in rows)
    return buffer.getvalue().encode()


def _xlsx(rows: Iterable[Sequence[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "B2"
    wrapped = Alignment(wrap_text=True, vertical="top")

    def typed(value: Cell) -> object:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        # `read_table` drops a guarding apostrophe from either kind of file.
        text = f"'{value}" if unguarded(value) != value else value
        cell = WriteOnlyCell(sheet, shorten(_clean(text), _XLSX_CELL_LENGTH))
        cell.data_type = "s"
        if len(value) > _WIDEST or "\n" in value:
            cell.alignment = wrapped
        else:
            cell.number_format = "@"  # so that an id keeps its zeros when it is edited
        return cell

    rows = iter(rows)
    sample = list(islice(rows, 200))
    for number, cells in enumerate(zip_longest(*sample), 1):
        longest = max(len(str(cell or "")) for cell in cells)
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + 3, _WIDEST)
    for row in chain(sample, rows):
        sheet.append([typed(value) for value in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
