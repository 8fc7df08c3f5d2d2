// Sorts every piece with the bitonic network of network/tile.cuh, stopped after the piece's class.
//
// A network is not stable. So the caller's values, of CARGO_BYTES, stay behind at first: each key
// carries its place in the tile instead, which breaks ties, and then fetches its value from there.
#if CARGO_BYTES
#define VALUES_BREAK_TIES
#endif
#include "network/tile.cuh"
#include "segmented/plan.cuh"

using Cargo = Unsigned<CARGO_BYTES>;

struct Arrays {
    Key* keys;
    Cargo* cargo;
};

// This block's pieces, laid end to end as a tile.
struct TileOfPieces {
    const Piece* pieces;
    u32 count, stages;
    Arrays input, spare;
    KeyOrder order;

    // Blocks take the tiles of the largest class first. There may be more blocks than tiles.
    DEVICE bool find(const Lists& lists) {
        u64 counts[CLASSES], tile = blockIdx.x;
#pragma unroll
        for (u32 i = SMALLEST_CLASS; i < CLASSES; ++i) counts[i] = lists.counts[i];
#pragma unroll
        for (u32 i = TILE_BITS; i >= SMALLEST_CLASS; --i) {
            const u32 per_tile = TILE >> i;
            if (tile * per_tile < counts[i]) {
                pieces = lists.pieces[i] + tile * per_tile;
                count = length_within(counts[i], tile * per_tile, per_tile), stages = i;
                return true;
            }
            tile -= (counts[i] + per_tile - 1) / per_tile;
        }
        return false;
    }

    // Calls `use` with the piece and the array's index of a place, unless that is padding.
    template <class Use>
    DEVICE void visit(u32 position, Use use) const {
        const u32 number = position >> stages, within = position - (number << stages);
        const Piece piece = number < count ? pieces[number] : Piece{0};
        if (within < piece.len()) use(piece, piece.first() + within);
    }

    DEVICE Item get(u32 base, u32 offset) const {
        Item item = padding();
#if CARGO_BYTES
        item.value = base + offset;
#endif
        visit(base + offset, [&](Piece, u64 index) { item.key = order.encode(input.keys[index]); });
        return item;
    }

    DEVICE void put(u32 base, u32 offset, Item item) const {
        visit(base + offset, [&](Piece piece, u64 index) {
            (piece.goes_to_spare() ? spare : input).keys[index] = order.decode(item.key);
        });
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    segmented_sort_pieces(Arrays input, Arrays spare, KeyOrder order, Lists lists) {
    TileOfPieces pieces{nullptr, 0, 0, input, spare, order};
    await_previous_kernel();
    if (!pieces.find(lists)) return;
    Tile tile;
    tile.sort(pieces, pieces, pieces.stages);

#if CARGO_BYTES
    Cargo cargo[ITEMS] = {};
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i)
        pieces.visit(tile.held.items[i].value,
                     [&](Piece, u64 index) { cargo[i] = input.cargo[index]; });
    __syncthreads();
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i)
        pieces.visit(tile.thread() + i * THREADS, [&](Piece piece, u64 index) {
            (piece.goes_to_spare() ? spare : input).cargo[index] = cargo[i];
        });
#endif
}
EXPORT_KERNEL(segmented_sort_pieces, THREADS, sizeof(SharedTile))
