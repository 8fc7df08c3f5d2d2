//! The sort is checked, swept and plotted: on the GPU if there is one, and otherwise on the mock driver.
#![cfg(target_os = "linux")]

use gpusort_mock_driver::Mock;
use std::process::Command;

fn own_sort(arguments: &[&str]) -> String {
    let (mut command, mock) = (Command::new(env!("CARGO_BIN_EXE_own-sort")), Mock::unless_real());
    if let Some(mock) = &mock {
        mock.install(&mut command);
    }
    let run = command.args(arguments).output().unwrap();
    assert!(run.status.success(), "{run:?}");
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn it_passes_the_conformance_suite() {
    let printed = own_sort(&["check", "--quick", "--device", "gpu", "--algos", "rank"]);
    assert!(printed.ends_with("1 passed, 0 failed, 0 skipped\n"), "{printed}");
}

#[test]
fn it_joins_the_sweep_and_the_plots() {
    let listed = own_sort(&["list"]);
    assert!(listed.lines().any(|line| line.split_whitespace().take(2).eq(["rank", "yes"])));

    let out = tempfile::tempdir().unwrap();
    own_sort(&[
        "--algos",
        "rank,cpu-std",
        "--sizes",
        "64,99",
        "--out",
        out.path().to_str().unwrap(),
    ]);
    let read = |name| std::fs::read_to_string(out.path().join(name)).unwrap();
    assert!(read("results.csv").contains("\nrank,u32,none,uniform,99,ok,"));
    assert!(read("time-u32-uniform.svg").lines().any(|line| line == "rank"));
}
