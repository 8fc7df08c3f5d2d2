//! `compare`, with no subcommand.

use crate::algorithms::{DEFAULT, DEFAULT_FOR_SEGMENTS, DEFAULT_FOR_TOP};
use crate::drawing::{DrawingArgs, FigureFormat, pictures};
use crate::names::{List, choose_algorithms, list, parse_top};
use crate::output::{DEFAULT_OUT, Outcome, note, print, progress_bar};
use crate::reading::{FormatName, ReadArgs, is_same_file, read};
use crate::sharding::ShardingArgs;
use anyhow::{Result, anyhow, bail, ensure};
use clap::{Args, ValueEnum};
use gpusort_core::{GpuSort, Info, Place};
use gpusort_files::escape::printable;
use gpusort_files::{Keys, ReadOptions};
use gpusort_keys::{Distribution, KeyType, ValueType};
use gpusort_measure::{
    BitRange, Cell, Progress, Results, SegmentLength, Status, Sweep, SweepDevice, format_size,
    parse_sizes,
};
use gpusort_report::{Folder, Report, install_hint, stored_counts};
use gpusort_sharded::ShardedSort;
use indicatif::ProgressBar;
use std::path::{Path, PathBuf};

const DEFAULT_SIZES: &str = "2^16..2^24";

#[derive(Args)]
pub struct SweepArgs {
    /// Numbers of keys: a doubling range, or a list such as 1000,500k,4M,2^22+611 [default: 2^16..2^24, or all of --input]
    #[arg(long, value_parser = |text: &str| parse_sizes(text).map(List), allow_hyphen_values = true)]
    sizes: Option<List<usize>>,
    /// Algorithms, or `all` [default: those that `compare list` marks]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    algos: Option<Vec<String>>,
    /// Key types, or `all` [default: u32]
    #[arg(long, value_name = "T,U", value_parser = |text: &str| list(text, KeyType::ALL))]
    types: Option<List<KeyType>>,
    /// Value types (none, u32, u64, or index for an argsort), or `all` [default: none]
    #[arg(long, value_name = "V,W", value_parser = |text: &str| list(text, ValueType::ALL))]
    values: Option<List<ValueType>>,
    /// Distributions, or `all`
    #[arg(long, value_name = "D,E", default_value = "uniform", value_parser = |text: &str| list(text, Distribution::ALL))]
    dists: List<Distribution>,
    /// Sort segments of these lengths apart, or of `zipf` lengths; the default algorithms are then segmented and cub-segmented
    #[arg(long, value_name = "N,zipf", value_delimiter = ',')]
    segment_length: Vec<SegmentLength>,
    /// Order by these bits of each key alone, such as 0..45, which leaves out bit 45; the default algorithms are then those that can
    #[arg(long, value_name = "LOW..HIGH", allow_hyphen_values = true)]
    bits: Option<BitRange>,
    /// Ask for only the first K keys of the array, or of each segment; the default algorithms are then top-k, cub-top-k, a whole sort and a plain read
    #[arg(long, value_name = "K", value_parser = parse_top, allow_hyphen_values = true)]
    top: Option<usize>,
    /// Sweep over the keys in this file (`-` for standard input); a size takes that many from its start
    #[arg(long, value_name = "FILE", conflicts_with = "dists")]
    input: Option<PathBuf>,
    #[command(flatten)]
    pub submissions: crate::submissions::Submissions,
    /// Where GPU sorts run
    #[arg(long, value_enum, default_value = "auto")]
    device: SweepOn,
    /// Skip a cell whose one run is predicted to take longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 2.0, allow_negative_numbers = true)]
    budget: f64,
    /// The seed of the inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The folder for results and plots
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    /// The figures' formats (svg, png, pdf), or that of --input (npy, npz, bin, sosd, text, csv), or both [default: svg]
    #[arg(long, value_name = "F,G", value_delimiter = ',', value_parser = format)]
    format: Vec<Format>,
    /// Check and count each GPU sort on the emulator, and estimate submissions, from inputs that take up to this many instructions; 0 for none
    #[arg(long, value_name = "MILLIONS", default_value_t = crate::submissions::COUNT_BUDGET)]
    count_budget: u32,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    reading: ReadArgs,
    #[command(flatten)]
    sharding: ShardingArgs,
}

