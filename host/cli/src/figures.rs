//! Counters and cost as they are printed. What is missing is never a zero.

use hive_agents::usage::Tally;
use serde_json::{Value, json};

pub fn to_json(tally: &Tally, has_gaps: bool) -> Value {
    let known = |count: u64| (tally.requests > 0 || !has_gaps).then_some(count);
    json!({
        "input": known(tally.tokens.input),
        "cached": known(tally.tokens.cached),
        "cache_write": known(tally.tokens.cache_write),
        "output": known(tally.tokens.output),
        "requests": known(tally.requests),
        "partial": has_gaps,
        "cost": tally.cost.map(|dollars| (dollars * 1e9).round() / 1e9),
        "cost_partial": is_cost_partial(tally, has_gaps),
    })
}

/// Input, cached, written to cache, output and cost. A `+` marks a figure that leaves something out.
pub fn cells(tally: &Tally, has_gaps: bool) -> [String; 5] {
    let count = |tokens: u64| count(tokens, tally, has_gaps);
    let cost = tally.cost.map_or_else(
        || "-".to_owned(),
        |dollars| {
            let digits = if dollars > 0.0 && dollars < 0.01 { 4 } else { 2 };
            format!("${dollars:.digits$}{}", mark(is_cost_partial(tally, has_gaps)))
        },
    );
    let tokens = tally.tokens;
    [count(tokens.input), count(tokens.cached), count(tokens.cache_write), count(tokens.output), cost]
}

/// One of `tally`'s counts of tokens.
pub fn count(tokens: u64, tally: &Tally, has_gaps: bool) -> String {
    match tally.requests == 0 && has_gaps {
        true => "missing".to_owned(),
        false => format!("{}{}", indicatif::HumanCount(tokens), mark(has_gaps)),
    }
}

pub fn is_cost_partial(tally: &Tally, has_gaps: bool) -> bool {
    tally.cost.is_some() && (has_gaps || tally.unpriced > 0)
}

fn mark(is_partial: bool) -> &'static str {
    if is_partial { "+" } else { "" }
}
