//! When a trigger falls due. It reads no clock: times are arguments, in seconds since 1970.

use hive_protocol::methods::{AutomationPolicy, Misfire, Trigger};
use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

/// Limit on tasks and schedules: seconds of the shortest interval. A shorter one is refused.
pub const MIN_INTERVAL_S: u32 = 60;
/// A run that starts no later than this was not missed.
pub const PUNCTUAL_S: i64 = 60;
/// The start of the year 9000.
const LATEST: i64 = 221_845_392_000;

pub enum Schedule {
    Once(i64),
    Interval { every: i64, anchor: i64 },
    Calendar { zone: TimeZone, weekdays: Vec<u8>, time: Time },
}

pub fn check_time(time: i64) -> Result<i64, String> {
    Some(time)
        .filter(|time| (0..LATEST).contains(time))
        .ok_or_else(|| format!("{time} is not a time in seconds since 1970"))
}

impl Schedule {
    /// An interval without an anchor counts from `now`.
    pub fn of(trigger: &Trigger, now: i64) -> Result<Schedule, String> {
        let calendar = |name: &str, weekdays: Vec<u8>, second: u32| {
            let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
            let zone =
                zone.ok_or_else(|| format!("{name:?} is no time zone; give one such as Europe/Berlin"))?;
            if weekdays.is_empty() || weekdays.len() > 7 || weekdays.iter().any(|day| !(1..=7).contains(day))
            {
                return Err("`weekdays` holds one to seven numbers from 1 (Monday) to 7".to_owned());
            }
            let time = Time::midnight().checked_add(i64::from(second).seconds());
            Ok(Schedule::Calendar {
                zone,
                weekdays,
                time: time.map_err(|_| "`second_of_day` is below 86400")?,
            })
        };
        match trigger {
            Trigger::Once { at_utc } => check_time(*at_utc).map(Schedule::Once),
            Trigger::Interval { every_seconds: ..MIN_INTERVAL_S, .. } => {
                Err(format!("an interval is {MIN_INTERVAL_S} seconds or more"))
            }
            Trigger::Interval { every_seconds, anchor_utc } => Ok(Schedule::Interval {
                every: (*every_seconds).into(),
                anchor: check_time(anchor_utc.unwrap_or(now))?,
            }),
            Trigger::Daily { timezone, second_of_day } => {
                calendar(timezone, (1..=7).collect(), *second_of_day)
            }
            Trigger::Weekly { timezone, weekdays, second_of_day } => {
                calendar(timezone, weekdays.clone(), *second_of_day)
            }
        }
    }

    pub fn next_after(&self, time: i64) -> Option<i64> {
        self.around(time).into_iter().find(|due| *due > time)
    }

    pub fn latest_by(&self, time: i64) -> Option<i64> {
        self.around(time).into_iter().rfind(|due| *due <= time)
    }

    /// Some of its times in order, among them the nearest on either side.
    fn around(&self, moment: i64) -> Vec<i64> {
        match self {
            Schedule::Once(at) => vec![*at],
            Schedule::Interval { every, anchor } => {
                let last = anchor + (moment - anchor).max(0) / every * every;
                vec![last, last + every]
            }
            Schedule::Calendar { zone, weekdays, time } => {
                let Ok(moment) = Timestamp::from_second(moment) else { return Vec::new() };
                let today = zone.to_datetime(moment).date();
                (-8..=8_i32)
                    .filter_map(|offset| today.checked_add(offset.days()).ok())
                    .filter(|day| weekdays.contains(&day.weekday().to_monday_one_offset().cast_unsigned()))
                    // A time that is skipped moves on by the length of the gap; of a repeated one, the first counts.
                    .filter_map(|day| zone.to_ambiguous_timestamp(day.to_datetime(*time)).compatible().ok())
                    .map(Timestamp::as_second)
                    .collect()
            }
        }
    }
}

pub fn still_runs(policy: &AutomationPolicy, due: i64, now: i64) -> bool {
    let late = now - due;
    late <= PUNCTUAL_S
        || (policy.misfire == Misfire::RunLatest && late <= policy.misfire_grace_seconds.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> i64 {
        format!("{text}:00Z").parse::<Timestamp>().unwrap().as_second()
    }

    fn in_new_york(weekdays: &[u8], hour: i8) -> Schedule {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        Schedule::Calendar { zone, weekdays: weekdays.to_vec(), time: jiff::civil::time(hour, 30, 0, 0) }
    }

    #[track_caller]
    fn check(schedule: &Schedule, times: &[&str]) {
        for pair in times.windows(2) {
            let (earlier, later) = (at(pair[0]), at(pair[1]));
            assert_eq!(schedule.next_after(earlier), Some(later), "after {}", pair[0]);
            assert_eq!(schedule.next_after(later - 1), Some(later));
            assert_eq!(schedule.latest_by(later - 1), Some(earlier));
            assert_eq!(schedule.latest_by(later), Some(later));
        }
    }

    #[test]
    fn a_skipped_or_repeated_hour_runs_once() {
        let all = [1, 2, 3, 4, 5, 6, 7];
        check(&in_new_york(&all, 2), &["2026-03-07T07:30", "2026-03-08T07:30", "2026-03-09T06:30"]);
        check(&in_new_york(&all, 1), &["2026-10-31T05:30", "2026-11-01T05:30", "2026-11-02T06:30"]);
    }

    #[test]
    fn weekdays_are_those_of_the_zone() {
        check(&in_new_york(&[5, 1], 23), &["2026-12-26T04:30", "2026-12-29T04:30", "2027-01-02T04:30"]);
        check(&in_new_york(&[7], 9), &["2026-03-01T14:30", "2026-03-08T13:30"]);
    }

    #[test]
    fn an_interval_keeps_its_phase_over_any_gap() {
        let schedule = Schedule::Interval { every: 60, anchor: 1000 };
        assert_eq!((schedule.latest_by(5), schedule.next_after(5)), (None, Some(1000)));
        assert_eq!(
            (schedule.latest_by(6_001_059), schedule.next_after(6_001_059)),
            (Some(6_001_000), Some(6_001_060))
        );
        assert_eq!((Schedule::Once(9).next_after(8), Schedule::Once(9).next_after(9)), (Some(9), None));
    }

    #[test]
    fn a_missed_time_runs_only_by_policy_and_within_the_grace() {
        let latest = AutomationPolicy::default();
        let skip = AutomationPolicy { misfire: Misfire::Skip, ..latest };
        let runs = |policy| [0, 60, 61, 3600, 3601].map(|late| still_runs(&policy, 100, 100 + late));
        assert_eq!(runs(latest), [true, true, true, true, false]);
        assert_eq!(runs(skip), [true, true, false, false, false]);
    }
}
