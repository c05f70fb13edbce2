//! `hive usage`: tokens and cost, from the counters that agents have stored.

mod bars;

use std::path::Path;

use clap::{Args, ValueEnum};
use hive_agents::history::Millis;
use hive_agents::usage::{By, Missing, Prices, Query, Report, Row};
use jiff::civil::Date;
use jiff::{Span, Timestamp, ZonedDateTime};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::figures;
use crate::history::stored::Stored;
use crate::output::{Outcome, Output, table};

const SHOWN_REASONS: usize = 10;

#[derive(Args)]
pub struct Arguments {
    /// What each row stands for
    #[arg(long, value_enum, default_value_t = Group::Agent, ignore_case = true)]
    by: Group,
    /// Only this agent's sessions
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    /// Only requests since a local date (2026-03-01), a time (2026-03-01T09:00Z), a span (7d, 12h) or today
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| since(text, &ZonedDateTime::now()))]
    since: Option<Millis>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    Session,
    Agent,
    Model,
    Project,
    Day,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let (by, name) = match self.by {
            Group::Session => (By::Session, "session"),
            Group::Agent => (By::Agent, "agent"),
            Group::Model => (By::Model, "model"),
            Group::Project => (By::Project, "project"),
            Group::Day => (By::Day, "day"),
        };
        let stored = Stored::open()?;
        let (prices, fault) = Prices::load(&stored.paths);
        fault.map_or(Ok(()), |error| Err(Failure::new("INVALID", error)))?;
        let query = Query { by, since: self.since, zone: jiff::tz::TimeZone::system(), prices };
        let report = stored.history().usage(&stored.agents(self.agent.as_deref())?, &query);
        let outcome = output.data(to_json(&report, name), || match by {
            _ if report.rows.is_empty() && report.missing.is_empty() => "no stored usage".to_owned(),
            By::Day => bars::draw(&report, bars::width()),
            _ => full_table(&report, name),
        });
        let price_file = hive_catalog::prices::own_file(&stored.paths);
        remarks(&report, &price_file).iter().for_each(|remark| output.remark(remark));
        outcome
    }
}

fn since(text: &str, now: &ZonedDateTime) -> Result<Millis, String> {
    let text = text.trim();
    let midnight = |date: Date| Some(date.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp());
    let time = match text.to_lowercase().as_str() {
        "today" => midnight(now.date()),
        "yesterday" => now.date().yesterday().ok().and_then(midnight),
        words => text
            .parse::<Timestamp>()
            .ok()
            .or_else(|| {
                Some(
                    text.parse::<jiff::civil::DateTime>()
                        .ok()?
                        .to_zoned_datetime(now.time_zone().clone())
                        .ok()?
                        .timestamp(),
                )
            })
            .or_else(|| Some(now.checked_sub(words.parse::<Span>().ok()?.abs()).ok()?.timestamp())),
    };
    let time = time.ok_or("give a date such as 2026-03-01, a span such as 7d or 12h, or today")?;
    Ok(Millis(time.as_millisecond().try_into().unwrap_or(0)))
}

fn to_json(report: &Report, name: &str) -> Value {
    let row = |row: &Row| {
        let mut value = json!({name: row.key});
        if let Some(session) = &row.session {
            value["agent"] = json!(session.agent);
            value["cwd"] = json!(session.cwd);
            value["parent"] = json!(session.parent);
        }
        let figures = figures::to_json(&row.tally, row.missing > 0);
        figures.as_object().into_iter().flatten().for_each(|(field, figure)| value[field] = figure.clone());
        value
    };
    let missing = |it: &Missing| json!({"agent": it.agent, "session": it.session, "reason": it.reason});
    json!({
        "by": name,
        "rows": report.rows.iter().map(row).collect::<Value>(),
        "total": figures::to_json(&report.total, !report.missing.is_empty()),
        "missing": report.missing.iter().map(missing).collect::<Value>(),
        "newly_read": report.newly_read,
    })
}

fn full_table(report: &Report, name: &str) -> String {
    let label = |row: &Row| match (&row.session, &row.key) {
        (Some(session), _) if session.parent.is_some() => {
            format!("{} {} (sub-agent)", session.agent, session.id)
        }
        (Some(session), _) => format!("{} {}", session.agent, session.id),
        (None, key) => key.clone().unwrap_or_else(|| "(unknown)".to_owned()),
    };
    let mut lines =
        vec![(name.to_uppercase(), ["INPUT", "CACHED", "CACHE WRITE", "OUTPUT", "COST"].map(String::from))];
    lines.extend(report.rows.iter().map(|row| (label(row), figures::cells(&row.tally, row.missing > 0))));
    lines.push(("total".to_owned(), figures::cells(&report.total, !report.missing.is_empty())));
    aligned(lines)
}

/// Each line has a label, and figures that are aligned to the right.
fn aligned<const N: usize>(lines: Vec<(String, [String; N])>) -> String {
    let width = |column: usize| lines.iter().map(|(_, cells)| cells[column].len()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    table(lines.into_iter().map(|(label, cells)| {
        let aligned: Vec<_> =
            cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
        [label, aligned.join("  ")]
    }))
}

fn remarks(report: &Report, price_file: &Path) -> Vec<String> {
    let reason = |Missing { agent, session, reason }: &Missing| {
        format!("missing: {agent} {}: {reason}", session.as_deref().unwrap_or("(every session)"))
    };
    let mut remarks: Vec<_> = report.missing.iter().take(SHOWN_REASONS).map(reason).collect();
    if report.missing.len() > SHOWN_REASONS {
        remarks.push(format!("missing: {} more, which --json lists", report.missing.len() - SHOWN_REASONS));
    }
    if report.total.unpriced > 0 {
        let (unpriced, all, file) = (report.total.unpriced, report.total.requests, price_file.display());
        remarks.push(format!("no cost is known for {unpriced} of {all} requests; prices go in {file}"));
    }
    if !report.missing.is_empty() || figures::is_cost_partial(&report.total, false) {
        remarks.push("+ marks a figure that leaves something out".to_owned());
    }
    remarks.extend(report.total.cost_note());
    remarks
}

#[cfg(test)]
mod tests {
    use jiff::tz::{TimeZone, offset};

    use super::*;

    #[test]
    fn since_takes_local_dates_times_and_spans() {
        let now =
            "2026-03-10T12:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(TimeZone::fixed(offset(2)));
        for (text, expected) in [
            ("2026-03-01", "2026-02-28T22:00Z"),
            ("2026-03-01T09:00Z", "2026-03-01T09:00Z"),
            (" Today", "2026-03-09T22:00Z"),
            ("7D", "2026-03-03T12:00Z"),
            ("1900-01-01", "1970-01-01T00:00Z"),
        ] {
            let expected = expected.parse::<Timestamp>().unwrap().as_millisecond();
            assert_eq!(since(text, &now), Ok(Millis(expected as u64)), "{text}");
        }
        assert!(["", "7", "03/01/2026", "99999999y"].iter().all(|text| since(text, &now).is_err()));
    }
}
