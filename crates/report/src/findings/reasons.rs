//! Why one measured sort beats another.

use super::differences::fewer_and_more;
use super::speed::is_in_order;
use crate::group::{Group, Line, theory};
use crate::limit::LAUNCH_MS;
use crate::lists::{grouped, in_words};
use crate::units::significant;
use gpusort_core::Family;
use gpusort_measure::format_size;

/// The lengths at which `radix` is a sample sort, with or without values. See `docs/radix.md`.
const SAMPLE_SORTED: std::ops::RangeInclusive<usize> = (1 << 15)..=(1 << 28);

/// It is said only where `radix` was a sample sort, and won at the largest such length.
pub fn radix_over_cub(group: &Group, names_input: bool) -> Option<String> {
    let (radix, cub) = (group.line("radix")?, group.line("cub-radix")?);
    let point =
        radix.points.iter().rfind(|it| SAMPLE_SORTED.contains(&it.n) && cub.at(it.n).is_some())?;
    let cell = point.cell;
    let bits = cell.bits.map_or(cell.key.bits(), |bits| bits.end.saturating_sub(bits.start));
    let is_sample_sort = bits > 24 && cell.segment_length.is_none() && !is_in_order(group);
    let keys = if names_input { group.title() } else { "keys".into() };
    let counted = lead(radix, cub).filter(|lead| SAMPLE_SORTED.contains(&lead.n));
    let counted = counted
        .map(|lead| format!(" At {} {keys}, radix {}.", format_size(lead.n), lead.reasons[0]));
    (is_sample_sort && point.beats(&cub.at(point.n)?)).then(|| {
        format!(
            "Why radix beats cub-radix: on keys of {bits} bits it is a sample sort. It splits the keys into small buckets and sorts \
             each bucket on the chip, so it moves each key only two or three times. CUB moves it {} times, once for every 8 bits.{}",
            bits.div_ceil(8),
            counted.unwrap_or_default()
        )
    })
}

/// Why the best of each family of our GPU sorts beats the next family's, and then why each sort beats the next in
/// its family.
pub fn why(group: &Group) -> Vec<String> {
    let is_ours = |line: &&Line| !line.counts.is_empty() && line.sort.family != Family::Peer;
    let mut lines: Vec<&Line> = group.sorts().filter(is_ours).collect();
    let end = |line: &Line| line.points.last().map_or((0, 0.0), |last| (last.n, last.time.median));
    lines.sort_by(|a, b| end(b).0.cmp(&end(a).0).then(end(a).1.total_cmp(&end(b).1)));
    let families = grouped(lines, |line| line.sort.family);
    let best = Vec::from_iter(families.iter().map(|family| family[0]));
    let pairs = [&best].into_iter().chain(&families).flat_map(|lines| lines.windows(2));
    pairs.filter_map(|pair| why_faster(pair[0], pair[1])).collect()
}

fn why_faster(quick: &Line, slow: &Line) -> Option<String> {
    let Lead { n, times, reasons } = lead(quick, slow)?;
    let growths = theory(quick.sort)
        .zip(theory(slow.sort))
        .filter(|(own, other)| own.work(n) < other.work(n));
    let growth = growths
        .map(|(own, other)| format!(" Its work grows as {own}, and the other's as {other}."));
    Some(format!(
        "Why {} beats {}: at {} keys it is {} times as fast, since it {}.{}",
        quick.sort.name,
        slow.sort.name,
        format_size(n),
        significant(times),
        in_words(&reasons),
        growth.unwrap_or_default()
    ))
}

/// One sort's win over another, at the longest input on which both were timed and counted.
struct Lead {
    n: usize,
    times: f64,
    /// At least one.
    reasons: Vec<String>,
}

fn lead(quick: &Line, slow: &Line) -> Option<Lead> {
    let mut own = quick.counts.iter().rev();
    let (&(point, mut few), &(other, many)) =
        own.find_map(|own| Some((own, slow.counts.iter().find(|other| other.0.n == own.0.n)?)))?;
    // Launches are no reason unless they make up a fair part of the gap.
    let saved = many.launches.saturating_sub(few.launches) as f64 * LAUNCH_MS;
    if saved < (other.time.median - point.time.median) / 4.0 {
        few.launches = many.launches;
    }
    let [less, _] = fewer_and_more(few, many, point.n);
    (!less.is_empty() && point.beats(&other)).then(|| Lead {
        n: point.n,
        times: other.time.median / point.time.median,
        reasons: less,
    })
}
