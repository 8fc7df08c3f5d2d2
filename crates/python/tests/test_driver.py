"""Arrays on a GPU, from a library with no current stream. It also runs on the mock driver."""

import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference
from reference import assert_same_bits

import gpusort

try:
    import toy
except OSError as error:
    if "GPUSORT_REQUIRE_GPU" in os.environ:
        raise
    pytest.skip(f"it needs a GPU or the mock driver: {error}", allow_module_level=True)


@pytest.mark.parametrize(("shape", "axis"), [((20_011,), -1), ((50, 30), 0)])
def test_a_sort_is_ordered_with_the_librarys_stream(shape, axis):
    def check(seed):
        host = reference.keys(shape, np.float32, seed)
        x, descending = toy.asarray(host), seed % 2 == 1
        keys, indices = gpusort.sort_with_indices(x, axis, descending)
        assert isinstance(keys, toy.Array) and isinstance(indices, toy.Array)
        order = reference.indices(host, axis, descending, nan_last=False)
        assert_same_bits(indices.get(), order)
        assert_same_bits(keys.get(), np.take_along_axis(host, order, axis))
        assert_same_bits(gpusort.argsort(x, axis, descending).get(), order)
        top, at = gpusort.topk(x, 3, axis, descending)
        assert_same_bits(at.get(), order[:3])
        assert_same_bits(top.get(), np.take_along_axis(host, order[:3], axis))
        assert_same_bits(x.get(), host)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(check, range(4)))


@pytest.mark.skipif(os.environ.get("MOCK_GPUS") != "2", reason="it needs a mock of two GPUs")
@pytest.mark.parametrize("is_managed", [False, True])
def test_each_array_is_sorted_on_its_own_gpu_and_the_callers_context_stays(monkeypatch, is_managed):
    def sort_in_context(*arguments):
        native_sort(*arguments)
        current = toy.c_void_p()
        toy.driver.cuCtxGetCurrent(toy.byref(current))
        assert current.value == toy.context.value

    def check(seed):
        host, gpu = reference.keys(6001, np.float32, seed), seed % 2
        indices = gpusort.argsort(toy.asarray(host, gpu))
        assert indices.device == gpu
        assert_same_bits(indices.get(), reference.indices(host))

    native_sort = gpusort._native.sort
    monkeypatch.setattr(toy, "is_managed", is_managed)
    monkeypatch.setattr(gpusort._native, "sort", sort_in_context)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(check, range(6)))
    with pytest.raises(ValueError, match="the keys are on 0, and the values on 1"):
        gpusort.sort_pairs(*(toy.asarray(np.zeros(2), gpu) for gpu in (0, 1)))
    with pytest.raises(RuntimeError, match="GPU 2 was asked for"):
        gpusort.sort(toy.asarray(np.zeros(2), 2))


def test_memory_is_held_until_the_work_is_done_and_can_be_released():
    gpusort.release()
    before, host = len(toy.alive), reference.keys(1000, np.float32)
    values = np.arange(1000, dtype=np.int32)
    results = [gpusort.sort_pairs(toy.asarray(host), toy.asarray(values))[1] for _ in range(9)]
    for moved in results:
        assert_same_bits(moved.get(), values[reference.indices(host)])
    del moved, results
    gpusort.release()
    assert len(toy.alive) == before


def test_a_repeated_call_is_replayed_on_the_keys_of_the_moment(monkeypatch):
    monkeypatch.setattr(toy, "pool", {})
    for seed in range(24):
        # The two directions come to the same addresses, and must not share a graph.
        host, descending = reference.keys(6001, np.float32, seed), seed % 2 == 1
        order = reference.indices(host, descending=descending, nan_last=False)
        assert_same_bits(gpusort.sort(toy.asarray(host), descending=descending).get(), host[order])
        gpusort._standard.finish_all()
    holding = toy.free_bytes()
    gpusort.release()
    # A real driver keeps the memory of graphs in pools of its own.
    assert toy.free_bytes() > holding or not toy.is_mock()


def test_another_thread_can_wait_for_the_gpu_while_graphs_are_built(monkeypatch):
    def sort_repeatedly():
        for count in range(500, 520):
            keys, values = reference.keys(count, np.float32), np.arange(count, dtype=np.int32)
            for _ in range(8):
                moved = gpusort.sort_pairs(toy.asarray(keys), toy.asarray(values))[1].get()
                assert_same_bits(moved, values[reference.indices(keys)])
                gpusort._standard.finish_all()

    monkeypatch.setattr(toy, "pool", {})
    with ThreadPoolExecutor(1) as thread:
        sorting = thread.submit(sort_repeatedly)
        while not sorting.done():
            toy.call("cuCtxSynchronize")
        sorting.result()


def test_an_array_with_no_memory_is_refused():
    x = toy.asarray(np.zeros(3))
    x.address = toy.c_uint64(0)
    # The toy cannot free a capsule while an exception is on its way.
    capsule = x.__dlpack__(stream=None)
    x.__dlpack__ = lambda stream: capsule
    with pytest.raises(BufferError, match="no memory of its own"):
        gpusort.sort(x)


def test_the_librarys_own_lack_of_memory_comes_through(monkeypatch):
    def empty(shape, *, dtype, device):
        return toy.Array((1 << 50,) if dtype == toy.uint8 else shape, dtype)

    x = toy.asarray(reference.keys(20_012, np.float32))
    monkeypatch.setattr(toy, "empty", empty)
    with pytest.raises(MemoryError, match="cuMemAlloc"):
        gpusort.argsort(x)


