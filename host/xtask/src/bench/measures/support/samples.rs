//! Repeated timings of one thing.

use std::time::Duration;

use super::table::Row;

/// In rising order.
#[derive(Default)]
pub struct Samples(Vec<Duration>);

impl Samples {
    pub fn push(&mut self, sample: Duration) {
        self.0.insert(self.0.partition_point(|known| *known < sample), sample);
    }

    /// By nearest rank, so always a time that was measured.
    pub fn percentile(&self, percent: usize) -> Duration {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }

    /// The goal is for the 95th percentile.
    pub fn row(&self, measure: impl Into<String>, goal: Option<Duration>) -> Row {
        let (median, high) = (self.percentile(50), self.percentile(95));
        let row = Row::new(measure, format!("p50 {}, p95 {}", show(median), show(high)));
        match goal {
            Some(goal) => row.goal(format!("p95 under {}", show(goal)), high < goal),
            None => row,
        }
    }
}

pub fn show(time: Duration) -> String {
    match time.as_micros() {
        micros @ ..100 => format!("{micros} µs"),
        100..10_000 => format!("{:.2} ms", time.as_secs_f64() * 1e3),
        _ => format!("{} ms", time.as_millis()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slow_samples_decide_a_goal() {
        let mut samples = Samples::default();
        (1..=40).rev().for_each(|millis| samples.push(Duration::from_millis(millis)));
        assert_eq!([50, 95].map(|percent| samples.percentile(percent).as_millis()), [20, 38]);
        assert!(samples.row("", Some(Duration::from_millis(38))).is_missed());
        assert!(!samples.row("", Some(Duration::from_millis(39))).is_missed());
    }
}
