//! Passing an agent's replies on: to its parent, and to the agents that it is connected to.
//!
//! A reply joins the receiver's prompts under a key made from its turn, and only then counts as passed on.
//! A daemon that dies in between offers the same key again, which adds nothing.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use hive_core::conversation::{Thread, Turn};
use hive_core::{Millis, Outcome};
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::quoted;
use crate::base::clock::is_past_setback;
use crate::base::store::Record;
use crate::fleet::limits;
use crate::now;
use crate::pane::prompts::{self, queue};
use crate::pane::{Pane, PaneState};
use crate::server::daemon::Daemon;

const LONGEST_REPLY: usize = 64 * 1024;
const MOST_FEEDS: usize = 32;
/// A receiver that is still being restored is looked for this often, a pause apart.
const ARRIVAL_LOOKS: usize = 120;
const ARRIVAL_PAUSE: Duration = Duration::from_millis(250);
/// After an agent's exit, its journal may yet show that the turn ended.
const LAST_RECORDS: Duration = Duration::from_secs(2);

/// Where one pane's replies go, and how far they have gone.
#[derive(Clone, Serialize, Deserialize)]
pub struct Relay {
    pub pane: PaneId,
    feeds: Vec<Feed>,
    /// The id of the last turn that was dealt with, and its session.
    last_turn: Option<(String, Option<String>)>,
    /// Earlier turns are history, as in a session that was resumed.
    since: Millis,
}

#[derive(Clone, Serialize, Deserialize)]
struct Feed {
    to: PaneId,
    /// The receiver has what it needs of the turns that had started by then.
    knows_until: Millis,
}

impl Record for Relay {
    const KIND: &'static str = "relay";

    fn key(&self) -> String {
        self.pane.to_string()
    }
}

impl Relay {
    /// Leaves out the turns that have ended.
    fn from_now(state: &PaneState) -> Relay {
        let ended = thread(state).and_then(|thread| thread.turns().rfind(|turn| turn.outcome.is_some()));
        let began = state.running().map_or(state.record.created, |resident| resident.started);
        Relay {
            pane: state.record.id,
            feeds: Vec::new(),
            last_turn: ended.map(|turn| (turn.id.clone(), session_of(state).map(str::to_owned))),
            since: ended.map_or(began, |turn| turn.started.max(began)),
        }
    }

    /// The oldest turn that has ended and was not dealt with.
    fn next_turn(&self, state: &PaneState) -> Option<Turn> {
        // Ids may repeat across sessions, and a pane is bound to its next session before its turns are replaced.
        // A bridge counts its turns from the start again, also in a session that it has loaded.
        let has_lasting_ids = state.record.mode.is_terminal();
        let is_last = |turn: &Turn| {
            self.last_turn.as_ref().is_some_and(|(id, session)| {
                let is_same_session = has_lasting_ids && session.as_deref() == session_of(state);
                *id == turn.id && (turn.started == self.since || is_same_session)
            })
        };
        let is_new = |turn: &&Turn| {
            (turn.started >= self.since || is_past_setback(turn.started, self.since)) && !is_last(turn)
        };
        thread(state)?.turns().rev().filter(|turn| turn.outcome.is_some()).take_while(is_new).last().cloned()
    }
}

pub fn receivers(daemon: &Daemon, pane: PaneId) -> Vec<PaneId> {
    let relays = daemon.together.relays.borrow();
    relays.get(&pane).iter().flat_map(|relay| &relay.feeds).map(|feed| feed.to).collect()
}

pub fn connect(pane: &Pane, to: PaneId) -> Result<(), Error> {
    add_feed(pane, to, Relay::from_now(&pane.state()))
}

/// For a pane that was just spawned, whose first turn may be over already. A shell would run a reply.
pub fn connect_to_parent(pane: &Rc<Pane>) -> Result<(), Error> {
    let (parent, since) = (pane.state().record.parent, pane.state().record.created);
    let parent = parent.and_then(|id| pane.daemon.pane(id)).filter(|it| it.state().running().is_some());
    if let Some(parent) = parent {
        add_feed(pane, parent.id, Relay { pane: pane.id, feeds: Vec::new(), last_turn: None, since })?;
        pane.update(|_| ());
    }
    Ok(())
}

fn add_feed(pane: &Pane, to: PaneId, first: Relay) -> Result<(), Error> {
    let (daemon, from) = (&pane.daemon, pane.id);
    if from == to {
        return Err(Code::InvalidRequest.error("a pane cannot be connected to itself"));
    }
    if leads_to(daemon, to, from) {
        return Err(Code::InvalidRequest.error(format!(
            "that would be a cycle: the replies of pane {to} already reach pane {from}; \
             `hive ctl disconnect {to}` ends that"
        )));
    }
    let mut relay = daemon.together.relays.borrow().get(&from).cloned().unwrap_or(first);
    if relay.feeds.iter().any(|feed| feed.to == to) {
        return Ok(());
    }
    if relay.feeds.len() == MOST_FEEDS {
        return Err(Code::LimitExceeded.error(format!("a pane's replies go to {MOST_FEEDS} panes at most")));
    }
    relay.feeds.push(Feed { to, knows_until: Millis::default() });
    daemon.store.put(&relay)?;
    daemon.together.relays.borrow_mut().insert(from, relay);
    Ok(())
}

