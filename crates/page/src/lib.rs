//! A page of headings, tables and figures, set as HTML, Markdown or plain text. Reports and the grader's
//! feedback say what is on a page, and this crate sets it. All text is plain, and is escaped when set.
//!
//! It is internal to gpusort, and may change in any release.
#![doc(hidden)]

mod html;
mod markdown;
mod page;
mod text;

pub use html::html_text;
pub use page::{Block, Figure, MARK, Page, Table};
