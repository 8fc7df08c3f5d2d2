//! What the conformance suite leaves out: offsets as a caller gives them, and the fullest work lists.
#![cfg(target_os = "linux")]

use gpusort_core::{Data, Options, Result, Scratch, Segments, Sort};
use gpusort_device::{Device, Emulation, Stream};
use gpusort_keys::Distribution;
use gpusort_merge::{Merge, Segmented};

fn stream() -> Stream {
    Device::gpu(0).or_else(|_| Device::emulator(Emulation::T4)).unwrap().stream().unwrap()
}

fn sorted(
    sort: &impl Sort,
    stream: &Stream,
    keys: &[u32],
    segments: &Segments,
) -> Result<Vec<u32>> {
    let (mut buffer, mut scratch) = (stream.upload_new(keys)?, Scratch::default());
    let data = Data::keys(buffer.slice_mut()).with_segments(segments)?;
    sort.sort(stream, data, Options::default(), &mut scratch)?;
    Ok(stream.download_new(buffer.slice())?)
}

#[test]
fn offsets_come_from_the_host_or_the_device() {
    let stream = stream();
    let on_device = stream.upload_new(&[0u32, 0, 3, 4, 4, 6]).unwrap();
    for segments in [
        Segments::from_offsets(&stream, &[0, 0, 3, 4, 4, 6]),
        Segments::from_device_offsets(&stream, on_device.slice()),
    ] {
        let output = sorted(&Segmented, &stream, &[9, 7, 8, 5, 2, 1], &segments.unwrap());
        assert_eq!(output.unwrap(), [7, 8, 9, 5, 1, 2]);
    }
    let none = Segments::from_offsets(&stream, &[0]).unwrap();
    assert_eq!(sorted(&Segmented, &stream, &[], &none), Ok(vec![]));
}

#[test]
fn bad_offsets_are_refused() {
    let stream = stream();
    let refusal = |offsets: &[usize]| {
        let segments = Segments::from_offsets(&stream, offsets);
        segments
            .and_then(|segments| sorted(&Segmented, &stream, &[3, 2, 1], &segments))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&[]).contains("first offset is missing"));
    assert!(refusal(&[1, 3]).contains("first offset is 1"));
    assert!(refusal(&[0, 2, 1, 3]).contains("offset 2 is 1, after 2"));
    assert!(refusal(&[0, 2]).contains("end at 2, but there are 3 keys"));
    assert!(refusal(&[0, usize::MAX]).contains("but there are 3 keys"));
    assert!(Segments::rows(3, 0).unwrap_err().to_string().contains("at least one key"));
    let whole_only = sorted(&Merge, &stream, &[3, 2, 1], &Segments::rows(3, 2).unwrap());
    assert!(whole_only.unwrap_err().to_string().contains("use `segmented`"));
}

/// One key over a power of two needs the most padding, and so the most tiles for its keys.
#[test]
fn rows_at_the_edges_of_every_class_are_sorted() {
    let stream = stream();
    let keys = Distribution::Uniform.generate::<u32>(50_003, 1);
    for row_len in (0..16).flat_map(|bits| [1 << bits, (1 << bits) + 1]).chain([usize::MAX]) {
        let mut expected = keys.clone();
        expected.chunks_mut(row_len).for_each(<[_]>::sort_unstable);
        let rows = Segments::rows(keys.len(), row_len).unwrap();
        assert!(sorted(&Segmented, &stream, &keys, &rows).unwrap() == expected, "{row_len}");
    }
}
