//! Logarithmic axes. plotters' own can leave a short axis without labels, and hang on an empty one.

use gpusort_measure::format_size;

/// Keeps markers off the frame.
const INSET: f64 = 16.0;

/// Pixels between labels.
const LABEL_GAP: i32 = 12;
const LINE_GAP: i32 = 30;

pub struct LogAxis {
    /// The logarithms of the values at the two ends.
    ends: (f64, f64),
    pixels: i32,
    /// Offsets from the low end, with their labels.
    pub ticks: Vec<(i32, String)>,
}

impl LogAxis {
    fn spanning(low: f64, high: f64, pixels: i32) -> Self {
        let (low, high) = (low.ln(), high.ln());
        let ends = if high > low { (low, high) } else { (low - 1.0, high + 1.0) };
        Self { ends, pixels, ticks: Vec::new() }
    }

    pub fn offset(&self, value: f64) -> i32 {
        let share = (value.ln() - self.ends.0) / (self.ends.1 - self.ends.0);
        (INSET + share * (f64::from(self.pixels) - 2.0 * INSET)).round() as i32
    }

    /// Labels the sizes that were measured, as many as fit.
    pub fn of_sizes(
        sizes: impl Iterator<Item = usize>,
        pixels: i32,
        width: impl Fn(&str) -> i32,
    ) -> Option<Self> {
        let sizes: std::collections::BTreeSet<usize> = sizes.collect();
        let mut axis = Self::spanning(*sizes.first()? as f64, *sizes.last()? as f64, pixels);
        let labels: Vec<(i32, String)> =
            sizes.into_iter().map(|size| (axis.offset(size as f64), format_size(size))).collect();
        // One spacing for all keeps the labelled sizes regular.
        let spacing = labels.iter().map(|(_, label)| width(label)).max()? + LABEL_GAP;
        for (offset, label) in labels {
            if axis.ticks.last().is_none_or(|last| offset - last.0 >= spacing) {
                axis.ticks.push((offset, label));
            }
        }
        Some(axis)
    }

    /// Runs from one round value to another, with the finest round steps that fit.
    pub fn of_values(
        values: impl Iterator<Item = f64>,
        pixels: i32,
        label: fn(f64) -> String,
    ) -> Option<Self> {
        const WITHIN_DECADE: [&[f64]; 5] = [
            &[1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0],
            &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
            &[1.0, 2.0, 5.0],
            &[1.0, 3.0],
            &[1.0],
        ];
        let (low, high) =
            values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let decades = low.log10().floor() as i32 - 1..=high.log10().ceil() as i32 + 1;
        let choices = WITHIN_DECADE
            .into_iter()
            .map(|steps| (steps, 1))
            .chain((2..100).map(|stride| (&[1.0][..], stride)));
        choices.into_iter().find_map(|(steps, stride)| {
            let decades = (*decades.start()..decades.end() + stride).step_by(stride as usize);
            let round: Vec<f64> = decades
                .flat_map(|decade| steps.iter().map(move |step| step * 10f64.powi(decade)))
                .collect();
            let (first, last) = (
                round.iter().rposition(|&tick| tick <= low)?,
                round.iter().position(|&tick| tick >= high)?,
            );
            // A short axis shows a round value beyond each end; a long one wastes no room on that.
            let mut axis = if steps.len() > 3 {
                Self::spanning(round[first], round[last], pixels)
            } else {
                Self::spanning(low, high, pixels)
            };
            let ticks = round[first..=last].iter().map(|&tick| (axis.offset(tick), label(tick)));
            axis.ticks = ticks.filter(|(offset, _)| (0..=pixels).contains(offset)).collect();
            axis.ticks.windows(2).all(|pair| pair[1].0 - pair[0].0 >= LINE_GAP).then_some(axis)
        })
    }
}
