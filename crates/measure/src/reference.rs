//! The right answer, made from the input, and the comparison of a sort's output with it.

use crate::input::Input;
use gpusort_core::{Family, Info, Task};
use gpusort_keys::{Bits, KeyOrder, ValueType, with_bits};
use rayon::prelude::*;
use std::ops::Range;

/// An input and its stable sort.
pub struct Reference {
    pub input: Input,
    sorted: Input,
}

impl Reference {
    pub fn new(input: Input) -> Self {
        let (task, mut sorted) = (input.task, Input::zeroed(input.task));
        with_bits!(task.key, B => match task.value {
            ValueType::None => sort_keys::<B>(&input, &mut sorted),
            ValueType::U32 => sort_pairs::<B, u32>(&input, &mut sorted),
            _ => sort_pairs::<B, u64>(&input, &mut sorted),
        });
        Self { input, sorted }
    }

    /// Says what is wrong with a sort's `output`, if anything. It may reorder the output where the
    /// sort is free to choose.
    pub fn verify(&self, sort: &Info, output: [&mut [u8]; 2]) -> Result<(), String> {
        let expected = if sort.family == Family::Floor { &self.input } else { &self.sorted };
        let [keys, values] = output;
        if equal(keys, expected.views()[0]) && equal(values, expected.views()[1]) {
            return Ok(());
        }
        with_bits!(expected.task.key, B => match expected.task.value {
            ValueType::U64 => compare::<B, u64>(sort, expected, bytemuck::cast_slice_mut(keys), cast_values(values)),
            _ => compare::<B, u32>(sort, expected, bytemuck::cast_slice_mut(keys), cast_values(values)),
        })
    }
}

/// An empty slice need not be aligned.
fn cast_values<V: Bits>(values: &mut [u8]) -> &mut [V] {
    if values.is_empty() { &mut [] } else { bytemuck::cast_slice_mut(values) }
}

fn equal(a: &[u8], b: &[u8]) -> bool {
    const CHUNK: usize = 1 << 20;
    a.len() == b.len() && a.par_chunks(CHUNK).zip(b.par_chunks(CHUNK)).all(|(a, b)| a == b)
}

fn sorted_bits(task: &Task) -> u64 {
    task.bits().map(|bit| 1 << bit).sum()
}

fn for_each_segment<T: Send>(input: &Input, mut items: &mut [T], sort: &(dyn Fn(&mut [T]) + Sync)) {
    let offsets = input.offsets();
    let segments =
        offsets.array_windows().map_while(|[start, end]| items.split_off_mut(..end - start));
    segments.collect::<Vec<_>>().into_par_iter().for_each(sort);
}

fn sort_keys<B: Bits>(input: &Input, sorted: &mut Input) {
    let (order, keys) = (input.task.order(), sorted.columns[0].view_mut::<B>());
    keys.par_iter_mut()
        .zip(input.columns[0].view::<B>())
        .for_each(|(code, &key)| *code = order.encode(key));
    if input.task.orders_whole_keys() {
        for_each_segment(input, keys, &|keys| keys.par_sort_unstable());
    } else {
        let mask = sorted_bits(&input.task);
        for_each_segment(input, keys, &|keys| keys.par_sort_by_key(|code| code.to_word() & mask));
    }
    keys.par_iter_mut().for_each(|key| *key = order.decode(*key));
}

fn sort_pairs<B: Bits, V: Bits>(input: &Input, sorted: &mut Input) {
    let (order, [keys, values]) = (input.task.order(), &input.columns);
    let mut pairs: Vec<(B, V)> = keys
        .view::<B>()
        .par_iter()
        .zip(values.view::<V>())
        .map(|(&key, &value)| (order.encode(key), value))
        .collect();
    let mask = sorted_bits(&input.task);
    for_each_segment(input, &mut pairs, &|pairs| {
        pairs.par_sort_by_key(|pair| pair.0.to_word() & mask)
    });
    let [keys, values] = &mut sorted.columns;
    keys.view_mut::<B>()
        .par_iter_mut()
        .zip(&pairs)
        .for_each(|(key, pair)| *key = order.decode(pair.0));
    values.view_mut::<V>().par_iter_mut().zip(&pairs).for_each(|(value, pair)| *value = pair.1);
}

fn compare<B: Bits, V: Bits>(
    sort: &Info,
    expected: &Input,
    keys: &mut [B],
    values: &mut [V],
) -> Result<(), String> {
    let (task, right_keys, right_values) =
        (expected.task, expected.columns[0].view::<B>(), expected.columns[1].view::<V>());
    let show = |key: B| task.key.display(key.to_word());
    if sort.zeros_tie && task.key.is_float() {
        let is_zero = |key: &B| key.to_word() & !task.key.top_bit() == 0;
        let first = right_keys.iter().position(is_zero).unwrap_or(0);
        separate_zeros(
            task.order(),
            first..first + right_keys.iter().filter(|key| is_zero(key)).count(),
            keys,
            values,
            is_zero,
        );
    }

    if let Some(index) = keys.iter().zip(right_keys).position(|(got, right)| got != right) {
        let (got, right) = (show(keys[index]), show(right_keys[index]));
        let kind = if same_multiset(keys, right_keys) {
            "out of order"
        } else {
            "keys lost or duplicated"
        };
        return Err(format!("{kind}: key {index} is {got}, and should be {right}"));
    }
    if task.value == ValueType::None {
        return Ok(());
    }
    let mut first = 0;
    for run in right_keys.chunk_by(|a, b| a == b) {
        let (got, right) = (&values[first..][..run.len()], &right_values[first..][..run.len()]);
        if let Some(offset) = got.iter().zip(right).position(|(got, right)| got != right) {
            let place = || {
                format!(
                    "value {} (key {}) is {:?}, and should be {:?}",
                    first + offset,
                    show(run[0]),
                    got[offset],
                    right[offset]
                )
            };
            if !same_multiset(got, right) {
                return Err(format!("values lost or parted from their keys: {}", place()));
            } else if sort.stable {
                return Err(format!("unstable: {}", place()));
            }
        }
        first += run.len();
    }
    Ok(())
}

