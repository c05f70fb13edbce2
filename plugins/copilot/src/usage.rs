//! Older releases store no usage with a request. A reply has only its output, and totals by model come at the exit.
//!
//! After a resume, those totals start again in some releases and run on in others.

use std::{collections::BTreeMap, mem};

use hive_sdk::{Sink, Tokens, by_release};
use serde::{Deserialize, Serialize};

use crate::record::{Data, Metrics};

const NO_TOTALS: &str = "a run of an older release has stored no totals, so only its output is known";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Meter {
    /// The totals are known to run on.
    runs_on: bool,
    /// Some run has stored each request.
    was_itemized: bool,
    /// By model, as of the last exit.
    totals: BTreeMap<String, Total>,
    run: Run,
}

/// From a start or a resume to the exit.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Run {
    is_itemized: bool,
    first_reply: String,
    replies: u64,
    output: u64,
    model: Option<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Total {
    requests: u64,
    tokens: Tokens,
}

impl Meter {
    pub fn new(release: &str) -> Meter {
        let runs_on = !release.is_empty() && *by_release(release, &[([0, 0, 0], false), ([1, 0, 68], true)]);
        Meter { runs_on, ..Meter::default() }
    }

    pub fn note_itemized(&mut self) {
        (self.was_itemized, self.run.is_itemized) = (true, true);
    }

    /// `is_past_last_exit` means that no totals will follow.
    pub fn reply(&mut self, id: &str, reply: &Data, is_past_last_exit: bool, sink: &mut dyn Sink) {
        let run = &mut self.run;
        if run.replies == 0 {
            id.clone_into(&mut run.first_reply);
        }
        run.replies += 1;
        run.output = run.output.saturating_add(reply.output_tokens.unwrap_or(0));
        run.model = reply.model.filled().map(str::to_owned).or(run.model.take());
        if is_past_last_exit {
            run.report_without_totals(sink);
        }
    }

    /// The run before it was killed, unless it had its exit.
    pub fn resume(&mut self, sink: &mut dyn Sink) {
        mem::take(&mut self.run).report_without_totals(sink);
    }

    pub fn exit(&mut self, id: &str, metrics: &BTreeMap<String, Metrics>, sink: &mut dyn Sink) {
        let total = |it: &Metrics| Total { requests: it.requests.count, tokens: it.usage.tokens() };
        let totals = metrics.iter().map(|(model, it)| (model.clone(), total(it))).collect();
        let (mut before, run) = (mem::replace(&mut self.totals, totals), mem::take(&mut self.run));
        if run.is_itemized || (self.was_itemized && run.replies == 0) {
            return;
        }
        if metrics.is_empty() {
            return run.report_without_totals(sink);
        }
        if !self.has_run_on(&before, &run) {
            before.clear();
        }
        for (model, total) in &self.totals {
            let added = total.since(before.get(model).copied().unwrap_or_default());
            if let Some(tokens) = added.filter(|it| *it != Tokens::default()) {
                sink.usage(&format!("{id}:{model}"), Some(model), tokens, None);
            }
        }
    }

    /// Whether the totals include those `before`. The run's own replies tell which reading fits them better.
    fn has_run_on(&self, before: &BTreeMap<String, Total>, run: &Run) -> bool {
        let has_grown = |(model, old): (&String, &Total)| {
            self.totals.get(model).is_some_and(|it| it.since(*old).is_some())
        };
        let (own, measure): (u64, fn(&Total) -> u64) = match run.output {
            0 => (run.replies, |it| it.requests),
            output => (output, |it| it.tokens.output),
        };
        let [then, now] =
            [before, &self.totals].map(|it| it.values().map(measure).fold(0, u64::saturating_add));
        before.iter().all(has_grown)
            && (self.runs_on || now.abs_diff(then.saturating_add(own)) <= now.abs_diff(own))
    }
}

impl Run {
    fn report_without_totals(&self, sink: &mut dyn Sink) {
        if self.is_itemized || self.replies == 0 {
            return;
        }
        if self.output > 0 {
            let tokens = Tokens { output: self.output, ..Tokens::default() };
            sink.usage(&self.first_reply, self.model.as_deref(), tokens, None);
        }
        sink.incomplete(NO_TOTALS);
    }
}

impl Total {
    /// None if a counter went back.
    fn since(self, earlier: Total) -> Option<Tokens> {
        let (now, then) = (self.tokens, earlier.tokens);
        Some(Tokens {
            input: now.input.checked_sub(then.input)?,
            cached: now.cached.checked_sub(then.cached)?,
            cache_write: now.cache_write.checked_sub(then.cache_write)?,
            output: now.output.checked_sub(then.output)?,
        })
    }
}
