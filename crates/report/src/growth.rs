//! How time grew with the length, beside how the work does in theory.

use crate::group::Line;

/// Latency rules the short inputs, so only the longest few are fitted.
const FITTED_SIZES: usize = 4;

/// Exponents `e` of `n^e`, fitted over the same lengths.
pub struct Fit {
    pub sizes: (usize, usize),
    pub measured: f64,
    pub theoretical: f64,
}

/// None unless the lengths span a doubling.
pub fn fit(line: &Line) -> Option<Fit> {
    let last = line.points.last()?.n;
    let halfway = line.points.iter().rposition(|point| point.n <= last / 2)?;
    let points = &line.points[halfway.min(line.points.len().saturating_sub(FITTED_SIZES))..];
    let logs: Vec<f64> = points.iter().map(|point| (point.n as f64).ln()).collect();
    let mean = logs.iter().sum::<f64>() / logs.len() as f64;
    // Least squares, on the logarithms of both.
    let slope = |values: &mut dyn Iterator<Item = f64>| {
        let covariance: f64 = logs.iter().zip(values).map(|(x, y)| (x - mean) * y.ln()).sum();
        covariance / logs.iter().map(|x| (x - mean).powi(2)).sum::<f64>()
    };
    Some(Fit {
        sizes: (points[0].n, last),
        measured: slope(&mut points.iter().map(|point| point.time.median)),
        theoretical: slope(&mut points.iter().map(|point| line.sort.growth.work(point.n))),
    })
}
