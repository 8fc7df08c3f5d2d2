//! What the conformance suite's short inputs cannot reach: the rows for long inputs, and each of the
//! hybrid sort's decisions. These run on the GPU, or without one on both emulated GPUs.

use super::*;
use crate::adversaries::Adversary;
use crate::{Radix, onesweep};
use gpusort_core::{Data, GpuSort, Info, Layout, Options, Scratch, Sort};
use gpusort_device::{Device, Emulation};
use gpusort_keys::{Distribution, Key, KeyType};
use std::sync::Mutex;

fn devices() -> Vec<Device> {
    let emulated =
        |_| [Emulation::T4, Emulation::H100].map(|gpu| Device::emulator(gpu).unwrap()).into();
    Device::gpu(0).map_or_else(emulated, |gpu| vec![gpu])
}

fn task<K: Key>(len: usize) -> Task {
    Task::new(len, K::TYPE, ValueType::None, Options::default())
}

/// A sort that does what its closure says.
struct Forced<F>(F);

impl<F: Fn(&mut Job) -> Result<Side> + Send + Sync> GpuSort for Forced<F> {
    fn info(&self) -> Info {
        Radix.info()
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        self.0(job)
    }
}

fn assert_sorts<K: Key>(
    device: &Device,
    keys: &[K],
    run: impl Fn(&mut Job) -> Result<Side> + Send + Sync,
) {
    let mut sorted = keys.to_vec();
    Forced(run).sort_slice(&device.stream().unwrap(), &mut sorted, Options::default()).unwrap();
    let mut expected = bytemuck::cast_slice::<K, K::Bits>(keys).to_vec();
    let order = task::<K>(0).order();
    expected.sort_unstable_by_key(|&bits| order.encode(bits));
    assert!(bytemuck::cast_slice::<K, K::Bits>(&sorted) == expected, "{} on {device:?}", K::TYPE);
}

/// Checks the sort. Gives the name of the path that the device took, and the buckets' counts.
fn decision<K: Key>(device: &Device, hybrid: &Hybrid, keys: &[K]) -> (&'static str, Vec<u32>) {
    let workspace = Mutex::new(Vec::new());
    let mut layout = Layout::default();
    let ([plan, _, _, counts, ..], _) = hybrid.lay_out(&mut layout);
    assert_sorts(device, keys, |job| {
        let (stream, side) = (job.stream(), hybrid.run(job)?);
        let words = job.with_workspace(counts.end)?.1.cast::<u32>()?;
        *workspace.lock().unwrap() = stream.download_new(words.slice())?;
        Ok(side)
    });
    let words = workspace.into_inner().unwrap();
    let path = ["even", "shaped", "few", "sorted", "sweep"][words[plan.start / 4] as usize];
    (path, words[counts.start / 4..][..hybrid.buckets()].to_vec())
}

fn natural<K: Key>(device: &Device, len: usize) -> Hybrid {
    Hybrid::new(device.properties(), task::<K>(len)).unwrap()
}

#[test]
fn every_hybrid_row_sorts_in_one_level_and_in_two() {
    fn rows<K: Key>(device: &Device, distribution: Distribution, expected: &str) {
        let (gpu, len) = (device.properties(), 70_001);
        let keys = distribution.generate::<K>(len, 1);
        for longest in tuning::hybrid_boundaries(gpu, &task::<K>(len)) {
            let row = tuning::hybrid(gpu, &task::<K>(longest)).unwrap();
            let tiny = len / (row.partition.tile.threads as usize + 40);
            for (mean_bucket, two_levels) in [(row.mean_bucket, false), (tiny, true)] {
                let row = tuning::Hybrid { mean_bucket, ..row };
                let hybrid = Hybrid::tuned(gpu, task::<K>(len), row);
                assert_eq!(hybrid.fine_bits > 0, two_levels);
                assert_eq!(decision(device, &hybrid, &keys).0, expected, "{row:?}");
            }
        }
    }
    for device in devices() {
        rows::<u32>(&device, Distribution::Uniform, "even");
        rows::<f64>(&device, Distribution::Normal, "shaped");
    }
}

#[test]
fn the_inputs_that_people_have_take_the_fast_paths() {
    use Distribution as D;
    let (device, len) = (Device::emulator(Emulation::H100).unwrap(), 60_000);
    for (distribution, integers, floats) in [
        (D::Narrow, "even", "even"),
        (D::Nearly, "even", "shaped"),
        (D::Normal, "shaped", "shaped"),
        (D::Lognormal, "shaped", "shaped"),
        (D::Few, "few", "few"),
        (D::Equal, "sorted", "sorted"),
        (D::Sorted, "sorted", "sorted"),
        (D::And5, "sweep", "sweep"),
    ] {
        let of_integers = distribution.generate::<u32>(len, 2);
        let of_floats = distribution.generate::<f64>(len, 2);
        let taken = [
            decision(&device, &natural::<u32>(&device, len), &of_integers).0,
            decision(&device, &natural::<f64>(&device, len), &of_floats).0,
        ];
        assert_eq!(taken, [integers, floats], "{distribution}");
    }
}

