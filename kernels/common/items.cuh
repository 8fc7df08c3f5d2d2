// Keys, values and their order. The host defines KEY_BYTES, KEY_IS_FLOAT and VALUE_BYTES.
//
// Kernels sort *codes*: unsigned integers whose ascending order is the order that the caller asked
// for. One kernel thus serves signed, unsigned and float keys in both directions.
#pragma once
#include "common/base.cuh"

struct NoValue {};

// The unsigned integer of a size. No bytes give NoValue, and any other size is a compile error.
template <int BYTES>
struct UnsignedOf;
// clang-format off
template <> struct UnsignedOf<0> { using Type = NoValue; };
template <> struct UnsignedOf<1> { using Type = u8; };
template <> struct UnsignedOf<2> { using Type = u16; };
template <> struct UnsignedOf<4> { using Type = u32; };
template <> struct UnsignedOf<8> { using Type = u64; };
// clang-format on

template <int BYTES>
using Unsigned = typename UnsignedOf<BYTES>::Type;

using Value = Unsigned<VALUE_BYTES>;

constexpr bool HAS_VALUES = VALUE_BYTES != 0;

#ifdef OWN_KEY
// The merge sort also takes a type of the caller's own, which is its own code.
using Key = OWN_KEY;

struct KeyOrder {
    u64 unused[2];

    DEVICE Key encode(Key key) const { return key; }
    DEVICE Key decode(Key key) const { return key; }
};
#else
using Key = Unsigned<KEY_BYTES>;

constexpr u32 KEY_BITS = 8 * KEY_BYTES;
constexpr Key LAST_CODE = Key(~0ull);

// The twin of KeyOrder in crates/keys, which explains the constants.
struct KeyOrder {
    u64 flip, rotate;

    DEVICE Key encode(Key bits) const {
        if (!KEY_IS_FLOAT) return bits ^ Key(flip);
        return (mirror_negatives(bits) ^ Key(flip)) - Key(rotate);
    }

    DEVICE Key decode(Key code) const {
        if (!KEY_IS_FLOAT) return code ^ Key(flip);
        return mirror_negatives((code + Key(rotate)) ^ Key(flip));
    }

    DEVICE static Key mirror_negatives(Key bits) {
        return bits ^ (Key(0 - (bits >> (KEY_BITS - 1))) & (LAST_CODE >> 1));
    }
};
#endif

// A code and its value.
struct Item {
    Key key;
    Value value;
};

// An array of keys in global memory, and the values beside it.
struct Columns {
    Key* keys;
    Value* values;

    DEVICE Columns from(u64 first) const {
        return {keys + first, HAS_VALUES ? values + first : values};
    }

    template <class Index>
    DEVICE Item load(Index index, KeyOrder order) const {
        Item item{order.encode(keys[index]), {}};
        if constexpr (HAS_VALUES) item.value = values[index];
        return item;
    }

    template <class Index>
    DEVICE void store(Index index, Item item, KeyOrder order) const {
        keys[index] = order.decode(item.key);
        if constexpr (HAS_VALUES) values[index] = item.value;
    }
};

// SIZE items in shared memory. Keys and values lie apart, so that unequal sizes waste no space.
template <u32 SIZE, bool INTERLEAVED = KEY_BYTES == 4 && VALUE_BYTES == 4>
struct SharedItems {
    Key keys[SIZE];
    Value values[HAS_VALUES ? SIZE : 1];

    DEVICE Key key(u32 index) const { return keys[index]; }
    DEVICE Key* key_at(u32 index) { return &keys[index]; }
    DEVICE Value* value_at(u32 index) { return &values[index]; }

    template <class Index>
    DEVICE Item get(Index index) const {
        Item item{keys[index], {}};
        if constexpr (HAS_VALUES) item.value = values[index];
        return item;
    }

    template <class Index>
    DEVICE void put(Index index, Item item) {
        keys[index] = item.key;
        if constexpr (HAS_VALUES) values[index] = item.value;
    }
};

// Four bytes of each move together in one 8-byte access.
template <u32 SIZE>
struct SharedItems<SIZE, true> {
    struct alignas(8) Pair {
        Item item;
    } pairs[SIZE];

    DEVICE Key key(u32 index) const { return pairs[index].item.key; }
    DEVICE Key* key_at(u32 index) { return &pairs[index].item.key; }
    DEVICE Value* value_at(u32 index) { return &pairs[index].item.value; }
    template <class Index>
    DEVICE Item get(Index index) const {
        return Pair(pairs[index]).item;
    }
    template <class Index>
    DEVICE void put(Index index, Item item) {
        pairs[index] = Pair{item};
    }
};
