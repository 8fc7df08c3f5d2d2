"""`torch.sort`, `torch.argsort` and `torch.topk`, with their own signatures and return types.

Every result is stable and sorted, which PyTorch allows whatever `stable` and `sorted` say. With
`out`, the result is copied there.

Like gpusort's other functions, these work with dynamic shapes and `reduce-overhead`, under `vmap`,
and on fake and meta tensors. Gradients flow in forward and reverse mode, and to any order.
"""

from operator import index
from typing import Any

import torch

from ._framework import Wanted
from ._sorting import run
from ._torch import TORCH

__all__ = ["argsort", "sort", "topk"]


def sort(
    input: torch.Tensor,
    dim: int = -1,
    descending: bool = False,
    *,
    stable: bool | None = False,
    out: tuple[torch.Tensor, torch.Tensor] | None = None,
) -> torch.return_types.sort:
    """The keys in order as `values`, and where along `dim` each was as `indices`."""
    results = _run(input, dim, Wanted(descending, True, True))
    return torch.return_types.sort(results if out is None else _written(results, out))


def argsort(
    input: torch.Tensor,
    dim: int = -1,
    descending: bool = False,
    *,
    stable: bool = False,
    out: torch.Tensor | None = None,
) -> torch.Tensor:
    """Where along `dim` each sorted key was."""
    indices = _run(input, dim, Wanted(descending, False, True))[1]
    return indices if out is None else _written((indices,), (out,))[0]


def topk(
    input: torch.Tensor,
    k: int,
    dim: int | None = None,
    largest: bool = True,
    sorted: bool = True,
    *,
    out: tuple[torch.Tensor, torch.Tensor] | None = None,
) -> torch.return_types.topk:
    """The `k` largest keys, or the smallest, as `values`, and where each was as `indices`."""
    results = _run(input, -1 if dim is None else dim, Wanted(largest, True, True, TORCH.integer(k)))
    return torch.return_types.topk(results if out is None else _written(results, out))


def _run(input: Any, dim: int, wanted: Wanted) -> tuple[torch.Tensor, torch.Tensor]:
    if not isinstance(input, torch.Tensor):
        raise TypeError(f"input must be a tensor, not {type(input).__name__}")
    return run(input, None, index(dim), wanted)


def _written(results: tuple[torch.Tensor, ...], out: Any) -> tuple[torch.Tensor, ...]:
    """Copies the results into the caller's tensors, which are resized as PyTorch would."""
    if not isinstance(out, (tuple, list)) or len(out) != len(results):
        raise TypeError("out must be two tensors, for the values and for the indices")
    for result, room in zip(results, out, strict=True):
        if not isinstance(room, torch.Tensor):
            raise TypeError(f"out takes tensors, not {type(room).__name__}")
        if room.dtype != result.dtype or room.device != result.device:
            raise RuntimeError(
                f"out has {room.dtype} on {room.device}, "
                f"where the result has {result.dtype} on {result.device}"
            )
        if torch.is_grad_enabled() and (result.requires_grad or room.requires_grad):
            raise RuntimeError("gradients cannot flow through out; leave it out, or detach")
    for result, room in zip(results, out, strict=True):
        (room if room.shape == result.shape else room.resize_(result.shape)).copy_(result)
    return tuple(out)
