//! Timing the reference sort as a submission is timed: by the host's clock, from an idle device to an
//! idle device, with transfers if the entry point takes host memory.

use super::job::Outcome;
use crate::Assignment;
use crate::clocks::undisturbed_time;
use crate::input::{Case, Input};
use gpusort_core::{Columns, Data, GpuSort, Options, Place, Scratch, Side, Sort};
use gpusort_device::{Buffer, Device};
use gpusort_foreign::Entry;
use gpusort_measure::L2_OVERWRITES;
use std::time::Instant;

/// In seconds.
pub fn time(assignment: &Assignment, sorts: &[Box<dyn GpuSort>]) -> Outcome<f64> {
    let (entry, speed) =
        (assignment.entry, assignment.speed.as_ref().ok_or("speed is not graded")?);
    let sort = sorts
        .iter()
        .find(|sort| sort.info().name == speed.reference)
        .ok_or("there is no such sort")?;
    let device = if sort.info().place == Place::Host { Device::host() } else { Device::gpu(0)? };
    let (stream, key) = (device.stream()?, entry.key());

    let input = Input::generate(
        assignment,
        Case { len: speed.size.0[0], pattern: speed.distribution, seed: crate::fresh_seed() },
    );
    let packed = |column: &[u64]| -> Vec<u8> {
        column.iter().flat_map(|word| word.to_le_bytes().into_iter().take(key.bytes())).collect()
    };
    let columns = [packed(&input.keys), packed(&input.values)];
    let buffers =
        || Outcome::Ok([stream.upload_new(&columns[0])?, stream.upload_new(&columns[1])?]);
    let (mut work, mut spare, mut scratch) = (buffers()?, buffers()?, Scratch::default());
    let mut filler = device.alloc::<u8>(L2_OVERWRITES * device.properties().l2_bytes)?;
    let mut got = columns[0].clone();

    let seconds = undisturbed_time(|| {
        work.iter_mut()
            .zip(&columns)
            .try_for_each(|(buffer, column)| stream.upload(column, buffer.slice_mut()))?;
        stream.fill(filler.slice_mut(), 0)?;
        stream.synchronize()?;
        let start = Instant::now();
        if entry == Entry::U64Host {
            stream.upload(&columns[0], work[0].slice_mut())?;
        }
        let side = sort.sort(
            &stream,
            data(entry, &mut work)?.with_spare(data(entry, &mut spare)?)?,
            Options::default(),
            &mut scratch,
        )?;
        stream.synchronize()?;
        let sorted = start.elapsed();
        stream.download(if side == Side::Input { &work } else { &spare }[0].slice(), &mut got)?;
        Outcome::Ok(if entry == Entry::U64Host { start.elapsed() } else { sorted }.as_secs_f64())
    })?;
    // A peer may order the two zeros either way.
    let unsigned_zeros = |bytes: &[u8]| -> Vec<u32> {
        let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        words.map(|word| if key.is_float() && word << 1 == 0 { 0 } else { word }).collect()
    };
    if unsigned_zeros(&got) != unsigned_zeros(&packed(&input.sorted(key).keys)) {
        return Err("it did not sort its input".into());
    }
    Ok(seconds)
}

fn data(entry: Entry, [keys, values]: &mut [Buffer<u8>; 2]) -> gpusort_core::Result<Data<'_>> {
    let columns =
        Columns::new(keys.slice_mut(), (entry == Entry::Pairs).then(|| values.slice_mut()));
    Data::from_bytes(entry.key(), entry.value(), columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_timed_for_every_entry_point() {
        for &entry in Entry::ALL {
            let mut assignment = Assignment::preset(entry);
            let speed = assignment.speed.as_mut().unwrap();
            (speed.reference, speed.size.0) = ("cpu-radix".into(), vec![3001]);
            assert!(time(&assignment, &[Box::new(gpusort_cpu::CpuRadix)]).unwrap() > 0.0);
        }
    }
}
