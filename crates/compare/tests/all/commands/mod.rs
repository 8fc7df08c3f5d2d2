//! `sort`, `report`, `diff`, `profile` and `explain`, as on a machine with no GPU.

mod bits;
mod sort;
mod top;

use assert_cmd::cargo::cargo_bin_cmd;
use std::path::Path;
use tempfile::TempDir;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../measure/tests/data/results-v1.json");

struct Workspace(TempDir);

impl Workspace {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    /// Standard output, or the exit status and standard error.
    fn run(&self, arguments: &str, input: &str) -> Result<String, (i32, String)> {
        let mut command = cargo_bin_cmd!("compare");
        command.current_dir(&self.0).env("CUDA_VISIBLE_DEVICES", "").args(arguments.split(' '));
        let run = command.write_stdin(input).output().unwrap();
        let [out, errors] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!out.contains('\x1b') && !errors.contains('\x1b'));
        if run.status.success() { Ok(out) } else { Err((run.status.code().unwrap(), errors)) }
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, status: i32, cause: &str) {
        let run = self.run(arguments, "1");
        assert!(
            matches!(&run, Err((code, text)) if *code == status && text.contains(cause)),
            "{run:?}"
        );
    }

    fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[cfg(unix)]
#[test]
fn a_link_in_the_out_folder_is_never_followed() {
    for (command, name) in [
        ("--algos cpu-std --sizes 1000", "results.csv"),
        (&format!("report {STORED}"), "index.html"),
        ("explain bitonic", "explain-bitonic-alternating.svg"),
        ("profile --algo cpu-std --size 1000", "profile-cpu-std.svg"),
        ("kit u32", "handout/sort.cu"),
        ("kit u32", "handout"),
    ] {
        // The user's copy is one that the command itself wrote, so only the link sets it apart.
        let here = Workspace::with(&[]);
        here.run(&format!("{command} --out out"), "").unwrap();
        let [link, own] = [&format!("out/{name}"), "own"].map(|name| here.0.path().join(name));
        std::fs::rename(&link, &own).unwrap();
        std::os::unix::fs::symlink(&own, &link).unwrap();
        let changed = || own.metadata().unwrap().modified().unwrap();
        let (before, again) = (changed(), command.replace("u32", "out/assignment.toml"));
        here.refuses(&format!("{again} --out out"), 2, "it is a symbolic link");
        assert_eq!(changed(), before, "{command}");
    }
}

#[test]
fn report_redraws_and_diff_can_fail_a_job() {
    let here = Workspace::with(&[("junk.json", "{}")]);
    here.run("--algos cpu-std --sizes 1000 --out old", "").unwrap();
    let mut results: serde_json::Value =
        serde_json::from_str(&here.read("old/results.json")).unwrap();
    for (name, ms) in [("before", 1.0), ("after", 1.5), ("zero", 0.0)] {
        results["cells"][0]["samples_ms"] = vec![ms; 9].into();
        std::fs::write(here.0.path().join(format!("{name}.json")), results.to_string()).unwrap();
    }

    here.run("report old --out again", "").unwrap();
    assert_eq!(here.read("again/index.html"), here.read("old/index.html"));
    here.run("report before.json after.json old/results.json", "").unwrap();
    let plot = here.read("reports/latest/time-u32-uniform.svg");
    assert!(
        ["before", "after", "old"].iter().all(|label| plot.contains(&format!("cpu-std ({label})")))
    );
    here.run(&format!("report {STORED}"), "").unwrap();
    here.refuses("report zero.json", 2, "no sort takes 0 ms");
    here.refuses("report junk.json", 2, "not a results file");

    assert!(
        here.run("diff after.json before.json --fail-above 0", "")
            .unwrap()
            .contains("1 faster, 0 slower")
    );
    assert!(
        here.run("diff before.json after.json --fail-above 60%", "").unwrap().contains("+50.0%")
    );
    here.refuses("diff before.json after.json --fail-above 40", 1, "slower by more than 40%");
    here.run("--algos cpu-std --sizes 999 --out other", "").unwrap();
    here.refuses("diff old other", 2, "no cell has a time in both");
}

