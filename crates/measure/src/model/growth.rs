//! Carrying a trace over to more keys, from the way in which it grew over two doublings.

use gpusort_ptx::{Calls, Demand, KernelTrace, Trace};

/// The trace for `doublings` beyond the last of three, of which each is for twice the keys of the one before.
pub fn grown(traces: [&Trace; 3], doublings: i32) -> Trace {
    let kernel = |last: &KernelTrace| {
        let own = |trace: &Trace| {
            trace.kernels.iter().find(|it| it.name == last.name).map(|it| it.demand)
        };
        let demands = traces.map(|trace| own(trace).unwrap_or_default());
        KernelTrace { demand: demand(demands, doublings), ..last.clone() }
    };
    let calls = |last: &Calls| {
        let is_same = |calls: &&Calls| calls.is_like(last);
        let all = |part: fn(&Calls) -> f64| {
            traces.map(|it| it.calls.iter().find(is_same).map_or(0.0, part))
        };
        let [count, bytes, waits] = [all(|it| it.count), all(|it| it.bytes), all(|it| it.waits)];
        let (bytes, waits) = (sum_over(count, bytes, doublings), events(waits, doublings));
        Calls { count: events(count, doublings), bytes, waits, ..last.clone() }
    };
    let Trace { kernels, calls: all_calls, has_host_arrays } = traces[2];
    Trace {
        kernels: kernels.iter().map(kernel).collect(),
        calls: all_calls.iter().map(calls).collect(),
        has_host_arrays: *has_host_arrays,
    }
}

fn demand(all: [Demand; 3], doublings: i32) -> Demand {
    let launches = all.map(|demand| demand.launches);
    let sums = Demand::combine(all, |sums| sum_over(launches, sums, doublings));
    // Each launch has a longest chain of its own, so one more small launch must not pass for longer chains.
    let chains = Demand::combine(all, |sums| sums_of_each(launches, sums, doublings));
    // A grid's only block may still be filling up with keys. Once it is full, its work grows only as its chain does.
    let longer = chains.longest_cycles / all[2].longest_cycles.max(1.0);
    Demand {
        busiest_slots: longer * all[2].busiest_slots,
        busiest_passes: longer * all[2].busiest_passes,
        // Stores down a table's column part into more lines as the table widens, but only until each lane has its own.
        stored_lines: all[2].stored_lines * sums.l2_sectors / all[2].l2_sectors.max(1.0),
        longest_cycles: chains.longest_cycles,
        longest_near_trips: chains.longest_near_trips,
        longest_far_trips: chains.longest_far_trips,
        ..sums
    }
}

/// Whether a number of launches or calls grows with every doubling. Otherwise it is taken to stay as it is.
fn is_rising([first, second, third]: [f64; 3]) -> bool {
    first < second && second < third
}

/// A number of launches or calls grows as a power of the keys, or as their logarithm or its square.
fn events(counts @ [first, second, third]: [f64; 3], doublings: i32) -> f64 {
    let (step, more) = (third - second, f64::from(doublings));
    match () {
        () if !is_rising(counts) => third,
        () if first >= 4.0 && second >= 1.8 * first && third >= 1.8 * second => {
            amount(counts, doublings)
        }
        () => third + more * step + (step - (second - first)).max(0.0) * more * (more + 1.0) / 2.0,
    }
}

/// Work that some `events` share out among them. Unless they keep getting more, their number has no bearing on it.
fn sum_over(counts: [f64; 3], sums: [f64; 3], doublings: i32) -> f64 {
    if is_rising(counts) || sums == counts || counts[1] == 0.0 {
        return sums_of_each(counts, sums, doublings);
    }
    amount(sums, doublings)
}

/// A count that each of some `events` has grows with their number, and with the amount in each.
fn sums_of_each(counts: [f64; 3], sums: [f64; 3], doublings: i32) -> f64 {
    // With no earlier run to go by, nothing is known of its growth.
    if counts[1] == 0.0 || counts[2] == 0.0 {
        return sums[2];
    }
    let [first, second, third] = [0, 1, 2].map(|at| sums[at] / counts[at]);
    let first =
        if counts[0] == 0.0 { second * second / third.max(f64::MIN_POSITIVE) } else { first };
    events(counts, doublings) * amount([first, second, third], doublings)
}

/// Each doubling adds a multiple of what the last one added: once as much for a logarithm, twice for a linear count and
/// four times for a square. A constant beside any of them does no harm.
fn amount([first, second, third]: [f64; 3], doublings: i32) -> f64 {
    let step = third - second;
    if step <= 0.0 {
        return third;
    }
    let most = (third / second).clamp(2.0, 4.0);
    let factor = if second > first { (step / (second - first)).clamp(1.0, most) } else { most };
    third + (1..=doublings).map(|doubling| step * factor.powi(doubling)).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_laws_are_followed_over_eight_doublings() {
        type Law = fn(f64) -> f64;
        // Each is the launches and a count of each launch, as functions of log n.
        let laws: [(Law, Law); 8] = [
            (|_| 8.0, |log| log.exp2()),
            (|_| 8.0, |log| 5000.0 + log.exp2() / 64.0),
            (|_| 1.0, |log| (2.0 * log).exp2()),
            (|_| 1.0, |log| log * log.exp2()),
            (|log| log, |log| 30.0 * log),
            (|log| log * (log + 1.0) / 2.0, |log| log.exp2()),
            (|log| (log - 14.0) * (log - 13.0) / 2.0, |log| log.exp2()),
            (|log| log.exp2(), |log| log.exp2()),
        ];
        for (number, (launches, each)) in laws.into_iter().enumerate() {
            let logs = [14.0, 15.0, 16.0];
            let got = sum_over(logs.map(launches), logs.map(|log| launches(log) * each(log)), 8);
            let error = got / (launches(24.0) * each(24.0)) - 1.0;
            assert!(error.abs() < 0.12, "law {number} is off by {error}");
        }
    }

    #[test]
    fn one_more_level_of_a_scan_is_no_trend() {
        let runs = [(8.0, 100.0), (8.0, 200.0), (16.0, 400.0)].map(|(launches, slots)| Demand {
            launches,
            slots,
            longest_cycles: 50.0 * launches,
            ..Demand::default()
        });
        let Demand { launches, slots, longest_cycles, .. } = demand(runs, 6);
        assert_eq!([launches, slots, longest_cycles], [16.0, 25_600.0, 800.0]);
    }

    #[test]
    fn a_lone_block_grows_busier_only_if_its_threads_loop() {
        let busiest = |chains: [f64; 3]| {
            let run = |at: usize| Demand {
                launches: 1.0,
                busiest_slots: f64::from(100 << at),
                longest_cycles: chains[at],
                ..Demand::default()
            };
            demand([0, 1, 2].map(run), 6).busiest_slots
        };
        assert_eq!([busiest([50.0; 3]), busiest([50.0, 100.0, 200.0])], [400.0, 25_600.0]);
    }
}
