//! The small programs in `probes/`, which cover the runtime's interface. `probes.csv` has a row for each:
//!
//! | column | holds |
//! |---|---|
//! | `verdict` | the interpreter's |
//! | `says` | the kind and some words of its first finding, or what it lacks |
//! | `on_a_gpu` | `same`, another verdict, or `either` where a GPU's depends on timing, luck or its driver |
//! | `confirmed_on` | the GPU that has given that verdict. Where it is empty, a GPU was lucky, and the verdict rests on CUDA's manuals. |

use super::{gpu, rows};
use gpusort_foreign::{Nvcc, stand_in};
use gpusort_ptx::runtime::{Host, cpu_seconds};
use gpusort_ptx::{Finding, Machine, Origin, Settings, Stop};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/programs");
const LIBRARY: &str = "probes.so";
/// Starts the child's lines, among those of the test harness and the probe.
const MARK: &str = "> ";
const MOST_RESIDENT_MIB: u64 = 200;

fn build(folder: &Path, options: Vec<String>) {
    let nvcc = Nvcc::default();
    let nvcc = nvcc.compiler().unwrap();
    let mut command = Command::new(nvcc.command());
    command.current_dir(folder).args(nvcc.path_options()).args(options);
    command.args(["-rdc=true", "-o", LIBRARY, &format!("{FOLDER}/probes/all.cu")]);
    let run = command.output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}

fn new_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// The folder of the probes, built for the interpreter.
fn interpreted() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let (folder, runtime) = (new_folder("probes"), stand_in::build(&Nvcc::default()).unwrap());
        for name in [stand_in::FILE, stand_in::LINKED_AS] {
            std::fs::write(folder.join(name), &runtime).unwrap();
        }
        build(&folder, stand_in::library_options(true));
        folder
    })
}

/// A probe may crash, so each runs in a process of its own: this program, with only [`child`] to run.
fn start(folder: &Path, probe: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "programs::probes::child", "--nocapture"]);
    command.env("PROBE", probe).current_dir(folder);
    command
}

/// The verdict, and the child's other lines.
fn run(command: &mut Command) -> (String, Vec<String>) {
    let printed = String::from_utf8(command.output().unwrap().stdout).unwrap();
    let mut lines = Vec::from_iter(
        printed.lines().filter_map(|line| Some(line.split_once(MARK)?.1.to_owned())),
    );
    let verdict = lines.pop_if(|last| ["passed", "failed", "ungraded"].contains(&&**last));
    (verdict.unwrap_or("failed".into()), lines)
}

fn tell(finding: &Finding) {
    let source = std::fs::read_to_string(&*finding.line.file).unwrap_or_default();
    let line = source.lines().nth((finding.line.number as usize).wrapping_sub(1));
    println!("{MARK}{:?}: {finding} | {}", finding.flaw, line.unwrap_or_default());
}

fn end(verdict: &str) -> ! {
    println!("{MARK}{verdict}");
    std::process::exit(0)
}

fn attach() -> Arc<Host> {
    let machine = Machine::new(Settings { multiprocessors: 132, shared_bytes: 227 << 10, seed: 0 });
    let host = Host::new(machine, |stop| match stop {
        Stop::Unsupported(lack) => {
            println!("{MARK}{lack}");
            end("ungraded")
        }
        Stop::Fault(finding) => tell(&finding),
        _ => {}
    });
    host.make_current(true);
    // SAFETY: `interpreted` built it.
    unsafe { stand_in::load(&std::path::absolute(stand_in::FILE).unwrap()) }.unwrap();
    host
}

