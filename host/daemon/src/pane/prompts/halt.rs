//! Holding the queue after a turn that failed or was interrupted, and going on from there.
//!
//! A halt is stored, and lasts until a later turn finishes or a person lifts it. Only a prompt that `goes_first`
//! passes it: a person's, or the one that continues the turn.

use std::rc::Rc;
use std::time::Duration;

use hive_core::conversation::{Body, Item};
use hive_core::event::{Failure, Role};
use hive_core::going_on::{self, TURN_CUT_OFF};
use hive_core::{Cause, Millis, Outcome};
use hive_protocol::methods::Trouble;
use hive_protocol::{Error, PaneId};
use serde::{Deserialize, Serialize};

use super::reply::Ending;
use super::{Prompt, Prompts, turn_of};
use crate::base::{Store, clock, now, record};
use crate::pane::ending::TurnEnd;
use crate::pane::{Pane, PaneState, Resident};

/// Timing of going on after a failure: how long after the reset hive steps in for an agent that said that it
/// would continue by itself.
///
/// An agent that continues by itself was seen to do so two minutes late.
const OWN_DELAY: Duration = Duration::from_secs(6 * 60);
/// How long a turn may take to end after the key that interrupts it.
const KEY_TO_END: Duration = Duration::from_secs(5);
/// Limit on prompts: bytes of a request that is quoted when its turn is continued. A longer one is not
/// quoted.
const LONGEST_REQUEST: usize = 64 * 1024;
const KEY_PREFIX: &str = "hive-go-on-";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Halt {
    pane: PaneId,
    /// The agent's process, and the number of that turn in it.
    turn: (Option<u32>, u64),
    session: Option<String>,
    end: TurnEnd,
    /// What a person sends from then on goes first.
    since: Millis,
    stage: Stage,
    /// How often the work was continued in vain.
    retries: usize,
    /// The key of the prompt that was cut off, and the words of the request.
    prompt: Option<String>,
    request: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    ForPerson,
    /// A person stopped it, so it holds however the turn ends.
    Stopped,
    Until(Millis),
    /// The prompt that continues the turn is stored.
    GoingOn,
    /// That pane has the work.
    HandedOver(PaneId),
    /// It is kept only so that its turn halts nothing again.
    Lifted,
}

record!(Halt, "halt", |it| it.pane);

impl Halt {
    /// After the agent's last turn. `previous` is the halt that this turn was to end.
    fn after(state: &PaneState, resident: &Resident, end: TurnEnd, previous: Option<&Halt>) -> Halt {
        let (turn, ended) = (mark(resident), resident.verdict().since);
        let earlier = previous.filter(|it| it.turn == turn || it.is_continued_by_last_turn(&state.prompts));
        let failure_of = |end: &TurnEnd| end.failure.unwrap_or_default();
        let tried = earlier.filter(|it| failure_of(&end).repeats(&failure_of(&it.end)));
        let retries = tried.map_or(0, |it| it.retries + usize::from(it.turn != turn));
        let resumes_at = end.failure.and_then(|it| it.resumes_at(ended, retries));
        let is_by_key = end.outcome == Outcome::Interrupted && ended <= state.last_request + KEY_TO_END;
        let (thread, journalled) = (&resident.observed.conversation.main, resident.journalled_turn());
        let is_its_prompt =
            |it: &&Prompt| journalled.is_some() && turn_of(&state.prompts, thread, it) == journalled;
        let prompt = state.prompts.all.iter().rfind(|it| it.typed.is_some()).filter(is_its_prompt);
        let words = |item: &Item| match &item.body {
            Body::Message { role: Role::User, text, .. } => Some(text.clone()),
            _ => None,
        };
        // A prompt that went by a hook is no message of the user's in that turn.
        let request = journalled.filter(|_| !prompt.is_some_and(Prompt::is_handed));
        let request = request.and_then(|turn| thread.items_in(turn).rev().find_map(words));
        let request = request.filter(|text| !text.starts_with(TURN_CUT_OFF) && text.len() <= LONGEST_REQUEST);
        let earlier = earlier.filter(|it| it.turn != turn || journalled.is_none());
        Halt {
            pane: state.record.id,
            turn,
            session: resident.observed.exact_session().map(str::to_owned),
            end,
            since: if is_by_key { ended.min(state.last_request) } else { ended },
            stage: resumes_at.map_or(Stage::ForPerson, Stage::Until),
            retries,
            prompt: earlier.map_or(prompt.map(|it| it.key.clone()), |it| it.prompt.clone()),
            request: request.or_else(|| earlier?.request.clone()),
        }
    }

