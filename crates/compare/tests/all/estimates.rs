//! Estimates: in a sweep with no GPU, in `inspect`'s advice, against stored times, and for a calibrated card.
#![cfg(target_os = "linux")]

use assert_cmd::Command;
use assert_cmd::cargo::{cargo_bin, cargo_bin_cmd};
use gpusort_measure::model::Card;
use gpusort_measure::{Basis, Results, Status};
use gpusort_mock_driver::Mock;
use std::collections::BTreeMap;
use std::path::Path;
use tempfile::TempDir;

/// A bitonic sort with a launch for each step. Macros before it give each file its own habits.
const NETWORK: &str = "
__global__ void step(unsigned* keys, int n, int mask) {
    const int low = blockIdx.x * blockDim.x + threadIdx.x, high = low ^ mask;
    if (low >= high || high >= n) return;
    const unsigned a = keys[low], b = keys[high];
    if (b < a) keys[low] = b, keys[high] = a;
}
void solve(const unsigned* in, unsigned* out, int n) {
    static unsigned* kept;
    if (!kept) cudaMallocHost(&kept, 1 << 20);
    cudaMemcpy(out, in, 4 * size_t(n), cudaMemcpyDeviceToDevice);
    for (int run = 1; run < RUNS; run *= 2)
        for (int gap = run; gap > 0; gap /= 2) {
            step<<<(n - 1) / THREADS + 1, THREADS, SHARED>>>(out, n, gap == run ? 2 * run - 1 : gap);
            if (!CHATTERS) continue;
            unsigned *spare, first;
            cudaMalloc(&spare, 4 * size_t(n));
            cudaDeviceSynchronize();
            cudaMemcpy(&first, out, 4, cudaMemcpyDeviceToHost);
            cudaFree(spare);
        }
}
";

const HABITS: [(&str, [&str; 4]); 4] = [
    ("plain.cu", ["n", "256", "0", "false"]),
    ("crowded.cu", ["n", "32", "48 << 10", "false"]),
    ("chatty.cu", ["n", "256", "0", "true"]),
    ("short.cu", ["min(n, 1024)", "256", "0", "false"]),
];

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, habits) in HABITS {
        let macros = ["RUNS", "THREADS", "SHARED", "CHATTERS"].into_iter().zip(habits);
        let macros =
            String::from_iter(macros.map(|(name, text)| format!("#define {name} {text}\n")));
        std::fs::write(folder.path().join(name), macros + NETWORK).unwrap();
    }
    folder
}

fn compare(folder: &TempDir, arguments: &str) -> Command {
    let mut command = cargo_bin_cmd!("compare");
    command.current_dir(folder).env("CUDA_VISIBLE_DEVICES", "");
    command.args(arguments.split_whitespace()).args(["--out", "."]);
    command
}

#[track_caller]
fn printed(mut command: Command, status: i32) -> String {
    String::from_utf8_lossy(&command.assert().code(status).get_output().stdout).into()
}

fn rows(path: impl AsRef<Path>) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(path).unwrap().into_deserialize().map(Result::unwrap).collect()
}

#[test]
#[ignore = "needs nvcc"]
fn a_sweep_estimates_each_right_submission_for_the_card_and_gives_a_wrong_one_its_fault() {
    let folder = folder();
    let card = Card { name: "=<Lab>".into(), queue_us: 10.0, ..Card::h100() };
    std::fs::write(folder.path().join("lab.toml"), card.text()).unwrap();
    let arguments =
        "--submission plain.cu --submission crowded.cu --submission short.cu --card lab.toml
        --algos copy,bitonic --sizes 2^12,2^22 --count-budget 1 --budget 0.05";
    let text = printed(compare(&folder, arguments), 1);
    assert!(text.contains("short.cu") && text.contains("out of order"), "{text}");
    assert!(text.contains("The stored times leave out that cost"), "{text}");

    let results = Results::load(folder.path()).unwrap();
    let found = Vec::from_iter(results.estimates.iter().map(|it| (&*it.algorithm, it.n, it.basis)));
    let both = |name| [(name, 1 << 12, Basis::Interpreted), (name, 1 << 22, Basis::Extrapolated)];
    assert_eq!(found, [both("plain.cu"), both("crowded.cu")].concat());
    let [small, large, _, crowded] = [0, 1, 2, 3].map(|place| &results.estimates[place]);
    // The host queues 78 launches at 10 µs each. The pinned memory is kept, and so costs nothing.
    assert!((0.78..0.82).contains(&small.estimated_ms), "{small:?}");
    assert!(crowded.estimated_ms > 4.0 * large.estimated_ms, "{crowded:?}");
    assert!(large.high_ms / large.low_ms > small.high_ms / small.low_ms);
    assert!(results.cells.iter().all(|it| it.algorithm == "copy" || it.status == Status::Skipped));
    assert_eq!(rows(folder.path().join("estimates.csv"))[0]["gpu"], "'=<Lab>");
}

