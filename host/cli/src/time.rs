//! Lengths of time in flags.

use std::time::Duration;

use hive_config::Span;

/// A bare number is milliseconds.
pub fn milliseconds(text: &str) -> Result<u64, String> {
    text.parse().or_else(|_| count(text, Duration::from_millis(1)))
}

/// A bare number is seconds.
pub fn seconds(text: &str) -> Result<u64, String> {
    text.parse().or_else(|_| count(text, Duration::from_secs(1)))
}

/// For a flag in which a bare number means nothing.
pub fn seconds_with_unit(text: &str) -> Result<u32, String> {
    count(text, Duration::from_secs(1))
}

/// Rounds up, since no time at all often means something else, such as not to wait.
fn count<N: TryFrom<u128>>(text: &str, unit: Duration) -> Result<N, String> {
    let count = text.parse::<Span>()?.duration().as_nanos().div_ceil(unit.as_nanos());
    count.try_into().map_err(|_| "that is too long".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_decides_and_a_bare_number_keeps_the_flags_own() {
        let read = ["250", "30s", "5m", "1h30m", "2d", "1.5s", "1us"].map(|text| milliseconds(text).unwrap());
        assert_eq!(read, [250, 30_000, 300_000, 5_400_000, 172_800_000, 1500, 1]);
        assert_eq!(["250", "5m", "1ms"].map(|text| seconds(text).unwrap()), [250, 300, 1]);
        for wrong in ["", "soon", "-5s", "-1", "1:30", "d"] {
            assert!(milliseconds(wrong).unwrap_err().contains("30s, 5m or 2h"), "{wrong}");
        }
        assert!(seconds_with_unit("90").is_err());
        assert_eq!(seconds_with_unit("400000d").unwrap_err(), "that is too long");
    }
}
