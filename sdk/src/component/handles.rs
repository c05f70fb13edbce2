//! The host's resources, behind the SDK's traits.

use super::imports::hive::agent::{broker, events};
use crate::{
    Agent, Cause, Denial, Edit, Entry, Failure, Files, Millis, Outcome, Place, Process, Prompt, Role, Sink,
    Tokens, Value, WaitKind,
};

/// A resource that the host lent for one call.
pub struct Lent<'a, T>(pub &'a T);

impl Files for Lent<'_, broker::Files> {
    fn find(&self, root: &str, pattern: &str) -> Result<Vec<Entry>, Denial> {
        Ok(convert(self.0.find(root, pattern)?))
    }

    fn stat(&self, place: &Place) -> Result<Entry, Denial> {
        Ok(self.0.stat(&place.clone().into())?.into())
    }

    fn read(&self, place: &Place, offset: u64, length: u32) -> Result<Vec<u8>, Denial> {
        Ok(self.0.read(&place.clone().into(), offset, length)?)
    }

    fn locate(&self, absolute_path: &str) -> Option<Place> {
        self.0.locate(absolute_path).map(Into::into)
    }

    fn location(&self, root: &str) -> Option<String> {
        self.0.location(root)
    }

    fn query(&self, place: &Place, sql: &str, parameters: &[Value]) -> Result<Vec<Vec<Value>>, Denial> {
        let rows = self.0.query(&place.clone().into(), sql, &convert(parameters.to_vec()))?;
        Ok(rows.into_iter().map(convert).collect())
    }

    fn watch(&self, root: &str, pattern: &str) -> Result<(), Denial> {
        Ok(self.0.watch(root, pattern)?)
    }
}

impl Agent for Lent<'_, broker::Agent> {
    fn processes(&self) -> Vec<Process> {
        convert(self.0.processes())
    }

    fn open_files(&self, pid: u32) -> Result<Vec<Entry>, Denial> {
        Ok(convert(self.0.open_files(pid)?))
    }

    fn variable(&self, name: &str) -> Result<Option<String>, Denial> {
        Ok(self.0.variable(name)?)
    }

    fn launch_session(&self) -> Option<String> {
        self.0.launch_session()
    }

    fn announced_session(&self) -> Option<String> {
        self.0.announced_session()
    }

    fn bound_session(&self) -> Option<String> {
        self.0.bound_session()
    }

    fn last_prompt(&self) -> Option<Prompt> {
        self.0.last_prompt().map(|broker::Prompt { text, at, taken }| Prompt { text, at, taken })
    }
}

