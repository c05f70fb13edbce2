//! What agents wait to be allowed or told, as requests that can be listed and answered.
//!
//! A request comes from a dialog on the screen, which is answered with keys, or through [`open`] from
//! something that waits for the answer, such as a hook. Nothing but decisions and rules is stored: a new
//! daemon finds the dialogs again.

mod acp;
mod answer;
mod deed;
mod grant;
mod keys;
pub mod log;
mod prefix;
mod presenting;
pub(super) mod questions;
mod quotation;
mod screen;
mod site;
mod standing;
mod supervision;
mod tools;
mod user_rules;

use std::rc::Rc;
use std::time::Duration;

use hive_core::Millis;
use hive_core::plain::{cut, squeezed};
use hive_protocol::methods::{
    ApprovalChoice, ApprovalKind, ApprovalOutcome, ApprovalRecord, ApprovalRequest, StandingAnswer,
};
use hive_protocol::{Error, Event, PaneId};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

pub(super) use self::acp::relay_to_bridge;
pub use self::answer::{Answerer, Verdict, unknown};
pub(super) use self::supervision::{LONGEST_WAIT, is_decided_elsewhere, is_outdated};
pub use self::supervision::{Terms, check_supervision, question_for};
pub(super) use self::tools::Tool;
pub(super) use self::user_rules::limits as limits_of_rules;
use super::{Context, Pane, PaneState};
use crate::base::{Store, now, random};

/// Limit on approvals: open requests of a pane. No more are taken.
const MOST_OPEN: usize = 32;
/// Limit on approvals: bytes of a request's text. The rest is cut, and the request is marked `cut`.
const LONGEST_TEXT: usize = 64 << 10;
/// Limit on approvals: bytes of a tool's input. A longer one is left out.
const LONGEST_INPUT: usize = 16 << 10;
/// Limit on approvals: bytes of a choice's label. The rest is cut.
const LONGEST_LABEL: usize = 300;
/// Limit on approvals: choices of a request. The rest are left out.
const MOST_CHOICES: usize = 32;

/// One pane's.
pub struct Approvals {
    requests: Vec<Request>,
    terms: Terms,
    /// The tool calls that hooks have told of in this turn.
    tools: Vec<Tool>,
    hush: Option<screen::Hush>,
}

/// What an agent asks.
#[derive(Clone)]
pub struct Asked {
    pub kind: ApprovalKind,
    pub text: String,
    pub tool: Option<Tool>,
    pub choices: Vec<String>,
    pub multiple: bool,
    pub free_text: bool,
}

/// How the answer to a request is taken, other than by keys.
pub struct Route {
    /// For the log.
    pub name: &'static str,
    /// The agent's own id of the wait.
    pub wait: String,
    /// The agent keeps its own dialog back meanwhile, so the route is dropped unless a supervisor is asked.
    pub holds_dialog: bool,
}

/// An answer for the owner of a route to give. It says in `taken` whether the agent got it, or why
/// it must not be given at all.
pub struct Ruling {
    pub verdict: Verdict,
    pub taken: oneshot::Sender<Result<bool, Error>>,
}

/// The waiting end of a route. When it is dropped, the agent's own dialog stands.
pub struct Pending {
    pane: Rc<Pane>,
    rulings: mpsc::UnboundedReceiver<Ruling>,
}

struct Request {
    shown: ApprovalRequest,
    /// As it came from the route or the screen.
    text: String,
    is_from_screen: bool,
    tool: Option<Tool>,
    /// Its dialog does not quote the tool, which is only the one that is left.
    is_presumed: bool,
    route: Option<(Route, mpsc::UnboundedSender<Ruling>)>,
    /// Its dialog, once that has been seen.
    sighting: Option<screen::Sighting>,
    /// An answer is on its way, and settles the request's fate.
    is_being_answered: bool,
    /// A standing answer is about to be tried, so nobody is shown it.
    awaits_ruling: bool,
    /// More is known than `shown` tells.
    has_news: bool,
    is_announced: bool,
}

