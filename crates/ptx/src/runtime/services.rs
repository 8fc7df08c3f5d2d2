//! The functions that the stand-in calls. Each struct has a twin of the same name in its `services.h`.

use super::fatbin::Wrapper;
use super::queue::{Task, Ticket};
use super::status::{self, Status};
use super::transfer::Transfer;
use super::{Failure, Host, lock};
use crate::machine::TOTAL_BYTES;
use crate::site::Site;
use crate::{Kernel, Launch, Machine, Module, Origin, Service, Stop};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

/// A C string that lasts for the call, such as the name of the runtime's function that is being served.
#[repr(transparent)]
#[derive(Clone, Copy)]
struct Text(*const c_char);

impl Text {
    fn get(&self) -> &str {
        // SAFETY: only the stand-in makes one.
        unsafe { CStr::from_ptr(self.0) }.to_str().unwrap_or_default()
    }
}

/// A kernel or a variable of a loaded program.
#[repr(C)]
#[derive(Clone, Copy)]
struct Symbol {
    image: &'static Wrapper,
    name: Text,
}

impl Symbol {
    /// It is parsed on first use.
    fn module(&self) -> crate::Result<Arc<Module>> {
        static MODULES: Mutex<BTreeMap<usize, crate::Result<Arc<Module>>>> =
            Mutex::new(BTreeMap::new());
        // SAFETY: nvcc's code registered it, and no such library is ever unloaded.
        let parse = || unsafe { self.image.module() }.map(Arc::new);
        lock(&MODULES).entry(std::ptr::from_ref(self.image).addr()).or_insert_with(parse).clone()
    }

    fn kernel(&self, machine: &mut Machine) -> crate::Result<Kernel> {
        let name = self.name.get();
        let lack =
            || Stop::Unsupported(format!("there is no uncompressed PTX for the kernel {name}"));
        machine.kernel(&self.module()?, name)?.ok_or_else(lack)
    }
}

#[repr(C)]
struct Gpu {
    multiprocessors: u32,
    shared_bytes: usize,
    free_bytes: u64,
    total_bytes: u64,
}

#[repr(C)]
struct Needs {
    static_shared_bytes: usize,
    most_threads: u32,
    /// For the block that was asked about.
    occupancy: u32,
    argument_bytes: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Shape {
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: usize,
    most_shared_bytes: usize,
    stack_bytes: usize,
    is_cooperative: bool,
}

/// The place of some work in the queue.
#[repr(C)]
struct Turn {
    call: Text,
    after: *const Ticket,
    count: usize,
    /// Set to the work's own, if there is anything to do.
    ticket: Ticket,
}

impl Turn {
    fn after(&self) -> &[Ticket] {
        if self.count == 0 {
            return &[];
        }
        // SAFETY: only the stand-in makes one, from a vector.
        unsafe { std::slice::from_raw_parts(self.after, self.count) }
    }

