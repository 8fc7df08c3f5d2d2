//! Every algorithm in the list passes the conformance suite, its kernels on the emulator.
#![cfg(target_os = "linux")]

use assert_cmd::cargo::cargo_bin_cmd;

/// Gives the names of the sorts that passed on each device.
fn check(arguments: &[&str]) -> Vec<String> {
    let mut command = cargo_bin_cmd!("compare");
    let run = command
        .args(["check", "--device", "emulator"])
        .args(arguments)
        .env("GPUSORT_DENY_WARNINGS", "1")
        .assert()
        .success();
    let output = String::from_utf8_lossy(&run.get_output().stdout);
    output
        .lines()
        .filter_map(|line| Some(line.strip_prefix("ok")?.split_whitespace().next()?.to_owned()))
        .collect()
}

/// These are slow to emulate, and share their kernel or their comparator with a sort that gets the whole suite.
const BRIEFLY: [&str; 3] = ["radix-1bit", "radix-8bit", "odd-even-naive"];

#[test]
fn every_algorithm_conforms() {
    let sorts: Vec<_> =
        compare::algorithms(Default::default()).iter().map(|sort| sort.info()).collect();
    let is_brief = |name: &&str| BRIEFLY.contains(name) || compare::NOT_IN_ALL.contains(name);
    let (brief, whole): (Vec<&str>, Vec<&str>) =
        sorts.iter().map(|sort| &*sort.name).partition(is_brief);
    let passed =
        [check(&["--algos", &whole.join(",")]), check(&["--quick", "--algos", &brief.join(",")])]
            .concat();
    for sort in sorts {
        assert_eq!(
            passed.contains(&sort.name),
            sort.place != gpusort_core::Place::Gpu,
            "{}",
            sort.name
        );
    }
}
