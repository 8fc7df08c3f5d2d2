// An input too long to check on the host in good time, whose sorted order is known beforehand.
#include "common/items.cuh"

constexpr u32 THREADS = 1024, SHIFT = 32 - KEY_BITS;

// Gives every 32-bit word exactly once. Its twin is in huge.rs.
DEVICE u32 shuffled(u32 word) {
    word = (word ^ word >> 16) * 0x7FEB352Du;
    word = (word ^ word >> 15) * 0x846CA68Bu;
    return word ^ word >> 16;
}

extern "C" __global__ void __launch_bounds__(THREADS) fill(Key* keys, u64 len) {
    if (const u64 i = grid_thread_index(); i < len) keys[i] = shuffled(u32(i)) >> SHIFT;
}
EXPORT_KERNEL(fill, THREADS, 0)

// The sorted words count from 0, but for the ascending `exceptions`: those that come twice if there
// are more than 2^32 keys, or never if there are fewer.
extern "C" __global__ void __launch_bounds__(THREADS)
    count_wrong(const Key* keys, u64 len, const u32* exceptions, u32 count, u64* wrong) {
    const u64 place = grid_thread_index();
    if (place >= len) return;
    u64 word = place;
    for (u64 i = 0; i < count; ++i) {
        if (len >> 32)
            word -= exceptions[i] + i < place;
        else
            word += exceptions[i] - i <= place;
    }
    if (keys[place] != word >> SHIFT) atomicAdd(wrong, 1ull);
}
EXPORT_KERNEL(count_wrong, THREADS, 0)
