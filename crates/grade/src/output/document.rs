//! A page of plain parts, set as HTML or as text. Whatever it holds stays text.

use gpusort_files::escape::{markup, printable_lines};

pub enum Block {
    Heading(String),
    Paragraph(String),
    Code(String),
    /// The first row is the header. With `links`, each later row's first cell leads to one.
    Table {
        rows: Vec<Vec<String>>,
        links: Vec<String>,
    },
}

pub struct Document {
    pub title: String,
    pub blocks: Vec<Block>,
}

impl Document {
    pub fn new(title: String) -> Self {
        Self { title, blocks: Vec::new() }
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    /// Empty text adds nothing.
    pub fn code(&mut self, text: &str) {
        self.blocks.extend((!text.is_empty()).then(|| Block::Code(text.into())));
    }

    pub fn table(
        &mut self,
        header: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
        links: Vec<String>,
    ) {
        let header = header.iter().map(|&cell| cell.into()).collect();
        self.blocks.push(Block::Table { rows: [header].into_iter().chain(rows).collect(), links });
    }

    pub fn text(&self) -> String {
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(text) | Block::Paragraph(text) => text.clone(),
            Block::Code(text) => {
                text.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
            }
            Block::Table { rows, .. } => aligned(rows, false),
        });
        printable_lines(
            &([self.title.clone()].into_iter().chain(blocks).collect::<Vec<_>>().join("\n\n")
                + "\n"),
        )
    }

    /// One file, with no script and nothing to fetch.
    pub fn html(&self) -> String {
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(text) => format!("<h2>{}</h2>\n", markup(text)),
            Block::Paragraph(text) => format!("<p>{}</p>\n", markup(text)),
            Block::Code(text) => format!("<pre>{}</pre>\n", markup(text)),
            Block::Table { rows, links } => table(rows, links),
        });
        let (title, style, body) =
            (markup(&self.title), include_str!("style.css"), blocks.collect::<String>());
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<h1>{title}</h1>\n{body}</body>\n</html>\n"
        )
    }
}

fn table(rows: &[Vec<String>], links: &[String]) -> String {
    let lines = rows.iter().enumerate().map(|(index, cells)| {
        let (tag, link) = if index == 0 { ("th", None) } else { ("td", links.get(index - 1)) };
        let cells =
            cells.iter().enumerate().map(|(column, cell)| match link.filter(|_| column == 0) {
                Some(link) => {
                    format!("<td><a href=\"{}\">{}</a></td>", markup(link), markup(cell))
                }
                None => format!("<{tag}>{}</{tag}>", markup(cell)),
            });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    });
    format!("<div><table>\n{}</table></div>\n", lines.collect::<String>())
}

/// Rows in columns. For `numbers`, all but the first column are set to the right.
pub fn aligned(rows: &[Vec<String>], numbers: bool) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let set = |(column, cell): (usize, &String)| {
        let gap = " ".repeat(width(column) - cell.chars().count());
        if numbers && column > 0 { gap + cell } else { format!("{cell}{gap}") }
    };
    let lines = rows.iter().map(|row| {
        row.iter().enumerate().map(set).collect::<Vec<_>>().join("  ").trim_end().to_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}
