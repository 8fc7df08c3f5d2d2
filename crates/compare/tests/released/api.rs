//! Every documented item of the first release's crates, used with its exact types. Nothing here runs: if
//! it stops compiling, so would a program that was written against that release. Add to it, and change nothing.
#![expect(dead_code, reason = "it is only compiled")]
#![allow(unused_unsafe, clippy::let_unit_value)]

use gpusort::algorithm::{Columns, Data, Job, Layout, Memory, Scratch, Side, Task};
use gpusort::algorithm::{
    Family, GpuSort, Growth, Info, KeyOrder, KeyType, Place, Sort, ValueType,
};
use gpusort::cudarc::driver::{CudaSlice, CudaStream, CudaView, CudaViewMut};
use gpusort::device::{Argument, Buffer, Graph, Kernel, Module, Program, Slice, SliceMut, Stream};
use gpusort::device::{Device, DeviceKind, Emulation, Error as DeviceError, Properties};
use gpusort::{Array, ArrayMut, Bits, Comparator, Error, Key, Options, Order, PerSegment};
use gpusort::{Result, Segments, Sorter};
use gpusort_bitonic::{Bitonic, BitonicNaive};
use gpusort_classroom::{Offload, Quick};
use gpusort_cpu::{CpuBitonic, CpuOddEven, CpuQuick, CpuRadix, CpuRayon, CpuStd, CpuTextbook};
use gpusort_device::Result as DeviceResult;
use gpusort_keys::{Distribution, UnknownName};
use gpusort_merge::{Merge, Segmented};
use gpusort_odd_even::{OddEven, OddEvenMerge, OddEvenNaive};
use gpusort_radix::steps::{self, Digit};
use gpusort_radix::{Onesweep, Radix, Textbook};
use gpusort_sharded::{Engine, Launch, Ranks, Shard, Sharded};
use serde::{Serialize, de::DeserializeOwned};
use std::error::Error as StdError;
use std::ffi::c_void;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;
use std::process::ExitCode;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

fn any<T>() -> T {
    unreachable!("nothing here runs")
}

macro_rules! calls {
    ($($name:ident)::+($($argument:ty),*) -> $result:ty) => {
        let _: $result = $($name)::+($(any::<$argument>()),*);
    };
}

macro_rules! methods {
    ($type:ty: $($name:ident($($argument:ty),*) -> $result:ty;)*) => {$(
        // SAFETY: it never runs.
        let _: $result = unsafe { <$type>::$name($(any::<$argument>()),*) };
    )*};
}

macro_rules! implements {
    ($type:ty: $($trait:path),*) => {$({
        fn needs<T: $trait + ?Sized>() {}
        needs::<$type>();
    })*};
}

macro_rules! fields {
    ($type:ty { $($name:ident: $field:ty),* }) => {$(
        let _: &$field = &any::<$type>().$name;
    )*};
}

macro_rules! variant {
    ($type:ident::$name:ident { $($field:tt: $inner:ty),* }) => {$(
        if let $type::$name { $field: value, .. } = any() {
            let _: $inner = value;
        }
    )*};
}

/// A program may cast a variant to its number, so these must stay the first, in this order.
macro_rules! variants {
    ($type:ident: $($name:ident),*) => {
        const _: () = {
            let mut next = 0;
            $(next += 1; assert!($type::$name as u32 + 1 == next);)*
        };
    };
}

fn unit_sort(_: impl GpuSort + Debug + Copy + Default) {}

/// A sort needs two methods only.
struct OwnSort;

impl GpuSort for OwnSort {
    fn info(&self) -> Info {
        any()
    }

    fn run(&self, _: &mut Job) -> Result<Side> {
        any()
    }
}

