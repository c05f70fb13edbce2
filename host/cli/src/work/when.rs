//! Times as people write and read them.

use clap::Args;
use hive_protocol::methods::Trigger;
use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;

use crate::failure::Failure;

const DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const UNITS: [(char, u32); 4] = [('d', 86400), ('h', 3600), ('m', 60), ('s', 1)];

#[derive(Args)]
pub struct When {
    /// Once, at a time such as "2027-03-01 09:00" or 2027-03-01T08:00Z
    #[arg(long, value_name = "TIME", group = "when")]
    at: Option<String>,
    /// At an interval, such as 30m, 6h or 2d
    #[arg(long, value_name = "DURATION", group = "when", value_parser = crate::time::seconds_with_unit)]
    every: Option<u32>,
    /// Each day, at a time such as 09:00
    #[arg(long, value_name = "HH:MM", group = "when", value_parser = second_of_day)]
    daily: Option<u32>,
    /// On some weekdays, such as mon,thu@09:00
    #[arg(long, value_name = "DAYS@HH:MM", group = "when")]
    weekly: Option<String>,
    /// An IANA zone, such as Europe/Berlin [default: this machine's]
    #[arg(long, value_name = "ZONE", requires = "when", conflicts_with = "every")]
    timezone: Option<String>,
}

impl When {
    pub fn required(&self) -> Result<Trigger, Failure> {
        self.trigger()?.ok_or_else(|| Failure::new("USAGE", "give --at, --every, --daily or --weekly"))
    }

    pub fn trigger(&self) -> Result<Option<Trigger>, Failure> {
        self.read().map_err(|why| Failure::new("USAGE", why))
    }

    fn read(&self) -> Result<Option<Trigger>, String> {
        let zone_name = || {
            let name = self.timezone.clone().or_else(|| TimeZone::system().iana_name().map(str::to_owned));
            name.ok_or("this machine's time zone has no name; give --timezone")
        };
        Ok(Some(if let Some(text) = &self.at {
            Trigger::Once {
                at_utc: self.moment(text).map_err(|error| format!("--at {text:?}: {error}"))?.as_second(),
            }
        } else if let Some(every_seconds) = self.every {
            Trigger::Interval { every_seconds, anchor_utc: None }
        } else if let Some(second_of_day) = self.daily {
            Trigger::Daily { timezone: zone_name()?, second_of_day }
        } else if let Some(text) = &self.weekly {
            let (days, time) =
                text.split_once('@').ok_or("--weekly takes days and a time, such as mon,thu@09:00")?;
            let weekdays = days.split(',').map(weekday).collect::<Result<_, _>>()?;
            Trigger::Weekly { timezone: zone_name()?, weekdays, second_of_day: second_of_day(time)? }
        } else {
            return Ok(None);
        }))
    }

    fn moment(&self, text: &str) -> Result<Timestamp, jiff::Error> {
        let zone = self.timezone.as_deref().map_or_else(|| Ok(TimeZone::system()), TimeZone::get)?;
        text.parse().or_else(|_| zone.to_timestamp(text.parse::<DateTime>()?))
    }
}

/// In the largest unit that fits.
pub fn span(seconds: u32) -> String {
    let (unit, size) = UNITS.into_iter().find(|(_, size)| seconds.is_multiple_of(*size)).unwrap_or(('s', 1));
    format!("{}{unit}", seconds / size)
}

fn second_of_day(text: &str) -> Result<u32, String> {
    let padded = if text.find(':') == Some(1) { format!("0{text}") } else { text.to_owned() };
    let time: Time = padded.parse().map_err(|_| format!("{text:?} is not a time of day such as 09:00"))?;
    Ok(time.duration_since(Time::midnight()).as_secs() as u32)
}

fn weekday(name: &str) -> Result<u8, String> {
    let name = name.trim().to_lowercase();
    let found = (1..).zip(DAYS).find(|(_, day)| name.len() >= 3 && day.starts_with(&name));
    found.map(|(number, _)| number).ok_or_else(|| format!("{name:?} is not a weekday such as mon"))
}

pub fn describe(trigger: &Trigger) -> String {
    let clock = |second: u32| format!("{:02}:{:02}", second / 3600, second / 60 % 60);
    match trigger {
        Trigger::Once { at_utc } => format!("once at {}", local(*at_utc)),
        Trigger::Interval { every_seconds, .. } => format!("every {}", span(*every_seconds)),
        Trigger::Daily { timezone, second_of_day } => format!("daily {} {timezone}", clock(*second_of_day)),
        Trigger::Weekly { timezone, weekdays, second_of_day } => {
            let days: Vec<_> =
                (1..).zip(DAYS).filter(|(it, _)| weekdays.contains(it)).map(|(_, day)| &day[..3]).collect();
            format!("{} {} {timezone}", days.join(","), clock(*second_of_day))
        }
    }
}

pub fn local(time: i64) -> String {
    shown(time, TimeZone::system())
}

pub fn local_millis(time: u64) -> String {
    local((time / 1000).cast_signed())
}

/// A status, with the time at which its work goes on if that waits.
pub fn with_wait(status: String, resumes_at: Option<i64>) -> String {
    match resumes_at {
        Some(time) => format!("{status}, waits until {}", local(time)),
        None => status,
    }
}

/// In the trigger's own zone, if it has one.
pub fn as_for(trigger: &Trigger, time: i64) -> String {
    match trigger {
        Trigger::Daily { timezone, .. } | Trigger::Weekly { timezone, .. } => {
            shown(time, TimeZone::get(timezone).unwrap_or(TimeZone::UTC))
        }
        _ => local(time),
    }
}

fn shown(time: i64, zone: TimeZone) -> String {
    let text =
        |moment: Timestamp| moment.to_zoned_datetime(zone).strftime("%a %Y-%m-%d %H:%M %Z").to_string();
    Timestamp::from_second(time).map_or_else(|_| time.to_string(), text)
}
