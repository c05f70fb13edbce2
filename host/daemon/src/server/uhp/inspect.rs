//! Looking at panes, typing into them, and waiting for their output.

use hive_protocol::methods::*;
use hive_protocol::{Code, Error, PaneRef};
use hive_term::keys;
use tokio::time::Instant;

use super::control::{LONGEST_WAIT_S, patience};
use crate::base::invalid;
use crate::fleet::Caller;
use crate::pane::Pane;
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

impl Serve for PaneList {
    async fn serve(self, call: &Call<'_>) -> Result<Panes, Error> {
        let ids = {
            let layout = call.fleet.layout();
            layout
                .select_tab(&WhichTab::default())
                .map(|spot| layout.tab(spot).tree.panes())
                .unwrap_or_default()
        };
        let mut panes = Vec::new();
        for pane in ids.into_iter().filter_map(|id| call.fleet.pane(id)) {
            panes.push(row(call, &pane).await);
        }
        Ok(Panes { panes })
    }
}

impl Serve for PaneGet {
    async fn serve(self, call: &Call<'_>) -> Result<PaneDetail, Error> {
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?;
        let row = row(call, &pane).await;
        let (layout, record) = (call.fleet.layout(), pane.state().record().clone());
        let spot = layout.locate(pane.id)?;
        Ok(PaneDetail {
            row,
            workspace: spot.on_wire().workspace,
            workspace_id: layout.workspaces[spot.workspace].id.clone(),
            tab: spot.on_wire().tab,
            tab_id: layout.tab(spot).id.clone(),
            terminal_id: record.terminal_id.clone(),
            name: record.name.clone(),
            command: record.argv.first().cloned().unwrap_or_default(),
        })
    }
}

impl Serve for PaneCurrent {
    async fn serve(self, call: &Call<'_>) -> Result<PaneDetail, Error> {
        PaneGet { pane: None }.serve(call).await
    }
}

impl Serve for PaneStatus {
    async fn serve(self, call: &Call<'_>) -> Result<PaneCondition, Error> {
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?;
        Ok(row(call, &pane).await.status)
    }
}

async fn row(call: &Call<'_>, pane: &Pane) -> PaneRow {
    let history = pane.history_size().await;
    let (size, agent) = (history.unwrap_or_default(), pane.state().agent_detail());
    let status = PaneCondition {
        pane: pane.id,
        agent: agent.agent,
        status: agent.status,
        authority: agent.authority,
        state_source: agent.state_source,
        scroll_offset: 0,
        history_rows: size.rows,
        history_budget_bytes: size.budget_bytes,
        history_bytes: size.bytes,
        history_exact: history.is_some(),
    };
    PaneRow {
        status,
        focused: call.fleet.is_focused(pane.id),
        cwd: agent.cwd,
        module: call.daemon.modules.module_of(pane.id),
    }
}

impl Serve for PaneProcesses {
    async fn serve(self, call: &Call<'_>) -> Result<ProcessesOfPane, Error> {
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?;
        let state = pane.state();
        Ok(ProcessesOfPane {
            pane: pane.id,
            terminal_id: state.record().terminal_id.clone(),
            scan: state.scan_processes(),
        })
    }
}

impl Serve for PaneRun {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?;
        if let Some(taken) = pane.submit_if_agent(&self.command).await {
            return taken.map(|()| Done {});
        }
        PaneSendInput { pane: Some(pane.id.into()), text: self.command + "\r", paste: false }
            .serve(call)
            .await
    }
}

impl Serve for PaneSendInput {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?;
        let modes = pane.state().screen().modes;
        let bytes = if self.paste { keys::paste(&self.text, &modes) } else { self.text.into_bytes() };
        pane.type_in(bytes).await.map_err(|error| Code::SendFailed.error(error.message))?;
        Ok(Done {})
    }
}

impl Serve for WaitOutput {
    async fn serve(self, call: &Call<'_>) -> Result<AwaitedOutput, Error> {
        if self.r#match.is_empty() {
            return Err(invalid("`match` is empty"));
        }
        let deadline = Instant::now() + patience(self.timeout_s, LONGEST_WAIT_S)?;
        let pane = call.fleet.find(&PaneRef(self.pane))?;
        let shown = pane.until_drawn(Some(deadline), |state| {
            let shows = state.shows(&self.r#match);
            (shows || state.exit().is_some()).then_some(shows)
        });
        let matched = call.while_connected(async { Ok(shown.await == Ok(Some(true))) }).await?;
        Ok(AwaitedOutput { matched, pane: matched.then_some(pane.id) })
    }
}
