//! What the conformance suite's short inputs cannot reach: every block with trees of every height, on keys that
//! make the walk work hardest. These run on the GPU, or without one on the emulator.

use super::*;
use crate::sieve::Sieve;
use crate::tuning::{Block, Ending, Shape};
use gpusort_core::request::{Beside, Keys, Origin, Request};
use gpusort_core::{Options, Scratch, Segments, Task};
use gpusort_device::{Device, Emulation, Stream};
use gpusort_keys::{Bits, Distribution, KeyType, Random, ValueType};
use gpusort_workload::{Segmenting, stable_order};

const COUNTING: Ending = Ending::Enumeration { most: 256 };

/// Selects in this way, whatever the task.
struct Forced(Selection);

impl GpuSort for Forced {
    fn info(&self) -> Info {
        TopK.info()
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let plan = self.0.plan(job.stream().device().properties(), job.outline())?;
        // SAFETY: the plan is this job's.
        unsafe { plan.run(job) }
    }

    fn takes_bit_ranges(&self) -> bool {
        true
    }

    fn takes_segments(&self) -> bool {
        true
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { selects: Some(|_, _| true), ..TopK.capabilities() }
    }
}

fn stream(emulator: fn(Emulation) -> gpusort_device::Result<Device>) -> Stream {
    let emulated = |error| {
        assert!(std::env::var_os("GPUSORT_REQUIRE_GPU").is_none(), "{error}");
        emulator(Emulation::H100).unwrap()
    };
    Device::gpu(0).unwrap_or_else(emulated).stream().unwrap()
}

fn plain<B: Bits>() -> Task {
    Task::new(0, B::TYPE, ValueType::None, Options::ASCENDING)
}

/// Unsigned keys, of which the smallest are wanted.
fn hard_keys<B: Bits>(seed: u64, len: usize) -> Vec<B> {
    let (random, last) = (Random::new(seed), B::TYPE.mask());
    let key = |index: u64| match seed % 7 {
        0 => random.word(index),
        1 => last / 3,
        // Each key is better than all before it.
        2 => last - index * (last / len as u64),
        // A mask that leaves only a few.
        3 if random.below(index, 3000) > 0 => last,
        3 => random.word(!index),
        // Thousands of ties at any threshold.
        4 => random.below(index, 5) * (last / 5),
        // All the winners are neighbours, under few nodes.
        5 => random.word(index) & last >> if index % 9000 < 700 { 5 } else { 0 },
        // Every scale, which takes a histogram many rounds.
        _ => (random.word(index) & last) >> random.below(!index, B::TYPE.bits().into()),
    };
    (0..len as u64).map(|index| B::from_low_bits(key(index))).collect()
}

/// The first `k` of each segment and their positions within it, for keys that start `skipped` past an aligned address.
fn check<B: Bits>(
    stream: &Stream,
    sort: &dyn GpuSort,
    task: Task,
    keys: &[B],
    cut: Option<Segmenting>,
    k: usize,
    skipped: usize,
) {
    let (keys, all) = (&keys[skipped..], stream.upload_new(keys).unwrap());
    let offsets = cut.map_or(vec![0, keys.len()], |cut| cut.offsets(keys.len(), 1));
    let segments = cut.map(|cut| cut.segments(stream, keys.len(), 1).unwrap());
    let tied = |key: &B| {
        if task.has_ties() { B::from_low_bits(task.key.tied(key.to_word())) } else { *key }
    };
    let code = |key| task.order().encode(tied(key)).to_word() & task.options.bit_mask(task.key);
    let order = stable_order(keys.iter().map(code).collect(), &offsets);
    let expected = offsets.array_windows().flat_map(|&[start, end]| {
        let own =
            order[start..end].iter().map(move |&at| (keys[at].to_word(), (at - start) as u32));
        own.chain(std::iter::repeat((0, u32::MAX))).take(k)
    });

    let (device, len) = (stream.device(), k * (offsets.len() - 1));
    let (mut top, mut positions) =
        (device.alloc::<B>(len).unwrap(), device.alloc::<u32>(len).unwrap());
    let source = all.slice().range(skipped..skipped + keys.len()).unwrap();
    let request = Request {
        keys: Keys::Copied(source.bytes(), top.slice_mut().bytes()),
        order: (&task).into(),
        beside: Beside::positions(4, Origin::Segment, positions.slice_mut().bytes()).unwrap(),
        segments: segments.as_ref(),
        on_device: None,
        top: Some(k),
        spare: None,
    };
    request.run(sort, stream, &mut Scratch::default()).unwrap();
    let top = stream.download_new(top.slice()).unwrap().into_iter().map(B::to_word);
    let got = top.zip(stream.download_new(positions.slice()).unwrap());
    let wrong = got.zip(expected).enumerate().find(|(_, (got, expected))| got != expected);
    assert_eq!(wrong, None, "the first {k} of {} {} keys in {cut:?}", keys.len(), B::TYPE);
}

