//! Results as tables and SVG plots. Each is a pure function of the results.

mod figures;
mod folder;
mod group;
mod plot;
mod table;
mod units;

pub use figures::{Figure, figures};
pub use folder::Folder;
pub use table::{table, verdict};
