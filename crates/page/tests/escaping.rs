//! A user's text stays text in every block and every form.

use gpusort_page::{Block, Page, Table};

const HOSTILE: &str = "<script>\"&\u{1b}[2J";

fn page() -> Page<'static> {
    let text = || HOSTILE.to_owned();
    let rows = [vec![text(), text()], vec![text()]];
    let table = Table { links: vec![text()], ..Table::new(&[HOSTILE, "n"], 1, rows) };
    let inner = vec![Block::Subheading(text()), Block::List(vec![text()]), Block::Table(table)];
    let blocks = vec![
        Block::Heading(text()),
        Block::Note(text()),
        Block::Paragraph(text()),
        Block::Folded(text(), inner),
    ];
    Page { title: text(), blocks }
}

#[test]
fn no_form_lets_markup_or_a_terminal_command_through() {
    let mut with_code = page();
    with_code.code(HOSTILE);
    let html = with_code.html();
    assert_eq!(html.matches("&lt;script&gt;&quot;&amp; [2J").count(), 14);
    assert!(!html.contains("<script") && !page().markdown().contains("<script"));
    assert!(!with_code.text().contains('\u{1b}') && !with_code.markdown().contains('\u{1b}'));
}

#[test]
fn columns_line_up_by_the_width_that_text_takes() {
    let rows = [vec!["李雷".into(), "5".into()], vec!["Ann".into(), "100".into()]];
    assert_eq!(Table::new(&["name", "n"], 1, rows).text(), " name    n\n 李雷    5\n Ann   100");
}
