//! A count or offsets that lie on the GPU.

use crate::keys;
use gpusort::cudarc::driver::CudaContext;
use gpusort::{Counted, Operation, Options, PerDeviceSegment, Sorter};
use gpusort_mock_driver::on_a_gpu;

const UP: Options = Options::ASCENDING;

#[test]
fn a_graph_reads_the_numbers_of_the_moment() {
    on_a_gpu(|| {
        let mut sorter = Sorter::new().unwrap();
        let (len, input) = (20_011, keys(20_011, 1));
        let stream = sorter.stream().device().stream().unwrap();
        let mut numbers = stream.upload_new(&[0_i64; 3]).unwrap();
        let mut count = stream.upload_new(&[0_i32]).unwrap();
        let [mut prefix, mut ragged] = [(); 2].map(|()| stream.upload_new(&input).unwrap());
        stream.synchronize().unwrap();

        // SAFETY: the sorter outlives this second name for its stream.
        let same = unsafe {
            let own = sorter.stream();
            gpusort::device::Stream::from_raw(own.device(), own.raw().unwrap() as usize)
        };
        let mut both = || {
            sorter.sort(&mut prefix, Counted::new(&count, UP))?;
            sorter.sort(&mut ragged, PerDeviceSegment::new(&numbers, UP))
        };
        both().unwrap();
        let graph = same.capture(both).unwrap();
        assert!(sorter.check_on_device().unwrap_err().to_string().starts_with("offsets on the"));

        for cut in [15_000, 3, 0] {
            same.upload(&input, prefix.slice_mut()).unwrap();
            same.upload(&input, ragged.slice_mut()).unwrap();
            same.upload(&[cut as i32], count.slice_mut()).unwrap();
            same.upload(&[0, cut as i64, len], numbers.slice_mut()).unwrap();
            // SAFETY: the arrays and the sorter are still there.
            unsafe { same.replay(&graph) }.unwrap();
            let mut expected = input.clone();
            expected[..cut].sort_unstable();
            assert!(same.download_new(prefix.slice()).unwrap() == expected);
            expected[cut..].sort_unstable();
            assert!(same.download_new(ragged.slice()).unwrap() == expected);
        }
        sorter.check_on_device().unwrap();
    });
}

#[test]
fn a_cudarc_count_leaves_the_rest_of_a_host_array() {
    on_a_gpu(|| {
        let stream = CudaContext::new(0).unwrap().default_stream();
        let mut sorter = Sorter::on_stream(&stream).unwrap();
        let (count, mut positions) = (stream.clone_htod(&[2_u64]).unwrap(), [7_u32; 3]);
        sorter.argsort(&[5_u32, 4, 3], &mut positions, Counted::new(&count, UP)).unwrap();
        assert_eq!(positions, [1, 0, 7]);
        sorter.argsort(&[0_u32; 0], &mut [0_u32; 0], Counted::new(&[0], UP)).unwrap();
        sorter.sort(&mut [0_u32; 0], PerDeviceSegment::new(&[0], UP)).unwrap();
        sorter.check_on_device().unwrap();

        sorter.release();
        let (mut keys, order) =
            (stream.clone_htod(&[5_u32, 4, 3]).unwrap(), Counted::new(&count, UP));
        sorter.sort(&mut keys, order).unwrap();
        assert_eq!(
            sorter.scratch_bytes::<u32>(Operation::sort(), 3, order),
            Ok(sorter.held_bytes())
        );
    });
}

#[test]
fn what_the_host_can_see_is_refused_at_once() {
    on_a_gpu(|| {
        let (mut sorter, mut keys) = (Sorter::new().unwrap(), [3_u32, 1, 2]);
        let short = PerDeviceSegment::new(&[0, 2, 3], UP).with_longest(2);
        let refusals = [
            (sorter.top_k_keys(&keys, 3, &mut [0; 6], short), "a segment can have only 2 keys"),
            (sorter.sort(&mut keys, Counted::new(&[1_u32, 2], UP)), "must be 1 long, not 2"),
            (sorter.sort(&mut keys, Counted::new(&[1_u16], UP)), "4 or 8 bytes"),
            (sorter.sort(&mut keys, Counted::new(&[1_f32], UP)), "an integer, not f32"),
            (sorter.top_k_keys(&keys, 1, &mut [0], Counted::new(&[1], UP)), "takes no count"),
            (sorter.sort(&mut keys, PerDeviceSegment::new(&[0], UP)), "cannot hold 3 keys"),
        ];
        for (outcome, cause) in refusals {
            assert!(outcome.unwrap_err().to_string().contains(cause), "{cause}");
        }
        assert_eq!(keys, [3, 1, 2]);
    });
}
