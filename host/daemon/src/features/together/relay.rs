//! Passing an agent's replies on: to its parent, and to the agents that it is connected to.
//!
//! A reply joins the receiver's prompts under a key made from its turn, and only then counts as passed on.
//! A daemon that dies in between offers the same key again, which adds nothing.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use hive_core::conversation::{Thread, Turn};
use hive_core::{Millis, Outcome};
use hive_protocol::methods::{AgentStatus, Cause};
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Together, quoted};
use crate::base::clock::{in_words, is_past_setback};
use crate::base::{invalid, now, record};
use crate::fleet::limits;
use crate::pane::{Offer, Pane, PaneState, check_prompt, prompts};

/// Limit on agents that work together: bytes of a reply that is passed on. The rest is cut, with a note.
const LONGEST_REPLY: usize = 64 * 1024;
/// Limit on agents that work together: reports from a pane in a minute. One more is `RATE_LIMITED`.
const REPORTS_PER_MINUTE: usize = 30;
/// Limit on agents that work together: panes that get one pane's replies. More are refused.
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

record!(Relay, "relay", |it| it.pane);

impl Relay {
    /// Leaves out the turns that have ended.
    fn from_now(state: &PaneState) -> Relay {
        let ended = thread(state).and_then(|thread| thread.turns().rfind(|turn| turn.outcome.is_some()));
        let began = state.running().map_or(state.record().created, |resident| resident.started);
        Relay {
            pane: state.record().id,
            feeds: Vec::new(),
            last_turn: ended.map(|turn| (turn.id.clone(), session_of(state).map(str::to_owned))),
            since: ended.map_or(began, |turn| turn.started.max(began)),
        }
    }

