//! Taking one submission through its tests and its timing.

use crate::assignment::Test;
use crate::build::{Built, build, guess_entry};
use crate::context::Context;
use crate::control::Control;
use crate::diagnosis::diagnose;
use crate::examiner::{Examiner, Miss};
use crate::fault::{Fault, Kind, Stop};
use crate::grade::{Mark, Remark};
use crate::input::{Case, Input};
use crate::speed::{time_reference, time_submission};
use crate::{Assignment, Grade, Submission, evidence, likeness};

const MOST_WASTES: usize = 3;

/// The test and case, unless the user gave the keys; the input; and what came of it.
type Failure<'a> = (Option<(&'a str, Case)>, Input, Miss);

/// A submission as it is built for the device, and for the witness if there is one.
pub struct Builds {
    own: Result<Built, Stop>,
    witnessed: Option<Built>,
}

pub struct Marking<'a> {
    context: &'a Context,
    submission: &'a Submission,
    assignment: Assignment,
    grade: Grade,
    /// Whether grading again may go better.
    pub machine_failed: bool,
}

impl<'a> Marking<'a> {
    pub fn new(context: &'a Context, submission: &'a Submission) -> Self {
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
        let own_files = match &submission.own_names[..] {
            [only] if submission.files.len() == 1 && crate::class::is_cuda(only) => {
                vec![if only.starts_with('-') { format!("./{only}") } else { only.clone() }]
            }
            _ => vec![".".into(), "--one-student".into()],
        };
        let grade = Grade {
            student: submission.student.clone(),
            assignment: assignment.name.clone(),
            device: context.setup.device_name().into(),
            command: [
                vec![crate::command_name().into(), "grade".into()],
                own_files,
                vec!["--assignment".into(), assignment.argument.clone()],
            ]
            .concat(),
            ..Grade::default()
        };
        Self { context, submission, assignment, grade, machine_failed: false }
    }

    /// This is most of the CPU's work, and needs no GPU.
    pub fn build(&self) -> Builds {
        let own = build(&self.context.setup, &self.assignment, self.submission);
        let witness = self.context.witness.as_ref().filter(|_| own.is_ok());
        Builds {
            witnessed: witness
                .and_then(|setup| build(setup, &self.assignment, self.submission).ok()),
            own,
        }
    }

