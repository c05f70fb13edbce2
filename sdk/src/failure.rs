//! Why a turn failed.

use serde::{Deserialize, Serialize};

use crate::Millis;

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

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Self { cause, ..Self::default() }
    }
}
