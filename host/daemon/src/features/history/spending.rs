//! What the running agents' sessions have used, from their own records. It is read only when asked for.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use hive_agents::Providers;
use hive_agents::history::History;
use hive_agents::usage::{By, Prices, Query, Report, Tally};
use hive_catalog::Entry;
use hive_config::Paths;
use hive_core::Millis;
use hive_protocol::methods::Spending;
use jiff::tz::TimeZone;
use tokio::sync::Mutex;

use crate::base::{now, off_the_loop, own_environment};
use crate::fleet::Fleet;

const HOUR_MS: u64 = 3_600_000;

pub struct Accounts {
    pub(super) fleet: Rc<Fleet>,
    pub(super) latest: RefCell<Figures>,
    /// Held while the records are read.
    pub(super) reading: Arc<Mutex<()>>,
    /// Held by a search, so that those of someone who types take no thread each.
    pub(super) searching: Arc<Mutex<()>>,
}

impl Accounts {
    pub fn new(fleet: &Rc<Fleet>) -> Accounts {
        Accounts {
            fleet: fleet.clone(),
            latest: RefCell::default(),
            reading: Arc::default(),
            searching: Arc::default(),
        }
    }
}

#[derive(Default)]
pub struct Figures {
    /// By agent and session.
    pub sessions: HashMap<(String, String), Spending>,
    /// Of all those sessions.
    pub total: Tally,
    pub warnings: Vec<String>,
}

struct Wanted {
    entry: Entry,
    pid: Option<u32>,
    session: String,
}

/// The caller holds [`Accounts::reading`].
pub async fn read_again(accounts: &Accounts) {
    let wanted = accounts.fleet.panes().into_iter().filter_map(|pane| {
        let state = pane.state();
        let resident = state.running()?;
        Some(Wanted { entry: resident.entry.clone(), pid: resident.pid, session: state.session()?.id })
    });
    let (wanted, providers, paths) =
        (wanted.collect(), accounts.fleet.providers.clone(), accounts.fleet.places.paths.clone());
    let figures = off_the_loop(move || read(wanted, &providers, &paths)).await;
    accounts.latest.replace(
        figures.unwrap_or_else(|error| Figures { warnings: vec![error.message], ..Figures::default() }),
    );
}

fn read(mut wanted: Vec<Wanted>, providers: &Providers, paths: &Paths) -> Figures {
    let mut figures = Figures::default();
    let (prices, fault) = Prices::load(paths);
    figures.warnings.extend(fault.map(|error| error.to_string()));
    let mut query = Query { by: By::Session, since: None, zone: TimeZone::UTC, prices };
    // Agents of one kind mostly share a home, so one reading serves all whose sessions it finds.
    while let Some(first) = wanted.pop() {
        let env = first.pid.map(hive_os::process::environment).filter(|env| !env.is_empty());
        let env: BTreeMap<_, _> = env.unwrap_or_else(own_environment);
        let history = History::new(providers.clone(), paths, env).giving_way();
        let [whole, recent] = [None, Some(Millis(now().0.saturating_sub(HOUR_MS)))].map(|since| {
            query.since = since;
            history.usage(&[&first.entry], &query)
        });
        let agent = first.entry.id();
        let unread =
            whole.missing.iter().filter(|it| it.session.as_ref().is_none_or(|id| *id == first.session));
        figures.warnings.extend(unread.map(|it| format!("{agent}: {}", it.reason)));
        let mut enter = |session: &str| {
            let Some(spent) = sum(&whole, session) else { return false };
            let burn = sum(&recent, session).map_or(cost(spent).map(|_| 0.0), cost);
            let spending =
                Spending { tokens: Some(spent.size()), cost_usd: cost(spent), burn_usd_per_hour: burn };
            figures.sessions.insert((agent.to_owned(), session.to_owned()), spending);
            figures.total.add(spent);
            true
        };
        enter(&first.session);
        wanted.retain(|other| !(other.entry.id() == agent && enter(&other.session)));
    }
    figures
}

/// Of a session and its sub-agents.
fn sum(report: &Report, session: &str) -> Option<Tally> {
    let is_its_own =
        |it: &hive_agents::history::Session| it.id == session || it.parent.as_deref() == Some(session);
    let rows = report.rows.iter().filter(|row| row.session.as_ref().is_some_and(is_its_own));
    let mut sum = Tally::default();
    rows.for_each(|row| sum.add(row.tally));
    Some(sum).filter(|sum| sum.requests > 0)
}

/// Given only if every request has one.
fn cost(tally: Tally) -> Option<f64> {
    tally.cost.filter(|_| tally.unpriced == 0)
}
