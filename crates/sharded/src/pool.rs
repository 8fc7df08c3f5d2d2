//! What one place keeps from call to call.

use gpusort_core::{Result, Scratch};
use gpusort_device::{Device, Event};
use std::time::Duration;

/// Where a place's stream is when it starts, and after each phase.
pub struct Marks {
    pub started: Event,
    pub sorted: Event,
    pub selected: Event,
    pub exchanged: Event,
    pub merged: Event,
}

pub struct Pool {
    pub device: Device,
    /// The one copy of the shard.
    pub run: Scratch,
    /// The splitters' and the merge's.
    pub tables: Scratch,
    /// The local sort's.
    pub sorting: Scratch,
    pub marks: Marks,
}

impl Pool {
    pub fn new(device: &Device) -> Result<Self> {
        let mark = || device.event();
        let marks = Marks {
            started: mark()?,
            sorted: mark()?,
            selected: mark()?,
            exchanged: mark()?,
            merged: mark()?,
        };
        let [run, tables, sorting] = Default::default();
        Ok(Self { device: device.clone(), run, tables, sorting, marks })
    }

    pub fn bytes(&self) -> usize {
        self.run.bytes() + self.tables.bytes() + self.sorting.bytes()
    }
}

/// The places sort and merge side by side, so those phases last as long as the slowest takes. In the
/// others a place also waits for the rest, so the shortest is the phase's own time.
pub fn phases(pools: &[Pool], exchanges: bool) -> Result<Vec<(&'static str, Duration)>> {
    let times = |span: fn(&Marks) -> [&Event; 2]| {
        let of_place = pools.iter().map(|pool| span(&pool.marks)).map(|[from, to]| to.since(from));
        of_place.collect::<gpusort_device::Result<Vec<_>>>().map(Vec::into_iter)
    };
    let mut phases = vec![
        ("local sort", times(|marks| [&marks.started, &marks.sorted])?.max()),
        ("selection", times(|marks| [&marks.sorted, &marks.selected])?.min()),
    ];
    if exchanges {
        phases.push(("exchange", times(|marks| [&marks.selected, &marks.exchanged])?.min()));
        phases.push(("merge", times(|marks| [&marks.exchanged, &marks.merged])?.max()));
    } else {
        phases.push(("merge", times(|marks| [&marks.selected, &marks.merged])?.max()));
    }
    Ok(phases.into_iter().map(|(name, time)| (name, time.unwrap_or_default())).collect())
}
