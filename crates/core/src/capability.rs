//! Whether an algorithm can do what it is asked. Each function refuses with the reason.

use crate::plan::Outline;
use crate::{Error, GpuSort, Result, SortOrder, Task};
use gpusort_device::Properties;

/// What the library's own sorts can do beyond sorting keys and pairs in place. The default is none of it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Capabilities {
    /// It orders floats with [NumPy's ties](crate::Options::with_numpy_ties).
    pub numpy_ties: bool,
    /// It orders floats with [tied zeros](crate::Options::with_tied_zeros).
    pub tied_zeros: bool,
    /// It orders by a comparator. Such a job has an outline and no task.
    pub comparators: bool,
    /// It makes an argsort's positions itself. Otherwise they are filled in beforehand, and it sorts pairs.
    pub positions: bool,
    /// It reads bare keys from another array than the one that they go to. Otherwise they are copied beforehand.
    pub out_of_place: bool,
    /// It reads its number of keys on the device, for an outline that [has only the bound](Outline::is_counted).
    pub counts_on_device: bool,
    /// For an outline with a `top`, whether it finds just those keys. Otherwise it sorts all, and the request cuts.
    pub selects: Option<fn(&Properties, &Outline) -> bool>,
}

/// Refuses an outline that makes no sense, or that `sort` cannot do here.
pub(crate) fn check_outline(sort: &dyn GpuSort, outline: &Outline) -> Result<()> {
    outline.segments.map_or(Ok(()), |segments| segments.check_len(outline.len))?;
    if outline.is_counted() && outline.top.is_some() {
        return Err(Error::Unsupported("a top-k takes no count on the GPU".into()));
    }
    if outline.is_counted() && !sort.capabilities().counts_on_device {
        return unsupported(sort, "takes no count on the GPU; use `radix`");
    }
    if let Some(k) = outline.top.filter(|&k| k > outline.longest()) {
        let place = match (outline.segments, outline.on_device) {
            (None, _) => "the array has",
            (_, None) => "the longest segment has",
            _ => "a segment can have",
        };
        return Err(Error::Invalid(format!(
            "k is {k}, but {place} only {} keys",
            outline.longest()
        )));
    }
    match outline.order {
        SortOrder::BuiltIn(..) => check_task(sort, &outline.task())?,
        SortOrder::Comparator(_) => check_comparator(sort)?,
    }
    outline.segments.map_or(Ok(()), |_| check_segments(sort))
}

/// Refuses a task that makes no sense, or that `sort` cannot do here.
pub fn check_task(sort: &dyn GpuSort, task: &Task) -> Result<()> {
    let (bits, key) = (task.bits(), task.key);
    let has_numpy_ties = task.options.has_numpy_ties(key);
    if !sort.takes_key_type(key) {
        return unsupported(sort, &format!("takes no {key} keys"));
    }
    if !task.orders_whole_keys() {
        if bits.start > bits.end {
            return Err(Error::Invalid(format!(
                "the bits {bits:?} are backwards; give the lower first"
            )));
        }
        if bits.end > key.bits() {
            let width = key.bits();
            return Err(Error::Invalid(format!(
                "{bits:?} is not within the {width} bits of {key}"
            )));
        }
        if has_numpy_ties {
            return Err(Error::Invalid(
                "a range of bits cannot tell a NaN or a zero; drop it, or NumPy's ties".into(),
            ));
        }
        if task.options.nan_last && key.is_float() {
            return Err(Error::Invalid(
                "a range of bits cannot tell a NaN; drop it, or `nan_last`".into(),
            ));
        }
        if !sort.takes_bit_ranges() {
            let reason = "orders whole keys only; a range of bits needs a radix sort";
            return unsupported(sort, reason);
        }
    }
    if task.has_tied_zeros() {
        if has_numpy_ties || task.options.nan_last {
            return Err(Error::Invalid(
                "tied zeros go with neither NumPy's ties nor `nan_last`".into(),
            ));
        }
        if !sort.capabilities().tied_zeros {
            return unsupported(sort, "does not tie the two zeros; use `radix`");
        }
    }
    if has_numpy_ties && !sort.capabilities().numpy_ties {
        return unsupported(sort, "does not have NumPy's ties; use `radix`");
    }
    sort.supports(task)
}

/// Refuses unless `sort` takes segments.
pub fn check_segments(sort: &dyn GpuSort) -> Result<()> {
    if sort.takes_segments() {
        return Ok(());
    }
    unsupported(sort, "sorts whole arrays only; use `segmented`")
}

/// Refuses unless `sort` takes comparators.
pub fn check_comparator(sort: &dyn GpuSort) -> Result<()> {
    if sort.capabilities().comparators {
        return Ok(());
    }
    unsupported(sort, "takes no comparator; use `merge`")
}

fn unsupported(sort: &dyn GpuSort, reason: &str) -> Result<()> {
    Err(Error::Unsupported(format!("{} {reason}", sort.info().name)))
}
