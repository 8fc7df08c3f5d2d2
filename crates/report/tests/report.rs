//! Tables and plots of made-up results.

use gpusort_measure::Results;
use gpusort_report::{figures, table};
use serde_json::{Value, json};

fn cell(algorithm: &str, n: usize, ms: f64) -> Value {
    json!({"algorithm": algorithm, "key": "u32", "value": "none", "distribution": "uniform", "n": n, "status": "ok", "samples_ms": [ms]})
}

fn results(cells: Vec<Value>) -> Results {
    let mut algorithms = Vec::new();
    for name in cells.iter().map(|cell| &cell["algorithm"]) {
        let family = if name == "copy" { "floor" } else { "radix" };
        let info = json!({"name": name, "summary": "", "family": family, "place": "kernels", "growth": "linear", "stable": true, "zeros_tie": false});
        if !algorithms.contains(&info) {
            algorithms.push(info);
        }
    }
    let machine = json!({"cpu": "CPU", "threads": 2, "memory_bytes": 1, "os": "", "gpu": null});
    serde_json::from_value(json!({
        "format_version": 1, "command": [], "started_unix": 0, "complete": true, "seed": 1, "budget_seconds": 2.0,
        "machine": machine, "versions": {}, "algorithms": algorithms, "cells": cells,
    }))
    .unwrap()
}

/// The texts of a well-formed SVG.
fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .map(|node| node.text().unwrap().trim().to_owned())
        .collect()
}

#[test]
fn the_table_derives_its_columns_from_the_times() {
    let mut radix = cell("radix", 1 << 20, 0.5);
    (radix["passes"], radix["end_to_end_samples_ms"]) = (json!(4), json!([3.0]));
    let printed = table(&results(vec![
        radix,
        cell("cpu-std", 1 << 20, 9.0),
        cell("cub-radix", 1 << 20, 1.0),
        cell("copy", 1 << 20, 0.1),
    ]));
    let row = |index| {
        printed.lines().nth(index).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        row(1),
        "n algorithm time keys/s time / copy speed vs cub-radix passes a pass with transfers"
    );
    assert_eq!(row(2), "2^20 radix 500 µs 2.10 G 5.00x 2.00x 4 125 µs 3.00 ms");
}

#[test]
fn a_wrong_cell_is_loud_and_never_plotted() {
    let mut wrong = cell("cheat", 1000, 0.001);
    (wrong["status"], wrong["reason"]) = (json!("wrong"), json!("out of order"));
    let results = results(vec![cell("cpu-std", 1000, 1.0), wrong]);
    assert!(table(&results).contains("WRONG: cheat on 1k uniform u32 keys: out of order"));
    assert_eq!(figures(&results).len(), 3);
    for figure in figures(&results) {
        assert!(!figure.svg.contains("cheat") && figure.svg.contains("1 WRONG OR FAILED"));
    }
}

#[test]
fn names_stay_text() {
    let mut hostile = cell("</text><script>&\u{1b}[31m", 1000, 1.0);
    hostile["distribution"] = json!("../<x>");
    let results = results(vec![hostile]);
    let figure = &figures(&results)[0];
    assert!(texts(&figure.svg).contains(&"</text><script>& [31m".into()));
    assert_eq!(figure.name, "time-u32-____x_.svg");
    assert!(!table(&results).contains('\u{1b}'));
}

#[test]
fn every_range_gets_labels_on_both_axes() {
    let ranges: [&[f64]; 6] =
        [&[1.0], &[0.7], &[1.0, 1.0], &[1.01, 1.02], &[0.011, 0.29], &[1e-6, 1e7]];
    for times in ranges {
        let results =
            results(times.iter().zip(16..).map(|(&ms, bits)| cell("a", 1 << bits, ms)).collect());
        let labels = texts(&figures(&results)[0].svg);
        assert!(labels.contains(&"2^16".into()), "{labels:?}");
        assert!(
            labels
                .iter()
                .any(|label| [" ns", " µs", " ms", " s"].iter().any(|unit| label.ends_with(unit))),
            "{labels:?}"
        );
    }
}

#[test]
fn nothing_to_draw_gives_no_plot() {
    assert!(figures(&results(vec![])).is_empty());
    assert!(figures(&results(vec![cell("a", 1000, 0.0), cell("a", 0, 1.0)])).is_empty());
}
