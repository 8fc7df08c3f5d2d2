//! What is drawn, and how it is labelled.

use crate::{cell, figures, file, on_gpu, results, texts};
use gpusort_report::{Report, table};
use serde_json::{Value, json};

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
