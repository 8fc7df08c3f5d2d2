//! Small pieces of text that every output shares.

/// Rounded as marks are.
pub fn rounded(marks: f64) -> f64 {
    (marks * 100.0).round() / 100.0 + 0.0
}

/// A score as every file has it: with no more decimals than it needs, and empty for none.
pub fn number(score: Option<f64>) -> String {
    score.map_or(String::new(), |score| rounded(score).to_string())
}

/// Such as `1 day` or `3 days`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, and the number of the rest.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const SHOWN: usize = 12;
    let names = Vec::from_iter(names);
    let rest = if names.len() > SHOWN {
        format!(" and {} more", names.len() - SHOWN)
    } else {
        String::new()
    };
    let between = if names.iter().any(|name| name.contains(',')) { "; " } else { ", " };
    (!names.is_empty()).then(|| names[..names.len().min(SHOWN)].join(between) + &rest)
}

/// With a capital and a full stop.
pub fn sentence(clause: impl ToString) -> String {
    let text = clause.to_string();
    let mut letters = text.trim_end_matches('.').chars();
    String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)) + "."
}

/// A name that is safe in a path and in a link.
pub fn file_stem(name: &str) -> String {
    const LONGEST: usize = 50;
    let safe = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    let stem = String::from_iter(name.chars().map(safe).take(LONGEST));
    if stem.starts_with(char::is_alphanumeric) { stem } else { format!("student{stem}") }
}
