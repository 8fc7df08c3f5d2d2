//! Taking one submission through its tests, the evidence of what ran, and its timing.

use super::diagnosis::diagnose;
use super::follow_through::with_model_steps;
use super::grade::{Grade, Mark, Remark};
use super::testing::{self, Failure};
use super::tools::Tools;
use super::{cause, evidence, likeness, speed};
use crate::cases::{Case, Fault, Input, Kind};
use crate::machine::{Built, Control, Runner, Stop, Submission};
use crate::spec::{Assignment, Task, Test};

const MOST_WASTES: usize = 3;

/// One submission to grade.
pub struct Request<'a> {
    pub submission: &'a Submission,
    pub assignment: &'a Assignment,
    pub scope: Scope,
}

/// How much of the assignment to run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    Whole,
    /// The tests at these places among a whole grade's marks, which were provisional. Speed too, if it `is_timed`.
    Settling {
        tests: Vec<usize>,
        is_timed: bool,
    },
    /// This test alone, which is shown even if it is hidden.
    Test(String),
    /// These keys alone, separated by commas.
    Keys(String),
}

/// This is most of the CPU's work, and needs no GPU.
pub struct Builds {
    own: Result<Built, Stop>,
    /// For the interpreter, if its own is for a GPU.
    interpreted: Option<Built>,
}

impl Builds {
    pub fn of(tools: &Tools, Request { submission, assignment, .. }: &Request) -> Self {
        let own = tools.machine.build(assignment, submission);
        let interpreter = tools.interpreter.as_ref().filter(|_| own.is_ok());
        Self { interpreted: interpreter.and_then(|it| it.build(assignment, submission).ok()), own }
    }
}

struct Marking<'a> {
    tools: &'a Tools,
    request: &'a Request<'a>,
    /// In the order of the grade's marks. The hidden ones are last, so that nothing that is shown comes from a process
    /// that has seen a hidden input.
    tests: Vec<&'a Test>,
    /// The runs that were right in each.
    passed: Vec<Vec<Case>>,
    stopped_in: Option<usize>,
    grade: Grade,
}

pub fn mark(tools: &Tools, request: &Request, builds: Builds) -> Grade {
    let Request { assignment, scope, .. } = request;
    let mut tests = Vec::from_iter(assignment.tests.iter().filter(|test| match scope {
        Scope::Keys(_) => false,
        Scope::Test(name) => test.name == *name,
        _ => true,
    }));
    tests.sort_by_key(|test| test.hidden);
    let is_whole = matches!(scope, Scope::Whole | Scope::Settling { .. });
    let blank = |test: &&Test| Mark {
        is_hidden: test.hidden && is_whole,
        ..Mark::new(&test.name, test.weight)
    };
    let is_on_gpu = tools.machine.gpu().is_some();
    let grade = Grade {
        device: tools.machine.device_name().into(),
        is_on_gpu,
        tests: match scope {
            Scope::Keys(_) => vec![Mark::new("your keys", 1.0)],
            _ => tests.iter().map(blank).collect(),
        },
        speed: assignment
            .speed
            .as_ref()
            .filter(|_| is_whole)
            .map(|it| speed::untimed(it, is_on_gpu)),
        ..Grade::default()
    };
    let mut marking = Marking {
        tools,
        request,
        passed: vec![Vec::new(); tests.len()],
        tests,
        stopped_in: None,
        grade,
    };
    let outcome = match builds.own {
        Ok(built) => marking.run(&built, builds.interpreted.as_ref()),
        Err(Stop::Fault(fault)) => marking.refuse(fault),
        Err(stop) => Err(stop),
    };
    marking.grade.ungraded = outcome.err();
    marking.grade.hide(marking.stopped_in);
    marking.grade
}

