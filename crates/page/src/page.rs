//! What a page is made of.

/// Near the start of each page, so that one of ours can be told from a user's own file.
pub const MARK: &str = "<!-- Written by gpusort, which replaces this file. -->";

/// A title, and the blocks below it.
pub struct Page<'a> {
    pub title: String,
    pub blocks: Vec<Block<'a>>,
}

/// A piece of a page.
pub enum Block<'a> {
    Heading(String),
    Subheading(String),
    Paragraph(String),
    /// A paragraph in small print.
    Note(String),
    List(Vec<String>),
    Table(Table),
    Figure(&'a Figure),
    /// Lines that keep their spacing.
    Code(String),
    /// Hidden until its summary is clicked.
    Folded(String, Vec<Block<'a>>),
}

/// A drawing of ours.
pub struct Figure {
    /// The name of its own file, beside the page.
    pub name: String,
    pub title: String,
    /// It goes into the HTML as it is.
    pub svg: String,
    /// The same, laid out for a phone. The HTML shows it in place of `svg` on a narrow screen.
    pub narrow: Option<String>,
}

/// A table's text.
pub struct Table {
    pub header: Vec<String>,
    /// An empty row parts the others into groups, and a [title](Self::is_title) may start one.
    pub rows: Vec<Vec<String>>,
    /// The first columns hold words, and the rest numbers.
    pub word_columns: usize,
    /// Where each row's first cell leads, if anywhere.
    pub links: Vec<String>,
}

impl Table {
    /// A table without links.
    pub fn new(
        header: &[&str],
        word_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.iter().map(ToString::to_string).collect();
        Self { header, rows: rows.into_iter().collect(), word_columns, links: Vec::new() }
    }

    /// Whether this row is one text across several columns.
    pub(crate) fn is_title(&self, row: &[String]) -> bool {
        row.len() == 1 && self.header.len() > 1
    }
}

impl Page<'_> {
    /// A page with nothing below its title yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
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

    pub fn table(&mut self, table: Table) {
        self.blocks.push(Block::Table(table));
    }
}