impl Sink for Lent<'_, events::Sink> {
    fn at(&mut self, time: Option<Millis>) {
        self.0.at(time);
    }

    fn about(&mut self, subagent: Option<&str>) {
        self.0.about(subagent);
    }

    fn inherited(&mut self, copied: bool) {
        self.0.inherited(copied);
    }

    fn cwd(&mut self, path: &str) {
        self.0.cwd(path);
    }

    fn title(&mut self, title: &str) {
        self.0.title(title);
    }

    fn model(&mut self, model: &str) {
        self.0.model(model);
    }

    fn release(&mut self, version: &str) {
        self.0.release(version);
    }

    fn forked_from(&mut self, session: &str) {
        self.0.forked_from(session);
    }

    fn turn_started(&mut self, id: &str) {
        self.0.turn_started(id);
    }

    fn turn_ended(&mut self, outcome: Outcome, detail: Option<&str>) {
        self.0.turn_ended(outcome.into(), detail);
    }

    fn turn_failed(&mut self, failure: Failure, detail: Option<&str>) {
        self.0.turn_failed(failure.cause.into(), detail, failure.resets_at, failure.goes_on);
    }

    fn prompt_queued(&mut self, text: &str) {
        self.0.prompt_queued(text);
    }

    fn prompt_dequeued(&mut self, text: &str) {
        self.0.prompt_dequeued(text);
    }

    fn message(&mut self, id: &str, role: Role, text: &str) {
        self.0.message(id, role.into(), text);
    }

    fn message_cut(&mut self, id: &str) {
        self.0.message_cut(id);
    }

    fn remove(&mut self, id: &str) {
        self.0.remove(id);
    }

    fn rewind(&mut self, id: &str) {
        self.0.rewind(id);
    }

    fn compacted(&mut self) {
        self.0.compacted();
    }

    fn tool_started(&mut self, id: &str, name: &str, summary: &str, input: &str) {
        self.0.tool_started(id, name, summary, input);
    }

    fn tool_edits(&mut self, id: &str, edits: &[Edit]) {
        self.0.tool_edits(id, &convert(edits.to_vec()));
    }

    fn tool_ended(&mut self, id: &str, outcome: Outcome, output: &str) {
        self.0.tool_ended(id, outcome.into(), output);
    }

    fn wait_started(&mut self, id: &str, kind: WaitKind, text: &str, choices: &[String]) {
        self.0.wait_started(id, kind.into(), text, choices);
    }

    fn wait_ended(&mut self, id: &str) {
        self.0.wait_ended(id);
    }

    fn usage(&mut self, request: &str, model: Option<&str>, tokens: Tokens, cost: Option<f64>) {
        self.0.usage(request, model, tokens.into(), cost);
    }

    fn cached_for_an_hour(&mut self, request: &str, tokens: u64) {
        self.0.cached_for_an_hour(request, tokens);
    }

    fn quota(&mut self, minutes: u32, used_percent: f64, resets_at: Option<Millis>) {
        self.0.quota(minutes, used_percent, resets_at);
    }

    fn context(&mut self, used: u64, size: u64) {
        self.0.context(used, size);
    }

    fn subagent_started(&mut self, id: &str, title: &str) {
        self.0.subagent_started(id, title);
    }

    fn subagent_ended(&mut self, id: &str, outcome: Outcome) {
        self.0.subagent_ended(id, outcome.into());
    }

    fn background(&mut self, tasks: u32) {
        self.0.background(tasks);
    }

    fn idle(&mut self) {
        self.0.idle();
    }

    fn working(&mut self) {
        self.0.working();
    }

    fn blocked(&mut self, kind: WaitKind, text: &str) {
        self.0.blocked(kind.into(), text);
    }

    fn unreadable(&mut self, reason: &str) {
        self.0.unreadable(reason);
    }

    fn incomplete(&mut self, reason: &str) {
        self.0.incomplete(reason);
    }
}

pub fn convert<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

/// Implements `From` between two enums or two structs whose parts have the same names.
macro_rules! alike {
    (enum $from:ty => $to:ty: $($case:ident $(($value:ident))?),+) => {
        impl From<$from> for $to {
            fn from(other: $from) -> Self {
                type Other = $from;
                match other {
                    $(Other::$case $(($value))? => Self::$case $(($value))?,)+
                }
            }
        }
    };
    (struct $from:ty => $to:ty: $($field:ident),+) => {
        impl From<$from> for $to {
            fn from(other: $from) -> Self {
                Self { $($field: other.$field.into()),+ }
            }
        }
    };
}
pub(super) use alike;

alike!(enum broker::Denial => Denial: Missing, NotGranted(what), Limit(what), Failed(why));
alike!(enum broker::Value => Value: Null, Integer(value), Real(value), Text(value), Blob(value));
alike!(enum Value => broker::Value: Null, Integer(value), Real(value), Text(value), Blob(value));
alike!(enum Outcome => events::Outcome: Finished, Interrupted, Failed);
alike!(enum Cause => events::Cause: UsageLimit, Overloaded, Auth, ContextFull, Network, Other);
alike!(enum Role => events::Role: User, Assistant, Reasoning, Notice);
alike!(enum WaitKind => events::WaitKind: Permission, Question, Other);
alike!(struct broker::Place => Place: root, path);
alike!(struct Place => broker::Place: root, path);
alike!(struct broker::Entry => Entry: place, size, modified);
alike!(struct broker::Process => Process: pid, parent, argv, cwd, started, start_marker);
alike!(struct Edit => events::Edit: path, old, new);
alike!(struct Tokens => events::Tokens: input, cached, cache_write, output);