fn leads_to(daemon: &Daemon, start: PaneId, goal: PaneId) -> bool {
    let (mut open, mut seen) = (vec![start], HashSet::new());
    while let Some(pane) = open.pop() {
        open.extend(receivers(daemon, pane).into_iter().filter(|next| seen.insert(*next)));
    }
    seen.contains(&goal)
}

pub fn disconnect(daemon: &Daemon, pane: PaneId, to: Option<PaneId>) {
    change(daemon, pane, |relay| relay.feeds.retain(|feed| to.is_some_and(|to| to != feed.to)));
}

pub(super) fn forget(daemon: &Daemon, pane: PaneId) {
    disconnect(daemon, pane, None);
    let mut senders: Vec<PaneId> = daemon.together.relays.borrow().keys().copied().collect();
    senders.retain(|sender| receivers(daemon, *sender).contains(&pane));
    senders.into_iter().for_each(|sender| disconnect(daemon, sender, Some(pane)));
}

fn change(daemon: &Daemon, pane: PaneId, change: impl FnOnce(&mut Relay)) {
    let mut relays = daemon.together.relays.borrow_mut();
    let Some(relay) = relays.get_mut(&pane) else { return };
    change(relay);
    if relay.feeds.is_empty() {
        daemon.store.forget(relay);
        relays.remove(&pane);
    } else {
        daemon.store.note(relay);
    }
}

/// For a pane that leaves ACP. Its journal has the turns that were passed on, with other ids and times.
pub fn skip_past_turns(pane: &Pane) {
    change(&pane.daemon, pane.id, |relay| (relay.last_turn, relay.since) = (None, now()));
}

fn note_known(pane: &Pane, receiver: PaneId, until: Millis) {
    change(&pane.daemon, pane.id, |relay| {
        for feed in relay.feeds.iter_mut().filter(|feed| feed.to == receiver) {
            if until > feed.knows_until || is_past_setback(until, feed.knows_until) {
                feed.knows_until = until;
            }
        }
    });
}

/// `reader` has read the reply to a prompt, or else the last one, so a copy that still waits for it is taken back.
pub fn note_collected(pane: &Pane, prompt_id: Option<&str>, reader: PaneId) {
    let find = |state: &PaneState| match prompt_id {
        Some(id) => prompts::turn_of(&state.prompts, thread(state)?, state.prompts.by_id(id)?).cloned(),
        None => thread(state)?.turns().next_back().cloned(),
    };
    let last = find(&pane.state());
    let (Some(turn), Some(reader)) = (last, pane.daemon.pane(reader)) else { return };
    note_known(pane, reader.id, turn.started);
    let key = key_of(pane.id, &turn);
    // It is too late for one that is being typed.
    let _ = reader.update(|state| state.prompts.cancel(&pane.daemon.store, &key));
}

pub fn tell_parent(pane: &Pane, text: &str) -> Result<PaneId, Error> {
    prompts::check_text(text)?;
    let parent = pane.state().record.parent.and_then(|id| pane.daemon.pane(id)).ok_or_else(|| {
        let why = format!("pane {} has no parent: no pane started it, or that one is closed", pane.id);
        Code::NotFound.error(why).with("pane", pane.id.to_string())
    })?;
    if parent.state().running().is_none() {
        let why = format!("no agent runs in the parent, pane {}, and a shell would run the text", parent.id);
        return Err(Code::AgentNotRunning.error(why));
    }
    limits::admit_report(&pane.daemon, pane.id)?;
    let text = format!("[hive] Report from {}:\n{text}", sender(&pane.state()));
    queue::enqueue(&parent, text)?;
    note_known(pane, parent.id, now());
    Ok(parent.id)
}

/// Runs for as long as the pane is open.
pub async fn pass_replies_on(pane: Rc<Pane>) {
    let daemon = &pane.daemon;
    let next = |state: &PaneState| {
        let turn = daemon.together.relays.borrow().get(&pane.id)?.next_turn(state)?;
        Some((session_of(state).map(str::to_owned), message(state, &turn), turn))
    };
    while let Ok(Some((session, text, turn))) = pane.until(None, next).await {
        // A reader that waits for this very reply goes first.
        tokio::task::yield_now().await;
        let parent = pane.state().record.parent;
        for to in receivers(daemon, pane.id) {
            // A parent that waits must hear of a failure too. To others it would be no input.
            let is_for_it = turn.outcome == Some(Outcome::Finished) || Some(to) == parent;
            if let Some(text) = text.as_ref().filter(|_| is_for_it)
                && let Err(error) = offer(&pane, to, turn.started, key_of(pane.id, &turn), text).await
            {
                tracing::warn!("a reply of pane {} did not reach pane {to}: {:?}", pane.id, error.code);
            }
        }
        change(daemon, pane.id, |relay| {
            (relay.last_turn, relay.since) = (Some((turn.id, session)), turn.started)
        });
    }
}

