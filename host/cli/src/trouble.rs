//! A failed turn, a held queue and a context's fill, as they are printed.

use hive_protocol::condition::now_ms;
use hive_protocol::methods::{ContextFill, Trouble};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::output::shorten;

const DETAIL_COLUMNS: usize = 60;

/// Adds `cause`, `detail`, `resumesAt` and `held` to an object.
pub fn added_to(mut object: Value, trouble: &Trouble) -> Value {
    object["cause"] = json!(trouble.cause);
    object["detail"] = json!(trouble.detail);
    object["resumesAt"] = json!(trouble.resumes_at_ms);
    object["held"] = json!(trouble.held);
    object
}

/// The reverse of [`added_to`].
pub fn found_in(object: &Value) -> Trouble {
    Trouble {
        cause: Deserialize::deserialize(&object["cause"]).ok(),
        detail: object["detail"].as_str().map(String::from),
        resumes_at_ms: object["resumesAt"].as_u64(),
        held: object["held"] == true,
    }
}

/// Short enough for a row of a table.
pub fn remark(trouble: &Trouble) -> Option<String> {
    Some(with_words(trouble.in_words(now_ms())?, trouble.detail.as_deref()))
}

pub fn with_words(reason: String, words: Option<&str>) -> String {
    match words {
        Some(words) => format!("{reason}: {}", shorten(words, DETAIL_COLUMNS)),
        None => reason,
    }
}

/// Empty where it is unknown.
pub fn fill(context: Option<ContextFill>) -> String {
    context.map(|fill| format!("{}%", fill.percent())).unwrap_or_default()
}
