//! Deliberately broken sorts fail the suite and the sweep, and cost only their own cells.
//!
//! The workers are this same program, so it has its own `main`.

use gpusort_core::reporting::Reporting;
use gpusort_core::{Error, Family, GpuSort, Growth, Info, Job, Result, Side, Task};
use gpusort_device::Program;
use gpusort_keys::{KeyType, ValueType};
use gpusort_measure::{Check, CheckDevice, Status, Sweep, SweepDevice, worker};
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

/// A rank sort: each thread counts the keys that go before its own. `FAULT` picks a way to break it.
const KERNEL: &str = r#"
#include "common/items.cuh"
extern "C" __global__ void rank_sort(Columns in, Columns out, u64 len, KeyOrder order) {
    const u64 me = grid_thread_index();
    if (me >= len) return;
    Item item = in.load(me, order);
    u64 rank = 0;
    for (u64 other = 0; other < len; ++other) {
        const Key key = order.encode(in.keys[other]);
        rank += key < item.key || (key == item.key && (FAULT == 2 ? other > me : other < me));
    }
    if (FAULT == 1 && rank == 0 && len > 100) item.key = 0;
    if (FAULT == 4 && item.key == LAST_CODE && len > 100) return;
    out.store(rank, item, order);
    if (FAULT == 3 && rank == 0) in.store(len, item, order);
    while (FAULT == 6 && *(volatile Key*)in.keys == *(volatile Key*)in.keys) {}
#ifdef GPUSORT_EMULATOR
    if (FAULT == 5 && me == 0) __syncthreads();
#else
    if (FAULT == 5) in.store(len << 40, item, order);
#endif
}
EXPORT_KERNEL(rank_sort, 128, 0)
"#;

/// By `FAULT`: the name, and what the suite must say.
const KERNEL_SORTS: [(&str, &str); 5] = [
    ("sound", ""),
    ("drops-a-key", "keys lost or duplicated"),
    ("unstable", "unstable: "),
    ("writes-past-the-end", "wrote out of bounds, past the end of the keys"),
    ("loses-the-largest-key", "extreme keys"),
];

/// The next two values of `FAULT`: the name, and what a sweep on a GPU must say.
const DEADLY_SORTS: [(&str, &str); 2] = [("faults", "CUDA_ERROR_"), ("spins", "timed out after")];

struct RankSort(usize);

impl GpuSort for RankSort {
    fn info(&self) -> Info {
        let (name, _) = KERNEL_SORTS.iter().chain(&DEADLY_SORTS).nth(self.0).unwrap();
        Info::new(*name, Family::Other, Growth::Quadratic, "").with_stable(true)
    }

    fn supports(&self, task: &Task) -> Result<()> {
        let few_types = (task.key, task.value) == (KeyType::I32, ValueType::U32);
        few_types.then_some(()).ok_or(Error::Unsupported("one build is enough".into()))
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, task) = (job.stream(), job.task());
        let program =
            task.specialise(Program::from_source("rank.cu", KERNEL)).define("FAULT", self.0 as u8);
        let (module, memory) = (stream.device().module(&program)?, job.with_spare(0)?);
        let (from, to, order) =
            (memory.input.addresses(), memory.spare.addresses(), task.order().kernel_argument());
        // SAFETY: it runs in a worker, where the stray write meets a margin or a guard page.
        unsafe {
            module.kernel("rank_sort")?.launch(
                stream,
                task.len.div_ceil(128),
                &[&from, &to, &(task.len as u64), &order],
            )
        }?;
        Ok(Side::Spare)
    }
}

