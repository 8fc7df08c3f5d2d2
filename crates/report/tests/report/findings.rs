//! What the page says of the results.

use crate::{cell, counted, figures, file, on_gpu, results, texts};
use gpusort_measure::{Results, Status};
use gpusort_report::Report;
use serde_json::{Value, json};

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
            "The best GPU sort beats the best CPU sort in this report from 2^11 keys on. Counting transfers, it does so from 2^12 keys on.",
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
fn a_gpu_that_loses_is_said_to() {
    let verdict = |gpu_ms| {
        let results = results(vec![on_gpu("a", 64, gpu_ms, 5.0), cell("b", 64, 3.0)]);
        Report::new(&results).findings().remove(1)
    };
    assert_eq!(verdict(4.0), "Up to 2^6 keys, no GPU sort beats the best CPU sort in this report.");
    assert!(verdict(1.0).ends_with("at 2^6 keys, but never when transfers count."));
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
