//! Every algorithm in the list passes the conformance suite, its kernels on the emulator.
#![cfg(target_os = "linux")]

use assert_cmd::cargo::cargo_bin_cmd;
use gpusort_core::{Info, Place};

/// Checks `sorts` on the form of the emulator that runs `language`. It fails unless all pass there.
fn check(language: &str, flags: &[&str], sorts: &[&Info]) {
    let names = Vec::from_iter(sorts.iter().map(|sort| &*sort.name));
    let mut command = cargo_bin_cmd!("compare");
    command.args(["check", "--device", "emulator", "--algos", &names.join(",")]).args(flags);
    command.env("GPUSORT_EMULATOR", language).env("GPUSORT_DENY_WARNINGS", "1");
    let run = command.assert().success();
    let output = String::from_utf8_lossy(&run.get_output().stdout);
    for sort in sorts {
        let has_passed = |line: &str| {
            line.split_whitespace().take(2).eq(["ok", &sort.name])
                && (sort.place == Place::Host || line.contains(&format!("({language})")))
        };
        assert!(output.lines().any(has_passed), "{}:\n{output}", sort.name);
    }
}

fn sorts() -> Vec<Info> {
    compare::algorithms(Default::default()).iter().map(|sort| sort.info()).collect()
}

/// Compiling every kernel for every type takes over ten minutes on two cores, so it must be asked for.
fn is_thorough() -> bool {
    std::env::var_os("GPUSORT_THOROUGH_TESTS").is_some()
}

#[test]
fn algorithms_conform_as_cpp() {
    let sorts = sorts();
    let is_brief = |sort: &&Info| {
        compare::NOT_IN_ALL.contains(&&*sort.name)
            || (sort.place == Place::Kernels && !is_thorough())
    };
    // These two have hundreds of variants. The next test runs the same cases as PTX, and their crates' tests run them as C++.
    let is_elsewhere = |sort: &Info| ["radix", "top-k"].contains(&&*sort.name) && !is_thorough();
    let here = sorts.iter().filter(|sort| sort.place != Place::Gpu && !is_elsewhere(sort));
    let (brief, whole): (Vec<&Info>, Vec<&Info>) = here.partition(is_brief);
    check("C++", &[], &whole);
    check("C++", &["--quick"], &brief);
}

/// The interpreter fails a sort for any race. Beside `radix`, these use shuffles, ballots, atomics and look-back.
#[test]
#[ignore = "needs NVRTC"]
fn kernels_conform_as_ptx_and_have_no_race() {
    let sorts = sorts();
    let is_chosen = |sort: &&Info| {
        ["radix", "radix-onesweep", "bitonic-shuffle", "quick", "top-k"].contains(&&*sort.name)
            || (sort.place == Place::Kernels && is_thorough())
    };
    check("PTX", &["--quick"], &Vec::from_iter(sorts.iter().filter(is_chosen)));
}
