//! The sum of some requests' tokens and cost.

use hive_runtime::event::Tokens;

pub(crate) const NO_COUNTERS: &str = "its replies are stored without counters";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub requests: u64,
    pub tokens: Tokens,
    /// In US dollars, of the requests whose cost is known.
    pub cost: Option<f64>,
    /// Requests whose cost is not.
    pub unpriced: u64,
}

impl Tally {
    pub(crate) fn count(&mut self, tokens: Tokens, cost: Option<f64>) {
        let cost = cost.filter(|cost| cost.is_finite() && *cost >= 0.0);
        self.add(Tally { requests: 1, tokens, cost, unpriced: cost.is_none().into() });
    }

    pub fn add(&mut self, other: Tally) {
        let (sum, more) = (self.tokens, other.tokens);
        self.tokens = Tokens {
            input: sum.input.saturating_add(more.input),
            cached: sum.cached.saturating_add(more.cached),
            cache_write: sum.cache_write.saturating_add(more.cache_write),
            output: sum.output.saturating_add(more.output),
        };
        self.requests += other.requests;
        self.unpriced += other.unpriced;
        self.cost = self.cost.into_iter().chain(other.cost).reduce(|sum, cost| sum + cost);
    }

    /// All its tokens, of every kind.
    pub fn size(&self) -> u64 {
        let Tokens { input, cached, cache_write, output } = self.tokens;
        [input, cached, cache_write, output].into_iter().fold(0, u64::saturating_add)
    }
}
