"""A student's key as one part of a path, as in `<student:student>`. A key may be any text."""

from urllib.parse import quote, unquote

from werkzeug.routing import BaseConverter


def in_path(key: str) -> str:
    """With `~` for `%`, since servers and browsers decode slashes and dots before we see them."""
    text = quote(key, safe="@").replace("~", "%7E").replace("%", "~")
    return text if text.strip(".") else text.replace(".", "~2E")


class StudentKey(BaseConverter):
    def to_python(self, value: str) -> str:
        return unquote(value.replace("~", "%"))

    def to_url(self, value: object) -> str:
        return in_path(str(value))
