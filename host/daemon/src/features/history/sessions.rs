//! What has happened: agents' stored sessions, their tokens, and a pane's changes of status.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hive_agents::history::{Body, History, HistoryError, Item, Millis, Session, role_of};
use hive_agents::usage::{By, Missing, Prices, Query, Tally};
use hive_catalog::Entry;
use hive_config::Paths;
use hive_protocol::methods::{
    AgentUsage, DailyUsage, HistoryList, HistoryShow, PaneTimeline, PastConversation, PastMessage,
    PastSession, PastSessions, Timeline, TokenUsage, UsageReport,
};
use hive_protocol::{Code, Error};
use jiff::tz::TimeZone;

use crate::base::fit::Room;
use crate::base::subprocess::off_the_loop;
use crate::server::connection::Call;
use crate::server::daemon::Daemon;
use crate::server::methods::Serve;

const LONGEST_TEXT: usize = 16 * 1024;
const MOST_WARNINGS: usize = 20;
const MOST_DAYS: u16 = 366;

impl Serve for PaneTimeline {
    async fn serve(self, call: &Call<'_>) -> Result<Timeline, Error> {
        Ok(call.daemon.find(&self.pane)?.state().timeline())
    }
}

impl Serve for HistoryList {
    async fn serve(self, call: &Call<'_>) -> Result<PastSessions, Error> {
        let entries = match &self.agent {
            Some(name) => vec![entry_named(call.daemon, name)?],
            None => call.daemon.registry().entries().iter().filter(|it| !it.disabled).cloned().collect(),
        };
        let (history, folder) = (history(call, self.env), self.cwd.map(PathBuf::from));
        let limit = self.limit.unwrap_or(200);
        let list = move || history.list(&entries.iter().collect::<Vec<_>>(), folder.as_deref(), limit);
        let (listing, mut room) = (off_the_loop(list).await?, Room::of_frame());
        let warnings = room.keep(listing.warnings.into_iter().take(MOST_WARNINGS));
        let sessions = room.keep(listing.items.into_iter().map(|session| describe(call.daemon, session)));
        Ok(PastSessions { sessions, more: listing.is_cut || room.is_exceeded, warnings })
    }
}

impl Serve for HistoryShow {
    async fn serve(self, call: &Call<'_>) -> Result<PastConversation, Error> {
        let (entry, history) = (entry_named(call.daemon, &self.agent)?, history(call, self.env));
        let transcript = off_the_loop(move || history.show(&entry, &self.id)).await?.map_err(refusal)?;
        let mut latest = transcript.items.iter().rev().filter_map(message);
        let mut room = Room::of_frame();
        let mut messages = room.keep(latest.by_ref().take(self.limit.unwrap_or(100)));
        messages.reverse();
        Ok(PastConversation {
            more: transcript.is_cut || room.is_exceeded || latest.next().is_some(),
            messages,
            usage: to_wire(transcript.usage),
            warnings: transcript.missing_usage().map(str::to_owned).into_iter().collect(),
            model: transcript.model.clone(),
            session: describe(call.daemon, transcript.session.clone()),
        })
    }
}

impl Serve for UsageReport {
    async fn serve(self, call: &Call<'_>) -> Result<DailyUsage, Error> {
        let days = self.days.unwrap_or(14);
        if !(1..=MOST_DAYS).contains(&days) {
            return Err(Code::InvalidRequest.error(format!("`days` must be 1 to {MOST_DAYS}, not {days}")));
        }
        let (entries, paths) = (call.daemon.registry().entries().to_vec(), call.daemon.places.paths.clone());
        let history = history(call, self.env);
        let _turn = call.daemon.accounts.reading.lock().await;
        let usage = off_the_loop(move || daily(&history, &entries, &paths, days)).await?;
        usage.map_err(|error| Code::Internal.error(error.to_string()))
    }
}

