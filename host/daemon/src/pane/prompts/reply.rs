//! Waiting for the reply to a pane's latest prompt, or to a certain one.

use std::time::Duration;

use hive_core::conversation::{Body, Item, Turn};
use hive_core::event::Role;
use hive_core::{Cause, Millis, Outcome, Status};
use hive_protocol::methods::{Delivery, TurnOutcome, TurnReply};
use hive_protocol::{Code, Error, frame};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{KEPT_RECEIPTS, answers};
use crate::base::clock::{is_ahead, is_since};
use crate::base::now;
use crate::pane::{Pane, PaneState, Prompt, Resident};

/// How long the journal may trail the terminal before its silence is believed.
const JOURNAL_LAG: Duration = Duration::from_secs(3);
/// The same for a turn that nobody can have interrupted. A busy machine holds some journals back this long.
const LONGEST_JOURNAL_LAG: Duration = Duration::from_secs(15);
/// After a crash of the daemon, even a reader that does not want to wait gives the provider this long.
const SHORTEST_CATCH_UP: Duration = Duration::from_secs(2);
/// Limit on prompts: bytes of a reply. The rest is cut.
///
/// In bytes of JSON, so that the reply fits in a frame.
const LONGEST_TEXT: usize = 900 * 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Ending {
    pub outcome: Outcome,
    pub text: Option<String>,
    pub detail: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
}

impl Ending {
    pub fn new(outcome: Outcome, text: Option<&str>, detail: Option<String>, turn: Option<&Turn>) -> Ending {
        let text = text.map(|text| text[..text.floor_char_boundary(frame::MAX_BYTES)].to_owned());
        let cause =
            (outcome == Outcome::Failed).then(|| turn.and_then(|it| it.failure).unwrap_or_default().cause);
        Ending { outcome, text, detail, cause }
    }
}

impl Pane {
    /// Without an `id`, the reply to the latest prompt. With `through_reset`, neither a failure nor a held queue ends
    /// the wait while the work will go on by itself.
    pub async fn await_reply(
        &self,
        id: Option<&str>,
        deadline: Instant,
        through_reset: bool,
    ) -> Result<TurnReply, Error> {
        loop {
            let reply = self.await_answer(id, deadline).await?;
            self.after_turn().await;
            let is_stuck = reply.trouble.cause.is_some() || reply.trouble.held;
            if !(through_reset
                && is_stuck
                && reply.outcome != Some(TurnOutcome::Finished)
                && self.state().is_going_on())
            {
                return Ok(reply);
            }
            if self.until(Some(deadline), |state| (!state.is_going_on()).then_some(())).await?.is_none() {
                return Ok(TurnReply { outcome: None, ..reply });
            }
        }
    }

    async fn await_answer(&self, id: Option<&str>, deadline: Instant) -> Result<TurnReply, Error> {
        self.within(SHORTEST_CATCH_UP, |state| !state.is_catching_up()).await?;
        let key = id.map(|id| {
            self.state().prompts.by_id(id).map(|it| it.key.clone()).ok_or_else(|| missing(self, id))
        });
        let key = key.transpose()?;
        let key = key.as_deref();
        loop {
            let is_held = |state: &PaneState| {
                let prompt = key.map_or(state.prompts.latest(), |key| state.prompts.get(key));
                state.has_held_prompts() && prompt.is_some_and(|prompt| prompt.result.is_none())
            };
            let settled = |state: &PaneState| {
                journalled(state, key).or_else(|| (is_over(state, key) || is_held(state)).then_some(Ok(None)))
            };
            match self.until(Some(deadline), settled).await?.transpose()? {
                None => return Ok(reply(&self.state(), None)),
                Some(Some(ending)) => return Ok(reply(&self.state(), Some(ending))),
                Some(None) if is_held(&self.state()) => return Ok(reply(&self.state(), None)),
                Some(None) => {}
            }
            // Opening a file tells nobody, so a provider may have yet to see the session.
            self.state().running().filter(|it| it.session().is_none()).inspect(|it| it.nudge());
            let lag = if expects_more(&self.state(), key) { LONGEST_JOURNAL_LAG } else { JOURNAL_LAG };
            let lag_end = Instant::now() + lag;
            let moves_on =
                |state: &PaneState| (journalled(state, key).is_some() || !is_over(state, key)).then_some(());
            if self.until(Some(lag_end.min(deadline)), moves_on).await?.is_none() {
                let state = self.state();
                let has_waited = lag_end <= deadline
                    || state.running().is_none_or(|it| now().since(it.verdict().since) > lag);
                return Ok(reply(&state, if has_waited { Some(unjournalled(&state, key)?) } else { None }));
            }
        }
    }
}

