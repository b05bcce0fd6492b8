//! Times two closures in alternation, so that the machine's noise falls on both alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

pub struct Race {
    filter: String,
}

impl Race {
    pub fn start() -> Self {
        println!("| Path | Time | Baseline | Its time | Speed |\n|---|--:|---|--:|--:|");
        let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
        Self { filter: filter.unwrap_or_default() }
    }

    pub fn wants(&self, path: &str) -> bool {
        path.contains(&self.filter)
    }

    /// Prints the median time of each side, and the median of the rounds' ratios.
    pub fn versus<A, B>(
        &self,
        path: &str,
        mut ours: impl FnMut() -> A,
        baseline: &str,
        mut theirs: impl FnMut() -> B,
    ) {
        if !self.wants(path) {
            return;
        }
        let (our_batch, their_batch) = (batch(&mut ours), batch(&mut theirs));
        let rounds =
            [(); 41].map(|()| (time(&mut ours, our_batch), time(&mut theirs, their_batch)));
        let median = |pick: fn((f64, f64)) -> f64| {
            let mut values = rounds.map(pick);
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        let (ours, theirs) = (show(median(|r| r.0)), show(median(|r| r.1)));
        println!("| {path} | {ours} | {baseline} | {theirs} | {:.2}x |", median(|r| r.1 / r.0));
    }
}

/// How many calls fill a few milliseconds. Finding out warms the caches.
fn batch<T>(call: &mut impl FnMut() -> T) -> u32 {
    let enough = |&calls: &u32| time(call, calls) * f64::from(calls) > 0.003;
    (0..24).map(|power| 1 << power).find(enough).unwrap_or(1 << 24)
}

/// Seconds per call.
#[expect(clippy::disallowed_methods, reason = "a benchmark measures time")]
pub fn time<T>(call: &mut impl FnMut() -> T, calls: u32) -> f64 {
    let start = Instant::now();
    for _ in 0..calls {
        black_box(call());
    }
    start.elapsed().as_secs_f64() / f64::from(calls)
}

fn show(seconds: f64) -> String {
    let time = Duration::from_secs_f64(seconds);
    if seconds < 1e-6 { format!("{time:.0?}") } else { format!("{time:.1?}") }
}
