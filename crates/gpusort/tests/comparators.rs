//! Orders of the caller's own, on a GPU if there is one and otherwise on the emulator.
#![cfg(target_os = "linux")]

use bytemuck::{Pod, Zeroable};
use gpusort::device::{DeviceKind, Stream};
use gpusort::{Comparator, Error, Sorter};
use gpusort_keys::Distribution;

fn sorter() -> Sorter {
    Sorter::new().or_else(|_| Sorter::emulated()).unwrap()
}

/// The last takes two passes of merging, and on a GPU more.
fn lengths(stream: &Stream) -> [usize; 4] {
    [0, 1, 1000, if stream.device().kind() == DeviceKind::Gpu { 3_000_017 } else { 70_001 }]
}

#[test]
fn a_function_with_macros_of_any_name_sorts_stably_with_values() {
    let mut sorter = sorter();
    let order = Comparator::function(
        "by_last_digit",
        "#define ITEMS 10
         #define TILE(key) abs(key % ITEMS)
         __device__ bool by_last_digit(int a, int SPACING) { return TILE(a) > TILE(SPACING); } // falling",
    );
    for len in lengths(sorter.stream()) {
        let keys = Distribution::Bits.generate::<i32>(len, 1);
        let mut expected: Vec<u64> = (0..len as u64).collect();
        let (mut sorted, mut places) = (keys.clone(), expected.clone());
        sorter.sort_pairs(&mut sorted, &mut places, &order).unwrap();
        expected.sort_by_key(|&place| -(keys[place as usize] % 10).abs());
        assert!(places == expected, "{len}");
        let expected = expected.iter().map(|&place| keys[place as usize]);
        assert!(expected.eq(sorted), "{len}");
    }
}

#[test]
fn a_struct_is_sorted_by_two_fields_under_any_name() {
    #[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    struct Item {
        price: f32,
        shelf: u16,
        size: u16,
        id: u32,
    }
    let mut sorter = sorter();
    let order = Comparator::of_struct(
        "Item",
        "struct Item { float price; uint16_t shelf, size; uint32_t id; };",
        "a.shelf != b.shelf ? a.shelf < b.shelf : a.price > b.price",
    );
    for len in lengths(sorter.stream()) {
        let item = |(id, word): (u32, u32)| Item {
            price: (word % 7) as f32,
            shelf: (word >> 27) as u16,
            size: word as u16,
            id,
        };
        let mut items: Vec<Item> =
            (0..).zip(Distribution::Uniform.generate(len, 2)).map(item).collect();
        let mut expected = items.clone();
        expected.sort_by(|a, b| a.shelf.cmp(&b.shelf).then(b.price.total_cmp(&a.price)));
        sorter.sort(&mut items, &order).unwrap();
        assert!(items == expected, "{len}");
    }
}

#[test]
fn the_largest_key_is_sorted_and_a_larger_one_refused() {
    let (mut sorter, definition) = (sorter(), "struct Row { uint32_t words[64]; };");
    let words = Distribution::Few.generate::<u32>(64 * 3001, 3);
    let mut rows: Vec<[u32; 64]> = words.as_chunks().0.to_vec();
    let mut expected = rows.clone();
    expected.sort_by_key(|row| row[63]);
    let by_last_word = Comparator::of_struct("Row", definition, "a.words[63] < b.words[63]");
    sorter.sort(&mut rows, &by_last_word).unwrap();
    assert!(rows == expected);
    let refusal = sorter.sort(&mut [[0u32; 96]], &Comparator::of_struct("Row", definition, "true"));
    assert!(refusal.unwrap_err().to_string().contains("1 to 256 bytes, not 384"));
    let refusal = sorter.sort(&mut [(); 2], &Comparator::of_struct("Row", definition, "true"));
    assert!(refusal.unwrap_err().to_string().contains("1 to 256 bytes, not 0"));
}

#[test]
fn mistakes_are_named_and_leave_the_keys() {
    let (mut sorter, mut keys) = (sorter(), [3u32, 1, 2]);
    let mut message =
        |order: Comparator<u32>| sorter.sort(&mut keys, &order).unwrap_err().to_string();
    assert!(message(Comparator::expression("a - b")).contains("must give a bool"));
    let unknown = message(Comparator::expression("a < limit"));
    assert!(unknown.contains("expression") && unknown.contains("limit"), "{unknown}");
    let unequal = message(Comparator::of_struct("Two", "struct Two { int x, y; };", "a.x < b.x"));
    assert!(unequal.contains("the Rust type has 4 bytes"), "{unequal}");
    assert_eq!(keys, [3, 1, 2]);

    let uneven = sorter.sort_pairs(&mut keys, &mut [0u32; 2], &Comparator::expression("a < b"));
    assert_eq!(uneven, Err(Error::UnequalLengths { keys: 3, values: 2 }));
}

/// The emulator's buffers end at guard pages, and its fresh scratch is poisoned.
#[test]
fn an_inconsistent_order_ends_within_bounds() {
    const MARGIN: usize = 10_000;
    let mut sorter = sorter();
    let len = lengths(sorter.stream())[3];
    for expression in ["true", "bool((a * 2654435761u ^ b) >> 13 & 1)", "int(a - b) < 0"] {
        let before = Distribution::Bits.generate::<u32>(len + 2 * MARGIN, 4);
        let mut buffer = sorter.stream().upload_new(&before).unwrap();
        let mut keys = buffer.slice_mut().range(MARGIN..MARGIN + len).unwrap();
        sorter.sort(&mut keys, &Comparator::expression(expression)).unwrap();
        let after = sorter.stream().download_new(buffer.slice()).unwrap();
        for margin in [0..MARGIN, MARGIN + len..before.len()] {
            assert!(after[margin.clone()] == before[margin], "{expression}");
        }
    }
}