fn missing(pane: &Pane, id: &str) -> Error {
    check_gives_replies(&pane.state()).err().unwrap_or_else(|| {
        Code::NotFound.error(format!(
            "pane {} has no prompt {id:?}: it is another pane's, was cancelled, or is older than the last \
             {KEPT_RECEIPTS}",
            pane.id
        ))
    })
}

fn check_gives_replies(state: &PaneState) -> Result<&Resident, Error> {
    let Some(resident) = &state.resident else {
        let error = Code::UnsupportedCapability
            .error("no agent runs in this pane; `hive ctl screen` prints what it shows");
        return Err(if state.exit.is_some() { state.not_running() } else { error });
    };
    if !resident.is_observed() {
        let why = resident.observed.fault.clone().or(resident.entry.agent.note.clone());
        let why = why.unwrap_or_else(|| "it has no provider that reads its journal".to_owned());
        return Err(
            Code::UnsupportedCapability.error(format!("{} gives no replies: {why}", resident.entry.id()))
        );
    }
    Ok(resident)
}

/// The answer, if the journal or the fate of the prompt gives one.
fn journalled(state: &PaneState, key: Option<&str>) -> Option<Result<Option<Ending>, Error>> {
    match key.map(|key| state.prompts.get(key)) {
        Some(None) => return Some(Err(Code::NotFound.error("the prompt was taken out of the queue"))),
        Some(Some(Prompt { reply: Some(ending), .. })) => return Some(Ok(Some(ending.clone()))),
        Some(Some(Prompt { result: Some(Err(error)), .. })) => return Some(Err(error.clone())),
        Some(Some(_)) => return check_gives_replies(state).err().map(Err),
        None => {}
    }
    let resident = match check_gives_replies(state) {
        Ok(resident) => resident,
        Err(error) => return Some(Err(error)),
    };
    match latest_prompt(state, resident).map(|prompt| &prompt.result) {
        Some(None) => return None,
        Some(Some(Err(error))) if !has_started_after_all(state, resident) => return Some(Err(error.clone())),
        _ => {}
    }
    ended_turn(state, resident).filter(|_| !state.is_catching_up()).map(|ending| Ok(Some(ending)))
}

/// The prompt that is waited for, and its turn.
fn subject<'a>(
    state: &'a PaneState,
    resident: &'a Resident,
    key: Option<&str>,
) -> (Option<&'a Prompt>, Option<&'a Turn>) {
    match key.and_then(|key| state.prompts.get(key)) {
        Some(prompt) => {
            (Some(prompt), answers::turn_of(&state.prompts, &resident.observed.conversation.main, prompt))
        }
        None => (latest_prompt(state, resident), latest_turn(state, resident)),
    }
}

/// A later prompt has started, so the status and the outcome are no longer this one's.
fn is_superseded(state: &PaneState, prompt: Option<&Prompt>) -> bool {
    let next = prompt.and_then(|prompt| answers::successor(&state.prompts, prompt));
    next.is_some_and(|next| matches!(next.result, Some(Ok(_))) && !next.is_handed())
}