    fn is_continued_by_last_turn(&self, prompts: &Prompts) -> bool {
        let is_other_work =
            |it: &Prompt| !is_continuation(it) && it.typed.is_some_and(|typed| typed.at > self.since);
        matches!(self.stage, Stage::Until(_) | Stage::GoingOn) && !prompts.all.iter().any(is_other_work)
    }

    fn has_turn_since(&self, resident: &Resident) -> bool {
        resident.verdict().turns_started > if self.turn.0 == resident.pid { self.turn.1 } else { 0 }
    }

    /// When hive continues the turn. That is later if the agent means to do it itself.
    fn due(&self, resident: &Resident) -> Option<Millis> {
        let Stage::Until(at) = self.stage else { return None };
        let is_its_own = self.turn.0 == resident.pid && self.end.failure.is_some_and(|it| it.goes_on);
        Some(if is_its_own { at + OWN_DELAY } else { at }).filter(|_| !self.has_turn_since(resident))
    }

    fn is_for_reset(&self) -> bool {
        matches!(
            (self.stage, self.end.failure),
            (Stage::Until(_), Some(Failure { cause: Cause::UsageLimit, .. }))
        )
    }

    fn continuation(&self) -> Prompt {
        let text = going_on::continuation(TURN_CUT_OFF, self.request.as_deref());
        Prompt { text, ..Prompt::blank(self.pane, format!("{KEY_PREFIX}{}", self.since.0)) }
    }
}

fn mark(resident: &Resident) -> (Option<u32>, u64) {
    (resident.pid, resident.verdict().turns_started)
}

/// A prompt is pending until its Enter is confirmed, and its turn can be over by then.
fn has_begun(prompt: &Prompt, resident: &Resident) -> bool {
    prompt.typed.is_some_and(|typed| resident.verdict().turns_started > typed.turns_before)
}

fn is_continuation(prompt: &Prompt) -> bool {
    prompt.key.starts_with(KEY_PREFIX)
}

impl Prompts {
    pub(super) fn holding(&self) -> Option<&Halt> {
        self.halt.as_ref().filter(|halt| halt.stage != Stage::Lifted)
    }

    /// New prompts then join the queue, whoever sends them.
    pub(super) fn awaits_reset(&self) -> bool {
        self.holding().is_some_and(Halt::is_for_reset)
    }

    fn set_halt(&mut self, store: &Store, halt: Option<Halt>) {
        if self.halt != halt {
            match (&halt, &self.halt) {
                (Some(halt), _) => store.note(halt),
                (None, last) => last.iter().for_each(|last| store.forget(last)),
            }
            (self.halt, self.has_changed) = (halt, true);
        }
    }

    fn set_stage(&mut self, store: &Store, stage: Stage) {
        self.set_halt(store, self.halt.clone().map(|halt| Halt { stage, ..halt }));
    }

    /// The prompt is stored first. After a crash in between, its key keeps it from being added twice.
    fn go_on(&mut self, store: &Store) -> Result<(), Error> {
        if let Some(prompt) =
            self.halt.as_ref().map(Halt::continuation).filter(|it| self.get(&it.key).is_none())
        {
            self.put_first(store, prompt)?;
        }
        self.set_stage(store, Stage::GoingOn);
        Ok(())
    }

    fn call_continuation_off(&mut self, store: &Store) {
        let is_unsent = |it: &mut Prompt| is_continuation(it) && it.typed.is_none() && it.result.is_none();
        for prompt in self.all.extract_if(.., is_unsent) {
            store.forget(&prompt);
            self.has_changed = true;
        }
    }

    /// The prompt whose turn was cut off.
    pub(super) fn cut_off(&self) -> Option<&Prompt> {
        self.get(self.holding()?.prompt.as_deref()?)
    }

    pub(super) fn leave_halt_to(&mut self, store: &Store, heir: PaneId) {
        if self.holding().is_some() {
            self.set_stage(store, Stage::HandedOver(heir));
        }
    }

    /// For an agent that goes on counting its turns in another process, or in none.
    pub(in crate::pane) fn move_halt(&mut self, store: &Store, from: Option<u32>, to: Option<u32>) {
        let moved =
            |halt: Halt| if halt.turn.0 == from { Halt { turn: (to, halt.turn.1), ..halt } } else { halt };
        self.set_halt(store, self.halt.clone().map(moved));
    }

