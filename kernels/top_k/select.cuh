// Keeping the first nodes of one level of the tree, in one block. It is a radix select: a histogram
// shows which bin has the k-th code, and a finer histogram of that bin narrows it down. The kept
// nodes stay in the order of their positions, which settles ties. The host defines THREADS.
#pragma once
#include "common/scan.cuh"
#include "top_k/tree.cuh"

// Which nodes to keep: those from `low` up to but not including `code`, and the first `ties` that
// equal `code`.
struct Bound {
    static constexpr u32 ALL_TIES = ~0u;
    Word low, code;
    u32 ties;
};

// The nodes of one level that are still in the running: the children of the nodes in `parents`.
// Without that list, they are all those over the segment.
struct Candidates {
    Level level;
    TiedOrder order;
    // The first and the last node over the segment. Above the keys these two are *edges*: they may
    // also cover keys of other segments, so their codes say nothing, and they are always kept.
    u32 first, last;
    const u32* parents;
    // A parent has 2 to the power of `piece_bits` pieces.
    u32 piece_bits, pieces;

    // This thread's piece of the current tile. The masks have a bit for each of its nodes.
    Piece codes;
    u32 start, ordinary, edges;
    bool is_loaded;

    // Turns to the level at `height`, over the keys from `from` up to `to`. `parents` has `count`.
    DEVICE void move_to(const Tree& tree, u32 height, u32 from, u32 to, u32 count) {
        const u32 key_bits = tree.key_bits[height];
        level = tree.level(height), is_loaded = false;
        first = from >> key_bits, last = (to - 1) >> key_bits;
        if (parents) {
            piece_bits = tree.key_bits[height + 1] - key_bits - bits_below(PIECE);
            pieces = count << piece_bits;
        } else {
            pieces = last / PIECE - first / PIECE + 1;
        }
    }

    // Turns to the `count` whole pieces of `keys` whose numbers are in `parents`.
    DEVICE void move_to_pieces(const Key* keys, u32 count) {
        level = {keys, 0, ~0u, true}, is_loaded = false;
        first = 0, last = ~0u - 1, piece_bits = 0, pieces = count;
    }

    DEVICE void load(u32 number) {
        ordinary = edges = 0;
        if (number >= pieces) return;
        const u32 within = number & ((1u << piece_bits) - 1);
        start = PIECE * (parents ? parents[number >> piece_bits] << piece_bits | within
                                 : first / PIECE + number);
        if (start > last || start + PIECE <= first) return;
        level.load(codes, start);
        if (level.has_keys) {
#pragma unroll
            for (Word& code : codes) code = order.compared_key(code);
        }

        const auto bit_of = [&](u32 node) {
            return node - start < PIECE ? 1u << (node - start) : 0;
        };
        edges = level.has_keys ? 0 : bit_of(first) | bit_of(last);
        ordinary = bits_of_piece(start, first, last + 1) & ~edges;
    }

    // Calls `visit()` once for each tile of THREADS pieces, until it returns false. Every thread
    // calls it. A single tile stays in registers from one pass to the next.
    template <class Visit>
    DEVICE void for_each_tile(Visit visit) {
#pragma unroll 1
        for (u32 tile = 0; tile < pieces; tile += THREADS) {
            if (!is_loaded) load(tile + threadIdx.x);
            is_loaded = pieces <= THREADS;
            if (!visit()) return;
        }
    }

    // Calls `visit(code)` for each ordinary node whose code is in `range`.
    template <class Visit>
    DEVICE void for_each_within(Extent range, Visit visit) {
        for_each_tile([&] {
#pragma unroll
            for (u32 i = 0; i < PIECE; ++i)
                if (ordinary >> i & 1 && codes[i] - range.low <= range.high - range.low)
                    visit(codes[i]);
            return true;
        });
    }
};

// Lives in shared memory. Every thread calls each function.
struct Selector {
    static constexpr u32 OWN_BINS = THREADS < 1024 ? 8 : 4, BINS = THREADS * OWN_BINS;
    alignas(16) u32 counts[BINS];
    BlockScan<u32> scan;
    BlockExtent extent;
    // The bin with the wanted code, and the number of codes before it and up to its end.
    struct {
        u32 bin, before, through;
    } found;

