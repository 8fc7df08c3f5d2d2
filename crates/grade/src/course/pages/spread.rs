//! The bar chart of a class's marks.

use gpusort_page::Figure;
use std::fmt::Write;

const BARS: usize = 11;
const BAR_WIDTH: usize = 58;
const TALLEST: usize = 130;

/// `shares` are of the full marks. Each tenth has a bar, and so have full marks.
pub fn figure(shares: &[f64]) -> Figure {
    let mut counts = [0; BARS];
    shares.iter().for_each(|share| counts[((share * 10.0 + 1e-9) as usize).min(BARS - 1)] += 1);
    let (most, floor) = (counts.into_iter().max().unwrap_or(0).max(1), TALLEST + 30);
    let (width, height) = (BARS * BAR_WIDTH + 20, floor + 50);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-size="13" text-anchor="middle" fill="currentColor">"#
    );
    for (index, count) in counts.into_iter().enumerate() {
        let (left, tall) = (10 + index * BAR_WIDTH, (count * TALLEST).div_ceil(most));
        let label = if index + 1 < BARS {
            format!("{}–{}", 10 * index, 10 * index + 9)
        } else {
            "100".into()
        };
        let (middle, top) = (left + BAR_WIDTH / 2, floor - tall);
        let _ = write!(
            svg,
            r##"<rect x="{}" y="{top}" width="{}" height="{}" fill="#3b78b8"/><text x="{middle}" y="{}">{count}</text><text x="{middle}" y="{}">{label}</text>"##,
            left + 3,
            BAR_WIDTH - 6,
            tall + 1,
            top - 6,
            floor + 19
        );
    }
    let _ = write!(
        svg,
        r#"<text x="{}" y="{}">students, by percent of the full marks</text></svg>"#,
        width / 2,
        floor + 40
    );
    Figure { name: String::new(), title: "The spread of marks".into(), svg, narrow: None }
}
