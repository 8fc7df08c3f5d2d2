//! The last layer: a class, from what it hands in to its gradebook.
//!
//! The [`record`] only ever gains hand-ins, each under the name that it came with. Who the students are, which hand-in
//! counts and what it scores are worked out afresh in each run, by [`class`], from the record, the roster and the
//! instructor's adjustments. Pages and exports are made from that.

mod adjustments;
mod class;
mod exports;
mod folder;
mod gradebook;
mod grading;
mod intake;
mod kit;
mod lateness;
mod names;
mod order;
mod pages;
mod record;
mod roster;
mod run;
mod sheet;
mod student;
mod term;
#[cfg(test)]
mod tests;
mod times;
mod words;
mod work;

pub use kit::{Kit, write_kit};
pub use run::{Order, Progress, grade};
pub use term::Lists;
