//! NVIDIA's compilers accept every kernel and peer. They need no GPU, but must be installed: `.ci/test`
//! installs them, and runs these tests with `--include-ignored`.

use gpusort_core::{GpuSort, Options, Task};
use gpusort_device::toolchain::Nvrtc;
use gpusort_device::{Emulation, Program, Properties};
use gpusort_foreign::{Nvcc, Peer};
use gpusort_keys::{KeyType as K, ValueType as V};
use gpusort_measure::model::calibration_program;
use gpusort_radix::Radix;
use gpusort_radix::tuning::Table;
use gpusort_sharded::{Engine, ShardedSort};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};

/// For sm_75 and for sm_90. Each gets keys of every size, pairs, and an argsort.
const TYPES: [[(K, V); 5]; 2] = [
    [(K::U8, V::None), (K::F16, V::Index), (K::U32, V::None), (K::U64, V::None), (K::F64, V::U64)],
    [(K::I8, V::U64), (K::U16, V::None), (K::F32, V::None), (K::F32, V::Index), (K::U64, V::None)],
];

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_every_kernel_for_sm_75_and_sm_90() {
    let gpus: [Properties; 2] = [Emulation::T4, Emulation::H100].map(Emulation::properties);
    let mut programs = HashSet::new();
    let mut sorts = compare::algorithms(Nvcc::default());
    let three = 3.try_into().unwrap();
    sorts.extend(
        [Engine::SharedVa, Engine::Distributed]
            .map(|engine| Box::new(ShardedSort::new(three, engine)) as _),
    );
    for (sort, gpu) in sorts.iter().flat_map(|sort| gpus.iter().map(move |gpu| (sort, gpu))) {
        // The types take turns with the lengths. Every type at every length would take many minutes.
        let types = TYPES[usize::from(gpu.architecture >= 90)].into_iter().cycle();
        // Only the tuned sorts that make positions have many kernels to choose from.
        let step = if sort.capabilities().positions { 4 } else { 10 };
        for (bits, (key, value)) in (10..34).step_by(step).zip(types) {
            let has_ties = value == V::Index && sort.capabilities().numpy_ties;
            let task =
                Task::new(1 << bits, key, value, Options::default().with_numpy_ties(has_ties));
            // A k for each of a top-k's endings.
            let top = sort.capabilities().selects.map(|_| [8, 1000, 10_000, 100_000][bits / 4 % 4]);
            let task = task.with_top(top);
            programs.extend(
                sort.programs(gpu, &task).into_iter().map(|program| (gpu.architecture, program)),
            );
        }
    }
    programs.extend(gpus.iter().map(|gpu| (gpu.architecture, calibration_program(gpu))));
    assert!(programs.len() > 100, "{}", programs.len());
    compile_all(Vec::from_iter(programs));
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_every_tuning_row() {
    // A kernel that several tables share is compiled for the oldest of their GPUs.
    let mut programs = HashMap::new();
    for table in Table::all().iter().rev() {
        let gpu = table.device();
        let of_rows = table.rows.iter().flat_map(|row| Radix.programs(&gpu, &row.task()));
        programs.extend(of_rows.map(|program| (program, table.architecture)));
    }
    assert!(programs.len() > 100, "{}", programs.len());
    compile_all(
        programs.into_iter().map(|(program, architecture)| (architecture, program)).collect(),
    );
}

fn compile_all(programs: Vec<(u32, Program)>) {
    let nvrtc = Nvrtc::find(None).unwrap();
    programs.par_iter().for_each(|(architecture, program)| {
        match nvrtc.compile_quickly(program, *architecture) {
            Ok(cubin) => assert!(cubin.starts_with(b"\x7fELF")),
            Err(error) => panic!("{program:?} for sm_{architecture}: {error}"),
        }
    });
}

#[test]
#[ignore = "needs nvcc"]
fn nvcc_builds_every_peer() {
    let tasks = [
        (75, Task::new(1, K::F32, V::None, Options::default())),
        (90, Task::new(1 << 32, K::I64, V::U32, Options::default().with_descending(true))),
    ];
    let peers: Vec<Peer> = Peer::all(Nvcc::default()).collect();
    let mut builds: Vec<_> = peers.iter().zip(tasks.iter().cycle()).collect();
    let halves = (90, Task::new(1, K::Bf16, V::Index, Options::default()));
    builds.extend(peers.iter().find(|peer| peer.takes_key_type(K::Bf16)).zip(Some(&halves)));
    builds.extend(peers.last().zip(Some(&halves)));
    builds.into_par_iter().for_each(|(peer, (architecture, task))| {
        peer.compile(*architecture, task).unwrap_or_else(|error| panic!("{error}"));
    });
}

#[test]
#[ignore = "needs NVRTC"]
fn warm_fills_the_cache_for_a_gpu_that_is_not_here() {
    let cache = tempfile::tempdir().unwrap();
    let warm = |arguments: &str| {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("compare");
        command.env("GPUSORT_CACHE_DIR", cache.path()).env("CUDA_VISIBLE_DEVICES", "");
        let run = command.arg("warm").args(arguments.split(' ')).output().unwrap();
        (run.status.code(), String::from_utf8([run.stdout, run.stderr].concat()).unwrap())
    };
    let (status, text) = warm("--gpu t4 --types u8");
    let entries = std::fs::read_dir(cache.path().join("v1")).unwrap().count();
    assert!(entries > 5 && text.starts_with(&format!("{entries} programs for the T4")), "{text}");
    assert_eq!(status, Some(0));
    assert!(warm("--types u8").1.contains("name the GPU with --gpu"));
    assert!(warm("--gpu h100 --types u8 --bits 0..9").1.contains("8 bits of u8"));
}
