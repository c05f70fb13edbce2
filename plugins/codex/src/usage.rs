//! Counts each request once, from records of its own or from running totals.

use hive_sdk::{Tokens, by_release};
use serde::{Deserialize, Serialize};

use crate::record::Totals;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    /// Includes what was read from the cache or written to it.
    input_tokens: u64,
    #[serde(default)]
    cached_input_tokens: u64,
    #[serde(default)]
    cache_write_input_tokens: u64,
    output_tokens: u64,
    /// For the last request, what the context holds. Codex sets it anew after a compaction.
    pub total_tokens: Option<u64>,
}

impl Counters {
    pub fn tokens(self) -> Tokens {
        let (cached, cache_write) = (self.cached_input_tokens, self.cache_write_input_tokens);
        let input = self.input_tokens.saturating_sub(cached).saturating_sub(cache_write);
        Tokens { input, cached, cache_write, output: self.output_tokens }
    }

    /// `None` if the counters started over.
    fn since(self, earlier: Self) -> Option<Self> {
        Some(Self {
            input_tokens: self.input_tokens.checked_sub(earlier.input_tokens)?,
            cached_input_tokens: self.cached_input_tokens.saturating_sub(earlier.cached_input_tokens),
            cache_write_input_tokens: self
                .cache_write_input_tokens
                .saturating_sub(earlier.cache_write_input_tokens),
            output_tokens: self.output_tokens.checked_sub(earlier.output_tokens)?,
            total_tokens: None,
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Meter {
    /// Each request has a record of its own, so the totals only repeat them.
    pub itemized: bool,
    /// The totals start at those of another session.
    continued: bool,
    total: Option<Counters>,
}

impl Meter {
    /// Releases before the one named here count as itemized from their first such record.
    pub fn new(release: Option<&str>, continued: bool) -> Self {
        let itemized = *by_release(release.unwrap_or("0"), &[([0, 0, 0], false), ([0, 177, 3], true)]);
        Self { itemized, continued, total: None }
    }

    /// What running totals add to those before them.
    pub fn advance(&mut self, totals: &Totals) -> Option<Tokens> {
        let total = totals.total_token_usage;
        let added = match self.total.replace(total) {
            Some(earlier) => total.since(earlier).unwrap_or(total),
            None if self.continued => totals.last_token_usage.unwrap_or_default(),
            None => total,
        };
        Some(added.tokens()).filter(|tokens| !self.itemized && *tokens != Tokens::default())
    }
}
