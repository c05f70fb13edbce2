use std::{collections::BTreeMap, ops::Deref};

use super::{Conversation, Item, Message, Tool, Turn, Wait};
use crate::{
    Edit, Failure, Heard, Hook, Hooks, Millis, Outcome, Result, Role, Sink, Source, Tokens, WaitKind,
};

/// A provider's events, folded. It dereferences to the session's own [`Conversation`].
#[derive(Debug, Default)]
pub struct Transcript {
    /// What happened in the session itself.
    pub own: Conversation,
    /// What it took over from another session.
    pub inherited: Conversation,
    /// What each sub-agent did itself, by id.
    pub children: BTreeMap<String, Conversation>,
    /// The length of the largest serialized state.
    pub state_size: usize,
    owner: Option<String>,
    source_inherited: bool,
    about: Option<String>,
    copied: bool,
    at: Option<Millis>,
    /// What sub-agents copied from their parents.
    discarded: Conversation,
    hook_state: Vec<u8>,
}

impl Deref for Transcript {
    type Target = Conversation;

    fn deref(&self) -> &Conversation {
        &self.own
    }
}

impl Transcript {
    /// Hands a provider one hook, with what it remembered from those before.
    pub fn hear<P: Hooks>(&mut self, hook: &Hook) -> Result<Heard> {
        (self.owner, self.source_inherited) = (None, false);
        (self.about, self.copied, self.at) = (None, false, None);
        let (heard, state) = crate::hooks::hear::<P>(hook, &self.hook_state.clone(), self)?;
        self.hook_state = state;
        Ok(heard)
    }

    pub(super) fn start_batch(&mut self, source: &Source) {
        (self.owner, self.source_inherited) = (source.subagent.clone(), source.inherited);
        (self.about, self.copied, self.at) = (None, false, None);
    }

    fn current(&mut self) -> &mut Conversation {
        match (self.about.as_ref().or(self.owner.as_ref()), self.copied || self.source_inherited) {
            (None, false) => &mut self.own,
            (None, true) => &mut self.inherited,
            (Some(id), false) => self.children.entry(id.clone()).or_default(),
            (Some(_), true) => &mut self.discarded,
        }
    }

    fn set_status(&mut self, status: &'static str) {
        self.current().status = Some(status);
        self.current().status_at = self.at;
    }
}

impl Sink for Transcript {
    fn at(&mut self, time: Option<Millis>) {
        self.at = time;
    }

    fn about(&mut self, subagent: Option<&str>) {
        self.about = subagent.map(Into::into);
    }

    fn inherited(&mut self, copied: bool) {
        self.copied = copied;
    }

    fn cwd(&mut self, path: &str) {
        self.current().cwd = Some(path.into());
    }

    fn title(&mut self, title: &str) {
        self.current().title = Some(title.into());
    }

    fn model(&mut self, model: &str) {
        self.current().model = Some(model.into());
    }

    fn release(&mut self, version: &str) {
        self.current().release = Some(version.into());
    }

    fn forked_from(&mut self, session: &str) {
        self.current().forked_from = Some(session.into());
    }

    fn turn_started(&mut self, _: &str) {
        let turn = Turn { at: self.at, ..Turn::default() };
        self.current().turns.push(turn);
    }

    fn turn_ended(&mut self, outcome: Outcome, detail: Option<&str>) {
        match self.current().open_turn() {
            Some(turn) => (turn.outcome, turn.detail) = (Some(outcome), detail.map(Into::into)),
            None => self.current().stray_ends += 1,
        }
    }

    fn turn_failed(&mut self, failure: Failure, detail: Option<&str>) {
        if let Some(turn) =
            self.current().turns.last_mut().filter(|it| it.outcome.is_none() || it.failure.is_some())
        {
            (turn.outcome, turn.failure) = (None, Some(failure));
        }
        self.turn_ended(Outcome::Failed, detail);
    }

