//! Calling a submission's library on the arrays that the parent sends.

use super::interpreted::{Interpreted, most_launches};
use super::job::{Outcome, RunsOn};
use super::program::{self, Invocation};
use super::wire::{LONGEST_ERROR, Load, Mode, Report, Signal, send};
use crate::trial::GUARD_BYTES;
use gpusort_device::emulated_runtime::{SERVICES, Services, launched, progress};
use gpusort_measure::L2_OVERWRITES;
use gpusort_ptx::KernelCounts;
use std::ffi::{CStr, c_char};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const HEARTBEAT: Duration = Duration::from_millis(100);

type Message = *const c_char;

/// Takes the arrays, their sizes in bytes, the number of keys, and the variant. A program's takes `argv` and `argc`
/// in the first and third place.
type Call = unsafe extern "C" fn(*const *mut u8, *const usize, usize, usize);

/// The functions of `kernels/grade/entry.cuh`.
struct Library {
    whole: &'static libloading::Library,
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

pub fn serve(path: &Path, runs_on: RunsOn, invocation: Option<Invocation>) -> Outcome<()> {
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
    invocation.iter().try_for_each(Invocation::prepare)?;
    send(&line, Signal::Started, 0, &[])?;
    let served = || -> Outcome<()> {
        // SAFETY: none: this is the student's code, and whatever it does stays in this process.
        unsafe {
            let library = Library::open(path, runs_on == RunsOn::Emulator)?;
            check((library.wait)())?;
            send(&line, Signal::Ready, 0, &[])?;
            let mut load = Load::default();
            while (&line).read_exact(bytemuck::bytes_of_mut(&mut load)).is_ok() {
                library.run(&line, load, runs_on, interpreted, invocation.as_ref())?;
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
            let library = &*Box::leak(Box::new(libloading::Library::new(path)?));
            if is_emulated {
                library.get::<unsafe extern "C" fn(&'static Services)>("emulator_attach")?(
                    &SERVICES,
                );
            }
            Ok(Self {
                whole: library,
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
        load: Load,
        runs_on: RunsOn,
        interpreted: Option<&'static Interpreted>,
        invocation: Option<&Invocation>,
    ) -> Outcome<()> {
        let mut sizes = vec![0usize; load.arrays as usize];
        line.read_exact(bytemuck::cast_slice_mut(&mut sizes))?;
        // As pairs of words, so that host arrays are aligned as `malloc`'s are.
        let mut arrays = Vec::from_iter(sizes.iter().map(|bytes| vec![0u128; bytes.div_ceil(16)]));
        let mut arrays: Vec<&mut [u8]> = arrays
            .iter_mut()
            .zip(&sizes)
            .map(|(words, &bytes)| &mut bytemuck::cast_slice_mut(words)[..bytes])
            .collect();
        sizes.iter_mut().for_each(|bytes| *bytes -= 2 * GUARD_BYTES);
        arrays.iter_mut().try_for_each(|array| line.read_exact(array))?;
        LAST_LAUNCH.store(progress().0 + most_launches(load.len), Relaxed);

        // SAFETY: each pointer is used with the size that it was allocated with.
        unsafe {
            let allocate = |bytes| {
                let mut pointer = std::ptr::null_mut();
                check((self.allocate)(&mut pointer, bytes)).map(|()| pointer)
            };
            let call: Call = *self.whole.get(format!("gpusort_call_{}", load.part))?;
            let on_device = arrays.iter().filter(|_| load.is_on_host == 0).map(|array| {
                let to = allocate(array.len())?;
                check((self.copy)(to, array.as_ptr(), array.len())).map(|()| to)
            });
            let on_device = on_device.collect::<Outcome<Vec<_>>>()?;
            if let (RunsOn::Gpu { l2_bytes }, true) = (runs_on, load.is(Mode::Measured)) {
                let filler_bytes = L2_OVERWRITES * l2_bytes;
                let filler = allocate(filler_bytes)?;
                check((self.clear)(filler, filler_bytes)).and(check((self.free)(filler)))?;
            }
            let starts = if on_device.is_empty() {
                arrays.iter_mut().map(|array| array.as_mut_ptr()).collect()
            } else {
                on_device.clone()
            };
            let pointers: Vec<*mut u8> =
                starts.iter().map(|start| start.wrapping_add(GUARD_BYTES)).collect();
            check((self.wait)())?;
            interpreted.inspect(|machine| machine.start_run(load, &on_device));
            send(line, Signal::Ready, 0, &[])?;

            line.read_exact(&mut [0])?;
            let (start, earlier) = (Instant::now(), launched());
            let end = move |line: &UnixStream, time: Duration| {
                interpreted.map(|machine| machine.report(None)).transpose()?;
                if runs_on == RunsOn::Emulator {
                    let [launches, threads] =
                        [0, 1].map(|which| launched()[which] - earlier[which]);
                    let counts = (launches > 0).then(|| KernelCounts {
                        launches,
                        threads,
                        ..Default::default()
                    });
                    Report { counts: Vec::from_iter(counts), ..Report::default() }.send(line)?;
                }
                Outcome::Ok(send(line, Signal::Done, time.as_nanos() as u64, &[])?)
            };
            if let Some(invocation) = invocation {
                let (line, words) = (line.try_clone()?, invocation.words());
                program::when_it_ends(move || _ = end(&line, start.elapsed()));
                call(words.as_ptr(), sizes.as_ptr(), words.len() - 1, 0);
                libc::exit(0);
            }
            call(pointers.as_ptr(), sizes.as_ptr(), load.len as usize, load.variant as usize);
            let waited = (self.wait)();
            let time = start.elapsed();

            libc::fflush(std::ptr::null_mut());
            check(waited)?;
            // A launch that CUDA refused did nothing. Whether that matters shows in the output.
            if let Err(error) = check((self.last_error)()) {
                writeln!(io::stderr(), "CUDA's last error: {error}")?;
            }
            end(line, time)?;
            for (array, &from) in arrays.iter_mut().zip(&on_device) {
                check((self.copy)(array.as_mut_ptr(), from, array.len()))
                    .and(check((self.free)(from)))?;
            }
        }
        Ok(send(line, Signal::Ready, 0, &arrays.iter().map(|array| &**array).collect::<Vec<_>>())?)
    }
}
