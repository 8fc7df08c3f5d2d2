//! The sample sort's tuning tables, and the choice of a row.
//!
//! A table is a text file in `rows/`, which `cargo bench --bench tune` prints for the GPU at hand.
//! A row looks like this:
//!
//! ```text
//! # kind    longest  mean  even | first level    | second level   | finish
//! keys4    16777216  4300  4900 |  64 32  256x24 | 128 28  256x24 |  256x32  9
//! ```
//!
//! - *kind*: `keys4` or `keys8` for bare keys. `narrow` is a stable sort whose keys and values each have up to 4
//!   bytes, and `wide` is any other.
//! - *longest*: an input gets the row of its kind with the smallest such length that takes it, so the order of the
//!   lines does not matter.
//! - *mean* and *even*: the mean size of a bucket between splitters, and where the keys are evenly spread.
//! - *first level* and *second level*: the most ways (groups or buckets), the samples for each way, and the partition's
//!   threads x items. A short input has no second level.
//! - *finish*: the finishing block's threads x items, and its bins for each thread.
//!
//! Short inputs never fill the GPU, so their rows take few samples, and make up for the uneven buckets with a finishing
//! block of up to four times their mean size. With two levels the mean bucket fills about 60% of its block, where 32
//! samples leave about one bucket in a thousand over capacity.

use super::{Block, Items, Level, SampleSort, block, bucket};
use gpusort_core::{Options, Task};
use gpusort_device::{Emulation, Properties};
use gpusort_keys::{KeyType, ValueType};
use std::fmt;
use std::sync::LazyLock;

const FILES: [&str; 4] = [
    include_str!("rows/sm_75.txt"),
    include_str!("rows/sm_80.txt"),
    include_str!("rows/sm_86.txt"),
    include_str!("rows/sm_90.txt"),
];

static TABLES: LazyLock<[Table; FILES.len()]> = LazyLock::new(|| {
    FILES.map(|text| Table::parse(text).unwrap_or_else(|line| panic!("bad tuning row: {line}")))
});

/// The items that a row is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Bare keys of 4 bytes.
    Keys4,
    /// Bare keys of 8 bytes.
    Keys8,
    /// A stable sort whose keys and values each have 4 bytes at most.
    Narrow,
    /// Any other stable sort.
    Wide,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Keys4, Self::Keys8, Self::Narrow, Self::Wide];

    pub fn of(items: Items) -> Self {
        match (items.is_stable, items.key_bytes.max(items.value_bytes) <= 4) {
            (false, true) => Self::Keys4,
            (false, false) => Self::Keys8,
            (true, true) => Self::Narrow,
            (true, false) => Self::Wide,
        }
    }

    pub fn name(self) -> &'static str {
        ["keys4", "keys8", "narrow", "wide"][self as usize]
    }
}

/// One line of a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Row {
    pub kind: Kind,
    pub sort: SampleSort,
}

/// The rows of one architecture, in no particular order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Table {
    /// Compute capability times ten.
    pub architecture: u32,
    /// The shared memory that a block can have there.
    pub shared_kib: usize,
    pub rows: Vec<Row>,
}

impl Table {
    pub fn all() -> &'static [Self] {
        &*TABLES
    }

    /// The table of the device's own architecture. An unknown one, or a device held to less shared memory
    /// than its table needs, gets the table that needs the most of what it has.
    pub fn of(device: &Properties) -> Option<&'static Self> {
        let fitting = Self::all().iter().filter(|it| it.shared_kib << 10 <= device.shared_bytes);
        fitting.max_by_key(|it| {
            (it.architecture == device.architecture, it.shared_kib, it.architecture)
        })
    }

    /// The rows for such items, fitted to the device.
    pub fn rows_for(&self, device: &Properties, items: Items) -> impl Iterator<Item = SampleSort> {
        let own = self.rows.iter().filter(move |row| row.kind == Kind::of(items));
        own.filter_map(move |row| row.sort.fitted(device, items))
    }

    /// The row with the smallest `longest` that takes the task.
    fn row_for(&self, device: &Properties, task: &Task) -> Option<SampleSort> {
        let rows = self.rows_for(device, Items::of(task));
        rows.filter(|row| task.len <= row.longest).min_by_key(|row| row.longest)
    }

    /// A GPU that this is the table of.
    pub fn device(&self) -> Properties {
        let mut device = Emulation::WHOLE_H100.properties();
        (device.architecture, device.shared_bytes) = (self.architecture, self.shared_kib << 10);
        device
    }

    /// An error is the line that could not be read.
    pub fn parse(text: &str) -> Result<Self, &str> {
        let mut lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let heading = lines.next().unwrap_or_default();
        let [architecture, shared_kib] = numbers(heading).ok_or(heading)?;
        let rows = lines.map(|line| Row::parse(line).ok_or(line)).collect::<Result<_, _>>()?;
        Ok(Self { architecture: architecture as u32, shared_kib, rows })
    }
}

/// None if the input is longer than every row.
pub fn sample_sort(device: &Properties, task: &Task) -> Option<SampleSort> {
    Table::of(device)?.row_for(device, task)
}

