"""An xlsx workbook's sheets as text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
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
