//! Tables and plots of made-up results.

use gpusort_core::{Family, Growth, Info};
use gpusort_measure::{Basis, Cell, Diff, Estimate, Results, Shift, Span, Split, Status};
use gpusort_report::{File, Report, diff_table, table};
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
fn a_mean_leaves_out_keys_that_are_already_in_order() {
    let cells = [("uniform", 0.5), ("sorted", 0.01), ("zipf", 0.125), ("equal", 0.01)]
        .into_iter()
        .flat_map(|(name, ms)| [("radix", name, ms), ("cub-radix", name, 1.0)])
        .map(|(algorithm, distribution, ms)| {
            let mut cell = cell(algorithm, 1000, ms);
            cell["distribution"] = json!(distribution);
            cell
        });
    let page = file(&Report::new(&results(cells.collect())), "index.html");
    assert!(
        page.contains("without sorted and equal keys, radix has 4.00 times the speed"),
        "{page}"
    );
}

#[test]
fn one_size_is_drawn_as_bars() {
    let mut quick = cell("quick", 1000, 0.0);
    quick["samples_ms"] = json!([1.0, 2.0, 4.0]);
    let results = results(vec![quick, cell("cpu-std", 1000, 8.0)]);
    let shown = texts(&file(&Report::new(&results), "speedup-u32-uniform.svg"));
    let bars = ["quick", "4.00× (2.67× to 5.33×)", "cpu-std", "1.00×"];
    assert!(shown.windows(4).any(|texts| texts == bars), "{shown:?}");
}

#[test]
fn a_wrong_cell_is_loud_and_never_plotted() {
    let mut wrong = cell("cheat", 1000, 0.001);
    (wrong["status"], wrong["reason"]) = (json!("wrong"), json!("out of order"));
    let results = results(vec![cell("cpu-std", 1000, 1.0), wrong]);
    assert!(table(&results).contains("WRONG: cheat on 1k uniform u32 keys: out of order"));
    assert_eq!(figures(&results).len(), 3);
    for figure in figures(&results) {
        assert!(!figure.text.contains("cheat") && figure.text.contains("1 WRONG OR FAILED"));
    }
}

#[test]
fn names_stay_text() {
    let mut hostile = cell("</text><script>&\u{1b}[31m", 1000, 1.0);
    hostile["distribution"] = json!("../<x>");
    let results = results(vec![hostile]);
    let figure = &figures(&results)[0];
    assert!(texts(&figure.text).contains(&"</text><script>& [31m".into()));
    assert_eq!(figure.name, "time-u32-____x_.svg");
    assert!(!table(&results).contains('\u{1b}'));

    let mut results = results;
    results.command = ["compare", "--input", "it's $(x) <b>.txt"].map(Into::into).into();
    let report = Report::overlay([("[a](b)|<i>".into(), &results), ("\"".into(), &results)]);
    let (page, markdown) = (file(&report, "index.html"), file(&report, "report.md"));
    assert!(["<script", "<i>", "<b>", "<x>", "\u{1b}"].iter().all(|markup| !page.contains(markup)));
    assert!(markdown.contains("\n    compare --input 'it'\\''s $(x) <b>.txt'\n"));
    assert!(["<script", "<i>", "<x>", "[a]"].iter().all(|markup| !markdown.contains(markup)));
}

