//! Why a turn failed.

use serde::{Deserialize, Serialize};

use crate::{Millis, jsonl};

const TOO_LONG: &[&str] = &[
    "context length",
    "context_length",
    "context window",
    "prompt is too long",
    "maximum prompt length",
    "input token count",
    "prompt token count",
];
const USED_UP: &[&str] = &["usage limit", "usage_limit", "credit balance", "insufficient balance"];
const BY_THE_MINUTE: &[&str] = &["per min", "perminute"];
const BUSY: &[&str] = &["overloaded", "rate limit", "high demand", "at capacity"];
const REFUSED: &[&str] = &["api key", "unauthorized", "authentication"];
const UNREACHED: &[&str] =
    &["connect", "econn", "enotfound", "fetch failed", "network", "socket", "timed out", "timeout"];

/// What ended a turn that failed. The host decides by it whether and when the work goes on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The account's quota or credit is used up.
    UsageLimit,
    /// The service is busy or failing, or limits the rate of requests for a moment.
    Overloaded,
    /// The login or the key is refused.
    Auth,
    /// The conversation is too long for the model.
    ContextFull,
    /// The service was not reached, or the connection broke.
    Network,
    /// Anything else.
    #[default]
    Other,
}

/// What is known of a failure, besides the agent's words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// Why it failed.
    pub cause: Cause,
    /// When a usage limit ends.
    pub resets_at: Option<Millis>,
    /// Whether the agent will then continue the turn by itself.
    pub goes_on: bool,
}

impl Cause {
    /// For an agent that passes on a service's error. Without `status`, it is looked for in the text.
    ///
    /// ```
    /// use hive_sdk::Cause;
    ///
    /// assert_eq!(Cause::of(Some(429), "You exceeded your current quota"), Cause::UsageLimit);
    /// assert_eq!(Cause::of(None, "429 Quota exceeded for requests per minute"), Cause::Overloaded);
    /// assert_eq!(Cause::of(Some(400), "The field `timeout` is not known"), Cause::Other);
    /// ```
    pub fn of(status: Option<u16>, text: &str) -> Self {
        let text = text.to_ascii_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        match status.or_else(|| status_in(&text)) {
            _ if says(TOO_LONG) => Self::ContextFull,
            _ if says(USED_UP) => Self::UsageLimit,
            Some(401 | 403) => Self::Auth,
            Some(402) => Self::UsageLimit,
            _ if says(BY_THE_MINUTE) => Self::Overloaded,
            _ if says(&["quota"]) => Self::UsageLimit,
            Some(429 | 500..=599) => Self::Overloaded,
            Some(408) => Self::Network,
            _ if says(REFUSED) => Self::Auth,
            None if says(BUSY) => Self::Overloaded,
            None if says(UNREACHED) => Self::Network,
            _ => Self::Other,
        }
    }
}

/// An HTTP status stands at the start, or after a label.
fn status_in(text: &str) -> Option<u16> {
    let labelled = ["api error:", "\"code\":", "status"].map(|label| Some(text.split_once(label)?.1));
    [text].into_iter().chain(labelled.into_iter().flatten()).find_map(|rest| {
        let number = rest.trim_start_matches([' ', ':']).split(|it: char| !it.is_ascii_digit()).next()?;
        number.parse().ok().filter(|status| (400..600).contains(status))
    })
}

/// The message of an error that holds a service's JSON, or else all of it.
///
/// ```
/// assert_eq!(hive_sdk::error_words(r#"503: {"error": {"message": "Busy."}}"#), "Busy.");
/// assert_eq!(hive_sdk::error_words("No answer."), "No answer.");
/// ```
pub fn error_words(text: &str) -> String {
    let message = text.split_once("\"message\":").and_then(|(_, rest)| jsonl::parse_start(rest).ok());
    message.map_or_else(|| text.to_owned(), |message: String| error_words(&message))
}

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Self { cause, ..Self::default() }
    }
}
