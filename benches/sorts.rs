//! Criterion benches of every algorithm in the list, timed as the sweep times them: between CUDA
//! events on a GPU. Without a GPU, only the CPU sorts run.
//!
//! `cargo bench -p gpusort-benches --bench sorts -- 'u32/radix/'` picks benches by name.

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use gpusort_core::{Family, GpuSort, Growth, Options, Place, Task};
use gpusort_device::Device;
use gpusort_keys::{Distribution, KeyType, ValueType};
use gpusort_measure::{Bench, format_size};
use std::time::Duration;

const TYPES: [(&str, KeyType, ValueType); 4] = [
    ("u32", KeyType::U32, ValueType::None),
    ("f32", KeyType::F32, ValueType::None),
    ("u64", KeyType::U64, ValueType::None),
    ("pairs", KeyType::U32, ValueType::U32),
];
const SIZES: [usize; 3] = [1 << 16, 1 << 20, 1 << 24];
const QUADRATIC_SIZES: [usize; 3] = [1 << 12, 1 << 14, 1 << 16];
const OFFLOAD_SIZES: [usize; 3] = [1 << 8, 1 << 10, 1 << 12];
/// These cut the largest size, for the sorts that take segments.
const SEGMENT_LENGTHS: [&str; 4] = ["32", "2048", "32768", "zipf"];

/// The time of `runs` sorts, of which the last is checked.
fn time(bench: &mut Bench, sort: &dyn GpuSort, runs: u64) -> Duration {
    let total = (0..runs).map(|_| bench.time(sort).unwrap_or_else(|error| panic!("{error}"))).sum();
    assert_eq!(bench.fault(sort), Ok(None), "{} is wrong", sort.info().name);
    total
}

fn main() {
    let gpu =
        Device::gpu(0).inspect_err(|error| eprintln!("GPU benches are skipped: {error}")).ok();
    let (host, sorts) = (Device::host(), compare::algorithms(Default::default()));
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();

    for (name, key, value) in TYPES {
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        for sort in &sorts {
            let info = sort.info();
            let device = match (info.place, &gpu) {
                (Place::Host, _) | (Place::Anywhere, None) => &host,
                (_, Some(gpu)) => gpu,
                (_, None) => continue,
            };
            let inputs: Vec<_> = match (info.family, info.growth) {
                (Family::Offload, _) => OFFLOAD_SIZES.map(|len| (len, None)).into(),
                (_, Growth::Quadratic) => QUADRATIC_SIZES.map(|len| (len, None)).into(),
                (family, _) if family != Family::Floor && sort.takes_segments() => {
                    SEGMENT_LENGTHS.map(|length| (SIZES[2], Some(length))).into()
                }
                _ => SIZES.map(|len| (len, None)).into(),
            };
            for (len, segments) in inputs {
                let task = Task::new(len, key, value, Options::default());
                if let Err(error) = sort.supports(&task) {
                    eprintln!("{} is skipped: {error}", info.name);
                    break;
                }
                // Made only if the bench's name is picked.
                let mut bench = std::cell::LazyCell::new(|| {
                    let made = match segments.and_then(|length| length.parse().ok()) {
                        Some(length) => Bench::segmented(device, task, length, 1),
                        None => Bench::new(device, task, Distribution::Uniform, 1),
                    };
                    let mut bench = made.unwrap_or_else(|error| panic!("{error}"));
                    let form = bench.fastest_form(&**sort).unwrap_or_else(|e| panic!("{e}"));
                    time(&mut bench, form.as_deref().unwrap_or(&**sort), 1);
                    (bench, form)
                });
                group.throughput(Throughput::Elements(len as u64));
                let input = format_size(len)
                    + &segments.map(|length| format!(" in {length}")).unwrap_or_default();
                group.bench_function(BenchmarkId::new(&info.name, input), |bencher| {
                    let (bench, form) = &mut *bench;
                    let sort = form.as_deref().unwrap_or(&**sort);
                    bencher.iter_custom(|runs| time(bench, sort, runs));
                });
            }
        }
        group.finish();
    }
    criterion.final_summary();
}
