//! One or more sweeps, arranged for drawing.

use crate::stored;
use gpusort_core::{Family, Place};
use gpusort_measure::Results;
use gpusort_page::Figure;
use std::borrow::Cow;

/// One file of a report.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct File {
    /// A plain file name, such as `time-u32-uniform.svg`.
    pub name: String,
    /// Its contents.
    pub text: String,
}

impl From<Figure> for File {
    fn from(figure: Figure) -> Self {
        Self { name: figure.name, text: figure.svg }
    }
}

/// What a sweep is, beside the others of its report.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The only one.
    Alone,
    /// One of several that the user laid over each other.
    Named(String),
    /// One that lacked a GPU, beside a stored one.
    Here,
    /// It came with the program, and so is of another machine.
    Stored,
}

/// One sweep of a report.
pub(crate) struct Run<'a> {
    pub origin: Origin,
    pub results: Cow<'a, Results>,
}

impl Run<'_> {
    /// `name`, and whose it is if there are several sweeps.
    pub fn labelled(&self, name: &str) -> String {
        match &self.origin {
            Origin::Alone => name.into(),
            Origin::Named(label) => format!("{name} ({label})"),
            Origin::Here => format!("{name} (this machine)"),
            Origin::Stored => format!("{name} (stored H100)"),
        }
    }

    /// A sentence about this sweep. A report says only once which of its times are stored, so this marks
    /// only the sweeps that the user named.
    pub fn credited(&self, sentence: &str) -> String {
        match &self.origin {
            Origin::Named(label) => format!("({label}) {sentence}"),
            _ => sentence.into(),
        }
    }
}

/// The plots and pages of one sweep, or of several laid over each other.
pub struct Report<'a> {
    pub(crate) runs: Vec<Run<'a>>,
    /// Whether every sweep's GPU is compared with the first sweep's CPU, in place of its own.
    pub(crate) shares_cpu: bool,
}

impl<'a> Report<'a> {
    /// The report of one sweep.
    pub fn new(results: &'a Results) -> Self {
        let run = Run { origin: Origin::Alone, results: Cow::Borrowed(results) };
        Self { runs: vec![run], shares_cpu: false }
    }

    /// Several sweeps, each with its label. Those of the same input share plots, and each speed-up
    /// is within one sweep. Equal labels get numbers.
    pub fn overlay(sweeps: impl IntoIterator<Item = (String, &'a Results)>) -> Self {
        let (labels, sweeps): (Vec<String>, Vec<_>) = sweeps.into_iter().unzip();
        let runs = labels.iter().zip(sweeps).zip(1..).map(|((label, results), number)| {
            let is_shared = labels.iter().filter(|other| *other == label).count() > 1;
            let label = if is_shared { format!("{label} {number}") } else { label.clone() };
            Run { origin: Origin::Named(label), results: Cow::Borrowed(results) }
        });
        Self { runs: runs.collect(), shares_cpu: false }
    }

    /// Takes the CPU's rows from the first sweep alone and the GPU's from the others, and compares them.
    #[must_use]
    pub fn with_cpu_of_first(mut self) -> Self {
        for (index, run) in self.runs.iter_mut().enumerate() {
            let has_gpu = run.results.machine.gpu.is_some();
            run.results.to_mut().retain(|sort, _| {
                let on_cpu =
                    sort.place == Place::Host || (sort.family == Family::Floor && !has_gpu);
                on_cpu == (index == 0)
            });
        }
        Self { shares_cpu: true, ..self }
    }

    /// If this is one sweep that lacked a GPU, shows a stored H100's times for the cells that it skipped.
    #[must_use]
    pub fn with_stored_run(mut self) -> Self {
        if let [own] = &mut self.runs[..]
            && let Some(results) = stored::stand_in(&own.results)
        {
            own.origin = Origin::Here;
            self.runs.push(Run { origin: Origin::Stored, results: Cow::Owned(results) });
            self.shares_cpu = true;
        }
        self
    }
}
