//! Count, scan and scatter, each on its own against a serial version.
#![cfg(target_os = "linux")]

use gpusort_core::{Data, Options};
use gpusort_device::{Device, Emulation, Stream};
use gpusort_keys::Distribution;
use gpusort_radix::Textbook;
use gpusort_radix::steps::{self, Digit, TILE};

const LEN: usize = 2 * TILE + 77;

fn stream() -> Stream {
    Device::emulator(Emulation::T4).unwrap().stream().unwrap()
}

fn digit_of(key: u32, shift: u32, bits: u32) -> usize {
    (key >> shift) as usize % (1 << bits)
}

fn histogram(keys: &[u32], shift: u32, bits: u32) -> Vec<u32> {
    let tiles = keys.len().div_ceil(TILE);
    let mut counts = vec![0; tiles << bits];
    for (index, &key) in keys.iter().enumerate() {
        counts[digit_of(key, shift, bits) * tiles + index / TILE] += 1;
    }
    counts
}

fn exclusive_sums(numbers: &[u32]) -> Vec<u32> {
    numbers
        .iter()
        .scan(0u32, |sum, &number| Some(std::mem::replace(sum, sum.wrapping_add(number))))
        .collect()
}

#[test]
fn count_makes_a_digit_major_histogram() {
    let (stream, keys) = (stream(), Distribution::And2.generate::<u32>(LEN, 1));
    let mut buffer = stream.upload_new(&keys).unwrap();
    for bits in 1..=8 {
        let digit = Digit::new(3 * bits, bits, Options::default()).unwrap();
        let mut counts = stream.device().alloc(digit.histogram_len(LEN)).unwrap();
        steps::count(&stream, &Data::keys(buffer.slice_mut()), digit, counts.slice_mut()).unwrap();
        assert_eq!(stream.download_new(counts.slice()).unwrap(), histogram(&keys, 3 * bits, bits));
    }
}

#[test]
fn scan_sums_over_one_two_and_three_levels() {
    let stream = stream();
    for len in [0, 1, 2, 1023, 1024, 1025, 5000, 1024 * 1024 + 1] {
        let numbers = Distribution::Bits.generate::<u32>(len, 2);
        let mut buffer = stream.upload_new(&numbers).unwrap();
        let mut totals = stream.device().alloc(steps::scan_totals_len(len)).unwrap();
        steps::scan(&stream, buffer.slice_mut(), totals.slice_mut()).unwrap();
        assert!(stream.download_new(buffer.slice()).unwrap() == exclusive_sums(&numbers), "{len}");
    }
}

#[test]
fn scatter_orders_by_one_digit_stably() {
    let (stream, keys) = (stream(), Distribution::Bits.generate::<u32>(LEN, 3));
    let positions: Vec<u64> = (0..LEN as u64).collect();
    for bits in 1..=8 {
        let shift = 32 - bits;
        let offsets = stream.upload_new(&exclusive_sums(&histogram(&keys, shift, bits))).unwrap();
        let [(mut from_keys, mut from_values), (mut to_keys, mut to_values)] = [(); 2]
            .map(|()| (stream.upload_new(&keys).unwrap(), stream.upload_new(&positions).unwrap()));
        let from = Data::pairs(from_keys.slice_mut(), from_values.slice_mut()).unwrap();
        let mut to = Data::pairs(to_keys.slice_mut(), to_values.slice_mut()).unwrap();
        steps::scatter(
            &stream,
            &from,
            Digit::new(shift, bits, Options::default()).unwrap(),
            offsets.slice(),
            &mut to,
        )
        .unwrap();

        let mut expected = positions.clone();
        expected.sort_by_key(|&position| digit_of(keys[position as usize], shift, bits));
        assert_eq!(stream.download_new(to_values.slice()).unwrap(), expected);
        assert!(
            stream
                .download_new(to_keys.slice())
                .unwrap()
                .into_iter()
                .eq(expected.iter().map(|&p| keys[p as usize]))
        );
    }
}

#[test]
fn bad_arguments_are_refused() {
    let (stream, options) = (stream(), Options::default());
    assert!(Textbook::new(0).is_err() && Textbook::new(9).is_err());
    let (mut keys, mut counts) =
        (stream.upload_new(&[1u8; 5]).unwrap(), stream.upload_new(&[0u32; 2000]).unwrap());
    let mut count = |shift, len| {
        let histogram = counts.slice_mut().range(0..len).unwrap();
        steps::count(
            &stream,
            &Data::keys(keys.slice_mut()),
            Digit::new(shift, 4, options).unwrap(),
            histogram,
        )
    };
    assert!(count(4, 16).is_ok());
    assert!(count(5, 16).unwrap_err().to_string().contains("not within a u8 key"));
    assert!(count(4, 15).unwrap_err().to_string().contains("these keys need 16"));
    let (numbers, totals) = counts.slice_mut().split_at(1999).unwrap();
    assert!(
        steps::scan(&stream, numbers, totals)
            .unwrap_err()
            .to_string()
            .contains("room for 3 totals")
    );
}
