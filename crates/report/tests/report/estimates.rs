//! Estimated times beside measured ones.

use crate::{counted, file, on_gpu, results, texts};
use gpusort_core::{Family, Growth, Info};
use gpusort_measure::{Basis, Estimate, Results, Split};
use gpusort_report::{Report, table};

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
