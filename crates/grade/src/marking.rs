//! Taking one submission through its tests and its timing.

use crate::assignment::Test;
use crate::build::{Built, guess_entry};
use crate::context::Context;
use crate::control::Control;
use crate::diagnosis::diagnose;
use crate::examiner::{Examiner, Miss};
use crate::fault::{Fault, Kind, Stop};
use crate::grade::Mark;
use crate::input::{Case, Input};
use crate::speed::{time_reference, time_submission};
use crate::{Assignment, Grade, Submission};

/// The test and case, unless the user gave the keys; the input; and what came of it.
type Failure<'a> = (Option<(&'a str, Case)>, Input, Miss);

pub struct Marking<'a> {
    context: &'a Context,
    pub assignment: Assignment,
    grade: Grade,
    /// Whether grading again may go better.
    pub machine_failed: bool,
}

impl<'a> Marking<'a> {
    pub fn new(context: &'a Context, submission: &Submission) -> Self {
        let mut assignment = context
            .assignment
            .clone()
            .unwrap_or_else(|| Assignment::preset(guess_entry(submission)));
        if let Some(name) = &context.options.test {
            assignment
                .tests
                .iter_mut()
                .filter(|test| test.name == *name)
                .for_each(|test| test.hidden = false);
        }
        // Nothing that is shown may come from a process that has seen a hidden input.
        assignment.tests.sort_by_key(|test| test.hidden);
        let own_files = match Vec::from_iter(submission.files.keys())[..] {
            [only] => vec![if only.starts_with('-') { format!("./{only}") } else { only.clone() }],
            _ => vec![".".into(), "--one-student".into()],
        };
        let grade = Grade {
            student: submission.student.clone(),
            assignment: assignment.name.clone(),
            device: context.setup.device_name().into(),
            command: [
                vec!["compare".into(), "grade".into()],
                own_files,
                vec!["--assignment".into(), assignment.argument.clone()],
            ]
            .concat(),
            refusal: None,
            ungraded: None,
            tests: Vec::new(),
            speed: None,
            times: None,
            diagnosis: None,
            remarks: Vec::new(),
            reports: Vec::new(),
        };
        Self { context, assignment, grade, machine_failed: false }
    }

    pub fn mark(&mut self, built: Result<Built, Stop>) -> Grade {
        let (context, assignment) = (self.context, self.assignment.clone());
        let is_chosen = |test: &&Test| {
            context.options.keys.is_none()
                && context.options.test.as_ref().is_none_or(|name| *name == test.name)
        };
        let tests: Vec<&Test> = assignment.tests.iter().filter(is_chosen).collect();
        let first_hidden = tests.iter().take_while(|test| !test.hidden).count();
        let blank = |(index, test): (usize, &&Test)| match test.hidden {
            true => Mark {
                is_hidden: true,
                ..Mark::new(&format!("hidden test {}", index - first_hidden + 1), test.weight)
            },
            false => Mark::new(&test.name, test.weight),
        };
        self.grade.tests = tests.iter().enumerate().map(blank).collect();
        self.grade.tests.extend(context.options.keys.as_ref().map(|_| Mark::new("your keys", 1.0)));
        self.grade.speed =
            assignment.speed.as_ref().filter(|_| !context.is_partial()).map(|speed| match context
                .setup
                .gpu()
            {
                Some(_) => Mark {
                    score: Some(0.0),
                    note: "timed only when every test passes".into(),
                    ..Mark::new("speed", speed.weight)
                },
                None => Mark { note: "it needs a GPU".into(), ..Mark::new("speed", speed.weight) },
            });

        let outcome = match built {
            Ok(built) => self.run(&built, &assignment, &tests),
            Err(Stop::Fault(fault)) => self.refuse(fault),
            Err(stop) => Err(stop),
        };
        if let Err(stop) = outcome {
            self.machine_failed = matches!(stop, Stop::Machine(_));
            self.grade.ungraded = Some(stop.to_string());
        }
        self.grade.clone()
    }

    fn refuse(&mut self, fault: Fault) -> Result<(), Stop> {
        if fault.kind == Kind::DidNotCompile {
            Control::build(&self.context.setup, Some(&self.assignment)).map_err(Stop::Machine)?;
        }
        self.grade
            .tests
            .iter_mut()
            .for_each(|mark| (mark.score, mark.note) = (Some(0.0), "not run".into()));
        self.grade.refusal = Some(fault);
        Ok(())
    }

