//! Small serial models of algorithms whose kernels show nothing on a few keys, or that have no kernel.

use super::stages::{Key, Stage};
use gpusort_core::trace::{Round, Trace};

pub const ALTERNATING_NOTE: &str = "This is the form in textbooks: it sorts neighbouring runs in opposite directions, so that each pair makes a bitonic sequence. An arrow points to the place that gets the larger key; a coloured one swapped. Our kernels mirror each stage's first round instead, so that all arrows point one way and the length need not be a power of two.";
pub const BUBBLE_NOTE: &str = "An arrow is a comparator, and points to the place that gets the larger key; a coloured one swapped. Both sorts compare only neighbours. In bubble sort each comparison waits for the last, while those of an odd-even round run at the same time.";
pub const MERGE_NOTE: &str = "Each level merges pairs of sorted runs, so there are log n levels, and each moves every key. On a GPU the first levels run within one block, and a later pass merges up to 16 runs at once.";
pub const QUICK_NOTE: &str = "Each range is parted into the keys below its pivot, those equal to it, which are finished, and those above. Here the pivot is the median of a range's first, middle and last keys; the GPU's is the median of 128, and it parts all ranges of a level at once.";
pub const SAMPLE_NOTE: &str = "Splitters from a sample give buckets of about equal size, however the keys are spread. A real bucket has a few thousand keys, which one block sorts in shared memory. Long inputs are partitioned twice.";

const BUCKETS: usize = 4;
/// One key in this many is sampled.
const SAMPLE_STRIDE: usize = 2;

/// Empty unless the length is a power of two.
pub fn alternating_bitonic(keys: &[u8]) -> Vec<Round> {
    let len = keys.len();
    let stages = if len.is_power_of_two() { len.ilog2() } else { 0 };
    let steps = (1..=stages).flat_map(|stage| (0..stage).rev().map(move |bit| (stage, 1 << bit)));
    let round = |(stage, distance): (u32, usize)| {
        let lower = (0..len).filter(|place| place & distance == 0);
        let pair = |low: usize| {
            if low >> stage & 1 == 0 { (low, low + distance) } else { (low + distance, low) }
        };
        (stage, lower.map(pair).collect())
    };
    Trace::model_rounds(keys, steps.map(round))
}

/// Each with its heading. A round of bubble sort is one sweep, whose comparators run one after another.
pub fn bubble_and_odd_even(keys: &[u8]) -> [(String, Vec<Round>); 2] {
    let len = keys.len();
    let neighbours = |low| (low, low + 1);
    let sweeps = (1..len).map(|sweep| (sweep as u32, (0..len - sweep).map(neighbours).collect()));
    let phases = (0..len).map(|phase| {
        (phase as u32 / 2 + 1, (phase % 2..len - 1).step_by(2).map(neighbours).collect())
    });
    [
        (
            format!("Bubble sort: {} steps, one comparison in each", len * (len - 1) / 2),
            Trace::model_rounds(keys, sweeps),
        ),
        (
            format!("Odd-even transposition: as many comparisons, in {len} steps"),
            Trace::model_rounds(keys, phases),
        ),
    ]
}

/// The keys of `before`, ordered stably by `rank`, and in runs by `run`.
fn rearranged<R: Ord>(
    before: &Stage,
    title: String,
    rank: impl Fn(usize, &Key) -> R,
    run: impl Fn(usize, &Key) -> usize,
) -> Stage {
    let mut order = Vec::from_iter(before.keys.iter().enumerate());
    order.sort_by_key(|(place, key)| (run(*place, key), rank(*place, key)));
    let key = |(place, key): (usize, &Key)| Key {
        value: key.value,
        from: place,
        run: run(place, key),
        is_marked: false,
    };
    Stage { title, keys: order.into_iter().map(key).collect() }
}

fn input(keys: &[u8], run: impl Fn(usize) -> usize) -> Stage {
    let key = |(from, &value)| Key { value, from, run: run(from), is_marked: false };
    Stage { title: "The input".into(), keys: keys.iter().enumerate().map(key).collect() }
}

