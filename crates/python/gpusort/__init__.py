"""Fast, stable sorts for PyTorch, CuPy, JAX and NumPy arrays.

Keys are integers or floats of 8 to 64 bits, among them float16 and bfloat16, or bools. Each
function sorts along `axis`, or the flattened array if that is None. It leaves its input alone, and
gives new arrays of the same kind, on the same device. The result is that of the framework's own
stable sort.

The input may be strided, empty or read-only. Results are contiguous, in the machine's byte order.
Keys and values of a NumPy subclass keep their class, and so their unit; indices are plain arrays.

With `bits=(start, stop)` only those bits of each key decide the order. A float's two zeros then
differ, and a NaN goes to the end that its sign gives. `index_dtype` is int32 or int64.

`offsets` cut one row into ragged segments, each of which is sorted on its own. `count` has one
number: only that many keys of the row are sorted, and the rest keep their places. Either is an
int32 or int64 array of the keys' library and device. In host memory, invalid numbers raise at once.
On a GPU the host reads neither, and only `check_on_device` reports invalid ones.

On a GPU the work is queued on the current stream, and the call returns without waiting for it.
With JAX that is XLA's stream, and an input can be donated at once. A library that gpusort does not
know by name gets a stream of gpusort's, which DLPack orders with its own. Such arrays are held
until a later call finds the work done, and a caller that is over four sorts ahead of the GPU waits.

A wrong type raises TypeError, a wrong shape or device ValueError, and a wrong axis an error that is
both a ValueError and an IndexError. Too little memory raises MemoryError, and a missing driver or
compiler RuntimeError.
"""

import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from . import _native, _standard, _warming
from ._framework import Wanted
from ._libraries import framework_of
from ._native import __version__
from ._sorting import run

__all__ = [
    "__version__",
    "argsort",
    "check_on_device",
    "release",
    "sort",
    "sort_pairs",
    "sort_with_indices",
    "topk",
    "warm",
]

_Keys = TypeVar("_Keys")
_Values = TypeVar("_Values")
_Bits = tuple[int, int] | None


def sort(
    x: _Keys,
    axis: int | None = -1,
    descending: bool = False,
    *,
    bits: _Bits = None,
    offsets: Any = None,
    count: Any = None,
) -> _Keys:
    """The keys in order."""
    wanted = Wanted(descending, True, False, None, bits, offsets, None, count)
    return cast(_Keys, run(x, None, axis, wanted)[0])


def argsort(
    x: Any,
    axis: int | None = -1,
    descending: bool = False,
    *,
    bits: _Bits = None,
    offsets: Any = None,
    count: Any = None,
    index_dtype: Any = None,
) -> Any:
    """Where along the axis each sorted key was. Equal keys keep their order in either direction."""
    wanted = Wanted(descending, False, True, None, bits, offsets, index_dtype, count)
    return run(x, None, axis, wanted)[1]


def sort_with_indices(
    x: _Keys,
    axis: int | None = -1,
    descending: bool = False,
    *,
    bits: _Bits = None,
    offsets: Any = None,
    count: Any = None,
    index_dtype: Any = None,
) -> tuple[_Keys, Any]:
    """Both `sort` and `argsort`, for the cost of one."""
    wanted = Wanted(descending, True, True, None, bits, offsets, index_dtype, count)
    return run(x, None, axis, wanted)


def sort_pairs(
    keys: _Keys,
    values: _Values,
    axis: int | None = -1,
    descending: bool = False,
    *,
    bits: _Bits = None,
    offsets: Any = None,
    count: Any = None,
) -> tuple[_Keys, _Values]:
    """The keys in order, and each of `values` in its key's place. Values can have any type."""
    if values is None:
        raise TypeError("values is None; to sort keys alone, call sort")
    return run(keys, values, axis, Wanted(descending, True, True, None, bits, offsets, None, count))


def topk(
    x: _Keys,
    k: int,
    axis: int | None = -1,
    largest: bool = True,
    *,
    bits: _Bits = None,
    offsets: Any = None,
    index_dtype: Any = None,
) -> tuple[_Keys, Any]:
    """The `k` largest keys, or the smallest, in order, and where each was.

    That is exactly the first `k` of `sort_with_indices(x, axis, descending=largest)`, so equal keys
    go by position. For a small `k` it takes little longer than reading `x` once.

    With `offsets` each segment gives a row, and a short one leaves zeros with indices of -1. `k`
    can then be up to the longest segment's length, or on a GPU up to the number of keys.
    """
    k = framework_of(x).integer(k)
    return run(x, None, axis, Wanted(largest, True, True, k, bits, offsets, index_dtype))


def warm(
    *examples: Any,
    functions: Iterable[Callable[..., Any]] = (sort, argsort, topk),
    bits: _Bits = None,
    index_dtype: Any = None,
    counted: bool = False,
) -> None:
    """Compiles and loads all that `functions` can need for arrays like these, so no call stalls.

    Only each example's library, type and device matter. That covers every length and shape, both
    directions, any offsets and every `k`, and with `counted` a `count` too. `argsort` and
    `sort_with_indices` have the same kernels, and so does any sort that records gradients. Give
    `bits` and `index_dtype` if your calls do.
    """
    functions = list(functions)
    for function in functions:
        if function not in (sort, argsort, sort_with_indices, sort_pairs, topk):
            raise TypeError(f"functions are gpusort's sorts or its topk, not {function!r}")
    wanted = Wanted(False, True, True, None, bits, None, index_dtype)
    _warming.warm(examples, [function.__name__ for function in functions], wanted, counted)


def check_on_device() -> None:
    """Raises ValueError if a GPU has found a `count` or `offsets` invalid since the last check.

    It first waits for each GPU that has been given any, and covers the calls of every thread. With
    JAX, call it once the results are ready.
    """
    _native.check_on_device()


def release() -> None:
    """Frees the GPU's memory that gpusort holds between calls, once its work there is done.

    That is up to 64 MiB for each of four threads that sorted NumPy arrays, and the graphs that
    replay the latest 1,024 different calls.
    """
    _standard.finish_all()
    _native.release()


def __getattr__(name: str) -> Any:
    """`gpusort.torch` is imported on first use, since it imports PyTorch."""
    if name != "torch":
        raise AttributeError(f"module 'gpusort' has no attribute {name!r}")
    from .torch import __name__ as loaded

    return sys.modules[loaded]
