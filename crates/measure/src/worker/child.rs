//! The child's end: carrying out requests until the parent goes.

use super::{REPLY_MARK, Reply, Request, Target};
use crate::cell::{COMPILE_SECONDS, Cells, Problem};
use crate::conformance::{Depth, Suite};
use crate::emulation::Outcome;
use crate::{Cell, Gpu, Status, Totals};
use gpusort_core::{Family, GpuSort, Place, Task, capability};
use gpusort_device::toolchain::Nvrtc;
use gpusort_device::{Device, DeviceKind, Emulation};
use gpusort_ptx::Machine;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, Write};
use std::sync::mpsc::channel;
use std::time::Duration;

/// How long one conformance case may take, under a sanitizer too.
const CASE_SECONDS: f64 = 300.0;

/// How long the child may outlive its parent's last word.
const ORPHAN_TIME: Duration = Duration::from_secs(5);

/// Runs the parent's requests on `sorts`, and returns when the parent is done.
pub fn serve(sorts: &[Box<dyn GpuSort>]) {
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        while receive(&mut input).is_some_and(|next| sender.send(next).is_ok()) {}
        drop(sender);
        // The parent may have been killed while a sort hangs.
        std::thread::sleep(ORPHAN_TIME);
        std::process::exit(1);
    });
    let mut child = Child { sorts, cells: Cells::default(), devices: HashMap::new() };
    for (request, attached) in requests {
        match request {
            Request::Keys(_) => child.cells.own_keys = attached.into(),
            _ => send(&child.handle(request).unwrap_or_else(Reply::Unavailable)),
        }
    }
}

/// The next request, and the bytes that come with it.
fn receive(input: &mut impl BufRead) -> Option<(Request, Vec<u8>)> {
    let request = serde_json::from_str(&input.lines().next()?.ok()?).ok()?;
    let mut attached = vec![0; if let Request::Keys(bytes) = request { bytes } else { 0 }];
    input.read_exact(&mut attached).ok().map(|()| (request, attached))
}

fn send(reply: &Reply) {
    let json = serde_json::to_string(reply).unwrap_or_default();
    // If the parent has gone, the input has ended too.
    let _ = writeln!(std::io::stdout(), "{REPLY_MARK}{json}");
}

fn announce(doing: &str, seconds: f64) {
    send(&Reply::Busy { doing: doing.into(), seconds: seconds.min(f64::MAX) });
}

struct Child<'a> {
    sorts: &'a [Box<dyn GpuSort>],
    cells: Cells,
    devices: HashMap<Target, Device>,
}

impl<'a> Child<'a> {
    fn handle(&mut self, request: Request) -> Result<Reply, String> {
        Ok(match request {
            Request::Open(target) => {
                describe(&self.device(target)?).map_err(|error| error.to_string())?
            }
            Request::Prepare(wanted) => {
                let find = |(sort, target, task): &(String, Target, Task)| {
                    Ok((self.sort(sort)?, self.device(*target)?, *task))
                };
                let wanted = wanted.iter().map(find).collect::<Result<Vec<_>, String>>()?;
                prepare(&wanted);
                Reply::Prepared(
                    wanted.iter().flat_map(|(sort, ..)| sort.reporting().versions()).collect(),
                )
            }
            Request::Keys(_) => return Err("keys need no reply".into()),
            Request::Measure { blank, target, problem, method } => {
                let (sort, device) = (self.sort(&blank.algorithm)?, self.device(target)?);
                Reply::Measured(
                    self.cells.measure(*blank, sort, &device, problem, method, &announce).into(),
                )
            }
            Request::Emulate { blank, problem, instructions } => {
                let sort = self.sort(&blank.algorithm)?;
                announce("running on the emulator", COMPILE_SECONDS + instructions as f64 * 1e-6);
                let outcome = emulate(sort, problem, &self.cells.own_keys, instructions)?;
                let (Outcome { status, reason, .. }, counts) =
                    (&outcome, Totals::of(&outcome.kernels));
                Reply::Measured(
                    Cell { status: *status, reason: reason.clone(), counts, ..*blank }.into(),
                )
            }
            Request::Check { sort, target, depth } => {
                check(self.sort(&sort)?, &self.device(target)?, depth)
            }
        })
    }

