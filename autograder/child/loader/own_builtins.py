"""An answer's built-ins are a copy. Here they follow changes to the `builtins` module."""

import builtins
from types import ModuleType

#: Code with one of these needs a `LikeTheModule`.
AS_A_WHOLE = ("__builtin", "vars(builtins", "builtins.__dict__")
_UNSET = object()
#: For each copy that follows, by its id: the copy, and what it has in place of the real ones.
_copies: dict[int, tuple[dict[str, object], dict[str, tuple[object, object]]]] = {}


class LikeTheModule(dict[str, object]):
    """A copy that a notebook can use as `__builtins__.max`. It slows code that calls built-ins."""

    def __init__(self, names: dict[str, object]) -> None:
        super().__init__(names, __builtin__=self)
        self.__dict__ = self

    def __missing__(self, name: str) -> object:
        return vars(builtins)[name]  # it was written straight into that dictionary


class _Followed(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        _pass_on(name, value)

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        _pass_on(name, _UNSET)


def follow(names: dict[str, object]) -> None:
    """Until `stop_following`. Few answers need it, so it is not done for all."""
    real = vars(builtins)
    own = {n: (real.get(n, _UNSET), v) for n, v in names.items() if real.get(n, _UNSET) is not v}
    _copies.setdefault(id(names), (names, own))
    builtins.__class__ = _Followed


def stop_following(names: dict[str, object]) -> None:
    _copies.pop(id(names), None)


def _pass_on(name: str, value: object) -> None:
    if name == "__import__":  # the answer's own decides what it may import
        return
    for names, own in _copies.values():
        real, ours = own.get(name, (_UNSET, _UNSET))
        new = ours if value is real else value  # the end of a patch brings our own back
        if new is _UNSET:
            names.pop(name, None)
        else:
            names[name] = new
