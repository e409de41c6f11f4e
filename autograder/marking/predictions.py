"""Match a table of predictions with the true labels, row by row, however it was saved."""

import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np

from autograder.authoring.comparison import Array
from autograder.errors import InputError
from autograder.formats.tables import Row, Table, parse_table
from autograder.marking.data_files import DataFile
from autograder.text import counted, listed, shorten

_NUMBER = re.compile(r"[+-]?(\d{1,30}\.?\d{0,400}|\.\d{1,400})(e[+-]?\d\d?)?", re.ASCII)
_TINY = re.compile(r"[+-]?\d\.?\d{0,30}e-\d{3}", re.ASCII)  # a probability can be
_IN_THOUSANDS = re.compile(r"[+-]?\d{1,3}([,. \xa0\u202f])\d{3}(?:\1\d{3})*([.,])\d+")  # 2,300.75
_WORDS = {"true": "1", "false": "0"}


class Labels(NamedTuple):
    headings: list[str]  # the id's, and then those of what is predicted
    ids: dict[object, str]  # in the file's order, each with its spelling
    values: Array  # a row for each id: numbers or text. One column is flat.


def read_labels(path: Path) -> Labels:
    """The course's own file: a column of ids, and then one or more to be predicted."""
    table = parse_table(path, path.read_bytes(), [], any_header=True)
    ids = {_id(row[0]): row[0] for row in table.rows}
    columns = range(1, len(table.headings))
    if not columns or not all(table.headings) or not ids or len(ids) < len(table.rows):
        raise ValueError(f"give {path.name} a header like `id,label`, and one row for each id")
    try:
        values = np.array([_numbers(table, table.rows, column) for column in columns]).T
    except InputError:
        values = np.array([[row[column] for column in columns] for row in table.rows], object)
    return Labels(table.headings, ids, values[:, 0] if len(columns) == 1 else values)


def matched(file: DataFile, labels: Labels) -> Array:
    """In the labels' order and shape. An InputError is for the student, and shows no label."""
    table = parse_table(Path(file.path), file.content, labels.headings, any_header=True)
    if _id(table.header[0]) in labels.ids:  # there is no header
        table.rows.insert(0, table.header)
        table.header = Row(0, [""] * len(table.header.cells))
    id_column, *columns = _columns(table, labels)
    rows = _in_order(table, id_column, labels)
    if labels.values.dtype != object:
        found = np.array([_numbers(table, rows, column) for column in columns])
    else:
        known = set(labels.values.flat)
        found = np.array([_texts(table, rows, column, known) for column in columns], object)
    return found.T.reshape(labels.values.shape)


def _columns(table: Table, labels: Labels) -> list[int]:
    """By their headings. One that is named otherwise is taken if it can only be that one."""
    id_column, *columns = map(table.column, labels.headings)
    unnamed = [n for n, heading in enumerate(table.headings) if n not in (id_column, *columns)]
    spare = [n for n in unnamed if table.headings[n] or not table.header.number]
    lacks_id = id_column is None and 0 in unnamed and len(table.headings) > len(columns)
    # pandas writes its row numbers under no heading, and they need not be the ids.
    if lacks_id and (0 in spare or [_id(row[0]) for row in table.rows] == list(labels.ids)):
        id_column, spare = 0, [n for n in spare if n]
    if columns == [None] and len(spare) == 1:
        columns = [spare[0]]
    found = [column for column in (id_column, *columns) if column is not None]
    if len(found) < len(labels.headings):
        wanted = ",".join(labels.headings)
        raise InputError(f"{table.path} needs these columns, with this first row: {wanted}")
    return found


def _in_order(table: Table, column: int, labels: Labels) -> list[Row]:
    by_id: dict[object, Row] = {}
    for row in table.rows:
        key, shown = _id(row[column]), repr(shorten(row[column], 40))
        if key not in labels.ids:
            raise table.error(row, column, f"{shown} is not the id of a row to be predicted.")
        if by_id.setdefault(key, row).cells != row.cells:
            raise table.error(row, column, f"{shown} is on row {by_id[key].number} too. Keep one.")
    if missing := [text for key, text in labels.ids.items() if key not in by_id]:
        raise InputError(
            f"{table.path} lacks {len(missing):,} of the {counted(len(labels.ids), 'row')}, "
            f"such as {labels.headings[0]} {listed(missing[:3])}. Predict every row."
        )
    return [by_id[key] for key in labels.ids]


def _id(text: str) -> object:
    """7, 007 and 7.0 are one id."""
    text = text.casefold()
    return Decimal(plain) if _NUMBER.fullmatch(plain := text.replace(",", ".")) else text


def _numbers(table: Table, rows: list[Row], column: int) -> list[float]:
    cells = [row[column].lower().replace("\N{MINUS SIGN}", "-").strip("[] ") for row in rows]
    grouped = [bool(re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", cell)) for cell in cells]
    # 1,234 is a decimal only beside a number that can be nothing else, such as 0,5.
    if any(grouped) and sum(grouped) == sum("," in cell for cell in cells):
        table.number(rows[grouped.index(True)], column)  # says why it is ambiguous
    numbers = []
    for row, cell in zip(rows, cells, strict=True):
        text = _WORDS.get(cell, cell)
        if found := _IN_THOUSANDS.fullmatch(text):
            text = text.replace(found[1], "") if found[1] != found[2] else text
        text = text.replace(",", ".")
        if not (_NUMBER.fullmatch(text) or _TINY.fullmatch(text)):
            what = f"{shorten(row[column], 40)!r} is not a number" if cell else "this is empty"
            raise table.error(row, column, f"{what}. Predict a number for every row.")
        numbers.append(float(text))
    return numbers


def _texts(table: Table, rows: list[Row], column: int, known: set[str]) -> list[str]:
    spellings = {label.casefold(): label for label in known}
    cells = [row[column] for row in rows]
    texts = [cell if cell in known else spellings.get(cell.casefold(), cell) for cell in cells]
    if known.isdisjoint(texts):
        message = f"{shorten(cells[0], 40)!r} is not a label. Write the labels as the data does."
        raise table.error(rows[0], column, message)
    return texts
