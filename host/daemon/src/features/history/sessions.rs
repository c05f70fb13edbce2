//! Agents' stored sessions, and their tokens.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use hive_agents::history::{Body, History, HistoryError, Item, Millis, Search, Session, role_of};
use hive_agents::usage::{By, Missing, Prices, Query, Tally};
use hive_catalog::Entry;
use hive_config::Paths;
use hive_core::plain::cut;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, PaneId};
use jiff::tz::TimeZone;

use super::Accounts;
use crate::base::{Environment, Room, invalid, off_the_loop};
use crate::features::Handle;
use crate::fleet::Caller;
use crate::pane::Pane;

/// Limit on history: bytes of a stored message over UHP. The rest is cut.
const LONGEST_TEXT: usize = 16 * 1024;
pub(super) const MOST_WARNINGS: usize = 20;
/// For how long a search indexes before it answers with what it has.
const STINT: Duration = Duration::from_millis(700);
/// Limit on history: days of a usage report. More are refused.
const MOST_DAYS: u16 = 366;

impl Handle<Accounts> for HistoryList {
    async fn handle(self, accounts: &Rc<Accounts>, call: &impl Caller) -> Result<PastSessions, Error> {
        let entries = match &self.agent {
            Some(name) => vec![entry_named(accounts, name)?],
            None => {
                accounts.fleet.agents.common().entries().iter().filter(|it| !it.disabled).cloned().collect()
            }
        };
        let (env, folder) = (call.environment(self.env), self.cwd.map(PathBuf::from));
        let mut stores = vec![(None, accounts.fleet.history(env.clone()), entries.clone())];
        for (name, profile) in &accounts.fleet.agents.common().settings().profiles {
            let its = entry_named(accounts, &profile.agent).ok().filter(|_| !profile.env.is_empty());
            if let Some(entry) = its.filter(|its| entries.iter().any(|entry| entry.id() == its.id())) {
                stores.push((
                    Some(name.clone()),
                    history_of(accounts, env.clone(), Some(name))?,
                    vec![entry],
                ));
            }
        }
        let (query, limit) = (self.query.unwrap_or_default(), self.limit.unwrap_or(200));
        let in_messages = self.in_messages;
        let turn = match in_messages {
            true => {
                Some(call.while_connected(async { Ok(accounts.searching.clone().lock_owned().await) }).await?)
            }
            false => None,
        };
        let Gathered { found, unread, mut warnings } = off_the_loop(move || {
            let _turn = turn;
            gather(stores, folder.as_deref(), &query, in_messages, limit)
        })
        .await?;
        warnings.truncate(MOST_WARNINGS);
        let (more, open) = (found.len() > limit, open_sessions(accounts));
        let shown = |(profile, session, snippet)| PastSession {
            snippet,
            ..describe(accounts, &open, profile, session)
        };
        Ok(PastSessions {
            more,
            unread,
            sessions: found.into_iter().take(limit).map(shown).collect(),
            warnings,
        })
    }
}

type ProfileName = Option<String>;

#[derive(Default)]
struct Gathered {
    /// Newest first, each with its snippet, and one more than the limit at most.
    found: Vec<(ProfileName, Session, Option<String>)>,
    unread: usize,
    warnings: Vec<String>,
}

/// A session that several profiles share counts for the first.
fn gather(
    stores: Vec<(ProfileName, History, Vec<Entry>)>,
    folder: Option<&Path>,
    text: &str,
    in_messages: bool,
    limit: usize,
) -> Gathered {
    let (mut all, mut seen, query) = (Gathered::default(), HashSet::new(), text.to_lowercase());
    for (profile, history, entries) in stores {
        let agents = Vec::from_iter(&entries);
        let (listing, mut snippets) = (history.list(&agents, folder, usize::MAX), HashMap::new());
        all.warnings.extend(listing.warnings);
        if in_messages {
            let (limit, reads_until) = (limit.saturating_add(1), Instant::now() + STINT);
            let found =
                history.search(&agents, &Search { text, folder, has_subagents: false, limit, reads_until });
            snippets.extend(
                found.listing.items.into_iter().map(|hit| ((hit.session.agent, hit.session.id), hit.snippet)),
            );
            all.warnings.extend(found.listing.warnings);
            all.unread += found.unread;
        }
        let matches = |it: &Session| {
            let facts = [Some(&it.agent), Some(&it.id), profile.as_ref(), it.title.as_ref(), it.cwd.as_ref()];
            let text = Vec::from_iter(facts.into_iter().flatten().map(|fact| fact.to_lowercase())).join(" ");
            query.split_whitespace().all(|word| text.contains(word))
        };
        for session in listing.items {
            let key = (session.agent.clone(), session.id.clone());
            let snippet = if matches(&session) { Some(None) } else { snippets.remove(&key).map(Some) };
            all.found
                .extend(snippet.filter(|_| !seen.contains(&key)).map(|it| (profile.clone(), session, it)));
            seen.insert(key);
        }
    }
    all.found.sort_by_key(|(_, session, _)| std::cmp::Reverse(session.updated));
    all.found.truncate(limit.saturating_add(1));
    let mut told = HashSet::new();
    all.warnings.retain(|warning| told.insert(warning.clone()));
    all
}

