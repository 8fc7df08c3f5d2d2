//! NCCL's functions, loaded when first needed.

use gpusort_core::{Error, Result};
use gpusort_device::toolchain::toolkit_roots;
use libloading::Library;
use std::ffi::{CStr, c_char, c_int};
use std::path::PathBuf;
use std::sync::OnceLock;

/// `ncclUniqueId`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Id(pub [u8; 128]);

/// `ncclComm_t` or `cudaStream_t`, as a number that can go to another thread.
pub type Handle = usize;

/// `ncclUint8`.
pub const BYTES: c_int = 1;

/// `ncclInProgress`: the call goes on in NCCL's own thread, and the communicator's state says when it has ended.
pub const IN_PROGRESS: c_int = 7;

/// `ncclConfig_t` as NCCL 2.14 has it. Later versions give their further fields the defaults.
#[repr(C)]
pub struct Config {
    size: usize,
    magic: u32,
    version: u32,
    blocking: c_int,
}

impl Config {
    /// Only such a communicator may be aborted while one of its calls is under way.
    pub const NON_BLOCKING: Self = Self {
        size: std::mem::offset_of!(Self, blocking) + size_of::<c_int>(),
        magic: 0xcafe_beef,
        version: 21_400,
        blocking: 0,
    };
}

/// An address, a count, its type, the other rank, the communicator and the stream.
type Transfer = unsafe extern "C" fn(u64, usize, c_int, c_int, Handle, Handle) -> c_int;

pub struct Nccl {
    pub get_unique_id: unsafe extern "C" fn(*mut Id) -> c_int,
    pub init_rank: unsafe extern "C" fn(*mut Handle, c_int, Id, c_int, *mut Config) -> c_int,
    pub all_gather: unsafe extern "C" fn(u64, u64, usize, c_int, Handle, Handle) -> c_int,
    pub send: Transfer,
    pub receive: Transfer,
    pub group_start: unsafe extern "C" fn() -> c_int,
    pub group_end: unsafe extern "C" fn() -> c_int,
    pub async_error: unsafe extern "C" fn(Handle, *mut c_int) -> c_int,
    pub finalize: unsafe extern "C" fn(Handle) -> c_int,
    pub destroy: unsafe extern "C" fn(Handle) -> c_int,
    pub abort: unsafe extern "C" fn(Handle) -> c_int,
    get_version: unsafe extern "C" fn(*mut u32) -> c_int,
    error_string: unsafe extern "C" fn(c_int) -> *const c_char,
    _library: Library,
}

/// The version of the NCCL that would be used.
pub fn nccl_version() -> Result<String> {
    let (nccl, mut code) = (Nccl::find()?, 0);
    // SAFETY: it writes one integer.
    nccl.check(unsafe { (nccl.get_version)(&mut code) }, "give its version")?;
    Ok(format!("{}.{}.{}", code / 10_000, code / 100 % 100, code % 100))
}

impl Nccl {
    /// It is sought on the loader's path, and where CUDA's tools are.
    pub fn find() -> Result<&'static Self> {
        static LOADED: OnceLock<Option<Nccl>> = OnceLock::new();
        let search = || {
            let folders = toolkit_roots()
                .into_iter()
                .flat_map(|root| ["lib", "lib64"].map(|lib| root.join(lib)));
            [PathBuf::new()]
                .into_iter()
                .chain(folders)
                .find_map(|folder| Self::open(folder.join("libnccl.so.2")))
        };
        LOADED.get_or_init(search).as_ref().ok_or_else(|| {
            let cure =
                "run `pip install nvidia-nccl-cu13`, or put libnccl.so.2 of version 2.14 or later on the loader's path";
            gpusort_device::Error::missing_tool("NCCL", cure).into()
        })
    }

    fn open(path: PathBuf) -> Option<Self> {
        // SAFETY: NVIDIA's library is safe to load, and these are its documented signatures.
        unsafe {
            let library = Library::new(path).ok()?;
            Some(Self {
                get_unique_id: *library.get("ncclGetUniqueId").ok()?,
                init_rank: *library.get("ncclCommInitRankConfig").ok()?,
                all_gather: *library.get("ncclAllGather").ok()?,
                send: *library.get("ncclSend").ok()?,
                receive: *library.get("ncclRecv").ok()?,
                group_start: *library.get("ncclGroupStart").ok()?,
                group_end: *library.get("ncclGroupEnd").ok()?,
                async_error: *library.get("ncclCommGetAsyncError").ok()?,
                finalize: *library.get("ncclCommFinalize").ok()?,
                destroy: *library.get("ncclCommDestroy").ok()?,
                abort: *library.get("ncclCommAbort").ok()?,
                get_version: *library.get("ncclGetVersion").ok()?,
                error_string: *library.get("ncclGetErrorString").ok()?,
                _library: library,
            })
        }
    }

    pub fn check(&self, status: c_int, action: &str) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: it gives a static string for any number.
        let text = unsafe { CStr::from_ptr((self.error_string)(status)) }.to_string_lossy();
        Err(Error::Ranks(format!(
            "NCCL failed to {action}: {text}. Another rank may have died; NCCL_DEBUG=WARN says more"
        )))
    }
}