/// Not a test, unless [`start`] started it.
#[test]
fn child() {
    let Ok(probe) = std::env::var("PROBE") else { return };
    let host = Path::new(stand_in::FILE).exists().then(attach);
    if let (Some(host), Ok(launches)) = (&host, std::env::var("PROBE_STOPS_AFTER")) {
        let own = host.clone();
        host.stop_after(launches.parse().unwrap(), move || show_memory(&mut own.machine()));
    }
    // SAFETY: `probe.h` gives each probe this type. The library is never unloaded.
    let is_right = unsafe {
        let library = libloading::Library::new(std::path::absolute(LIBRARY).unwrap()).unwrap();
        Box::leak(Box::new(library))
            .get::<extern "C" fn() -> bool>(format!("probe_{probe}"))
            .unwrap()()
    };
    if let Some(host) = host {
        host.machine().take_findings().iter().for_each(tell);
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        assert!(peak.parse::<u64>().unwrap() >> 10 < MOST_RESIDENT_MIB && cpu_seconds() > 0.0);
    }
    end(if is_right { "passed" } else { "failed" });
}

fn show_memory(machine: &mut Machine) {
    let (kernel, arguments) = machine.last_launch().unwrap();
    println!("{MARK}{kernel}");
    for allocation in machine.allocations() {
        let place = arguments.iter().find(|argument| argument.1 == allocation).map(|it| it.0);
        if matches!(allocation.origin, Origin::Device | Origin::Managed) {
            let first = machine.read(allocation.address, 1).unwrap()[0];
            println!("{MARK}{} bytes from {first}, argument {place:?}", allocation.bytes);
        }
    }
}

#[test]
#[ignore = "needs nvcc"]
fn each_gets_its_verdict_and_its_finding_names_the_line() {
    let mut mismatches = Vec::new();
    for row in rows(format!("{FOLDER}/probes.csv")) {
        let (verdict, lines) = run(&mut start(interpreted(), &row["probe"]));
        let says_it = match row["says"].split_once(": ") {
            Some((flaw, words)) => lines.first().is_some_and(|first| {
                first.starts_with(&format!("{flaw}:"))
                    && first.contains(words)
                    && first.ends_with("// reported")
            }),
            None if row["says"].is_empty() => lines.is_empty(),
            None => lines.first().is_some_and(|first| first.starts_with(&row["says"])),
        };
        if verdict != row["verdict"] || !says_it {
            mismatches.push(format!("{} is {verdict}: {lines:?}", row["probe"]));
        }
    }
    assert!(mismatches.is_empty(), "{mismatches:#?}");
}

#[test]
#[ignore = "needs nvcc"]
fn a_gpu_gives_the_same_verdicts() {
    let Some(architecture) = gpu() else { return eprintln!("there is no GPU to confirm them") };
    let folder = new_folder("probes-on-gpu");
    build(&folder, Nvcc::library_options(Nvcc::default().compiler().unwrap(), architecture));
    let mut mismatches = Vec::new();
    for row in rows(format!("{FOLDER}/probes.csv")) {
        let (verdict, _) = run(&mut start(&folder, &row["probe"]));
        println!("{},{verdict}", row["probe"]);
        let expected = if row["on_a_gpu"] == "same" { &row["verdict"] } else { &row["on_a_gpu"] };
        if expected != "either" && verdict != *expected {
            mismatches.push(format!("{} is {verdict}", row["probe"]));
        }
    }
    assert!(mismatches.is_empty(), "{mismatches:#?}");
}

#[test]
#[ignore = "needs nvcc"]
fn a_kernel_that_never_ends_is_heard_after_the_host() {
    let mut child =
        start(interpreted(), "endless_printing").stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let heard = Vec::from_iter(lines.skip_while(|line| !line.ends_with("from the host")).take(3));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(heard[1..], ["line 0", "line 1"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_program_stops_after_a_launch_and_shows_its_arrays() {
    let (_, lines) = run(start(interpreted(), "three_launches").env("PROBE_STOPS_AFTER", "2"));
    let arrays = [
        "add",
        "1024 bytes from 10, argument Some(1)",
        "12 bytes from 205, argument None",
        "1024 bytes from 11, argument Some(0)",
    ];
    assert_eq!(lines, arrays);
}