fn history_of(accounts: &Accounts, mut env: Environment, profile: Option<&str>) -> Result<History, Error> {
    if let Some(name) = profile {
        let registry = accounts.fleet.agents.common();
        let profile = registry.settings().profiles.get(name);
        env.extend(
            profile.ok_or_else(|| Code::NotFound.error(format!("there is no profile {name:?}")))?.env.clone(),
        );
    }
    Ok(accounts.fleet.history(env))
}

impl Handle<Accounts> for HistoryShow {
    async fn handle(self, accounts: &Rc<Accounts>, call: &impl Caller) -> Result<PastConversation, Error> {
        let entry = entry_named(accounts, &self.agent)?;
        let history = history_of(accounts, call.environment(self.env), self.profile.as_deref())?;
        let paths = accounts.fleet.places.paths.clone();
        let show = move || {
            let (prices, fault) = Prices::load(&paths);
            let transcript = history.show_with_cost(&entry, &self.id, &prices)?;
            Ok((transcript, fault.map(|error| error.to_string())))
        };
        let (transcript, fault) = off_the_loop(show).await?.map_err(refusal)?;
        let mut latest = transcript.items.iter().rev().filter_map(message);
        let mut room = Room::of_frame();
        let mut messages = room.keep(latest.by_ref().take(self.limit.unwrap_or(100)));
        messages.reverse();
        Ok(PastConversation {
            more: transcript.is_cut || room.is_exceeded || latest.next().is_some(),
            messages,
            usage: to_wire(transcript.usage),
            warnings: transcript.missing_usage().map(str::to_owned).into_iter().chain(fault).collect(),
            model: transcript.model.clone(),
            session: describe(accounts, &open_sessions(accounts), self.profile, transcript.session.clone()),
        })
    }
}

impl Handle<Accounts> for UsageReport {
    async fn handle(self, accounts: &Rc<Accounts>, call: &impl Caller) -> Result<DailyUsage, Error> {
        let days = self.days.unwrap_or(14);
        if !(1..=MOST_DAYS).contains(&days) {
            return Err(invalid(format!("`days` must be 1 to {MOST_DAYS}, not {days}")));
        }
        let (entries, paths) =
            (accounts.fleet.agents.common().entries().to_vec(), accounts.fleet.places.paths.clone());
        let history = accounts.fleet.history(call.environment(self.env));
        let _turn = accounts.reading.lock().await;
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
    let (prices, fault) = Prices::load(paths);
    let mut warnings: Vec<_> = fault.iter().map(ToString::to_string).collect();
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
    Ok(DailyUsage { days, agents, total: to_wire(total), cost_note: total.cost_note(), warnings })
}

fn entry_named(accounts: &Accounts, name: &str) -> Result<Entry, Error> {
    accounts
        .fleet
        .agents
        .common()
        .find(name)
        .cloned()
        .map_err(|error| Code::NotFound.error(error.to_string()))
}

/// The panes that run a session, by its agent and its id.
type Open = HashMap<(String, String), PaneId>;

fn open_sessions(accounts: &Accounts) -> Open {
    let session = |pane: &Rc<Pane>| {
        let session = pane.state().running().and(pane.state().session())?;
        Some(((session.agent, session.id), pane.id))
    };
    accounts.fleet.panes().iter().rev().filter_map(session).collect()
}

fn describe(
    accounts: &Accounts,
    open: &Open,
    profile: ProfileName,
    Session { agent, id, cwd, title, updated, .. }: Session,
) -> PastSession {
    let registry = accounts.fleet.agents.common();
    let commands = registry.spawnable(&agent).ok().map(|entry| &entry.agent.commands);
    PastSession {
        pane: open.get(&(agent.clone(), id.clone())).copied(),
        snippet: None,
        can_resume: commands.is_some_and(|it| it.resume.is_some()),
        can_fork: commands.is_some_and(|it| it.fork.is_some()),
        updated_ms: updated.0,
        title: title.as_deref().map(|title| cut(title, LONGEST_TEXT)),
        agent,
        profile,
        id,
        cwd,
    }
}

fn message(item: &Item) -> Option<PastMessage> {
    let text = match &item.body {
        Body::Message { text, .. } => cut(text, LONGEST_TEXT),
        Body::Tool { name, summary, .. } => cut(&format!("{name}: {summary}"), LONGEST_TEXT),
    };
    (!text.trim().is_empty()).then(|| PastMessage {
        role: role_of(&item.body).to_owned(),
        text,
        at_ms: item.at.0,
    })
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
