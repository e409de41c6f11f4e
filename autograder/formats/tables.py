"""Read a table as people save it, and write it back in the same form. Every cell is text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from autograder.errors import InputError
from autograder.formats import opendocument, workbooks
from autograder.formats.table_writer import guarded, unguarded
from autograder.text import listed, printable, shorten

MAX_BYTES = 100 * 2**20  # for a workbook, once unzipped
MAX_ROWS = 200_000
MAX_CELLS = 10_000_000
_HEADER_WITHIN = 50  # rows that are not empty
# In order, after a byte-order mark. On a short list of names, a statistical guess can be wrong.
_ENCODINGS = ["utf-8", "cp1252"]


def heading_key(heading: str) -> str:
    """`Student ID`, `student_id` and `STUDENTID` are one heading."""
    return re.sub(r"[\W_]+", "", heading.casefold())


@dataclass(slots=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        """The trimmed cell; empty if the row is short or the table has no such column."""
        if column is None or column >= len(self.cells):
            return ""
        return unguarded(self.cells[column]).strip()


@dataclass
class _Text:
    """What it takes to write a text table back, byte for byte."""

    records: list[str]
    delimiter: str
    encoding: str
    mark: bytes


@dataclass
class Table:
    path: Path
    header: Row
    rows: list[Row]  # below the header, without the empty ones
    form: _Text | None = field(repr=False)  # None for a workbook

    @property
    def headings(self) -> list[str]:
        return [self.header[column] for column in range(len(self.header.cells))]

    def column(self, *names: str) -> int | None:
        """The column with the first of these headings that the table has, in any spelling."""
        keys = [heading_key(heading) for heading in self.headings]
        for key in map(heading_key, names):
            found = [column for column, other in enumerate(keys) if other == key]
            if len(found) > 1 and any(len({row[c] for c in found}) > 1 for row in self.rows):
                raise self.error(self.header, found[1], "two columns have this name. Remove one.")
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> int:
        column = self.column(*names)
        if column is None:
            wanted = listed(map(repr, names), "or")
            raise InputError(f"{self.path}, row {self.header.number}: no column is named {wanted}.")
        return column

    def number(self, row: Row, column: int) -> float | None:
        """A number with a decimal point or comma; None if the cell is empty."""
        text = row[column].replace("\N{MINUS SIGN}", "-")
        if not text:
            return None
        if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
            either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
            raise self.error(row, column, f"{text!r} could be {either}. Write one of those.")
        if not re.fullmatch(r"[+-]?(\d{1,15}[.,]?|\d{0,15}[.,]\d+)([eE][+-]?\d\d?)?", text):
            raise self.error(row, column, f"{shorten(text, 40)!r} is not a number.")
        return float(text.replace(",", "."))

    def error(self, row: Row, column: int, message: str) -> InputError:
        name = repr(shorten(self.header[column], 60)) if self.header[column] else column + 1
        return InputError(printable(f"{self.path}, row {row.number}, column {name}: {message}"))

    @property
    def decimal_mark(self) -> str:
        """The mark that the table's own numbers use."""
        for row in self.rows:
            for cell in row.cells:
                if found := re.fullmatch(r"\d+([.,])\d\d?", cell):
                    return found[1]
        return "."

    def rewritten(
        self,
        column: int,
        values: dict[int, float | str],
        *,
        only_rows: Collection[int] | None = None,
        without_columns: Collection[int] = (),
    ) -> bytes:
        """The file, in its own encoding and dialect, with `values` in one column.

        A workbook becomes CSV, since no LMS imports one. Rows are given by their numbers. The
        values are ours: numbers, or words such as `EX`.
        """
        form = self.form or _as_csv([self.header, *self.rows])
        delimiter, mark, lines = form.delimiter, self.decimal_mark, []
        quote_all = False
        for number, record in enumerate(form.records, 1):
            if only_rows is not None and number not in only_rows:
                continue
            body = record.rstrip("\r\n")
            if number < self.header.number or not body:
                lines.append(record)
                continue
            cells = _raw_cells(body, delimiter)
            if number == self.header.number:
                quote_all = all(cell.endswith('"') for cell in cells if cell)
            if number in values:
                value = values[number]
                text = value if isinstance(value, str) else f"{value:.2f}".replace(".", mark)
                cells += [""] * (column + 1 - len(cells))
                cells[column] = f'"{text}"' if quote_all or delimiter in text else text
            kept = (cell for index, cell in enumerate(cells) if index not in without_columns)
            lines.append(delimiter.join(kept) + record[len(body) :])
        return form.mark + "".join(lines).encode(form.encoding)


def _as_csv(rows: Sequence[Row]) -> _Text:
    records, width = [""] * rows[-1].number, len(rows[0].cells)
    for row in rows:
        # Moodle's dash for "nothing" is no formula, and it wants every row as wide as the header.
        cells = [cell if cell == "-" else guarded(cell) for cell in row.cells[:width]]
        buffer = io.StringIO()
        csv.writer(buffer, lineterminator="\n").writerow(cells + [""] * (width - len(cells)))
        records[row.number - 1] = buffer.getvalue()
    return _Text(records, ",", "utf-8", b"")


