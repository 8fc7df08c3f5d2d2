//! The main command on a machine with no GPU: the emulator's verdicts and counts, and the stored times.
#![cfg(target_os = "linux")]

use assert_cmd::cargo::cargo_bin_cmd;
use gpusort_measure::{Results, Status};
use tempfile::TempDir;

/// Gives the folder of the report, and what was printed.
fn sweep(emulator: &str, arguments: &str) -> (TempDir, String) {
    let out = tempfile::tempdir().unwrap();
    let mut command = cargo_bin_cmd!("compare");
    command.envs([("CUDA_VISIBLE_DEVICES", ""), ("GPUSORT_EMULATOR", emulator)]);
    let run = command.args(arguments.split(' ')).arg("--out").arg(out.path()).assert().success();
    (out, String::from_utf8(run.get_output().stdout.clone()).unwrap())
}

fn read(out: &TempDir, name: &str) -> String {
    std::fs::read_to_string(out.path().join(name)).unwrap()
}

#[test]
fn stored_times_explain_and_are_never_taken_for_this_machines() {
    let arguments =
        "--algos radix,bitonic,odd-even,cub-radix,cpu-radix --sizes 2^16,2^18 --budget 0.2";
    let (out, printed) = sweep("c++", arguments);
    for line in [
        "bitonic sorted 2^12 uniform u32 keys correctly",
        "cub-radix could not run: it needs NVRTC and nvcc",
        "measured on another machine's H100",
        "On the H100, at 2^18 keys, radix is fastest",
        "Why radix beats cub-radix",
        "compare setup",
    ] {
        assert!(printed.contains(line), "{line} is not in {printed}");
    }
    let page = read(&out, "report.md");
    let (stored, own) = page.split_once("**Measured on this machine**").unwrap();
    assert!(
        stored.contains("**Stored from an H100** |\n| copy |") && stored.contains("| launches |"),
        "{page}"
    );
    assert!(
        own.starts_with(" |\n| cpu-radix |") && page.contains("Why bitonic beats odd-even"),
        "{page}"
    );
    assert_eq!(page.matches("another machine").count(), 1);
    let plot = read(&out, "time-u32-uniform.svg");
    for caption in [
        "Solid: measured on this machine",
        "Dashed: stored from another machine · NVIDIA H100",
        "gpusort 0.",
    ] {
        assert!(plot.contains(caption), "{caption}");
    }
    let results = Results::load(out.path()).unwrap();
    assert!(
        results.cells.iter().all(|cell| cell.time().is_some() == (cell.algorithm == "cpu-radix"))
    );
    assert!(results.emulated.iter().all(|cell| cell.time().is_none()));

    for flags in ["--no-stored-run --count-budget 0", "--device cpu"] {
        let (out, printed) = sweep("c++", &format!("{arguments} {flags}"));
        assert!(!(read(&out, "index.html") + &printed).contains(" stored"), "{flags}");
    }
}

/// If this fails after a change to a kernel, run the part `counted` of `reports/run.sh`.
#[test]
#[ignore = "needs NVRTC and nvcc"]
fn the_stored_counts_are_those_of_todays_kernels() {
    let stored =
        Results::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../reports/cpu/counts").as_ref())
            .unwrap();
    let names: Vec<&str> = stored.algorithms.iter().map(|sort| &*sort.name).collect();
    let (out, _) = sweep("ptx", &format!("--algos {} --sizes 2^14", names.join(",")));
    let cells = Results::load(out.path()).unwrap().emulated;
    assert_eq!(cells.len(), 2 * names.len());
    for cell in cells {
        assert_eq!(cell.status, Status::Ok, "{cell:?}");
        let same =
            stored.emulated.iter().find(|it| (&it.algorithm, it.n) == (&cell.algorithm, cell.n));
        let (now, then) = (cell.counts.unwrap(), same.unwrap().counts.unwrap());
        let is_near = |now: u64, then: u64| now.abs_diff(then) <= then / 20;
        assert!(
            now.launches == then.launches
                && is_near(now.global_bytes, then.global_bytes)
                && is_near(now.instructions, then.instructions),
            "{cell:?} was {then:?}"
        );
    }
    for kind in ["bytes", "launches", "instructions"] {
        assert!(read(&out, &format!("{kind}-u32-uniform.svg")).contains("odd-even"));
    }
}
