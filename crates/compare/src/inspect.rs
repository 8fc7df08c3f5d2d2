//! `compare inspect`.

use crate::algorithms::DEFAULT;
use crate::drawing::{FigureFormat, pictures};
use crate::names::{List, choose_algorithm, choose_algorithms, list};
use crate::output::{DEFAULT_OUT, Outcome, note, print, progress_bar};
use crate::submissions::{COUNT_BUDGET, Submissions};
use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use gpusort_core::{Family, GpuSort, Info, Options, Place, Task};
use gpusort_device::toolchain::Nvrtc;
use gpusort_grade::Inspector;
use gpusort_keys::{Distribution, KeyType, ValueType};
use gpusort_measure::model::Card;
use gpusort_measure::{Inspection, Series, Status, parse_sizes};
use gpusort_report::{COUNTS_PAGE, Counts, Folder};
use rayon::prelude::*;
use std::path::PathBuf;

#[derive(Args)]
pub struct InspectArgs {
    /// Algorithms, or `all` [default: the GPU sorts of a sweep, or none beside a submission]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    algos: Option<Vec<String>>,
    #[command(flatten)]
    submissions: Submissions,
    /// Numbers of keys: a doubling range or a list
    #[arg(long, default_value = "2^14", value_parser = |text: &str| parse_sizes(text).map(List), allow_hyphen_values = true)]
    sizes: List<usize>,
    /// Key types, or `all` [default: u32, or the submission's]
    #[arg(long, value_name = "T,U", value_parser = |text: &str| list(text, KeyType::ALL))]
    types: Option<List<KeyType>>,
    /// Value types (none, u32, u64, or index for an argsort), or `all` [default: none, or the submission's]
    #[arg(long, value_name = "V,W", value_parser = |text: &str| list(text, ValueType::ALL))]
    values: Option<List<ValueType>>,
    /// Distributions, or `all`
    #[arg(long, value_name = "D,E", default_value = "uniform", value_parser = |text: &str| list(text, Distribution::ALL))]
    dists: List<Distribution>,
    /// The seed of the inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Estimate a size that is too large to count from sizes that take up to this many instructions
    #[arg(long, value_name = "MILLIONS", default_value_t = COUNT_BUDGET)]
    count_budget: u32,
    /// The figures' formats
    #[arg(
        long,
        value_name = "F,G",
        value_delimiter = ',',
        ignore_case = true,
        default_value = "svg"
    )]
    format: Vec<FigureFormat>,
    /// The folder for the tables, the page and the figures
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
}

/// A kind of input, at no size yet.
type Input = (KeyType, ValueType, Distribution);

/// Something to count.
enum Subject<'a> {
    Sort(&'a dyn GpuSort),
    Submission(Box<Inspector>),
}

impl Subject<'_> {
    fn blank(&self, task: Task, distribution: Distribution) -> Inspection {
        match self {
            Self::Sort(sort) => {
                Inspection::new(&sort.info().name, sort.info().family, task, distribution)
            }
            Self::Submission(own) => {
                Inspection::new(&own.sort.name, Family::Other, task, distribution)
            }
        }
    }

    /// Runs it on one kind of input, at each of the ascending `sizes`.
    fn inspect(
        &self,
        (key, value, distribution): Input,
        sizes: &[usize],
        arguments: &InspectArgs,
        card: &Card,
        done: impl Fn(),
    ) -> Vec<Inspection> {
        let blank = |len| self.blank(Task::new(len, key, value, Options::default()), distribution);
        let interpret = |len| {
            let mut run = blank(len);
            match self {
                Self::Sort(sort) => run.run(*sort, arguments.seed),
                Self::Submission(own) => own.run(&mut run, arguments.seed, None),
            }
            run
        };
        let mut series = Series::new(card, &interpret);
        let at = |&len: &usize| {
            let mut run = blank(len);
            if let Self::Submission(own) = self {
                run.reason = own.sort.refuses(&run.task);
            }
            if run.reason.is_none() {
                run = series.count(len, u64::from(arguments.count_budget) * 1_000_000);
            }
            run.quote(|path| match self {
                Self::Sort(_) => Inspection::built_in_source(path),
                Self::Submission(own) => own.sort.source(path),
            });
            done();
            run
        };
        sizes.iter().map(at).collect()
    }
}

