//! The sort contract's promises about arguments, through the Rust interface.
#![cfg(target_os = "linux")]

use gpusort_core::{Data, Error, Options, Scratch, Side, Sort};
use gpusort_device::{Device, Emulation, Stream};
use gpusort_radix::{Onesweep, Radix};

fn emulator() -> Stream {
    Device::emulator(Emulation::H100).unwrap().stream().unwrap()
}

#[test]
fn host_slices_sort_in_one_call() {
    let (mut keys, mut values) =
        ([2.5f32, f32::NAN, -1.0, 2.5], [[0u8; 4], [1; 4], [2; 4], [3; 4]]);
    let options = Options::default().with_descending(true).with_nan_last(true);
    Radix.sort_slice_pairs(&emulator(), &mut keys, &mut values, options).unwrap();
    assert_eq!(keys[..3], [2.5, 2.5, -1.0]);
    assert_eq!(values.map(|value| value[0]), [0, 3, 2, 1]);
}

#[test]
fn a_lent_spare_saves_the_copy_and_its_room() {
    let (stream, mut scratch) = (emulator(), Scratch::default());
    let input: Vec<u8> = (0..=255).rev().cycle().take(100_000).collect();
    let (mut keys, mut spare) = (input.clone(), input.clone());
    let data = Data::keys(keys.as_mut_slice().into())
        .with_spare(Data::keys(spare.as_mut_slice().into()))
        .unwrap();
    assert_eq!(Onesweep.sort(&stream, data, Options::default(), &mut scratch), Ok(Side::Spare));
    assert!(spare.is_sorted() && scratch.bytes() < input.len());

    keys.copy_from_slice(&input);
    assert_eq!(
        Onesweep.sort(
            &stream,
            Data::keys(keys.as_mut_slice().into()),
            Options::default(),
            &mut scratch
        ),
        Ok(Side::Input)
    );
    assert!(keys == spare && scratch.bytes() > input.len());
}

#[test]
fn bad_arguments_are_errors_that_leave_the_data() {
    let (stream, options) = (emulator(), Options::default());
    let mut keys = [3u32, 1, 2];
    let unequal = Error::UnequalLengths { keys: 3, values: 2 };
    assert_eq!(
        Radix.sort_slice_pairs(&stream, &mut keys, &mut [0u32; 2], options),
        Err(unequal.clone())
    );
    assert_eq!(
        Data::pairs(keys.as_mut_slice().into(), [0u64; 2].as_mut_slice().into()).unwrap_err(),
        unequal
    );

    let message = |error: Error| error.to_string();
    let odd_size = Radix.sort_slice_pairs(&stream, &mut keys, &mut [0u16; 3], options);
    assert!(message(odd_size.unwrap_err()).contains("4 or 8 bytes, not 2"));
    let mut short = [0u32; 2];
    let lent =
        Data::keys(keys.as_mut_slice().into()).with_spare(Data::keys(short.as_mut_slice().into()));
    assert!(message(lent.unwrap_err()).contains("the spare arrays hold 2 u32 keys"));
    let on_host = Radix.sort_slice(&Device::host().stream().unwrap(), &mut keys, options);
    assert!(message(on_host.unwrap_err()).contains("use a GPU or the emulator"));
    assert_eq!(keys, [3, 1, 2]);
}
