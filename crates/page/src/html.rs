//! Setting a page as one HTML file, with no script and nothing to fetch.

use crate::{Block, MARK, Page, Table};
use gpusort_files::escape::printable_lines;
use maud::{DOCTYPE, Markup, PreEscaped, html};

impl Page<'_> {
    /// The whole file.
    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE) "\n" (PreEscaped(MARK)) "\n"
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body { main { h1 { (self.title) } "\n" (blocks(&self.blocks)) } }
            }
            "\n"
        };
        printable_lines(&page.into_string())
    }
}

/// `text` as the contents of an element.
pub fn html_text(text: &str) -> String {
    html! { (printable_lines(text)) }.into_string()
}

fn blocks(list: &[Block]) -> Markup {
    html! {
        @for block in list {
            @match block {
                Block::Heading(text) => h2 { (text) },
                Block::Subheading(text) => h3 { (text) },
                Block::Paragraph(text) => p { (text) },
                Block::Note(text) => p.note { (text) },
                Block::List(items) => ul { @for item in items { li { (item) } } },
                Block::Table(rows) => (table(rows)),
                Block::Figure(figure) => {
                    figure role="img" aria-label=(figure.title) {
                        (PreEscaped(&figure.svg))
                        @if let Some(narrow) = &figure.narrow { (PreEscaped(narrow)) }
                    }
                },
                Block::Code(text) => pre { (text) },
                Block::Folded(summary, inner) => details { summary { (summary) } "\n" (blocks(inner)) },
            }
            "\n"
        }
    }
}

fn table(table: &Table) -> Markup {
    let is_number = |column: usize| (column >= table.word_columns).then_some("n");
    let mut links = table.links.iter();
    html! {
        div.wide { table {
            thead { tr {
                @for (column, cell) in table.header.iter().enumerate() {
                    th class=[is_number(column)] { (cell) }
                }
            } }
            @for group in table.rows.split(Vec::is_empty) { tbody {
                @for row in group {
                    @let link = links.next();
                    "\n"
                    tr { @for (column, cell) in row.iter().enumerate() {
                        @if table.is_title(row) {
                            th colspan=(table.header.len()) { (cell) }
                        } @else {
                            td class=[is_number(column)] {
                                @if let Some(link) = link.filter(|_| column == 0) {
                                    a href=(link) { (cell) }
                                } @else {
                                    (cell)
                                }
                            }
                        }
                    } }
                }
            } }
        } }
    }
}
