//! What every submission of a class is marked with, once it has been shown to work.

use super::likeness::{self, Kernels};
use crate::machine::{Control, GradeDevice, Machine, Sanitizer, Submission, time_reference};
use crate::spec::Assignment;
use crate::{Error, Result};
use std::path::PathBuf;

/// How to grade.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Where submissions run.
    pub device: GradeDevice,
    /// Adds compute-sanitizer's reports to the feedback.
    pub sanitize: bool,
    /// Lets submissions use every file and the network. Their limits still hold.
    pub unconfined: bool,
}

/// Whose code is graded, which decides what a gap in the confinement means.
pub enum Stakes {
    /// The user's own. A gap gets a warning.
    Own,
    /// Other people's, which must not read these files. A gap is refused.
    Others(Vec<PathBuf>),
}

pub struct Tools {
    pub machine: Machine,
    /// With a GPU, the interpreter that gathers evidence and finds causes, as it does without one.
    pub interpreter: Option<Machine>,
    pub control: Control,
    pub sanitizer: Option<Sanitizer>,
    /// On a GPU, the usual seconds that a message takes to pass between the parent and a child.
    pub lag: f64,
    /// The kernels that every student was given, and those of the model solution.
    pub skeleton: Kernels,
    pub model: Kernels,
}

impl Tools {
    /// `warnings` get what the instructor should know first: what is not confined, and what is not graded.
    pub fn new(
        assignment: &Assignment,
        options: Options,
        stakes: Stakes,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let machine = Machine::on(options.device, !options.unconfined, warnings)?;
        let hint = if options.unconfined {
            warnings.push("submissions are not confined: they can do all that you can".into());
            ""
        } else {
            check_confinement(&machine, stakes, warnings)?;
            "\nCheck the assignment's limits; if a tool lies where confinement hides it, see --unconfined"
        };
        let unfit = |reason: String| Error::Machine(format!("{reason}{hint}"));
        let control = Control::build(&machine, assignment.limits, false).map_err(unfit)?;
        control.check(&machine).map_err(unfit)?;
        let (mut lag, mut interpreter) = (0.0, None);
        if machine.gpu().is_some() {
            lag = control.lag(&machine).map_err(unfit)?;
            interpreter = Some(Machine::new(None, !options.unconfined)?);
            if assignment.speed.is_some() {
                time_reference(assignment).map_err(Error::machine)?;
            }
        }
        let sanitizer = options.sanitize.then(|| Sanitizer::find(&machine, &control)).transpose();
        let sanitizer = sanitizer.unwrap_or_else(|reason| {
            warnings.push(format!("compute-sanitizer is left out: {reason}"));
            None
        });
        let build = |text: &String| {
            let own = Submission::of(&[("sort.cu", text)]);
            interpreter.as_ref().unwrap_or(&machine).build_cached(assignment, &own, false)
        };
        let needed = assignment.solution.as_ref().filter(|_| assignment.follow_through > 0.0);
        if let Some(Err(stop)) = needed.map(build) {
            return Err(Error::Invalid(format!(
                "follow_through needs the `solution` to build as one file, with only the assignment's `files`: {stop}"
            )));
        }
        let kernels_of = |text: &Option<String>| {
            let built = build(text.as_ref().filter(|it| it.contains("__global__"))?);
            Some(likeness::kernels(&std::fs::read(built.ok()?.library()).ok()?))
        };
        let [skeleton, model] = [&assignment.skeleton, &assignment.solution]
            .map(|it| kernels_of(it).unwrap_or_default());
        Ok(Self { machine, interpreter, control, sanitizer, lag, skeleton, model })
    }
}

fn check_confinement(machine: &Machine, stakes: Stakes, warnings: &mut Vec<String>) -> Result<()> {
    let private = if let Stakes::Others(private) = &stakes { private.clone() } else { Vec::new() };
    let gaps = machine.gaps(private).map_err(Error::machine)?;
    if matches!(stakes, Stakes::Others(_)) && !gaps.is_empty() {
        return Err(Error::Machine(format!(
            "submissions could {}.\nGrade on Linux 5.13 or later with Landlock, and keep the class out of the folders of \
             installed programs. Or grade as root, in a folder that only root can open (chmod 700). For code that you \
             trust, give --unconfined",
            gaps.join(", and ")
        )));
    }
    warnings.extend(
        gaps.iter().map(|gap| format!("submissions are not fully confined: they can {gap}")),
    );
    Ok(())
}
