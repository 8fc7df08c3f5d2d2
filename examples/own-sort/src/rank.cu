// Rank sort: each thread counts the keys that go before its own, and that is its key's place.
#include "common/items.cuh"

extern "C" __global__ void rank_sort(Columns from, Columns to, u64 len, KeyOrder order) {
    const u64 own = grid_thread_index();
    if (own >= len) return;

    // Loading turns a key of any type into an unsigned code that sorts in the order asked for.
    const Item item = from.load(own, order);
    u64 place = 0;
    for (u64 other = 0; other < len; ++other) {
        const Key code = order.encode(from.keys[other]);
        place += code < item.key || (code == item.key && other < own);
    }
    to.store(place, item, order);
}
EXPORT_KERNEL(rank_sort, 128, 0)
