"""Archives as students make them, and as nobody should. Each case is small with its guard off."""

import io
import os
import stat
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lms_downloads import save, zipped

from autograder.intake import Refused, limits
from autograder.intake.tree import Node
from autograder.intake.unpack import unpack

ANSWER = {"week01.py": b"x = 1"}


def tarred(files, mode="w:gz", **fields):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            for field, value in fields.items():
                setattr(member, field, value)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def odd_zip(**fields):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("week01.py", b"x = 1" * 20)
        for field, value in fields.items():
            setattr(archive.filelist[0], field, value)
    return buffer.getvalue()


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else ANSWER)


@pytest.fixture
def small_limits(monkeypatch):
    for name in ("KEPT_BYTES", "ARCHIVE_BYTES", "TAR_BYTES", "INDEX_BYTES"):
        monkeypatch.setattr(limits, name, limits.MB * (1 if name == "KEPT_BYTES" else 2))
    monkeypatch.setattr(limits, "KEPT_FILES", 50)
    monkeypatch.setattr(limits, "ARCHIVE_ENTRIES", 500)


def test_a_whole_workspace_loses_only_its_clutter(small_limits, take, tmp_path):
    kept = {"week01_mse/Week01-2.PY": b"1", "notes": b"2", "essay.pdf": b"3", "lib/a.py": b"4"}
    clutter = {f".venv/lib/m{n}.py": b"" for n in range(60)}
    clutter |= {"env/lib/big.so": bytes(limits.MB + 1), "env/pyvenv.cfg": b"", ".git/HEAD": b""}
    clutter |= {"week01_mse/.ipynb_checkpoints/a.ipynb": b"", "week01_mse/__pycache__/a": b""}
    files = {f"ml/{name}": content for name, content in (kept | clutter).items()}
    files["__MACOSX/ml/._notes"] = b""
    source = {f"folder/{name}": content for name, content in files.items()}
    source |= {"zip.zip": zipped(files), "twice.ZIP": zipped({"a/b.zip": zipped(files)})}
    source |= {"windows.zip": zipped({name.replace("/", "\\"): files[name] for name in files})}
    source |= {"tar.tar": tarred(files, "w"), "gz.tar.gz": tarred(files)}
    source |= {"xz.zip": zipped({"a.tar.xz": tarred(files, "w:xz")})}
    save(source, tmp_path / "class")
    (tmp_path / "class/folder/ml/env/python").symlink_to("lib/big.so")
    names = ("folder", "zip", "twice", "windows", "tar", "gz", "xz")
    assert take(tmp_path / "class").work == dict.fromkeys(names, kept)


def test_an_environment_made_in_the_workspace_itself(take, tmp_path):
    files = {"a/pyvenv.cfg": b"", "a/bin/activate": b"", "a/week01.py": b"x = 1", "b.py": b""}
    assert take(save(files, tmp_path / "class")).work["a"] == ANSWER


def test_a_30_mb_notebook_is_kept_whole(take, tmp_path):
    files = {"week01.ipynb": bytes(30 * limits.MB)}
    assert take(save(files, tmp_path / "ada.zip")).work == {"ada": files}


def test_utf8_names_that_the_zip_does_not_declare(take, tmp_path):
    content = zipped({"zoXX/week01.py": b"", "bo/week01.py": b""}).replace(b"zoXX", "zoë".encode())
    (tmp_path / "class.zip").write_bytes(content)
    assert list(take(tmp_path / "class.zip").work) == ["bo", "zoë"]


