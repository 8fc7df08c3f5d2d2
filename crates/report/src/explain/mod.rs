//! Drawing a few keys on their way through an algorithm.

mod network;
mod radix;

use crate::File;
use crate::figures::slug;
use crate::plot::{Frame, colour};
use gpusort_core::Info;
use gpusort_core::trace::{Steps, Trace};

/// The figure of a sort's trace; none if it has no steps.
pub fn explanation(sort: &Info, trace: &Trace) -> Option<File> {
    let frame = |len: usize, note: &str| Frame {
        title: format!("{len} keys through {}", sort.name),
        subtitles: trace.note.iter().cloned().collect(),
        notes: vec![note.into()],
    };
    let text = match &trace.steps {
        Steps::Network(rounds) => network::draw(
            &frame(rounds.first()?.before.len(), network::NOTE),
            rounds,
            colour(sort.family),
        ),
        Steps::Radix(passes) => radix::draw(
            &frame(passes.first()?.before.len(), radix::NOTE),
            passes,
            colour(sort.family),
        ),
        _ => None,
    }?;
    Some(File { name: format!("explain-{}.svg", slug(&sort.name)), text })
}
