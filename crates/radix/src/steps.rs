//! The three steps of a textbook radix pass: [`count`], [`scan`] and [`scatter`].
//!
//! ```no_run
//! use gpusort_core::{Data, Options};
//! use gpusort_device::Device;
//! use gpusort_radix::steps::{self, Digit};
//!
//! let device = Device::gpu(0)?;
//! let stream = device.stream()?;
//! let (mut keys, mut sorted) = (stream.upload_new(&[3u32, 0, 2, 0])?, device.alloc::<u32>(4)?);
//! let (keys, digit) = (Data::keys(keys.slice_mut()), Digit::new(0, 2, Options::default())?);
//!
//! let mut histogram = device.alloc(digit.histogram_len(4))?;
//! let mut totals = device.alloc(steps::scan_totals_len(histogram.slice().len()))?;
//! steps::count(&stream, &keys, digit, histogram.slice_mut())?;
//! steps::scan(&stream, histogram.slice_mut(), totals.slice_mut())?;
//! steps::scatter(&stream, &keys, digit, histogram.slice(), &mut Data::keys(sorted.slice_mut()))?;
//! assert_eq!(stream.download_new(sorted.slice())?, [0, 0, 2, 3]);
//! # Ok::<(), gpusort_core::Error>(())
//! ```

use crate::tuning::{SCAN, TEXTBOOK};
use gpusort_core::{Data, Error, Options, Result, Task};
use gpusort_device::{Program, Slice, SliceMut, Stream};

/// The number of keys that one block counts or scatters.
pub const TILE: usize = TEXTBOOK.len();

/// The widest digit.
pub const MAX_BITS: u32 = 8;

/// Some adjacent bits of each key's code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Digit {
    shift: u32,
    bits: u32,
    options: Options,
}

impl Digit {
    /// The `bits` bits from bit `shift` upwards, of the codes that sort into the order `options`.
    pub fn new(shift: u32, bits: u32, options: Options) -> Result<Self> {
        if !(1..=MAX_BITS).contains(&bits) {
            return Err(Error::Invalid(format!("a digit has 1 to {MAX_BITS} bits, not {bits}")));
        }
        Ok(Self { shift, bits, options })
    }

    /// The length of the histogram of `len` keys: one count for each digit value and tile.
    pub fn histogram_len(&self, len: usize) -> usize {
        len.div_ceil(TILE) << self.bits
    }

    /// Checks what `count` and `scatter` have in common.
    fn task(&self, stream: &Stream, data: &Data, histogram: Slice<u32>) -> Result<Task> {
        let task = data.task(self.options);
        data.check_on(stream.device())?;
        histogram.check_on(stream.device())?;
        check_len(&task)?;
        if self.shift > task.key.bits() - self.bits {
            let Self { shift, bits, .. } = self;
            return Err(Error::Invalid(format!(
                "{bits} bits from bit {shift} are not within a {} key",
                task.key
            )));
        }
        let (given, wanted) = (histogram.len(), self.histogram_len(task.len));
        if given != wanted {
            return Err(Error::Invalid(format!(
                "the histogram has {given} counts, and these keys need {wanted}"
            )));
        }
        Ok(task)
    }
}

/// Queues counting each tile's digits. The count of digit `d` in tile `t` of `tiles` goes to
/// `histogram[d * tiles + t]`.
pub fn count(stream: &Stream, data: &Data, digit: Digit, histogram: SliceMut<u32>) -> Result<()> {
    let task = digit.task(stream, data, histogram.slice())?;
    let module = stream.device().module(&pass_program(&task))?;
    let ([keys, _], order) = (data.columns().addresses(), task.order().kernel_argument());
    // SAFETY: the arguments are the kernel's, and the histogram's length was checked.
    unsafe {
        module.kernel("radix_count")?.launch(
            stream,
            task.len.div_ceil(TILE),
            &[
                &keys,
                &(task.len as u64),
                &order,
                &[digit.shift, digit.bits],
                &histogram.slice().address(),
            ],
        )
    }?;
    Ok(())
}

/// The length of the `totals` that [`scan`] needs for `len` numbers.
pub fn scan_totals_len(len: usize) -> usize {
    match len.div_ceil(SCAN.len()) {
        tiles @ (0 | 1) => tiles,
        tiles => tiles + scan_totals_len(tiles),
    }
}

/// Queues replacing each number by the sum of those before it, wrapping at 2^32. `totals` is
/// working room of at least [`scan_totals_len`] elements.
pub fn scan(stream: &Stream, numbers: SliceMut<u32>, totals: SliceMut<u32>) -> Result<()> {
    let (numbers, room) = (numbers.slice(), totals.slice());
    numbers.check_on(stream.device())?;
    room.check_on(stream.device())?;
    let (len, wanted) = (numbers.len(), scan_totals_len(numbers.len()));
    if room.len() < wanted {
        return Err(Error::Invalid(format!(
            "scanning {len} numbers needs room for {wanted} totals, not {}",
            room.len()
        )));
    }
    let (module, tiles) = (stream.device().module(&scan_program())?, len.div_ceil(SCAN.len()));
    let launch = |name, totals: u64| {
        // SAFETY: both kernels take these arguments, and there is a total for each tile.
        unsafe {
            module.kernel(name)?.launch(
                stream,
                tiles,
                &[&numbers.address(), &(len as u64), &totals],
            )
        }
    };
    let tile_totals = room.address();
    launch("scan_tiles", tile_totals)?;
    if tiles > 1 {
        let (own, above) = totals.split_at(tiles)?;
        scan(stream, own, above)?;
        launch("add_earlier_tiles", tile_totals)?;
    }
    Ok(())
}

/// Queues moving the keys and values of `from` into `to`, in stable order of their digit. `offsets`
/// is their scanned histogram.
pub fn scatter(
    stream: &Stream,
    from: &Data,
    digit: Digit,
    offsets: Slice<u32>,
    to: &mut Data,
) -> Result<()> {
    let (task, target) = (digit.task(stream, from, offsets)?, to.task(digit.options));
    to.check_on(stream.device())?;
    if task != target {
        return Err(Error::Invalid(format!("cannot scatter {task} into a place for {target}")));
    }
    let module = stream.device().module(&pass_program(&task))?;
    let (from, to, order) =
        (from.columns().addresses(), to.columns().addresses(), task.order().kernel_argument());
    // SAFETY: the arguments are the kernel's, their lengths were checked, and it writes within
    // `to` whatever the offsets hold.
    unsafe {
        module.kernel("radix_scatter")?.launch(
            stream,
            task.len.div_ceil(TILE),
            &[
                &from,
                &to,
                &(task.len as u64),
                &order,
                &[digit.shift, digit.bits],
                &offsets.address(),
            ],
        )
    }?;
    Ok(())
}

pub(crate) fn check_len(task: &Task) -> Result<()> {
    if task.len > u32::MAX as usize {
        return Err(Error::Unsupported(
            "the textbook radix sort counts in 32 bits; use `radix` from 2^32 keys on".into(),
        ));
    }
    Ok(())
}

pub(crate) fn pass_program(task: &Task) -> Program {
    task.specialise(TEXTBOOK.shape(Program::built_in("radix/textbook.cu")))
}

pub(crate) fn scan_program() -> Program {
    SCAN.shape(Program::built_in("radix/scan.cu"))
}