#[derive(Clone, Copy)]
enum Format {
    Figures(FigureFormat),
    Input(FormatName),
}

fn format(text: &str) -> Result<Format, &'static str> {
    let figures = FigureFormat::from_str(text.trim(), true).map(Format::Figures);
    figures
        .or_else(|_| FormatName::from_str(text.trim(), true).map(Format::Input))
        .or(Err("figures can be svg, png or pdf, and an input npy, npz, bin, sosd, text or csv"))
}

#[derive(Clone, Copy, ValueEnum)]
enum SweepOn {
    /// On the GPU if there is one; otherwise, with no times, on the emulator
    Auto,
    /// On the GPU; fail if there is none
    Gpu,
    /// Skip them
    Cpu,
}

impl SweepArgs {
    /// The built-in algorithms that run unless `--algos` names others.
    pub fn usual_algorithms(&self, sorts: &[Box<dyn GpuSort>]) -> Vec<String> {
        let lists =
            if self.top.is_some() { DEFAULT_FOR_TOP } else { [DEFAULT, DEFAULT_FOR_SEGMENTS] };
        let names = lists[usize::from(!self.segment_length.is_empty())];
        let takes_bits = |name: &str| {
            self.bits.is_none()
                || sorts.iter().any(|sort| sort.takes_bit_ranges() && sort.info().name == name)
        };
        names.iter().filter(|name| takes_bits(name)).map(|&name| name.into()).collect()
    }

    /// The figures' formats, and the input's.
    fn formats(&self) -> Result<(Vec<FigureFormat>, Option<FormatName>)> {
        let (mut figures, mut input) = (Vec::new(), None);
        for &format in &self.format {
            match format {
                Format::Figures(format) => figures.push(format),
                Format::Input(_) if input.is_some() => bail!("--input can have only one --format"),
                Format::Input(format) => input = Some(format),
            }
        }
        Ok((figures, input))
    }

    /// The `sharded` row, and this process's rank.
    pub fn sharded(&self) -> Result<(ShardedSort, Option<usize>)> {
        self.sharding.row(self.algos.as_deref().unwrap_or_default(), &self.out)
    }
}

/// The keys of `--input`, without any that are missing.
fn own_keys(arguments: &SweepArgs, path: &Path, reading: &ReadOptions) -> Result<Keys> {
    ensure!(
        !Results::FILES.iter().any(|name| is_same_file(&arguments.out.join(name), path)),
        "the sweep's results would replace its input, {}; choose another folder with --out",
        path.display()
    );
    let mut file = read(path, reading, arguments.bits)?;
    ensure!(file.columns.len() == 1, "a sweep takes one --column");
    if let Some(len) = file.row_len().filter(|_| arguments.segment_length.is_empty()) {
        bail!(
            "the array has rows of {len} keys; give --segment-length {len} to sort each, or save it with one dimension"
        );
    }
    let column = file.columns.remove(0);
    if !(0..column.keys.len()).any(|index| column.lacks(index)) {
        return Ok(column.keys);
    }
    let present = Vec::from_iter((0..column.keys.len()).filter(|&index| !column.lacks(index)));
    Ok(Keys::from_fn(column.keys.key_type(), present.len(), |index| {
        column.keys.bits(present[index])
    }))
}

