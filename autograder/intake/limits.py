"""How much one submission may hold. Each limit is far above an honest one."""

from autograder.intake.model import Refused

MB = 2**20

KEPT_BYTES = 100 * MB  # clutter does not count towards these two
KEPT_FILES = 5_000
ARCHIVE_BYTES = 500 * MB  # archives inside other archives, with their clutter
TAR_BYTES = 1_000 * MB  # a tar has no index, so its clutter has to be decompressed
ARCHIVE_ENTRIES = 200_000
INDEX_BYTES = 32 * MB
ARCHIVE_DEPTH = 4
FOLDER_DEPTH = 40
PATH_LENGTH = 1_000

TOO_DEEP = "has too long a path. Move your work nearer the top."
_FIX = "Submit only your script or notebook and the modules that it imports."


def too_large(subject: str, limit: int) -> Refused:
    return Refused(f"{subject} more than {limit // MB:,} MB. {_FIX}")


def too_many_files() -> Refused:
    return Refused(f"The submission holds more than {KEPT_FILES:,} files and folders. {_FIX}")


def too_many_entries() -> Refused:
    return Refused(f"The archive lists too many files (the limit is {ARCHIVE_ENTRIES:,}). {_FIX}")
