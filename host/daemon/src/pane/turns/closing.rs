//! Storing a turn that has ended.

use std::time::Duration;

use hive_core::conversation::Body;
use hive_core::event::Role;
use hive_core::{Millis, Outcome};
use hive_protocol::Code;
use tokio::task::spawn_local;

use super::fate::Pulse;
use super::{Occasion, Turn, Underway, shortened};
use crate::base::now;
use crate::git::Git;
use crate::pane::{Pane, PaneState};

const BETWEEN_PRUNINGS: Duration = Duration::from_secs(3600);
/// A sign of work that comes this soon after a turn, with no prompt, is still that turn's.
const AFTERMATH: Duration = Duration::from_secs(5);

impl Pane {
    pub fn git_of(&self, root: &str) -> Git {
        Git::in_folder(root, Code::GitError, self.context.vault.known_of(&self.state().record.surroundings))
    }

    pub(super) async fn drop_turn(&self, underway: Underway) {
        self.context.checkpoints.underway.remove(|it| it.pane == self.id);
        if let Some(name) = &underway.kept_as {
            let _ = self.git_of(&underway.root).release(name).await;
        }
    }

    pub(super) async fn close_turn(&self, underway: Underway, ended: Millis) {
        let (git, store) = (self.git_of(&underway.root), &self.context.store);
        let (outcome, last) = (outcome(&self.state(), &underway.occasion), Turn::last(store, self.id));
        let asked = asked(&self.state(), underway.began, last.as_ref());
        let mut span = underway.span(&git, ended).await;
        let is_unprompted = underway.occasion == Occasion::Unseen && asked.is_none();
        let has_changes = span.as_ref().is_ok_and(|span| !span.files.is_empty());
        if self.state().closed || (!has_changes && (is_unprompted || !underway.was_delivered(&self.state())))
        {
            return self.drop_turn(underway).await;
        }
        if let Ok(found) = &mut span {
            self.share_with_others(&git, &underway, found).await;
            span = git.keep(&found.after).await.map_err(|error| error.message).and(span);
        }
        let (began, number_in_agent) = (underway.began, underway.number);
        let prompt = if underway.occasion.has_prompt() { underway.prompt } else { asked.or(underway.prompt) };
        let number = last.as_ref().map_or(1, |last| last.number + 1);
        let (pane, root, ended) = (self.id, underway.root, Some(ended));
        let turn = Turn { pane, number, number_in_agent, root, prompt, outcome, began, ended, span };
        let earlier =
            last.filter(|last| is_unprompted && last.ended.is_some_and(|at| began < at + AFTERMATH));
        store.note(&earlier.and_then(|earlier| earlier.joined_with(&turn)).unwrap_or(turn));
        self.context.checkpoints.underway.remove(|it| it.pane == self.id);
        self.prune(git);
    }

    /// The journal can trail the end of a turn, and may be alone in knowing its prompt and how it ended.
    pub(super) fn complete_last_turn(&self) {
        let (state, store) = (self.state(), &self.context.store);
        let is_current = |turn: &Turn| {
            turn.number_in_agent == Some(Pulse::of(&state).turns)
                && state.running().is_some_and(|resident| turn.ended > Some(resident.started))
        };
        let Some(turn) = Turn::last(store, self.id).filter(is_current) else { return };
        let outcome = state.last_ending().map(|end| end.outcome).or(turn.outcome);
        let prompt = turn.prompt.clone().or_else(|| asked(&state, turn.began, None));
        if (outcome, &prompt) != (turn.outcome, &turn.prompt) {
            store.note(&Turn { outcome, prompt, ..turn });
        }
    }

    fn prune(&self, git: Git) {
        let (context, horizon) = (&self.context, self.context.horizon());
        let mut pruned = context.checkpoints.pruned.borrow_mut();
        pruned.retain(|_, at| now().since(*at) < BETWEEN_PRUNINGS);
        if !pruned.contains_key(&git.folder) {
            pruned.insert(git.folder.clone(), now());
            // The last stays, so that no number is given twice.
            let turns = Turn::all(&context.store, self.id);
            turns
                .iter()
                .rev()
                .skip(1)
                .filter(|it| it.began < horizon)
                .for_each(|it| context.store.forget(it));
            spawn_local(async move { git.release_older(horizon).await });
        }
    }
}

fn outcome(state: &PaneState, occasion: &Occasion) -> Option<Outcome> {
    match state.exit {
        Some(exit) if *occasion == Occasion::OneShot => {
            Some(if exit.code == Some(0) { Outcome::Finished } else { Outcome::Failed })
        }
        // A hook has carried it on into the next prompt.
        _ if state.is_busy() => Some(Outcome::Finished),
        _ => state
            .last_ending()
            .map(|end| end.outcome)
            .or(state.status().is_none().then_some(Outcome::Interrupted)),
    }
}

/// What the journal has as the prompt of a turn that `began` then, unless that is still the `last` turn's.
fn asked(state: &PaneState, began: Millis, last: Option<&Turn>) -> Option<String> {
    let mut items = state.resident.as_ref()?.observed.conversation.main.items().rev();
    let (at, text) = items.find_map(|item| match &item.body {
        Body::Message { role: Role::User, text, .. } => Some((item.at, shortened(text))),
        _ => None,
    })?;
    let is_new =
        last.is_none_or(|last| at >= began || (at >= last.began && last.prompt.as_ref() != Some(&text)));
    (is_new && at + AFTERMATH >= began).then_some(text)
}