/// The last of `known` are the submissions, which sort the types of these `entries`.
fn sweep(
    arguments: &SweepArgs,
    known: &[Info],
    usual: &[String],
    entries: &[(KeyType, ValueType)],
) -> Result<Sweep> {
    let submitted = known[known.len() - entries.len()..].iter().map(|sort| sort.name.clone());
    let asked = arguments.algos.as_deref().unwrap_or(usual).iter().cloned();
    let names: Vec<String> = submitted.chain(asked).collect();
    let mut sweep = Sweep::new(choose_algorithms(&names, known)?, parse_sizes(DEFAULT_SIZES)?);
    if let Some(&(key, value)) = entries.first() {
        (sweep.keys, sweep.values) = (vec![key], vec![value]);
    }
    let format = arguments.formats()?.1;
    let mut reading = arguments.reading.options(format)?;
    match (&arguments.input, &arguments.types) {
        (None, _) if arguments.reading.any_given() || format.is_some() => {
            bail!(
                "--type, --column and the other flags for reading describe an --input file; for drawn keys use --types"
            )
        }
        (None, types) => {
            sweep.keys = types.clone().map_or(sweep.keys, |types| types.0);
            if let Some(bits) = arguments.bits {
                let fits = sweep.keys.iter().try_for_each(|&key| bits.check(key));
                fits.map_err(|cause| anyhow!("{cause}; choose wider keys with --types"))?;
            }
        }
        (Some(path), types) => {
            match types.as_ref().map(|types| &types.0[..]) {
                None => {}
                Some(&[only]) if reading.key.is_none() => reading.key = Some(only),
                Some(_) => bail!("the keys of --input have one type; give it once, with --type"),
            }
            let keys = own_keys(arguments, path, &reading)?;
            let name = path
                .file_name()
                .filter(|_| path != "-")
                .map_or("stdin".into(), |name| name.to_string_lossy());
            (sweep.sizes, sweep.own_keys) = (vec![keys.len()], Some((name.into(), keys)));
        }
    }
    sweep.sizes = arguments.sizes.clone().map_or(sweep.sizes, |sizes| sizes.0);
    sweep.values = arguments.values.clone().map_or(sweep.values, |values| values.0);
    sweep.distributions = arguments.dists.0.clone();
    for &length in &arguments.segment_length {
        sweep.segment_lengths.extend((!sweep.segment_lengths.contains(&length)).then_some(length));
    }
    (sweep.bits, sweep.budget, sweep.seed) = (arguments.bits, arguments.budget, arguments.seed);
    (sweep.top, sweep.from_idle) = (arguments.top, !entries.is_empty());
    sweep.device = match arguments.device {
        SweepOn::Auto => SweepDevice::Auto,
        SweepOn::Gpu => SweepDevice::Gpu,
        SweepOn::Cpu => SweepDevice::Cpu,
    };
    Ok(sweep)
}

/// Rank 0 reports. Another rank speaks only of its own faults, and exits 0 so that the launcher lets
/// rank 0 finish.
fn follow(sweep: &Sweep, rank: usize) -> Result<Outcome> {
    for cell in sweep.run(|_| Ok(()))?.cells.iter().filter(|cell| cell.status.is_fault()) {
        note(&format!("rank {rank}: {}", gpusort_report::verdict(cell)));
    }
    Ok(Outcome::Right)
}

fn has_times(results: &Results) -> bool {
    results.cells.iter().any(|cell| cell.time().is_some())
}

/// With no GPU, runs every built-in GPU sort on the emulator. With one, the report needs only counts: the stored ones
/// serve where there are any, and the other sorts are counted now.
fn add_counts(
    sweep: &Sweep,
    built_in: &[Info],
    results: &mut Results,
    instructions: u64,
    bar: &ProgressBar,
) {
    let has_gpu = results.machine.gpu.is_some();
    if has_gpu {
        results.emulated = stored_counts(results);
    }
    let is_wanted = |sort: &&Info| {
        let is_own = |cell: &Cell| cell.algorithm == sort.name;
        let is_timed = results.cells.iter().any(|cell| is_own(cell) && cell.time().is_some());
        let is_needed = if has_gpu {
            is_timed && !results.emulated.iter().any(is_own)
        } else {
            results.lacked_gpu()
        };
        let has_kernels = matches!(sort.place, Place::Kernels | Place::Gpu);
        instructions > 0 && has_kernels && built_in.contains(sort) && is_needed
    };
    let sorts: Vec<&Info> = sweep.algorithms.iter().filter(is_wanted).collect();
    bar.inc_length(sorts.len() as u64);
    bar.set_message("on the emulator");
    let runs = sweep.emulate(&sorts, instructions, || bar.inc(1));
    let is_counted = |cell: &Cell| cell.status == Status::Ok && cell.counts.is_some();
    results.emulated.extend(runs.into_iter().filter(|cell| !has_gpu || is_counted(cell)));
}

