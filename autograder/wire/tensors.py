"""PyTorch's tensors as plain parts, and back. torch is imported only when one crosses."""

import importlib
import sys
from typing import Any

import numpy as np

from autograder.wire import WireError


def is_tensor(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def tensor_values(tensor: Any) -> np.ndarray[Any, Any]:
    """Its values, without its graph, its device or a subclass's methods."""
    torch = sys.modules["torch"]
    plain = tensor.detach().cpu()
    plain = plain.dequantize() if plain.is_quantized else plain.to_dense()
    if plain.is_floating_point() and plain.dtype not in (torch.half, torch.float, torch.double):
        plain = plain.float()  # numpy has no bfloat16
    return np.asarray(plain.as_subclass(torch.Tensor).numpy(force=True))


def take_apart(value: Any) -> tuple[Any, ...] | None:
    """The parts of a tensor, a dtype or a device. None for torch's other objects."""
    torch = sys.modules["torch"]
    if isinstance(value, torch.dtype | torch.device):
        return type(value).__name__, str(value)
    if not is_tensor(value):
        return None
    kind = "parameter" if isinstance(value, torch.nn.Parameter) else "tensor"
    dtype = torch.float32 if value.is_quantized else value.dtype
    grad = value.grad if value.is_leaf or value.retains_grad else None
    grad = None if grad is None else tensor_values(grad)
    return kind, tensor_values(value), str(dtype), value.requires_grad, grad


def put_together(kind: str, *parts: Any) -> Any:
    try:
        torch: Any = importlib.import_module("torch")
    except ImportError:
        raise WireError("a tensor, but PyTorch is not available here") from None
    if kind == "device":
        return torch.device(str.__str__(*parts))
    if kind == "dtype":
        return _dtype(torch, *parts)
    array, name, requires_grad, grad = parts
    tensor = torch.from_numpy(array).to(_dtype(torch, name))
    if kind == "parameter":
        tensor = torch.nn.Parameter(tensor, requires_grad=False)
    tensor.requires_grad_(requires_grad is True)
    if grad is not None:
        tensor.grad = torch.from_numpy(grad).to(tensor.dtype)
    return tensor


def _dtype(torch: Any, name: str) -> Any:
    dtype = vars(torch)[str.removeprefix(name, "torch.")]
    if not isinstance(dtype, torch.dtype):
        raise ValueError
    return dtype