fn arrays_and_keys() {
    implements!([u32]: ArrayMut<u32>);
    implements!([u32; 3]: ArrayMut<u32>);
    implements!(Vec<u32>: ArrayMut<u32>);
    implements!(Box<[u32]>: ArrayMut<u32>);
    implements!(Buffer<u32>: ArrayMut<u32>);
    implements!(SliceMut<u32>: ArrayMut<u32>);
    implements!(CudaSlice<u32>: ArrayMut<u32>);
    implements!(CudaViewMut<u32>: ArrayMut<u32>);
    implements!(CudaView<u32>: Array<u32>);
    implements!(&Comparator<[f32; 3]>: Order<[f32; 3]>);
    implements!(dyn GpuSort: Sort, Send, Sync);
    fn key<K: Key<Bits = B>, B: Bits + Ord>(_: K, _: B) {}
    let _ = (key(0u8, 0u8), key(0u16, 0u16), key(0u32, 0u32), key(0u64, 0u64), key(0f32, 0u32));
    let _ = (key(0i8, 0u8), key(0i16, 0u16), key(0i32, 0u32), key(0i64, 0u64), key(0f64, 0u64));
    let (Side::Input | Side::Spare) = any();
}

fn constant_functions() {
    const _: Options = Options::ASCENDING.with_descending(true).with_nan_last(true).with_bits(0..1);
    const _: Emulation = Emulation::T4.with_seed(1);
    const _: [&str; 3] = [KeyType::U8.name(), ValueType::U32.name(), Distribution::Few.name()];
    const _: [usize; 3] =
        [KeyType::U8.bytes(), ValueType::U32.bytes(), KeyType::U8.bits() as usize];
    const _: [bool; 2] = [KeyType::U8.is_float(), KeyType::U8.is_signed()];
}

fn compare_crate() {
    calls!(compare::main_with(Vec<Box<dyn GpuSort>>) -> ExitCode);
}

fn gpusort_crate() {
    calls!(gpusort::argsort(&[u32]) -> Result<Vec<usize>>);
    calls!(gpusort::sort(&mut [u32]) -> Result<()>);
    calls!(gpusort::sort_pairs(&mut [u32], &mut [u64]) -> Result<()>);
    implements!(PerSegment: Send, Sync, Debug, Clone, Copy, Order<u32>);
    methods! { PerSegment:
        new(&Segments, Options) -> PerSegment;
    }
    implements!(Sorter: Send, From<Stream>, Debug);
    methods! { Sorter:
        new() -> Result<Sorter>;
        on_gpu(usize) -> Result<Sorter>;
        on_stream(&Arc<CudaStream>) -> Result<Sorter>;
        emulated() -> Result<Sorter>;
        stream(&Sorter) -> &Stream;
        sort(&mut Sorter, &mut [u32], Options) -> Result<()>;
        sort_pairs(&mut Sorter, &mut [u32], &mut Vec<u64>, Options) -> Result<()>;
        argsort(&mut Sorter, &CudaView<u32>, &mut CudaSlice<u32>, Options) -> Result<()>;
        held_bytes(&Sorter) -> usize;
        release(&mut Sorter) -> ();
    }
}

fn bitonic_crate() {
    unit_sort(BitonicNaive);
    unit_sort(Bitonic);
}

fn classroom_crate() {
    implements!(Offload: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, GpuSort);
    let _: &[Offload] = Offload::ALL;
    variants!(Offload: Insertion, Selection, Heap);
    unit_sort(Quick);
}

