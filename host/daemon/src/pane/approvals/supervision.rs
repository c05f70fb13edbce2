//! Answers that need no person: the standing ones, and those of the agent that spawned this one.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use hive_catalog::manifest::{Agent, Supervise};
use hive_protocol::methods::{ApprovalAnswer, ApprovalDecision, ApprovalKind, ApprovalRequest};
use hive_protocol::{Error, Event, PaneId};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::answer::offer;
use super::standing::{self, Grant};
use super::{Answerer, Asked, Request, cut};
use crate::base::{Store, invalid, record};
use crate::pane::{Offer, Pane, PaneState, Prompt};

/// Limit on approvals: a supervisor's time in all. Then the request is left to a person.
pub const LONGEST_WAIT: Duration = Duration::from_secs(20 * 60);
/// How long a dialog may take to be drawn once its hook has run.
const DRAWING: Duration = Duration::from_secs(3);
const ALL: &str = "all";
/// Limit on approvals: supervised tools. More are refused.
const MOST_TOOLS: usize = 64;
/// Limit on approvals: bytes of a supervised tool's name. A longer one is refused.
const LONGEST_TOOL: usize = 128;
const QUOTED_BYTES: usize = 2000;
/// Starts the key of each prompt that asks a supervisor.
const KEY_PREFIX: &str = "hive-approval-";

/// Who decides for a pane.
#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    pub(super) pane: PaneId,
    /// The tools, or `all`, that go to the agent in the parent pane.
    pub(super) supervised: Vec<String>,
    /// By agent and tool. False is a `never`. True counts for nothing, since no tool is allowed as a whole.
    pub(super) rules: BTreeMap<String, bool>,
    #[serde(default)]
    pub(super) grants: Vec<Grant>,
}

record!(Terms, "approval-terms", |it| it.pane);

impl Terms {
    pub fn load(store: &Store, pane: PaneId) -> Terms {
        store.get(&pane.to_string()).unwrap_or(Terms {
            pane,
            supervised: Vec::new(),
            rules: BTreeMap::new(),
            grants: Vec::new(),
        })
    }
}

pub fn check_supervision(agent: &Agent, tools: &[String]) -> Result<(), Error> {
    let is_name = |tool: &String| (1..=LONGEST_TOOL).contains(&tool.trim().len());
    if tools.len() > MOST_TOOLS || !tools.iter().all(is_name) {
        let why =
            format!("`supervise` takes `{ALL}`, or up to {MOST_TOOLS} names of 1 to {LONGEST_TOOL} bytes");
        return Err(invalid(why));
    }
    if !tools.is_empty() && agent.caps.supervise == Supervise::None {
        return Err(invalid(format!("{} asks no permission, so it cannot be supervised", agent.id)));
    }
    Ok(())
}

impl Pane {
    pub fn supervise(self: &Rc<Self>, tools: Vec<String>) -> Result<(), Error> {
        if tools.is_empty() {
            return Ok(());
        }
        self.update(|state| {
            state.approvals.terms.supervised = tools;
            Ok(self.context.store.put(&state.approvals.terms)?)
        })
    }
}

/// Whether a rule or a supervisor would take such a request, so that no person need see it.
pub fn is_decided_elsewhere(pane: &Pane, asked: &Asked) -> bool {
    let (state, request) = (pane.state(), Request::new(pane.id, asked.clone()));
    match standing::ruling(pane, &state, &request) {
        Some(is_allowed) => !(is_allowed && standing::needs_dialog(&state, &request)),
        None => supervisor(pane, request.shown.tool.as_deref()).is_some(),
    }
}

fn supervisor(pane: &Pane, tool: Option<&str>) -> Option<PaneId> {
    supervising_pane(&pane.state(), tool).filter(|parent| pane.host.runs_agent(*parent))
}

fn supervising_pane(state: &PaneState, tool: Option<&str>) -> Option<PaneId> {
    let dialog = &state.running()?.entry.agent.dialog;
    let covers = |name: &String| {
        name.trim().eq_ignore_ascii_case(ALL)
            || tool.is_some_and(|tool| dialog.is_same_tool(name.trim(), tool))
    };
    state.record.parent.filter(|_| state.approvals.terms.supervised.iter().any(covers))
}

/// What `reader` is asked as this pane's supervisor. While it waits for a reply, no prompt can tell it.
pub fn question_for(state: &PaneState, reader: PaneId) -> Option<String> {
    let open = state.approvals.requests.iter().filter(|it| !it.is_being_answered && !it.awaits_ruling);
    let request = open.map(|request| &request.shown).find(|request| {
        request.answerable && supervising_pane(state, request.tool.as_deref()) == Some(reader)
    })?;
    Some(message(state, request))
}

