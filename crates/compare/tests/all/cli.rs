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
    let run =
        compare(out.path(), &["--sizes", "2^8..2^10", "--count-budget", "0", "--no-stored-run"]);
    assert_eq!(run.status.code(), Some(0), "{}", text(&run.stderr));
    assert_eq!(
        text(&run.stderr)
            .lines()
            .filter(|line| line.starts_with("GPU rows are not timed: "))
            .count(),
        1
    );
    assert!(text(&run.stdout).contains("speed vs cpu-std") && !text(&run.stdout).contains('\x1b'));
    let plots =
        ["floor", "speedup", "throughput", "time"].map(|kind| format!("{kind}-u32-uniform.svg"));
    let others = ["index.html", "report.md", "results.csv", "results.json"].map(String::from);
    assert_eq!(files(out.path()), [&plots[..1], &others, &plots[1..]].concat());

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
        (["--type", "u8"], "describe an --input file"),
        (["--format", "gif"], "figures can be svg, png or pdf"),
        (["--format", "png,csv"], "describe an --input file"),
        (["--input", "no such file"], "cannot read no such file"),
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
    assert_eq!(files(out.path()).len(), 5 + 12 * (2 * 3 + 1));
    compare(out.path(), &["--sizes", "9", "--algos", "cpu-quick", "--values", "u64"]);
    assert_eq!(
        files(out.path()),
        [
            "index.html",
            "report.md",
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
fn a_users_own_page_is_never_replaced() {
    let out = tempfile::tempdir().unwrap();
    std::fs::write(out.path().join("report.md"), "my essay").unwrap();
    let run = compare(out.path(), &["--sizes", "9"]);
    assert!(run.status.code() == Some(2) && text(&run.stderr).contains("would be lost"));
    assert_eq!(files(out.path()), ["report.md"]);
}

#[test]
fn a_sweep_takes_the_users_keys_even_from_a_pipe() {
    let out = tempfile::tempdir().unwrap();
    let sweep = |keys: &str, more: &[&str]| {
        let mut command = cargo_bin_cmd!("compare");
        command.args(["--algos", "cpu-std,cpu-radix", "--input", "-", "--out"]).arg(out.path());
        command.args(more).write_stdin(keys).output().unwrap()
    };
    let run = sweep("3 -1 2", &[]);
    assert!(
        text(&run.stdout).starts_with("stdin i32 keys\n")
            && text(&run.stdout).contains("At 3 keys, ")
    );
    assert!(
        sweep("3 -1 2", &["--sizes", "2,3", "--values", "u64", "--type", "f32"]).status.success()
    );
    let cells = load(out.path()).cells;
    assert!(
        cells.iter().map(|cell| (cell.n, cell.status)).eq([2, 2, 3, 3].map(|n| (n, Status::Ok)))
    );
    assert!(text(&sweep("3 -1 2", &["--sizes", "4"]).stderr).contains("holds 3 keys"));
    assert!(text(&sweep("", &[]).stderr).contains("nothing to time"));
}

#[test]
fn list_names_every_algorithm_and_survives_a_closed_pipe() {
    let listed = cargo_bin_cmd!("compare").arg("list").output().unwrap();
    for sort in compare::algorithms(Default::default()) {
        assert!(text(&listed.stdout).contains(&format!("\n {} ", sort.info().name)));
    }
    let keys = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    for arguments in [
        &["list"][..],
        &["completions", "bash"],
        &["sort", keys, "--format", "bin", "--type", "u8"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = std::process::Command::new(cargo_bin!("compare"));
        assert!(command.args(arguments).stdout(writer).status().unwrap().success());
    }
}

#[test]
fn segments_are_a_column_of_their_own() {
    let out = tempfile::tempdir().unwrap();
    let run = compare(
        out.path(),
        &["--sizes", "999", "--segment-length", "2^5,zipf", "--algos", "copy,cpu-std"],
    );
    assert_eq!(run.status.code(), Some(0), "{}", text(&run.stderr));
    assert!(text(&run.stdout).contains("uniform u32 keys, segment length zipf"));
    let mut rows = csv::Reader::from_path(out.path().join("results.csv")).unwrap();
    let column = rows.headers().unwrap().iter().position(|name| name == "segment_length").unwrap();
    let cells = rows
        .records()
        .map(Result::unwrap)
        .map(|row| [0, 3, 5, column].map(|at| &row[at]).join(" "));
    assert!(cells.eq([
        "copy uniform ok 32",
        "cpu-std uniform skipped 32",
        "copy uniform ok zipf",
        "cpu-std uniform skipped zipf"
    ]));
    assert_eq!(compare(out.path(), &["--segment-length", "0"]).status.code(), Some(2));
}

#[test]
fn under_a_launcher_rank_0_alone_reports() {
    let out = tempfile::tempdir().unwrap();
    let as_rank = |rank, arguments: &[&str]| {
        let variables = [("CUDA_VISIBLE_DEVICES", ""), ("RANK", rank), ("WORLD_SIZE", "2")];
        let mut command = cargo_bin_cmd!("compare");
        command
            .envs(variables)
            .args(["--sizes", "99", "--out"])
            .arg(out.path())
            .args(arguments)
            .output()
            .unwrap()
    };
    assert!(
        as_rank("1", &["--algos", "sharded"]).stdout.is_empty() && files(out.path()).is_empty()
    );
    for (arguments, reason) in [
        (&["--algos", "sharded,radix"][..], "only --algos sharded"),
        (&["--algos", "all"], "only --algos sharded"),
        (&["--algos", "sharded", "--engine", "shared-va"], "started 2 processes"),
        (&["--algos", "sharded", "--places", "3"], "started 2 ranks"),
        (&["--places", "2"], "add --algos sharded"),
    ] {
        let run = as_rank("0", arguments);
        assert!(run.status.code() == Some(2) && text(&run.stderr).contains(reason), "{run:?}");
    }
    as_rank("0", &["--algos", "sharded"]);
    assert!(load(out.path()).algorithms[0].summary.contains("2 NCCL ranks"));
}
