"""Write zips that repeat byte for byte."""

import io
import zipfile

from autograder.records import Files


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            add_member(archive, path, content)
    return buffer.getvalue()


def add_member(archive: zipfile.ZipFile, path: str, content: bytes) -> None:
    """With a fixed date and mode."""
    member = zipfile.ZipInfo(path)
    member.create_system = 3
    member.external_attr = 0o100644 << 16
    archive.writestr(member, content, zipfile.ZIP_DEFLATED)
