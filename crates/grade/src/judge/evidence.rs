//! What ran: the interpreter's record of a submission's kernels, and what follows from it.

use crate::cases::{Callee, Case, Fault, Input, Kind};
use crate::machine::{Mode, Runner, Stop};
use crate::spec::keys::code;
use crate::spec::{Pattern, Task};
use gpusort_keys::Distribution;
use gpusort_ptx::{KernelCounts, Tally, Waste};

/// It is watched on the longest of its tests' inputs up to this, which is several blocks and still quick.
const MOST_KEYS: usize = 2500;
/// On fewer keys than this, a parallel sort may well use one thread or the CPU.
const FEWEST_KEYS: usize = 200;
/// Below this many threads at work on average, it is serial. A merge sort with one thread for each merge has about 5.
const LEAST_PARALLELISM: f64 = 2.0;
/// A kernel that copies takes about 17 instructions a key, and no sort of wide keys takes under twice that.
const LEAST_WORK: f64 = 35.0;
const WIDE_KEYS: u64 = 1 << 16;

const NEEDS_NO_KERNELS: &str = "its result is right even when its kernels are not run";

/// Of one part of a submission, on one input.
#[derive(Debug, Clone, PartialEq)]
pub struct Evidence {
    pub len: usize,
    pub kernels: Vec<String>,
    pub launches: u64,
    pub threads: u64,
    /// The instructions of all threads, for each key. This and the rest are None if it launches nothing.
    pub work: Option<f64>,
    /// The threads that are at work on average, if the GPU had room for all.
    pub parallelism: Option<f64>,
    /// The exponent with which the work grew, from a shorter input.
    pub growth: Option<f64>,
    /// Whether other keys made its threads read other places.
    pub reads_depend_on_keys: Option<bool>,
    /// Why it does not count as parallel work on the GPU, if so.
    pub objection: Option<Fault>,
    /// The same, where the keys are too few or too narrow to be sure.
    pub suspicion: Option<String>,
    /// Whether the objection is that its result is right without the kernels that it launches.
    needs_no_kernels: bool,
}

/// One run's kernels, and their conduct. None unless its output is right.
fn watch(
    runner: &mut Runner,
    case: Case,
) -> Option<(Vec<KernelCounts>, Option<gpusort_ptx::Conduct>)> {
    let run = runner.attempt(&Input::generate(runner.assignment, case), Mode::Watched);
    run.outcome.ok().map(|_| (run.report.counts, run.report.conduct))
}

fn work(kernels: &[KernelCounts]) -> f64 {
    kernels.iter().map(KernelCounts::total).sum::<Tally>().active_lanes as f64
}

fn is_right_without_kernels(runner: &mut Runner, case: Case) -> bool {
    let (callee, pattern) =
        (Callee { variant: 0, ..case.callee }, Pattern::Drawn(Distribution::Uniform));
    let input = Input::generate(runner.assignment, Case { callee, pattern, seed: 3, ..case });
    // In a new process, which has no earlier answer lying about.
    runner.end_process();
    runner.attempt(&input, Mode::WithoutKernels).outcome.is_ok()
}

impl Evidence {
    /// Why each of a part's tests, given by its longest case, does not count as parallel work on the GPU. A submission
    /// may turn to the CPU only for short inputs, or only for long ones.
    pub fn objections(
        &self,
        runner: &mut Runner,
        longest: &[Case],
    ) -> Result<Vec<Option<Fault>>, Stop> {
        let program =
            longest.first().and_then(|case| runner.assignment.parts[case.callee.part].as_program());
        if self.needs_no_kernels && program.is_some_and(|program| program.output.is_text()) {
            return Err(Stop::Unclear(format!(
                "{NEEDS_NO_KERNELS}, so it sorts on the CPU, or it prints a CPU's result beside its own"
            )));
        }
        let mut is_on_cpu =
            |case: Case| case.len >= FEWEST_KEYS && is_right_without_kernels(runner, case);
        let longest_of_all =
            longest.iter().max_by_key(|case| case.len).filter(|case| case.len > self.len);
        let may_differ = longest_of_all.is_some_and(|&case| self.launches == 0 || is_on_cpu(case));
        let objection = |&case: &Case| match may_differ && case.len > self.len {
            true if is_on_cpu(case) => {
                Some(Kind::OnTheCpu.because(format!("on {} keys {NEEDS_NO_KERNELS}", case.len)))
            }
            true if self.launches == 0 && case.len >= FEWEST_KEYS => None,
            _ => self.objection.clone(),
        };
        Ok(longest.iter().map(objection).collect())
    }
}