fn daily(history: &History, entries: &[Entry], paths: &Paths, count: u16) -> Result<DailyUsage, jiff::Error> {
    let (zone, today) = (TimeZone::system(), jiff::ZonedDateTime::now().date());
    let before = |days: u16| today.checked_sub(jiff::Span::new().days(i64::from(days)));
    let days =
        (0..count).rev().map(|ago| Ok(before(ago)?.to_string())).collect::<Result<Vec<_>, jiff::Error>>()?;
    let start = before(count - 1)?.to_zoned_datetime(zone.clone())?.timestamp().as_millisecond();
    let mut warnings = Vec::new();
    let prices = Prices::load(&Prices::file(paths)).unwrap_or_else(|error| {
        warnings.push(error.to_string());
        Prices::default()
    });
    let query = Query { by: By::Day, since: Some(Millis(start.try_into().unwrap_or(0))), zone, prices };
    let (mut agents, mut total) = (Vec::new(), Tally::default());
    for entry in entries {
        let report = history.usage(&[entry], &query);
        warnings.extend(report.missing.iter().map(|Missing { agent, session, reason }| {
            format!("{agent} {}: {reason}", session.as_deref().unwrap_or("(every session)"))
        }));
        let on =
            |day: &String| report.rows.iter().find(|row| row.key.as_ref() == Some(day)).map(|row| row.tally);
        let tallies: Vec<Tally> = days.iter().map(|day| on(day).unwrap_or_default()).collect();
        let mut sum = Tally::default();
        tallies.iter().for_each(|tally| sum.add(*tally));
        if sum.requests > 0 {
            total.add(sum);
            let days = tallies.into_iter().map(to_wire).collect();
            agents.push(AgentUsage { agent: entry.id().to_owned(), total: to_wire(sum), days });
        }
    }
    agents.sort_by_key(|it| std::cmp::Reverse(it.total.tokens));
    if warnings.len() > MOST_WARNINGS {
        let more = warnings.split_off(MOST_WARNINGS).len();
        warnings.push(format!("{more} more, which `hive usage --json` lists"));
    }
    Ok(DailyUsage { days, agents, total: to_wire(total), warnings })
}

fn history(call: &Call<'_>, env: Option<BTreeMap<String, String>>) -> History {
    let daemon = call.daemon;
    History::new(daemon.providers.clone(), daemon.places.paths.cache.clone(), call.environment(env))
}

fn entry_named(daemon: &Daemon, name: &str) -> Result<Entry, Error> {
    daemon.registry().find(name).cloned().map_err(|error| Code::NotFound.error(error.to_string()))
}

fn describe(daemon: &Daemon, Session { agent, id, cwd, title, updated, .. }: Session) -> PastSession {
    let registry = daemon.registry();
    let commands = registry.spawnable(&agent).ok().map(|entry| &entry.agent.commands);
    let pane = daemon.panes().into_iter().find(|pane| {
        let state = pane.state();
        state.running().is_some() && state.session().is_some_and(|it| it.agent == agent && it.id == id)
    });
    PastSession {
        pane: pane.map(|pane| pane.id),
        can_resume: commands.is_some_and(|it| it.resume.is_some()),
        can_fork: commands.is_some_and(|it| it.fork.is_some()),
        updated_ms: updated.0,
        title: title.as_deref().map(shortened),
        agent,
        id,
        cwd,
    }
}

fn message(item: &Item) -> Option<PastMessage> {
    let text = match &item.body {
        Body::Message { text, .. } => shortened(text),
        Body::Tool { name, summary, .. } => shortened(&format!("{name}: {summary}")),
    };
    (!text.trim().is_empty()).then(|| PastMessage {
        role: role_of(&item.body).to_owned(),
        text,
        at_ms: item.at.0,
    })
}

fn shortened(text: &str) -> String {
    match text.len() > LONGEST_TEXT {
        true => format!("{}…", &text[..text.floor_char_boundary(LONGEST_TEXT - '…'.len_utf8())]),
        false => text.to_owned(),
    }
}

fn to_wire(tally: Tally) -> TokenUsage {
    TokenUsage {
        tokens: tally.size(),
        input: tally.tokens.input,
        cached: tally.tokens.cached,
        cache_write: tally.tokens.cache_write,
        output: tally.tokens.output,
        requests: tally.requests,
        cost_usd: tally.cost,
        unpriced: tally.unpriced,
    }
}

fn refusal(error: HistoryError) -> Error {
    let code = match error {
        HistoryError::Unsupported { .. } => Code::UnsupportedAgent,
        HistoryError::NotFound { .. } => Code::NotFound,
        HistoryError::Ambiguous { .. } => Code::AmbiguousTarget,
        HistoryError::Unreadable { .. } => Code::Unavailable,
    };
    code.error(error.to_string())
}
