//! The sum of some requests' tokens and cost.

use hive_catalog::manifest::prices::Date;
use hive_runtime::event::Tokens;

use crate::prices::Cost;

pub(crate) const NO_COUNTERS: &str = "its replies are stored without counters";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub requests: u64,
    pub tokens: Tokens,
    /// In US dollars, of the requests whose cost is known.
    pub cost: Option<f64>,
    /// Requests that used tokens, and whose cost is not.
    pub unpriced: u64,
    /// That of the oldest table which priced a request.
    pub prices_date: Option<Date>,
}

impl Tally {
    pub(crate) fn count(&mut self, tokens: Tokens, cost: Option<Cost>) {
        let unpriced = (cost.is_none() && tokens != Tokens::default()).into();
        let (cost, prices_date) = (cost.map(|it| it.dollars), cost.and_then(|it| it.date));
        self.add(Tally { requests: 1, tokens, cost, unpriced, prices_date });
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
        self.prices_date = self.prices_date.into_iter().chain(other.prices_date).min();
    }

    /// What a person is told beside its cost, if it has one.
    pub fn cost_note(&self) -> Option<String> {
        let date = self.prices_date.map(|date| format!(" Prices: {date}")).unwrap_or_default();
        self.cost.map(|_| format!("A subscriber's cost is what the API would have charged.{date}"))
    }

    /// All its tokens, of every kind.
    pub fn size(&self) -> u64 {
        let Tokens { input, cached, cache_write, output } = self.tokens;
        [input, cached, cache_write, output].into_iter().fold(0, u64::saturating_add)
    }
}