#[test]
fn report_selects_rows_compares_machines_and_writes_pictures() {
    let here = Workspace::with(&[]);
    let gpu = concat!(env!("CARGO_MANIFEST_DIR"), "/../../reports/h100/default");
    here.run("--algos cpu-radix --sizes 2^16 --budget 0.1 --out mine", "").unwrap();
    here.run(
        &format!("report {gpu} --cpu-from mine --algos RADIX,cpu-radix --format png,pdf --out ."),
        "",
    )
    .unwrap();
    let (page, plot) = (here.read("report.md"), here.read("time-u32-uniform.svg"));
    assert!(page.contains("beats every CPU sort of mine at 2^16 keys"), "{page}");
    assert!(
        plot.contains("cpu-radix (mine)")
            && !plot.contains("cpu-radix (default)")
            && !plot.contains("bitonic")
    );
    let bytes = |name| std::fs::read(here.0.path().join(name));
    assert!(bytes("time-u32-uniform.png").unwrap().starts_with(b"\x89PNG"));
    assert!(bytes("time-u32-uniform.pdf").unwrap().starts_with(b"%PDF"));

    here.run("report mine --out .", "").unwrap();
    assert!(bytes("time-u32-uniform.png").is_err(), "a picture of the earlier report is left");
    here.refuses("report mine --types f32", 2, "no key type \"f32\"; choose from u32");
    here.refuses(&format!("report mine --cpu-from {gpu}"), 2, "no input has a CPU's time");
}

#[test]
fn profile_counts_calls_and_never_times_the_emulator() {
    let here = Workspace::with(&[]);
    let printed = here.run("profile --algo cpu-radix --size 50k --runs 3 --out .", "").unwrap();
    let row = printed.lines().find(|line| line.starts_with(" cpu-radix")).unwrap();
    assert_eq!(
        row.split("  ").filter(|cell| !cell.is_empty()).nth(3).map(str::trim),
        Some("3"),
        "{printed}"
    );
    assert!(here.read("profile-cpu-radix.svg").contains("a run"));
    assert!(
        ["allocating", "copy", "Kernels"].iter().all(|word| !printed.contains(word)),
        "{printed}"
    );
    here.refuses("profile --algo radix", 2, "can be timed only on a GPU");
    here.refuses("profile --size 1..4", 2, "one size");
}

#[cfg(target_os = "linux")]
#[test]
fn explain_draws_what_the_kernels_did() {
    use gpusort_core::trace::Steps;
    use gpusort_device::{Device, Emulation};

    let stream = Device::emulator(Emulation::H100).unwrap().stream().unwrap();
    let sorts = compare::algorithms(Default::default());
    let steps = |name: &str| {
        let sort = sorts.iter().find(|sort| sort.info().name == name).unwrap();
        sort.reporting().trace(&stream, &[6, 1, 5, 2]).unwrap().unwrap().steps
    };
    let network = |name| match steps(name) {
        Steps::Network(rounds) => {
            assert_eq!(rounds.last().unwrap().after, [1, 2, 5, 6]);
            rounds.into_iter().map(|round| (round.stage, round.comparators)).collect::<Vec<_>>()
        }
        other => panic!("{other:?}"),
    };
    let (even, odd) = (vec![(0, 1), (2, 3)], vec![(1, 2)]);
    assert_eq!(
        network("bitonic"),
        [(1, even.clone()), (2, vec![(0, 3), (1, 2)]), (2, even.clone())]
    );
    assert_eq!(network("odd-even"), [(1, even.clone()), (1, odd.clone()), (2, even), (2, odd)]);
    let Steps::Radix(passes) = steps("radix-2bit") else { panic!() };
    assert_eq!(
        [&passes[0].counts, &passes[0].offsets, &passes[0].sources],
        [&[0, 2, 2, 0], &[0, 0, 2, 4], &[1, 2, 0, 3]]
    );
    assert_eq!((passes.len(), &passes[1].after[..]), (2, &[1, 2, 5, 6][..]));

    let here = Workspace::with(&[]);
    for (arguments, figure, word) in [
        ("bitonic --size 11", "bitonic", "stage 4"),
        ("bitonic", "bitonic-alternating", "stage 3"),
        ("bitonic-shared", "bitonic-shared-rungs", "shuffle"),
        ("radix-2bit --keys 13,2", "radix-2bit", "1101"),
        ("radix-2bit", "radix-2bit-tiles", "tile 2"),
        ("radix --keys 9,0,1,0,7,0,3,0", "radix", "the splitters 3, 7, 9"),
        ("merge", "merge-path", "thread 3"),
        ("quick", "quick", "pivots"),
        ("cpu-bubble", "cpu-bubble", "28 steps"),
    ] {
        here.run(&format!("explain {arguments} --out ."), "").unwrap();
        let svg = here.read(format!("explain-{figure}.svg"));
        assert!(roxmltree::Document::parse(&svg).is_ok() && svg.contains(word), "{arguments}");
    }
    here.refuses("explain cpu-std", 2, "has no drawing");
    here.refuses("explain bitonic --size 1000", 2, "2 to 64 keys");
}
