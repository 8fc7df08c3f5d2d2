//! The table of a sweep, and of the change between two.

use crate::{cell, file, on_gpu, results};
use gpusort_measure::{Diff, Results, Shift, Span, Status};
use gpusort_report::{Report, diff_table, table};
use serde_json::json;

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
