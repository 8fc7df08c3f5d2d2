//! Reports of made-up results. This file makes the results and reads the output.

mod estimates;
mod findings;
mod plots;
mod tables;

use gpusort_measure::{Cell, Results};
use gpusort_report::{File, Report};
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

fn figures(results: &Results) -> Vec<File> {
    Report::new(results).files().into_iter().filter(|file| file.name.ends_with(".svg")).collect()
}

fn file(report: &Report, name: &str) -> String {
    report.files().into_iter().find(|file| file.name == name).expect(name).text
}

/// A GPU's cell, whose transfers take this long.
fn on_gpu(algorithm: &str, n: usize, ms: f64, transfers: f64) -> Value {
    let mut cell = cell(algorithm, n, ms);
    cell["end_to_end_samples_ms"] = json!([ms + transfers]);
    cell
}

/// An emulated run that makes these launches, and moves so many bytes a key.
fn counted(algorithm: &str, n: usize, launches: usize, bytes: usize) -> Cell {
    let mut cell = cell(algorithm, n, 0.0);
    cell["counts"] = json!({"launches": launches, "global_bytes": bytes * n, "instructions": n, "shared_wavefronts": 0, "barriers": 0});
    serde_json::from_value(cell).unwrap()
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