pub fn merge_sort(keys: &[u8]) -> Vec<Stage> {
    let mut stages = vec![input(keys, |place| place)];
    for level in 1..=keys.len().next_power_of_two().ilog2() {
        let title = format!("Level {level}: runs of {}", keys.len().min(1 << level));
        let merged = rearranged(
            &stages[stages.len() - 1],
            title,
            |_, key| key.value,
            |place, _| place >> level,
        );
        stages.push(merged);
    }
    stages
}

pub fn quicksort(keys: &[u8]) -> Vec<Stage> {
    let mut stages = vec![input(keys, |_| 0)];
    for level in 1.. {
        let before = &mut stages[level - 1];
        // For each key: where its range starts, and the range's pivot.
        let mut ranges = Vec::new();
        for range in before.keys.chunk_by_mut(|a, b| a.run == b.run) {
            let mut picks = [0, range.len() / 2, range.len() - 1];
            picks.sort_by_key(|&place| range[place].value);
            let is_finished = range.iter().all(|key| key.value == range[0].value);
            range[picks[1]].is_marked = !is_finished;
            ranges.extend(std::iter::repeat_n((ranges.len(), range[picks[1]].value), range.len()));
        }
        if !before.keys.iter().any(|key| key.is_marked) {
            break;
        }
        before.title += ", with the next pivots framed";
        let run = |place: usize, key: &Key| {
            let (start, pivot) = ranges[place];
            3 * start + (key.value.cmp(&pivot) as isize + 1) as usize
        };
        let parted = rearranged(before, format!("Level {level}"), |place, _| place, run);
        stages.push(parted);
    }
    stages
}

pub fn sample_sort(keys: &[u8]) -> Vec<Stage> {
    let mut sampled = input(keys, |_| 0);
    sampled.keys.iter_mut().step_by(SAMPLE_STRIDE).for_each(|key| key.is_marked = true);
    let mut sample: Vec<u8> = keys.iter().copied().step_by(SAMPLE_STRIDE).collect();
    sample.sort_unstable();
    let mut splitters: Vec<u8> =
        (1..BUCKETS).map(|bucket| sample[bucket * sample.len() / BUCKETS]).collect();
    splitters.dedup();
    let list = splitters.iter().map(u8::to_string).collect::<Vec<_>>().join(", ");
    sampled.title = format!("Sample: sorting the framed keys gives the splitters {list}");

    let bucket = |_, key: &Key| splitters.partition_point(|&splitter| splitter <= key.value);
    let title = "Partition: a search among the splitters gives each key's bucket";
    let parted = rearranged(&sampled, title.into(), |place, _| place, bucket);
    let title = "Finish: each bucket is sorted on its own";
    let finished = rearranged(&parted, title.into(), |_, key| key.value, bucket);
    vec![sampled, parted, finished]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_model_sorts() {
        for len in 2..=32usize {
            for modulus in [1, 3, 251] {
                let keys =
                    Vec::from_iter((0..len).map(|index| ((index + len) * 7919 % modulus) as u8));
                let mut sorted = keys.clone();
                sorted.sort_unstable();
                for stages in [merge_sort(&keys), quicksort(&keys), sample_sort(&keys)] {
                    assert!(
                        stages.last().unwrap().keys.iter().map(|key| key.value).eq(sorted.clone())
                    );
                    for pair in stages.windows(2) {
                        assert!(
                            pair[1]
                                .keys
                                .iter()
                                .all(|key| pair[0].keys[key.from].value == key.value)
                        );
                    }
                }
                let alternating = len.is_power_of_two().then(|| alternating_bitonic(&keys));
                for rounds in
                    bubble_and_odd_even(&keys).map(|it| it.1).into_iter().chain(alternating)
                {
                    assert_eq!(rounds.last().unwrap().after, sorted);
                }
            }
        }
    }
}