fn every_block_and_height<B: Bits>(blocks: &[(u32, Ending, usize)]) {
    let (stream, mut seed) = (stream(Device::emulator), 0);
    let least_fan = tuning::piece(&plain::<B>()).ilog2();
    for &(threads, ending, most) in blocks {
        let walks = [(0, 0), (1, 0), (1, 5), (2, 1), (3, 0)].map(|shape| (shape, None));
        let sifts = [((0, 0), 1, 1, 1), ((1, 0), 5, 2, 2), ((1, 5), 40, 1, 8), ((2, 1), 3, 3, 4)]
            .map(|(shape, each, tiles, parts)| {
                let parts = if threads < 1024 || ending == Ending::Elsewhere { 1 } else { parts };
                (shape, Some(Sieve { each, tiles, parts }))
            });
        for ((height, more_fan), sieve) in
            walks.into_iter().chain(sifts.into_iter().filter(|_| ending != COUNTING))
        {
            let shape = Shape { height, fan_bits: least_fan + more_fan };
            let sort = Forced(Selection { block: Block { threads, ending }, shape, sieve });
            for k in [1 + most / 40, 1 + most / 3, most] {
                seed += 1;
                let ragged = (ending != Ending::Elsewhere).then_some(Segmenting::Zipf);
                let cut = [None, Some(Segmenting::Rows(20_001)), ragged, None][seed % 4];
                let keys = hard_keys::<B>(seed as u64, 2 * 20_001 + seed % 5);
                let longest = cut.map_or(keys.len(), |cut| {
                    cut.segments(&stream, 2 * 20_001, 1).unwrap().longest()
                });
                check(&stream, &sort, plain::<B>(), &keys, cut, k.min(longest), seed % 5);
            }
        }
    }
}

#[test]
fn every_block_walks_trees_of_every_height() {
    let bucket = |items| Ending::Bucket { items };
    every_block_and_height::<u32>(&[
        (32, COUNTING, 128),
        (512, COUNTING, 200),
        (256, bucket(16), 4096),
        (1024, bucket(16), 16_384),
        (1024, Ending::Elsewhere, 20_001),
    ]);
}

#[test]
fn keys_of_every_width_are_selected() {
    every_block_and_height::<u8>(&[(256, COUNTING, 100)]);
    every_block_and_height::<u16>(&[(256, Ending::Bucket { items: 8 }, 2048)]);
    every_block_and_height::<u64>(&[(256, Ending::Bucket { items: 8 }, 2048)]);
}

#[test]
fn a_guess_that_falls_among_zeros_nans_or_equal_bits_keeps_all_that_tie() {
    // The interpreter also looks for races.
    let (stream, random) = (stream(Device::best_emulator), Random::new(1));
    let sort = Forced(Selection {
        block: Block { threads: 1024, ending: Ending::Bucket { items: 8 } },
        shape: Shape { height: 1, fan_bits: 4 },
        sieve: Some(Sieve { each: 4, tiles: 1, parts: 8 }),
    });
    // A fortieth of the keys are NaNs, and as many are numbers that come before the zeros.
    let (up, down) = (Options::ASCENDING, Options::DESCENDING);
    for options in [up.with_numpy_ties(true), down.with_numpy_ties(true), down.with_bits(25..32)] {
        let key = |index: u64| {
            let (word, late) = (random.word(index) as u32, u32::from(options.descending) << 31);
            match random.below(!index, 40) {
                0 => word | 0x7F80_0001,
                1 => word >> 2 | late ^ 1 << 31,
                2..10 => word & 1 << 31,
                _ => word >> 2 | late,
            }
        };
        let keys = Vec::from_iter((0..30_000).map(key));
        for k in [300, 1000, 1500, 3000] {
            check(
                &stream,
                &sort,
                Task::new(0, KeyType::F32, ValueType::None, options),
                &keys,
                None,
                k,
                3,
            );
        }
    }
}

#[test]
fn any_k_is_the_start_of_the_sort() {
    let (stream, len) = (stream(Device::emulator), 30_000);
    let keys = Distribution::Zipf.generate::<u32>(len, 1);
    for k in [0, 1, 127, 128, 129, 1700, 14_999, 15_001, len] {
        check(&stream, &TopK, plain::<u32>(), &keys, None, k, 0);
    }
    for k in [0, 3, 250, 299, 300] {
        check(&stream, &TopK, plain::<u32>(), &keys, Some(Segmenting::Rows(300)), k, 1);
    }
}

#[test]
fn a_small_k_takes_a_tree_and_a_large_share_takes_a_sort() {
    let device = Emulation::WHOLE_H100.properties();
    let height = |rows: usize, row_len: usize, k| {
        let task = Task::new(rows * row_len, KeyType::F32, ValueType::Index, Options::DESCENDING);
        let segments = Segments::rows(task.len, row_len).unwrap();
        let outline = Outline { segments: Some(&segments), top: Some(k), ..(&task).into() };
        Selection::new(&device, &outline).map(|selection| selection.shape.height)
    };
    assert_eq!(height(16_384, 256, 8), Some(0));
    assert_eq!(height(64, 151_936, 50), Some(1));
    assert_eq!(height(1, 1 << 24, 50), Some(2));
    assert!(height(1, 1 << 24, 16_384).is_some() && height(16, 1 << 20, 16_384).is_some());
    assert_eq!(height(1, 151_936, 50_000), None);
    assert_eq!(height(1, 1 << 24, 1 << 23), None);
}