/// Lists a request whose answer the caller passes on. None if the pane has too many.
pub(super) fn open(pane: &Rc<Pane>, asked: Asked, route: Route) -> Option<Pending> {
    let (sender, rulings) = mpsc::unbounded_channel();
    pane.update(|state| {
        let has_room = state.approvals.requests.len() < MOST_OPEN;
        has_room.then(|| {
            // Its dialog may have been seen first.
            let is_same = |it: &Request| it.is_free() && screen::shows(it, &asked);
            match state.approvals.requests.iter_mut().find(|it| !route.holds_dialog && is_same(it)) {
                Some(request) => {
                    request.route = Some((route, sender));
                    // The answer will go to the route's call, so that is the one to show and to judge.
                    if let Some(tool) = asked.tool {
                        request.name_tool(tool);
                        pane.spawn(supervision::see_to(pane.clone(), request.shown.id.clone()));
                    }
                }
                None => {
                    let request = Request { route: Some((route, sender)), ..Request::new(pane.id, asked) };
                    state.approvals.add(pane, request);
                }
            }
        })
    })?;
    Some(Pending { pane: pane.clone(), rulings })
}

/// Keeps a pane's requests in step with its screen.
pub(super) fn attend(pane: &Rc<Pane>, state: &mut PaneState) {
    screen::follow(pane, state);
    name_late_tool(pane, state);
    present_news(pane, state);
}

fn present_news(pane: &Pane, state: &mut PaneState) {
    while let Some(index) = state.approvals.requests.iter().position(|request| request.has_news) {
        let request = &state.approvals.requests[index];
        let shown = presenting::present(pane, state, request);
        let awaits_ruling = request.awaits_ruling && standing::ruling(pane, state, request).is_some();
        let request = &mut state.approvals.requests[index];
        let has_changed = std::mem::replace(&mut request.shown, shown) != request.shown;
        (request.has_news, request.awaits_ruling) = (false, awaits_ruling);
        let id = request.shown.id.clone();
        if !std::mem::replace(&mut request.is_announced, true) {
            pane.context.events.publish(Event::ApprovalRequested { id, pane: pane.id });
        } else if has_changed {
            pane.context.events.publish(Event::ApprovalChanged { id, pane: pane.id });
        }
    }
}

/// A dialog can be seen before the journal is read, as it always is by a new daemon. Rules and supervisors
/// go by the tool, so they get another look.
fn name_late_tool(pane: &Rc<Pane>, state: &mut PaneState) {
    if !state.running().is_some_and(|resident| resident.observed.is_current()) {
        return;
    }
    let found = state.approvals.requests.iter().find_map(|request| {
        let is_open =
            (request.tool.is_none() || request.is_presumed) && request.shown.kind == ApprovalKind::Permission;
        let dialog = screen::dialog_of(state, request).filter(|_| is_open && request.is_free())?;
        let presumed =
            || tools::out_of_sight(state, dialog).filter(|_| !request.is_presumed).map(|tool| (tool, true));
        let (tool, is_presumed) =
            tools::behind(state, &dialog.text).map(|tool| (tool, false)).or_else(presumed)?;
        Some((request.shown.id.clone(), tool, is_presumed))
    });
    let Some((id, tool, is_presumed)) = found else { return };
    if let Some(request) = state.approvals.get_mut(&id) {
        request.name_tool(tool);
        request.is_presumed = is_presumed;
        pane.spawn(supervision::see_to(pane.clone(), id));
    }
}

impl Pending {
    /// None once the request is closed, or is left to the agent's own dialog.
    pub async fn next(&mut self) -> Option<Ruling> {
        self.rulings.recv().await
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.rulings.close();
        let pane = self.pane.clone();
        // Whoever drops this may be inside an update.
        self.pane.spawn(async move { pane.touch() });
    }
}

impl Request {
    fn new(pane: PaneId, asked: Asked) -> Request {
        let shown = ApprovalRequest {
            id: format!("r{}", &random::hex()[..8]),
            pane,
            kind: asked.kind,
            tool: None,
            text: cut(&asked.text, LONGEST_TEXT),
            cut: false,
            input: Value::Null,
            choices: choices(&asked.choices),
            multiple: asked.multiple,
            parts: Vec::new(),
            free_text: asked.free_text,
            answerable: true,
            always: None,
            prefixes: Vec::new(),
            asked_ms: now().0,
        };
        let mut request = Request {
            shown,
            text: asked.text,
            is_from_screen: false,
            tool: None,
            is_presumed: false,
            route: None,
            sighting: None,
            is_being_answered: false,
            awaits_ruling: false,
            has_news: true,
            is_announced: false,
        };
        if let Some(tool) = asked.tool {
            request.name_tool(tool);
        }
        request
    }

