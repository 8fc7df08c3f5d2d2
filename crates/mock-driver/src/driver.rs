//! The driver's functions, as far as gpusort and its tests call them. Unused last parameters are left out.

use crate::gpu::{Bytes, Gpu, Handle, Object, Result, Step, UserObject};
use crate::{nvrtc, setting};
use gpusort_device::cudarc::driver::sys::CUdevice_attribute::{self, *};
use gpusort_device::cudarc::driver::sys::CUmemorytype::*;
use gpusort_device::cudarc::driver::sys::CUresult::{self, *};
use gpusort_device::cudarc::driver::sys::{
    CUDA_KERNEL_NODE_PARAMS, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS, CUlaunchConfig,
    CUpointer_attribute,
};
use gpusort_device::{Kernel, Module};
use std::cell::Cell;
use std::ffi::{CStr, CString, c_char};
use std::sync::{Arc, LazyLock, Mutex};

/// All contexts share one memory. Each GPU's primary one is this plus its number.
const FIRST_PRIMARY_CONTEXT: Handle = 2;
const CREATED_CONTEXT: Handle = 1;

static GPU: LazyLock<Mutex<Gpu>> = LazyLock::new(|| Mutex::new(Gpu::new()));

thread_local!(static CURRENT: Cell<Handle> = const { Cell::new(0) });

fn anywhere(call: impl FnOnce(&mut Gpu) -> Result) -> Result {
    call(&mut GPU.lock().unwrap())
}

fn unless_faulted(call: impl FnOnce(&mut Gpu) -> Result) -> Result {
    anywhere(|gpu| gpu.fault.map_or_else(|| call(gpu), Err))
}

fn in_context(call: impl FnOnce(&mut Gpu) -> Result) -> Result {
    if CURRENT.get() != 0 { unless_faulted(call) } else { Err(CUDA_ERROR_INVALID_CONTEXT) }
}

macro_rules! exports {
    ($when:ident, $gpu:ident; $(fn $name:ident($($parameter:tt: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, unused_variables)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> CUresult {
            let outcome = $when(|$gpu| {
                // SAFETY: the caller keeps to the driver's documentation.
                unsafe { $body };
                Ok(())
            });
            outcome.err().unwrap_or(CUDA_SUCCESS)
        }
    )*};
}

exports! { anywhere, gpu;
    fn cuDriverGetVersion(version: *mut u32) { *version = setting("MOCK_DRIVER_VERSION", 13000) as u32 }
    fn cuInit() {
        if std::env::var_os("CUDA_VISIBLE_DEVICES").is_some_and(|list| list.is_empty()) {
            return Err(CUDA_ERROR_NO_DEVICE);
        }
    }
    fn cuGetErrorName(error: CUresult, name: *mut *const c_char) {
        *name = CString::new(format!("{error:?}")).unwrap().into_raw()
    }
    fn cuGetErrorString(_: CUresult, text: *mut *const c_char) { *text = c"mock".as_ptr() }
    fn cuDeviceGetCount(count: *mut i32) { *count = setting("MOCK_GPUS", 1) as i32 }
    fn cuDeviceGet(device: *mut i32, ordinal: i32) { *device = ordinal }
    fn cuDeviceGetName(name: *mut u8) { name.copy_from(c"mock GPU".as_ptr().cast(), 9) }
    fn cuDeviceGetAttribute(value: *mut u32, attribute: CUdevice_attribute) {
        let emulated = gpu.emulator.device().properties();
        let architecture = setting("MOCK_ARCHITECTURE", 75) as u32;
        *value = match attribute {
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => architecture / 10,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => architecture % 10,
            CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT => emulated.multiprocessors,
            CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN => emulated.shared_bytes as u32,
            CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE => 1 << 16,
            _ => 0,
        }
    }
    fn cuDeviceGetDevResource() { Err(CUDA_ERROR_NOT_SUPPORTED)? }
    fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: u32) {
        *context = FIRST_PRIMARY_CONTEXT + device as Handle
    }
    fn cuCtxCreate_v4(context: *mut Handle) { *context = CREATED_CONTEXT }
    fn cuCtxDestroy_v2() {}
    fn cuDevicePrimaryCtxRelease_v2() {}
    fn cuCtxGetCurrent(context: *mut Handle) { *context = CURRENT.get() }
    fn cuCtxGetId(context: Handle, id: *mut u64) { *id = context as u64 }
    fn cuCtxGetDevice(device: *mut i32) { *device = CURRENT.get().saturating_sub(FIRST_PRIMARY_CONTEXT) as i32 }
    fn cuCtxSetCurrent(context: Handle) { CURRENT.set(context) }
}

