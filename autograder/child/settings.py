"""How children are to be made. Light to import, so that their launcher can start before numpy."""

import msgspec


class ChildSettings(msgspec.Struct):
    """All that a child is told before its first request. None of it is secret."""

    cpu_seconds: float
    memory_mb: int
    packages: list[str]  # the allowed libraries and all that they depend on
    records: list[str]  # the folders that hold their versions
    preload: list[str]
    readable: list[str]
    scratch: str
    confinement: str  # "landlock", "user" or "none"
