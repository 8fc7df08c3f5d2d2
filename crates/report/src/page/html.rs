//! Setting a page as one HTML file, with no script and nothing to fetch.

use super::{Block, MARK, TITLE};
use crate::table::Rows;
use gpusort_files::escape::markup;

pub fn page(blocks: &[Block]) -> String {
    format!(
        "<!DOCTYPE html>\n{MARK}\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{TITLE}</title>\n<style>\n{}</style>\n</head>\n<body>\n<main>\n{}</main>\n</body>\n</html>\n",
        include_str!("style.css"),
        set(blocks)
    )
}

fn set(blocks: &[Block]) -> String {
    let texts = blocks.iter().map(|block| match block {
        Block::Heading(level, text) => element(&format!("h{level}"), text),
        Block::Paragraph(text) => element("p", text),
        Block::List(items) => {
            format!("<ul>{}</ul>", items.iter().map(|item| element("li", item)).collect::<String>())
        }
        Block::Table(rows) => table(rows),
        Block::Figure(figure) => {
            format!(
                "<figure role=\"img\" aria-label=\"{}\">{}</figure>",
                markup(&figure.title),
                figure.svg
            )
        }
        Block::Command(command) => element("pre", command),
        Block::Folded(summary, inner) => {
            format!("<details>{}\n{}</details>", element("summary", summary), set(inner))
        }
    });
    texts.map(|text| text + "\n").collect()
}

fn table(table: &Rows) -> String {
    let row = |tag: &str, cells: &[String]| {
        let cells = cells.iter().enumerate().map(|(index, cell)| {
            let class = if index < table.word_columns { "" } else { " class=\"n\"" };
            format!("<{tag}{class}>{}</{tag}>", markup(cell))
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let body = |rows: &[Vec<String>]| {
        format!("<tbody>{}</tbody>", rows.iter().map(|cells| row("td", cells)).collect::<String>())
    };
    let bodies: String = table.rows.split(Vec::is_empty).map(body).collect();
    format!(
        "<div class=\"wide\"><table><thead>{}</thead>{bodies}</table></div>",
        row("th", &table.header)
    )
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", markup(text))
}