    fn sort(&self, name: &str) -> Result<&'a dyn GpuSort, String> {
        let found = self.sorts.iter().find(|sort| sort.info().name == name);
        found.map(|sort| &**sort).ok_or_else(|| format!("the worker has no sort named {name}"))
    }

    fn device(&mut self, target: Target) -> Result<Device, String> {
        if let Some(device) = self.devices.get(&target) {
            return Ok(device.clone());
        }
        let opened = match target {
            Target::Gpu => {
                let own = self
                    .sorts
                    .iter()
                    .find_map(|sort| sort.reporting().team())
                    .map_or(Ok(0), |team| team.gpu());
                Device::gpu(own.map_err(|error| error.to_string())?)
            }
            Target::Host => Ok(Device::host()),
            Target::EmulatedH100 => Device::best_emulator(Emulation::H100),
            Target::EmulatedT4 => Device::best_emulator(Emulation::T4),
        };
        Ok(self.devices.entry(target).or_insert(opened.map_err(|error| error.to_string())?).clone())
    }
}

/// A GPU without NVRTC can run none of our kernels, so it counts as unavailable.
fn describe(device: &Device) -> gpusort_device::Result<Reply> {
    let name = device.properties().name.clone();
    if device.kind() != DeviceKind::Gpu {
        let runs_peers = device.interpreter().is_some();
        return Ok(Reply::Opened {
            name,
            runs_peers,
            gpu: None,
            free_bytes: 0,
            versions: BTreeMap::new(),
        });
    }
    let driver = device.properties().driver_version;
    let versions = [("cuda-driver", driver), ("nvrtc", Nvrtc::find(Some(driver.0))?.version())];
    let versions =
        versions.map(|(name, (major, minor))| (name.into(), format!("{major}.{minor}"))).into();
    Ok(Reply::Opened {
        name,
        runs_peers: true,
        gpu: Some(Gpu::of(device)),
        free_bytes: device.free_bytes()?,
        versions,
    })
}

/// An error is met again, and reported, when the sort is run.
fn prepare(wanted: &[(&dyn GpuSort, Device, Task)]) {
    wanted.par_iter().with_max_len(1).for_each(|(sort, device, task)| {
        announce("compiling", COMPILE_SECONDS);
        let _ = capability::check_task(*sort, task).and_then(|()| sort.prepare(device, task));
    });
}

/// Each run gets a fresh emulator. The error says why the sort cannot run there.
fn emulate(
    sort: &dyn GpuSort,
    problem: Problem,
    own_keys: &[u8],
    instructions: u64,
) -> Result<Outcome, String> {
    let device = Device::best_emulator(Emulation::WHOLE_H100).map_err(|error| error.to_string())?;
    match sort.info() {
        info if info.place != Place::Gpu => {}
        info if info.family != Family::Peer => {
            return Err("it runs only on a GPU".into());
        }
        _ if device.interpreter().is_none() => return Err("it needs NVRTC and nvcc".into()),
        _ => {}
    }
    if problem.segmenting.is_some() {
        capability::check_segments(sort).map_err(|error| error.to_string())?;
    }
    Ok(Outcome::of(
        sort,
        &device,
        problem.reference(own_keys),
        instructions,
        Machine::start_counting,
    ))
}

fn check(sort: &dyn GpuSort, device: &Device, depth: Depth) -> Reply {
    let suite = Suite::new(sort, device, depth);
    prepare(&suite.tasks().map(|task| (sort, device.clone(), task)).collect::<Vec<_>>());
    match suite.run(|case| announce(&format!("sorting {case}"), CASE_SECONDS)) {
        Ok(cases) => Reply::Checked { status: Status::Ok, cases, reason: None },
        Err(failure) => Reply::Checked {
            status: failure.status,
            cases: failure.passed,
            reason: Some(failure.to_string()),
        },
    }
}
