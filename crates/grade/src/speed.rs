//! Timing a submission beside the reference sort, and the marks for it.

use crate::Assignment;
use crate::assignment::Speed;
use crate::child::{Job, Work, wire::Mode};
use crate::clocks::undisturbed_time;
use crate::examiner::Examiner;
use crate::fault::Stop;
use crate::input::{Case, Input};
use crate::sandbox::Process;
use std::time::Duration;

/// It includes building a peer.
const REFERENCE_TIME: Duration = Duration::from_secs(600);

/// Each run has keys that nobody has seen, and is checked.
pub fn time_submission(examiner: &mut Examiner, speed: &Speed, lag: f64) -> Result<f64, Stop> {
    undisturbed_time(|| {
        let case = Case {
            len: speed.size.0[0],
            pattern: speed.distribution,
            seed: crate::fresh_seed(),
            ..Case::default()
        };
        let clocks = examiner.attempt(&Input::generate(examiner.assignment, case), Mode::Measured);
        clocks.map(|clocks| clocks.seconds(lag)).map_err(|miss| miss.stop)
    })
}

pub fn time_reference(assignment: &Assignment) -> Result<f64, Stop> {
    let job = Job { work: Work::TimeReference { assignment: assignment.to_toml() }, sandbox: None };
    let mut process = Process::start(job.command(".".as_ref(), &[])?)?;
    process.wait(REFERENCE_TIME)?;
    let printed = process.take_printed();
    let seconds = printed.lines().last().and_then(|line| line.parse().ok());
    seconds.ok_or_else(|| Stop::Machine(format!("the reference sort gave no time: {printed}")))
}

impl Speed {
    /// Between the two ends, each doubling of the time costs the same.
    pub fn marks(&self, ratio: f64) -> f64 {
        let share =
            (self.no_marks_past / ratio).ln() / (self.no_marks_past / self.full_marks_within).ln();
        (self.weight * share.clamp(0.0, 1.0) * 100.0).round() / 100.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_fall_evenly_between_the_ends() {
        let speed = Assignment::preset(gpusort_foreign::Entry::U32).speed.unwrap();
        assert_eq!(
            [0.1, 2.0, 10.0, 50.0, 900.0].map(|ratio| speed.marks(ratio)),
            [20.0, 20.0, 10.0, 0.0, 0.0]
        );
    }
}
