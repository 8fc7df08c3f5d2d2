//! The lasting record of a class: every hand-in, with its sources and its grade.

mod first_record;
mod first_table;
mod reading;
mod schema;
mod store;

pub use schema::{Author, Grading, HandIn, KeptGradebook, Mark, Note, Said, System};
pub use store::Record;

/// The table of grades. A release that kept no record left only this.
pub const TABLE: &str = first_table::FILE;
