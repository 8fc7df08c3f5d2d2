//! Setting a page as Markdown.

use crate::{Block, MARK, Page, Table, html_text};
use gpusort_files::escape::printable;

impl Page<'_> {
    /// The whole file. It links to its figures' files.
    pub fn markdown(&self) -> String {
        format!("{MARK}\n\n# {}\n\n{}\n", escaped(&self.title), set(&self.blocks))
    }
}

fn set(blocks: &[Block]) -> String {
    let texts = blocks.iter().map(|block| match block {
        Block::Heading(text) => format!("## {}", escaped(text)),
        Block::Subheading(text) => format!("### {}", escaped(text)),
        Block::Paragraph(text) | Block::Note(text) => escaped(text),
        Block::List(items) => {
            items.iter().map(|item| format!("- {}", escaped(item))).collect::<Vec<_>>().join("\n")
        }
        Block::Table(rows) => table(rows),
        Block::Figure(figure) => format!("![{}]({})", escaped(&figure.title), figure.name),
        // Unlike a fence, an indent cannot be closed by what it holds.
        Block::Code(text) => text
            .lines()
            .map(|line| format!("    {}", printable(line)))
            .collect::<Vec<_>>()
            .join("\n"),
        Block::Folded(summary, inner) => {
            format!(
                "<details><summary>{}</summary>\n\n{}\n\n</details>",
                html_text(&printable(summary)).replace('[', "&#91;"),
                set(inner)
            )
        }
    });
    texts.collect::<Vec<_>>().join("\n\n")
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let row = |cells: &Vec<String>| {
        let stress = if table.is_title(cells) { "**" } else { "" };
        line(cells.iter().map(|cell| format!("{stress}{}{stress}", escaped(cell))).collect())
    };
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
