"""PyTorch and CuPy against their own stable sorts, where they are installed."""

import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
import reference
from reference import assert_same_bits

import gpusort

# One block, one level of buckets, and short and long rows, along each axis.
SHAPES = [((1000,), 0), ((300_001,), -1), ((50, 3, 40), 0), ((3, 100_003), 1), ((0, 3), 1)]


def need(has_gpu):
    assert has_gpu or "GPUSORT_REQUIRE_GPU" not in os.environ
    if not has_gpu:
        pytest.skip("it needs a GPU")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cuda(torch):
    need(torch.cuda.is_available())
    return torch.cuda


@pytest.fixture
def cupy():
    cupy = pytest.importorskip("cupy")
    need(cupy.cuda.is_available())
    return cupy


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16", "float64", "int64", "uint8"])
def test_torch(torch, device, dtype):
    def as_bits(x):
        return x.view(getattr(torch, f"int{8 * x.element_size()}"))

    need(device == "cpu" or torch.cuda.is_available())
    for shape, axis in SHAPES:
        host = torch.from_numpy(reference.keys(shape, dtype.removeprefix("b")))
        host = host.to(getattr(torch, dtype))
        x = host.to(device)
        for descending in (False, True):
            # PyTorch's CPU sort has the order that it documents for NaNs of either sign.
            expected = torch.sort(host, stable=True, dim=axis, descending=descending)
            keys, indices = gpusort.sort_with_indices(x, axis, descending)
            assert keys.device == indices.device == x.device
            assert indices.dtype == torch.int64 and torch.equal(indices.cpu(), expected.indices)
            for got in (keys, gpusort.sort(x, axis, descending)):
                assert torch.equal(as_bits(got.cpu()), as_bits(host).gather(axis, expected.indices))
            k = min(shape[axis], 20)
            top, at = gpusort.topk(x, k, axis, descending)
            assert torch.equal(at, indices.narrow(axis, 0, k))
            assert torch.equal(as_bits(top), as_bits(keys).narrow(axis, 0, k))
            if dtype == "float32":
                numbers = torch.where(x.isnan(), torch.nan, x)
                own = torch.argsort(numbers, stable=True, dim=axis, descending=descending)
                assert torch.equal(gpusort.argsort(numbers, axis, descending), own)


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_torch_has_gradients_and_values_of_any_type(torch):
    x = torch.tensor([3.0, 9.0, 1.0, 9.0, 2.0])[::2].requires_grad_()
    keys, values = gpusort.sort_pairs(x, torch.tensor([True, False, True]))
    (keys * torch.arange(3)).sum().backward()
    assert values.tolist() == [False, True, True] and x.grad.tolist() == [2, 0, 1]
    (gradient,) = torch.autograd.grad((gpusort.topk(x, 2)[0] * torch.tensor([5, 7])).sum(), x)
    assert gradient.tolist() == [5, 0, 7]
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(x.detach(), torch.tensor([10.0, 20.0, 30.0]))
        tangent = torch.autograd.forward_ad.unpack_dual(gpusort.sort(dual)).tangent
        assert tangent.tolist() == [20, 30, 10]
    for dtype in (torch.float8_e4m3fn, torch.uint16, torch.complex64, torch.complex128):
        values = torch.tensor([6, 2, 4]).to(dtype).conj()
        assert gpusort.sort_pairs(x, values)[1].tolist() == [2, 4, 6]
    assert gpusort.sort(torch.zeros(3, 4), 0).is_contiguous()


def test_torch_refuses_what_it_cannot_sort(torch):
    x, emptied = torch.tensor([3.0, 1.0, 2.0]), torch.zeros(9)[4:]
    emptied.untyped_storage().resize_(0)
    with pytest.raises(TypeError, match="no memory of its own"):
        gpusort.sort(emptied)
    with pytest.raises(MemoryError):
        gpusort.sort(torch.zeros(1).expand(1 << 50))
    with pytest.raises(TypeError, match="sparse"):
        gpusort.sort(x.to_sparse())
    with pytest.raises(TypeError, match="one library"):
        gpusort.sort_pairs(x, np.zeros(3))


