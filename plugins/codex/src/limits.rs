//! Why a turn failed, and how much of the account's quota is used.

use hive_sdk::{Cause, Millis, Sink, jsonl};
use serde::Deserialize;
use serde_json::Value;

/// Some models have limits of their own, under other ids.
const ACCOUNT: &str = "codex";

#[derive(Default, Deserialize)]
pub struct Limits {
    limit_id: Option<String>,
    primary: Option<Window>,
    secondary: Option<Window>,
}

#[derive(Deserialize)]
struct Window {
    used_percent: f64,
    window_minutes: Option<u32>,
    /// In seconds.
    resets_at: Option<u64>,
}

impl Limits {
    fn windows(&self) -> impl Iterator<Item = (&Window, Option<Millis>)> {
        self.primary
            .iter()
            .chain(&self.secondary)
            .map(|it| (it, it.resets_at.map(|at| at.saturating_mul(1000))))
    }

    pub fn report(&self, sink: &mut dyn Sink) {
        for (window, resets_at) in
            self.windows().filter(|_| self.limit_id.as_ref().is_none_or(|id| id == ACCOUNT))
        {
            if let Some(minutes) = window.window_minutes {
                sink.quota(minutes, window.used_percent, resets_at);
            }
        }
    }

    /// When the last of the windows that are used up resets. The error itself has only the local hour.
    pub fn exhausted_until(&self) -> Option<Millis> {
        self.windows().filter(|(window, _)| window.used_percent >= 100.0).filter_map(|(_, at)| at).max()
    }
}

/// `error` is JSON. Its `codex_error_info` is a name, or an object of one name that holds the status.
pub fn cause(error: &str, words: &str) -> Cause {
    let error: Value = jsonl::parse(error).unwrap_or_default();
    let info = &error["codex_error_info"];
    let status = info.as_object().and_then(|it| it.values().next()?["http_status_code"].as_u64());
    match (info.as_str().unwrap_or_default(), Cause::of(status.and_then(|it| it.try_into().ok()), words)) {
        ("context_window_exceeded", _) => Cause::ContextFull,
        ("rate_limit_exceeded" | "server_overloaded" | "internal_server_error", _) => Cause::Overloaded,
        ("unauthorized", _) => Cause::Auth,
        (name, _) if name.ends_with("_limit_exceeded") => Cause::UsageLimit,
        (_, Cause::Other) if info.is_object() && status.is_none() => Cause::Network,
        (_, cause) => cause,
    }
}