/// Whether a stored prompt has yet to ask a supervisor about a request of the last daemon, whose id is void.
pub fn is_outdated(prompt: &Prompt) -> bool {
    prompt.key.starts_with(KEY_PREFIX) && prompt.typed.is_none()
}

/// Runs for each new request, and again if its tool is learnt later.
pub(super) async fn see_to(pane: Rc<Pane>, id: String) {
    if pane.state().approvals.get(&id).is_some_and(|request| request.awaits_ruling) {
        apply_ruling(&pane, &id).await;
        pane.update(|state| {
            state.approvals.get_mut(&id)?.awaits_ruling = false;
            pane.context.events.publish(Event::ApprovalChanged { id: id.clone(), pane: pane.id });
            Some(())
        });
    }
    let Some(request) = pane.state().approvals.get(&id).map(|it| it.shown.clone()) else { return };
    if let Some(supervisor) = supervisor(&pane, request.tool.as_deref()).filter(|_| request.answerable) {
        consult(&pane, supervisor, &request).await;
    }
    // Nobody is being asked any more, so a dialog that was held back is the person's.
    pane.update(|state| {
        let request = state.approvals.get_mut(&id).filter(|request| !request.is_being_answered)?;
        request.route.take_if(|(route, _)| route.holds_dialog)
    });
}

async fn apply_ruling(pane: &Rc<Pane>, id: &str) {
    let ruling = || {
        let state = pane.state();
        standing::ruling(pane, &state, state.approvals.get(id)?)
    };
    // Only its dialog may tell that the user wants to be asked.
    let has_more_to_say = |state: &PaneState| {
        let may_insist = state.running().is_some_and(|it| !it.entry.agent.dialog.insists.is_empty());
        may_insist && state.approvals.get(id).is_some_and(Request::is_undrawn)
    };
    if ruling() == Some(true) {
        let _ = pane.within(DRAWING, |state| !has_more_to_say(state)).await;
    }
    let Some(is_allowed) = ruling() else { return };
    let decision = Some(if is_allowed { ApprovalDecision::Allow } else { ApprovalDecision::Deny });
    let by_rule = ApprovalAnswer { id: id.to_owned(), decision, ..ApprovalAnswer::default() };
    if let Err(error) = pane.answer(by_rule, &Answerer::Rule).await {
        tracing::warn!("a standing answer in pane {}: {:?}", pane.id, error.code);
    }
}

/// Returns when the request is closed, or the supervisor is not going to answer.
async fn consult(pane: &Pane, supervisor: PaneId, request: &ApprovalRequest) {
    let question =
        Offer::queued(message(&pane.state(), request), Some(format!("{KEY_PREFIX}{}", request.id)));
    tokio::select! {
        _ = timeout(LONGEST_WAIT, pane.host.consult(supervisor, question)) => {}
        _ = pane.until(None, |state| state.approvals.get(&request.id).is_none().then_some(())) => {}
    }
}

/// The worker's words are JSON strings in it, so that they cannot pass for hive's.
fn message(worker: &PaneState, request: &ApprovalRequest) -> String {
    let (id, pane) = (&request.id, request.pane);
    let name = worker.record.name.as_ref().map(|name| format!(" ({name:?})")).unwrap_or_default();
    let quote = |text: &str| serde_json::Value::from(cut(text, QUOTED_BYTES)).to_string();
    let mut lines =
        vec![format!("[hive] The agent in pane {pane}{name}, which you supervise, waits for you.")];
    lines.extend(request.tool.as_deref().map(|tool| format!("Tool: {}", quote(tool))));
    lines.push(format!("It asks: {}", quote(&request.text)));
    if request.cut {
        lines.push("A part of that is missing. Only the pane has all of it.".to_owned());
    } else if request.text.len() > QUOTED_BYTES {
        lines.push("That is only its start. Read all of it before you allow it.".to_owned());
    }
    if !request.input.is_null() {
        lines.push(format!("Input: {}", cut(&request.input.to_string(), QUOTED_BYTES)));
    }
    lines.extend(
        request.always.iter().map(|it| format!("`always` would also allow: {}", quote(&it.to_string()))),
    );
    lines.push(format!(
        "`hive ctl approvals {pane} --json` has more. Answer with this command (hive is also $HIVE_BIN_PATH)."
    ));
    lines.push(match request.kind {
        ApprovalKind::Permission => format!("hive ctl approve {id} allow|deny|always|never [--reason TEXT]"),
        ApprovalKind::Question => {
            format!("hive ctl approve {id} --choice ID, where {}", quote(&offer(request)))
        }
    });
    lines.join("\n")
}
