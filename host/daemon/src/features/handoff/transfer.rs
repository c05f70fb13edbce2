//! One handoff, from its stored intent to the moved queue. Each step can be repeated after a crash.

use std::rc::Rc;
use std::time::Duration;

use hive_catalog::Wish;
use hive_core::Outcome;
use hive_protocol::methods::{AgentSpawn, AgentStatus, Launched, Origin};
use hive_protocol::registry::Contract;
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};

use super::permissions::{self, Giver, site_of};
use super::{Handoffs, Target, brief};
use crate::base::{Environment, random, record};
use crate::fleet::launch::refusal;
use crate::fleet::restore::{Brought, Sequel, present_argv};
use crate::fleet::{Caller, Fleet, Placement, limits};
use crate::git::{self, Git};
use crate::pane::setup::Site;
use crate::pane::{CATCH_UP, Lineage, Pane, PaneRecord, PaneState};

const GIT_PATIENCE: Duration = Duration::from_secs(10);
const ARRIVAL_PAUSE: Duration = Duration::from_millis(250);
const TOKEN: &str = "HIVE_TOKEN";

/// Stored from before the new agent starts until it has the queue. Meanwhile the old queue is frozen.
#[derive(Clone, Serialize, Deserialize)]
pub struct Intent {
    pub pane: PaneId,
    pub target: Target,
    name: Option<String>,
    /// Of the new agent's launch.
    key: String,
    lineage: Option<Lineage>,
}

record!(Intent, "handoff", |it| it.pane);

/// `caller` is the agent that asks for it, if one does.
pub async fn begin(
    handoffs: &Handoffs,
    pane: &Rc<Pane>,
    target: Target,
    name: Option<String>,
    caller: Option<PaneId>,
) -> Result<Launched, Error> {
    let fleet = &handoffs.fleet;
    until_settled(pane).await?;
    if handoffs.intents.get(&pane.id.to_string()).is_ok() {
        return Err(Code::Conflict.error(format!("pane {} is being handed over already", pane.id)));
    }
    check_rests(&pane.state())?;
    let PaneRecord { parent, lineage, .. } = pane.state().record().clone();
    // The launch counts it for the parent.
    limits::admit_start(fleet, caller.filter(|_| caller != parent))?;
    let lineage = lineage.into_iter().chain(limits::lineage_under(fleet, caller)).max_by_key(|it| it.depth);
    let intent = Intent { pane: pane.id, target, name, key: random::hex(), lineage };
    handoffs.intents.put(&intent)?;
    pane.freeze_queue(true);
    carry_out(handoffs, pane, &intent).await
}

/// For a handoff that the last daemon began.
pub async fn take_up(handoffs: &Handoffs, pane: &Rc<Pane>, intent: Intent) {
    let fleet = &handoffs.fleet;
    let is_being_restored =
        |it: &PaneRecord| it.launch_key.as_ref() == Some(&intent.key) && fleet.pane(it.id).is_none();
    while fleet.store.all().unwrap_or_default().iter().any(is_being_restored) {
        tokio::time::sleep(ARRIVAL_PAUSE).await;
    }
    // A pane that awaits its restore has a successor, which takes this up.
    if pane.state().awaits_restore() || until_settled(pane).await.is_err() {
        return;
    }
    if let Err(error) = carry_out(handoffs, pane, &intent).await {
        tell_of_failure(pane, &intent.target, &error);
    }
}

pub fn tell_of_failure(pane: &Rc<Pane>, target: &Target, error: &Error) {
    tracing::warn!("handing pane {} over: {:?}", pane.id, error.code);
    pane.note_until_next_turn(format!("not handed over to {}: {error}", target.agent));
}

async fn until_settled(pane: &Pane) -> Result<(), Error> {
    pane.within(CATCH_UP, |state| !state.is_catching_up() && !state.is_ending_in_doubt()).await.map(drop)
}

fn check_rests(state: &PaneState) -> Result<(), Error> {
    let (id, resident) = (state.record().id, state.resident());
    let verdict =
        resident.ok_or_else(|| Code::AgentNotRunning.error(format!("no agent runs in pane {id}")))?.verdict();
    // At a limit, some agents open a dialog that belongs to no turn.
    let is_in_turn = state.status() == Some(AgentStatus::Working)
        || (state.is_busy() && verdict.turns_started > verdict.turns_ended);
    if is_in_turn || state.prompts().is_sending() {
        let why = format!("the agent in pane {id} is in a turn; stop it first, with `hive stop {id}`");
        return Err(Code::AgentNotReady.error(why));
    }
    Ok(())
}