fn has_kernels(sort: &Info) -> bool {
    sort.place == Place::Kernels || sort.family == Family::Peer
}

fn subjects<'a>(
    arguments: &InspectArgs,
    sorts: &'a [Box<dyn GpuSort>],
) -> Result<Vec<Subject<'a>>> {
    let known: Vec<Info> = sorts.iter().map(|sort| sort.info()).collect();
    let usual = DEFAULT.iter().filter(|_| arguments.submissions.submission.is_empty());
    let names = arguments.algos.clone().unwrap_or_else(|| usual.map(|&name| name.into()).collect());
    let mut subjects = Vec::new();
    for sort in choose_algorithms(&names, &known)? {
        if has_kernels(&sort) {
            subjects.push(Subject::Sort(choose_algorithm(&sort.name, sorts)?));
        } else if arguments.algos.iter().flatten().any(|name| name.eq_ignore_ascii_case(&sort.name))
        {
            bail!("{} has no kernels that the interpreter can run", sort.name);
        }
    }
    if !subjects.is_empty() {
        Nvrtc::find(None).context("counting needs NVIDIA's compilers, but no GPU")?;
    }
    let build = |own| Inspector::build(own).map(|built| Subject::Submission(built.into()));
    let built = arguments.submissions.open()?.into_par_iter().map(build);
    subjects.splice(..0, built.collect::<Result<Vec<_>, _>>()?);
    Ok(subjects)
}

fn inputs(arguments: &InspectArgs, subjects: &[Subject]) -> Vec<Input> {
    let mut usual = Vec::new();
    for subject in subjects {
        let Subject::Submission(inspector) = subject else { continue };
        let types = inspector.sort.types();
        usual.extend((!usual.contains(&types)).then_some(types));
    }
    let (key, value) = usual.first().copied().unwrap_or((KeyType::U32, ValueType::None));
    if usual.is_empty() || arguments.types.is_some() || arguments.values.is_some() {
        let keys = arguments.types.clone().map_or(vec![key], |list| list.0);
        let values = arguments.values.clone().map_or(vec![value], |list| list.0);
        usual =
            keys.iter().flat_map(|&key| values.iter().map(move |&value| (key, value))).collect();
    }
    let dists = &arguments.dists.0;
    usual
        .iter()
        .flat_map(|&(key, value)| dists.iter().map(move |&dist| (key, value, dist)))
        .collect()
}

pub fn run(arguments: &InspectArgs, sorts: &[Box<dyn GpuSort>]) -> Result<Outcome> {
    let mut sizes = arguments.sizes.0.clone();
    sizes.sort_unstable();
    let (card, out) = (arguments.submissions.card()?, &arguments.out);
    let mut folder = Folder::open_for_counts(out)?;
    for (name, start) in Inspection::TABLES {
        gpusort_report::own_file(&out.join(name), start)?;
    }
    let subjects = subjects(arguments, sorts)?;

    let inputs = inputs(arguments, &subjects);
    let jobs =
        Vec::from_iter(inputs.iter().flat_map(|&input| subjects.iter().map(move |it| (input, it))));
    let bar = progress_bar("{bar:30} {pos}/{len} {elapsed:>3} counting")?;
    bar.set_length((jobs.len() * sizes.len()) as u64);
    let work = |(input, subject): (Input, &Subject)| {
        subject.inspect(input, &sizes, arguments, &card, || bar.inc(1))
    };
    let runs: Vec<Inspection> = jobs.into_par_iter().with_max_len(1).flat_map_iter(work).collect();
    drop(bar);

    let counts = Counts::new(&runs, &card);
    print(&counts.text())?;
    ensure!(runs.iter().any(|run| run.status != Status::Skipped), "nothing could be counted");
    for ((name, _), table) in Inspection::TABLES.into_iter().zip(Inspection::tables(&runs)?) {
        gpusort_files::write_in(out, name, table)?;
    }
    folder.write(counts.files(), &pictures(&arguments.format))?;
    note(&format!("The tables and the figures are in {}; open {COUNTS_PAGE} there", out.display()));
    Ok(if runs.iter().any(|run| run.status.is_fault()) { Outcome::Faulty } else { Outcome::Right })
}