    fn name_tool(&mut self, tool: Tool) {
        self.shown.tool = Some(cut(&tool.name, LONGEST_LABEL));
        let input = Some(&tool.input).filter(|input| input.len() <= LONGEST_INPUT);
        self.shown.input = input.and_then(|input| serde_json::from_str(input).ok()).unwrap_or_default();
        (self.tool, self.has_news) = (Some(tool), true);
        self.awaits_ruling = true;
    }

    fn deed(&self, state: &PaneState) -> deed::Deed {
        self.tool.as_ref().map_or(deed::Deed::Unknown, |tool| tool.deed(state))
    }

    /// Its hook has run, and its dialog is on its way.
    fn is_undrawn(&self) -> bool {
        let draws = |route: &Route| !route.holds_dialog && route.name != acp::NAME;
        self.sighting.is_none() && self.route.as_ref().is_some_and(|(route, _)| draws(route))
    }

    fn is_free(&self) -> bool {
        self.route.is_none() && !self.is_being_answered
    }

    fn asked(&self) -> Millis {
        Millis(self.shown.asked_ms)
    }
}

impl Approvals {
    pub(super) fn load(store: &Store, pane: PaneId) -> Approvals {
        Approvals { requests: Vec::new(), terms: Terms::load(store, pane), tools: Vec::new(), hush: None }
    }

    pub fn list(&self) -> impl Iterator<Item = &ApprovalRequest> {
        self.requests.iter().filter(|request| !request.awaits_ruling).map(|request| &request.shown)
    }

    /// Whether a dialog that is yet to be drawn will add to a request.
    pub fn awaits_dialog(&self) -> bool {
        self.requests.iter().any(|request| request.is_undrawn() && request.shown.choices.is_empty())
    }

    /// The tools that go to its supervisor.
    pub fn supervised(&self) -> &[String] {
        &self.terms.supervised
    }

    pub fn standing(&self) -> impl Iterator<Item = StandingAnswer> {
        self.terms.standing()
    }

    /// The agent says that it no longer waits.
    pub(super) fn end_wait(&mut self, wait: &str) {
        for request in &mut self.requests {
            request.route.take_if(|(route, _)| route.wait == wait);
        }
    }

    pub(super) fn forget(&mut self, context: &Context) {
        self.close_unanswered(context, |_| true);
        context.store.forget(&self.terms);
    }

    fn get(&self, id: &str) -> Option<&Request> {
        self.requests.iter().find(|request| request.shown.id == id)
    }

    fn get_mut(&mut self, id: &str) -> Option<&mut Request> {
        self.requests.iter_mut().find(|request| request.shown.id == id)
    }

    fn add(&mut self, pane: &Rc<Pane>, request: Request) {
        let id = request.shown.id.clone();
        self.requests.push(request);
        pane.spawn(supervision::see_to(pane.clone(), id));
    }

    fn close(&mut self, context: &Context, record: &ApprovalRecord) {
        for request in self.requests.extract_if(.., |request| request.shown.id == record.id) {
            self.tools.retain(|tool| request.tool.as_ref().is_none_or(|own| own.id != tool.id));
        }
        log::add(&context.store, record);
        context.events.publish(Event::ApprovalClosed { id: record.id.clone(), pane: record.pane });
    }

    fn close_unanswered(&mut self, context: &Context, is_over: impl Fn(&Request) -> bool) {
        let over = self.requests.iter().filter(|request| !request.is_being_answered && is_over(request));
        let records: Vec<_> =
            over.map(|request| log::record(&request.shown, ApprovalOutcome::Closed)).collect();
        records.iter().for_each(|record| self.close(context, record));
    }
}

/// Lets a pane look at its requests again when some time has passed.
fn review_after(pane: &Rc<Pane>, pause: Duration) {
    let later = pane.clone();
    pane.spawn(async move {
        tokio::time::sleep(pause).await;
        later.touch();
    });
}

fn choices(labels: &[String]) -> Vec<ApprovalChoice> {
    let choice = |(index, label): (usize, &String)| ApprovalChoice {
        id: (index + 1).to_string(),
        label: cut(label, LONGEST_LABEL),
        description: None,
    };
    labels.iter().take(MOST_CHOICES).enumerate().map(choice).collect()
}