#[test]
#[ignore = "needs nvcc"]
fn a_sweep_names_a_flaw_and_gives_no_estimate_for_work_on_the_cpu() {
    let folder = folder();
    let plain = std::fs::read_to_string(folder.path().join("plain.cu")).unwrap();
    let start = "    static unsigned* kept;";
    let work = "for (volatile int i = 0; i < 9999 * n; i = i + 1) {}
        unsigned* one; cudaMalloc(&one, 4); cudaMemset(one, 0, 4); step<<<1, 1>>>(one, 2, 1);";
    let flawed = plain.replace(start, &format!("{work}{start}"));
    std::fs::write(folder.path().join("own.cu"), flawed).unwrap();
    let arguments = "--submission own.cu --algos cpu-std --sizes 2^12 --budget 0.05";
    let text = printed(compare(&folder, arguments), 0);
    for part in ["its own code on the CPU", "out of bounds in kernel step at own.cu:9"] {
        assert!(text.contains(part), "{text}");
    }
    assert!(!text.contains("compare setup") && !text.contains("driver"), "{text}");
    assert_eq!(Results::load(folder.path()).unwrap().estimates, []);
}

#[test]
#[ignore = "needs nvcc"]
fn advice_starts_with_the_bottleneck_and_each_step_is_explained() {
    let folder = folder();
    let arguments = "inspect --submission chatty.cu --submission crowded.cu --submission plain.cu
        --sizes 2^10,2^23 --count-budget 1 --format png";
    let text = printed(compare(&folder, arguments), 0);
    let first_advice =
        Vec::from_iter(text.lines().filter(|line| line.starts_with("1. Up to an estimated")));
    let expected = [
        "allocating and freeing, in 276 calls of cudaMalloc at chatty.cu:21",
        "low occupancy in kernel step, of 6%: a block of 32 threads takes 49152 bytes",
        "half of its 276 launches",
    ];
    assert!(
        first_advice.len() == 3
            && first_advice.iter().zip(expected).all(|(got, it)| got.contains(it)),
        "{text}"
    );
    for part in [
        "cudaDeviceSynchronize at chatty.cu:22",
        "cudaMemcpy at chatty.cu:23",
        "occupancy from 6% to 100%",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let counts = rows(folder.path().join("counts.csv"));
    assert!(
        counts.len() == 3 && counts.iter().all(|row| row["n"] == "1024" && row["registers"] != "0")
    );
    assert_eq!(rows(folder.path().join("bottlenecks.csv")).len(), 6);
    assert!(folder.path().join("counts-estimate-u32-none-uniform.png").is_file());
}

#[test]
#[ignore = "needs nvcc"]
fn a_kernel_that_prints_for_ever_is_stopped_and_gets_no_estimate() {
    let (folder, source) = (
        folder(),
        "#include <cstdio>\n__global__ void talk() { for (;;) printf(\"%2000d\", 0); }\n\
        void solve(const unsigned*, unsigned*, int) { talk<<<1, 32>>>(); }",
    );
    std::fs::write(folder.path().join("talk.cu"), source).unwrap();
    let text = printed(compare(&folder, "inspect --submission talk.cu --sizes 256"), 1);
    assert!(
        text.contains("printed more than")
            && rows(folder.path().join("bottlenecks.csv")).is_empty(),
        "{text}"
    );
}

/// `reports/run.sh` compares many more. At this size the way in which the stored sorts were queued hardly matters.
#[test]
#[ignore = "needs NVRTC"]
fn the_range_holds_the_stored_times_of_sorts_that_are_bound_by_memory_and_by_instructions() {
    let folder = folder();
    printed(
        compare(&folder, "inspect --algos bitonic-naive,radix-8bit --sizes 2^24 --count-budget 3"),
        0,
    );
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/../../reports/h100/ladder");
    let (stored, estimates) =
        (Results::load(stored.as_ref()).unwrap(), rows(folder.path().join("bottlenecks.csv")));
    assert_eq!(estimates.len(), 2);
    for row in estimates {
        let cell =
            stored.cells.iter().find(|it| it.algorithm == row["algorithm"] && it.n == 1 << 24);
        let measured = cell.unwrap().time().unwrap().median;
        let [low, high] = ["low_ms", "high_ms"].map(|column| row[column].parse::<f64>().unwrap());
        assert!((low..high).contains(&measured) && high < 4.0 * low, "{measured} ms, and {row:?}");
    }
}

#[test]
fn calibrating_writes_a_card_that_opens_and_replaces_no_other_file() {
    let (folder, mock) = (folder(), Mock::default());
    let calibrate = |name: &str| {
        let mut command = std::process::Command::new(cargo_bin!("compare"));
        mock.install(&mut command).current_dir(&folder).args(["calibrate", "-o", name]);
        Command::from_std(command).assert()
    };
    calibrate("card.toml").success();
    let card = Card::open(&folder.path().join("card.toml")).unwrap();
    // The mock's events are always a millisecond apart, so 200 launches take 5 µs each.
    assert_eq!(
        (&*card.name, card.threads_per_multiprocessor, card.launch_us),
        ("mock GPU", 1024, 5.0)
    );
    calibrate("plain.cu").code(2);
    assert!(std::fs::read_to_string(folder.path().join("plain.cu")).unwrap().ends_with(NETWORK));
}
