//! A length of time as people write it.

use std::str::FromStr;
use std::time::Duration;

use jiff::SpanRelativeTo;
use serde::{Deserialize, Deserializer, Serialize, de};

const EXAMPLES: &str = "a time with its unit, such as 30s, 5m or 2h";

/// Such as `30s`, `1h30m` or `2d`. It is written back as it was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Span {
    text: String,
    #[serde(skip)]
    duration: Duration,
}

impl Span {
    pub fn duration(&self) -> Duration {
        self.duration
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Span, String> {
        let words = text.trim().to_lowercase();
        // The library would take `1:30` for hours and minutes, where a person may mean minutes and seconds.
        let parsed = words.parse::<jiff::Span>().ok().filter(|_| !words.contains(':'));
        let parsed = parsed.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
        let duration = parsed.and_then(|it| it.try_into().ok()).ok_or(format!("expected {EXAMPLES}"))?;
        Ok(Span { text: text.to_owned(), duration })
    }
}

impl<'de> Deserialize<'de> for Span {
    /// No setting has a use for no time at all.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Span, D::Error> {
        let span = String::deserialize(deserializer).ok().and_then(|text| text.parse::<Span>().ok());
        span.filter(|it| !it.duration.is_zero())
            .ok_or_else(|| de::Error::custom(format!("expected {EXAMPLES}")))
    }
}

/// A [`Span`], or a bare number of seconds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected seconds, or a time such as 30s")]
pub enum Seconds {
    Bare(u64),
    Span(Span),
}

impl Seconds {
    pub fn whole(&self) -> u64 {
        match self {
            Seconds::Bare(seconds) => *seconds,
            Seconds::Span(span) => span.duration.as_secs(),
        }
    }
}
