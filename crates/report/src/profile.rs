//! A profile as text and as a figure.

use crate::figures::slug;
use crate::plot::{Bar, BarChart, FAINT_INK, Frame, colour};
use crate::{File, units};
use gpusort_measure::{Activity, Kind, Profile, format_size};
use gpusort_page::Table;

const GPU_NOTE: &str = "Each piece of GPU work is timed between two events, which adds a few microseconds to it and keeps kernels from overlapping. Copies are from and to ordinary memory.";

fn title(profile: &Profile) -> String {
    let Profile { sort, task, distribution, .. } = profile;
    let keys = Kind::from(task);
    format!("{} on {} {distribution} {keys}", sort.name, format_size(task.len))
}

/// A sort on the CPU has only the first.
fn sections(profile: &Profile) -> Vec<(&'static str, &[Activity])> {
    let first = if profile.on_host.is_empty() { "The sort" } else { "Kernels and copies" };
    let mut sections =
        vec![(first, &profile.on_device[..]), ("The host's calls", &profile.on_host)];
    sections.retain(|(_, activities)| !activities.is_empty());
    sections
}

fn share(activity: &Activity, all: &[Activity]) -> f64 {
    activity.total_ms / all.iter().map(|other| other.total_ms).sum::<f64>().max(f64::MIN_POSITIVE)
}

fn notes(profile: &Profile) -> Vec<String> {
    let on_gpu = profile.on_host.iter().any(|activity| activity.name == "launching");
    on_gpu.then(|| GPU_NOTE.into()).into_iter().collect()
}

/// For each kernel, copy and kind of host call: its share, total, calls, mean, minimum and maximum.
pub fn profile_table(profile: &Profile) -> String {
    let tables = sections(profile).into_iter().map(|(heading, activities)| {
        let rows = activities.iter().map(|activity| {
            let Activity { calls, total_ms, min_ms, max_ms, .. } = *activity;
            let [total, mean, min, max] =
                [total_ms, total_ms / calls as f64, min_ms, max_ms].map(units::time);
            vec![
                activity.name.clone(),
                units::percent(share(activity, activities)),
                total,
                calls.to_string(),
                mean,
                min,
                max,
            ]
        });
        Table::new(&[heading, "share", "total", "calls", "mean", "min", "max"], 1, rows).text()
    });
    let heading = gpusort_files::escape::printable(&format!(
        "{}: {} runs on {}",
        title(profile),
        profile.runs,
        profile.device
    ));
    [heading].into_iter().chain(tables).chain(notes(profile)).collect::<Vec<_>>().join("\n\n")
        + "\n"
}

/// The same as bars; none if nothing was timed.
pub fn profile_figure(profile: &Profile) -> Option<File> {
    let sections = sections(profile).into_iter().zip([true, false]).map(
        |((heading, activities), on_device)| {
            let bars = activities.iter().map(|activity| {
                let (share, is_kernel) =
                    (share(activity, activities), on_device && !activity.name.starts_with("[copy"));
                Bar {
                    name: activity.name.clone(),
                    colour: if is_kernel { colour(profile.sort.family) } else { FAINT_INK },
                    share,
                    whole: 1.0,
                    figures: format!(
                        "{}, {} a run",
                        units::percent(share),
                        units::time(activity.total_ms / profile.runs as f64)
                    ),
                }
            });
            (heading.into(), bars.collect())
        },
    );
    let frame = Frame {
        title: format!("Where the time goes: {}", title(profile)),
        subtitles: vec![format!("{} · means of {} runs", profile.device, profile.runs)],
        notes: notes(profile),
    };
    let name = format!("profile-{}.svg", slug(&profile.sort.name));
    BarChart { frame, sections: sections.collect() }.figure(name).map(File::from)
}
