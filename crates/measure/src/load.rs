//! Telling whether other programs are taking the CPU.
//!
//! The system's own load figures count a whole host, where this may be a container with a few of its cores. So every
//! thread spins for a moment between two cells, and notes for how long it was kept from running.

use std::time::{Duration, Instant};

const PROBE_EVERY: Duration = Duration::from_secs(2);
/// Several of a scheduler's time slices.
const PROBE_FOR: Duration = Duration::from_millis(30);
/// A thread that sees the clock jump by more than this was not running.
const LEAST_PAUSE: Duration = Duration::from_micros(200);

/// The probes of one sweep.
#[derive(Default)]
pub struct Load {
    last: Option<Instant>,
    lost_shares: Vec<f64>,
}

impl Load {
    /// Probes again if that is due. Gives the mean share of the CPU that was lost, to two places.
    pub fn probe(&mut self) -> f64 {
        if self.last.is_none_or(|last| last.elapsed() > PROBE_EVERY) {
            self.lost_shares.extend(rayon::broadcast(|_| lost_share()));
            self.last = Some(Instant::now());
        }
        let mean = self.lost_shares.iter().sum::<f64>() / self.lost_shares.len() as f64;
        (100.0 * mean).round() / 100.0
    }
}

fn lost_share() -> f64 {
    let start = Instant::now();
    let (mut now, mut lost) = (start, Duration::ZERO);
    while now - start < PROBE_FOR {
        let before = std::mem::replace(&mut now, Instant::now());
        lost += Some(now - before).filter(|&gap| gap > LEAST_PAUSE).unwrap_or_default();
    }
    lost.div_duration_f64(now - start)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    #[test]
    fn rivals_for_every_core_are_noticed() {
        let is_over = AtomicBool::new(false);
        let share = std::thread::scope(|scope| {
            for _ in 0..4 * rayon::current_num_threads() {
                scope.spawn(|| {
                    while !is_over.load(Relaxed) {
                        std::hint::spin_loop()
                    }
                });
            }
            let shares = (0..5).map(|_| Load::default().probe());
            let most = shares.fold(0.0, f64::max);
            is_over.store(true, Relaxed);
            most
        });
        assert!(share > 0.3, "{share}");
    }
}
