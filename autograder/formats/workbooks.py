"""The xlsx side of `tables`: sheets as text, and one column filled in."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any


@contextmanager
def quietly() -> Iterator[None]:
    """openpyxl warns about styles and extensions, which we do not read."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def unzipped_size(content: bytes) -> int:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return sum(member.file_size for member in archive.infolist())


def sheets(content: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible sheet's name and rows."""
    from openpyxl import load_workbook

    book: Any = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs record them wrongly
            yield sheet.title, (list(map(_cell_text, cells)) for cells in sheet.iter_rows())


def _shows_time(cell: Any) -> bool:
    return "h" in re.sub(r'"[^"]*"|\[\$[^]]*]', "", cell.number_format.lower())


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time() and not _shows_time(cell):
        return str(value.date())  # a day alone, which is not the same as its first moment
    if isinstance(value, int | float) and not isinstance(value, bool):
        # Excel shows 417 as 00417 under the format 00000, and 0.5 as 50% under 0%.
        if cell.number_format.endswith("%"):
            return f"{value * 100:.15g}%"
        width = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return str(int(value)).zfill(width) if value == int(value) else f"{value:.15g}"
    return "" if value is None else str(value)


def rewritten(
    content: bytes,
    name: str,
    column: int,
    values: dict[int, float | str],
    kept_rows: list[int],
    without_columns: Collection[int],
) -> bytes:
    from openpyxl import load_workbook

    with quietly():
        book = load_workbook(io.BytesIO(content), data_only=True)
    sheet = book[name]
    for number, value in values.items():
        sheet.cell(number, column + 1).value = value if isinstance(value, str) else round(value, 2)
    # Deleting rows one at a time would take quadratic time, so move the others up first.
    width, height = sheet.max_column, sheet.max_row
    for target, source in enumerate(kept_rows, 1):
        if target != source:
            cells = f"A{source}:{sheet.cell(source, width).coordinate}"
            sheet.move_range(cells, rows=target - source)
    sheet.delete_rows(len(kept_rows) + 1, height - len(kept_rows))
    for index in sorted(without_columns, reverse=True):
        sheet.delete_cols(index + 1)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
