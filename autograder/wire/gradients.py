"""Keep autograd working through a call that leaves an answer's process.

Such a call goes to a function of the test's, or to the reference in place of a failed exercise.
The end that computes keeps its graph, and lends a function that takes gradients back through it.
"""

import sys
from collections.abc import Callable
from typing import Any

from autograder.wire.tensors import is_tensor

#: A keyword that asks for this. Whoever only passes the call on leaves it there.
_WANTED = "with gradients"


def ask_for(call: Callable[[Any, Any], Any], args: Any, kwargs: dict[str, Any]) -> Any:
    """What `call(args, kwargs)` gives from the other end, joined to this end's graph."""
    torch: Any = sys.modules.get("torch")
    inputs = _tensors_in((args, kwargs)) if torch and torch.is_grad_enabled() else []
    if not inputs:
        return call(args, kwargs)
    value, in_graph, go_back = call(args, {**kwargs, _WANTED: True})
    arrived = _tensors_in(value)
    outputs = [tensor for tensor, flag in zip(arrived, in_graph, strict=True) if flag]
    if not outputs:
        return value
    steps = {
        "forward": staticmethod(lambda *_: tuple(one.detach().clone() for one in outputs)),
        "backward": staticmethod(lambda _, *gradients: (None, *go_back(gradients))),
    }
    across: Any = type("Across", (torch.autograd.Function,), steps)
    # The other end may have parameters of its own, so the way back is needed whatever the inputs.
    joined = across.apply(torch.zeros((), requires_grad=True), *inputs)
    new = dict(zip(map(id, outputs), joined, strict=True))
    return _with_tensors(value, lambda tensor: new.get(id(tensor), tensor))


def compute(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    """The other end of `ask_for`."""
    if not kwargs.pop(_WANTED, False):
        return function(*args, **kwargs)
    torch, inputs = sys.modules["torch"], _tensors_in((args, kwargs))
    with torch.enable_grad():
        value = function(*args, **kwargs)
    found, given = _tensors_in(value), set(map(id, inputs))
    in_graph = [one.requires_grad and (not one.is_leaf or id(one) in given) for one in found]

    def go_back(gradients: Any) -> list[Any]:
        for tensor in inputs:
            tensor.grad = None
        outputs = [tensor for tensor, flag in zip(found, in_graph, strict=True) if flag]
        torch.autograd.backward(outputs, gradients, retain_graph=True)
        return [tensor.grad for tensor in inputs]

    return value, in_graph, go_back


def _tensors_in(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return [tensor for item in items for tensor in _tensors_in(item)]
    return [value] if is_tensor(value) else []


def _with_tensors(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _with_tensors(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_with_tensors(item, change) for item in value)
    return change(value) if is_tensor(value) else value