/// A prompt that was given up on can still start, if the agent only lagged or a person pressed Enter.
fn has_started_after_all(state: &PaneState, resident: &Resident) -> bool {
    let typed = latest_prompt(state, resident).and_then(|prompt| prompt.typed);
    typed.is_some_and(|typed| resident.verdict().turns_started > typed.turns_before)
}

/// The last turn since the prompt, once it has ended.
fn ended_turn(state: &PaneState, resident: &Resident) -> Option<Ending> {
    let thread = &resident.observed.conversation.main;
    let turn = latest_turn(state, resident)?;
    // A turn that the terminal has shown to start may not be in the journal yet.
    let is_overtaken = resident.verdict().status != Status::Idle && latest_prompt(state, resident).is_none();
    let outcome = turn.outcome.filter(|_| !is_overtaken)?;
    Some(Ending::new(outcome, thread.reply_in(turn), turn.detail.clone(), Some(turn)))
}

/// The journal's last turn, if it is the latest prompt's. One that a hook carried on began before that prompt,
/// and may have been closed once already.
fn latest_turn<'a>(state: &PaneState, resident: &'a Resident) -> Option<&'a Turn> {
    let (thread, asked) = (&resident.observed.conversation.main, asked_at(state, resident));
    let has_answered = || {
        let is_reply = |item: &Item| matches!(item.body, Body::Message { role: Role::Assistant, .. });
        thread.items().next_back().is_some_and(|item| !is_since(asked, item.at) && is_reply(item))
    };
    let was_carried_on = latest_prompt(state, resident).is_some_and(Prompt::is_handed)
        && resident.verdict().status == Status::Idle
        && has_answered();
    thread.turns().next_back().filter(|turn| is_since(turn.started, asked) || was_carried_on)
}

/// By all other evidence, no reply is still to come.
fn is_over(state: &PaneState, key: Option<&str>) -> bool {
    let Some(resident) = state.running() else { return true };
    let (verdict, (prompt, _)) = (resident.verdict(), subject(state, resident, key));
    let has_run = match prompt.filter(|prompt| prompt.typed.is_none_or(|typed| !typed.by_argument)) {
        Some(prompt) => prompt.result.is_some(),
        None => verdict.turns_ended > 0,
    };
    has_run && (verdict.status == Status::Idle || is_superseded(state, prompt)) && !state.is_catching_up()
}

/// Whether the turn would pass for interrupted, though no key was pressed in it.
fn expects_more(state: &PaneState, key: Option<&str>) -> bool {
    let Some(resident) = state.running() else { return false };
    let (_, Some(turn)) = subject(state, resident, key) else { return false };
    let is_unexplained = match resident.verdict().outcome {
        Some(Outcome::Interrupted | Outcome::Failed) => false,
        Some(Outcome::Finished) => resident.observed.conversation.main.reply_in(turn).is_none(),
        None => true,
    };
    is_unexplained && state.last_request < asked_at(state, resident)
}

/// For a turn that ended without the journal saying so, as some do when they are interrupted.
fn unjournalled(state: &PaneState, key: Option<&str>) -> Result<Ending, Error> {
    let resident = state.running().ok_or_else(|| state.not_running())?;
    let thread = &resident.observed.conversation.main;
    let (prompt, turn) = subject(state, resident, key);
    let text = turn.and_then(|turn| thread.reply_in(turn));
    let was_command = prompt.is_some_and(|prompt| prompt.result == Some(Ok(Delivery::Entered)));
    let (outcome, detail) = match resident.verdict().outcome.filter(|_| !is_superseded(state, prompt)) {
        _ if was_command && turn.is_none() => {
            (Outcome::Finished, Some("the command started no turn".to_owned()))
        }
        Some(Outcome::Failed) => {
            let (failure, detail) =
                state.last_ending().map(|end| (end.failure, end.detail)).unwrap_or_default();
            let cause = failure.unwrap_or_default().cause;
            return Ok(Ending { cause: Some(cause), ..Ending::new(Outcome::Failed, text, detail, turn) });
        }
        Some(Outcome::Interrupted) => (Outcome::Interrupted, None),
        _ if resident.session().is_none() => {
            return Err(Code::SessionUnknown
                .error(format!("the turn has ended, but the pane is {}", resident.binding())));
        }
        Some(Outcome::Finished) if text.is_some() => (Outcome::Finished, None),
        _ if turn.is_some() => {
            (Outcome::Interrupted, Some("the journal does not say how it ended".to_owned()))
        }
        _ => {
            let why =
                resident.observed.fault.as_deref().or(resident.observed.conversation.unreadable.as_deref());
            return Err(Code::SessionUnknown.error(format!(
                "the turn has ended, but {}",
                why.unwrap_or("its journal does not have it")
            )));
        }
    };
    Ok(Ending::new(outcome, text, detail, turn))
}