    fn run(&mut self, built: &Built, assignment: &Assignment, tests: &[&Test]) -> Result<(), Stop> {
        let (context, setup) = (self.context, &self.context.setup);
        let mut examiner = Examiner::new(setup, built, assignment);
        if let Some(keys) = &context.options.keys {
            let input = Input::parse(assignment.entry, keys).map_err(Stop::Unclear)?;
            let failure = examiner.confirm(&input).err().map(|miss| (None, input, miss));
            return self.record(0, &mut examiner, failure, "right".into());
        }
        let mut too_large = None;
        for (index, test) in tests.iter().enumerate() {
            let (mut run, mut failure) = (Vec::new(), None);
            let mut cases = test.cases(examiner.most_keys()).into_iter();
            while let Some(case) = cases.next() {
                let input = Input::generate(assignment, case);
                match examiner.confirm(&input) {
                    Err(Miss { stop: Stop::TooLong(_), .. }) => {
                        let shorter = examiner.affordable(case.len).filter(|_| !run.is_empty());
                        cases = Vec::from_iter(shorter.map(|len| Case { len, ..case })).into_iter();
                        continue;
                    }
                    outcome => {
                        failure = outcome.err().map(|miss| (Some((&*test.name, case)), input, miss))
                    }
                }
                run.push(case.len);
                if failure.is_some() {
                    break;
                }
            }
            let Some(&largest) = run.last() else {
                let reason = format!(
                    "{} has only sizes above the {} keys that the emulator runs of this sort",
                    self.grade.tests[index].name,
                    examiner.most_keys()
                );
                too_large = Some(Stop::NeedsGpu(reason));
                continue;
            };
            let cut = if test.sizes.0.last() == Some(&largest) {
                ""
            } else {
                "; its larger sizes need a GPU"
            };
            let note = if test.hidden {
                "right".into()
            } else {
                format!("right in {} runs of up to {largest} keys{cut}", run.len())
            };
            self.record(index, &mut examiner, failure, note)?;
        }
        too_large.map_or(Ok(()), Err)?;

        examiner.rest();
        if self.grade.fault_names().is_empty() {
            self.time(&mut examiner)?;
        }
        if let Some(sanitizer) = &context.sanitizer {
            examiner.rest();
            let failed =
                |stop: Stop| vec![("compute-sanitizer".into(), format!("could not run: {stop}"))];
            self.grade.reports = sanitizer.reports(setup, built, assignment).unwrap_or_else(failed);
        }
        Ok(())
    }

    /// Enters a test's outcome. `note` is for a pass.
    fn record(
        &mut self,
        index: usize,
        examiner: &mut Examiner,
        failure: Option<Failure>,
        note: String,
    ) -> Result<(), Stop> {
        let mark = &mut self.grade.tests[index];
        // A finding names a thread or an address, which may carry a hidden input.
        if !mark.is_hidden {
            self.grade.remarks = examiner.remarks();
        }
        let Some((origin, input, miss)) = failure else {
            (mark.score, mark.note) = (Some(mark.weight), note);
            return Ok(());
        };
        // Any text may be the submission's own, and so may carry the input.
        let fault = match miss.stop.clone() {
            Stop::Fault(fault) if mark.is_hidden => fault.kind.because(""),
            Stop::Fault(fault) => fault,
            Stop::NeedsGpu(_) if mark.is_hidden => {
                return Err(Stop::NeedsGpu(format!("the emulator cannot judge {}", mark.name)));
            }
            stop => return Err(stop),
        };
        examiner.rest();
        self.context.control.run(&self.context.setup).map_err(Stop::Machine)?;
        (mark.score, mark.fault) = (Some(0.0), Some(fault));
        if !mark.is_hidden {
            mark.note = origin.map_or(String::new(), |(_, case)| {
                format!("n = {}, {}", case.len, String::from(case.pattern))
            });
            if self.grade.diagnosis.is_none() {
                self.grade.diagnosis = diagnose(examiner, origin, input, miss);
                examiner.rest();
            }
        }
        Ok(())
    }

    fn time(&mut self, examiner: &mut Examiner) -> Result<(), Stop> {
        let (Some(speed), Some(mark @ Mark { score: Some(_), .. })) =
            (&self.assignment.speed, &mut self.grade.speed)
        else {
            return Ok(());
        };
        let reference = time_reference(&self.assignment)?;
        match time_submission(examiner, speed, self.context.lag) {
            Ok(seconds) => {
                let (ratio, len, name) = (seconds / reference, speed.size.0[0], &speed.reference);
                (mark.score, self.grade.times) =
                    (Some(speed.marks(ratio)), Some([seconds, reference]));
                mark.note = format!(
                    "{:.3} ms for {len} keys, {ratio:.2} times the time of {name}; full marks within {} times, none past {}",
                    seconds * 1e3,
                    speed.full_marks_within,
                    speed.no_marks_past
                );
            }
            Err(Stop::Fault(fault)) => {
                self.context.control.run(&self.context.setup).map_err(Stop::Machine)?;
                (mark.fault, mark.note) = (Some(fault), format!("n = {}", speed.size.0[0]));
            }
            Err(stop) => return Err(stop),
        }
        Ok(())
    }
}
