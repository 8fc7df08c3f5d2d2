//! Host arrays, in each order.

use crate::{STAGED_LEN, keys, sorted};
use gpusort::{Comparator, Error, Options, PerSegment, Segments, Sorter, bf16, f16};
use gpusort_mock_driver::on_a_gpu;
use std::cmp::Reverse;
use std::ops::Range;

#[test]
fn one_call_sorts_keys_pairs_and_positions() {
    on_a_gpu(|| {
        for len in [0, 1, 20_011] {
            let input: Vec<u32> = keys(len, 1).iter().map(|key| key % 999).collect();
            let mut stable: Vec<usize> = (0..len).collect();
            stable.sort_by_key(|&index| input[index]);
            assert!(gpusort::argsort(&input).unwrap() == stable);

            let (mut alone, mut paired) = (input.clone(), input.clone());
            let mut values: Vec<u32> = (0..len as u32).collect();
            gpusort::sort(&mut alone).unwrap();
            gpusort::sort_pairs(&mut paired, &mut values).unwrap();
            assert!(alone == sorted(&input) && paired == alone);
            assert!(values.iter().map(|&value| value as usize).eq(stable));
        }
    });
}

#[test]
fn keys_and_values_share_the_staging() {
    on_a_gpu(|| {
        // Long enough to be staged, and in an order that is quick to emulate.
        let len = STAGED_LEN + 3;
        let (mut keys, mut values) = (vec![5u32; len], keys(len, 2));
        let mut expected = values.clone();
        expected.rotate_right(1);
        keys[len - 1] = 4;
        Sorter::new()
            .unwrap()
            .sort_pairs(&mut keys, &mut values, Options::ASCENDING.with_bits(0..1))
            .unwrap();
        assert!(keys[0] == 4 && keys[1..] == vec![5; len - 1] && values == expected);
    });
}

#[test]
fn argsort_takes_every_order() {
    on_a_gpu(|| {
        let (input, mut sorter) = (keys(5000, 3), Sorter::new().unwrap());
        let (mut found, mut expected) = (vec![0u32; 5000], (0..5000).collect::<Vec<u32>>());
        let key = |index: &u32| input[*index as usize];

        sorter.argsort(&input, &mut found, &Comparator::expression("a % 10 < b % 10")).unwrap();
        expected.sort_by_key(|index| key(index) % 10);
        assert!(found == expected);

        let segments = Segments::from_offsets(sorter.stream(), &[0, 70, 70, 5000]).unwrap();
        sorter
            .argsort(&input, &mut found, PerSegment::new(&segments, Options::DESCENDING))
            .unwrap();
        expected.sort_by_key(|index| (*index >= 70, Reverse(key(index)), *index));
        assert!(found == expected);
    });
}

#[test]
fn positions_come_with_the_keys_in_place_or_elsewhere() {
    on_a_gpu(|| {
        let (input, mut sorter) = ([7u32, 5, 7, 2, 9, 1], Sorter::new().unwrap());
        let (mut keys, mut positions) = (input, [0u64; 6]);
        sorter.sort_with_positions(&mut keys, &mut positions, Options::DESCENDING).unwrap();
        assert_eq!((keys, positions), ([9, 7, 7, 5, 2, 1], [4, 0, 2, 1, 3, 5]));

        let rows = Segments::rows(6, 3).unwrap();
        let each_row = PerSegment::new(&rows, Options::ASCENDING).with_local_positions(true);
        sorter.argsort_with_keys(&input, &mut keys, &mut positions, each_row).unwrap();
        assert_eq!((keys, positions), ([5, 7, 7, 1, 2, 9], [1, 0, 2, 2, 0, 1]));
    });
}

#[test]
fn numpy_ties_keep_zeros_and_nans_in_their_order() {
    on_a_gpu(|| {
        let (keys, mut sorter) = ([f32::NAN, 0.0, -f32::NAN, -0.0, 1.0], Sorter::new().unwrap());
        for (options, expected) in [
            (Options::ASCENDING, [1, 3, 4, 0, 2]),
            (Options::DESCENDING, [0, 2, 4, 1, 3]),
            (Options::DESCENDING.with_nan_last(true), [4, 1, 3, 0, 2]),
        ] {
            let (mut sorted, mut positions) = ([0f32; 5], [0u32; 5]);
            let order = options.with_numpy_ties(true);
            sorter.argsort_with_keys(&keys, &mut sorted, &mut positions, order).unwrap();
            assert_eq!(positions, expected);
            assert_eq!(sorted.map(f32::to_bits), expected.map(|at| keys[at as usize].to_bits()));
        }
    });
}

#[test]
fn half_floats_are_sorted_by_value_and_by_a_comparator() {
    on_a_gpu(|| {
        let (input, mut sorter) = ([2.5, -3.0, 0.001, -0.5], Sorter::new().unwrap());
        let (mut halves, mut brains) = (input.map(f16::from_f32), input.map(bf16::from_f32));
        assert_eq!(gpusort::argsort(&halves).unwrap(), [1, 3, 2, 0]);
        assert_eq!(gpusort::argsort(&brains).unwrap(), [1, 3, 2, 0]);

        let (by_size, expected) = ("fabsf(a) < fabsf(b)", [0.001, -0.5, 2.5, -3.0]);
        sorter.sort(&mut halves, &Comparator::expression(by_size)).unwrap();
        sorter.sort(&mut brains, &Comparator::expression(by_size)).unwrap();
        assert_eq!((halves, brains), (expected.map(f16::from_f32), expected.map(bf16::from_f32)));
    });
}

#[test]
fn bad_arguments_leave_the_data() {
    on_a_gpu(|| {
        let (mut keys, mut sorter, up) = ([3u32, 1, 2], Sorter::new().unwrap(), Options::ASCENDING);
        let unequal = Err(Error::UnequalLengths { keys: 3, values: 2 });
        assert_eq!(gpusort::sort_pairs(&mut keys, &mut [0u32; 2]), unequal);

        let (rows, below) = (Segments::rows(4, 2).unwrap(), Comparator::expression("a < b"));
        for (result, cause) in [
            (sorter.sort_pairs(&mut keys, &mut [0u16; 3], up), "4 or 8 bytes, not 2"),
            (sorter.sort_pairs(&mut keys, &mut [(); 3], up), "4 or 8 bytes, not 0"),
            (sorter.sort_pairs(&mut keys, &mut [(); 3], &below), "4 or 8 bytes, not 0"),
            (sorter.argsort(&keys, &mut [0u64; 2], up), "room for 2 positions"),
            (sorter.argsort_with_keys(&keys, &mut [0; 2], &mut [0u32; 3], up), "room for 2 sorted"),
            (sorter.argsort(&keys, &mut [0u8; 3], up), "u32 or u64, not u8"),
            (sorter.sort(&mut keys, up.with_bits(0..33)), "not within the 32 bits"),
            (sorter.sort(&mut keys, up.with_bits(Range { start: 8, end: 4 })), "are backwards"),
            (sorter.sort(&mut keys, PerSegment::new(&rows, up)), "the segments end at 4"),
            (Sorter::on_gpu(4096).map(drop), "GPU 4096 was asked for"),
        ] {
            let message = result.unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        assert_eq!(keys, [3, 1, 2]);
    });
}