    /// For a pane that closes, or whose agent is replaced by a stranger to that turn.
    pub(super) fn forget_halt(&mut self, store: &Store) {
        self.set_halt(store, None);
    }
}

/// Keeps the halt in step with the agent's turns, and lets through what may pass it.
pub(super) fn attend(pane: &Pane, state: &mut PaneState) {
    let store = &pane.context.store;
    judge(store, state);
    let (Some(resident), Some(halt)) = (state.running(), state.prompts.holding()) else { return };
    let is_elsewhere =
        resident.observed.exact_session().zip(halt.session.as_deref()).is_some_and(|(now, then)| now != then);
    if halt.has_turn_since(resident) {
        return state.prompts.call_continuation_off(store);
    } else if is_elsewhere && matches!(halt.stage, Stage::Until(_)) {
        return state.prompts.set_stage(store, Stage::ForPerson);
    } else if state.is_busy()
        || state.is_ending_in_doubt()
        || state.prompts.is_frozen
        || state.prompts.due().is_some()
    {
        return;
    }
    let is_afterwards = |it: &&Prompt| it.is_personal && clock::is_since(it.accepted, halt.since);
    let personal = state.prompts.pending().find(is_afterwards).filter(|_| !halt.is_for_reset()).cloned();
    // The journal may show that the agent has gone on while no daemon ran.
    let is_due = halt.due(resident).is_some_and(|due| due <= now()) && !state.is_catching_up();
    let stored = match personal {
        Some(prompt) => state.prompts.put_first(store, prompt),
        None if is_due && pane.context.resumptions.admit(state) => state.prompts.go_on(store),
        None => Ok(()),
    };
    if let Err(error) = stored {
        tracing::error!("letting the queue of pane {} go on: {error}", pane.id);
    }
}

fn judge(store: &Store, state: &mut PaneState) {
    let Some(resident) = state.running().filter(|it| it.is_between_turns()) else { return };
    let (end, known) = (resident.last_ending(), state.prompts.halt.as_ref());
    let same = known.filter(|halt| halt.turn == mark(resident));
    let may_change = |halt: &Halt| {
        matches!(halt.stage, Stage::ForPerson | Stage::Until(_))
            && end.as_ref().is_some_and(|end| end.corrects(&halt.end))
    };
    if state.is_ending_in_doubt() || same.is_some_and(|halt| !may_change(halt)) {
        return;
    }
    if let Some(end) = end.filter(|end| end.outcome != Outcome::Finished) {
        let halt = Halt::after(state, resident, end, known);
        return state.prompts.set_halt(store, Some(halt));
    }
    // Whoever waits for the reply to the prompt that was cut off gets that of the turn which finished its work.
    let finished = known.filter(|halt| same.is_none() && halt.is_continued_by_last_turn(&state.prompts));
    if let Some((key, turn)) = finished.and_then(|halt| halt.prompt.clone()).zip(resident.journalled_turn()) {
        let reply =
            Ending::new(Outcome::Finished, resident.observed.conversation.main.reply_in(turn), None, None);
        if let Some(prompt) = state.prompts.all.iter_mut().find(|prompt| prompt.key == key) {
            prompt.reply = Some(reply);
            store.note(prompt);
        }
    }
    state.prompts.set_halt(store, None);
}

impl Pane {
    /// Holds the queue behind the turn that is about to be interrupted, or behind one that would be continued.
    pub(in crate::pane) fn halt(self: &Rc<Self>) {
        self.update(|state| {
            let (Some(resident), store) = (state.running(), &self.context.store) else { return };
            let end = TurnEnd { outcome: Outcome::Interrupted, failure: None, detail: None };
            let is_in_turn = resident.verdict().turns_started > resident.verdict().turns_ended;
            let halt = is_in_turn
                .then(|| Halt::after(state, resident, end, None))
                .or(state.prompts.holding().cloned());
            state.prompts.call_continuation_off(store);
            if let Some(halt) = halt {
                state.prompts.set_halt(store, Some(Halt { stage: Stage::Stopped, since: now(), ..halt }));
            }
        });
    }