    fn prompt_queued(&mut self, text: &str) {
        self.current().queued.push(text.into());
    }

    fn prompt_dequeued(&mut self, text: &str) {
        self.current().dequeued.push(text.into());
    }

    fn message(&mut self, id: &str, role: Role, text: &str) {
        if let Some(turn) = self.current().open_turn().filter(|_| role == Role::Assistant) {
            turn.reply = Some(text.into());
        }
        self.current().put(Item::Message(Message { id: id.into(), role, text: text.into(), cut: false }));
    }

    fn message_cut(&mut self, id: &str) {
        if let Some(Item::Message(message)) = self.current().item(id) {
            message.cut = true;
        }
    }

    fn remove(&mut self, id: &str) {
        self.current().items.retain(|item| item.id() != id);
    }

    fn rewind(&mut self, id: &str) {
        let items = &mut self.current().items;
        items.truncate(items.iter().position(|item| item.id() == id).unwrap_or(items.len()));
    }

    fn compacted(&mut self) {
        self.current().compactions += 1;
    }

    fn tool_started(&mut self, id: &str, name: &str, summary: &str, input: &str) {
        let [id, name, summary, input] = [id, name, summary, input].map(String::from);
        self.current().put(Item::Tool(Tool { id, name, summary, input, ..Tool::default() }));
    }

    fn tool_edits(&mut self, id: &str, edits: &[Edit]) {
        if let Some(Item::Tool(tool)) = self.current().item(id) {
            tool.edits = edits.into();
        }
    }

    fn tool_ended(&mut self, id: &str, outcome: Outcome, output: &str) {
        if let Some(Item::Tool(tool)) = self.current().item(id) {
            (tool.outcome, tool.output) = (Some(outcome), output.into());
        }
    }

    fn wait_started(&mut self, id: &str, kind: WaitKind, text: &str, choices: &[String]) {
        let waits = &mut self.current().waits;
        waits.retain(|wait| wait.id != id);
        waits.push(Wait { id: id.into(), kind, text: text.into(), choices: choices.into(), ended: false });
    }

    fn wait_ended(&mut self, id: &str) {
        self.current().waits.iter_mut().for_each(|wait| wait.ended |= wait.id == id);
    }

    fn usage(&mut self, request: &str, model: Option<&str>, tokens: Tokens, cost: Option<f64>) {
        self.current().models.extend(model.map(|model| (request.into(), model.into())));
        self.current().requests.insert(request.into(), tokens);
        self.current().costs.extend(cost.map(|cost| (request.into(), cost)));
    }

    fn cached_for_an_hour(&mut self, request: &str, tokens: u64) {
        self.current().cached_for_an_hour.insert(request.into(), tokens);
    }

    fn quota(&mut self, minutes: u32, used_percent: f64, resets_at: Option<Millis>) {
        self.current().quota.insert(minutes, (used_percent, resets_at));
    }

    fn context(&mut self, used: u64, size: u64) {
        self.current().context = Some((used, size));
    }

    fn subagent_started(&mut self, id: &str, _: &str) {
        self.current().subagents.insert(id.into(), None);
    }

    fn subagent_ended(&mut self, id: &str, outcome: Outcome) {
        self.current().subagents.insert(id.into(), Some(outcome));
    }

    fn background(&mut self, tasks: u32) {
        self.current().background.push(tasks);
    }

    fn idle(&mut self) {
        self.set_status("idle");
    }

    fn working(&mut self) {
        self.set_status("working");
    }

    fn blocked(&mut self, kind: WaitKind, _: &str) {
        self.set_status(match kind {
            WaitKind::Permission => "permission",
            WaitKind::Question => "question",
            WaitKind::Other => "blocked",
        });
    }

    fn unreadable(&mut self, reason: &str) {
        self.current().unreadable = Some(reason.into());
    }

    fn incomplete(&mut self, reason: &str) {
        self.current().incomplete = Some(reason.into());
    }
}
