//! Setting a page as Markdown.

use super::{Block, MARK};
use crate::table::Rows;
use gpusort_files::escape::{markup, printable};

pub fn page(blocks: &[Block]) -> String {
    format!("{MARK}\n\n{}\n", set(blocks))
}

fn set(blocks: &[Block]) -> String {
    let texts = blocks.iter().map(|block| match block {
        Block::Heading(level, text) => format!("{} {}", "#".repeat((*level).into()), escaped(text)),
        Block::Paragraph(text) => escaped(text),
        Block::List(items) => {
            items.iter().map(|item| format!("- {}", escaped(item))).collect::<Vec<_>>().join("\n")
        }
        Block::Table(rows) => table(rows),
        Block::Figure(figure) => format!("![{}]({})", escaped(&figure.title), figure.name),
        // Unlike a fence, an indent cannot be closed by what it holds.
        Block::Command(command) => format!("    {}", printable(command)),
        Block::Folded(summary, inner) => {
            format!(
                "<details><summary>{}</summary>\n\n{}\n\n</details>",
                markup(&printable(summary)).replace('[', "&#91;"),
                set(inner)
            )
        }
    });
    texts.collect::<Vec<_>>().join("\n\n")
}

fn table(table: &Rows) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let row = |cells: &Vec<String>| line(cells.iter().map(|cell| escaped(cell)).collect());
    let rule = (0..table.header.len())
        .map(|index| if index < table.word_columns { "---" } else { "---:" }.into());
    let body = table.rows.iter().filter(|cells| !cells.is_empty()).map(row);
    [row(&table.header), line(rule.collect())]
        .into_iter()
        .chain(body)
        .collect::<Vec<_>>()
        .join("\n")
}

fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for c in printable(text).chars() {
        match c {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => safe.extend(['\\', c]),
            _ => safe.push(c),
        }
    }
    safe
}
