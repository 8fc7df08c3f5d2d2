// An input too long to check on the host in good time, whose sorted order is known beforehand.
#include "common/items.cuh"

constexpr u32 THREADS = 1024, SHIFT = 32 - KEY_BITS;

// Gives every 32-bit word exactly once. Its twin is in huge.rs.
DEVICE u32 shuffled(u32 word) {
    word = (word ^ word >> 16) * 0x7FEB352Du;
    word = (word ^ word >> 15) * 0x846CA68Bu;
    return word ^ word >> 16;
}

extern "C" __global__ void __launch_bounds__(THREADS) fill(Key* keys, Value* values, u64 len) {
    const u64 index = grid_thread_index();
    if (index >= len) return;
    keys[index] = shuffled(u32(index)) >> SHIFT;
#if VALUE_BYTES
    if (values) values[index] = index;
#endif
}
EXPORT_KERNEL(fill, THREADS, 0)

// The sorted words count from 0, but for the ascending `exceptions`: those that come twice if there
// are more than 2^32 keys, or never if there are fewer.
extern "C" __global__ void __launch_bounds__(THREADS)
    count_wrong(const Key* keys, const Value* values, u64 len, const u32* exceptions, u32 count,
                u64* wrong) {
    const u64 place = grid_thread_index();
    if (place >= len) return;
    u64 word = place;
    for (u64 i = 0; i < count; ++i) {
        if (len >> 32)
            word -= exceptions[i] + i < place;
        else
            word += exceptions[i] - i <= place;
    }
    bool is_wrong = keys[place] != word >> SHIFT;
#if VALUE_BYTES
    // A value is the index that its key had. Only one of 8 bytes holds enough of it to show
    // stability.
    const u64 origin = values[place];
    is_wrong |= origin >= len || shuffled(u32(origin)) >> SHIFT != keys[place];
    if (VALUE_BYTES == 8 && place > 0 && keys[place - 1] == keys[place])
        is_wrong |= values[place - 1] >= origin;
#endif
    if (is_wrong) atomicAdd(wrong, 1ull);
}
EXPORT_KERNEL(count_wrong, THREADS, 0)