#[test]
fn one_key_out_of_place_is_not_taken_for_sorted() {
    let (device, len) = (Device::emulator(Emulation::H100).unwrap(), 40_003);
    for place in [9, 4095, 20_000, len - 10] {
        let mut keys: Vec<u32> = (0..len as u32).collect();
        keys.swap(place, place + 1);
        assert_eq!(decision(&device, &natural::<u32>(&device, len), &keys).0, "even");
    }
}

#[test]
fn adversaries_do_what_they_claim_and_are_sorted() {
    use Adversary as A;
    let len = 140_001;
    for device in devices() {
        let mut hybrid = natural::<u32>(&device, len);
        let capacity = hybrid.tuning.finish.block.tile.len();
        // As for a long input, where a bucket over capacity is worth finishing.
        hybrid.tuning.largest_bucket = 2 * capacity;
        for &adversary in Adversary::ALL {
            let keys = adversary.keys::<u32>(device.properties(), len).unwrap();
            let (path, counts) = decision(&device, &hybrid, &keys);
            let fullest = counts.into_iter().max().unwrap() as usize;
            let as_claimed = match adversary {
                A::OneOverCapacity => path != "sweep" && fullest == capacity + 1,
                // The sample was content, so only the exact count could give up.
                A::SamplerStride => path == "sweep" && fullest > len / 2,
                A::TwoOutliers | A::Clumps => path == "even",
                A::TwoClusters | A::HalfOneValue | A::HiddenValue => path == "sweep",
            };
            assert!(as_claimed, "{adversary:?} on {device:?}: {path}, {fullest}");

            let keys = adversary.keys::<u64>(device.properties(), len).unwrap();
            decision(&device, &natural::<u64>(&device, len), &keys);
        }
    }
}

#[test]
fn buckets_several_times_over_capacity_are_finished() {
    let len = 20_000;
    for device in devices() {
        let mut hybrid = Hybrid { groups: 3, ..natural::<u32>(&device, len) };
        hybrid.tuning.largest_bucket = len;
        let (path, counts) =
            decision(&device, &hybrid, &Distribution::Normal.generate::<u32>(len, 3));
        assert_eq!(path, "shaped");
        assert!(counts[0] as usize > 2 * hybrid.tuning.finish.block.tile.len());
    }
}

#[test]
fn every_bunching_is_sorted_in_one_bucket() {
    for device in devices() {
        for (&distribution, len) in Distribution::ALL.iter().zip([4096, 3001, 1024].iter().cycle())
        {
            assert_sorts(&device, &distribution.generate::<u64>(*len, 4), |job| Radix.run(job));
        }
    }
}

#[test]
fn eight_byte_positions_sort_too() {
    for device in devices() {
        let (gpu, len) = (device.properties(), 100_001);
        let (wide, narrow) = (Distribution::Bits.generate::<i32>(len, 1), task::<i16>(len));
        let sweep = Sweep { task: task::<i32>(len), ..Sweep::new(gpu, task::<i32>(1 << 32)) };
        assert_eq!(sweep.position_bytes, 8);
        assert_sorts(&device, &wide, |job| onesweep::run(&sweep, job));
        assert_sorts(&device, &wide, |job| adaptive::run(&sweep, job));
        let counting =
            Counting { task: narrow, ..Counting::new(gpu, narrow.with_len(1 << 32)).unwrap() };
        assert_sorts(&device, &Distribution::Normal.generate::<i16>(len, 1), |job| {
            counting.run(job)
        });
    }
}

#[test]
fn no_block_counts_past_32_bits() {
    let counting = Counting::new(&Emulation::T4.properties(), task::<u16>(1 << 33)).unwrap();
    assert_eq!([1, 10, 80].map(|blocks| counting.parts(blocks)), [4, 4, 10]);
}

#[test]
fn scratch_is_a_tenth_more_than_the_data_at_most() {
    let within_bound = |task: &Task, scratch: usize| {
        scratch <= task.len * task.item_bytes() * 11 / 10 + (16 << 20)
    };
    for emulation in [Emulation::T4, Emulation::H100] {
        let mut gpu = emulation.properties();
        gpu.multiprocessors = 132;
        let lens = (10..34).flat_map(|bits| [1 << bits, 3 << (bits - 1)]);
        for (len, &key) in lens.flat_map(|len| KeyType::ALL.iter().map(move |key| (len, key))) {
            for &value in ValueType::ALL {
                let (task, mut layout) =
                    (Task::new(len, key, value, Options::default()), Layout::default());
                layout.add(len * task.item_bytes());
                match Path::choose(&gpu, task) {
                    Path::Hybrid(hybrid) => drop(hybrid.lay_out(&mut layout)),
                    Path::Adaptive(sweep) => drop(sweep.lay_out(&mut layout)),
                    Path::OneBlock(_) | Path::Counting(_) => {}
                }
                assert!(within_bound(&task, layout.bytes()), "{task} on {}", gpu.name);
            }
        }
    }

    // And the layout is what a sort really takes.
    let device = Device::emulator(Emulation::H100).unwrap();
    let (mut keys, mut scratch) = (vec![7u32; 1 << 16], Scratch::default());
    let data = Data::keys(keys.as_mut_slice().into());
    Radix.sort(&device.stream().unwrap(), data, Options::default(), &mut scratch).unwrap();
    let mut layout = Layout::default();
    natural::<u32>(&device, 1 << 16).lay_out(&mut layout);
    assert_eq!(scratch.bytes(), (4 << 16) + layout.bytes());
}
