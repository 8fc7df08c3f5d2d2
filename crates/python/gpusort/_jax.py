"""JAX, which calls the sort through XLA's foreign function interface.

A sort is then one more operation of an XLA program, with XLA's stream and memory. An eager call
runs a program of that one operation. This file is imported once a JAX array has been seen.

Kernels are compiled when a program first runs, not when JAX compiles it. XLA leaves the sort out of
its own CUDA graphs, so gpusort replays a repeated one itself.
"""

from functools import partial
from typing import Any

import jax
import numpy as np

from . import _jax_cpu, _native
from ._framework import Array, Wanted
from ._standard import Standard

if jax.__version_info__ < (0, 6, 2):
    raise RuntimeError(f"gpusort needs JAX 0.6.2 or later, not {jax.__version__}")

jnp = jax.numpy

_TARGET = "gpusort"

# JAX keeps a handler for later if its platform has not been started.
for _platform, _handler in _native.xla_handlers().items():
    jax.ffi.register_ffi_target(_TARGET, jax.ffi.pycapsule(_handler), platform=_platform)


def _positions(keys: Array, asked: Any) -> Array:
    """Each key's index along the last axis, sharded as the keys are."""
    dtype, length = jax.dtypes.canonicalize_dtype(asked or int), keys.shape[-1]
    if asked is not None and dtype != asked:
        raise TypeError("JAX has no int64 indices unless jax_enable_x64 is set")
    if length - 1 > jnp.iinfo(dtype).max:
        raise ValueError(f"{dtype} cannot index an axis of {length} keys; set jax_enable_x64")
    return jnp.zeros_like(keys, dtype) + jax.lax.broadcasted_iota(dtype, keys.shape, keys.ndim - 1)


def _carried(wanted: Wanted, keys: Array, values: Array | None) -> list[Array]:
    """The arrays that become the results once they are in the keys' order."""
    first = [keys] if wanted.keys else []
    return (
        [*first, _positions(keys, wanted.index_dtype) if values is None else values]
        if wanted.more
        else first
    )


def _by_handler(
    wanted: Wanted, keys: Array, values: Array | None, offsets: Array | None, count: Array | None
) -> list[Array]:
    # Only the types of these arrays are used, which say how the results are sharded too.
    results = [x[..., : wanted.top] for x in _carried(wanted, keys, values)]
    if offsets is not None:
        shape = wanted._replace(offsets=offsets).shape(keys)
        results = [jnp.broadcast_to(x, shape) for x in results]
    # The handler takes every leading axis for more rows, so a batch is still one call. But offsets
    # and counts go with one row.
    batching = "broadcast_all" if offsets is None and count is None else "sequential"
    call = jax.ffi.ffi_call(_TARGET, list(map(jax.typeof, results)), vmap_method=batching)
    arrays = [x for x in (keys, values, offsets, count) if x is not None]
    flags = {"descending": wanted.descending, "keeps_keys": wanted.keys}
    flags |= {"has_offsets": offsets is not None, "has_count": count is not None}
    bits = dict(zip(("start_bit", "stop_bit"), map(np.uint8, wanted.bits or ()), strict=False))
    return list(call(*arrays, **flags, **bits))


def _on_cpu(wanted: Wanted, keys: Array, values: Array | None, *numbers: Array) -> list[Array]:
    is_plain = wanted.bits is None and all(x is None for x in numbers)
    if is_plain and _jax_cpu.is_faster(keys, wanted.top):
        return _jax_cpu.sort(keys, _carried(wanted, keys, values), wanted.descending, wanted.top)
    return _by_handler(wanted, keys, values, *numbers)


def _sort(wanted: Wanted, *arrays: Array | None) -> tuple[Array, Array]:
    """Sorts along the last axis. A result that is not wanted is None.

    `wanted` is static, so it holds no array. Those are the keys, values, offsets and count.
    """
    # The platform is known only when the program is compiled. JAX then drops the other branch.
    results = jax.lax.platform_dependent(
        *arrays, cpu=partial(_on_cpu, wanted), cuda=partial(_by_handler, wanted)
    )
    return results[0] if wanted.keys else None, results[-1] if wanted.more else None


def _derivative(wanted: Wanted, arrays: tuple[Array, ...], tangents: tuple[Array, ...]) -> Any:
    """A sort is a gather by its indices, and JAX can differentiate and transpose a gather."""
    constant = jax.lax.stop_gradient(arrays[0])
    indices = _sort(wanted._replace(more=True), constant, None, *arrays[2:])[1]

    def take(x: Array) -> Array:
        if indices.ndim == x.ndim:
            return jnp.take_along_axis(x, indices, axis=-1)
        # In a ragged top-k, a segment of fewer than k keys leaves indices of -1, and zeros.
        return jnp.where(indices < 0, jnp.zeros((), x.dtype), x[indices])

    def gather(keys: Array, values: Array | None) -> tuple[Array, Array]:
        more = indices if values is None else take(values)
        return take(keys) if wanted.keys else None, more if wanted.more else None

    return jax.jvp(gather, arrays[:2], tangents[:2])


_differentiable = jax.custom_jvp(_sort, nondiff_argnums=(0,))
_differentiable.defjvp(_derivative)


def _varying_with(x: Array, other: Array) -> Array:
    """`x`, marked for shard_map as differing among devices if `other` does. XLA drops the work."""
    return jnp.where(other == other, x, x)


def _program(wanted: Wanted, keys: Array, values: Array | None, *numbers: Array | None) -> Any:
    for x in numbers:
        keys = keys if x is None else _varying_with(keys, x.ravel()[0])
    if values is not None:
        keys, values = _varying_with(keys, values), _varying_with(values, keys)
    numbers = tuple(x if x is None else _varying_with(x, keys[:1].sum()) for x in numbers)
    return _differentiable(wanted, keys, values, *numbers)


_compiled = jax.jit(_program, static_argnums=0)


class Jax(Standard):
    """Its arrays may be tracers, and XLA decides their devices and their layouts."""

    def accept(self, x: Array) -> Array:
        return x

    def device(self, x: Array) -> object:
        return None

    def dense(self, x: Array) -> Array:
        return x

    def index_type(self, x: Array) -> Any:
        return jax.dtypes.canonicalize_dtype(int)

    def as_memory_error(self, error: Exception) -> MemoryError | None:
        return MemoryError(str(error)) if "RESOURCE_EXHAUSTED" in str(error) else None

    def sort_in_program(
        self, keys: Array, values: Array | None, wanted: Wanted
    ) -> tuple[Array, Array]:
        static = wanted._replace(offsets=None, count=None)
        first, second = _compiled(static, keys, values, wanted.offsets, wanted.count)
        return first, second


JAX = Jax(jnp)
