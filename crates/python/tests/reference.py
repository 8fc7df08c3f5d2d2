"""Inputs, and the right answers by NumPy's stable sort."""

import time
from itertools import pairwise

import numpy as np


def keys(shape, dtype, seed=1):
    """Many are equal, and floats have both zeros, both infinities and NaNs of both signs."""
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        x = random.normal(size=shape).astype(dtype)
        special = np.array([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1.0], dtype)
    else:
        info = np.iinfo(dtype)
        x = random.integers(info.min, info.max, shape, dtype, endpoint=True)
        special = np.array([info.min, info.max, 0, 1], dtype)
    return np.where(random.random(shape) < 0.1, random.choice(special, shape), x)


def indices(x, axis=-1, descending=False, nan_last=True):
    if not descending:
        return np.argsort(x, axis, kind="stable")
    if nan_last or x.dtype.kind != "f":
        return np.argsort(-x if x.dtype.kind == "f" else ~x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def assert_same_bits(got, expected):
    assert got.shape == expected.shape and got.dtype == expected.dtype
    assert got.tobytes() == expected.tobytes()


def digits(x, bits):
    """Those bits of each key's code, the unsigned integer that sorts as the key does."""
    code = x.view(f"u{x.itemsize}")
    sign = code.dtype.type(1 << (8 * x.itemsize - 1))
    if x.dtype.kind == "f":
        code = np.where(code & sign, ~code, code | sign)
    elif x.dtype.kind == "i":
        code = code ^ sign
    return code & code.dtype.type((1 << bits[1]) - (1 << bits[0]))


def ragged_indices(x, offsets, descending=False, nan_last=True):
    each = [at + indices(x[at:end], -1, descending, nan_last) for at, end in pairwise(offsets)]
    return np.concatenate(each)


def counted_indices(x, count, descending=False):
    return np.concatenate([indices(x[:count], -1, descending), np.arange(count, len(x))])


def ragged_top(order, offsets, k):
    """The first `k` of each segment of `order`, with -1 for those that it lacks."""
    return np.array([[*order[at:end], *[-1] * k][:k] for at, end in pairwise(offsets)])


def soon(condition):
    """Whether something that another thread does comes about within ten seconds."""
    return any(condition() or time.sleep(0.01) for _ in range(1000))
