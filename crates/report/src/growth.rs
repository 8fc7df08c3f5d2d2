//! How a cost grows with the length.

/// Latency rules the short inputs, so only the longest few are fitted.
const FITTED_SIZES: usize = 4;

/// The exponent `e` for which `n^e` best fits these lengths and costs, by ascending length. None unless the
/// lengths span a doubling.
pub fn exponent(points: impl Iterator<Item = (usize, f64)>) -> Option<f64> {
    let points = Vec::from_iter(points);
    let last = points.last()?.0;
    let halfway = points.iter().rposition(|point| point.0 <= last / 2)?;
    let points = &points[halfway.min(points.len().saturating_sub(FITTED_SIZES))..];
    // Least squares, on the logarithms of both.
    let logs = Vec::from_iter(points.iter().map(|&(n, cost)| ((n as f64).ln(), cost.ln())));
    let mean = logs.iter().map(|(x, _)| x).sum::<f64>() / logs.len() as f64;
    let covariance: f64 = logs.iter().map(|(x, y)| (x - mean) * y).sum();
    Some(covariance / logs.iter().map(|(x, _)| (x - mean).powi(2)).sum::<f64>())
}
