"""CuPy's arrays."""

from contextlib import AbstractContextManager
from typing import Any

from . import _native
from ._framework import Array, Framework


class CuPy(Framework):
    nan_last = True

    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self._current_gpu = module.cuda.runtime.getDevice

    def holding_memory(self, x: Array) -> AbstractContextManager[object] | None:
        cuda = self.module.cuda
        stream = cuda.get_current_stream(x.device.id)
        # The default stream cannot be captured.
        if not (stream.ptr and stream.is_capturing()):
            return None
        allocate = cuda.get_allocator()

        def allocate_and_hold(size: int) -> object:
            # CuPy's pool would otherwise hand it out again while the graph still runs.
            memory = allocate(size)
            _native.keep_for_graph(x.device.id, stream.ptr, memory)
            return memory

        holding: AbstractContextManager[object] = cuda.using_allocator(allocate_and_hold)
        return holding

    def managing_gpu(self, x: Array) -> int:
        return int(x.device.id)

    def stream(self, x: Array) -> int:
        return int(self.module.cuda.get_current_stream(x.device.id).ptr)

    def gather(self, x: Array, indices: Array) -> Array:
        with x.device:
            return super().gather(x, indices)

    def dense(self, x: Array) -> Array:
        if x.flags.c_contiguous:
            return x
        with x.device:
            return x.copy(order="C")

    def empty(self, like: Array, shape: tuple[int, ...], dtype: Any) -> Array:
        # Entering a device takes longer than the allocation does.
        if like.device.id == self._current_gpu():
            return self.module.ndarray(shape, dtype)
        with like.device:
            return self.module.ndarray(shape, dtype)

    def export(self, x: Array, stream: int) -> object:
        # Its DLPack may lack bool and bfloat16, and only the size of an element matters.
        x = x.view(f"u{x.itemsize}") if x.itemsize <= 2 else x
        # The work goes on the current stream, so nothing needs ordering.
        return x.__dlpack__(stream=-1)