fn core_crate() {
    implements!(Columns: Send, Sync, Debug);
    fields!(Columns { keys: SliceMut<u8>, values: Option<SliceMut<u8>> });
    methods! { Columns:
        addresses(&Columns) -> [u64; 2];
        reborrow(&mut Columns) -> Columns;
        copy_to(&Columns, &Stream, Columns) -> Result<()>;
    }
    implements!(Data: Send, Sync, Debug);
    methods! { Data:
        keys(SliceMut<u32>) -> Data;
        pairs(SliceMut<u32>, SliceMut<u64>) -> Result<Data>;
        with_spare(Data, Data) -> Result<Data>;
        with_segments(Data, &Segments) -> Result<Data>;
        task(&Data, Options) -> Task;
    }
    implements!(Side: Send, Sync, Debug, Clone, Copy, PartialEq, Eq);
    variants!(Side: Input, Spare);
    methods! { Side:
        after(u32) -> Side;
    }
    implements!(Error: Send, Sync, Debug, Clone, PartialEq, Eq, StdError, Display, From<DeviceError>);
    variant!(Error::Device { 0: DeviceError });
    variant!(Error::UnequalLengths { keys: usize, values: usize });
    variant!(Error::Invalid { 0: String });
    variant!(Error::Unsupported { 0: String });
    variant!(Error::Ranks { 0: String });
    variant!(Error::Foreign { sort: String, message: String });
    implements!(Family: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, DeserializeOwned);
    variants!(Family: Floor, Radix, Bitonic, OddEven, Comparison, Offload, Peer, Cpu, Other);
    implements!(Growth: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, DeserializeOwned, Display);
    variants!(Growth: Linear, Linearithmic, LogSquared, Quadratic);
    implements!(Info: Send, Sync, Debug, Clone, PartialEq, Eq, Serialize, DeserializeOwned);
    fields!(Info {
        name: String,
        summary: String,
        family: Family,
        place: Place,
        growth: Growth,
        stable: bool,
        zeros_tie: bool
    });
    methods! { Info:
        new(&str, Family, Growth, &str) -> Info;
        with_stable(Info, bool) -> Info;
    }
    implements!(Place: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, DeserializeOwned);
    variants!(Place: Kernels, Gpu, Host, Anywhere);
    implements!(Job: Send, Sync);
    methods! { Job:
        stream(&Job) -> &Stream;
        task(&Job) -> Task;
        segments(&Job) -> Option<&Segments>;
        input(&mut Job) -> Columns;
        with_workspace(&mut Job, usize) -> Result<(Columns, SliceMut<u8>)>;
        with_spare(&mut Job, usize) -> Result<Memory>;
    }
    implements!(Layout: Send, Sync, Debug, Default);
    methods! { Layout:
        add(&mut Layout, usize) -> Range<usize>;
        bytes(&Layout) -> usize;
    }
    implements!(Memory: Send, Sync);
    fields!(Memory { input: Columns, spare: Columns, workspace: SliceMut<u8> });
    implements!(Scratch: Send, Sync, Default);
    methods! { Scratch:
        bytes(&Scratch) -> usize;
    }
    implements!(Segments: Send, Sync, Debug);
    methods! { Segments:
        rows(usize, usize) -> Result<Segments>;
        from_offsets(&Stream, &[usize]) -> Result<Segments>;
        from_device_offsets(&Stream, Slice<u32>) -> Result<Segments>;
        count(&Segments) -> usize;
        longest(&Segments) -> usize;
        offsets(&Segments) -> Option<Slice<u64>>;
    }
    methods! { Radix:
        info(&Radix) -> Info;
        run(&Radix, &mut Job) -> Result<Side>;
        supports(&Radix, &Task) -> Result<()>;
        takes_bit_ranges(&Radix) -> bool;
        takes_segments(&Radix) -> bool;
        waits_for_device(&Radix) -> bool;
        programs(&Radix, &Properties, &Task) -> Vec<Program>;
        prepare(&Radix, &Device, &Task) -> Result<()>;
        boundaries(&Radix, &Properties, &Task) -> Vec<usize>;
    }
    methods! { Radix:
        sort(&Radix, &Stream, Data, Options, &mut Scratch) -> Result<Side>;
        sort_slice(&Radix, &Stream, &mut [u32], Options) -> Result<()>;
        sort_slice_pairs(&Radix, &Stream, &mut [u32], &mut [u64], Options) -> Result<()>;
    }
    implements!(Task: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, DeserializeOwned, Display);
    fields!(Task { len: usize, key: KeyType, value: ValueType, options: Options });
    methods! { Task:
        new(usize, KeyType, ValueType, Options) -> Task;
        with_len(Task, usize) -> Task;
        item_bytes(&Task) -> usize;
        order(&Task) -> KeyOrder;
        bits(&Task) -> Range<u32>;
        orders_whole_keys(&Task) -> bool;
        specialise(&Task, Program) -> Program;
    }
}