def test_torch_is_ordered_with_each_threads_stream_and_does_not_wait(torch, cuda):
    def check(seed):
        host = reference.keys(300_001, np.float32, seed)
        with cuda.stream(cuda.Stream()):
            later, x = torch.from_numpy(host).cuda(), torch.zeros(len(host), device="cuda")
            gpusort.argsort(x)
            barrier.wait()
            cuda._sleep(1_000_000_000)
            # These are enough to build a graph, and to replay it.
            for _ in range(12):
                gpusort.argsort(x)
            indices = gpusort.argsort(x.copy_(later))
            assert not cuda.current_stream().query()
            assert_same_bits(indices.cpu().numpy(), reference.indices(host))

    barrier = Barrier(3, timeout=60)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(check, range(3)))


@pytest.mark.parametrize("shape", [(300_001,), (40, 20_001)])
def test_torch_repeats_a_call_while_its_memory_comes_and_goes(torch, cuda, shape):
    for turn in range(40):
        if turn % 10 == 0:
            cuda.empty_cache()
        host = reference.keys(shape, np.float32, turn)
        got = gpusort.sort(torch.from_numpy(host).cuda()).cpu().numpy()
        assert_same_bits(got, np.take_along_axis(host, reference.indices(host), -1))


def test_torch_can_capture_it_in_a_graph(torch, cuda):
    x, graph = torch.zeros(300_001, device="cuda"), cuda.CUDAGraph()
    for _ in range(12):
        gpusort.argsort(x)
    with cuda.graph(graph):
        indices = gpusort.argsort(x)
    x.normal_()
    graph.replay()
    assert torch.equal(indices, torch.argsort(x, stable=True))


def test_torch_lacks_memory_or_has_two_devices(torch, cuda):
    with pytest.raises(MemoryError, match="out of memory"):
        gpusort.sort(torch.zeros(1, device="cuda").expand(1 << 40))
    with pytest.raises(MemoryError, match="out of memory"):
        gpusort.sort(torch.zeros(2, device="cuda").expand(1 << 40, 2), axis=None)
    with pytest.raises(ValueError, match="the values on cpu"):
        gpusort.sort_pairs(torch.zeros(2, device="cuda"), torch.zeros(2))


@pytest.mark.parametrize("dtype", ["float32", "float16", "int64"])
def test_cupy(cupy, dtype):
    for shape, axis in SHAPES:
        host = reference.keys(shape, dtype)
        with cupy.cuda.Stream(non_blocking=True):
            x = cupy.asarray(host)
            keys, indices = gpusort.sort_with_indices(x, axis)
            assert isinstance(keys, cupy.ndarray)
            assert_same_bits(indices.get(), reference.indices(host, axis))
            for got in (keys, gpusort.sort(x, axis)):
                assert_same_bits(got.get(), np.sort(host, axis, kind="stable"))
            if len(shape) == 1:
                # CuPy puts a float32 NaN first if its sign is set, though it means to follow NumPy.
                x = cupy.where(x != x, cupy.nan, x).astype(dtype) if x.dtype.kind == "f" else x
                assert_same_bits(gpusort.argsort(x).get(), cupy.argsort(x).get())


def test_cupy_does_not_reuse_the_memory_of_a_captured_graph(cupy):
    host = reference.keys((300_001, 2), np.float32)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.asarray(host)
        gpusort.argsort(x, 0)
        stream.begin_capture()
        indices = gpusort.argsort(x, 0)
        graph = stream.end_capture()
        pool = cupy.get_default_memory_pool()
        gpusort.release()
        pool.free_all_blocks()
        others = [cupy.full(x.size, 7, np.int32) for _ in range(16)]
        graph.launch(stream)
        assert_same_bits(indices.get(), reference.indices(host, 0))
        assert all((other == 7).all() for other in others)
        holding = pool.used_bytes()
        del graph
        assert reference.soon(lambda: gpusort.release() or pool.used_bytes() < holding)
