"""Read a YAML file into a typed record, with errors that name the line and the fix."""

import difflib
import re
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
import yaml
from msgspec import inspect

from autograder.errors import InputError
from autograder.text import listed

T = TypeVar("T")
Where = tuple[str | int, ...]

MAX_BYTES = 1 << 20
MAX_VALUES = 100_000  # aliases can make a small file expand without bound
_NOTHING = ("~", "null", "Null", "NULL")


class YamlFile(Generic[T]):
    def __init__(self, path: Path, shape: type[T]) -> None:
        self.path = path
        self._lines: dict[Where, int] = {}
        try:
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{path} is over 1 MB. Is it the right file?")
            root = yaml.compose(path.read_bytes(), Loader=yaml.BaseLoader)
            plain = {} if root is None else self._plain(root, ())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(
                f"{path}, line {line}: this is not valid YAML ({error.problem}). "
                "Indent with spaces, and put quotes around text that holds a colon."
            ) from None
        except (yaml.YAMLError, RecursionError):
            raise InputError(f"{path} is not YAML text. Save it as UTF-8.") from None
        try:
            self.value: T = msgspec.convert(plain, shape, strict=False)
        except msgspec.ValidationError as error:
            raise self._explain(str(error), shape) from None

    def error(self, where: Where, message: str) -> InputError:
        """An error that points at the entry `where`, or at the nearest one above it."""
        while where and where not in self._lines:
            where = where[:-1]
        return InputError(f"{self.path}, line {self._lines.get(where, 1)}: {message}")

    def _plain(self, node: yaml.Node, where: Where) -> object:
        # Scalars stay text until the record's types are known, so `no` and `007` survive.
        self._lines.setdefault(where, node.start_mark.line + 1)
        if len(self._lines) > MAX_VALUES:
            raise self.error(where, f"the file holds more than {MAX_VALUES:,} values.")
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*where, i)) for i, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return node.value
        entries = {}
        for key_node, value_node in node.value:
            key = str(key_node.value)
            repeated = (*where, key) in self._lines
            self._lines[(*where, key)] = key_node.start_mark.line + 1
            if repeated:
                raise self.error((*where, key), f"`{key}` is given twice. Remove one.")
            unquoted = isinstance(value_node, yaml.ScalarNode) and not value_node.style
            if value_node.value != "" and not (unquoted and value_node.value in _NOTHING):
                entries[key] = self._plain(value_node, (*where, key))
        return entries

    def _explain(self, message: str, shape: type[T]) -> InputError:
        problem, _, path = message.partition(" - at `$")
        where: Where = tuple(
            name or int(index) for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path)
        )
        if unknown := re.search(r"unknown field `(.*)`", problem):
            keys = _keys_at(inspect.type_info(shape), where)
            near = difflib.get_close_matches(unknown[1].lower(), keys, n=1)
            fix = f"Did you mean `{near[0]}`?" if near else f"The keys are: {', '.join(keys)}."
            return self.error((*where, unknown[1]), f"unknown key `{unknown[1]}`. {fix}")
        if missing := re.search(r"required field `(.*)`", problem):
            return self.error(where, f"`{missing[1]}` is missing. Add it.")
        key = next((f"`{part}`" for part in reversed(where) if isinstance(part, str)), "the file")
        if problem.startswith("Invalid enum"):
            choices = _keys_at(inspect.type_info(shape), where)
            return self.error(where, f"{key} must be {listed(choices, 'or')}.")
        wanted = re.sub(r", got .*| \| null", "", problem).removeprefix("Expected ")
        for jargon, words in _PLAIN_WORDS.items():
            wanted = wanted.replace(jargon, words)
        return self.error(where, f"{key} must be {wanted}.")


_PLAIN_WORDS = {
    "Invalid RFC3339 encoded date": "a real date, written like 2027-01-11",
    "`int`": "a whole number",
    "`float`": "a number",
    "`str`": "text",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a set of `key: value` lines",
}


def _keys_at(shape: inspect.Type, where: Where) -> list[str]:
    if isinstance(shape, inspect.UnionType):
        return _keys_at(shape.types[0], where)
    if isinstance(shape, inspect.CollectionType):
        return _keys_at(shape.item_type, where[1:])
    if isinstance(shape, inspect.LiteralType):
        return list(map(str, shape.values))
    if not isinstance(shape, inspect.StructType):
        return []
    fields = {field.encode_name: field.type for field in shape.fields}
    return _keys_at(fields[str(where[0])], where[1:]) if where else list(fields)
