//! Calling a submission's library on the arrays that the parent sends.

use super::job::Outcome;
use super::wire::{Frame, LONGEST_ERROR, Load, Signal};
use crate::judge::{GUARD_BYTES, array_bytes, array_names};
use gpusort_device::emulated_runtime::{SERVICES, Services, progress};
use gpusort_foreign::Entry;
use gpusort_measure::L2_OVERWRITES;
use std::ffi::{CStr, c_char};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const HEARTBEAT: Duration = Duration::from_millis(100);

/// No sort launches more kernels than this; a loop that does is taken for endless.
fn most_launches(len: u64) -> u64 {
    20_000 + 100 * len
}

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

/// Held while sending. It has the count of launches at which the running call stops being alive.
static TURN: Mutex<u64> = Mutex::new(0);

fn send(mut line: &UnixStream, signal: Signal, number: u64, attached: &[&[u8]]) -> io::Result<()> {
    let _turn = TURN.lock();
    line.write_all(bytemuck::bytes_of::<Frame>(&[signal as u64, number]))?;
    attached.iter().try_for_each(|bytes| line.write_all(bytes))
}

fn check(message: Message) -> Outcome<()> {
    // SAFETY: it is null or a static C string.
    let text = unsafe { message.as_ref().map(|text| CStr::from_ptr(text)) };
    text.map_or(Ok(()), |text| Err(text.to_string_lossy().into()))
}

pub fn serve(path: &Path, entry: Entry, l2_bytes: Option<usize>) -> Outcome<()> {
    // A submission that reads standard input must find it empty.
    let line = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let nothing = std::fs::File::open("/dev/null")?;
    // SAFETY: both descriptors are open.
    unsafe { libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO) };
    if l2_bytes.is_none() {
        let line = line.try_clone()?;
        std::thread::Builder::new().spawn(move || beat(&line))?;
    }
    send(&line, Signal::Started, 0, &[])?;
    let served = || -> Outcome<()> {
        // SAFETY: none: this is the student's code, and whatever it does stays in this process.
        unsafe {
            let library = Library::open(path, l2_bytes.is_none())?;
            check((library.wait)())?;
            send(&line, Signal::Ready, 0, &[])?;
            let mut load = Load::default();
            while (&line).read_exact(bytemuck::bytes_of_mut(&mut load)).is_ok() {
                library.run(&line, entry, load[0] as usize, l2_bytes.filter(|_| load[1] != 0))?;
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
    let mut last_blocks = 0;
    loop {
        std::thread::sleep(HEARTBEAT);
        let (launches, blocks) = progress();
        let is_endless = launches > *TURN.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(&mut last_blocks, blocks) != blocks && !is_endless {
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

    /// One run. If `l2_bytes` is given, that cache is overwritten first.
    ///
    /// # Safety
    /// It runs the submission.
    unsafe fn run(
        &self,
        mut line: &UnixStream,
        entry: Entry,
        len: usize,
        l2_bytes: Option<usize>,
    ) -> Outcome<()> {
        let bytes = array_bytes(entry, len);
        // As words, so that host arrays are aligned.
        let mut arrays = vec![vec![0u64; bytes.div_ceil(8)]; array_names(entry).len()];
        let mut arrays: Vec<&mut [u8]> =
            arrays.iter_mut().map(|words| &mut bytemuck::cast_slice_mut(words)[..bytes]).collect();
        arrays.iter_mut().try_for_each(|array| line.read_exact(array))?;
        *TURN.lock().unwrap_or_else(PoisonError::into_inner) =
            progress().0 + most_launches(len as u64);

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
            if let Some(filler_bytes) = l2_bytes.map(|bytes| L2_OVERWRITES * bytes) {
                let filler = allocate(filler_bytes)?;
                check((self.clear)(filler, filler_bytes)).and(check((self.free)(filler)))?;
            }
            let starts =
                if on_device.is_empty() { vec![arrays[0].as_mut_ptr()] } else { on_device.clone() };
            let pointers: Vec<*mut u8> =
                starts.iter().map(|start| start.wrapping_add(GUARD_BYTES)).collect();
            check((self.wait)())?;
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
            send(line, Signal::Done, time.as_nanos() as u64, &[])?;
            for (array, &from) in arrays.iter_mut().zip(&on_device) {
                check((self.copy)(array.as_mut_ptr(), from, bytes))
                    .and(check((self.free)(from)))?;
            }
        }
        Ok(send(line, Signal::Ready, 0, &arrays.iter().map(|array| &**array).collect::<Vec<_>>())?)
    }
}