exports! { unless_faulted, gpu;
    fn cuEventSynchronize(event: Handle) {
        if let Object::Event(Some(point)) = *gpu.object(event)? {
            gpu.reach(point)?
        }
    }
    fn cuEventQuery(event: Handle) {
        if let Object::Event(Some((stream, steps))) = *gpu.object(event)? && gpu.steps_done(stream) < steps {
            return Err(CUDA_ERROR_NOT_READY);
        }
    }
    fn cuEventElapsedTime(milliseconds: *mut f32) { *milliseconds = 1.0 }
    fn cuEventDestroy_v2(event: Handle) { gpu.destroy(event)? }
}

exports! { in_context, gpu;
    fn cuCtxSynchronize() { gpu.finish_all()? }

    fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize) { (*free, *total) = gpu.room(false) }
    fn cuMemAlloc_v2(address: *mut u64, bytes: usize) { *address = gpu.allocate(bytes, false)? }
    fn cuMemHostAlloc(address: *mut u64, bytes: usize) { *address = gpu.allocate(bytes, true)? }
    fn cuMemFree_v2(address: u64) { gpu.free(address)? }
    fn cuMemFreeHost(address: u64) { gpu.finish_all().and_then(|()| gpu.free(address))? }
    fn cuPointerGetAttributes(_: u32, attribute: &CUpointer_attribute, value: *mut *mut u32, address: u64) {
        let (allocation, kinds) = (gpu.allocation(address), [CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST]);
        if *attribute == CUpointer_attribute::CU_POINTER_ATTRIBUTE_BUFFER_ID {
            *(*value).cast() = allocation.map_or(0, |allocation| allocation.id as u64)
        } else {
            **value = allocation.map_or(0, |allocation| kinds[usize::from(allocation.is_pinned)] as u32)
        }
    }

    fn cuMemcpyAsync(to: u64, from: u64, bytes: usize, stream: Handle) { gpu.copy(stream, from, to, bytes)? }
    fn cuMemcpyHtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Handle) { gpu.copy(stream, from, to, bytes)? }
    fn cuMemcpyDtoHAsync_v2(to: u64, from: u64, bytes: usize, stream: Handle) { gpu.copy(stream, from, to, bytes)? }
    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Handle) { gpu.copy(stream, from, to, bytes)? }
    fn cuMemcpyDtoH_v2(to: u64, from: u64, bytes: usize) { gpu.copy(0, from, to, bytes)? }
    fn cuMemsetD8Async(to: u64, byte: u8, bytes: usize, stream: Handle) {
        gpu.queue(stream, Step::Fill { to, byte, bytes })?
    }

    fn cuStreamCreate(stream: *mut Handle) { *stream = gpu.create(Object::Stream(CURRENT.get()))? }
    fn cuStreamDestroy_v2(stream: Handle) { gpu.destroy(stream)? }
    fn cuStreamSynchronize(stream: Handle) { gpu.finish(stream)? }
    fn cuStreamQuery(stream: Handle) { gpu.finish(stream)? }
    fn cuEventCreate(event: *mut Handle) { *event = gpu.create(Object::Event(None))? }
    fn cuEventRecord(event: Handle, stream: Handle) {
        *gpu.object(event)? = Object::Event(Some(gpu.end_of(stream)?))
    }
    fn cuStreamWaitEvent(stream: Handle, event: Handle) {
        if let Object::Event(Some(point)) = *gpu.object(event)? {
            gpu.queue(stream, Step::Wait(point))?
        }
    }

    fn cuStreamBeginCapture_v2(stream: Handle) { gpu.capture = Some((stream, Vec::new())) }
    fn cuStreamIsCapturing(stream: Handle, status: *mut u32) {
        *status = gpu.capture.as_ref().is_some_and(|(captured, _)| *captured == stream).into()
    }
    // Until its capture ends, a graph goes by its stream's handle.
    fn cuStreamGetCaptureInfo_v2(stream: Handle, _: usize, _: usize, graph: *mut Handle) { *graph = stream }
    fn cuUserObjectCreate(object: *mut *const UserObject, thing: usize, destroy: extern "C" fn(usize)) {
        *object = Arc::into_raw(Arc::new(UserObject(destroy, thing)))
    }
    fn cuGraphRetainUserObject(graph: Handle, object: *const UserObject) {
        gpu.queue(graph, Step::Keep { _object: Arc::from_raw(object) })?
    }
    fn cuStreamEndCapture(_: Handle, graph: *mut Handle) {
        let (_, steps) = gpu.capture.take().ok_or(CUDA_ERROR_ILLEGAL_STATE)?;
        *graph = gpu.create(Object::Graph(steps))?
    }
    fn cuGraphCreate(graph: *mut Handle) { *graph = gpu.create(Object::Graph(Vec::new()))? }
    fn cuGraphAddMemcpyNode(node: *mut usize, graph: Handle, _: usize, _: usize, it: &CUDA_MEMCPY3D) {
        let bytes = it.WidthInBytes * it.Height * it.Depth;
        *node = add_node(gpu, graph, Step::Copy { from: it.srcDevice, to: it.dstDevice, bytes })?
    }
    fn cuGraphAddMemsetNode(node: *mut usize, graph: Handle, _: usize, _: usize, it: &CUDA_MEMSET_NODE_PARAMS) {
        *node = add_node(gpu, graph, Step::Fill { to: it.dst, byte: it.value as u8, bytes: it.width * it.height })?
    }
    fn cuGraphAddKernelNode_v2(node: *mut usize, graph: Handle, _: usize, _: usize, it: &CUDA_KERNEL_NODE_PARAMS) {
        *node = add_node(gpu, graph, launch(&*it.func.cast(), it.gridDimX, it.kernelParams.cast()))?
    }
    fn cuGraphAddDependencies_v2(_: Handle, from: &usize, to: &usize) {
        if *to != from + 1 {
            return Err(CUDA_ERROR_NOT_SUPPORTED);
        }
    }
    fn cuGraphInstantiateWithFlags(executable: *mut Handle, graph: Handle) {
        let steps = steps_of(gpu, graph)?.clone();
        *executable = gpu.create(Object::Graph(steps))?
    }
    fn cuGraphLaunch(graph: Handle, stream: Handle) {
        check_context(gpu, stream)?;
        steps_of(gpu, graph)?.clone().into_iter().try_for_each(|step| gpu.queue(stream, step))?
    }
    fn cuGraphDestroy(graph: Handle) { gpu.destroy(graph)? }
    fn cuGraphExecDestroy(graph: Handle) { gpu.destroy(graph)? }

    fn cuModuleLoadData(module: *mut *const Module, cubin: *const c_char) {
        let (image, own) = (CStr::from_ptr(cubin).to_string_lossy(), setting("MOCK_ARCHITECTURE", 75) as u32);
        let fits = |&(is_ptx, architecture): &(bool, u32)| architecture == own || (is_ptx && architecture < own);
        nvrtc::target(&image).filter(fits).ok_or(CUDA_ERROR_NO_BINARY_FOR_GPU)?;
        let program = nvrtc::program(&image);
        *module = Arc::into_raw(gpu.emulator.device().module(&program).or(Err(CUDA_ERROR_INVALID_IMAGE))?)
    }
    fn cuModuleUnload() {}
    fn cuModuleGetFunction(function: *mut *const Kernel, module: &Module, name: *const c_char) {
        *function = module.kernel(&CStr::from_ptr(name).to_string_lossy()).or(Err(CUDA_ERROR_NOT_FOUND))?
    }
    fn cuModuleGetGlobal_v2(address: *mut *const [u32; 2], _: usize, module: &Module, name: *const c_char) {
        let name = CStr::from_ptr(name).to_string_lossy();
        let kernel = module.kernel(name.trim_end_matches("_shape")).or(Err(CUDA_ERROR_NOT_FOUND))?;
        *address = Box::leak(Box::new([kernel.threads() as u32, kernel.sizes().0]))
    }
    fn cuFuncSetAttribute() {}
    fn cuLaunchKernelEx(config: &CUlaunchConfig, kernel: &'static Kernel, arguments: *const *const u8) {
        check_context(gpu, config.hStream as Handle)?;
        gpu.queue(config.hStream as Handle, launch(kernel, config.gridDimX, arguments))?
    }
}