def test_a_range_of_bits_with_narrow_indices():
    host = reference.keys((2, 3001), np.float32)
    order = reference.indices(reference.digits(host, (20, 32))).astype(np.int32)
    options = {"bits": (20, 32), "index_dtype": toy.int32}
    assert_same_bits(gpusort.argsort(toy.asarray(host), **options).get(), order)
    at = gpusort.topk(toy.asarray(host), 9, largest=False, **options)[1]
    assert_same_bits(at.get(), order[:, :9])


def test_a_replayed_call_reads_the_offsets_and_the_count_of_the_moment(monkeypatch):
    monkeypatch.setattr(toy, "pool", {})
    gpusort.release()
    host = reference.keys(3001, np.float32)
    for turn in range(8):
        offsets = np.array([0, 2, 2, 1000 + turn, 3001], np.int32)
        order = reference.ragged_indices(host, offsets)
        got = gpusort.argsort(toy.asarray(host), offsets=toy.asarray(offsets)).get()
        assert_same_bits(got, order)
        gpusort._standard.finish_all()
    at = gpusort.topk(toy.asarray(host), 5, largest=False, offsets=toy.asarray(offsets))[1]
    assert_same_bits(at.get(), reference.ragged_top(order, offsets, 5))
    for count in range(0, 3001, 500):
        order = reference.counted_indices(host, count)
        keys, at = gpusort.sort_with_indices(toy.asarray(host), count=toy.asarray(np.array(count)))
        assert_same_bits(at.get(), order)
        assert_same_bits(keys.get(), host[order])
        del keys, at
        gpusort._standard.finish_all()
    gpusort.check_on_device()


@pytest.mark.parametrize(
    ("name", "numbers", "instead"),
    [("offsets", [0, -5, 3001], [0, 1501, 3001]), ("count", [3002], [0, 3001])],
)
def test_invalid_numbers_on_a_gpu_are_found_afterwards(name, numbers, instead):
    host = reference.keys(3001, np.float32)
    got = gpusort.argsort(toy.asarray(host), **{name: toy.asarray(np.array(numbers))})
    with pytest.raises(ValueError, match=f"{name} on the GPU"):
        gpusort.check_on_device()
    gpusort.check_on_device()
    assert_same_bits(got.get(), reference.ragged_indices(host, instead))


@pytest.mark.skipif(not toy.is_mock(), reason="a real driver keeps graphs in pools of its own")
def test_few_calls_build_a_graph_and_none_frees_more_than_one():
    def graphs_after(length):
        rows, arrays = (length, None), (capsule(keys, length), None, capsule(room, length), None)
        gpusort._native.sort("u32", rows, (False, False), arrays, (0, stream), None, False)
        toy.call("cuCtxSynchronize")
        return free - toy.free_bytes()

    def capsule(x, length):
        x.shape = (length,)
        return x.__dlpack__(stream=stream)

    keys, room = (toy.asarray(np.zeros(1100, np.uint32)) for _ in range(2))
    stream, free = gpusort._native.own_stream(0), 0
    # These load the kernels.
    graphs_after(1), graphs_after(1100), gpusort.release()
    free = toy.free_bytes()
    held = [graphs_after(length) for length in range(1, 31) for _ in range(3)]
    each = held[2]
    assert each > 0 and held[-1] == 8 * each
    held += [graphs_after(length) for length in range(31, 1030)]
    assert np.diff(held).min() == -each and held[-1] == 3 * each
    gpusort.release()


def test_warm_asks_for_each_examples_types_on_its_gpu(monkeypatch):
    asked = []
    monkeypatch.setattr(gpusort._native, "warm", lambda *arguments: asked.append(arguments))
    examples = [toy.asarray(np.zeros(1, dtype)) for dtype in ("f4", "u2")]
    gpusort.warm(*examples, np.zeros(0, "i8"), functions=[gpusort.topk], index_dtype="int32")
    keys = [("f32", 4, False, False), ("u16", 4, False, False), ("i64", 4, True, True)]
    assert asked == [(0, keys, ["topk"], None, False)]
    with pytest.raises(TypeError, match="gpusort's sorts"):
        gpusort.warm(*examples, functions=["sort"])


@pytest.mark.parametrize("offsets", [None, np.array([0, 5, 2**19])])
def test_a_long_numpy_array_goes_to_the_gpu(offsets):
    gpusort.release()
    host = reference.keys(2**19, np.float32)
    order = reference.ragged_indices(host, [0, len(host)] if offsets is None else offsets)
    assert_same_bits(gpusort.sort(host, offsets=offsets), host[order])
    holding = toy.free_bytes()
    gpusort.release()
    assert toy.free_bytes() > holding


def test_a_short_numpy_array_does_not_load_the_driver():
    script = """
import numpy as np, gpusort
x = np.arange(2**19 - 1.0)
gpusort.sort(x), gpusort.argsort(x), gpusort.topk(x, 5)
print("gpusort_mock_driver" in (maps := open("/proc/self/maps").read()) or "libcuda" in maps)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_graph_keeps_what_is_tied_to_it_and_then_lets_go():
    graph, executable, memory = toy.c_void_p(), toy.c_void_p(), set()
    alive = weakref.ref(memory)
    toy.call("cuStreamBeginCapture_v2", toy.own_stream, 2)
    gpusort._native.keep_for_graph(0, toy.own_stream.value, memory)
    toy.call("cuStreamEndCapture", toy.own_stream, toy.byref(graph))
    toy.call("cuGraphInstantiateWithFlags", toy.byref(executable), graph, toy.c_uint64(0))
    toy.call("cuGraphDestroy", graph)
    del memory
    gpusort.release()
    assert alive() is not None
    toy.call("cuGraphExecDestroy", executable)
    assert reference.soon(lambda: gpusort.release() or alive() is None)