async fn carry_out(handoffs: &Handoffs, pane: &Rc<Pane>, intent: &Intent) -> Result<Launched, Error> {
    let fleet = &handoffs.fleet;
    let is_heir = |it: &Rc<Pane>| it.state().record().launch_key.as_ref() == Some(&intent.key);
    let heir = || fleet.panes().into_iter().find(is_heir);
    let handed = async {
        let narrowed = if heir().is_none() { start_heir(fleet, pane, intent).await? } else { None };
        let heir = heir().ok_or_else(|| Code::SpawnFailed.error("the new pane was closed"))?;
        pass_on(fleet, pane, &heir, intent).await?;
        // Or each later prompt that meets the limit would start one more agent in the folder.
        handoffs.fallbacks.remove(|it| it.pane == pane.id);
        let launched = heir.receipt();
        let note = narrowed.inspect(|note| heir.set_note(note.clone())).or(launched.note.clone());
        Ok(Launched { note, ..launched })
    };
    let handed = handed.await;
    // The old agent is about to go on, so the new one must not.
    if let Some(heir) = heir().filter(|_| handed.is_err() && !pane.state().is_closed()) {
        heir.close().await;
    }
    handoffs.intents.remove(|it| it.key == intent.key);
    pane.freeze_queue(false);
    handed
}

/// Says why it is confined, if the old one was not.
async fn start_heir(fleet: &Rc<Fleet>, pane: &Pane, intent: &Intent) -> Result<Option<String>, Error> {
    let (mut request, narrowed) = request_for(fleet, &pane.state(), intent)?;
    let changes = uncommitted(&request.origin).await;
    request.prompt = {
        let state = pane.state();
        check_rests(&state)?;
        let is_finished = state.last_ending().is_some_and(|end| end.outcome == Outcome::Finished);
        state.resident().map(|it| brief::compose(&it.observed.conversation, is_finished, &changes))
    };
    let placement =
        fleet.layout().workspace_of(pane.id).map_or(Placement::OwnTab, |it| Placement::TabIn(it.id.clone()));
    fleet.spawn(request, &AsGiven, placement, false).await.map(|_| narrowed)
}

fn request_for(
    fleet: &Fleet,
    state: &PaneState,
    intent: &Intent,
) -> Result<(AgentSpawn, Option<String>), Error> {
    let (record, Intent { target, name, key, .. }) = (state.record(), intent.clone());
    let inside =
        || Code::UnsupportedCapability.error("its agent runs inside another program, which may restrict it");
    let revival = state.revival().filter(|it| it.argv.is_some()).ok_or_else(inside)?;
    let (brought, registry) = (Brought::by_running(fleet, revival), fleet.fresh_registry_in(&revival.cwd));
    let wish = Wish { agent: Some(&revival.agent), profile: record.profile.as_deref(), ..Wish::default() };
    let (chosen, access) =
        (registry.choose(&wish).map_err(refusal)?, record.confined.as_ref().map(|it| it.level));
    let argv = &present_argv(&chosen, revival, Sequel::Elsewhere)?;
    let mut env = fleet.vault.open(&target.surroundings)?;
    let site = Site::of(state).map_or_else(|| site_of(&chosen, &revival.cwd, &env, argv), Ok)?;
    let terms =
        permissions::terms(&Giver { chosen: &chosen, argv, access, site }, &target.chosen(&registry)?, &env)?;
    // It limits what the agent's own calls to hive reach.
    env.extend(brought.env.into_iter().filter(|(name, _)| name == TOKEN));
    let request = AgentSpawn {
        agent: Some(target.agent),
        profile: target.profile,
        name,
        args: fleet.vault.reveal(&terms.args)?,
        options: terms.options,
        access: terms.access,
        supervise: state.approvals().supervised().to_vec(),
        idempotency_key: Some(key),
        origin: Origin { cwd: revival.cwd.clone(), env: Some(env), size: None, parent: record.parent },
        ..AgentSpawn::default()
    };
    Ok((request, terms.narrowed))
}

/// Empty where there is no repository.
async fn uncommitted(origin: &Origin) -> Vec<String> {
    let git = Git::in_folder(&origin.cwd, Code::GitError, origin.env.clone().unwrap_or_default());
    let changes = git.with_patience(GIT_PATIENCE).own_status("normal").await.unwrap_or_default().changes;
    changes.iter().map(|change| format!("{} {}", change.letter, git::shown(&change.path))).collect()
}

async fn pass_on(fleet: &Fleet, pane: &Rc<Pane>, heir: &Rc<Pane>, intent: &Intent) -> Result<(), Error> {
    let (parent, supervised) = (pane.state().record().parent, pane.state().approvals().supervised().to_vec());
    heir.supervise(supervised)?;
    intent.lineage.map(|lineage| heir.put_under(parent, lineage)).transpose()?;
    fleet.tell_of_handoff(pane, heir);
    // An agent that has left goes on with nothing.
    if let Err(error) = pane.interrupt().await {
        tracing::info!("stopping pane {} for its handoff: {:?}", pane.id, error.code);
    }
    if heir.state().is_closed() {
        return Err(Code::SpawnFailed.error("the new pane was closed"));
    }
    pane.move_queue_to(heir)
}

/// The caller's authority and environment were settled when the handoff was asked for.
struct AsGiven;

impl Caller for AsGiven {
    fn environment(&self, given: Option<Environment>) -> Environment {
        given.unwrap_or_default()
    }

    fn complete(&self, origin: Origin) -> Origin {
        origin
    }

    fn authorize(&self, contract: &Contract) -> Result<(), Error> {
        Err(Code::Forbidden.error(format!("a handoff does not call {}", contract.method)))
    }

    async fn while_connected<T>(&self, wait: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        wait.await
    }

    async fn while_authorized<T>(&self, wait: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        wait.await
    }
}