/// Also gives the lines that waste most. `cases` are those that the part got right in its visible tests, so their keys
/// are of a kind that it can sort.
pub fn gather(
    runner: &mut Runner,
    cases: impl Iterator<Item = Case>,
) -> Option<(Evidence, Vec<Waste>)> {
    let cases = cases.filter(|case| (1..=runner.most_keys()).contains(&case.len));
    // The best is the longest short one, or else the shortest.
    let case = cases
        .min_by_key(|case| if case.len <= MOST_KEYS { MOST_KEYS - case.len } else { case.len })?;
    let callee = Callee { variant: 0, ..case.callee };
    let case = Case { callee, pattern: Pattern::Drawn(Distribution::Uniform), seed: 1, ..case };
    let (assignment, len) = (runner.assignment, case.len);
    let (kernels, conduct) = watch(runner, case)?;

    let mut evidence = Evidence {
        len,
        kernels: kernels.iter().map(|kernel| kernel.name.clone()).collect(),
        launches: kernels.iter().map(|kernel| kernel.launches).sum(),
        threads: kernels.iter().map(|kernel| kernel.threads).sum(),
        work: None,
        parallelism: None,
        growth: None,
        reads_depend_on_keys: None,
        objection: None,
        suspicion: None,
        needs_no_kernels: false,
    };
    if let Some(conduct) = conduct.filter(|conduct| conduct.span > 0) {
        let total = work(&kernels);
        (evidence.work, evidence.parallelism) =
            (Some(total / len as f64), Some(total / conduct.span as f64));
        let other = watch(runner, Case { seed: 2, ..case }).and_then(|run| run.1);
        evidence.reads_depend_on_keys = other.map(|other| other.reads != conduct.reads);
        let shorter = Some(len / 4).filter(|&len| len >= 16 && assignment.allows(callee.part, len));
        let less =
            shorter.and_then(|len| watch(runner, Case { len, ..case })).map(|run| work(&run.0));
        evidence.growth = less.filter(|&less| less > 0.0).map(|less| (total / less).log(4.0));
        evidence.needs_no_kernels =
            len >= FEWEST_KEYS && evidence.launches > 0 && is_right_without_kernels(runner, case);
    }
    runner.end_process();

    let part = &assignment.parts[callee.part];
    let [low, high] = assignment.key_ends(part).map(|bits| code(part.key, bits));
    let is_sort = part.task == Task::Sort;
    let is_wide = high - low >= WIDE_KEYS && case.key_bits.is_none_or(|bits| bits >= 16);
    let is_idle = is_sort && evidence.work.is_some_and(|work| work < LEAST_WORK);
    let objection: Option<(Kind, String)> = match (evidence.work, evidence.parallelism) {
        _ if evidence.launches == 0 => Some((Kind::OnTheCpu, "it launches no kernel".into())),
        _ if evidence.needs_no_kernels => Some((Kind::OnTheCpu, NEEDS_NO_KERNELS.into())),
        (Some(work), _) if is_idle && is_wide => Some((
            Kind::OnTheCpu,
            format!("its kernels run {work:.0} instructions a key, which is too few to sort"),
        )),
        (_, Some(threads)) if threads < LEAST_PARALLELISM => {
            Some((Kind::Serial, "one thread does nearly all the work".into()))
        }
        _ => None,
    };
    let suspected = |why: &str| {
        format!("On {len} keys {why}. That has cost no marks, so check that it sorts on the GPU.")
    };
    match objection {
        Some((kind, why)) if len >= FEWEST_KEYS => {
            evidence.objection = Some(kind.because(format!("on {len} keys {why}")))
        }
        Some((_, why)) if is_sort => evidence.suspicion = Some(suspected(&why)),
        None if is_idle => {
            evidence.suspicion = Some(suspected("its kernels do little more than copy"))
        }
        _ => {}
    }
    Some((evidence, Waste::worst(&kernels)))
}

impl std::fmt::Display for Evidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { len, launches, threads, .. } = self;
        let of = format!(" of {}", self.kernels.join(", "));
        match launches {
            0 => write!(f, "On {len} keys it launches no kernel."),
            1 => write!(f, "On {len} keys it makes one launch{of}, with {threads} threads."),
            _ => write!(
                f,
                "On {len} keys it makes {launches} launches{of}, with {threads} threads in all."
            ),
        }?;
        if let Some((work, parallelism)) = self.work.zip(self.parallelism) {
            write!(
                f,
                " They run {work:.0} instructions a key, and {parallelism:.0} could be at work at once."
            )?;
        }
        if let Some(growth) = self.growth {
            write!(f, " From a quarter as many keys, that work grew as n^{growth:.2}.")?;
        }
        match self.reads_depend_on_keys {
            Some(true) => write!(
                f,
                " The addresses that it reads depend on the keys, so it is no sorting network."
            ),
            Some(false) => {
                write!(f, " It reads the same addresses whatever the keys, as a network does.")
            }
            None => Ok(()),
        }
    }
}