fn reply(state: &PaneState, ending: Option<Ending>) -> TurnReply {
    let note = match &ending {
        None => Some(why_no_reply(state)),
        Some(Ending { outcome, detail, .. }) => {
            let how = match outcome {
                Outcome::Finished => None,
                Outcome::Interrupted => Some("the turn was interrupted"),
                Outcome::Failed => Some("the turn failed"),
            };
            Some([how, detail.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(": "))
                .filter(|note| !note.is_empty())
        }
    };
    let (outcome, mut trouble) = (ending.as_ref().map(|ending| ending.outcome.into()), state.trouble());
    if let Some(Ending { cause, detail, .. }) = &ending {
        (trouble.cause, trouble.detail) = (cause.map(Into::into), cause.and(detail.clone()));
    }
    let mut text = ending.and_then(|ending| ending.text);
    let truncated = text.as_mut().is_some_and(fit_in_frame);
    let question = state.question().map(|question| question.text);
    TurnReply {
        pane: state.record.id,
        outcome,
        text,
        truncated,
        note,
        status: state.status(),
        question,
        trouble,
    }
}

fn why_no_reply(state: &PaneState) -> String {
    if state.has_held_prompts() {
        return state.situation();
    }
    let is_unasked = |resident: &&Resident| {
        let verdict = resident.verdict();
        verdict.status == Status::Idle
            && verdict.turns_ended == 0
            && latest_prompt(state, resident).is_none()
            && latest_turn(state, resident).is_none()
    };
    let Some(resident) = state.running().filter(is_unasked).filter(|_| state.is_at_rest()) else {
        return format!("the turn has not ended: {}", state.situation());
    };
    let id = state.record.id;
    let mut note = format!("the agent has had no turn since it started; `hive send {id} TEXT` begins one");
    if resident.observed.conversation.main.turns().next_back().is_some() {
        note.push_str(&format!(", and `hive ctl conversation {id}` shows the earlier ones"));
    }
    note
}

/// Whether it had to be cut.
fn fit_in_frame(text: &mut String) -> bool {
    let mut encoded = 0;
    let end = text.char_indices().find(|(_, character)| {
        encoded += match character {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            '\0'..' ' => 6,
            other => other.len_utf8(),
        };
        encoded > LONGEST_TEXT
    });
    end.map(|(end, _)| end).is_some_and(|end| {
        text.truncate(end);
        true
    })
}

/// Prompts for an earlier agent in this pane do not count.
fn latest_prompt<'a>(state: &'a PaneState, resident: &Resident) -> Option<&'a Prompt> {
    let is_for_it = |prompt: &&Prompt| {
        // One that woke the agent was accepted before that started.
        let is_since_start = prompt.result.is_none() || answers::sent(prompt) >= resident.started;
        resident.group.is_none() || is_since_start || is_ahead(resident.started)
    };
    state.prompts.latest().filter(is_for_it)
}

fn asked_at(state: &PaneState, resident: &Resident) -> Millis {
    latest_prompt(state, resident)
        .map_or(resident.started, |prompt| prompt.typed.map_or(prompt.accepted, |typed| typed.at))
}