pub fn sample_sort_boundaries(device: &Properties, task: &Task) -> Vec<usize> {
    let rows = Table::of(device).into_iter().flat_map(|it| it.rows_for(device, Items::of(task)));
    rows.map(|row| row.longest).collect()
}

/// The whole numbers in `text`, if there are just so many.
fn numbers<const COUNT: usize>(text: &str) -> Option<[usize; COUNT]> {
    let all = text.split(|letter: char| !letter.is_ascii_digit()).flat_map(str::parse);
    all.collect::<Vec<_>>().try_into().ok()
}

impl Row {
    /// The usual task of its kind, at its longest.
    pub fn task(&self) -> Task {
        let (key, value) = match self.kind {
            Kind::Keys4 => (KeyType::U32, ValueType::None),
            Kind::Keys8 => (KeyType::U64, ValueType::None),
            Kind::Narrow => (KeyType::U32, ValueType::U32),
            Kind::Wide => (KeyType::U64, ValueType::U32),
        };
        Task::new(self.sort.longest, key, value, Options::default())
    }

    pub fn parse(line: &str) -> Option<Self> {
        let (name, rest) = line.split_once(' ')?;
        let kind = Kind::ALL.into_iter().find(|kind| kind.name() == name)?;
        let [sizes, first, second, finish] = Vec::from_iter(rest.split('|')).try_into().ok()?;
        let level = |text| {
            let [most_ways, samples_per_way, threads, items] = numbers(text)?;
            Some(Level {
                most_ways,
                samples_per_way,
                partition: block(threads as u32, items as u32),
            })
        };
        let [longest, mean_bucket, mean_even_bucket] = numbers(sizes)?;
        let [threads, items, bins] = numbers(finish)?.map(|number| number as u32);
        let sort = SampleSort {
            longest,
            mean_bucket,
            mean_even_bucket,
            first: level(first)?,
            second: if second.trim().is_empty() { None } else { Some(level(second)?) },
            finish: bucket(threads, items, bins),
        };
        Some(Self { kind, sort })
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let SampleSort { longest, mean_bucket, mean_even_bucket, first, second, finish } =
            self.sort;
        let tile = |block: Block| format!("{:>4}x{:<2}", block.tile.threads, block.tile.items);
        let level = |it: Level| {
            format!("{:>3} {:>2} {}", it.most_ways, it.samples_per_way, tile(it.partition))
        };
        write!(f, "{:<6} {longest:>10} {mean_bucket:>5} {mean_even_bucket:>5}", self.kind.name())?;
        write!(f, " | {} | {:<14}", level(first), second.map(level).unwrap_or_default())?;
        write!(f, " | {} {:>2}", tile(finish.block), finish.bins_per_thread)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "sm_{} with {} KiB", self.architecture, self.shared_kib)?;
        writeln!(f, "# kind    longest  mean  even | first level    | second level   | finish")?;
        self.rows.iter().try_for_each(|row| writeln!(f, "{row}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_is_what_the_bench_would_print() {
        for (table, text) in Table::all().iter().zip(FILES) {
            assert_eq!(table.to_string(), text);
        }
        assert_eq!(Table::parse("sm_90 with 227 KiB\nkeys4 1 2 | 3"), Err("keys4 1 2 | 3"));
    }

    #[test]
    fn every_row_fits_has_room_and_is_chosen_in_any_order() {
        for table in Table::all() {
            let (device, mut reversed) = (table.device(), table.clone());
            reversed.rows.reverse();
            for row in &table.rows {
                let fitted = row.sort.fitted(&device, Items::of(&row.task()));
                assert!(
                    fitted.is_some() && row.sort.has_room(),
                    "sm_{}: {row}",
                    table.architecture
                );
                for table in [table, &reversed] {
                    assert_eq!(table.row_for(&device, &row.task()), fitted, "{row}");
                }
            }
        }
    }

    #[test]
    fn a_row_whose_split_block_lacks_a_thread_for_each_group_is_refused() {
        let fits = |first_ways: usize| {
            let line = format!(
                "keys4 8388608 2150 2450 | {first_ways} 16 256x16 | 32 28 256x16 | 256x16 9"
            );
            let row = Row::parse(&line).unwrap();
            row.sort.fitted(&Emulation::H100.properties(), Items::of(&row.task())).is_some()
        };
        assert_eq!([128, 256].map(fits), [true, false]);
    }

    #[test]
    fn a_gpu_gets_its_own_table_or_else_one_for_its_shared_memory() {
        let chosen = |(architecture, kib): (u32, usize)| {
            let device = Table { architecture, shared_kib: kib, rows: Vec::new() }.device();
            Table::of(&device).map(|table| table.architecture)
        };
        assert_eq!([(75, 64), (86, 227), (90, 227)].map(chosen), [75, 86, 90].map(Some));
        assert_eq!([(89, 99), (100, 227), (90, 64)].map(chosen), [86, 90, 75].map(Some));
        assert_eq!(chosen((90, 48)), None);
    }
}
