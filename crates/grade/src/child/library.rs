//! Calling a submission's library on the arrays that the parent sends.

use super::interpreted::{Interpreted, most_launches};
use super::job::{Outcome, RunsOn};
use super::wire::{LONGEST_ERROR, Load, Signal, send};
use crate::judge::{GUARD_BYTES, array_bytes, array_names};
use gpusort_device::emulated_runtime::{SERVICES, Services, progress};
use gpusort_foreign::Entry;
use gpusort_measure::L2_OVERWRITES;
use std::ffi::{CStr, c_char};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const HEARTBEAT: Duration = Duration::from_millis(100);

type Message = *const c_char;

/// The functions of `kernels/grade/entry.cuh`.
struct Library {
    call: unsafe extern "C" fn(*const *mut u8, usize),
    allocate: unsafe extern "C" fn(*mut *mut u8, usize) -> Message,
    free: unsafe extern "C" fn(*mut u8) -> Message,
    copy: unsafe extern "C" fn(*mut u8, *const u8, usize) -> Message,
    clear: unsafe extern "C" fn(*mut u8, usize) -> Message,
    wait: unsafe extern "C" fn() -> Message,
    last_error: unsafe extern "C" fn() -> Message,
}

/// The C++ emulator's count of launches at which the running call stops being alive.
static LAST_LAUNCH: AtomicU64 = AtomicU64::new(0);

fn check(message: Message) -> Outcome<()> {
    // SAFETY: it is null or a static C string.
    let text = unsafe { message.as_ref().map(|text| CStr::from_ptr(text)) };
    text.map_or(Ok(()), |text| Err(text.to_string_lossy().into()))
}

pub fn serve(path: &Path, entry: Entry, runs_on: RunsOn) -> Outcome<()> {
    // A submission that reads standard input must find it empty.
    let line = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let nothing = std::fs::File::open("/dev/null")?;
    // SAFETY: both descriptors are open.
    unsafe { libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO) };
    let interpreted = match runs_on {
        RunsOn::Interpreter => Some(Interpreted::attach(path, line.try_clone()?)?),
        _ => None,
    };
    if !matches!(runs_on, RunsOn::Gpu { .. }) {
        let line = line.try_clone()?;
        std::thread::Builder::new().spawn(move || beat(&line))?;
    }
    send(&line, Signal::Started, 0, &[])?;
    let served = || -> Outcome<()> {
        // SAFETY: none: this is the student's code, and whatever it does stays in this process.
        unsafe {
            let library = Library::open(path, runs_on == RunsOn::Emulator)?;
            check((library.wait)())?;
            send(&line, Signal::Ready, 0, &[])?;
            let mut load = Load::default();
            while (&line).read_exact(bytemuck::bytes_of_mut(&mut load)).is_ok() {
                library.run(&line, entry, load, runs_on, interpreted)?;
            }
        }
        Ok(())
    };
    served().or_else(|error| {
        let text = error.to_string().into_bytes();
        let text = &text[..text.len().min(LONGEST_ERROR as usize)];
        Ok(send(&line, Signal::Failed, text.len() as u64, &[text])?)
    })
}

fn beat(line: &UnixStream) -> io::Result<()> {
    let mut earlier = (0, 0);
    loop {
        std::thread::sleep(HEARTBEAT);
        let (launches, blocks) = progress();
        let now = (blocks, gpusort_ptx::progress());
        if std::mem::replace(&mut earlier, now) != now && launches <= LAST_LAUNCH.load(Relaxed) {
            send(line, Signal::Alive, 0, &[])?;
        }
    }
}

impl Library {
    /// # Safety
    /// It runs the library's initialisers.
    unsafe fn open(path: &Path, is_emulated: bool) -> Outcome<Self> {
        // SAFETY: passed on to the caller; our headers give the symbols these types.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(path)?));
            if is_emulated {
                library.get::<unsafe extern "C" fn(&'static Services)>("emulator_attach")?(
                    &SERVICES,
                );
            }
            Ok(Self {
                call: *library.get("gpusort_call")?,
                allocate: *library.get("gpusort_allocate")?,
                free: *library.get("gpusort_free")?,
                copy: *library.get("gpusort_copy")?,
                clear: *library.get("gpusort_clear")?,
                wait: *library.get("gpusort_wait")?,
                last_error: *library.get("gpusort_last_error")?,
            })
        }
    }

    /// One run. Before one that is timed, the GPU's cache is overwritten.
    ///
    /// # Safety
    /// It runs the submission.
    unsafe fn run(
        &self,
        mut line: &UnixStream,
        entry: Entry,
        load: Load,
        runs_on: RunsOn,
        interpreted: Option<&Interpreted>,
    ) -> Outcome<()> {
        let (len, is_measured) = (load[0] as usize, load[1] != 0);
        let bytes = array_bytes(entry, len);
        // As words, so that host arrays are aligned.
        let mut arrays = vec![vec![0u64; bytes.div_ceil(8)]; array_names(entry).len()];
        let mut arrays: Vec<&mut [u8]> =
            arrays.iter_mut().map(|words| &mut bytemuck::cast_slice_mut(words)[..bytes]).collect();
        arrays.iter_mut().try_for_each(|array| line.read_exact(array))?;
        LAST_LAUNCH.store(progress().0 + most_launches(len as u64), Relaxed);

        // SAFETY: each pointer is used with the size that it was allocated with.
        unsafe {
            let allocate = |bytes| {
                let mut pointer = std::ptr::null_mut();
                check((self.allocate)(&mut pointer, bytes)).map(|()| pointer)
            };
            let on_device = arrays.iter().filter(|_| entry != Entry::U64Host);
            let on_device = on_device.map(|array| {
                allocate(bytes)
                    .and_then(|to| check((self.copy)(to, array.as_ptr(), bytes)).map(|()| to))
            });
            let on_device = on_device.collect::<Outcome<Vec<_>>>()?;
            if let (RunsOn::Gpu { l2_bytes }, true) = (runs_on, is_measured) {
                let filler_bytes = L2_OVERWRITES * l2_bytes;
                let filler = allocate(filler_bytes)?;
                check((self.clear)(filler, filler_bytes)).and(check((self.free)(filler)))?;
            }
            let starts =
                if on_device.is_empty() { vec![arrays[0].as_mut_ptr()] } else { on_device.clone() };
            let pointers: Vec<*mut u8> =
                starts.iter().map(|start| start.wrapping_add(GUARD_BYTES)).collect();
            check((self.wait)())?;
            interpreted
                .inspect(|machine| machine.start_run(len as u64, load[2], &on_device, is_measured));
            send(line, Signal::Ready, 0, &[])?;

            line.read_exact(&mut [0])?;
            let start = Instant::now();
            (self.call)(pointers.as_ptr(), len);
            let waited = (self.wait)();
            let time = start.elapsed();

            libc::fflush(std::ptr::null_mut());
            check(waited)?;
            // A launch that CUDA refused did nothing. Whether that matters shows in the output.
            if let Err(error) = check((self.last_error)()) {
                writeln!(io::stderr(), "CUDA's last error: {error}")?;
            }
            interpreted.map(|machine| machine.report(None)).transpose()?;
            send(line, Signal::Done, time.as_nanos() as u64, &[])?;
            for (array, &from) in arrays.iter_mut().zip(&on_device) {
                check((self.copy)(array.as_mut_ptr(), from, bytes))
                    .and(check((self.free)(from)))?;
            }
        }
        Ok(send(line, Signal::Ready, 0, &arrays.iter().map(|array| &**array).collect::<Vec<_>>())?)
    }
}
