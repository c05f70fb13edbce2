//! Listing, resuming and forking the sessions that agents have stored.

use hive_agents::history::Session;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event};

use super::find_target;
use crate::base::off_the_loop;
use crate::fleet::{Caller, Fleet, Placement, restore};
use crate::pane::{PaneState, name};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

/// Limit on history: sessions of `agent.sessions`. The oldest are left out.
const MAX_LISTED: usize = 1000;

impl Serve for AgentSessions {
    async fn serve(self, call: &Call<'_>) -> Result<StoredSessions, Error> {
        let sessions = stored(call, MAX_LISTED).await?.into_iter().map(|session| StoredSession {
            agent: session.agent,
            session_id: session.id,
            cwd: session.cwd.unwrap_or_default(),
        });
        Ok(StoredSessions { sessions: sessions.collect() })
    }
}

impl Serve for AgentResume {
    async fn serve(self, call: &Call<'_>) -> Result<ThePane, Error> {
        let found = stored(call, usize::MAX).await?.into_iter().find(|it| it.id == self.session_id);
        let session =
            found.ok_or_else(|| Code::NotFound.error("no agent has stored a session with that id"))?;
        let cwd =
            session.cwd.ok_or_else(|| Code::SpawnFailed.error("the session does not say where it ran"))?;
        let request = AgentSpawn {
            agent: Some(session.agent),
            continues: Some(Continuation { session: session.id, fork: false }),
            origin: Origin { cwd, ..Origin::default() },
            ..AgentSpawn::default()
        };
        Ok(ThePane { pane: call.fleet.spawn(request, call, Placement::OwnTab, true).await?.pane })
    }
}

impl Serve for AgentFork {
    async fn serve(self, call: &Call<'_>) -> Result<Forked, Error> {
        self.name.as_deref().map(|name| name::check_word("name", name)).transpose()?;
        let source = find_target(call.fleet, &self.target)?;
        let request = AgentSpawn { name: self.name.clone(), ..fork_of(call.fleet, &source.state())? };
        let (from, agent, focused) =
            (source.id, request.agent.clone().unwrap_or_default(), self.focus.unwrap_or(true));
        let pane = call
            .fleet
            .spawn(request, call, Placement::Beside(from, SplitDirection::Right), focused)
            .await?
            .pane;
        let PanePlace { workspace, tab, .. } = call.fleet.layout().locate(pane)?.of_pane(pane);
        call.fleet.events.publish(Event::PaneForked { from, to: pane, agent: agent.clone(), workspace, tab });
        Ok(Forked { from, pane, agent, name: self.name, workspace, tab, focused })
    }
}

/// With its flags, its access level and its environment, which says where the session is stored.
fn fork_of(fleet: &Fleet, state: &PaneState) -> Result<AgentSpawn, Error> {
    let (record, forks) =
        (state.record(), state.running().filter(|it| it.entry.agent.commands.fork.is_some()));
    let resident = forks.ok_or_else(|| {
        Code::UnsupportedAgent.error(format!("{} cannot be forked", state.agent_or_command()))
    })?;
    let session = state.session().filter(|session| session.agent == resident.entry.id());
    let session = session
        .ok_or_else(|| Code::SessionUnknown.error(format!("its session is {}", resident.binding())))?;
    let (args, env) = restore::as_it_runs(fleet, state)?;
    Ok(AgentSpawn {
        agent: Some(session.agent),
        args,
        access: record.confined.as_ref().map(|confined| confined.level),
        profile: record.profile.clone(),
        continues: Some(Continuation { session: session.id, fork: true }),
        origin: Origin {
            cwd: if record.agent.is_some() || record.confined.is_some() { &record.cwd } else { state.cwd() }
                .to_owned(),
            env: Some(env),
            ..Origin::default()
        },
        ..AgentSpawn::default()
    })
}

async fn stored(call: &Call<'_>, limit: usize) -> Result<Vec<Session>, Error> {
    let fleet = call.fleet;
    let entries = fleet.agents.common().entries().to_vec();
    let history = fleet.history(call.environment(None));
    let list = move || history.list(&entries.iter().collect::<Vec<_>>(), None, limit);
    let listing = off_the_loop(list).await?;
    if !listing.warnings.is_empty() {
        tracing::warn!("some stored sessions cannot be read; `hive history list --all` says which");
    }
    Ok(listing.items)
}
