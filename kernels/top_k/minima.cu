// Builds one level of the tree of minima from the level below it: see tree.cuh. Each thread reads
// one piece, and the few lanes that share a parent combine their minima by shuffles.
#include "top_k/tree.cuh"

constexpr u32 THREADS = 256;

extern "C" __global__ void __launch_bounds__(THREADS)
    find_minima(const Key* children, u32 len, u32 has_keys, TiedOrder order, Key* parents,
                u32 parent_count, u32 lanes_per_parent) {
    const Level level = Level::of(children, len, has_keys);
    const u32 number = grid_thread_index(), start = number * PIECE;
    await_previous_kernel();
    Piece piece;
    level.load(piece, start);

    Word least = LAST_WORD;
    if (has_keys) {
#pragma unroll
        for (const Word key : piece) least = smaller<Word>(least, code_of(key, order));
        least = compared_least(least);
    } else {
#pragma unroll
        for (const Word code : piece) least = smaller(least, code);
    }

    least = least_of_lanes(least, lanes_per_parent);
    const u32 parent = number >> (__ffs(lanes_per_parent) - 1);
    if (number == parent * lanes_per_parent && parent < parent_count) parents[parent] = least;
}
EXPORT_KERNEL(find_minima, THREADS, 0)