/// Stably orders -0.0 and +0.0 within `zeros`, if that is all that lies there.
fn separate_zeros<B: Bits, V: Bits>(
    order: KeyOrder,
    zeros: Range<usize>,
    keys: &mut [B],
    values: &mut [V],
    is_zero: impl Fn(&B) -> bool,
) {
    let keys = &mut keys[zeros.clone()];
    if !keys.iter().all(is_zero) {
        return;
    }
    if let Some(values) = values.get_mut(zeros) {
        let mut pairs: Vec<(B, V)> = keys.iter().copied().zip(values.iter().copied()).collect();
        pairs.sort_by_key(|pair| order.encode(pair.0));
        values.iter_mut().zip(pairs).for_each(|(value, pair)| *value = pair.1);
    }
    keys.sort_by_key(|&key| order.encode(key));
}

fn same_multiset<B: Bits>(a: &[B], b: &[B]) -> bool {
    let [a, b] = [a, b].map(|elements| {
        let mut sorted = elements.to_vec();
        sorted.sort_unstable();
        sorted
    });
    a == b
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpusort_core::{Growth, Options};
    use gpusort_keys::{Distribution, KeyType};

    fn pairs(keys: &[f32], values: &[u32], options: Options) -> Input {
        let mut input = Input::zeroed(Task::new(keys.len(), KeyType::F32, ValueType::U32, options));
        input.columns[0].view_mut::<u32>().copy_from_slice(bytemuck::cast_slice(keys));
        input.columns[1].view_mut().copy_from_slice(values);
        input
    }

    #[test]
    fn it_is_the_standard_librarys_stable_sort() {
        for distribution in [Distribution::Bits, Distribution::Few] {
            let task = Task::new(
                5000,
                KeyType::F32,
                ValueType::U32,
                Options::default().with_descending(true),
            );
            let input = Input::generate(task, distribution, 1);
            let keys = input.columns[0].view::<u32>().iter().map(|&bits| f32::from_bits(bits));
            let mut expected: Vec<(f32, u32)> =
                keys.zip(input.columns[1].view().iter().copied()).collect();
            expected.sort_by(|a, b| b.0.total_cmp(&a.0));
            let (keys, values): (Vec<f32>, Vec<u32>) = expected.into_iter().unzip();
            assert!(
                Reference::new(input).sorted.views() == pairs(&keys, &values, task.options).views()
            );
        }
    }

    #[test]
    fn segments_are_sorted_apart() {
        let input = pairs(&[3.0, 2.0, 2.0, 1.0, 0.0], &[0, 1, 2, 3, 4], Options::default());
        let reference =
            Reference::new(input.with_segmenting(Some(crate::segmenting::Segmenting::Rows(3)), 0));
        assert_eq!(reference.sorted.columns[1].view::<u32>(), [1, 2, 0, 4, 3]);
    }

    #[test]
    fn each_fault_is_named_and_each_freedom_allowed() {
        let reference =
            Reference::new(pairs(&[1.0, 0.0, 1.0, -0.0], &[10, 11, 12, 13], Options::default()));
        let verdict = |stable, zeros_tie, keys: [f32; 4], values: [u32; 4]| {
            let mut info = Info::new("test", Family::Other, Growth::Linear, "").with_stable(stable);
            info.zeros_tie = zeros_tie;
            let fault = reference
                .verify(&info, pairs(&keys, &values, Options::default()).views_mut())
                .err();
            fault.map_or("right".into(), |text| text.split(':').next().unwrap().to_owned())
        };
        let sorted = [-0.0, 0.0, 1.0, 1.0];
        assert_eq!(verdict(true, false, sorted, [13, 11, 10, 12]), "right");
        assert_eq!(verdict(true, false, sorted, [13, 11, 12, 10]), "unstable");
        assert_eq!(verdict(false, false, sorted, [13, 11, 12, 10]), "right");
        assert_eq!(
            verdict(false, false, sorted, [13, 11, 10, 10]),
            "values lost or parted from their keys"
        );
        assert_eq!(
            verdict(false, true, sorted, [11, 13, 10, 12]),
            "values lost or parted from their keys"
        );
        assert_eq!(verdict(true, false, [0.0, -0.0, 1.0, 1.0], [11, 13, 10, 12]), "out of order");
        assert_eq!(verdict(true, true, [0.0, -0.0, 1.0, 1.0], [11, 13, 10, 12]), "right");
        assert_eq!(
            verdict(true, true, [0.0, 0.0, 1.0, 1.0], [11, 13, 10, 12]),
            "keys lost or duplicated"
        );
    }
}
