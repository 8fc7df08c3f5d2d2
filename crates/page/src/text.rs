//! Setting a page as plain text, for a terminal.

use crate::{Block, Page, Table};
use comfy_table::{CellAlignment, presets};
use gpusort_files::escape::{printable, printable_lines};

impl Page<'_> {
    /// Its text, in which a figure is only named.
    pub fn text(&self) -> String {
        printable_lines(&format!("{}\n\n{}\n", self.title, blocks(&self.blocks)))
    }
}

fn blocks(list: &[Block]) -> String {
    let prefixed = |prefix: &str, lines: &mut dyn Iterator<Item = &str>| {
        lines.map(|line| format!("{prefix}{line}")).collect::<Vec<_>>().join("\n")
    };
    let texts = list.iter().map(|block| match block {
        Block::Heading(text)
        | Block::Subheading(text)
        | Block::Paragraph(text)
        | Block::Note(text) => text.clone(),
        Block::List(items) => prefixed("- ", &mut items.iter().map(String::as_str)),
        Block::Table(table) => table.text(),
        Block::Figure(figure) => format!("{}: see {}", figure.title, figure.name),
        Block::Code(text) => prefixed("    ", &mut text.lines()),
        Block::Folded(summary, inner) => format!("{summary}\n\n{}", blocks(inner)),
    });
    texts.collect::<Vec<_>>().join("\n\n")
}

impl Table {
    /// In aligned columns, with numbers set to the right.
    pub fn text(&self) -> String {
        let cells = |row: &Vec<String>| match &row[..] {
            [] => vec![String::new()],
            cells => cells.iter().map(|text| printable(text)).collect(),
        };
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(cells(&self.header));
        table.add_rows(self.rows.iter().map(cells));
        let numbers = table.column_iter_mut().skip(self.word_columns);
        numbers.for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        table.trim_fmt()
    }
}