    /// The oldest turn that has ended and was not dealt with.
    fn next_turn(&self, state: &PaneState) -> Option<Turn> {
        // Ids may repeat across sessions, and a pane is bound to its next session before its turns are replaced.
        // A bridge counts its turns from the start again, also in a session that it has loaded.
        let has_lasting_ids = state.record().mode.is_terminal();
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

pub fn receivers(together: &Together, pane: PaneId) -> Vec<PaneId> {
    let relays = together.relays.borrow();
    relays.get(&pane).iter().flat_map(|relay| &relay.feeds).map(|feed| feed.to).collect()
}

pub fn connect(together: &Together, pane: &Pane, to: PaneId) -> Result<(), Error> {
    add_feed(together, pane, to, Relay::from_now(&pane.state()))
}

/// For a pane that was just spawned. A shell would run a reply.
pub fn connect_to_parent(together: &Together, pane: &Rc<Pane>) -> Result<(), Error> {
    let parent = pane.state().record().parent;
    let parent = parent.and_then(|id| together.fleet.pane(id)).filter(|it| it.state().running().is_some());
    parent.map_or(Ok(()), |parent| connect_new(together, pane, parent.id))
}

/// Counts in the pane's first turn, which may be over already.
pub fn connect_new(together: &Together, pane: &Rc<Pane>, to: PaneId) -> Result<(), Error> {
    let since = pane.state().record().created;
    add_feed(together, pane, to, Relay { pane: pane.id, feeds: Vec::new(), last_turn: None, since })?;
    pane.touch();
    Ok(())
}

fn add_feed(together: &Together, pane: &Pane, to: PaneId, first: Relay) -> Result<(), Error> {
    let from = pane.id;
    if from == to {
        return Err(invalid("a pane cannot be connected to itself"));
    }
    if leads_to(together, to, from) {
        return Err(invalid(format!(
            "that would be a cycle: the replies of pane {to} already reach pane {from}; \
             `hive ctl disconnect {to}` ends that"
        )));
    }
    let mut relay = together.relays.borrow().get(&from).cloned().unwrap_or(first);
    if relay.feeds.iter().any(|feed| feed.to == to) {
        return Ok(());
    }
    if relay.feeds.len() == MOST_FEEDS {
        return Err(Code::LimitExceeded.error(format!("a pane's replies go to {MOST_FEEDS} panes at most")));
    }
    relay.feeds.push(Feed { to, knows_until: Millis::default() });
    together.fleet.store.put(&relay)?;
    together.relays.borrow_mut().insert(from, relay);
    Ok(())
}

fn leads_to(together: &Together, start: PaneId, goal: PaneId) -> bool {
    let (mut open, mut seen) = (vec![start], HashSet::new());
    while let Some(pane) = open.pop() {
        open.extend(receivers(together, pane).into_iter().filter(|next| seen.insert(*next)));
    }
    seen.contains(&goal)
}

pub fn disconnect(together: &Together, pane: PaneId, to: Option<PaneId>) {
    change(together, pane, |relay| relay.feeds.retain(|feed| to.is_some_and(|to| to != feed.to)));
}

pub(super) fn forget(together: &Together, pane: PaneId) {
    disconnect(together, pane, None);
    let mut senders: Vec<PaneId> = together.relays.borrow().keys().copied().collect();
    senders.retain(|sender| receivers(together, *sender).contains(&pane));
    senders.into_iter().for_each(|sender| disconnect(together, sender, Some(pane)));
}

fn change(together: &Together, pane: PaneId, change: impl FnOnce(&mut Relay)) {
    let mut relays = together.relays.borrow_mut();
    let Some(relay) = relays.get_mut(&pane) else { return };
    change(relay);
    if relay.feeds.is_empty() {
        together.fleet.store.forget(relay);
        relays.remove(&pane);
    } else {
        together.fleet.store.note(relay);
    }
}

/// For a pane that leaves ACP. Its journal has the turns that were passed on, with other ids and times.
pub fn skip_past_turns(together: &Together, pane: PaneId) {
    change(together, pane, |relay| (relay.last_turn, relay.since) = (None, now()));
}

fn note_known(together: &Together, pane: &Pane, receiver: PaneId, until: Millis) {
    change(together, pane.id, |relay| {
        for feed in relay.feeds.iter_mut().filter(|feed| feed.to == receiver) {
            if until > feed.knows_until || is_past_setback(until, feed.knows_until) {
                feed.knows_until = until;
            }
        }
    });
}

/// `reader` has read the reply to a prompt, or else the last one, so a copy that still waits for it is taken back.
pub fn note_collected(
    together: &Together,
    pane: &Pane,
    prompt_id: Option<&str>,
    is_finished: bool,
    reader: PaneId,
) {
    let find = |state: &PaneState| {
        let thread = thread(state)?;
        let Some(id) = prompt_id else { return thread.turns().next_back().cloned() };
        let own = prompts::turn_of(state.prompts(), thread, state.prompts().by_id(id)?)?;
        // The reply to a prompt that was cut off is that of the turn which finished its work.
        let is_cut_off = |turn: &&Turn| is_finished && turn.outcome == Some(Outcome::Failed);
        thread.turns().skip_while(|turn| *turn != own).find(|turn| !is_cut_off(turn)).cloned()
    };
    let last = find(&pane.state());
    let (Some(turn), Some(reader)) = (last, together.fleet.pane(reader)) else { return };
    note_known(together, pane, reader.id, turn.started);
    let key = key_of(pane.id, &turn);
    // It is too late for one that is being typed.
    let _ = reader.cancel_prompt(&key);
}

pub async fn tell_parent(together: &Together, pane: &Pane, text: &str) -> Result<PaneId, Error> {
    check_prompt(text)?;
    let parent = pane.state().record().parent.and_then(|id| together.fleet.pane(id)).ok_or_else(|| {
        let why = format!("pane {} has no parent: no pane started it, or that one is closed", pane.id);
        Code::NotFound.error(why).with("pane", pane.id.to_string())
    })?;
    if parent.state().running().is_none() {
        let why = format!("no agent runs in the parent, pane {}, and a shell would run the text", parent.id);
        return Err(Code::AgentNotRunning.error(why));
    }
    let rule = format!("a pane may report {REPORTS_PER_MINUTE} times a minute");
    let admitted = together.reports.take(pane.id, REPORTS_PER_MINUTE, std::time::Instant::now());
    admitted.map_err(|wait| limits::too_fast(&rule, wait))?;
    let text = format!("[hive] Report from {}:\n{text}", sender(&pane.state()));
    parent.submit(Offer::queued(text, None)).await?;
    note_known(together, pane, parent.id, now());
    Ok(parent.id)
}

/// Runs for as long as the pane is open.
pub async fn pass_replies_on(together: Rc<Together>, pane: Rc<Pane>) {
    let together = &*together;
    let next = |state: &PaneState| {
        let turn =
            together.relays.borrow().get(&pane.id)?.next_turn(state).filter(|turn| is_judged(state, turn))?;
        Some((session_of(state).map(str::to_owned), message(state, &turn), turn))
    };
    while let Ok(Some((session, text, turn))) = pane.until(None, next).await {
        // A reader that waits for this very reply goes first.
        tokio::task::yield_now().await;
        let parent = pane.state().record().parent;
        for to in receivers(together, pane.id) {
            // A parent that waits must hear of a failure too. To others it would be no input.
            let is_for_it = turn.outcome == Some(Outcome::Finished) || Some(to) == parent;
            if let Some(text) = text.as_ref().filter(|_| is_for_it)
                && let Err(error) =
                    offer(together, &pane, to, turn.started, key_of(pane.id, &turn), text).await
            {
                tracing::warn!("a reply of pane {} did not reach pane {to}: {:?}", pane.id, error.code);
            }
        }
        change(together, pane.id, |relay| {
            (relay.last_turn, relay.since) = (Some((turn.id, session)), turn.started)
        });
    }
}

/// A parent would otherwise wait for ever for the reply of an agent that has crashed.
pub async fn tell_of_crash(together: Rc<Together>, pane: Rc<Pane>) {
    let together = &*together;
    let Ok(Some(exit)) = pane.until(None, |state| state.exit()).await else { return };
    let parent = pane.state().record().parent;
    let Some(parent) = parent.filter(|_| exit.code != Some(0)) else { return };
    tokio::time::sleep(LAST_RECORDS).await;
    let Some(asked) = unanswered_since(&pane.state()) else { return };
    let why = pane.state().not_running().message;
    let text = format!("[hive] No reply will come from {}:\n{why}", sender(&pane.state()));
    match offer(together, &pane, parent, asked, format!("crash-{}-{}", pane.id, asked.0), &text).await {
        Ok(()) => note_known(together, &pane, parent, asked),
        Err(error) => {
            tracing::warn!("the end of pane {} did not reach pane {parent}: {:?}", pane.id, error.code)
        }
    }
}

/// The time of a prompt whose turn never ended.
fn unanswered_since(state: &PaneState) -> Option<Millis> {
    let last_turn = thread(state).and_then(|thread| thread.turns().next_back());
    let open = last_turn.filter(|turn| turn.outcome.is_none()).map(|turn| turn.started);
    let failed = state.prompts().latest().filter(|prompt| matches!(prompt.result, Some(Err(_))));
    open.max(failed.map(|prompt| prompt.accepted)).filter(|_| !state.is_closed())
}

/// `began` is the start of the turn that `text` is about.
async fn offer(
    together: &Together,
    pane: &Pane,
    to: PaneId,
    began: Millis,
    key: String,
    text: &str,
) -> Result<(), Error> {
    let is_wanted = || {
        let relays = together.relays.borrow();
        let wants = |feed: &Feed| {
            feed.to == to && (feed.knows_until < began || is_past_setback(began, feed.knows_until))
        };
        relays.get(&pane.id).is_some_and(|relay| relay.feeds.iter().any(wants))
    };
    for _ in (0..ARRIVAL_LOOKS).take_while(|_| is_wanted() && together.fleet.pane(to).is_none()) {
        tokio::time::sleep(ARRIVAL_PAUSE).await;
    }
    let Some(receiver) = together.fleet.pane(to) else { return Ok(()) };
    receiver.until_greeted().await;
    match is_wanted() {
        true => receiver.submit(Offer::queued(text.to_owned(), Some(key))).await.map(drop),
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
                true => format!("\n[hive] Cut here; `hive ctl read {}` gives the rest.", state.record().id),
                false => String::new(),
            };
            Some(format!("[hive] Reply from {from}:\n{start}{rest}"))
        }
        Outcome::Failed => {
            let detail = turn.detail.as_deref().map(|it| &it[..it.floor_char_boundary(LONGEST_REPLY)]);
            let why = Cause::from(turn.failure.unwrap_or_default().cause).with_detail(detail);
            Some(format!("[hive] The turn of {from} failed:\n{why}\n[hive] {}", outlook(state, turn)))
        }
        Outcome::Interrupted => None,
    }
}

