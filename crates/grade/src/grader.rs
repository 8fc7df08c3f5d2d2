//! Grading a class: building on every core, and on a GPU running one submission at a time.

use crate::build::build;
use crate::context::Context;
use crate::control::Control;
use crate::input::Input;
use crate::journal::Journal;
use crate::marking::Marking;
use crate::sanitizer::Sanitizer;
use crate::setup::Setup;
use crate::{Assignment, Class, Error, Grade, Options, Result, Submission};
use gpusort_core::{Family, Info};
use gpusort_foreign::Entry;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

/// On a GPU, this many submissions a core are built, and then run with nothing else going on.
const BATCH_PER_CORE: usize = 2;

/// How grading is going.
#[non_exhaustive]
pub enum Progress<'a> {
    /// A submission has its grade.
    Graded(&'a Grade),
    /// An interrupted run had graded it.
    Resumed(&'a Grade),
}

/// A machine that has shown that it can grade.
pub struct Grader {
    context: Context,
    warnings: Vec<String>,
}

impl Grader {
    /// Without an `assignment`, each submission gets the preset of its entry point. `sorts` are those
    /// that the child [serves](crate::serve).
    pub fn new(
        assignment: Option<Assignment>,
        options: Options,
        class: &Class,
        sorts: &[Info],
    ) -> Result<Self> {
        let any = assignment.clone().unwrap_or_else(|| Assignment::preset(Entry::U32));
        any.check_reference(sorts)?;
        if let Some(name) =
            options.test.as_ref().filter(|name| any.tests.iter().all(|test| test.name != **name))
        {
            let names: Vec<_> = any.tests.iter().map(|test| format!("{:?}", test.name)).collect();
            return Err(Error::Invalid(format!(
                "there is no test {name:?}; choose from {}",
                names.join(", ")
            )));
        }
        for (keys, submission) in options.keys.iter().zip(&class.submissions) {
            let entry = assignment
                .as_ref()
                .map_or_else(|| crate::build::guess_entry(submission), |given| given.entry);
            Input::parse(entry, keys).map_err(Error::Invalid)?;
        }

        let strays = Some(&class.left_out).filter(|strays| !strays.is_empty());
        let strays = strays.map(|strays| format!("these files are in no submission, so none can include them (see `headers` in an assignment, and --one-student): {}", strays.join(", ")));
        let mut warnings = Vec::from_iter(strays);
        let mut setup = Setup::new(&options, true, &mut warnings)?;
        let private: Vec<&Path> = [&*class.path].into_iter().chain(any.path.as_deref()).collect();
        warnings.extend(setup.confinement_warnings(&private).map_err(Error::machine)?);
        let unfit = |reason: String| {
            let hint = if options.unconfined {
                ""
            } else {
                "\nCheck the assignment's limits; if a tool lies where confinement hides it, see --unconfined"
            };
            Error::Machine(format!("{reason}{hint}"))
        };
        let mut control = Control::build(&setup, assignment.as_ref());
        if control.is_err() && setup.gpu().is_none() && setup.nvcc.is_some() {
            setup = Setup::new(&options, false, &mut Vec::new())?;
            warnings.push(
                "nvcc is left out, since it does not compile a sort that is known to be right"
                    .into(),
            );
            control = Control::build(&setup, assignment.as_ref());
        }
        let control = control.map_err(unfit)?;
        let lag = control.run(&setup).map_err(unfit)?;
        if setup.gpu().is_some() && any.speed.is_some() {
            crate::speed::time_reference(&any).map_err(Error::machine)?;
        }
        let sanitizer = options.sanitize.then(|| Sanitizer::find(&setup, &control)).transpose();
        let sanitizer = sanitizer.unwrap_or_else(|reason| {
            warnings.push(format!("compute-sanitizer is left out: {reason}"));
            None
        });
        Ok(Self {
            context: Context { assignment, options, setup, control, sanitizer, lag },
            warnings,
        })
    }

    /// What the instructor should know first: what is not confined, and what is not graded.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The GPU's name, or which form of the emulator it is.
    pub fn device_name(&self) -> &str {
        self.context.setup.device_name()
    }

    /// Grades the class. If there is a folder `out`, grades are kept there as they come, and a run
    /// resumes from them until [`Reports::write`](crate::Reports::write) has written it all out.
    pub fn grade(
        &self,
        class: &Class,
        out: Option<&Path>,
        report: impl Fn(Progress) + Sync,
    ) -> Result<Vec<Grade>> {
        let journal = out.map(Journal::new);
        let resume = |submission: &Submission| {
            journal
                .as_ref()?
                .read(&self.key(submission))
                .inspect(|grade| report(Progress::Resumed(grade)))
        };
        let start = |submission| {
            let marking = Marking::new(&self.context, submission);
            let built = build(&self.context.setup, &marking.assignment, submission);
            (submission, marking, built)
        };
        let finish = |(submission, mut marking, built): (_, Marking, _)| {
            let grade = marking.mark(built);
            if let Some(journal) = journal.as_ref().filter(|_| !marking.machine_failed) {
                journal.write(&self.key(submission), &grade)?;
            }
            report(Progress::Graded(&grade));
            Ok(grade)
        };

        let earlier: Vec<Option<Grade>> = class.submissions.iter().map(resume).collect();
        let left: Vec<&Submission> = class
            .submissions
            .iter()
            .zip(&earlier)
            .filter(|pair| pair.1.is_none())
            .map(|pair| pair.0)
            .collect();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let fresh: Result<Vec<Grade>> = if self.context.setup.gpu().is_some() {
            left.chunks(BATCH_PER_CORE * cores)
                .flat_map(|batch| on_threads(cores, batch, start))
                .map(finish)
                .collect()
        } else {
            on_threads(cores, &left, |submission| finish(start(submission))).into_iter().collect()
        };
        let mut fresh = fresh?.into_iter();
        Ok(earlier.into_iter().filter_map(|grade| grade.or_else(|| fresh.next())).collect())
    }

    /// Everything that a submission's grade depends on.
    fn key(&self, submission: &Submission) -> String {
        let compilers: Vec<_> = self
            .context
            .setup
            .nvcc
            .iter()
            .chain(self.context.setup.engine.host_compiler())
            .map(|compiler| compiler.version())
            .collect();
        let machine = (
            env!("CARGO_PKG_VERSION"),
            self.context.setup.device_name(),
            compilers,
            self.context.sanitizer.is_some(),
            self.context.options.unconfined,
        );
        format!("{:?}", (machine, &self.context.assignment, submission))
    }
}

impl Assignment {
    pub(crate) fn check_reference(&self, sorts: &[Info]) -> Result<()> {
        let names: Vec<&str> = sorts
            .iter()
            .filter(|sort| sort.family != Family::Floor)
            .map(|sort| &*sort.name)
            .collect();
        match self.speed.as_ref().filter(|speed| !names.contains(&&*speed.reference)) {
            Some(speed) => Err(Error::Invalid(format!(
                "unknown reference sort {:?}; choose from {}",
                speed.reference,
                names.join(", ")
            ))),
            None => Ok(()),
        }
    }
}

/// Like a parallel map. These threads mostly wait for a child, so they are not rayon's.
fn on_threads<T: Copy + Sync, R: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
    let share =
        || std::iter::from_fn(take).map(|index| (index, work(items[index]))).collect::<Vec<_>>();
    let mut done: Vec<(usize, R)> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|_| scope.spawn(share)).collect();
        threads
            .into_iter()
            .flat_map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    done.sort_by_key(|pair| pair.0);
    done.into_iter().map(|pair| pair.1).collect()
}
