use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::*;
use hive_protocol::{Error, Position};
use tokio::task::spawn_local;
use tokio::time::timeout;

use super::sessions::MOST_WARNINGS;
use super::{Accounts, spending};
use crate::features::Handle;
use crate::fleet::Caller;

/// The first reading of a long history takes longer than a snapshot should.
const PATIENCE: Duration = Duration::from_secs(2);

/// The one workspace that is asked about, if not all are.
fn chosen(accounts: &Accounts, asked: &MissionSnapshot) -> Result<Option<usize>, Error> {
    (asked.scope == MissionScope::Workspace)
        .then(|| accounts.fleet.layout().select_workspace(&asked.which))
        .transpose()
}

fn rows(accounts: &Accounts, only: Option<usize>) -> Vec<MissionRow> {
    let (layout, figures) = (accounts.fleet.layout(), accounts.latest.borrow());
    let workspaces =
        layout.workspaces.iter().enumerate().filter(|(index, _)| only.is_none_or(|only| only == *index));
    let panes =
        workspaces.flat_map(|(index, workspace)| workspace.panes().map(move |id| (index, workspace, id)));
    let rows = panes.filter_map(|(index, workspace, id)| {
        let pane = accounts.fleet.pane(id)?;
        let state = pane.state();
        let (agent, session) = (state.running()?.entry.id().to_owned(), state.session().map(|it| it.id));
        let spent = session.clone().and_then(|session| figures.sessions.get(&(agent.clone(), session)));
        Some(MissionRow {
            pane: id,
            name: state.record().name.clone(),
            agent,
            status: state.status()?,
            workspace: Position(index),
            workspace_name: workspace.name.clone(),
            session,
            trouble: state.trouble(),
            context: state.summary().context,
            spending: spent.copied().unwrap_or_default(),
        })
    });
    rows.collect()
}

fn summary(rows: &[MissionRow]) -> MissionSummary {
    // A session that two panes show counts once.
    let sessions: HashMap<_, _> = rows.iter().map(|row| ((&row.agent, &row.session), row.spending)).collect();
    let dollars = |figure: fn(&Spending) -> Option<f64>| {
        sessions.values().filter_map(figure).reduce(|sum, more| sum + more)
    };
    let spending = Spending {
        tokens: sessions.values().filter_map(|it| it.tokens).reduce(u64::saturating_add),
        cost_usd: dollars(|it| it.cost_usd),
        burn_usd_per_hour: dollars(|it| it.burn_usd_per_hour),
    };
    MissionSummary { agents: rows.len(), spending }
}

impl Handle<Accounts> for MissionSnapshot {
    async fn handle(self, accounts: &Rc<Accounts>, _: &impl Caller) -> Result<MissionReport, Error> {
        chosen(accounts, &self)?;
        if let Ok(reading) = accounts.reading.clone().try_lock_owned() {
            let accounts = accounts.clone();
            spawn_local(async move {
                spending::read_again(&accounts).await;
                drop(reading);
            });
        }
        let refreshing = timeout(PATIENCE, accounts.reading.lock()).await.is_err();
        let rows = rows(accounts, chosen(accounts, &self)?);
        let summary = summary(&rows);
        Ok(MissionReport {
            scope: self.scope,
            refreshing,
            cost_note: summary.spending.cost_usd.and(accounts.latest.borrow().total.cost_note()),
            summary,
            rows,
            warnings: accounts.latest.borrow().warnings.iter().take(MOST_WARNINGS).cloned().collect(),
            truncated: false,
        })
    }
}

impl Handle<Accounts> for MissionRefresh {
    async fn handle(self, accounts: &Rc<Accounts>, call: &impl Caller) -> Result<Done, Error> {
        chosen(accounts, &self.0)?;
        let _reading = call.while_connected(async { Ok(accounts.reading.lock().await) }).await?;
        spending::read_again(accounts).await;
        Ok(Done {})
    }
}