fn cpu_crate() {
    unit_sort(CpuBitonic);
    unit_sort(CpuRayon);
    unit_sort(CpuStd);
    unit_sort(CpuOddEven);
    unit_sort(CpuQuick);
    unit_sort(CpuRadix);
    implements!(CpuTextbook: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, GpuSort);
    let _: &[CpuTextbook] = CpuTextbook::ALL;
    variants!(CpuTextbook: Merge, Heap, Insertion, Selection, Bubble);
}

fn device_crate() {
    implements!(Device: Send, Sync, Clone, Debug);
    methods! { Device:
        gpu(usize) -> DeviceResult<Device>;
        gpu_count() -> DeviceResult<usize>;
        emulator(Emulation) -> DeviceResult<Device>;
        host() -> Device;
        kind(&Device) -> DeviceKind;
        ordinal(&Device) -> Option<usize>;
        properties(&Device) -> &Properties;
        free_bytes(&Device) -> DeviceResult<usize>;
        stream(&Device) -> DeviceResult<Stream>;
        places(&Device, usize) -> DeviceResult<Vec<Stream>>;
        alloc(&Device, usize) -> DeviceResult<Buffer<u32>>;
        module(&Device, &Program) -> DeviceResult<Arc<Module>>;
    }
    implements!(DeviceKind: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, Hash);
    variants!(DeviceKind: Gpu, Emulator, Host);
    implements!(Properties: Send, Sync, Debug, Clone, Default, PartialEq, Eq);
    fields!(Properties {
        name: String,
        architecture: u32,
        multiprocessors: u32,
        shared_bytes: usize,
        l2_bytes: usize,
        memory_bytes: usize,
        driver_version: (u32, u32)
    });
    implements!(Emulation: Send, Sync, Debug, Clone, Copy, PartialEq, Eq);
    let _: Emulation = Emulation::T4;
    let _: Emulation = Emulation::H100;
    methods! { Emulation:
        with_seed(Emulation, u64) -> Emulation;
        properties(Emulation) -> Properties;
    }
    implements!(DeviceError: Send, Sync, Debug, Clone, PartialEq, Eq, StdError, Display);
    variant!(DeviceError::NoGpu { 0: String });
    variant!(DeviceError::TooOld { 0: String });
    variant!(DeviceError::MissingTool { tool: &str, cure: String });
    variant!(DeviceError::Compile { file: String, log: String });
    variant!(DeviceError::OutOfMemory { memory: &str, bytes: Option<usize> });
    variant!(DeviceError::Driver { action: &str, message: String });
    variant!(DeviceError::Fault { kernel: String, message: String });
    variant!(DeviceError::Invalid { 0: String });
    variant!(DeviceError::Io { action: String, message: String });
    methods! { u32:
        bytes(&u32) -> &[u8];
    }
    implements!(Kernel: Send, Sync);
    methods! { Kernel:
        threads(&Kernel) -> usize;
        launch(&Kernel, &Stream, usize, &[&dyn Argument]) -> DeviceResult<()>;
        launch_chained(&Kernel, &Stream, usize, &[&dyn Argument]) -> DeviceResult<()>;
    }
    implements!(Module: Send, Sync);
    methods! { Module:
        kernel(&Module, &str) -> DeviceResult<&Kernel>;
    }
    implements!(Buffer<u32>: Send, Sync);
    methods! { Buffer<u32>:
        slice(&Buffer<u32>) -> Slice<u32>;
        slice_mut(&mut Buffer<u32>) -> SliceMut<u32>;
    }
    implements!(Slice<u32>: Send, Sync, Debug, Clone, Copy);
    methods! { Slice<u32>:
        len(&Slice<u32>) -> usize;
        is_empty(&Slice<u32>) -> bool;
        address(&Slice<u32>) -> u64;
        range(Slice<u32>, Range<usize>) -> DeviceResult<Slice<u32>>;
        bytes(Slice<u32>) -> Slice<u8>;
    }
    implements!(SliceMut<u32>: Send, Sync, Debug, From<&'static mut [u32]>);
    methods! { SliceMut<u32>:
        from_raw(&Device, u64, usize) -> SliceMut<u32>;
        slice(&SliceMut<u32>) -> Slice<u32>;
        reborrow(&mut SliceMut<u32>) -> SliceMut<u32>;
        range(SliceMut<u32>, Range<usize>) -> DeviceResult<SliceMut<u32>>;
        split_at(SliceMut<u32>, usize) -> DeviceResult<(SliceMut<u32>, SliceMut<u32>)>;
        bytes(SliceMut<u32>) -> SliceMut<u8>;
        cast(SliceMut<u32>) -> DeviceResult<SliceMut<u8>>;
        into_host(SliceMut<u32>) -> DeviceResult<&mut [u32]>;
    }
    implements!(Program: Send, Sync, Debug, Clone, PartialEq, Eq, Hash);
    methods! { Program:
        from_source(&str, &str) -> Program;
        define(Program, &str, u32) -> Program;
    }
    implements!(Stream: Send, Sync);
    methods! { Stream:
        from_cudarc(&Arc<CudaStream>) -> DeviceResult<Stream>;
        device(&Stream) -> &Device;
        raw(&Stream) -> Option<*mut c_void>;
        synchronize(&Stream) -> DeviceResult<()>;
        copy(&Stream, Slice<u32>, SliceMut<u32>) -> DeviceResult<()>;
        upload(&Stream, &[u32], SliceMut<u32>) -> DeviceResult<()>;
        download(&Stream, Slice<u32>, &mut [u32]) -> DeviceResult<()>;
        upload_new(&Stream, &[u32]) -> DeviceResult<Buffer<u32>>;
        download_new(&Stream, Slice<u32>) -> DeviceResult<Vec<u32>>;
        fill(&Stream, SliceMut<u32>, u8) -> DeviceResult<()>;
        capture(&Stream, fn() -> Result<()>) -> Result<Graph>;
        replay(&Stream, &Graph) -> DeviceResult<()>;
    }
}

fn keys_crate() {
    implements!(Distribution: Send, Sync, Serialize, DeserializeOwned, Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Display, FromStr);
    let _: &[Distribution] = Distribution::ALL;
    variants!(Distribution: Uniform, Bits, Normal, Lognormal, Zipf, Few, Equal, Sorted, Reverse, Nearly, Organ, Narrow, And2, And3, And4, And5);
    methods! { Distribution:
        name(Distribution) -> &str;
        generate(Distribution, usize, u64) -> Vec<u32>;
        fill(Distribution, KeyType, u64, &mut [u32]) -> ();
    }
    implements!(KeyOrder: Send, Sync, Debug, Clone, Copy, PartialEq, Eq);
    methods! { KeyOrder:
        new(KeyType, Options) -> KeyOrder;
        encode(KeyOrder, u32) -> u32;
        decode(KeyOrder, u32) -> u32;
        kernel_argument(KeyOrder) -> [u64; 2];
    }
    implements!(Options: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, DeserializeOwned);
    let _: Options = Options::ASCENDING;
    let _: Options = Options::DESCENDING;
    fields!(Options { descending: bool, nan_last: bool });
    methods! { Options:
        with_descending(Options, bool) -> Options;
        with_nan_last(Options, bool) -> Options;
        with_bits(Options, Range<u32>) -> Options;
        bits(&Options, KeyType) -> Range<u32>;
    }
    let _: KeyType = u32::TYPE;
    implements!(KeyType: Send, Sync, Serialize, DeserializeOwned, Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Display, FromStr);
    let _: &[KeyType] = KeyType::ALL;
    variants!(KeyType: U8, U16, U32, U64, I8, I16, I32, I64, F32, F64);
    methods! { KeyType:
        name(KeyType) -> &str;
        bytes(KeyType) -> usize;
        bits(KeyType) -> u32;
        is_float(KeyType) -> bool;
        is_signed(KeyType) -> bool;
    }
    implements!(ValueType: Send, Sync, Serialize, DeserializeOwned, Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Display, FromStr);
    let _: &[ValueType] = ValueType::ALL;
    variants!(ValueType: None, U32, U64);
    methods! { ValueType:
        name(ValueType) -> &str;
        bytes(ValueType) -> usize;
    }
    implements!(UnknownName: Send, Sync, Debug, Clone, PartialEq, Eq, StdError, Display);
}

fn merge_crate() {
    implements!(Comparator<u32>: Send, Sync, Debug, Clone);
    methods! { Comparator<u32>:
        expression(&str) -> Comparator<u32>;
        function(&str, &str) -> Comparator<u32>;
        of_struct(&str, &str, &str) -> Comparator<u32>;
    }
    unit_sort(Merge);
    unit_sort(Segmented);
}

fn odd_even_crate() {
    unit_sort(OddEvenMerge);
    unit_sort(OddEvenNaive);
    unit_sort(OddEven);
}

fn radix_crate() {
    let _: usize = steps::TILE;
    let _: u32 = steps::MAX_BITS;
    implements!(Digit: Send, Sync, Debug, Clone, Copy, PartialEq, Eq);
    methods! { Digit:
        new(u32, u32, Options) -> Result<Digit>;
        histogram_len(&Digit, usize) -> usize;
    }
    calls!(steps::count(&Stream, &Data, Digit, SliceMut<u32>) -> Result<()>);
    calls!(steps::scan_totals_len(usize) -> usize);
    calls!(steps::scan(&Stream, SliceMut<u32>, SliceMut<u32>) -> Result<()>);
    calls!(steps::scatter(&Stream, &Data, Digit, Slice<u32>, &mut Data) -> Result<()>);
    unit_sort(Onesweep);
    unit_sort(Radix);
    implements!(Textbook: Send, Sync, Debug, Clone, Copy, GpuSort);
    let _: Option<Textbook> = Textbook::all().next();
    methods! { Textbook:
        new(u32) -> Result<Textbook>;
    }
}

fn sharded_crate() {
    implements!(Launch: Send, Sync, Debug, Clone);
    methods! { Launch:
        detect() -> Result<Option<Launch>>;
        rank(&Launch) -> usize;
        ranks(&Launch) -> usize;
        gpu(&Launch) -> Result<usize>;
        or_id_file(Launch, &str) -> Launch;
        with_timeout(Launch, Duration) -> Launch;
    }
    implements!(Ranks: Send, Sync);
    methods! { Ranks:
        meet(&Launch, &Device) -> Result<Ranks>;
    }
    implements!(Shard<u32>: Send, Sync);
    methods! { Shard<u32>:
        on_device(&Stream, SliceMut<u32>) -> Shard<u32>;
        on_host(&Stream, &mut [u32]) -> Shard<u32>;
        split(SliceMut<u32>, &[Stream], &[usize]) -> Result<Vec<Shard<u32>>>;
    }
    implements!(Engine: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Display);
    variants!(Engine: Automatic, SharedVa, Distributed);
    implements!(Sharded: Send, Default);
    methods! { Sharded:
        new(Engine) -> Sharded;
        with_ranks(Sharded, Ranks) -> Sharded;
        sort(&mut Sharded, &mut [Shard<u32>], Options) -> Result<Engine>;
        sort_by(&mut Sharded, &mut [Shard<u32>], &Comparator<u32>) -> Result<Engine>;
        phases(&Sharded) -> Result<Vec<(&str, Duration)>>;
        bytes(&Sharded) -> usize;
    }
}