def read_table(path: Path, headings: Iterable[str]) -> Table:
    """Read CSV, TSV, xlsx or ods. The header is the first row with the most of `headings`."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return parse_table(path, content, headings)


def parse_table(
    path: Path, content: bytes, headings: Iterable[str], any_header: bool = False
) -> Table:
    """With `any_header`, the first row stands for a header that has none of `headings`."""
    headings = list(headings)
    wanted = set(map(heading_key, headings))
    if len(content) > MAX_BYTES:
        raise _too_large(path)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old or locked Excel file. Save it as plain .xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        rows, form = _read_workbook(path, content, wanted), None
    else:
        rows, form = _read_text(path, content, wanted) if content else ([], None)
    if not rows:
        raise InputError(f"{path} is empty.")
    matches, _, index = _find_header(rows, wanted)
    if not matches and not any_header:
        examples = listed(map(repr, headings[:5]), "or")
        raise InputError(f"{path} has no header row. Add one, with a column such as {examples}.")
    header = rows[index]
    body = [row for row in rows[index + 1 :] if row.cells != header.cells]
    table = Table(path, header, body, form)
    if form:
        for row in body:
            if any(cell.strip() for cell in row.cells[len(header.cells) :]):
                fix = f"Put quotes round any cell that holds {form.delimiter!r}."
                message = f"this row has more cells than the header. {fix}"
                raise table.error(row, len(header.cells), message)
    return table


def _find_header(rows: Sequence[Row], wanted: set[str]) -> tuple[int, int, int]:
    """How many wanted headings the best row has, how many cells, and its index."""
    best = (0, 0, 0)
    for index, row in enumerate(rows[:_HEADER_WITHIN]):
        keys = {heading_key(cell) for cell in row.cells if len(cell) < 100} - {""}
        # A title such as "Student" is outdone by a fuller row below it.
        if len(keys & wanted) > best[0] or (keys & wanted and best[1] == 1 < len(keys)):
            best = (len(keys & wanted), len(keys), index)
    return best


def _filled(path: Path, grid: Iterable[list[str]]) -> Iterator[Row]:
    total = count = 0
    for number, cells in enumerate(grid, 1):
        total += len(cells) + 1
        if any(cell.strip() for cell in cells):
            count += 1
            yield Row(number, cells)
        if count > MAX_ROWS or total > MAX_CELLS:
            raise _too_large(path)


def _too_large(path: Path) -> InputError:
    most = f"{MAX_BYTES // 2**20} MB, {MAX_ROWS:,} rows and {MAX_CELLS:,} cells"
    return InputError(f"{path} is too large. A table may have at most {most}.")


def _read_text(path: Path, content: bytes, wanted: set[str]) -> tuple[list[Row], _Text]:
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=_ENCODINGS)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    if decoded.contains_replacement_characters or not encoding.startswith(("utf", "cp1252")):
        raise InputError(f"{path} is not a table in a known encoding. Save it as CSV UTF-8.")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}: a NUL byte is not text. Save it as CSV UTF-8.")
    csv.field_size_limit(MAX_BYTES)

    def fit(delimiter: str) -> tuple[int, int, int]:
        top = io.StringIO(text[:200_000], newline="")
        rows = _filled(path, csv.reader(top, delimiter=delimiter, skipinitialspace=True))
        first = list(islice(rows, _HEADER_WITHIN))
        matches, width, _ = _find_header(first, wanted)
        return matches, width, min((len(row.cells) for row in first), default=0) * (not matches)

    form = _Text([], max(",;\t|", key=fit), encoding, content.removesuffix(decoded.detector.markup))
    return list(_filled(path, _records(path, text, form))), form


def _records(path: Path, text: str, form: _Text) -> Iterator[list[str]]:
    """Each row's cells, while its exact text is added to `form.records`."""
    consumed: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.StringIO(text, newline=""):
            consumed.append(line)
            yield line

    try:
        for cells in csv.reader(
            lines(), delimiter=form.delimiter, skipinitialspace=True, strict=True
        ):
            form.records.append("".join(consumed))
            consumed.clear()
            yield cells
    except csv.Error:
        cells = _raw_cells(consumed[0].rstrip("\r\n"), form.delimiter)
        broken = (n for n, cell in enumerate(cells, 1) if cell.count('"') % 2 or cell[-1:] != '"')
        column = next((n for n in broken if '"' in cells[n - 1]), len(cells))
        place = f"{path}, row {len(form.records) + 1}, column {column}"
        raise InputError(f"{place}: a quotation mark is not closed at the cell's end.") from None


def _raw_cells(record: str, delimiter: str) -> list[str]:
    """A row's cells as they are spelled in the file, quotes and all."""
    end = re.escape(delimiter)
    return re.findall(rf'((?: *(?:"[^"]*")+)?[^{end}]*){end}', record + delimiter)


def _read_workbook(path: Path, content: bytes, wanted: set[str]) -> list[Row]:
    try:
        if workbooks.unzipped_size(content) > MAX_BYTES:
            raise _too_large(path)
        read = opendocument.sheets if opendocument.is_one(content) else workbooks.sheets
        with workbooks.quietly():
            sheets = {name: list(_filled(path, grid)) for name, grid in read(content)}
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        message = f"{path} is damaged, or is not a spreadsheet. Save it as .xlsx or CSV."
        raise InputError(message) from None
    fits = {name: _find_header(rows, wanted)[0] for name, rows in sheets.items() if rows}
    best = [name for name in fits if fits[name] == max(fits.values())]
    if len(best) > 1 and fits[best[0]]:
        names = listed(map(repr, best))
        raise InputError(f"{path} has such a table on the sheets {names}. Keep only one of them.")
    return sheets[best[0]] if best else []
