//! Why a request failed, and what the status line is told of quota and context.

use hive_sdk::{Cause, Sink};
use serde::Deserialize;

/// How the notice starts that follows a usage limit which Claude Code means to wait out.
pub const WILL_CONTINUE: &str = "Usage limit reached · set to continue automatically";

const FIVE_HOURS: u32 = 5 * 60;
const SEVEN_DAYS: u32 = 7 * 24 * 60;

/// `error` is Claude Code's own name for it.
pub fn cause(error: &str, status: Option<u16>, text: &str) -> Cause {
    match (error, Cause::of(status, text)) {
        ("authentication_failed", _) => Cause::Auth,
        ("billing_error", _) => Cause::UsageLimit,
        // Only a subscriber is told so. With an API key, the limit is one of rate.
        ("rate_limit", _) if text.starts_with("You've hit your") => Cause::UsageLimit,
        ("rate_limit", _) | ("server_error", Cause::Other) => Cause::Overloaded,
        (_, cause) => cause,
    }
}

/// The input of the status line's command.
#[derive(Deserialize)]
pub struct Status {
    context_window: Option<Context>,
    rate_limits: Option<Windows>,
}

#[derive(Deserialize)]
struct Context {
    context_window_size: u64,
    current_usage: Option<crate::record::Usage>,
}

#[derive(Deserialize)]
struct Windows {
    five_hour: Option<Window>,
    seven_day: Option<Window>,
}

#[derive(Deserialize)]
struct Window {
    used_percentage: f64,
    /// In seconds.
    resets_at: Option<u64>,
}

impl Status {
    pub fn report(self, sink: &mut dyn Sink) {
        if let Some(Context { context_window_size, current_usage: Some(usage) }) = self.context_window {
            // As in its own percentage, the last reply does not count.
            let input =
                [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
            sink.context(input.into_iter().flatten().fold(0, u64::saturating_add), context_window_size);
        }
        let Some(Windows { five_hour, seven_day }) = self.rate_limits else { return };
        for (minutes, window) in [(FIVE_HOURS, five_hour), (SEVEN_DAYS, seven_day)] {
            if let Some(Window { used_percentage, resets_at }) = window {
                sink.quota(minutes, used_percentage, resets_at.map(|seconds| seconds.saturating_mul(1000)));
            }
        }
    }
}
