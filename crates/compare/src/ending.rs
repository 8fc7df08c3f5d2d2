//! Ending cleanly, at an interrupt or when memory runs out.

use gpusort_files::leftovers::clear_away;
use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::Once;

/// Has Ctrl-C and `kill` clear away half-written files, working folders and child processes first.
#[cfg(unix)]
pub fn watch_for_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let (sender, started) = std::sync::mpsc::channel();
    // If either step fails, a signal ends the program at once, as usual.
    let _ = std::thread::Builder::new().spawn(move || {
        let signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]);
        let _ = sender.send(());
        if let Some(signal) = signals.ok().and_then(|mut signals| signals.forever().next()) {
            clear_away();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    let _ = started.recv();
}

/// The system's allocator, but where Rust would abort for lack of memory, the program ends with an error.
#[doc(hidden)]
pub struct Allocator;

fn granted(memory: *mut u8, bytes: usize) -> *mut u8 {
    static ENDING: Once = Once::new();
    if memory.is_null() && !gpusort_device::Refusable::is_active() {
        // If what follows finds no memory either, it aborts.
        let _refusable = gpusort_device::Refusable::begin();
        ENDING.call_once(|| {
            let mib = bytes.div_ceil(1 << 20);
            let _ = writeln!(
                std::io::stderr(),
                "error: out of host memory: {mib} MiB more could not be had"
            );
            clear_away();
            std::process::exit(2)
        });
    }
    memory
}

// SAFETY: each method passes its arguments on to the system's allocator, and returns what that gives.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on to the caller.
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on to the caller.
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: passed on to the caller.
        granted(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(memory, layout) }
    }
}
