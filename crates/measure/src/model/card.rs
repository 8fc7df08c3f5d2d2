//! The numbers that stand for one GPU and its host, and the file that holds them.

use crate::{Error, Result};
use gpusort_ptx::BlockNeeds;
use serde::{Deserialize, Serialize};
use std::io::Read;
use std::path::Path;

pub(super) const FORMAT_VERSION: u32 = 1;

/// No card's file is near this long, and no number on one is outside this range.
const MOST_BYTES: u64 = 64 << 10;
const NUMBERS: std::ops::RangeInclusive<f64> = 1e-6..=1e12;

/// These hold for every supported GPU.
const REGISTERS: u32 = 64 << 10;
const REGISTER_UNIT: u32 = 8;
const RESERVED_SHARED_BYTES: u32 = 1024;
const WARP: u32 = 32;

/// A GPU, as the model knows it. `docs/estimates.md` defines each number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Card {
    pub format_version: u32,
    pub name: String,
    pub source: String,

    pub multiprocessors: u32,
    pub threads_per_multiprocessor: u32,
    pub blocks_per_multiprocessor: u32,
    pub shared_bytes: u32,
    pub l2_bytes: u64,

    pub queue_us: f64,
    pub launch_us: f64,
    pub block_ns: f64,
    pub block_latency_ns: f64,

    pub slot_ns: f64,
    pub pass_ns: f64,
    pub l2_gb_s: f64,
    pub memory_gb_s: f64,
    pub l2_store_ns: f64,
    pub memory_store_ns: f64,
    pub atomic_ns: f64,

    pub cycle_ns: f64,
    pub near_latency_ns: f64,
    pub l2_latency_ns: f64,
    pub memory_latency_ns: f64,

    pub call_us: f64,
    pub cold_call_us: f64,
    pub wait_us: f64,
    pub small_allocation_us: f64,
    pub allocation_us: f64,
    pub allocation_gb_s: f64,
    pub pinning_us: f64,
    pub pinning_gb_s: f64,
    pub pinned_gb_s: f64,
    pub pageable_gb_s: f64,
}

/// What keeps more blocks off a multiprocessor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Crowding {
    /// It holds only so many threads.
    Threads,
    /// It holds only so many blocks, however small.
    Blocks,
    /// Its shared memory is taken.
    SharedMemory,
    /// Its registers are.
    Registers,
}

impl Card {
    /// The one that is built in, as `compare calibrate` wrote it.
    pub fn h100() -> Self {
        Self::parse(include_str!("h100.toml")).expect("a test opens it")
    }

    /// Reads a card's file.
    pub fn open(path: &Path) -> Result<Self> {
        let unusable = |why: String| Error::file("use the card", path, why);
        let mut bytes = Vec::new();
        let read =
            std::fs::File::open(path).and_then(|it| it.take(MOST_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| unusable(error.to_string()))?;
        let text = str::from_utf8(&bytes).ok().filter(|text| (text.len() as u64) < MOST_BYTES);
        let text =
            text.ok_or("it is no short UTF-8 text; `compare calibrate` writes a card".into());
        text.and_then(Self::parse).map_err(unusable)
    }

    pub(super) fn parse(text: &str) -> std::result::Result<Self, String> {
        let explain = |error: toml::de::Error| {
            let before =
                error.span().filter(|span| span.start > 0).and_then(|it| text.get(..it.start));
            let place = before.map(|it| format!("line {}: ", it.matches('\n').count() + 1));
            place.unwrap_or_default() + error.message()
        };
        let table: toml::Table = text.parse().map_err(explain)?;
        match table.get("format_version").and_then(toml::Value::as_integer) {
            None => {
                return Err("it has no format_version; `compare calibrate` writes a card".into());
            }
            Some(version) if version > FORMAT_VERSION.into() => {
                return Err(format!(
                    "it has format version {version}, and this release knows only {FORMAT_VERSION}; upgrade gpusort"
                ));
            }
            Some(_) => {}
        }
        for (name, value) in &table {
            let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
            if let Some(number) = number.filter(|number| !NUMBERS.contains(number)) {
                let (least, most) = NUMBERS.into_inner();
                return Err(format!("{name} is {number}, and must be from {least:e} to {most:e}"));
            }
        }
        toml::from_str(text).map_err(explain)
    }

    /// The text of its file.
    pub fn text(&self) -> String {
        toml::to_string(self).expect("it is only numbers and text")
    }

    /// How many such blocks a multiprocessor runs at once, and why no more.
    pub fn resident_blocks(&self, needs: BlockNeeds) -> (u32, Crowding) {
        let threads = needs.threads.clamp(1, 1024).next_multiple_of(WARP);
        let registers = needs.registers.clamp(1, 255).next_multiple_of(REGISTER_UNIT) * threads;
        let [shared, most_shared] = [needs.shared_bytes, self.shared_bytes]
            .map(|it| it.saturating_add(RESERVED_SHARED_BYTES));
        let limits = [
            (self.threads_per_multiprocessor / threads, Crowding::Threads),
            (self.blocks_per_multiprocessor, Crowding::Blocks),
            (most_shared / shared, Crowding::SharedMemory),
            (REGISTERS / registers, Crowding::Registers),
        ];
        let (blocks, crowding) =
            limits.into_iter().min_by_key(|limit| limit.0).unwrap_or(limits[0]);
        (blocks.max(1), crowding)
    }

    /// The share of a multiprocessor's warps that such blocks fill.
    pub fn occupancy(&self, needs: BlockNeeds) -> f64 {
        let threads =
            self.resident_blocks(needs).0 * needs.threads.min(1024).next_multiple_of(WARP);
        (f64::from(threads) / f64::from(self.threads_per_multiprocessor)).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scarcest_resource_decides_how_many_blocks_are_resident() {
        let resident = |threads, shared_bytes, registers| {
            Card::h100().resident_blocks(BlockNeeds {
                threads,
                shared_bytes,
                registers,
                local_bytes: 0,
            })
        };
        assert_eq!(resident(256, 0, 32), (8, Crowding::Threads));
        assert_eq!(resident(32, 0, 32), (32, Crowding::Blocks));
        assert_eq!(resident(32, 48 << 10, 32), (4, Crowding::SharedMemory));
        assert_eq!(resident(256, 0, 65), (3, Crowding::Registers));
    }

    #[test]
    fn a_card_survives_its_file_and_a_bad_one_is_told_its_fault() {
        let card = Card { queue_us: 3.55, ..Card::h100() };
        let text = card.text();
        assert_eq!(Card::parse(&text), Ok(card));
        for (right, wrong, cause) in [
            ("format_version = 1", "format_version = 2\nnews = 1", "upgrade gpusort"),
            ("format_version = 1", "", "no format_version"),
            ("multiprocessors = 132", "multiprocessors = 0", "multiprocessors is 0"),
            ("queue_us = 3.55", "queue_us = nan", "queue_us is NaN"),
            ("queue_us = 3.55", "queue_us = -1", "queue_us is -1"),
            ("queue_us = 3.55", "queue_us = \"fast\"", "line 9: invalid type"),
            ("queue_us = 3.55", "queue_us = 3,55", "line 9: "),
            ("queue_us = 3.55", "queue_ms = 3.55", "unknown field `queue_ms`"),
            ("queue_us = 3.55", "", "missing field `queue_us`"),
        ] {
            let error = Card::parse(&text.replace(right, wrong)).unwrap_err();
            assert!(error.contains(cause), "{wrong}: {error}");
        }
    }
}
