"""What crosses between a test and a student's code: bounded, validated, plain data."""


class WireError(Exception):
    """A value or a message that cannot cross. The text completes "Your answer sent ..."."""


def encodable(text: str) -> str:
    """Without lone surrogates, which JSON, file names and student code can all produce."""
    return text.encode(errors="replace").decode()
