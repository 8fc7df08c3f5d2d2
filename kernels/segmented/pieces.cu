// The segmented sort's second kernel sorts every piece with the bitonic network of
// network/tile.cuh. A tile holds pieces of one class, and the network stops after that many stages.
// Its sorted runs are then exactly the pieces, so no key leaves its own piece.
//
// A network is not stable, but this sort must be. So the caller's values, the *cargo* of
// CARGO_BYTES each, do not go through the network. Each key carries its original position in the
// tile instead. That position breaks ties, and afterwards says where to fetch the key's cargo from.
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

// This block's pieces, presented to the network as one tile in which each has 2^stages positions.
struct TileOfPieces {
    const Piece* pieces;
    u32 count, stages;
    Arrays input, spare;
    KeyOrder order;

    // Finds this block's pieces in the lists, with the tiles of the largest class first. Returns
    // false if there are none: the host does not know the counts, so it launches blocks for the
    // worst case.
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

    // Calls `use(piece, index)` with the piece at a `position` of the tile, and with that
    // position's index in the array. It does nothing if the position is padding.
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

    // Load, sort and store the keys.
    Tile tile;
    tile.sort(pieces, pieces, pieces.stages);

#if CARGO_BYTES
    // Gather each sorted key's cargo from its original position.
    Cargo cargo[ITEMS] = {};
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i)
        pieces.visit(tile.held.items[i].value,
                     [&](Piece, u64 index) { cargo[i] = input.cargo[index]; });

    // Store the cargo. It may go back to the same array, so all threads must have loaded theirs.
    __syncthreads();
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i)
        pieces.visit(tile.thread() + i * THREADS, [&](Piece piece, u64 index) {
            (piece.goes_to_spare() ? spare : input).cargo[index] = cargo[i];
        });
#endif
}
EXPORT_KERNEL(segmented_sort_pieces, THREADS, sizeof(SharedTile))