/// What follows a failed turn is known only once the pane, too, takes it for ended.
fn is_judged(state: &PaneState, turn: &Turn) -> bool {
    let is_open = state.is_ending_in_doubt() || state.status() == Some(AgentStatus::Working);
    !(turn.outcome == Some(Outcome::Failed) && is_last(state, turn) && is_open)
}

fn is_last(state: &PaneState, turn: &Turn) -> bool {
    thread(state).and_then(|thread| thread.turns().next_back()) == Some(turn)
}

/// Whether the agent goes on after a failed turn, and when.
fn outlook(state: &PaneState, failed: &Turn) -> String {
    match state.resumes_at() {
        _ if !is_last(state, failed) => "It has had another turn since.".to_owned(),
        Some(at) => format!("It goes on by itself at {}, and its reply follows then.", in_words(at)),
        None if state.is_going_on() => "It is going on by itself, and its reply follows.".to_owned(),
        None => "It does not go on by itself.".to_owned(),
    }
}

fn sender(state: &PaneState) -> String {
    let name = state.record().name.as_deref().unwrap_or(state.agent_or_command());
    format!("pane {} {}", state.record().id, quoted(name))
}

/// None until the journal has been read to its end.
fn thread(state: &PaneState) -> Option<&Thread> {
    let observed = &state.resident()?.observed;
    observed.is_current().then_some(&observed.conversation.main)
}

fn session_of(state: &PaneState) -> Option<&str> {
    state.resident()?.observed.exact_session()
}

fn key_of(pane: PaneId, turn: &Turn) -> String {
    let digest = Sha256::digest(&turn.id);
    let short = digest.iter().take(8).fold(0, |number, byte| number << 8 | u64::from(*byte));
    format!("reply-{pane}-{}-{short:016x}", turn.started.0)
}
