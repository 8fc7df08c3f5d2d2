//! Telling the parent where host code crashed, and which exception it left uncaught.

use super::program::end_at_once;
use super::wire::{Crash, Report, Signal, send};
use libc::{c_char, c_int, c_void};
use std::ffi::CStr;
use std::os::unix::net::UnixStream;
use std::ptr::null_mut;
use std::sync::OnceLock;

const SIGNALS: [c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGABRT, libc::SIGILL, libc::SIGTRAP];
/// Reading the debugging information takes a deep stack, and the program's own may be what overflowed.
const STACK_BYTES: usize = 1 << 20;

static LINE: OnceLock<UnixStream> = OnceLock::new();

pub fn report_to(line: UnixStream) {
    LINE.get_or_init(|| line);
    let ss_sp = vec![0u8; STACK_BYTES].leak().as_mut_ptr().cast();
    // SAFETY: a zeroed `sigaction` is valid, and the stack is never freed.
    unsafe {
        libc::sigaltstack(&libc::stack_t { ss_sp, ss_flags: 0, ss_size: STACK_BYTES }, null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND | libc::SA_SIGINFO;
        SIGNALS.into_iter().for_each(|signal| _ = libc::sigaction(signal, &action, null_mut()));
    }
}

/// The signal's number goes first. What follows allocates, so with a corrupt heap it may never come.
extern "C" fn on_signal(signal: c_int, _: *mut c_void, _context: &mut libc::ucontext_t) {
    // A backtrace looks up the byte before each address, as suits a call. Before a trap lies some other function.
    #[cfg(target_arch = "x86_64")]
    if signal == libc::SIGILL {
        _context.uc_mcontext.gregs[libc::REG_RIP as usize] += 1;
    }
    let line = LINE.wait();
    let _ = send(line, Signal::Crashed, signal as u64, &[]);
    let exception = (signal == libc::SIGABRT).then(exception_in_flight).flatten();
    let crash = Crash { exception, line: gpusort_ptx::Site::here().line() };
    let _ = Report { crash: Some(crash), ..Report::default() }.send(line);
    end_at_once(128 + signal)
}

/// The name of its type.
fn exception_in_flight() -> Option<String> {
    /// C++'s `std::type_info`.
    #[repr(C)]
    struct TypeInfo(*const c_void, *const c_char);
    type Current = unsafe extern "C" fn() -> Option<&'static TypeInfo>;
    type Demangle = unsafe extern "C" fn(*const c_char, usize, usize, usize) -> *const c_char;
    // SAFETY: the C++ ABI gives these functions their types. The library is loaded already if anything has thrown.
    unsafe {
        let runtime = libloading::Library::new("libstdc++.so.6").ok()?;
        let mangled = runtime.get::<Current>("__cxa_current_exception_type").ok()?()?.1;
        let name = runtime.get::<Demangle>("__cxa_demangle").ok()?(mangled, 0, 0, 0);
        Some(CStr::from_ptr(if name.is_null() { mangled } else { name }).to_string_lossy().into())
    }
}