    fn take(&mut self, host: &Arc<Host>, task: Task) -> Result<(), Failure> {
        host.enqueue(self.call.get(), task, self.after()).map(|ticket| self.ticket = ticket)
    }
}

/// Declares the functions, and a table of them in the same order. Each runs on the current host.
macro_rules! services {
    ($($(#[$doc:meta])* fn $name:ident($host:ident $(, $argument:ident: $type:ty)*) $(as $call:expr,)? $body:block)*) => {
        /// The functions that the stand-in is given.
        #[repr(C)]
        pub struct Services {
            $($name: extern "C" fn($($type),*) -> Status),*
        }

        /// For the stand-in's `gpusort_attach`.
        pub static SERVICES: Services = Services { $($name),* };

        $($(#[$doc])*
        extern "C" fn $name($($argument: $type),*) -> Status {
            let Some($host) = &Host::current() else { return status::NO_DEVICE };
            let call: &[Text] = &[$($call)?];
            $host.serve(call.first().map_or("", Text::get), || $body)
        })*
    };
}

services! {
    fn describe_gpu(host, gpu: &mut Gpu) { describe(&host.machine(), gpu) }
    fn limit_heap(host, bytes: u64) {
        host.machine().memory.heap_limit = Some(bytes);
        Ok(())
    }
    fn reset(host) { reset_device(host) }
    fn allocate(host, call: Text, address: &mut u64, bytes: u64, origin: Origin) as call, {
        let service = match origin {
            Origin::Device if call.get().ends_with("Async") => Service::AllocateFromPool,
            Origin::Device => Service::Allocate,
            _ => Service::AllocateForBoth,
        };
        host.machine().trace_call(call.get(), service, bytes, false);
        allocate_memory(host, bytes, origin).map(|fresh| *address = fresh)
    }
    fn register_memory(host, call: Text, start: *mut u8, bytes: u64) as call, {
        host.machine().trace_call(call.get(), Service::AllocateForBoth, bytes, false);
        register(host, start, bytes)
    }
    /// Like CUDA's own, it first waits for the device.
    fn free(host, call: Text, address: u64, origin: Origin) as call, {
        host.wait_for_all()?;
        let mut machine = host.machine();
        machine.trace_call(call.get(), Service::Free, 0, true);
        check_free(&machine, address, origin).map(|()| _ = machine.free(address))
    }
    /// Fails if the address is in no allocation.
    fn locate(host, address: u64, origin: &mut Origin) {
        let holder = host.machine().memory.holder(address, 1);
        holder.map(|holder| *origin = holder.origin).ok_or(Failure::Quietly(status::INVALID_VALUE))
    }
    fn find_variable(host, symbol: Symbol, address: &mut u64, bytes: &mut usize) {
        let found = host.machine().variable(&symbol.module()?, symbol.name.get())?;
        found.map(|found| (*address, *bytes) = found).ok_or(Failure::Quietly(status::INVALID_SYMBOL))
    }
    fn describe_kernel(host, symbol: Symbol, threads: u32, shared_bytes: usize, needs: &mut Needs) {
        find_needs(&mut host.machine(), symbol, threads, shared_bytes).map(|found| *needs = found)
    }
    /// Copies the arguments, to which `arguments` has a pointer each, into their places in `packed`.
    fn pack(host, symbol: Symbol, arguments: *const *const u8, packed: *mut u8) {
        let machine = &mut host.machine();
        let kernel = symbol.kernel(machine)?;
        for (index, slot) in machine.parameters(kernel).iter().enumerate() {
            // SAFETY: the launch has the kernel's arguments, and `packed` its `argument_bytes`.
            unsafe { packed.add(slot.start).copy_from(*arguments.add(index), slot.len()) };
        }
        Ok(())
    }
    fn launch(host, turn: &mut Turn, symbol: Symbol, shape: &Shape, packed: *const u8, bytes: usize) {
        // SAFETY: the stand-in passes a string's bytes.
        queue_launch(host, turn, symbol, *shape, unsafe { std::slice::from_raw_parts(packed, bytes) })
    }
    fn transfer(host, turn: &mut Turn, transfer: &Transfer) as turn.call, { queue_transfer(host, turn, transfer) }
    fn call_back(host, turn: &mut Turn, function: extern "C" fn(usize), argument: usize) {
        turn.take(host, Task::Call(function, argument))
    }
    fn free_in_turn(host, turn: &mut Turn, address: u64) as turn.call, {
        check_free(&host.machine(), address, Origin::Device)?;
        host.machine().trace_call(turn.call.get(), Service::Free, 0, false);
        turn.take(host, Task::Free(address))
    }
    /// For the work that `turn` comes after.
    fn wait(host, turn: &Turn) {
        host.wait_for(turn.after().into())?;
        host.machine().trace_call(turn.call.get(), Service::Wait, 0, true);
        Ok(())
    }
    fn wait_for_all(host) {
        host.wait_for_all()?;
        host.machine().trace_call("cudaDeviceSynchronize", Service::Wait, 0, true);
        Ok(())
    }
    /// Fails unless that work is done.
    fn poll(host, turn: &Turn) {
        let (_worker, queue) = (lock(&host.worker), lock(&host.queue));
        let is_done = !turn.after().iter().any(|ticket| queue.pending.contains_key(ticket));
        is_done.then_some(()).ok_or(Failure::Quietly(status::NOT_READY))
    }
    fn refuse(host, call: Text, status: Status, reason: Text) as call, {
        Err(Failure::Refused(status, reason.get().into()))
    }
    fn give_up(host, reason: Text) { Err(Stop::Unsupported(reason.get().into()).into()) }
}

fn describe(machine: &Machine, gpu: &mut Gpu) -> Result<(), Failure> {
    let crate::Settings { multiprocessors, shared_bytes, .. } = machine.settings();
    let free_bytes = TOTAL_BYTES.saturating_sub(machine.used_bytes());
    *gpu = Gpu { multiprocessors, shared_bytes, free_bytes, total_bytes: TOTAL_BYTES };
    Ok(())
}

fn reset_device(host: &Host) -> Result<(), Failure> {
    host.wait_for_all()?;
    let mut machine = host.machine();
    let allocations = machine.allocations();
    // On a GPU this would free the grader's arrays too, and the verdict would depend on when it is called.
    if allocations.iter().any(|allocation| allocation.margin != 0) {
        return Err(Stop::Unsupported("it calls cudaDeviceReset".into()).into());
    }
    let is_variable = |origin| matches!(origin, Origin::Variable | Origin::ManagedVariable);
    for allocation in allocations.iter().filter(|allocation| !is_variable(allocation.origin)) {
        machine.free(allocation.address);
    }
    Ok(())
}

fn allocate_memory(host: &Host, bytes: u64, origin: Origin) -> Result<u64, Failure> {
    if let Some(address) = host.machine().memory.allocate(bytes, origin)? {
        return Ok(address);
    }
    // Queued work may free some.
    host.wait_for_all()?;
    let mut machine = host.machine();
    let free = TOTAL_BYTES.saturating_sub(machine.used_bytes());
    let reason = format!("was asked for {bytes} bytes, and only {free} are free");
    machine
        .memory
        .allocate(bytes, origin)?
        .ok_or(Failure::Refused(status::MEMORY_ALLOCATION, reason))
}

fn register(host: &Host, start: *mut u8, bytes: u64) -> Result<(), Failure> {
    let memory = &mut host.machine().memory;
    let start = NonNull::new(start).filter(|_| bytes != 0 && !memory.is_device_only(start as u64));
    let start = start.ok_or_else(|| {
        Failure::Refused(status::INVALID_VALUE, "was given no memory of the host's".into())
    })?;
    // SAFETY: it is the program's own request.
    match unsafe { memory.register(start, bytes) }? {
        true => Ok(()),
        false => Err(Failure::Refused(
            status::ALREADY_REGISTERED,
            "was given memory that is pinned already".into(),
        )),
    }
}

/// Whether the call that frees memory of this `origin` takes `address`.
fn check_free(machine: &Machine, address: u64, origin: Origin) -> Result<(), Failure> {
    let (status, maker) = match origin {
        Origin::Registered => (status::NOT_REGISTERED, "cudaHostRegister"),
        Origin::Pinned => (status::INVALID_VALUE, "cudaMallocHost"),
        _ => (status::INVALID_VALUE, "cudaMalloc"),
    };
    match machine.memory.allocations.get(&address).map(|found| (origin, found.origin)) {
        Some((Origin::Device, Origin::Managed)) => Ok(()),
        Some((wanted, found)) if wanted == found => Ok(()),
        _ => Err(Failure::Refused(
            status,
            format!("was given a pointer that is not from {maker}, or that was freed already"),
        )),
    }
}

fn find_needs(
    machine: &mut Machine,
    symbol: Symbol,
    threads: u32,
    shared_bytes: usize,
) -> Result<Needs, Failure> {
    let kernel = symbol.kernel(machine)?;
    let (static_shared_bytes, most_threads) = machine.needs(kernel);
    let occupancy = machine.occupancy(kernel, threads, shared_bytes);
    let argument_bytes = machine.parameters(kernel).last().map_or(0, |last| last.end);
    Ok(Needs { static_shared_bytes, most_threads, occupancy, argument_bytes })
}

fn queue_launch(
    host: &Arc<Host>,
    turn: &mut Turn,
    symbol: Symbol,
    shape: Shape,
    arguments: &[u8],
) -> Result<(), Failure> {
    let Shape { grid, block, shared_bytes, most_shared_bytes, stack_bytes, is_cooperative } = shape;
    let launch = Launch {
        grid,
        block,
        shared_bytes,
        most_shared_bytes: Some(most_shared_bytes),
        arguments: arguments.into(),
        stack_bytes,
        is_cooperative,
        shuffles_blocks: false,
    };
    let mut machine = host.machine();
    let kernel = symbol.kernel(&mut machine)?;
    let name = machine.name(kernel).to_owned();
    if let Err(refusal) = machine.check(kernel, &launch) {
        machine.report_refusal(kernel, Site::here().line_outside(&name), refusal.reason.clone());
        drop(machine);
        (host.on_stop)(Stop::Refused(refusal.reason));
        return Err(Failure::Quietly(refusal.status));
    }
    drop(machine);
    turn.ticket = host.enqueue(&name, Task::Launch(kernel, launch), turn.after())?;
    host.count_launch()
}

fn queue_transfer(host: &Arc<Host>, turn: &mut Turn, transfer: &Transfer) -> Result<(), Failure> {
    if transfer.is_empty() {
        return Ok(());
    }
    // SAFETY: it is the program's own request, and a wrong one would crash it with a GPU too.
    let accepted = unsafe { transfer.accept(&host.machine()) }?;
    let (blocks, (service, bytes)) = (accepted.blocks(), accepted.service());
    turn.take(host, Task::Transfer(accepted.into()))?;
    if blocks {
        host.wait_for(vec![turn.ticket])?;
    }
    host.machine().trace_call(turn.call.get(), service, bytes, blocks);
    Ok(())
}
