//! The sample sort's workspace: the twin of `kernels/radix/sample_sort/plan.cuh`, which says what
//! each field means.

use super::sample_sort::SampleSort;
use crate::sweep::WorkspaceRanges;
use crate::tuning;
use bytemuck::NoUninit;
use gpusort_core::Layout;
use gpusort_device::Properties;
use std::ops::Range;

// The sizes of the kernels' structs, which `plan.cuh` asserts.
const STATUS_BYTES: usize = 32;
const SAMPLE_COUNT_BYTES: usize = 128;
const SPLIT_BYTES: usize = 40;
const COUNT_BYTES: usize = 8;
const RUN_BYTES: usize = 4;
const TILE_BYTES: usize = 32;
const JOB_BYTES: usize = 64;

/// Each way's runs in the first level's table start a sector.
const RUNS_PER_SECTOR: usize = 32 / RUN_BYTES;

#[derive(Debug, Clone, Copy, Default, NoUninit)]
#[repr(C)]
pub struct Level {
    samples: u64,
    pub splits: u64,
    splitters: u64,
    pub counts: u64,
    runs: u64,
    pub most_ways: u32,
    most_samples: u32,
    pub most_tiles: u32,
    tile_len: u32,
    way_stride: u32,
    tile_stride: u32,
    capacity: u32,
    limit: u32,
}

/// The pointers hold offsets into the workspace until [`Plan::at`] makes them addresses.
#[derive(Debug, Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Plan {
    pub status: u64,
    pub first: Level,
    pub second: Level,
    sample_counts: u64,
    tiles: u64,
    jobs: u64,
    early_jobs: u64,
    pub most_early: u32,
    len: u32,
    pub first_ways: u32,
    tile_samples: u32,
    mean_bucket: u32,
    mean_even_bucket: u32,
    copies_per_job: u32,
    bins: u32,
}

impl Plan {
    pub fn at(mut self, workspace: u64) -> Self {
        let Self { status, first, second, sample_counts, tiles, jobs, early_jobs, .. } = &mut self;
        let of_levels = [first, second].map(|level| {
            let Level { samples, splits, splitters, counts, runs, .. } = level;
            [samples, splits, splitters, counts, runs]
        });
        let own = [status, sample_counts, tiles, jobs, early_jobs];
        own.into_iter().chain(of_levels.into_iter().flatten()).for_each(|at| *at += workspace);
        self
    }
}

pub struct Workspace {
    pub plan: Plan,
    /// The survey's blocks, and where their verdicts go.
    pub surveyors: usize,
    pub disorder: usize,
    pub most_jobs: usize,
    /// The status, the first level's counters and the fallback's state, which the survey zeroes.
    pub zeroed: Range<usize>,
    pub sweep: WorkspaceRanges,
    pub bytes: usize,
}

impl Workspace {
    pub fn new(sort: &SampleSort, device: &Properties) -> Self {
        let (len, key_bytes, tuning) = (sort.task.len, sort.task.key.bytes(), &sort.tuning);
        let ways = tuning.first_ways(len);
        let groups = if tuning.second.is_some() { ways } else { 0 };
        let mut layout = Layout::default();
        let [status, first_counts, sample_counts] =
            [STATUS_BYTES, ways * COUNT_BYTES, groups * SAMPLE_COUNT_BYTES]
                .map(|bytes| layout.add(bytes).start);

        // The fallback's state ends what is zeroed. Its look-back tables are written only once the
        // sample sort has given up, so they share the room of all that follows.
        let mut with_fallback = layout.clone();
        let sweep = sort.fallback.lay_out(&mut with_fallback);
        layout.add(sweep.state.len());
        let mut add = |bytes| layout.add(bytes).start as u64;

        let mut level =
            |level: &tuning::Level, groups: usize, samples: usize, tiles: usize| Level {
                samples: add(groups * samples * key_bytes),
                splits: add(groups * SPLIT_BYTES),
                splitters: add(groups * level.most_ways * key_bytes),
                runs: add(level.most_ways * tiles.next_multiple_of(RUNS_PER_SECTOR) * RUN_BYTES),
                most_ways: level.most_ways as u32,
                most_samples: samples as u32,
                most_tiles: tiles as u32,
                tile_len: level.partition.tile.len() as u32,
                capacity: tuning.finish.capacity() as u32,
                limit: tuning.largest_bucket(len) as u32,
                ..Level::default()
            };
        let tiles_of = |level: &tuning::Level| len.div_ceil(level.partition.tile.len());
        // The first table is read far apart in time, way by way, so each way's runs lie together.
        let mut first = Level {
            counts: first_counts as u64,
            way_stride: tiles_of(&tuning.first).next_multiple_of(RUNS_PER_SECTOR) as u32,
            tile_stride: 1,
            ..level(&tuning.first, 1, tuning.first_samples(len), tiles_of(&tuning.first))
        };
        let (mut second, mut most_jobs) = (Level::default(), ways);
        if let Some(own) = &tuning.second {
            // Each group ends in a tile, a bucket and a share of copies that may not be full.
            most_jobs = len / tuning.mean_bucket + 2 * groups;
            // In the second table each tile's runs lie together, so that one store writes them.
            second = level(own, groups, own.split.capacity(), tiles_of(own) + groups);
            (second.way_stride, second.tile_stride) = (1, second.most_ways);
            second.counts = add(groups * own.most_ways * COUNT_BYTES);
            first.limit = tuning.largest_group(own) as u32;
            first.capacity = first.limit;
        }

        let (most_early, surveyors) = (tuning.most_early(len), tuning::surveyors(device, len));
        let plan = Plan {
            status: status as u64,
            first,
            second,
            sample_counts: sample_counts as u64,
            tiles: add(second.most_tiles as usize * TILE_BYTES),
            jobs: add(most_jobs * JOB_BYTES),
            early_jobs: add(most_early * size_of::<u32>()),
            most_early: most_early as u32,
            len: len as u32,
            first_ways: ways as u32,
            tile_samples: tuning.tile_samples() as u32,
            mean_bucket: tuning.mean_bucket as u32,
            mean_even_bucket: tuning.mean_even_bucket as u32,
            copies_per_job: tuning.copies_per_job() as u32,
            bins: tuning.finish.bins(),
        };
        let disorder = add(surveyors * size_of::<u32>()) as usize;
        let bytes = layout.bytes().max(with_fallback.bytes());
        Self { plan, surveyors, disorder, most_jobs, zeroed: status..sweep.state.end, sweep, bytes }
    }
}
