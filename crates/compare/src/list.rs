//! `compare list`.

use crate::output::{Outcome, print};
use anyhow::Result;
use comfy_table::{Table, presets};
use gpusort_core::{Info, Place};
use gpusort_keys::{Distribution, KeyType, ValueType};

pub fn run(known: &[Info], usual: &[String]) -> Result<Outcome> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header([
        "algorithm",
        "default",
        "runs on",
        "stable",
        "work",
        "method",
    ]);
    for sort in known {
        let yes = |is| if is { "yes" } else { "" };
        let place = match sort.place {
            Place::Host => "CPU",
            Place::Gpu => "GPU, with nvcc",
            Place::Kernels => "GPU",
            _ => "GPU or CPU",
        };
        let default = usual.contains(&sort.name);
        table.add_row([
            &sort.name,
            yes(default),
            place,
            yes(sort.stable),
            &sort.growth.to_string(),
            &sort.summary,
        ]);
    }
    print(&format!(
        "{}\n\n`all` leaves out {}.\nkey types: {}\nvalue types: {}\ndistributions: {}\n",
        table.trim_fmt(),
        crate::algorithms::NOT_IN_ALL.join(", "),
        names(KeyType::ALL),
        names(ValueType::ALL),
        names(Distribution::ALL),
    ))?;
    Ok(Outcome::Right)
}

fn names(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