    // The sum of the threads' `own` numbers. It ends with a barrier.
    DEVICE u32 sum(u32 own) {
        scan.exclusive_sum(own);
        const u32 total = scan.total();
        __syncthreads();
        return total;
    }

    // A bound that keeps from `wanted` to `most` of the ordinary nodes. The `loose` one keeps more.
    DEVICE Bound find_bound(Candidates& candidates, Bound loose, u32 wanted, u32 most) {
        Extent range{loose.low, loose.code};
#pragma unroll 1
        for (u32 before = 0;;) {
            // Shrink the range to the codes that are in it. If they are all one, ties decide.
            Extent own = Extent::empty();
            candidates.for_each_within(range, [&](Word code) { own.include(code); });
#pragma unroll
            for (u32 i = 0; i < BINS; i += THREADS) counts[i + threadIdx.x] = 0;
            range = extent.combine(own);
            if (range.low == range.high) return {loose.low, range.low, wanted - before};

            // Count them in equal bins, and find the bin that has the wanted one.
            const int shift = larger(64 - __clzll(range.high - range.low) - bits_below(BINS), 0);
            candidates.for_each_within(
                range, [&](Word code) { atomicAdd(&counts[(code - range.low) >> shift], 1u); });
            __syncthreads();
            find_bin(before, wanted);

            // Keep all of that bin if there is room, and otherwise look into it.
            range.low += Word(found.bin) << shift;
            range.high = range.low + smaller(range.high - range.low, (Word(1) << shift) - 1);
            before = found.before;
            if (found.through <= most) return {loose.low, range.high, Bound::ALL_TIES};
        }
    }

    // Sets `found`, given that `before` codes lie before the first bin.
    DEVICE void find_bin(u32 before, u32 wanted) {
        const u32 first = threadIdx.x * OWN_BINS;
        u32 own[OWN_BINS], all = 0;
#pragma unroll
        for (u32 i = 0; i < OWN_BINS; ++i) all += own[i] = counts[first + i];
        before += scan.exclusive_sum(all);
#pragma unroll
        for (u32 i = 0; i < OWN_BINS; before += own[i++])
            if (before < wanted && wanted <= before + own[i])
                found = {first + i, before, before + own[i]};
        __syncthreads();
    }

    // Lists the edges and the nodes within `bound` in `kept`, and returns their number. If that is
    // more than its `room`, it stops early. It ends with a barrier.
    DEVICE u32 keep(Candidates& candidates, Bound bound, u32* kept, u32 room) {
        u32 below = 0, tied = 0;
        const auto kept_of = [&](u32 sure, u32 equal) { return sure + smaller(equal, bound.ties); };
        candidates.for_each_tile([&] {
            u32 is_below = 0, is_tied = 0;
#pragma unroll
            for (u32 i = 0; i < PIECE; ++i) {
                is_below |= u32(candidates.codes[i] - bound.low < bound.code - bound.low) << i;
                is_tied |= u32(candidates.codes[i] == bound.code) << i;
            }
            is_below = (is_below & candidates.ordinary) | candidates.edges;
            is_tied &= tied < bound.ties ? candidates.ordinary : 0;

            // One scan counts both kinds: the ties in its upper half.
            const u32 earlier = scan.exclusive_sum(__popc(is_tied) << 16 | __popc(is_below));
            u32 own_tied = tied + (earlier >> 16), place = kept_of(below + u16(earlier), own_tied);
#pragma unroll 1
            for (u32 bits = is_below | is_tied; bits && place < room; bits &= bits - 1) {
                const u32 i = __ffs(bits) - 1;
                if (is_below >> i & 1 || own_tied++ < bound.ties)
                    kept[place++] = candidates.start + i;
            }
            const u32 totals = scan.total();
            below += u16(totals), tied += totals >> 16;
            __syncthreads();
            return kept_of(below, tied) <= room;
        });
        return kept_of(below, tied);
    }
};
