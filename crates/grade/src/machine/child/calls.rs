//! Calling a submission on the arrays that the parent sends.

use super::interpreted::{Interpreted, host_seconds};
use super::job::{Kernels, Outcome};
use super::library::Library;
use super::wire::{LONGEST_ERROR, Load, Mode, Report, Signal, send};
use super::{crash, program};
use crate::cases::{GUARD_BYTES, Invocation};
use gpusort_measure::L2_OVERWRITES;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

struct Server {
    line: UnixStream,
    /// None on a GPU.
    interpreted: Option<&'static Interpreted>,
    kernels: Kernels,
    invocation: Option<Invocation>,
}

pub fn serve(path: &Path, kernels: Kernels, invocation: Option<Invocation>) -> Outcome<()> {
    // A submission that reads standard input must find it empty.
    let line = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let nothing = std::fs::File::open("/dev/null")?;
    // SAFETY: both descriptors are open.
    unsafe { libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO) };
    crash::report_to(line.try_clone()?);
    program::watch_for_exit();
    let mut interpreted = None;
    if let Kernels::Interpreted { seed } = kernels {
        // After a fault a GPU does no more work, so the run is over whatever the host code does next.
        let own =
            *interpreted.insert(Interpreted::attach(path, line.try_clone()?, seed, |_| false)?);
        own.start_loading();
        std::thread::Builder::new().spawn(|| own.send_host_time())?;
        // A check of CUDA's errors often calls `exit`, and the interpreter knows what it found.
        program::when_it_ends(|| _ = own.report(None));
    }
    invocation.iter().try_for_each(program::prepare)?;
    send(&line, Signal::Started, 0, &[])?;
    let server = Server { line, interpreted, kernels, invocation };
    server.serve(path).or_else(|error| {
        let text = error.to_string().into_bytes();
        let text = &text[..text.len().min(LONGEST_ERROR as usize)];
        Ok(send(&server.line, Signal::Failed, text.len() as u64, &[text])?)
    })
}

impl Server {
    fn serve(&self, path: &Path) -> Outcome<()> {
        // SAFETY: none: this is the student's code, and whatever it does stays in this process.
        let library = unsafe { Library::open(path) }?;
        library.wait()?;
        send(&self.line, Signal::Ready, 0, &[])?;
        let mut load = Load::default();
        while (&self.line).read_exact(bytemuck::bytes_of_mut(&mut load)).is_ok() {
            self.run(&library, load)?;
        }
        Ok(())
    }

    fn run(&self, library: &Library, load: Load) -> Outcome<()> {
        let (mut line, interpreted) = (&self.line, self.interpreted);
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

        let call = library.call(load.part as usize)?;
        let copies = arrays.iter().enumerate().map(|(index, array)| {
            (load.on_host >> index & 1 == 0).then(|| library.upload(array)).transpose()
        });
        let on_device = copies.collect::<Outcome<Vec<_>>>()?;
        if let (Kernels::OnGpu { l2_bytes }, true) = (self.kernels, load.is(Mode::Measured)) {
            library.overwrite_caches(L2_OVERWRITES * l2_bytes)?;
        }
        let pointers = Vec::from_iter(
            arrays
                .iter_mut()
                .zip(&on_device)
                .map(|(array, copy)| copy.unwrap_or(array.as_mut_ptr()).wrapping_add(GUARD_BYTES)),
        );
        library.wait()?;
        interpreted.inspect(|it| it.start_run(load, on_device.iter().flatten().copied()));
        send(line, Signal::Ready, 0, &[])?;

        line.read_exact(&mut [0])?;
        let on_host = || interpreted.map_or(0.0, |_| host_seconds(libc::CLOCK_THREAD_CPUTIME_ID));
        let (host_start, start) = (on_host(), Instant::now());
        let end = move |line: &UnixStream, time: Duration, host_seconds: f64| {
            let report = interpreted.map(|it| Report { host_seconds, ..it.take_report() });
            report.map(|it| it.send(line)).transpose()?;
            Outcome::Ok(send(line, Signal::Done, time.as_nanos() as u64, &[])?)
        };
        if let Some(invocation) = &self.invocation {
            let (line, words) = (line.try_clone()?, program::argv("./sort", &invocation.arguments));
            program::when_it_ends(move || _ = end(&line, start.elapsed(), 0.0));
            // SAFETY: these are a program's arguments.
            unsafe { library.enter(call, &words, &sizes, words.len() - 1, 0) };
            return Err("the program returned to the grader".into());
        }
        // SAFETY: these are the arrays that the part takes, with their sizes.
        unsafe { library.enter(call, &pointers, &sizes, load.len as usize, load.variant as usize) };
        let waited = library.wait();
        let (time, host_end) = (start.elapsed(), on_host());

        // SAFETY: null stands for every stream.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        waited?;
        // A launch that CUDA refused did nothing. Whether that matters shows in the output.
        if let (Err(error), None) = (library.last_error(), interpreted) {
            writeln!(io::stderr(), "CUDA's last error: {error}")?;
        }
        end(line, time, host_end - host_start)?;
        for (array, copy) in arrays.iter_mut().zip(on_device) {
            // SAFETY: it is this array's copy.
            copy.map_or(Ok(()), |copy| unsafe { library.download(copy, array) })?;
        }
        Ok(send(line, Signal::Ready, 0, &arrays.iter().map(|array| &**array).collect::<Vec<_>>())?)
    }
}