BAD = {
    "parent.zip": (lambda: zipped({"a/../../x.py": b""}), "points outside"),
    "backslash.zip": (lambda: zipped({"..\\x.py": b""}), "points outside"),
    "absolute.zip": (lambda: zipped({"/x.py": b""}), "points outside"),
    "drive.zip": (lambda: zipped({"C:\\x.py": b""}), "points outside"),
    "parent.tar.gz": (lambda: tarred({"../x.py": b""}), "points outside"),
    "link.zip": (lambda: odd_zip(external_attr=stat.S_IFLNK << 16), "is a link"),
    "link.tgz": (lambda: tarred({"a": b""}, type=tarfile.SYMTYPE, linkname="b"), "is a link"),
    "hard.tgz": (lambda: tarred({"a": b""}, type=tarfile.LNKTYPE, linkname="b"), "is a link"),
    "pipe.tgz": (lambda: tarred({"a": b""}, type=tarfile.FIFOTYPE), "not an ordinary file"),
    "locked.zip": (lambda: odd_zip(flag_bits=1), "encrypted"),
    "bzip.zip": (lambda: odd_zip(compress_type=zipfile.ZIP_BZIP2), "unusual way"),
    "liar.zip": (lambda: odd_zip(file_size=5), "damaged"),
    "cut.zip": (lambda: zipped(ANSWER)[:-10], "damaged"),
    "cut.tgz": (lambda: tarred(ANSWER)[:60], "damaged"),
    "sum.tgz": (lambda: tarred(ANSWER)[:-8] + bytes(8), "damaged"),
    "header.tar": (lambda: tarred(ANSWER | {"zz": b"1"}, "w").replace(b"zz", b"zy"), "damaged"),
    "clash.zip": (lambda: zipped({"a": b"", "a/b": b""}), "both a file and a folder"),
    "large.zip": (lambda: zipped(dict.fromkeys("ab", bytes(600_000))), "more than 1 MB"),
    "inner.zip": (lambda: zipped({"a.zip": bytes(3 * limits.MB)}), "more than 2 MB"),
    "large.tgz": (lambda: tarred({".git/a": bytes(3 * limits.MB)}), "more than 2 MB"),
    "header.tgz": (lambda: tarred(ANSWER, pax_headers={"a": "b" * 3_000_000}), "too many"),
    "many.zip": (lambda: zipped({f"{n}": b"" for n in range(51)}), "more than 50 files"),
    "index.zip": (lambda: zipped({f".git/{n}": b"" for n in range(501)}), "too many"),
    "deep.zip": (lambda: zipped({"a/" * 45 + "b": b""}), "too long a path"),
    "nested.zip": (lambda: nested(5), "inside 4 other archives"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_archive_is_refused_alone(name, small_limits, take, tmp_path):
    make, cause = BAD[name]
    work = take(save({name: make(), "good.zip": nested(4)}, tmp_path / "class")).work
    assert work.pop("good") == ANSWER
    [reason] = work.values()
    assert cause in reason


def test_an_escaping_path_in_the_class_zip_spoils_one_student(take, tmp_path):
    files = {"ada/../bo/week01.py": b"forged", "bo/week01.py": b"x = 1", "../cy.py": b""}
    intake = take(save(files, tmp_path / "class.zip"))
    assert "points outside" in intake.work["ada"]
    assert intake.work["bo"] == ANSWER
    assert [item.entry for item in intake.unmatched] == ["../cy.py"]


def test_links_and_pipes_on_disk(take, tmp_path):
    source = save({f"{name}/week01.py": b"x = 1" for name in "abc"}, tmp_path / "class")
    (source / "a/copy.py").symlink_to(source / "c/week01.py")
    (source / "d").symlink_to(source / "c")
    os.mkfifo(source / "b/pipe.py")
    work = take(source).work
    assert "is a link" in work["a"] and "is a link" in work["d"]
    assert "not an ordinary file" in work["b"]
    assert work["c"] == ANSWER


SAMPLES = {"a.zip": nested(2), "a.tar": tarred(ANSWER, "w")[:1024], "a.tgz": tarred(ANSWER)}


def read_upload(name, content):
    return unpack([Node(name, "file", len(content), open=lambda: io.BytesIO(content))]).files


@given(st.sampled_from(list(SAMPLES)), st.dictionaries(st.integers(0, 1023), st.integers(0, 255)))
def test_a_mangled_archive_is_read_or_refused(name, edits):
    content = bytearray(SAMPLES[name])
    for position, value in edits.items():
        content[position % len(content)] = value
    try:
        files = read_upload(name, content)
    except Refused as refusal:
        assert str(refusal).endswith(".")
    else:
        assert sum(map(len, files.values())) < 1024


@given(st.lists(st.text("ab./\\:C", min_size=1, max_size=8), max_size=4))
def test_returned_paths_stay_inside(names):
    try:
        files = read_upload("a.zip", zipped(dict.fromkeys(names, b"")))
    except Refused:
        return
    assert not {part for path in files for part in path.split("/")} & {"", ".", ".."}
