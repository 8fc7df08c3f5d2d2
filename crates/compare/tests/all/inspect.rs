//! `compare inspect`: its table, its page, and how its counts agree with a profiler's.
#![cfg(target_os = "linux")]

use assert_cmd::Command;
use assert_cmd::cargo::cargo_bin_cmd;
use std::collections::BTreeMap;
use std::path::Path;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

type Row = BTreeMap<String, String>;

fn inspect(out: &Path, arguments: &str) -> Command {
    let mut command = cargo_bin_cmd!("compare");
    command.current_dir(out).args(["inspect", "--out", "."]).args(arguments.split(' '));
    command
}

fn rows(path: impl AsRef<Path>) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().into_deserialize().map(Result::unwrap).collect()
}

/// Counts that `docs/interpreter.md` explains. CUB's are left out here, since they change with its version.
const KNOWN_DIFFERENCES: [(&str, &str); 6] = [
    ("onesweep_pass", "global_requests"),
    ("onesweep_pass", "global_sectors"),
    ("radix_count", "shared_requests"),
    ("scan_tiles", "shared_requests"),
    ("bitonic_span_in_shared", "shared_requests"),
    ("merge_runs", "shared_requests"),
];

#[test]
#[ignore = "needs NVRTC"]
fn counts_are_within_a_tenth_of_those_of_nsight_compute() {
    let mut recorded = rows(format!("{ROOT}/reports/h100/counts/nsight.csv"));
    recorded.retain(|row| row["algorithm"] != "cub-radix");
    assert!(recorded.len() > 8);
    let out = tempfile::tempdir().unwrap();
    for kernels in recorded.chunk_by(|a, b| a["algorithm"] == b["algorithm"]) {
        let arguments = format!("--algos {} --sizes {}", kernels[0]["algorithm"], kernels[0]["n"]);
        inspect(out.path(), &arguments).assert().success();
        let counted = rows(out.path().join("counts.csv"));
        assert_eq!(counted.len(), kernels.len(), "{arguments}");
        for (theirs, column) in kernels.iter().flat_map(|it| it.keys().map(move |key| (it, key))) {
            let (kernel, Ok(expected)) = (&theirs["kernel"], theirs[column].parse::<f64>()) else {
                continue;
            };
            let ours = counted.iter().find(|row| row["kernel"] == *kernel).unwrap();
            let got: f64 = ours[column].parse().unwrap();
            let is_known = KNOWN_DIFFERENCES.contains(&(kernel, column));
            assert!(
                is_known || (got - expected).abs() <= 0.1 * expected,
                "{column} of {kernel} is {got}, and was {expected} on a GPU"
            );
        }
    }
}

const STRIDED: &str = "__global__ void rank(const unsigned* in, unsigned* out, int n) {
    int own = blockIdx.x * 32 + threadIdx.x, place = 0;
    for (int i = 0; i < n; ++i) {
        int other = (i + 8 * own) % n;
        unsigned key = in[other]; // <b>
        place += key < in[own] | (key == in[own] & other < own);
    }
    out[place] = in[own];
}
void solve(const unsigned* in, unsigned* out, int n) { rank<<<n / 32, 32>>>(in, out, n); }
";

#[test]
#[ignore = "needs nvcc"]
fn a_submission_is_shown_its_worst_line_and_cub_is_counted_beside_it() {
    let out = tempfile::tempdir().unwrap();
    std::fs::write(out.path().join("mine.cu"), STRIDED).unwrap();
    let arguments = "--submission mine.cu --algos cub-radix --sizes 256";
    let run = inspect(out.path(), arguments).assert().success();
    let text = String::from_utf8_lossy(&run.get_output().stdout);
    let worst =
        "poor coalescing in kernel rank at mine.cu:5: a request touches 32.0 sectors, where 4.0";
    assert!(text.contains(worst) && text.contains("cub-radix: sorted correctly"), "{text}");
    let page = std::fs::read_to_string(out.path().join("counts.html")).unwrap();
    assert!(page.contains("unsigned key = in[other]; // &lt;b&gt;"), "{page}");
    let counted = rows(out.path().join("counts.csv"));
    assert_eq!(
        ["algorithm", "kernel", "launches", "threads"].map(|column| &counted[0][column]),
        ["mine.cu", "rank", "1", "256"]
    );
    assert!(counted[1]["kernel"].starts_with("DeviceRadixSort"));
}

#[test]
fn what_cannot_be_counted_is_refused_and_no_file_of_the_users_is_replaced() {
    let out = tempfile::tempdir().unwrap();
    let refuses = |arguments: &str, cause: &str| {
        let run = inspect(out.path(), arguments).assert().code(2);
        let message = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(message.contains(cause), "{message}");
    };
    refuses("--card none.toml", "cannot use the card none.toml");
    refuses("--algos cpu-std", "cpu-std has no kernels");
    std::fs::write(out.path().join("counts.csv"), "mine").unwrap();
    refuses("--algos bitonic", "counts.csv");
    assert_eq!(std::fs::read(out.path().join("counts.csv")).unwrap(), b"mine");
}
