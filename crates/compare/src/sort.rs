//! `compare sort`.

use crate::devices;
use crate::names::choose_algorithm;
use crate::output::{Outcome, note, print_with};
use crate::reading::{FormatName, ReadArgs};
use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use gpusort::{Sorter, UntypedOrder};
use gpusort_core::{Family, GpuSort, Options, Place, SortOrder};
use gpusort_device::Device;
use gpusort_files::{Format, KeyFile, Keys};
use std::path::{Path, PathBuf};

const GPU_SORT: &str = "radix";
const CPU_SORT: &str = "cpu-radix";

#[derive(Args)]
pub struct SortArgs {
    /// A .npy, .bin, SOSD, text, .csv or .tsv file; `-` is standard input
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// Write here, in the format that the name implies, and not to standard output
    #[arg(short, long, value_name = "OUT", alias = "out")]
    output: Option<PathBuf>,
    /// The algorithm [default: radix, or cpu-radix on the CPU]
    #[arg(long, value_name = "NAME")]
    algo: Option<String>,
    /// Largest key first
    #[arg(long)]
    descending: bool,
    /// Put every NaN after every number, as NumPy does
    #[arg(long)]
    nan_last: bool,
    /// Write each sorted key's position in the input, from 0; equal keys keep their order
    #[arg(long)]
    argsort: bool,
    /// Where to sort
    #[arg(long, value_enum, default_value = "auto")]
    device: SortOn,
    /// Its format, if not the one that its name implies
    #[arg(long, value_enum, help_heading = "Reading a file")]
    format: Option<FormatName>,
    #[command(flatten)]
    reading: ReadArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum SortOn {
    /// On the GPU if there is one; otherwise on the CPU
    Auto,
    /// On the GPU; fail if there is none
    Gpu,
    /// On the CPU
    Cpu,
    /// Run the kernels on the CPU, slowly
    Emulator,
}

fn choose<'s>(
    arguments: &SortArgs,
    sorts: &'s [Box<dyn GpuSort>],
) -> Result<(&'s dyn GpuSort, Device)> {
    let default = if matches!(arguments.device, SortOn::Cpu) { CPU_SORT } else { GPU_SORT };
    let sort = choose_algorithm(arguments.algo.as_deref().unwrap_or(default), sorts)?;
    let (info, name) = (sort.info(), sort.info().name);
    let device = match (info.place, arguments.device) {
        _ if info.family == Family::Floor => {
            bail!("{name} is the floor of a sweep, and sorts nothing")
        }
        (Place::Host, SortOn::Auto | SortOn::Cpu) => Device::host(),
        (Place::Host, _) => bail!("{name} runs on the CPU; leave out --device"),
        (_, SortOn::Cpu) => {
            bail!("{name} is a GPU sort; use --device emulator to run kernels on the CPU")
        }
        (_, SortOn::Emulator) => devices::emulator()
            .inspect(|device| note(&format!("sorting on an {}", device.properties().name)))?,
        (_, SortOn::Gpu) => devices::gpu()?,
        (_, SortOn::Auto) => match devices::gpu() {
            Ok(gpu) => gpu,
            Err(reason) => {
                if arguments.algo.is_some() {
                    note(&format!("sorting with {CPU_SORT} in place of {name}: {reason}"));
                }
                return Ok((choose_algorithm(CPU_SORT, sorts)?, Device::host()));
            }
        },
    };
    Ok((sort, device))
}

pub fn run(arguments: &SortArgs, sorts: &[Box<dyn GpuSort>]) -> Result<Outcome> {
    let (sort, device) = choose(arguments, sorts)?;
    let KeyFile { mut keys, column, has_other_data, format, .. } =
        gpusort_files::read(&arguments.input, &arguments.reading.options(arguments.format)?)?;
    let output = arguments.output.as_deref().filter(|&path| path != "-");
    let in_place = output.is_some_and(|path| is_same_file(path, &arguments.input));
    if in_place && (has_other_data || arguments.argsort) {
        let lost =
            if arguments.argsort { "the keys" } else { "its other columns, title or comments" };
        bail!("writing over the input would lose {lost}; give -o another file");
    }

    let options =
        Options::default().with_descending(arguments.descending).with_nan_last(arguments.nan_last);
    let order = SortOrder::BuiltIn(keys.key_type(), options);
    let order = UntypedOrder { algorithm: Some(sort), ..UntypedOrder::new(order) };
    let mut sorter = Sorter::from(device.stream()?);
    if arguments.argsort {
        let mut positions = sorter.argsort_bytes(keys.bytes(), order)?;
        if !sort.info().stable {
            put_ties_in_input_order(&keys, &mut positions);
        }
        keys = Keys::from(&positions.into_iter().map(|index| index as i64).collect::<Vec<_>>()[..]);
    } else {
        sorter.sort(keys.bytes_mut(), order)?;
    }

    let header = if arguments.argsort { Some("position") } else { column.as_deref() };
    match output {
        // A file that is sorted in place keeps its format, whatever its name.
        Some(path) => gpusort_files::write(
            path,
            if in_place { format } else { Format::of_name(path) },
            &keys,
            header,
        )?,
        None => print_with(|out| gpusort_files::write_text(out, &keys))?,
    }
    Ok(Outcome::Right)
}

/// Makes the result of an unstable sort that of a stable one.
fn put_ties_in_input_order(keys: &Keys, positions: &mut [usize]) {
    let size = keys.key_type().bytes();
    let key = |position: usize| &keys.bytes()[position * size..][..size];
    positions.chunk_by_mut(|&a, &b| key(a) == key(b)).for_each(<[_]>::sort_unstable);
}

/// Standard input may be redirected from the very file.
fn is_same_file(output: &Path, input: &Path) -> bool {
    let input = if input == "-" { "/dev/stdin".as_ref() } else { input };
    output.is_file()
        && output.canonicalize().is_ok_and(|a| input.canonicalize().is_ok_and(|b| a == b))
}
