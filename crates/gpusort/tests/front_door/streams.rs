//! A caller's own cudarc context, streams and slices.

use crate::{is_mock, keys, sorted};
use gpusort::cudarc::driver::{CudaContext, result};
use gpusort::{Options, Sorter};
use gpusort_mock_driver::on_a_gpu;

const LEN: usize = 5003;

#[test]
fn a_sort_is_ordered_between_its_producer_and_its_consumer() {
    on_a_gpu(|| {
        let context = CudaContext::new(0).unwrap();
        let new = || context.new_stream().unwrap();
        let (own, other) = (new(), new());
        for (producer, sorting, consumer) in [
            (own.clone(), own.clone(), own.clone()),
            (own.clone(), other.clone(), new()),
            (own.clone(), context.default_stream(), other.clone()),
            (other, context.per_thread_stream(), own),
        ] {
            let (input, mut sorter) = (keys(LEN, 1), Sorter::on_stream(&sorting).unwrap());
            let source = producer.clone_htod(&input).unwrap();
            let mut slice = producer.alloc_zeros::<u32>(LEN).unwrap();
            let mut ballast =
                producer.alloc_zeros::<u8>(if is_mock() { 1 } else { 1 << 28 }).unwrap();
            // Loading kernels may wait for the device, which would hide a missing order.
            sorter.sort(&mut slice, Options::ASCENDING).unwrap();

            // A real GPU is still busy with these when the sort is queued.
            (0..200).for_each(|_| producer.memset_zeros(&mut ballast).unwrap());
            producer.memcpy_dtod(&source, &mut slice).unwrap();
            sorter.sort(&mut slice, Options::ASCENDING).unwrap();
            assert!(consumer.clone_dtoh(&slice).unwrap() == sorted(&input));

            drop(sorter);
            sorting.synchronize().expect("the caller's stream outlives the sorter");
        }
    });
}

#[test]
fn a_warm_sort_can_be_captured_so_it_never_visits_the_host() {
    on_a_gpu(|| {
        let context = CudaContext::new(0).unwrap();
        // SAFETY: there is one stream. cudarc's events cannot cross into a capture.
        unsafe { context.disable_event_tracking() };
        let (stream, input) = (context.new_stream().unwrap(), keys(LEN, 2));
        let (mut slice, mut positions) =
            (stream.alloc_zeros(LEN).unwrap(), stream.alloc_zeros::<u32>(LEN).unwrap());
        let mut sorter = Sorter::on_stream(&stream).unwrap();
        let mut work = || {
            sorter.argsort(&slice, &mut positions, Options::ASCENDING)?;
            sorter.sort(&mut slice, Options::ASCENDING)
        };
        work().unwrap();
        let same = gpusort::device::Stream::from_cudarc(&stream).unwrap();
        let graph = same.capture(work).unwrap();
        // A sort that outgrows the graph's memory must not free it.
        let before = sorter.held_bytes();
        let mut longer = stream.alloc_zeros::<u32>(2 * LEN).unwrap();
        let mut its_positions = stream.alloc_zeros::<u32>(2 * LEN).unwrap();
        sorter.argsort(&longer, &mut its_positions, Options::ASCENDING).unwrap();
        sorter.sort(&mut longer, Options::ASCENDING).unwrap();
        assert!(sorter.held_bytes() >= before + longer.num_bytes());

        stream.memcpy_htod(&input, &mut slice).unwrap();
        // SAFETY: the slices and the sorter are still there.
        unsafe { same.replay(&graph) }.unwrap();
        assert!(stream.clone_dtoh(&slice).unwrap() == sorted(&input));
        let gathered =
            stream.clone_dtoh(&positions).unwrap().into_iter().map(|at| input[at as usize]);
        assert!(gathered.eq(sorted(&input)));
    });
}

#[test]
fn views_and_host_arrays_mix() {
    on_a_gpu(|| {
        let stream = CudaContext::new(0).unwrap().default_stream();
        let mut sorter = Sorter::on_stream(&stream).unwrap();
        let (mut keys, mut values) =
            (stream.clone_htod(&[9u32, 3, 1, 2, 0]).unwrap(), [30u32, 10, 20]);
        sorter.sort_pairs(&mut keys.slice_mut(1..4), &mut values, Options::ASCENDING).unwrap();
        assert_eq!(
            (stream.clone_dtoh(&keys).unwrap(), values),
            (vec![9, 1, 2, 3, 0], [10, 20, 30])
        );
        sorter.argsort(&keys.slice(2..), &mut values, Options::DESCENDING).unwrap();
        assert_eq!(values, [1, 0, 2]);
        sorter.sort(&mut keys.slice_mut(2..2), Options::ASCENDING).unwrap();
    });
}

#[test]
fn the_threads_own_context_stays_current() {
    on_a_gpu(|| {
        let current = || result::ctx::get_current().unwrap();
        gpusort::sort(&mut [2u32, 1]).unwrap();
        assert_eq!(current(), None);

        let own = CudaContext::new_non_primary(0, 0).unwrap();
        gpusort::sort(&mut [2u32, 1]).unwrap();
        Sorter::new().unwrap().sort(&mut [2u32, 1], Options::ASCENDING).unwrap();
        assert_eq!(current(), Some(own.cu_ctx()));

        let stream = own.default_stream();
        let mut slice = stream.clone_htod(&[2u32, 1]).unwrap();
        Sorter::on_stream(&stream).unwrap().sort(&mut slice, Options::ASCENDING).unwrap();
        assert_eq!(stream.clone_dtoh(&slice).unwrap(), [1, 2]);
    });
}

#[test]
fn what_could_race_is_refused() {
    on_a_gpu(|| {
        let context = CudaContext::new(0).unwrap();
        let mut slice = context.default_stream().clone_htod(&[2u32, 1]).unwrap();
        let twin = CudaContext::new(0).unwrap().default_stream();
        for mut sorter in [Sorter::new().unwrap(), Sorter::on_stream(&twin).unwrap()] {
            let refusal = sorter.sort(&mut slice, Options::ASCENDING).unwrap_err();
            assert!(refusal.to_string().contains("another CudaContext"));
        }
        let mut sorter = Sorter::on_stream(&context.per_thread_stream()).unwrap();
        let moved = std::thread::spawn(move || sorter.sort(&mut slice, Options::ASCENDING));
        assert!(moved.join().unwrap().unwrap_err().to_string().contains("another thread's"));
    });
}