    /// Lets a held queue go on. A turn that would have been continued later is continued first.
    pub async fn resume_queue(self: &Rc<Self>) -> Result<(), Error> {
        self.until(None, |state| (!state.is_ending_in_doubt()).then_some(())).await?;
        self.update(|state| {
            let (resident, store) =
                (state.running().ok_or_else(|| state.not_running())?, &self.context.store);
            match state.prompts.holding() {
                Some(halt) if halt.due(resident).is_some() => state.prompts.go_on(store)?,
                Some(halt) if halt.stage == Stage::GoingOn && state.halt_at_rest().is_none() => {}
                _ => state.prompts.set_stage(store, Stage::Lifted),
            }
            Ok(())
        })
    }
}

impl PaneState {
    /// The halt, while nothing is on its way past it.
    fn halt_at_rest(&self) -> Option<&Halt> {
        let resident = self.running().filter(|it| self.prompts.due().is_none_or(|due| has_begun(due, it)))?;
        self.prompts.holding().filter(|halt| !halt.has_turn_since(resident) && !self.is_busy())
    }

    /// None while a turn runs.
    pub fn last_ending(&self) -> Option<TurnEnd> {
        let stored = self.prompts.halt.as_ref().filter(|halt| {
            !self.is_busy() && self.resident.as_ref().is_none_or(|resident| !halt.has_turn_since(resident))
        });
        let live = self.resident.as_ref().and_then(Resident::last_ending);
        let live = live.filter(|end| stored.is_none_or(|halt| end.corrects(&halt.end)));
        live.or_else(|| Some(stored?.end.clone()))
    }

    /// Whether a prompt that joined the queue would be held.
    pub fn is_halted(&self) -> bool {
        self.prompts.holding().is_some()
    }

    /// Whether prompts wait that will not go as things stand.
    pub fn has_held_prompts(&self) -> bool {
        self.halt_at_rest().is_some() && !self.prompts.is_sending() && self.prompts.pending().next().is_some()
    }

    /// Since when it stands at a usage limit with nothing being sent, unless somebody has stopped it or let it go on.
    pub fn at_limit_since(&self) -> Option<Millis> {
        let halt = self.halt_at_rest().filter(|it| matches!(it.stage, Stage::ForPerson | Stage::Until(_)))?;
        (halt.end.failure?.cause == Cause::UsageLimit && !self.prompts.is_sending()).then_some(halt.since)
    }

    /// The pane that took over the turn that was cut off.
    pub(in crate::pane) fn heir(&self) -> Option<PaneId> {
        let Stage::HandedOver(heir) = self.halt_at_rest()?.stage else { return None };
        Some(heir)
    }

    /// When the work goes on by itself.
    pub fn resumes_at(&self) -> Option<Millis> {
        let Stage::Until(at) = self.halt_at_rest()?.stage else { return None };
        Some(at)
    }

    /// Whether a turn that was cut off is going to be continued, or is being continued, with no person's help.
    pub fn is_going_on(&self) -> bool {
        let is_automatic = |halt: &Halt| match halt.stage {
            Stage::Until(_) => true,
            stage => stage == Stage::GoingOn && self.halt_at_rest().is_none(),
        };
        self.is_ending_in_doubt()
            || (self.running().is_some() && self.prompts.holding().is_some_and(is_automatic))
    }

    pub fn trouble(&self) -> Trouble {
        let failed = self.last_ending().filter(|end| end.outcome == Outcome::Failed);
        let (failure, detail) = failed.map(|end| (end.failure.unwrap_or_default(), end.detail)).unzip();
        let resumes_at_ms = self.resumes_at().map(|at| at.0);
        let held = self.has_held_prompts() || resumes_at_ms.is_some();
        Trouble { cause: failure.map(|it| it.cause.into()), detail: detail.flatten(), resumes_at_ms, held }
    }

    /// For a person: why the queue holds, and what lets it go on.
    pub(in crate::pane) fn why_held(&self) -> Option<String> {
        let (halt, Trouble { cause, detail, .. }) = (self.halt_at_rest()?, self.trouble());
        let detail = detail.map(|words| format!(": {words}")).unwrap_or_default();
        let why =
            cause.map_or("was interrupted".to_owned(), |it| format!("failed ({}{detail})", it.in_words()));
        let until = match halt.stage {
            Stage::Until(at) => format!("it goes on at {}", clock::in_words(at)),
            _ => format!(
                "send a prompt to finish that turn's work, or skip it with `hive ctl queue resume {}`",
                halt.pane
            ),
        };
        Some(format!("the queue is held, since the last turn {why}; {until}"))
    }

    pub(in crate::pane) fn halt_deadline(&self) -> Option<Millis> {
        Some(going_on::next_look(self.halt_at_rest()?.due(self.running()?)?, now()))
    }
}