/// # Safety
/// `arguments` points to an address for each of the kernel's parameters.
unsafe fn launch(kernel: &'static Kernel, blocks: u32, arguments: *const *const u8) -> Step {
    let copy = |(index, &size)| {
        // SAFETY: passed on to the caller.
        Bytes(unsafe { std::slice::from_raw_parts(*arguments.add(index), size) }.into())
    };
    let arguments = kernel.sizes().1.iter().enumerate().map(copy).collect();
    Step::Launch { kernel, blocks: blocks as usize, arguments }
}

/// A default stream is always the current context's.
fn check_context(gpu: &mut Gpu, stream: Handle) -> Result {
    match gpu.object(stream) {
        Ok(Object::Stream(context)) if *context != CURRENT.get() => Err(CUDA_ERROR_INVALID_HANDLE),
        _ => Ok(()),
    }
}

fn steps_of(gpu: &mut Gpu, graph: Handle) -> Result<&mut Vec<Step>> {
    match gpu.object(graph)? {
        Object::Graph(steps) => Ok(steps),
        _ => Err(CUDA_ERROR_INVALID_HANDLE),
    }
}

/// A graph is a chain here, so a node's handle is its number.
fn add_node(gpu: &mut Gpu, graph: Handle, step: Step) -> Result<usize> {
    let steps = steps_of(gpu, graph)?;
    steps.push(step);
    Ok(steps.len())
}
