//! Rollouts are filed by local date, so a session's id tells which few folders to search.

use std::ops::RangeInclusive;

use hive_sdk::Millis;

const DAY: Millis = 86_400_000;
/// Beyond this, one search of the whole store is cheaper.
const MOST_DAYS: Millis = 64;

/// The folders for that time in any time zone, oldest first. None if they are too many.
pub fn folders(time: &RangeInclusive<Millis>) -> Option<Vec<String>> {
    let (first, last) = ((time.start() / DAY).saturating_sub(1), time.end() / DAY + 1);
    (last.saturating_sub(first) < MOST_DAYS).then(|| (first..=last).map(folder).collect())
}

fn folder(mut day: u64) -> String {
    let is_leap =
        |year: u64| year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    let length = |year, month| match month {
        2 => 28 + u64::from(is_leap(year)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    let (mut year, mut month) = (1970, 1);
    while day >= length(year, month) {
        day -= length(year, month);
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
    format!("sessions/{year}/{month:02}/{:02}", day + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_has_its_day_and_both_neighbours() {
        let around = |day: u64| folders(&(day * DAY..=day * DAY + 5)).unwrap();
        assert_eq!(around(19_782), ["sessions/2024/02/28", "sessions/2024/02/29", "sessions/2024/03/01"]);
        assert_eq!(around(20_819), ["sessions/2026/12/31", "sessions/2027/01/01", "sessions/2027/01/02"]);
        assert_eq!(folders(&(0..=100 * DAY)), None);
    }
}
