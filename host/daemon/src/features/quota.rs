//! What each account has left, as its agents last recorded it. It outlasts their panes.

use std::rc::Rc;

use hive_core::gauges::{Gauges, Window};
use hive_protocol::Error;
use hive_protocol::methods::{AccountQuota, QuotaList, QuotaWindow, Quotas};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_local;

use super::Handle;
use crate::base::{Record, now, record};
use crate::fleet::{Attendant, Caller, Fleet};
use crate::pane::{Pane, PaneState};

pub struct QuotaKeeper(pub Rc<Fleet>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    agent: String,
    profile: Option<String>,
    gauges: Gauges,
}

record!(
    Account,
    "quota",
    |it| format!("{}/{}", it.agent, it.profile.as_deref().unwrap_or_default()),
    observed
);

impl Attendant for QuotaKeeper {
    fn opened(self: Rc<Self>, pane: &Rc<Pane>) {
        spawn_local(follow(self.0.clone(), pane.clone()));
    }
}

async fn follow(fleet: Rc<Fleet>, pane: Rc<Pane>) {
    let mut known = Account::default();
    loop {
        let news = |state: &PaneState| {
            let resident = state.resident().filter(|_| !state.is_catching_up())?;
            let windows = &resident.observed.gauges.windows;
            (!windows.is_empty() && *windows != known.gauges.windows).then(|| Account {
                agent: resident.entry.id().to_owned(),
                profile: state.record().profile.clone(),
                gauges: Gauges { windows: windows.clone(), context: None },
            })
        };
        let Ok(Some(seen)) = pane.until(None, news).await else { return };
        // Another pane on that account may have a later reading.
        let mut account = fleet.store.get(&seen.key()).unwrap_or_else(|| seen.clone());
        seen.gauges.windows.values().for_each(|(at, window)| account.gauges.note_window(*at, *window, now()));
        fleet.store.note(&account);
        known = seen;
    }
}

impl Handle<Fleet> for QuotaList {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Quotas, Error> {
        let window = |Window { minutes, used_percent, resets_at }| QuotaWindow {
            minutes,
            used_percent,
            resets_at_ms: resets_at.map(|at| at.0),
        };
        let describe = |Account { agent, profile, gauges }| AccountQuota {
            agent,
            profile,
            seen_at_ms: gauges.windows.values().map(|(at, _)| at.0).max().unwrap_or_default(),
            windows: gauges.windows.into_values().map(|(_, it)| window(it)).collect(),
        };
        let mut accounts: Vec<_> = fleet.store.all()?.into_iter().map(describe).collect();
        accounts.sort_by(|one, other| (&one.agent, &one.profile).cmp(&(&other.agent, &other.profile)));
        Ok(Quotas { accounts })
    }
}
