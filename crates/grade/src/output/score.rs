//! Writing a score.

/// A score as every file has it: with no more decimals than it needs, and empty for none.
pub fn number(score: Option<f64>) -> String {
    score.map_or(String::new(), |score| ((score * 100.0).round() / 100.0 + 0.0).to_string())
}