pub fn run(
    arguments: &SweepArgs,
    known: &[Info],
    usual: &[String],
    entries: &[(KeyType, ValueType)],
    rank: Option<usize>,
) -> Result<Outcome> {
    let mut sweep = sweep(arguments, known, usual, entries)?;
    sweep.stops_at_fault = rank.is_some();
    if let Some(rank @ 1..) = rank {
        return follow(&sweep, rank);
    }
    let card = arguments.submissions.card()?;
    let mut folder = Folder::open(&arguments.out)?;
    Results::check_replaceable(&arguments.out)?;
    let holds_times = Results::load(&arguments.out).is_ok_and(|earlier| has_times(&earlier));
    let keeps_earlier = |results: &Results| {
        holds_times && results.cells.iter().all(|cell| cell.status == Status::Skipped)
    };

    let bar = progress_bar("{bar:30} {pos}/{len} {elapsed:>3} {wide_msg}")?;
    let mut results = sweep.run(|progress| {
        match progress {
            Progress::Started { cells, no_gpu, .. } => {
                if let Some(reason) = no_gpu {
                    bar.suspend(|| note(&format!("GPU rows are not timed: {reason}")));
                }
                bar.set_length(cells as u64);
                bar.set_message("compiling");
            }
            Progress::Measuring(cell) => {
                bar.set_message(format!(
                    "{}, {} {} {}",
                    cell.algorithm,
                    format_size(cell.n),
                    printable(&cell.distribution),
                    cell.key
                ));
            }
            Progress::Measured(results) => {
                if !keeps_earlier(results) {
                    folder.update(results)?;
                }
                if let Some(cell) = results.cells.last().filter(|cell| cell.status.is_fault()) {
                    bar.suspend(|| note(&gpusort_report::verdict(cell)));
                }
                bar.inc(1);
            }
            _ => {}
        }
        Ok(())
    })?;
    if rank.is_none() {
        let instructions = u64::from(arguments.count_budget) * 1_000_000;
        add_counts(&sweep, &known[..known.len() - entries.len()], &mut results, instructions, &bar);
        #[cfg(target_os = "linux")]
        crate::estimates::add(
            &arguments.submissions,
            &card,
            &sweep,
            &mut results,
            instructions,
            &bar,
        )?;
    }
    drop(bar);

    let report = arguments.drawing.applied(Report::new(&results));
    if !keeps_earlier(&results) {
        folder.update(&results)?;
        folder.draw(&report, &pictures(&arguments.formats()?.0))?;
    }
    print(&gpusort_report::table(&results))?;
    let mut findings = report.findings();
    findings.extend(install_hint(&results).map(Into::into));
    findings.iter().try_for_each(|finding| print(&format!("\n{}", printable(finding))))?;
    print(if findings.is_empty() { "" } else { "\n" })?;
    let out = arguments.out.display();
    // It is an error, so that no script takes the earlier times for new ones.
    if keeps_earlier(&results) {
        bail!("every cell was skipped, so the earlier results in {out} are kept");
    }
    note(&if has_times(&results) || !results.emulated.is_empty() {
        format!("Results and plots are in {out}; open index.html there")
    } else {
        format!("Nothing was timed, so there are no plots; the results in {out} say why")
    });
    Ok(if results.has_faults() { Outcome::Faulty } else { Outcome::Right })
}
