"""Tables and rosters as people save them, and the tables that we write."""

import codecs
import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.errors import InputError
from autograder.formats.rosters import read_roster
from autograder.formats.table_writer import write_table
from autograder.formats.tables import read_table

CLEAN = 'Student ID,Name,Email\n00417,"Núñez, José",j@example.edu\n00418,Zoë Øster,z@example.edu\n'
PEOPLE = [("00417", "Núñez, José"), ("00418", "Zoë Øster")]


def delimited(delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(csv.reader(io.StringIO(CLEAN)))
    return buffer.getvalue()


SAVED = {
    "clean": CLEAN.encode(),
    "excel": delimited(",").encode("utf-8-sig"),
    "semicolons": delimited(";").encode("cp1252"),
    "sep line": f"sep=;\r\n{delimited(';')}".encode(),
    "utf-16": delimited("\t").encode("utf-16"),
    "big-endian": codecs.BOM_BE + delimited("\t").encode("utf-16-be"),
    "title": f"Name,ML 101\nStudent\n\n,,\n{CLEAN}\n,,\n".encode(),
    "case": CLEAN.replace("Student ID,Name", " STUDENT_ID , name").encode(),
    "spaces": CLEAN.replace(',"', ', "').encode(),
    "footer": f"{CLEAN}---,---,---\nTotal,2\n".encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
}


def people(path):
    return [(person.id, person.name) for person in read_roster(path).people]


@pytest.mark.parametrize("form", SAVED)
def test_a_roster_reads_the_same_and_is_written_back_the_same(form, tmp_path):
    path = tmp_path / "roster.csv"
    path.write_bytes(SAVED[form])
    assert people(path) == PEOPLE
    assert read_table(path, ["student id", "name"]).rewritten(0, {}) == SAVED[form]


NAMES = st.sampled_from(["Ada", "NÚÑEZ", "ØSTER", "Zoë", "Ü", "Ó", "Sá", "O\u2019Dell", "Šimon"])


@given(
    st.lists(st.tuples(NAMES, NAMES).map(" ".join), min_size=1, max_size=3),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_short_roster_is_not_taken_for_another_encoding(tmp_path_factory, names, encoding):
    path = tmp_path_factory.getbasetemp() / "short.csv"
    rows = [(str(number), name) for number, name in enumerate(names)]
    content = "\n".join(map(",".join, [("id", "name"), *rows])).encode(encoding)
    path.write_bytes(content)
    assert people(path) == rows
    assert read_table(path, ["id"]).rewritten(0, {}) == content


def opendocument(path, *rows):
    spaces = "".join(
        f' xmlns:{name[0]}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table")
    )
    body = "".join(rows).replace("row", "t:table-row").replace("cell", "t:table-cell")
    body = body.replace("down=", "t:number-rows-repeated=")
    body = body.replace("across=", "t:number-columns-repeated=")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "content.xml",
            f'<o:document-content{spaces} xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0">'
            f'<t:table t:name="Grades">{body}</t:table></o:document-content>',
        )
    return path


def test_an_opendocument_spreadsheet(tmp_path):
    gap = '<cell across="2"/>'
    rows = [
        f"<row><cell><p>ID</p></cell>{gap}<cell><p>Name</p></cell><cell><p>x</p></cell></row>",
        '<row down="3"><cell across="1024"/></row>',
        f'<row><cell o:value="417"><p>00417</p></cell>{gap}'
        '<cell><p><span>=Zoë</span><s/>Øster</p></cell><cell o:value="1.25"><p>1</p></cell></row>',
        '<row down="1048000"><cell across="16384"/></row>',
    ]
    table = read_table(opendocument(tmp_path / "grades.ods", *rows), ["id"])
    assert [(r.number, r.cells) for r in table.rows] == [
        (5, ["00417", "", "", "=Zoë Øster", "1.25"])
    ]
    assert table.rewritten(4, {5: 2}).decode() == "ID,,,Name,x\n00417,,,'=Zoë Øster,2.00\n"
    wide = '<row><cell across="20000"><p>id</p></cell></row>'
    with pytest.raises(InputError, match="damaged"):
        read_table(opendocument(tmp_path / "wide.ods", wide), ["id"])


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Class")
    for row in (["ML 101"], [], ["ID", "Name", "Mark"], [417, PEOPLE[0][1]], [], PEOPLE[1]):
        sheet.append(row)
    sheet["A4"].number_format = "00000"
    path = tmp_path / "roster.xlsx"
    book.save(path)
    assert people(path) == PEOPLE
    upload = read_table(path, ["id"]).rewritten(2, {6: 1.5}, only_rows={3, 6})
    assert upload.decode() == "ID,Name,Mark\n00418,Zoë Øster,1.50\n"
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match="'Class' and 'Class Copy'"):
        read_roster(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"id,name\n", "no students"),
        (b"00417,Ada\n", "no header row"),
        (b"id,name\n1,Ada\n\n1,Bo\n", "row 4, column 'id': '1' is also in row 2"),
        (b"name\nAda Quill\nAda Quill\n", "row 3.*also in row 2"),
        (b"id,name\n1,Quill, Ada\n", "row 2, column 3: this row has more cells"),
        (b'id,name\n1,"Ada\n2,Bo\n', "row 2, column 2: a quotation mark"),
        (b"id,name\n1.23457E+11,Ada\n", "row 2, column 'id': a spreadsheet has rounded"),
        (b"id,name,ID\n1,Ada,2\n", "row 1, column 'ID': two columns"),
        (b"id,name,mark\n,,5\n", "row 2, column 'id': this row has no id"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old or locked Excel"),
        (bytes(range(256)), "known encoding"),
        (b"id\na\0\n", "line 2: a NUL byte"),
    ],
)
def test_what_is_wrong_is_named(content, message, tmp_path):
    (tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_roster(tmp_path / "roster.csv")


def test_numbers(tmp_path):
    (tmp_path / "marks.csv").write_text("id;mark\na;1,5\nb;2.25\nc;\nd;1,250\ne;nan\n")
    table = read_table(tmp_path / "marks.csv", ["mark"])
    assert [table.number(row, 1) for row in table.rows[:3]] == [1.5, 2.25, None]
    for row, message in zip(table.rows[3:], ["1250 or 1.250", "not a number"], strict=True):
        with pytest.raises(InputError, match=f"row {row.number}, column 'mark'.*{message}"):
            table.number(row, 1)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_text_never_becomes_a_formula(suffix, tmp_path):
    texts = ["=1+1", "+1", "-1", "@A1", " =1", "'=1", "#N/A", "00417"]
    path = tmp_path / f"scores{suffix}"
    write_table(path, ["id", "score"], [[text, -1.5] for text in texts])
    rows = read_table(path, ["id"]).rows
    assert [(row[0], row[1]) for row in rows] == [(text.strip(), "-1.5") for text in texts]
    if suffix == ".csv":
        assert all(line.startswith("'") for line in path.read_text().splitlines()[1:7])
    else:
        sheet = openpyxl.load_workbook(path).active
        assert {(a.data_type, b.data_type) for a, b in sheet.iter_rows(min_row=2)} == {("s", "n")}


TEXT = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(" ,;\"'=\n\t"))


@given(st.lists(TEXT, min_size=1, max_size=5))
def test_what_we_write_we_read(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(path, ["id", "text"], enumerate(texts))
    assert [row[1] for row in read_table(path, ["id"]).rows] == [text.strip() for text in texts]


@given(st.text('id,;"\r\n\t é\0', max_size=30), st.sampled_from(["utf-8", "utf-16", "cp1252"]))
def test_any_text_is_a_roster_or_an_error(tmp_path_factory, text, encoding):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(f"id,name\n{text}".encode(encoding))
    try:
        assert all(person.id for person in read_roster(path).people)
    except InputError as error:
        assert str(path) in str(error)