/// Sorts `u32` keys on the host, or misbehaves as its name says.
struct HostSort(&'static str);

const HOST_SORTS: [(&str, Status, &str); 7] = [
    ("zeroes-the-input", Status::Wrong, "keys lost or duplicated"),
    ("crashes", Status::Failed, "crashed ("),
    ("hangs", Status::Failed, "timed out after"),
    ("reports-an-error", Status::Failed, "no good"),
    ("prints", Status::Ok, ""),
    ("claims-the-stale-spare", Status::Wrong, "keys lost or duplicated"),
    ("right-only-once", Status::Wrong, "out of order"),
];

impl GpuSort for HostSort {
    fn info(&self) -> Info {
        Info::new(self.0, Family::Cpu, Growth::Linear, "")
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        static FIRST_RUN: std::sync::Once = std::sync::Once::new();
        let memory = job.with_spare(0)?;
        let keys = memory.input.keys.cast::<u32>()?.into_host()?;
        match self.0 {
            "zeroes-the-input" => keys.fill(0),
            "crashes" => std::process::abort(),
            "hangs" => std::thread::sleep(std::time::Duration::MAX),
            "reports-an-error" => return Err(Error::Invalid("no good".into())),
            "claims-the-stale-spare" => return Ok(Side::Spare),
            "right-only-once" => FIRST_RUN.call_once(|| keys.sort_unstable()),
            _ => {
                print!(" ");
                keys.sort_unstable();
                memory.spare.keys.cast::<u32>()?.into_host()?.copy_from_slice(keys);
            }
        }
        Ok(Side::Input)
    }
}

/// A sort with three forms, of which this is the one that takes so many milliseconds. The quickest is wrong.
struct Forms(u64);

impl GpuSort for Forms {
    fn info(&self) -> Info {
        Info::new("has-forms", Family::Cpu, Growth::Linear, "")
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        std::thread::sleep(std::time::Duration::from_millis(self.0));
        HostSort(if self.0 == 0 { "zeroes-the-input" } else { "prints" }).run(job)
    }

    fn reporting(&self) -> &dyn Reporting {
        self
    }
}

impl Reporting for Forms {
    fn forms(&self, _: &Task) -> Vec<(&'static str, Box<dyn GpuSort>)> {
        [("slow", 150), ("wrong", 0), ("quick", 2)]
            .map(|(name, ms)| (name, Box::new(Self(ms)) as _))
            .into()
    }
}

fn a_sweep_reports_the_fastest_form_that_is_right() {
    let mut sweep = Sweep::new(vec![Forms(150).info()], vec![1000]);
    sweep.budget = 0.5;
    let cell = sweep.run(|_| Ok(())).unwrap().cells.remove(0);
    assert_eq!((cell.status, cell.form.as_deref()), (Status::Ok, Some("quick")));
}

fn the_suite_names_each_fault() {
    let mut check =
        Check::new((0..KERNEL_SORTS.len()).map(|fault| RankSort(fault).info()).collect());
    check.device = CheckDevice::Emulator;
    let verdicts = check.run(|_| {}, |_| {}).unwrap();
    for (name, words) in KERNEL_SORTS {
        let verdict = verdicts
            .iter()
            .find(|verdict| {
                verdict.algorithm == name && verdict.device.starts_with("emulated H100")
            })
            .unwrap();
        let reason = verdict.reason.as_deref().unwrap_or_default();
        assert_eq!(verdict.status == Status::Ok, name == "sound", "{verdict:?}");
        assert!(
            reason.contains(words) || (name == "writes-past-the-end" && reason.contains("SIGSEGV")),
            "{verdict:?}"
        );
    }
}

fn a_sweep_goes_on_past_each_fault() {
    let mut sweep = Sweep::new(HOST_SORTS.map(|sort| HostSort(sort.0).info()).into(), vec![1000]);
    sweep.budget = 0.1;
    let results = sweep.run(|_| Ok(())).unwrap();
    assert!(results.complete && results.has_faults());
    for (cell, (name, status, words)) in results.cells.iter().zip(HOST_SORTS) {
        assert_eq!(
            (&*cell.algorithm, cell.status, cell.samples_ms.is_empty()),
            (name, status, status != Status::Ok)
        );
        assert!(cell.reason.as_deref().unwrap_or_default().contains(words), "{cell:?}");
    }
}

fn a_sweep_goes_on_past_a_kernel_that_faults_or_hangs() {
    let mut sweep = Sweep::new([5, 6, 0].map(|fault| RankSort(fault).info()).into(), vec![99]);
    (sweep.keys, sweep.values) = (vec![KeyType::I32], vec![ValueType::U32]);
    (sweep.budget, sweep.device) = (0.1, SweepDevice::Gpu);
    let cells = sweep.run(|_| Ok(())).unwrap().cells;
    for (cell, (_, words)) in cells.iter().zip(DEADLY_SORTS) {
        assert!(
            cell.status == Status::Failed && cell.reason.as_ref().unwrap().contains(words),
            "{cell:?}"
        );
    }
    assert_eq!(cells[2].status, Status::Ok, "{:?}", cells[2]);
}

fn main() -> ExitCode {
    if worker::is_worker() {
        let mut sorts: Vec<Box<dyn GpuSort>> = Vec::new();
        sorts.extend(
            (0..KERNEL_SORTS.len() + DEADLY_SORTS.len())
                .map(|fault| Box::new(RankSort(fault)) as _),
        );
        sorts.extend(HOST_SORTS.map(|sort| Box::new(HostSort(sort.0)) as _));
        sorts.push(Box::new(Forms(150)));
        worker::serve(&sorts);
        return ExitCode::SUCCESS;
    }
    #[cfg(target_os = "linux")]
    let mock = gpusort_mock_driver::Mock::unless_real();
    #[cfg(target_os = "linux")]
    if let Some(mock) = &mock {
        // SAFETY: there is no other thread yet.
        unsafe {
            std::env::set_var("LD_LIBRARY_PATH", mock.folder());
            std::env::set_var("GPUSORT_EMULATOR", "c++");
        }
    }
    let trial = |name, test: fn()| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    let trials = vec![
        trial("the_suite_names_each_fault", the_suite_names_each_fault)
            .with_ignored_flag(cfg!(not(target_os = "linux"))),
        trial(
            "a_sweep_reports_the_fastest_form_that_is_right",
            a_sweep_reports_the_fastest_form_that_is_right,
        ),
        trial("a_sweep_goes_on_past_each_fault", a_sweep_goes_on_past_each_fault),
        trial(
            "a_sweep_goes_on_past_a_kernel_that_faults_or_hangs",
            a_sweep_goes_on_past_a_kernel_that_faults_or_hangs,
        )
        .with_ignored_flag(cfg!(not(target_os = "linux"))),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
