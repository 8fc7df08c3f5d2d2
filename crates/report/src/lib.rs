//! Results as tables, SVG plots, Markdown and HTML. Each is a pure function of the results.
//!
//! It is internal to gpusort, and may change in any release.
#![doc(hidden)]

mod counts;
mod diff;
mod explain;
mod figures;
mod findings;
mod folder;
mod forecast;
mod group;
mod growth;
mod limit;
mod lists;
mod page;
mod panel;
mod picture;
mod plot;
mod profile;
mod render;
mod report;
mod step;
mod stored;
mod table;
mod units;
mod verdict;

pub use counts::{COUNTS_PAGE, Counts};
pub use diff::diff_table;
pub use explain::{explanations, keys_to_explain};
pub use findings::install_hint;
pub use folder::{Folder, own_file};
pub use picture::Picture;
pub use profile::{profile_figure, profile_table};
pub use report::{File, Report};
pub use stored::stored_counts;
pub use table::table;
pub use verdict::verdict;
