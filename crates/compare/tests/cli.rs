//! The command line, as on a machine with no GPU.

use assert_cmd::cargo::{cargo_bin, cargo_bin_cmd};
use gpusort_measure::{Results, Status};
use std::path::Path;
use std::process::{Output, Stdio};

fn compare(out: &Path, arguments: &[&str]) -> Output {
    cargo_bin_cmd!("compare")
        .env("CUDA_VISIBLE_DEVICES", "")
        .arg("--out")
        .arg(out)
        .args(arguments)
        .output()
        .unwrap()
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

fn files(folder: &Path) -> Vec<String> {
    let mut names: Vec<String> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

fn load(folder: &Path) -> Results {
    Results::load(&folder.join("results.json")).unwrap()
}

#[test]
fn without_a_gpu_the_cpu_rows_run() {
    let out = tempfile::tempdir().unwrap();
    let run = compare(out.path(), &["--sizes", "2^8..2^10"]);
    assert_eq!(run.status.code(), Some(0), "{}", text(&run.stderr));
    assert_eq!(
        text(&run.stderr).lines().filter(|line| line.starts_with("GPU rows are skipped: ")).count(),
        1
    );
    assert!(text(&run.stdout).contains("speed vs cpu-std") && !text(&run.stdout).contains('\x1b'));
    let plots = ["speedup-u32-uniform.svg", "throughput-u32-uniform.svg", "time-u32-uniform.svg"];
    assert_eq!(files(out.path()), [&["results.csv", "results.json"][..], &plots].concat());

    let results = load(out.path());
    assert!(results.complete && results.cells.len() == 3 * compare::DEFAULT.len());
    let mut rows = csv::Reader::from_path(out.path().join("results.csv")).unwrap();
    assert!(rows.headers().unwrap().iter().take(7).eq([
        "algorithm",
        "key",
        "value",
        "distribution",
        "n",
        "status",
        "median_ms"
    ]));
    for (cell, row) in results.cells.iter().zip(rows.records().map(Result::unwrap)) {
        let on_cpu = cell.algorithm.starts_with("cpu-") || cell.algorithm == "copy";
        assert_eq!(cell.status, if on_cpu { Status::Ok } else { Status::Skipped });
        assert_eq!(
            (&row[0], &row[2], &row[5]),
            (&*cell.algorithm, "none", if on_cpu { "ok" } else { "skipped" })
        );
        assert_eq!(row[6].parse::<f64>().is_ok_and(|ms| ms > 0.0), on_cpu);
    }
}

#[test]
fn bad_input_is_refused_and_earlier_results_stay() {
    let out = tempfile::tempdir().unwrap();
    assert!(compare(out.path(), &["--sizes", "9", "--algos", "cpu-std"]).status.success());
    let (before, empty) = (load(out.path()), out.path().to_str().unwrap());
    for (arguments, cause) in [
        (["--sizes", "2^24..2^16"], "runs backwards"),
        (["--sizes", "2^99"], "more keys than any memory holds"),
        (["--sizes", "lots"], "is not a size"),
        (["--sizes", "2^16,2^44"], "more than memory holds"),
        (["--algos", "radix,bogo"], "unknown algorithm \"bogo\""),
        (["--types", "u128"], "unknown key type"),
        (["--dists", "gauss"], "unknown distribution"),
        (["--budget", "-1"], "positive number of seconds"),
        (["--budget", "nan"], "positive number of seconds"),
        (["--device", "gpu"], "no usable NVIDIA GPU"),
        (["--device", "emulator"], "possible values: auto, gpu, cpu"),
        (["--cub-include", empty], "holds no CUB"),
    ] {
        let run = compare(out.path(), &arguments);
        assert_eq!(run.status.code(), Some(2), "{arguments:?}");
        assert!(
            text(&run.stderr).contains(cause) && run.stdout.is_empty(),
            "{}",
            text(&run.stderr)
        );
    }
    for unwritable in ["results.csv", "results.csv/below"] {
        let run = compare(&out.path().join(unwritable), &[]);
        assert!(
            run.status.code() == Some(2) && text(&run.stderr).contains("cannot make the folder")
        );
    }
    assert_eq!(load(out.path()), before);
}

#[test]
fn a_cell_over_budget_is_skipped_with_its_reason() {
    let out = tempfile::tempdir().unwrap();
    let run =
        compare(out.path(), &["--sizes", "100,2^23", "--algos", "cpu-odd-even", "--budget", "0.1"]);
    assert!(run.status.success() && text(&run.stdout).contains("over the budget of 0.1 s"));
    assert!(
        load(out.path()).cells.iter().map(|cell| cell.status).eq([Status::Ok, Status::Skipped])
    );
}

#[test]
fn a_new_sweep_replaces_the_old_plots_and_nothing_else() {
    let out = tempfile::tempdir().unwrap();
    std::fs::write(out.path().join("time-mine.svg"), "").unwrap();
    compare(
        out.path(),
        &["--sizes", "9", "--algos", "cpu-std", "--types", "all", "--dists", "few,zipf"],
    );
    assert_eq!(files(out.path()).len(), 3 + 10 * 2 * 3);
    compare(out.path(), &["--sizes", "9", "--algos", "cpu-quick", "--values", "u64"]);
    assert_eq!(
        files(out.path()),
        [
            "results.csv",
            "results.json",
            "throughput-u32-u64-uniform.svg",
            "time-mine.svg",
            "time-u32-u64-uniform.svg"
        ]
    );
}

#[test]
fn a_killed_sweep_leaves_its_finished_cells() {
    let out = tempfile::tempdir().unwrap();
    let arguments = ["--sizes", "100,2^21", "--algos", "cpu-odd-even", "--budget", "1e6", "--out"];
    let mut sweep = std::process::Command::new(cargo_bin!("compare"))
        .args(arguments)
        .arg(out.path())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !out.path().join("results.csv").exists() && sweep.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    sweep.kill().unwrap();
    sweep.wait().unwrap();
    let results = load(out.path());
    assert!(!results.complete && results.cells.len() == 1 && results.cells[0].time().is_some());
}

#[test]
fn list_names_every_algorithm_and_survives_a_closed_pipe() {
    let listed = cargo_bin_cmd!("compare").arg("list").output().unwrap();
    for sort in compare::algorithms(Default::default()) {
        assert!(text(&listed.stdout).contains(&format!("\n {} ", sort.info().name)));
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(
        std::process::Command::new(cargo_bin!("compare"))
            .arg("list")
            .stdout(writer)
            .status()
            .unwrap()
            .success()
    );
}