/// A parent would otherwise wait for ever for the reply of an agent that has crashed.
pub async fn tell_of_crash(pane: Rc<Pane>) {
    let Ok(Some(exit)) = pane.until(None, |state| state.exit).await else { return };
    let parent = pane.state().record.parent;
    let Some(parent) = parent.filter(|_| exit.code != Some(0)) else { return };
    tokio::time::sleep(LAST_RECORDS).await;
    let Some(asked) = unanswered_since(&pane.state()) else { return };
    let why = pane.state().not_running().message;
    let text = format!("[hive] No reply will come from {}:\n{why}", sender(&pane.state()));
    match offer(&pane, parent, asked, format!("crash-{}-{}", pane.id, asked.0), &text).await {
        Ok(()) => note_known(&pane, parent, asked),
        Err(error) => {
            tracing::warn!("the end of pane {} did not reach pane {parent}: {:?}", pane.id, error.code)
        }
    }
}

/// The time of a prompt whose turn never ended.
fn unanswered_since(state: &PaneState) -> Option<Millis> {
    let last_turn = thread(state).and_then(|thread| thread.turns().next_back());
    let open = last_turn.filter(|turn| turn.outcome.is_none()).map(|turn| turn.started);
    let failed = state.prompts.latest().filter(|prompt| matches!(prompt.result, Some(Err(_))));
    open.max(failed.map(|prompt| prompt.accepted)).filter(|_| !state.closed)
}

/// `began` is the start of the turn that `text` is about.
async fn offer(pane: &Pane, to: PaneId, began: Millis, key: String, text: &str) -> Result<(), Error> {
    let is_wanted = || {
        let relays = pane.daemon.together.relays.borrow();
        let wants = |feed: &Feed| {
            feed.to == to && (feed.knows_until < began || is_past_setback(began, feed.knows_until))
        };
        relays.get(&pane.id).is_some_and(|relay| relay.feeds.iter().any(wants))
    };
    for _ in (0..ARRIVAL_LOOKS).take_while(|_| is_wanted() && pane.daemon.pane(to).is_none()) {
        tokio::time::sleep(ARRIVAL_PAUSE).await;
    }
    let Some(receiver) = pane.daemon.pane(to) else { return Ok(()) };
    receiver.until_greeted().await;
    match is_wanted() {
        true => queue::enqueue_once(&receiver, text.to_owned(), key),
        false => Ok(()),
    }
}

/// Its first line keeps a reply that starts with `/` or `!` from being taken for a command.
fn message(state: &PaneState, turn: &Turn) -> Option<String> {
    let from = sender(state);
    match turn.outcome? {
        Outcome::Finished => {
            let reply = thread(state)?.reply_in(turn).unwrap_or("(no output)");
            let start = &reply[..reply.floor_char_boundary(LONGEST_REPLY)];
            let rest = match start.len() < reply.len() {
                true => format!("\n[hive] Cut here; `hive ctl read {}` gives the rest.", state.record.id),
                false => String::new(),
            };
            Some(format!("[hive] Reply from {from}:\n{start}{rest}"))
        }
        Outcome::Failed => {
            let detail = turn.detail.as_deref().unwrap_or("no reason was given");
            let detail = &detail[..detail.floor_char_boundary(LONGEST_REPLY)];
            Some(format!("[hive] The turn of {from} failed:\n{detail}"))
        }
        Outcome::Interrupted => None,
    }
}

fn sender(state: &PaneState) -> String {
    let name = state.record.name.as_deref().unwrap_or(state.agent_or_command());
    format!("pane {} {}", state.record.id, quoted(name))
}

/// None until the journal has been read to its end.
fn thread(state: &PaneState) -> Option<&Thread> {
    let observed = &state.resident.as_ref()?.observed;
    observed.is_current().then_some(&observed.conversation.main)
}

fn session_of(state: &PaneState) -> Option<&str> {
    state.resident.as_ref()?.observed.exact_session()
}

fn key_of(pane: PaneId, turn: &Turn) -> String {
    let digest = Sha256::digest(&turn.id);
    let short = digest.iter().take(8).fold(0, |number, byte| number << 8 | u64::from(*byte));
    format!("reply-{pane}-{}-{short:016x}", turn.started.0)
}
