"""An OpenDocument spreadsheet's sheets as text. It is what Moodle exports by default."""

import io
import zipfile
from collections.abc import Iterator
from itertools import groupby, repeat
from operator import itemgetter
from xml.etree.ElementTree import Element, iterparse

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_MOST_COLUMNS = 16_384


def is_one(content: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "content.xml" in archive.namelist()


def sheets(content: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each sheet's name and rows."""
    for name, rows in groupby(_rows(content), itemgetter(0)):
        yield name, map(itemgetter(1), rows)


def _rows(content: bytes) -> Iterator[tuple[str, list[str]]]:
    name, gap = "", 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open("content.xml") as stream:
        for event, element in iterparse(stream, ("start", "end")):
            if (event, element.tag) == ("start", f"{_TABLE}table"):
                name, gap = element.get(f"{_TABLE}name", ""), 0
            elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
                cells, times = _cells(element), int(element.get(f"{_TABLE}number-rows-repeated", 1))
                element.clear()
                if cells:
                    yield from repeat((name, []), gap)
                    yield from repeat((name, cells), times)
                gap = 0 if cells else gap + times  # a sheet may end in a million empty rows


def _cells(row: Element) -> list[str]:
    cells: list[str] = []
    column = 0
    for cell in row:
        times = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if text := _cell_text(cell):
            if column + times > _MOST_COLUMNS:
                raise ValueError("no spreadsheet is this wide")
            cells += [""] * (column - len(cells)) + [text] * times
        column += times
    return cells


def _cell_text(cell: Element) -> str:
    shown = "\n".join(map(_spelled, cell.findall(f"{_TEXT}p")))
    if date := cell.get(f"{_OFFICE}date-value"):
        return date.replace("T", " ")
    number = cell.get(f"{_OFFICE}value")
    if number is None or shown.endswith("%") or (shown.isdigit() and int(shown) == float(number)):
        return shown  # 417 may be shown as 00417
    return f"{float(number):.15g}"


def _spelled(element: Element) -> str:
    if element.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        return " "
    return (element.text or "") + "".join(_spelled(part) + (part.tail or "") for part in element)