#[test]
fn every_range_gets_labels_on_both_axes() {
    let ranges: [&[f64]; 5] =
        [&[0.7, 0.7], &[1.0, 1.0], &[1.01, 1.02], &[0.011, 0.29], &[1e-6, 1e7]];
    for times in ranges {
        let results =
            results(times.iter().zip(16..).map(|(&ms, bits)| cell("a", 1 << bits, ms)).collect());
        let labels = texts(&figures(&results)[0].text);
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

#[test]
fn findings_and_growth_follow_the_data() {
    let sizes = || (10..=14).map(|bits| 1usize << bits);
    let linear = |n: usize| n as f64 / 1024.0;
    let cells = sizes().flat_map(|n| {
        let base = if n == 1 << 10 { 1.0 } else { 4.0 };
        [
            on_gpu("radix", n, 2.0, 7.0),
            on_gpu("cub-radix", n, base, 9.0),
            cell("cpu-std", n, linear(n) * linear(n) * 0.75),
        ]
    });
    let results = results(cells.collect());
    let report = Report::new(&results);
    assert_eq!(
        report.findings(),
        [
            "At 2^14 keys, radix is fastest: it takes 2.00 ms, and the next best, cub-radix, takes 2.00 times as long. \
             Over 5 sizes, radix has 1.52 times the speed of cub-radix on average, and 0.500 at worst (2^10 keys). It is the slower on 1 of them.",
            "The best GPU sort beats every CPU sort in this report from 2^11 keys on. Counting transfers, it does so from 2^12 keys on.",
        ]
    );
    let markdown = file(&report, "report.md");
    assert!(markdown.contains("| cpu-std | 192 ms | n^2.00 | n^1.00 |"), "{markdown}");
    assert!(
        texts(&file(&report, "transfers-u32-uniform.svg")).contains(&"2.00 ms + 7.00 ms".into())
    );
    for figure in figures(&results) {
        assert!(markdown.contains(&format!("]({})", figure.name)));
        assert!(file(&report, "index.html").contains(&figure.text));
    }
}

#[test]
fn several_distributions_get_a_heat_map() {
    let zipf = |mut cell: Value| {
        cell["distribution"] = json!("zipf");
        cell
    };
    let mut wrong = zipf(cell("bad", 64, 1.0));
    wrong["status"] = json!("wrong");
    let results = results(vec![
        cell("radix", 64, 1.0),
        cell("cub-radix", 64, 3.0),
        zipf(cell("radix", 64, 8.0)),
        zipf(cell("cub-radix", 64, 2.0)),
        wrong,
    ]);
    let words = texts(&file(&Report::new(&results), "heatmap-u32-64.svg")).join("|");
    assert!(words.contains("uniform|zipf|radix|3.00×|1.00 ms|0.250×|8.00 ms|"), "{words}");
    assert!(words.contains("|WRONG|"), "{words}");
}

#[test]
fn an_overlay_takes_each_speed_up_within_its_own_sweep() {
    let sweep =
        |ours, theirs| results(vec![cell("radix", 64, ours), cell("cub-radix", 64, theirs)]);
    let (old, new) = (sweep(1.0, 2.0), sweep(100.0, 300.0));
    let report = Report::overlay([("a".into(), &old), ("a".into(), &new)]);
    let labels = texts(&file(&report, "speedup-u32-uniform.svg"));
    assert!(labels.contains(&"radix (a 1)".into()) && labels.contains(&"radix (a 2)".into()));
    assert!(
        labels.windows(4).any(|bars| bars == ["radix (a 2)", "3.00×", "radix (a 1)", "2.00×"]),
        "{labels:?}"
    );
}

#[test]
fn a_diff_tells_change_from_noise() {
    let sampled = |n, samples: [f64; 5]| {
        let mut cell = on_gpu("radix", n, 1.0, 1.0);
        cell["samples_ms"] = json!(samples);
        cell
    };
    let steady = |n, ms| sampled(n, [ms; 5]);
    let mut wrong = steady(5, 1.0);
    wrong["status"] = json!("wrong");
    let old = results((1..=6).map(|n| steady(n, 1.0)).collect());
    let scattered = sampled(4, [0.9, 1.0, 1.2, 1.3, 1.4]);
    let mut new = results(vec![
        steady(1, 0.9),
        steady(2, 1.1),
        steady(3, 1.04),
        scattered,
        wrong,
        steady(7, 1.0),
    ]);
    new.seed = 2;
    let diff = Diff::new(&old, &new);
    let alone = diff.changes.iter().filter(|change| change.span == Span::Sort);
    let shifts: Vec<Shift> = alone.map(|change| change.shift).collect();
    use Shift::*;
    assert_eq!(shifts, [Faster, Slower, WithinNoise, TooNoisy, Faulty, OnlyNew, OnlyOld]);
    let printed = diff_table(&diff);
    assert!(
        printed.contains("+10.0%") && printed.contains("differ in seed: 1, then 2"),
        "{printed}"
    );
    assert!(diff.regresses(9.0));

    new.cells.truncate(4);
    let diff = Diff::new(&old, &new);
    assert!(diff.regresses(0.09) && !diff.regresses(0.11));

    // A slowdown past the budget shows as a skipped cell.
    let mut skipped = new.clone();
    (skipped.cells[0].status, new.complete) = (Status::Skipped, false);
    assert!(Diff::new(&old, &skipped).regresses(9.0) && Diff::new(&old, &new).regresses(9.0));
}

#[test]
fn a_diff_sees_a_doubling_through_spikes_and_in_the_transfers() {
    let sweep = |scale: f64, transfers: f64| {
        let mut cell = cell("radix", 64, 0.0);
        let samples = (0..21)
            .map(|index| scale * if index % 3 == 0 { 5.0 } else { 1.0 + f64::from(index) / 100.0 });
        cell["samples_ms"] = samples.collect();
        cell["end_to_end_samples_ms"] = vec![transfers; 21].into();
        results(vec![cell])
    };
    let shifts = |new: Results| {
        Vec::from_iter(Diff::new(&sweep(1.0, 20.0), &new).changes.iter().map(|it| it.shift))
    };
    assert_eq!(shifts(sweep(2.0, 20.0)), [Shift::Slower, Shift::WithinNoise]);
    assert_eq!(shifts(sweep(1.0, 40.0))[1], Shift::Slower);
}

#[test]
fn findings_claim_no_more_than_was_shown() {
    let findings = |cells| Report::new(&results(cells)).findings().join(" ");
    let zipf = |mut cell: Value| {
        cell["distribution"] = json!("zipf");
        cell
    };
    for cells in [
        vec![cell("a", 64, 1.0)],
        vec![cell("a", 64, 1.0), zipf(cell("a", 64, 1.0))],
        vec![cell("a", 64, 1.0), cell("b", 64, 1.1)],
        vec![
            cell("a", 64, 1.0),
            cell("b", 64, 1.1),
            zipf(cell("a", 64, 1.0)),
            zipf(cell("b", 64, 1.1)),
        ],
    ] {
        assert!(!findings(cells).contains("fastest"));
    }
    let mut busy = results(vec![cell("a", 64, 1.0)]);
    busy.busy_share = Some(0.4);
    assert!(Report::new(&busy).findings()[0].contains("other programs took about 40%"));
}

#[test]
fn a_limit_follows_from_the_counts_and_the_copy() {
    const N: usize = 1_000_000;
    // Each takes 1 ms, in which a copy moves 80 bytes a key.
    let sorts = [("a", 300, 8), ("b", 3, 60), ("c", 3, 8)];
    let cells =
        sorts.iter().map(|sort| on_gpu(sort.0, N, 1.0, 1.0)).chain([on_gpu("copy", N, 0.1, 1.0)]);
    let mut results = results(cells.collect());
    results.emulated.extend(sorts.map(|(name, launches, bytes)| counted(name, N, launches, bytes)));
    let page = file(&Report::new(&results), "report.md");
    for row in ["| a | 1.00 ms | launches |", "| b | 1.00 ms | memory |", "| c | 1.00 ms | work |"]
    {
        assert!(page.contains(row), "{page}");
    }
}

#[test]
fn radix_is_called_a_sample_sort_only_where_it_is_one_and_wins() {
    let says_so = |change: &dyn Fn(&mut Value), n, ms| {
        let mut cells = vec![on_gpu("radix", n, ms, 1.0), on_gpu("cub-radix", n, 2.0, 1.0)];
        cells.iter_mut().for_each(change);
        Report::new(&results(cells)).findings().concat().contains("it is a sample sort")
    };
    assert!(says_so(&|_| (), 1 << 20, 1.0));
    assert!(!says_so(&|_| (), 1 << 20, 2.0) && !says_so(&|_| (), 1 << 12, 1.0));
    for (field, value) in [("key", "u16"), ("bits", "0..8"), ("distribution", "sorted")] {
        assert!(!says_so(&|cell| cell[field] = json!(value), 1 << 20, 1.0), "{field}");
    }
}

#[test]
fn launches_are_no_reason_for_a_gap_that_they_cannot_fill() {
    let reasons = |slow_ms| {
        let mut results = results(vec![on_gpu("a", 64, 0.1, 1.0), on_gpu("b", 64, slow_ms, 1.0)]);
        results.emulated = vec![counted("a", 64, 10, 8), counted("b", 64, 50, 8)];
        Report::new(&results).findings().split_off(1)
    };
    assert_eq!(
        reasons(0.2),
        [
            "Why a beats b: at 2^6 keys it is 2.00 times as fast, since it makes fewer launches (10 against 50)."
        ]
    );
    assert!(reasons(9.0).is_empty());
}

#[test]
fn the_page_starts_with_its_plot_and_five_findings_in_plain_words() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/../../reports/h100/default");
    let mut results = Results::load(stored.as_ref()).unwrap();
    (results.cells[0].status, results.cells[0].reason) =
        (Status::Skipped, Some("run `this`".into()));
    let report = Report::new(&results);
    let markdown = file(&report, "report.md");
    let blocks = Vec::from_iter(markdown.split("\n\n").skip(2));
    assert_eq!(
        blocks[..2],
        ["![Time to sort uniform u32 keys](time-u32-uniform.svg)", "## Findings"]
    );
    assert!(blocks[2].lines().count() == 5 && blocks[2].contains("Why radix beats cub-radix"));
    assert!(blocks[3].contains("A warp is") && markdown.matches("A warp is").count() == 1);
    let page = file(&report, "index.html");
    assert!(!page.contains('`') && !page.contains("cell"));

    // The first figure's second drawing fits a phone, and still names every line.
    let narrow = page.split_inclusive("</svg>").nth(1).unwrap().trim_start();
    let document = roxmltree::Document::parse(narrow).unwrap();
    assert!(
        document.root_element().attribute("width").unwrap().parse::<u32>().unwrap() <= 420 - 32
    );
    assert!(results.algorithms.iter().all(|sort| texts(narrow).contains(&sort.name)));
}

/// Three files that were estimated beside two measured sorts. Each part is given for 1,024 keys.
fn with_estimates() -> Results {
    let files =
        [("a.cu", [0.8, 0.2, 0.0]), ("b.cu", [0.1, 0.1, 0.05]), ("<c>.cu", [0.1, 0.08, 0.05])];
    let measured =
        [1024, 2048].map(|n| [on_gpu("radix", n, 4.0, 1.0), on_gpu("cub-radix", n, 8.0, 1.0)]);
    let mut results = results(measured.concat());
    for (name, [launches, memory, instructions]) in files {
        results.algorithms.push(Info::new(name, Family::Other, Growth::Linear, ""));
        results.estimates.extend([1, 2].map(|times| {
            let (memory_ms, instructions_ms) = (memory * times as f64, instructions * times as f64);
            let ms = launches + memory_ms + instructions_ms;
            Estimate {
                algorithm: name.into(),
                key: results.cells[0].key,
                value: results.cells[0].value,
                distribution: "uniform".into(),
                n: 1024 * times,
                estimated_ms: ms,
                low_ms: ms / 1.5,
                high_ms: ms * 1.5,
                gpu: "H100".into(),
                basis: Basis::Interpreted,
                split: Split {
                    launches_ms: launches,
                    memory_ms,
                    instructions_ms,
                    ..Split::default()
                },
            }
        }));
    }
    results.emulated = vec![counted("a.cu", 1024, 300, 8), counted("b.cu", 1024, 30, 20)];
    results
}

#[test]
fn each_step_between_estimates_says_what_changed_and_why_it_paid() {
    let findings = Report::new(&with_estimates()).findings();
    assert_eq!(
        findings[findings.len() - 2..],
        [
            "From a.cu to b.cu: at 2^11 keys the estimate falls from 1.2 ms to 400 µs, which is 3.0 times as fast. \
             By the model, it saves 700 µs on launches and 200 µs on memory. What changed, as counted at 2^10 keys: \
             it makes fewer launches (30 against 300), but it moves more bytes through global memory (20.0 a key against 8.00).",
            "From b.cu to <c>.cu: at 2^11 keys the estimate goes from 400 µs to 360 µs, which is too close to call. \
             By the model, it saves 40 µs on memory.",
        ]
    );
}

#[test]
fn an_estimate_is_always_called_one_and_enters_no_claim_about_measured_speed() {
    let mut results = with_estimates();
    let (mut measured, report) = (results.clone(), Report::new(&results));
    measured.retain(|sort, _| sort.family != Family::Other);
    let (estimated, others): (Vec<_>, Vec<_>) =
        report.findings().into_iter().partition(|it| it.contains(".cu"));
    assert_eq!(others, Report::new(&measured).findings());
    assert!(estimated.len() == 4 && estimated.iter().all(|sentence| sentence.contains("estimate")));
    assert!(
        table(&results).contains("estimated, not measured")
            && !file(&report, "index.html").contains("<c>")
    );
    assert!(!file(&report, "speedup-u32-uniform.svg").contains(".cu"));
    assert!(file(&report, "report.md").contains(
        "\n# Sort comparison\n\n![Time to sort uniform u32 keys on a GPU, with estimates]"
    ));
    for kind in ["estimates", "time", "throughput"] {
        let words = texts(&file(&report, &format!("{kind}-u32-uniform.svg")));
        assert!(words.contains(&"<c>.cu (estimate)".into()) && words.contains(&"radix".into()));
        assert!(words.iter().any(|line| line.starts_with("Dotted: estimated, not measured")));
    }
    assert!(
        texts(&file(&report, "split-u32-uniform.svg"))
            .contains(&"1.2 ms (0.8 to 1.8) for 2^11 keys".into())
    );

    // They need no measured time beside them, and one size makes bars.
    results.retain(|sort, cell| sort.family == Family::Other && cell.n == 1024);
    let bars = texts(&file(&Report::new(&results), "time-u32-uniform.svg"));
    assert!(
        bars.windows(2).any(|bar| bar == ["a.cu (estimate)", "1.00 ms (667 µs to 1.50 ms)"]),
        "{bars:?}"
    );
}

#[test]
fn lines_get_their_own_colours_and_labels_and_bars_share_a_scale() {
    let lines = |count: usize| {
        let cells =
            (0..count).flat_map(|row| [64, 128].map(|n| cell(&format!("row {row}"), n, 1.0)));
        file(&Report::new(&results(cells.collect())), "time-u32-uniform.svg")
    };
    let colours = |svg: &str| {
        let document = roxmltree::Document::parse(svg).unwrap();
        let strokes =
            document.descendants().filter(|node| node.attribute("stroke-width") == Some("2"));
        std::collections::HashSet::<String>::from_iter(
            strokes.filter_map(|node| Some(node.attribute("stroke")?.into())),
        )
        .len()
    };
    assert_eq!([4, 10].map(|count| colours(&lines(count))), [4, 10]);
    let many = lines(20);
    let document = roxmltree::Document::parse(&many).unwrap();
    let names = document.descendants().filter(|node| {
        node.is_element() && node.text().is_some_and(|text| text.trim().starts_with("row "))
    });
    let mut levels: Vec<i32> =
        names.map(|node| node.attribute("y").unwrap().parse().unwrap()).collect();
    levels.sort_unstable();
    assert!(
        levels.len() == 20 && levels.windows(2).all(|pair| pair[1] - pair[0] >= 16),
        "{levels:?}"
    );

    let results = results(vec![on_gpu("a", 64, 1.0, 1.0), on_gpu("b", 64, 3.0, 1.0)]);
    let bars = file(&Report::new(&results), "transfers-u32-uniform.svg");
    let document = roxmltree::Document::parse(&bars).unwrap();
    let widths = document.descendants().filter(|node| node.has_tag_name("rect")).skip(1);
    assert!(widths.map(|node| node.attribute("width").unwrap()).eq(["190", "95", "380", "285"]));
}