    /// Of a grade from an emulator that is `being_settled`, every mark stands but those that are provisional.
    pub fn mark(&mut self, builds: Builds, being_settled: Option<&Grade>) -> Grade {
        let (context, assignment) = (self.context, self.assignment.clone());
        let is_chosen = |test: &&Test| {
            context.options.keys.is_none()
                && context.options.test.as_ref().is_none_or(|name| *name == test.name)
        };
        let tests: Vec<&Test> = assignment.all_tests().filter(is_chosen).collect();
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

        if let Some(earlier) = being_settled {
            let (device, speed) = (self.grade.device.clone(), self.grade.speed.take());
            self.grade =
                Grade { device, speed, student: self.grade.student.clone(), ..earlier.clone() };
            self.grade
                .tests
                .iter_mut()
                .filter(|mark| mark.is_provisional)
                .for_each(|mark| (mark.score, mark.is_provisional) = (None, false));
        }

        let outcome = match builds.own {
            _ if self.grade.refusal.is_some() => Ok(()),
            Ok(built) => self.run(&built, builds.witnessed.as_ref(), &assignment, &tests),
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

    fn run(
        &mut self,
        built: &Built,
        witnessed: Option<&Built>,
        assignment: &Assignment,
        tests: &[&Test],
    ) -> Result<(), Stop> {
        let (context, setup) = (self.context, &self.context.setup);
        let mut examiner = Examiner::new(setup, built, assignment);
        if let Some(keys) = &context.options.keys {
            let variants = 0..assignment.parts[0].variants.len();
            let inputs = variants
                .map(|variant| Input::parse(assignment, variant, keys).map_err(Stop::Unclear));
            let mut inputs = inputs.collect::<Result<Vec<_>, _>>()?.into_iter();
            let failure = inputs
                .find_map(|input| examiner.confirm(&input).err().map(|miss| (None, input, miss)));
            return self.record(0, &mut examiner, failure, "right".into());
        }
        let tested = self.test(&mut examiner, built, tests);
        examiner.rest();
        let witness = context
            .witness
            .as_ref()
            .zip(witnessed)
            .or(setup.gpu().is_none().then_some((setup, built)));
        if let Some((setup, built)) =
            witness.filter(|_| !context.is_partial() && self.grade.evidence.is_empty())
        {
            self.witness(&mut Examiner::new(setup, built, assignment), tests)?;
            let all = likeness::kernel_digests(&std::fs::read(built.library())?);
            self.grade.kernels = &all - &context.skeleton_kernels;
        }
        tested?;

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

    /// Runs each test that has no score yet.
    fn test(
        &mut self,
        examiner: &mut Examiner,
        built: &Built,
        tests: &[&Test],
    ) -> Result<(), Stop> {
        let (assignment, mut too_large) = (examiner.assignment, None);
        for (index, test) in tests.iter().enumerate() {
            let mark = &mut self.grade.tests[index];
            if mark.score.is_none() && !built.has(test.part) {
                let fault = Kind::NoEntry
                    .because(format!("it must define {}", assignment.parts[test.part].signature()));
                (mark.score, mark.fault) = (Some(0.0), Some(fault));
            }
            if mark.score.is_some() {
                continue;
            }
            let (mut run, mut failure) = (Vec::new(), None);
            let mut cases = test.cases(assignment, examiner.most_keys()).into_iter();
            while let Some(case) = cases.next() {
                let input = Input::generate(assignment, case);
                match examiner.confirm(&input) {
                    Err(Miss { stop: Stop::TooLong(_), .. }) => {
                        let shorter = examiner
                            .affordable(case.len)
                            .filter(|&len| !run.is_empty() && assignment.allows(test.part, len));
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
                // One that hangs on fewer keys would hardly do better here.
                let mut faults = self.grade.tests.iter().filter_map(|mark| mark.fault.as_ref());
                if faults.any(|fault| fault.kind == Kind::TimedOut) {
                    let mark = &mut self.grade.tests[index];
                    (mark.score, mark.is_provisional) = (Some(0.0), true);
                    mark.note = "provisional: it takes the emulator too long, and an earlier test timed out".into();
                    continue;
                }
                let reason = format!(
                    "{} has only sizes above the {} keys that the emulator runs of this sort",
                    self.grade.tests[index].name,
                    examiner.most_keys()
                );
                too_large = Some(Stop::NeedsGpu(reason));
                continue;
            };
            self.grade.tests[index].is_provisional =
                failure.is_none() && test.sizes.0.last() != Some(&largest);
            let note = if test.hidden {
                "right".into()
            } else {
                format!("right in {} runs of up to {largest} keys", run.len())
            };
            self.record(index, examiner, failure, note)?;
        }
        too_large.map_or(Ok(()), Err)
    }

    /// Gathers the evidence on each part that passed a test, and holds it to the assignment's requirement.
    fn witness(&mut self, examiner: &mut Examiner, tests: &[&Test]) -> Result<(), Stop> {
        let assignment = examiner.assignment;
        for (index, part) in assignment.parts.iter().enumerate() {
            let own = || (0..tests.len()).filter(|&at| tests[at].part == index);
            let has_passed = |&at: &usize| {
                !tests[at].hidden
                    && self.grade.tests[at].score.is_some()
                    && self.grade.tests[at].fault.is_none()
            };
            let passed = own().filter(has_passed).filter_map(|at| {
                Some((tests[at].cases(assignment, usize::MAX).pop()?, &tests[at].sizes.0[..]))
            });
            let Some((evidence, wastes)) = evidence::gather(examiner, &Vec::from_iter(passed))
            else {
                continue;
            };
            let most_keys = examiner.most_keys();
            let unfaulted =
                own().filter(|&at| assignment.parallel && self.grade.tests[at].fault.is_none());
            let longest = |at: usize| {
                let cases = tests[at].cases(assignment, usize::MAX).into_iter();
                Some((at, cases.max_by_key(|case| (case.len <= most_keys, case.len))?))
            };
            let (places, mut cases): (Vec<_>, Vec<_>) = unfaulted.filter_map(longest).unzip();
            cases.iter_mut().for_each(|case| case.len = case.len.min(most_keys));
            for (at, objection) in places.into_iter().zip(evidence.objections(examiner, &cases)?) {
                let mark = &mut self.grade.tests[at];
                if let Some(fault) = objection {
                    // The size of a hidden test stays hidden.
                    let fault = Some(if mark.is_hidden { fault.kind.because("") } else { fault });
                    *mark = Mark {
                        score: Some(0.0),
                        fault,
                        is_hidden: mark.is_hidden,
                        ..Mark::new(&mark.name, mark.weight)
                    };
                }
            }
            if self.grade.evidence.is_empty() {
                let remark = |waste: &gpusort_ptx::Waste| Remark {
                    text: format!("{waste} {}", waste.cause.advice()),
                    source: self.submission.around(&waste.line),
                };
                self.grade.wastes = wastes.iter().take(MOST_WASTES).map(remark).collect();
            }
            self.grade.evidence.push((part.function_name().into(), evidence));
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
        if !mark.is_hidden && self.context.setup.gpu().is_none() {
            let remark = |(text, line): (_, Option<_>)| Remark {
                text,
                source: line.map(|line| self.submission.around(&line)).unwrap_or_default(),
            };
            self.grade.remarks = examiner.remarks().into_iter().map(remark).collect();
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
                let arguments = examiner.assignment.parts[case.callee.part].variants
                    [case.callee.variant]
                    .describe();
                format!("n = {}, {}, {arguments}", case.len, String::from(case.pattern))
                    .trim_end_matches([',', ' '])
                    .into()
            });
            if self.grade.diagnosis.is_none() {
                self.grade.diagnosis = diagnose(examiner, origin, input, miss);
                let line = self.grade.diagnosis.as_ref().and_then(|it| it.fault.line.as_ref());
                self.grade.faulty_source =
                    line.map(|line| self.submission.around(line)).unwrap_or_default();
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
