"""What stands in for a library that only shows things, or that the course does not allow."""

import dis
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NoReturn

#: They work in every course, whatever else was handed in under their names.
STOOD_IN_FOR = ("tqdm", "IPython", "ipywidgets")
#: What `import *` gives, by the last part of a module's name.
_NAMES = {
    "display": "display clear_output display_html display_markdown display_latex update_display "
    "set_matplotlib_formats Audio Code FileLink HTML IFrame Image Javascript JSON Latex Markdown "
    "Math Pretty ProgressBar SVG Video YouTubeVideo",
    "ipywidgets": "interact interactive interactive_output interact_manual fixed widgets Button "
    "Checkbox Dropdown FloatLogSlider FloatSlider HBox IntProgress IntSlider Layout Output VBox",
}
_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow"
_OTHER_USES = "neg abs int float index len iter lt le gt ge enter exit"


class Inert:
    """Accepts any call and has every attribute. As a decorator, it keeps the function."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return args[0] if len(args) == 1 and callable(args[0]) else self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __format__(self, how: str) -> str:
        return repr(self)

    def __getitem__(self, key: object) -> "Inert":
        return self

    def __setitem__(self, key: object, value: object) -> None:
        pass

    def __iter__(self) -> Iterator["Inert"]:
        """As many as are being unpacked, as in `figure, (a, b, c) = plt.subplots(3)`."""
        caller = sys._getframe(1)
        opcode, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * (count if dis.opname[opcode] == "UNPACK_SEQUENCE" else 2))

    def __enter__(self) -> "Inert":
        return self

    def __exit__(self, *error: object) -> None:
        pass


def inert_module(name: str) -> ModuleType:
    module = ModuleType(name)
    shown = _NAMES.get(name.rpartition(".")[2], "").split()
    vars(module).update(__getattr__=Inert().__getattr__, __all__=shown)
    if name == "IPython":
        vars(module).update(version_info=(9, 0, 0, ""), __version__="9.0.0")
    return module


class AbsentPart:
    """What `absent` gives: a library that is not here, or anything taken from it."""


def absent(message: str, loading: Callable[[], bool]) -> Any:
    """A library that is not here. Using it raises `message`, but naming it costs nothing.

    While the file is `loading`, a call gives the same object back. So a decorator, a default
    or a class attribute fails only when an answer comes to use it.
    """

    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise ModuleNotFoundError(message)

    def inherited(self: object, name: str) -> NoReturn:
        raise AttributeError(f"There is no {name}: {message}")

    class Absent(AbsentPart):
        def __getattr__(self, name: str) -> Any:
            if name.startswith("__") and name != "__version__":
                raise AttributeError(name)
            return self

        def __call__(self, *args: object, **kwargs: object) -> Any:
            return self if loading() else refuse()

        __getitem__ = __or__ = __ror__ = __call__

        def __bool__(self) -> bool:
            return False if loading() else refuse()

        def __instancecheck__(self, value: object) -> bool:
            return False

        def __mro_entries__(self, bases: object) -> tuple[type]:
            return (type("Absent", (), {"__getattr__": inherited, "__call__": refuse}),)

    for use in f"{_ARITHMETIC} r{_ARITHMETIC.replace(' ', ' r')} {_OTHER_USES}".split():
        setattr(Absent, f"__{use}__", refuse)
    return Absent()
