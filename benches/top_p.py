"""Times a compiled top-p sampler with gpusort.torch.sort, beside the same with torch.sort.

    python benches/top_p.py

Both are compiled as one graph, so a graph break is an error, and both must pick the same tokens.
Each figure is a median of times in microseconds, with the rivals taking turns. The clock runs from
an idle GPU to an idle GPU, and the events give the time on the stream.
"""

from functools import partial
from itertools import product
from typing import Any

import torch
from frameworks import by_clock, by_events, check, medians

import gpusort.torch

VOCABULARY = 151936
BATCHES = (64, 1)
TOP_P = 0.9


def sample(sort: Any, logits: Any, noise: Any) -> Any:
    """Draws from the likeliest tokens that make up TOP_P. The noise is exponential."""
    chances = logits.softmax(-1)
    chances, tokens = sort(chances, dim=-1, descending=True, stable=True)
    # With either sort, PyTorch 2.11's compiler crashes if it can fuse these long sums with a
    # softmax before them or with a mask after them.
    last = torch.searchsorted(chances.cumsum(-1), torch.full_like(chances[:, :1], TOP_P))
    chances = chances.masked_fill(torch.arange(VOCABULARY, device=last.device) > last, 0)
    return tokens.gather(-1, (chances / noise).argmax(-1, keepdim=True))


def main() -> None:
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    print("mode shape way ours_us torch_us speed")
    for mode, batch in product(("default", "reduce-overhead"), BATCHES):
        torch.compiler.reset()
        logits = 3 * torch.randn(batch, VOCABULARY, device="cuda")
        noise = torch.empty_like(logits).exponential_()
        compiled = torch.compile(sample, fullgraph=True, dynamic=False, mode=mode)
        calls: list[Any] = [
            partial(compiled, sort, logits, noise) for sort in (gpusort.torch.sort, torch.sort)
        ]
        # The third call is the first that replays a CUDA graph, which reuses its results.
        for _ in range(3):
            check(*(call().clone() for call in calls))
        for way, measure in (("clock", by_clock), ("events", by_events)):
            ours, theirs = medians(measure, calls)
            shape, speed = f"{batch}x{VOCABULARY}", f"{theirs / ours:.2f}"
            print(mode, shape, way, ours, theirs, speed, flush=True)


if __name__ == "__main__":
    main()
