//! A provider's own code with no sandbox around it, ending in the same events as the host makes.

use anyhow::Result;
use hive_core::gauges::{Fill, Window};
use hive_runtime::Millis;
use hive_runtime::event::{self, Event, EventKind, EventKind::*};
use hive_sdk::{Edit, Journal, Outcome, Place, Role, Sink, Source, Tokens, WaitKind, jsonl};

#[derive(Default)]
pub struct Native {
    events: Vec<Event>,
    at: Option<Millis>,
    about: Option<String>,
    copied: bool,
}

impl Native {
    /// As the SDK maps a batch: the state is serialized, and a record that fails is skipped.
    pub fn map<J: Journal>(
        source: &hive_runtime::Source,
        state: &[u8],
        lines: &[u8],
    ) -> Result<(Vec<u8>, Vec<Event>)> {
        let place = Place::new(&source.place.root, &source.place.path);
        let source = Source { note: source.note.clone(), ..Source::lines(&source.session, place) };
        let mut journal: J = if state.is_empty() { J::default() } else { serde_json::from_slice(state)? };
        let mut sink = Native::default();
        jsonl::lines(lines).for_each(|line| drop(journal.record(&line, &source, &mut sink)));
        journal.flush(&source, &mut sink);
        Ok((serde_json::to_vec(&journal)?, sink.events))
    }

    fn emit(&mut self, kind: EventKind) {
        self.events.push(Event { at: self.at, subagent: self.about.clone(), inherited: self.copied, kind });
    }
}

/// A function between two enums whose cases have the same names.
macro_rules! alike {
    ($name:ident: $from:ident => $to:ty: $($case:ident),+) => {
        fn $name(from: $from) -> $to {
            match from { $($from::$case => <$to>::$case),+ }
        }
    };
}

alike!(to_outcome: Outcome => hive_runtime::Outcome: Finished, Interrupted, Failed);
alike!(to_role: Role => event::Role: User, Assistant, Reasoning, Notice);
alike!(to_kind: WaitKind => hive_runtime::WaitKind: Permission, Question, Other);

/// Methods that each emit one event.
macro_rules! emitters {
    ($($name:ident($($parameter:ident: $type:ty),*) => $kind:expr;)+) => {
        $(fn $name(&mut self, $($parameter: $type),*) {
            self.emit($kind);
        })+
    };
}

impl Sink for Native {
    fn at(&mut self, time: Option<u64>) {
        self.at = time.map(Millis);
    }

    fn about(&mut self, subagent: Option<&str>) {
        self.about = subagent.map(Into::into);
    }

    fn inherited(&mut self, copied: bool) {
        self.copied = copied;
    }

    fn turn_failed(&mut self, failure: hive_sdk::Failure, detail: Option<&str>) {
        self.turn_ended(Outcome::Failed, detail);
        // Both sides spell a failure alike.
        let failure = serde_json::to_value(failure).and_then(serde_json::from_value).unwrap_or_default();
        self.events.extend(
            self.events.last().cloned().map(|ended| Event { kind: EventKind::Failure(failure), ..ended }),
        );
    }

    emitters! {
        quota(minutes: u32, used_percent: f64, resets_at: Option<u64>) =>
            Quota(Window { minutes, used_percent, resets_at: resets_at.map(Millis) });
        context(used: u64, size: u64) => Context(Fill { used, size });
        cwd(path: &str) => Cwd(path.into());
        title(title: &str) => Title(title.into());
        model(model: &str) => Model(model.into());
        release(version: &str) => Release(version.into());
        forked_from(session: &str) => ForkedFrom(session.into());
        turn_started(id: &str) => TurnStarted { id: id.into() };
        turn_ended(outcome: Outcome, detail: Option<&str>) =>
            TurnEnded { outcome: to_outcome(outcome), detail: detail.map(Into::into) };
        prompt_queued(text: &str) => PromptQueued { text: text.into() };
        prompt_dequeued(text: &str) => PromptDequeued { text: text.into() };
        message(id: &str, role: Role, text: &str) => Message { id: id.into(), role: to_role(role), text: text.into() };
        message_cut(id: &str) => MessageCut { id: id.into() };
        remove(id: &str) => Remove { id: id.into() };
        rewind(id: &str) => Rewind { id: id.into() };
        compacted() => Compacted;
        tool_started(id: &str, name: &str, summary: &str, input: &str) =>
            ToolStarted { id: id.into(), name: name.into(), summary: summary.into(), input: input.into() };
        tool_edits(id: &str, edits: &[Edit]) => {
            let edits = edits.iter().cloned().map(|Edit { path, old, new }| event::Edit { path, old, new });
            ToolEdits { id: id.into(), edits: event::Edit::kept(edits) }
        };
        tool_ended(id: &str, outcome: Outcome, output: &str) =>
            ToolEnded { id: id.into(), outcome: to_outcome(outcome), output: output.into() };
        wait_started(id: &str, kind: WaitKind, text: &str, choices: &[String]) =>
            WaitStarted { id: id.into(), kind: to_kind(kind), text: text.into(), choices: choices.into() };
        wait_ended(id: &str) => WaitEnded { id: id.into() };
        usage(request: &str, model: Option<&str>, tokens: Tokens, cost: Option<f64>) => {
            let Tokens { input, cached, cache_write, output } = tokens;
            let tokens = event::Tokens { input, cached, cache_write, output };
            Usage { request: request.into(), model: model.map(Into::into), tokens, cost, cached_for_an_hour: None }
        };
        subagent_started(id: &str, title: &str) => SubagentStarted { id: id.into(), title: title.into() };
        subagent_ended(id: &str, outcome: Outcome) => SubagentEnded { id: id.into(), outcome: to_outcome(outcome) };
        background(tasks: u32) => Background { tasks };
        idle() => Idle;
        working() => Working;
        blocked(kind: WaitKind, text: &str) => Blocked { kind: to_kind(kind), text: text.into() };
        unreadable(reason: &str) => Unreadable { reason: reason.into() };
    }
}