impl Marking<'_> {
    fn refuse(&mut self, fault: Fault) -> Result<(), Stop> {
        if fault.kind == Kind::DidNotCompile {
            Control::build(&self.tools.machine, self.request.assignment.limits, true)
                .map_err(Stop::Machine)?;
        }
        self.grade.refuse(fault);
        Ok(())
    }

    fn run(&mut self, built: &Built, interpreted: Option<&Built>) -> Result<(), Stop> {
        let (tools, Request { assignment, scope, .. }) = (self.tools, self.request);
        self.grade.left_out = built.left_out.clone();
        let mut runner = Runner::new(&tools.machine, built, assignment);
        let interpreted = tools.interpreter.as_ref().zip(interpreted);
        let interpreted =
            interpreted.or(tools.machine.gpu().is_none().then_some((&tools.machine, built)));
        let mut watcher =
            interpreted.map(|(machine, built)| Runner::new(machine, built, assignment));
        if let Scope::Keys(keys) = scope {
            return self.try_keys(&mut runner, watcher.as_mut(), keys);
        }
        let tested = self.test_all(&mut runner, &mut watcher);
        runner.end_process();
        if let (Scope::Whole, Some(watcher)) = (scope, &mut watcher) {
            self.compare_kernels(watcher.built)?;
            self.gather_evidence(watcher)?;
        }
        tested?;
        self.follow_through()?;

        let is_timed = !matches!(scope, Scope::Settling { is_timed: false, .. });
        if is_timed && self.grade.tests.iter().all(|mark| mark.fault.is_none()) {
            speed::time(tools, &mut runner, &mut self.grade)?;
        }
        if let Some(sanitizer) = &tools.sanitizer {
            runner.end_process();
            let failed =
                |stop: Stop| vec![("compute-sanitizer".into(), format!("could not run: {stop}"))];
            self.grade.reports =
                sanitizer.reports(&tools.machine, built, assignment).unwrap_or_else(failed);
        }
        Ok(())
    }

    fn try_keys(
        &mut self,
        runner: &mut Runner,
        watcher: Option<&mut Runner>,
        keys: &str,
    ) -> Result<(), Stop> {
        let (assignment, mut failure) = (self.request.assignment, None);
        runner.echoes = true;
        for variant in 0..assignment.parts[0].variants.len() {
            let input = Input::parse(assignment, variant, keys).map_err(Stop::Unclear)?;
            let run = runner.confirm(&input);
            self.grade.printed += &format!("{}\n", run.printed);
            if run.outcome.is_err() {
                failure = Some(Failure { case: None, input, run });
                break;
            }
        }
        match failure {
            Some(failure) => self.fail(0, runner, watcher, failure)?,
            None => {
                (self.grade.tests[0].score, self.grade.tests[0].note) = (Some(1.0), "right".into())
            }
        }
        self.note_findings(runner);
        Ok(())
    }

    fn is_wanted(&self, index: usize) -> bool {
        !matches!(&self.request.scope, Scope::Settling { tests, .. } if !tests.contains(&index))
    }

    fn test_all(&mut self, runner: &mut Runner, watcher: &mut Option<Runner>) -> Result<(), Stop> {
        let mut outcome = Ok(());
        for index in Vec::from_iter((0..self.tests.len()).filter(|&index| self.is_wanted(index))) {
            let tested = self.test(index, runner, watcher.as_mut());
            if !self.grade.tests[index].is_hidden {
                self.note_findings(runner);
            }
            // The other tests may still have sizes that the interpreter runs.
            let goes_on = matches!(tested, Ok(()) | Err(Stop::TooLong(_)));
            if tested.is_err() {
                (outcome, self.stopped_in) = (tested, Some(index));
            }
            if !goes_on {
                break;
            }
        }
        outcome
    }

    fn test(
        &mut self,
        index: usize,
        runner: &mut Runner,
        watcher: Option<&mut Runner>,
    ) -> Result<(), Stop> {
        let (test, has_hung) =
            (self.tests[index], self.faults().any(|it| it.kind == Kind::TimedOut));
        let mark = &mut self.grade.tests[index];
        if !runner.built.has(test.part) {
            let wanted = self.request.assignment.parts[test.part].signature();
            (mark.score, mark.fault) =
                (Some(0.0), Some(Kind::NoEntry.because(format!("it must define {wanted}"))));
            return Ok(());
        }
        let tested = testing::run(runner, test);
        mark.is_provisional = tested.is_provisional(test);
        self.passed[index] = tested.passed;
        match (tested.failure, self.passed[index].last()) {
            (Some(failure), _) => return self.fail(index, runner, watcher, failure),
            (None, Some(last)) => {
                mark.score = Some(mark.weight);
                mark.note = format!(
                    "right in {} runs of up to {} keys",
                    self.passed[index].len(),
                    last.len
                );
            }
            // One that hangs on fewer keys would hardly do better here.
            (None, None) if has_hung => {
                (mark.score, mark.note) = (
                    Some(0.0),
                    "it takes the emulator too long, and an earlier test timed out".into(),
                );
            }
            (None, None) => {
                let (name, most) = (&test.name, runner.most_keys());
                return Err(Stop::TooLong(format!(
                    "{name} has only sizes above the {most} keys that the emulator runs of this sort"
                )));
            }
        }
        Ok(())
    }

    fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.grade.tests.iter().filter_map(|mark| mark.fault.as_ref())
    }

    /// Enters a failure, if the control shows that it is the submission's.
    fn fail(
        &mut self,
        index: usize,
        runner: &mut Runner,
        watcher: Option<&mut Runner>,
        failure: Failure,
    ) -> Result<(), Stop> {
        let Request { submission, assignment, .. } = self.request;
        let fault = match &failure.run.outcome {
            Err(Stop::Fault(fault)) => fault.clone(),
            other => return other.clone().map(drop),
        };
        runner.end_process();
        self.tools.control.check(&self.tools.machine).map_err(Stop::Machine)?;
        let mark = &mut self.grade.tests[index];
        (mark.score, mark.fault) = (Some(0.0), Some(fault));
        if mark.is_hidden {
            return Ok(());
        }
        mark.note = failure.case.map(|case| case.describe(assignment)).unwrap_or_default();
        let passed =
            self.passed.iter().flatten().filter(|case| case.callee == failure.input.callee);
        let control = passed.min_by_key(|case| case.len.abs_diff(failure.input.len()));
        let control = control.map(|&case| Input::generate(assignment, case));
        mark.cause = watcher.and_then(|it| {
            cause::find(it, submission, &failure.input, &failure.run, control.as_ref())
        });
        if self.grade.diagnosis.is_none() {
            // Its probes go beyond what the assignment asks for, so what they show is no remark.
            let known = runner.findings.len();
            self.grade.diagnosis = diagnose(runner, &mark.name, failure);
            runner.findings.truncate(known);
            runner.end_process();
        }
        Ok(())
    }

    fn note_findings(&mut self, runner: &Runner) {
        let causes = Vec::from_iter(self.grade.tests.iter().filter_map(|mark| mark.cause.as_ref()));
        let all =
            runner.findings.iter().map(|finding| cause::remark(finding, self.request.submission));
        let is_new =
            |own: &Remark| !causes.iter().any(|it| (it.name, &it.line) == (own.name, &own.line));
        self.grade.remarks = all.filter(is_new).collect();
    }

    fn compare_kernels(&mut self, interpreted: &Built) -> Result<(), Stop> {
        let mut kernels = likeness::kernels(&std::fs::read(interpreted.library())?);
        kernels.retain(|digest, _| !self.tools.skeleton.contains_key(digest));
        if likeness::share_most(&kernels, &self.tools.model) {
            self.grade.concerns.push("Most of its kernels are the model solution's.".into());
        }
        self.grade.kernels = kernels;
        Ok(())
    }

    /// Watches each part that passed a test, and holds it to the assignment's requirement.
    fn gather_evidence(&mut self, watcher: &mut Runner) -> Result<(), Stop> {
        let Request { submission, assignment, .. } = self.request;
        for (index, part) in assignment.parts.iter().enumerate() {
            let marks = self.grade.tests.iter_mut().zip(&self.tests).zip(&self.passed);
            let right = marks.filter(|((mark, test), _)| {
                test.part == index && mark.fault.is_none() && mark.score.is_some()
            });
            let right = Vec::from_iter(
                right.filter_map(|((mark, _), cases)| Some((mark, cases, *cases.last()?))),
            );
            let visible = right.iter().filter(|(mark, ..)| !mark.is_hidden).flat_map(|it| it.1);
            let Some((evidence, wastes)) = evidence::gather(watcher, visible.copied()) else {
                continue;
            };
            if assignment.code.must_be_parallel {
                self.grade.concerns.extend(evidence.suspicion.clone());
                let most = watcher.most_keys();
                let longest = Vec::from_iter(
                    right.iter().map(|(.., case)| case.of_length(case.len.min(most))),
                );
                for ((mark, ..), objection) in
                    right.into_iter().zip(evidence.objections(watcher, &longest)?)
                {
                    if objection.is_some() {
                        *mark = Mark {
                            score: Some(0.0),
                            fault: objection,
                            is_hidden: mark.is_hidden,
                            ..Mark::new(&mark.name, mark.weight)
                        };
                    }
                }
            }
            if self.grade.evidence.is_empty() {
                let remark = |waste: &gpusort_ptx::Waste| Remark {
                    name: "waste",
                    text: format!("{waste} {}", waste.cause.advice()),
                    line: waste.line.clone(),
                    source: submission.around(&waste.line),
                };
                self.grade.wastes = wastes.iter().take(MOST_WASTES).map(remark).collect();
            }
            self.grade.evidence.push((part.function_name().into(), evidence));
        }
        watcher.end_process();
        Ok(())
    }

    /// Runs the sort's failed tests again, with the model's function in place of each wrong step. That build holds the
    /// model's source, so nothing of it is shown but which tests pass.
    fn follow_through(&mut self) -> Result<(), Stop> {
        let Request { submission, assignment, .. } = self.request;
        let is_wrong = |mark: &Mark| {
            mark.fault
                .as_ref()
                .is_some_and(|it| !matches!(it.kind, Kind::NoEntry | Kind::OnTheCpu | Kind::Serial))
        };
        let failed = (0..self.tests.len()).filter(|&index| is_wrong(&self.grade.tests[index]));
        let is_of_sort =
            |&index: &usize| self.tests[index].part == 0 && assignment.parts[0].task == Task::Sort;
        let (of_sort, of_steps): (Vec<usize>, Vec<usize>) = failed.partition(is_of_sort);
        let Some(model) =
            assignment.solution.as_ref().filter(|_| !of_sort.is_empty() && !of_steps.is_empty())
        else {
            return Ok(());
        };
        let parts = Vec::from_iter(of_steps.iter().map(|&index| self.tests[index].part));
        let machine = &self.tools.machine;
        let built = match machine
            .build(assignment, &with_model_steps(submission, assignment, model, &parts))
        {
            Ok(built) => built,
            Err(stop @ Stop::Machine(_)) => return Err(stop),
            Err(_) => {
                self.grade.concerns.push("Its sort does not build with the model solution's steps, so it has no follow-through marks.".into());
                return Ok(());
            }
        };
        let mut runner = Runner::new(machine, &built, assignment);
        for index in of_sort {
            let (tested, mark) =
                (testing::run(&mut runner, self.tests[index]), &mut self.grade.tests[index]);
            match tested.failure.map(|it| it.run.outcome) {
                Some(Err(Stop::Fault(_))) => {}
                None if !tested.passed.is_empty() => {
                    mark.follows_through = true;
                    mark.score = Some(mark.weight * assignment.follow_through);
                }
                Some(Err(Stop::Machine(_))) => {
                    return Err(Stop::Machine(
                        "a run with the model solution's steps was cut off".into(),
                    ));
                }
                _ => {
                    return Err(Stop::NeedsGpu(
                        "the emulator cannot run it with the model solution's steps".into(),
                    ));
                }
            }
        }
        Ok(())
    }
}
