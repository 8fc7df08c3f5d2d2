//! CUDA graphs, and building one node by node.
//!
//! While any stream is being captured, the driver refuses every thread's wait for the whole GPU. So code that wants a
//! graph without its caller's knowledge must not capture one. It fills a [`Draft`].

use super::driver::{During, driver_version};
use super::{Context, Function};
use crate::layout::Shape;
use crate::{Error, Result};
use cudarc::driver::sys::{self, CUgraph, CUgraphNode, CUmemorytype, CUresult};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

/// The first with edges that let two kernels overlap.
const OLDEST_DRIVER_FOR_DRAFTS: (u32, u32) = (12, 3);

/// The edge's dependency type and its port are both "programmatic".
const OVERLAPPING: sys::CUgraphEdgeData =
    sys::CUgraphEdgeData { from_port: 1, to_port: 0, type_: 1, reserved: [0; 5] };

/// Recorded GPU work; see [`Stream::capture`](crate::Stream::capture).
pub struct Graph(Context, pub(super) sys::CUgraphExec);

// SAFETY: the driver's handles may be used from any thread that has bound their context. Two threads must not use
// one graph at once, so it is not `Sync`.
unsafe impl Send for Graph {}

impl Graph {
    /// # Safety
    /// `nodes` is live, and `context` is current.
    pub(super) unsafe fn instantiate(context: &Context, nodes: CUgraph) -> Result<Self> {
        let mut executable = null_mut();
        // SAFETY: passed on to the caller.
        unsafe { sys::cuGraphInstantiateWithFlags(&mut executable, nodes, 0) }
            .during("build a graph")?;
        Ok(Self(context.clone(), executable))
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if self.0.bind().is_ok() {
            // SAFETY: the handle is ours; the driver lets a running graph finish.
            unsafe { sys::cuGraphExecDestroy(self.1) };
        }
    }
}

/// A chain of nodes, each after the one before, as on a stream. Its functions are those of a stream, and so are the
/// conditions of their safety, which must hold whenever the graph runs.
pub(super) struct Draft {
    context: Context,
    nodes: CUgraph,
    /// The last node, and whether it is a kernel.
    last: Option<(CUgraphNode, bool)>,
}

impl Draft {
    pub fn new(context: &Context) -> Result<Self> {
        if driver_version()? < OLDEST_DRIVER_FOR_DRAFTS {
            return Err(Error::TooOld("building this graph needs a driver for CUDA 12.3".into()));
        }
        let mut nodes = null_mut();
        context.bind()?;
        // SAFETY: the driver writes one handle.
        unsafe { sys::cuGraphCreate(&mut nodes, 0) }.during("build a graph")?;
        Ok(Self { context: context.clone(), nodes, last: None })
    }

    pub fn finish(&self) -> Result<Graph> {
        self.context.bind()?;
        // SAFETY: the nodes are ours.
        unsafe { Graph::instantiate(&self.context, self.nodes) }
    }

    /// `overlap` is for a kernel, and says whether it may start while the kernel before it still runs.
    fn append(
        &mut self,
        overlap: Option<bool>,
        add: impl FnOnce(*mut CUgraphNode, CUgraph, sys::CUcontext) -> CUresult,
    ) -> Result<()> {
        self.context.bind()?;
        let mut node = null_mut();
        add(&mut node, self.nodes, self.context.0.cu_ctx()).during("build a graph")?;
        let Some((before, follows_kernel)) = self.last.replace((node, overlap.is_some())) else {
            return Ok(());
        };
        let edge = if follows_kernel && overlap == Some(true) { &OVERLAPPING } else { null() };
        // SAFETY: both nodes are this graph's, and a null edge is an ordinary one.
        unsafe { sys::cuGraphAddDependencies_v2(self.nodes, &before, &node, edge, 1) }
            .during("build a graph")
    }

    pub unsafe fn copy(&mut self, from: u64, to: u64, bytes: usize) -> Result<()> {
        let mut copy = std::mem::MaybeUninit::<sys::CUDA_MEMCPY3D>::zeroed();
        let fields = copy.as_mut_ptr();
        // SAFETY: zero suits every other field. The rest is passed on to the caller.
        self.append(None, |node, nodes, context| unsafe {
            let unified = CUmemorytype::CU_MEMORYTYPE_UNIFIED;
            ((*fields).srcMemoryType, (*fields).srcDevice) = (unified, from);
            ((*fields).dstMemoryType, (*fields).dstDevice) = (unified, to);
            ((*fields).WidthInBytes, (*fields).Height, (*fields).Depth) = (bytes, 1, 1);
            sys::cuGraphAddMemcpyNode(node, nodes, null(), 0, fields, context)
        })
    }

    pub unsafe fn fill(&mut self, to: u64, bytes: usize, byte: u8) -> Result<()> {
        let fill = sys::CUDA_MEMSET_NODE_PARAMS {
            dst: to,
            pitch: 0,
            value: byte.into(),
            elementSize: 1,
            width: bytes,
            height: 1,
        };
        // SAFETY: passed on to the caller.
        self.append(None, |node, nodes, context| unsafe {
            sys::cuGraphAddMemsetNode(node, nodes, null(), 0, &fill, context)
        })
    }

    pub unsafe fn launch(
        &mut self,
        function: &Function,
        blocks: u32,
        shape: Shape,
        arguments: &mut [*mut c_void],
        overlap: bool,
    ) -> Result<()> {
        let launch = sys::CUDA_KERNEL_NODE_PARAMS {
            func: function.handle,
            gridDimX: blocks,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: shape.threads,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: shape.shared_bytes,
            kernelParams: arguments.as_mut_ptr(),
            extra: null_mut(),
            kern: null_mut(),
            ctx: null_mut(),
        };
        // SAFETY: the driver copies the arguments. The rest is passed on to the caller.
        self.append(Some(overlap), |node, nodes, _| unsafe {
            sys::cuGraphAddKernelNode_v2(node, nodes, null(), 0, &launch)
        })
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and a finished graph does not need it.
        unsafe { sys::cuGraphDestroy(self.nodes) };
    }
}
