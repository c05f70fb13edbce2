//! What a model's service would say: its errors, its usage limit and how much of that is used.

use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

const WINDOW_MINUTES: u64 = 300;
const USED_PERCENT: u32 = 42;
const CONTEXT_SIZE: usize = 10_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Error {
    cause: String,
    pub message: String,
    resets_at: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Gauges {
    window_minutes: u64,
    used_percent: u32,
    resets_at: u64,
    context_used: usize,
    context_size: usize,
}

impl Error {
    /// What `fail: CAUSE` asks for.
    pub fn named(cause: &str) -> Self {
        let (cause, message) = match cause.split_whitespace().next().unwrap_or_default() {
            cause @ "usage_limit" => (cause, "the usage limit is reached"),
            cause @ "overloaded" => (cause, "the model is overloaded"),
            cause @ "auth" => (cause, "the login has expired"),
            cause @ "context_full" => (cause, "the conversation is too long"),
            cause @ "network" => (cause, "the connection was lost"),
            _ => ("other", "the model refused the request"),
        };
        Self { cause: cause.into(), message: message.into(), resets_at: None }
    }

    /// The usage limit, while the file `limit` holds a Unix time in seconds that lies ahead.
    pub fn limit(home: &Path) -> Option<Self> {
        let seconds: u64 = std::fs::read_to_string(home.join("limit")).ok()?.trim().parse().ok()?;
        let resets_at = seconds.checked_mul(1000).filter(|at| *at > now())?;
        Some(Self { resets_at: Some(resets_at), ..Self::named("usage_limit") })
    }
}

impl Gauges {
    pub fn with_context(tokens: usize) -> Self {
        Self {
            window_minutes: WINDOW_MINUTES,
            used_percent: USED_PERCENT,
            resets_at: (now() / 60_000 + WINDOW_MINUTES) * 60_000,
            context_used: tokens.min(CONTEXT_SIZE),
            context_size: CONTEXT_SIZE,
        }
    }
}

/// In Unix milliseconds.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64)
}
