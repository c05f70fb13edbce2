//! What the running agents' sessions have used, from their own records. It is read only when asked for.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use hive_agents::Providers;
use hive_agents::history::History;
use hive_agents::usage::{By, Prices, Query, Report, Tokens};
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
}

impl Accounts {
    pub fn new(fleet: &Rc<Fleet>) -> Accounts {
        Accounts { fleet: fleet.clone(), latest: RefCell::default(), reading: Arc::default() }
    }
}

#[derive(Default)]
pub struct Figures {
    /// By agent and session.
    pub sessions: HashMap<(String, String), Spending>,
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
    let prices = Prices::load(&Prices::file(paths)).unwrap_or_else(|error| {
        figures.warnings.push(error.to_string());
        Prices::default()
    });
    let mut query = Query { by: By::Session, since: None, zone: TimeZone::UTC, prices };
    // Agents of one kind mostly share a home, so one reading serves all whose sessions it finds.
    while let Some(first) = wanted.pop() {
        let env = first.pid.map(hive_os::process::environment).filter(|env| !env.is_empty());
        let env: BTreeMap<_, _> = env.unwrap_or_else(own_environment);
        let history = History::new(providers.clone(), paths.cache.clone(), env);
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
            let burn = sum(&recent, session).map_or(spent.cost_usd.map(|_| 0.0), |it| it.cost_usd);
            figures.sessions.insert(
                (agent.to_owned(), session.to_owned()),
                Spending { burn_usd_per_hour: burn, ..spent },
            );
            true
        };
        enter(&first.session);
        wanted.retain(|other| !(other.entry.id() == agent && enter(&other.session)));
    }
    figures
}

/// Of a session and its sub-agents. A cost is given only if every request has one.
fn sum(report: &Report, session: &str) -> Option<Spending> {
    let is_its_own =
        |it: &hive_agents::history::Session| it.id == session || it.parent.as_deref() == Some(session);
    let rows = report.rows.iter().filter(|row| row.session.as_ref().is_some_and(is_its_own));
    let tallies: Vec<_> = rows.map(|row| row.tally).filter(|tally| tally.requests > 0).collect();
    let counts = |Tokens { input, cached, cache_write, output }| [input, cached, cache_write, output];
    let tokens = tallies.iter().flat_map(|tally| counts(tally.tokens)).reduce(u64::saturating_add)?;
    let cost_usd = tallies.iter().map(|tally| tally.cost.filter(|_| tally.unpriced == 0)).sum();
    Some(Spending { tokens: Some(tokens), cost_usd, burn_usd_per_hour: None })
}
