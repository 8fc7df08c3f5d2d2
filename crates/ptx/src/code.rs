//! A kernel as the machine runs it: a few kinds of step, over rows that hold a value for each lane.

use crate::source::Line;
use crate::types::{Space, Type};
use std::collections::HashMap;
use std::ops::Range;

pub const LANES: usize = 32;

/// One register of a whole warp. A predicate is its lowest bit.
pub type Row = [u64; LANES];

/// A set of a warp's lanes, one bit each.
pub type Lanes = u32;

/// The members of a set of lanes, in order.
#[inline]
pub fn each(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize % LANES);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// The lanes in which a predicate is true.
#[inline]
pub fn lanes_where(predicate: &Row) -> Lanes {
    predicate.iter().enumerate().fold(0, |lanes, (lane, &value)| lanes | (value as u32 & 1) << lane)
}

/// A register of the running function, or one of the kernel's constants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Register(u32),
    Constant(u32),
}

/// The register that takes results which nobody wants.
pub const SINK: u32 = 0;
/// The first constant of every kernel.
pub const ZERO: Value = Value::Constant(0);

pub struct Step {
    pub action: Action,
    pub to: [u32; 4],
    pub from: [Value; 5],
    pub line: Line,
    /// Whether it counts as an instruction. One that takes several steps counts once.
    pub is_counted: bool,
    pub cost: Cost,
}

/// What ptxas makes of an instruction, for a trace.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cost {
    /// Its machine instructions. One that runs at a quarter of the usual rate counts as four.
    pub slots: u8,
    /// Whether it loads memory that the kernel never writes, so that it can pass a store.
    pub is_read_only: bool,
}

pub type Compute = Box<dyn Fn([&Row; 4]) -> Row + Send + Sync>;

/// Applies `operation` in every lane.
pub fn lanewise(operation: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static) -> Compute {
    Box::new(move |[a, b, c, d]| {
        let mut results = [0; LANES];
        for lane in 0..LANES {
            results[lane] = operation([a[lane], b[lane], c[lane], d[lane]]);
        }
        results
    })
}

/// A function of one lane's values, for operations that are too rare to be worth a loop of their own.
pub type Scalar = Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>;

pub enum Action {
    Compute(Compute),
    Read(Special),
    /// From the address in `from[0]`, which stores and atomics use too.
    Load(Access),
    /// Stores `from[1..]`.
    Store(Access),
    /// Replaces a word by a function of it and `from[1..3]`, and gives the old word.
    Atomic(Access, Scalar),
    Copying(Copying),
    Stack(StackChange),
    Fence,
    /// A hint that the thread is waiting for another.
    Sleep,
    /// Among the lanes in `from[0]`, each of which offers `from[1]`.
    Collective(Collective),
    /// Barrier `from[0]`, for `from[1]` threads or, if that is 0, for all. A reduction is of `from[2]`.
    Barrier(Barrier),
    /// To the first step where the predicate `from[0]` is true, and to the second where it is not.
    Branch([u32; 2]),
    Jump(u32),
    /// Of the function whose address is `from[0]`.
    Call(Call),
    Builtin(Builtin, Call),
    Return,
    Exit,
    Trap,
    /// An instruction that could not be decoded, with what was not known of it. It is an error only if it runs.
    Unknown(String),
}

/// The steps of asynchronous copies. Bulk copies and the others are in separate groups.
#[derive(Debug, Clone, Copy)]
pub enum Copying {
    /// To `from[0]`, from `from[1]`: `from[2]` bytes, of which those past `from[3]` are zeros.
    Start { spaces: [Space; 2], is_bulk: bool },
    /// Makes a group of the thread's copies that are in none yet.
    Commit { is_bulk: bool },
    /// For all of the thread's groups but the last `from[0]`.
    Wait { is_bulk: bool },
    /// Has the `mbarrier` at `from[0]` wait for the thread's copies.
    Entrust { is_bulk: bool },
    /// For the copies that the `mbarrier` at `from[0]` waits for.
    WaitAtBarrier,
}

#[derive(Debug, Clone, Copy)]
pub enum StackChange {
    /// `alloca`, of `from[0]` bytes aligned to `from[1]`.
    Allocate,
    /// Gives the size of the frame.
    Save,
    /// Sets that size to `from[0]`.
    Restore,
}

#[derive(Debug, Clone, Copy)]
pub struct Access {
    pub space: Space,
    pub offset: u64,
    pub element: Type,
    /// The number of elements in a vector.
    pub len: usize,
    /// Volatile, relaxed, acquiring, releasing or atomic: meant to meet other threads' accesses.
    pub is_strong: bool,
}

impl Access {
    pub fn address_mask(&self) -> u64 {
        self.space.address_mask()
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    Warp,
    ActiveLanes,
    Multiprocessor,
    Multiprocessors,
    Clock,
    /// The address of the running function's local variables.
    Frame,
    DynamicShared,
    DynamicSharedBytes,
    /// The address of the counter that a cooperative launch's blocks meet at.
    GridBarrier,
}

pub enum Collective {
    Sync,
    /// Gives the lane to read and whether it is in range, from a lane and its `from[2..4]`.
    Shuffle(fn(u32, u32, u32) -> (u32, bool)),
    /// Gives the result, from the lanes that voted yes and those that voted.
    Vote(fn(Lanes, Lanes) -> u64),
    /// The lanes whose value, in these bits, is the same. With `all`, none unless all are.
    Match {
        mask: u64,
        all: bool,
    },
    Reduce(Scalar),
    Elect,
}

#[derive(Clone, Copy)]
pub enum Barrier {
    Arrive,
    /// Gives a result, from the number of threads whose predicate is true and the number of all.
    Wait(fn(u32, u32) -> u64),
}

/// Bytes of a function's frame, or of a kernel's parameters.
pub type Slot = Range<usize>;

#[derive(Debug, Clone, Default)]
pub struct Call {
    pub arguments: Vec<Slot>,
    pub results: Vec<Slot>,
}

/// A function that the driver provides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Print,
    FailAssertion,
    Allocate,
    /// `cudaMalloc`, which stores the pointer and returns a status.
    AllocateInto,
    Free,
    PrepareLaunch,
    Launch,
    /// `cudaMemcpyAsync` and `cudaMemsetAsync`.
    Copy,
    Fill,
    /// `cudaStreamCreateWithFlags` and the like. Everything runs in order, so they have nothing to do.
    Succeed,
}

/// A kernel's or a device function's part of the steps.
#[derive(Debug, Clone, Default)]
pub struct Routine {
    pub start: u32,
    pub registers: usize,
    pub frame_bytes: usize,
    pub slots: Call,
}

/// A kernel, with every function that it can call.
#[derive(Default)]
pub struct Code {
    /// As the source has it, without namespaces or types.
    pub name: String,
    pub steps: Vec<Step>,
    pub constants: Vec<Row>,
    pub entry: Routine,
    /// By address.
    pub functions: HashMap<u64, Routine>,
    pub static_shared_bytes: usize,
    pub dynamic_shared_align: usize,
    /// Whether it uses the KiB before its own shared memory, as wide cooperative tiles do.
    pub uses_reserved_shared: bool,
    pub most_threads: u32,
    /// Its registers and local memory.
    pub needs: crate::BlockNeeds,
}
