//! Collects the events of one call.

use hive_core::event::{Edit, Event, EventKind, Failure};
use hive_core::gauges::{Fill, Window};
use wasmtime::Result;
use wasmtime::component::Resource;

use crate::limits::at_most;
use crate::wit::events::{self, Cause, Outcome, Role, Tokens, WaitKind};
use crate::{Limits, Millis, Source};

type Handle = Resource<events::Sink>;

/// Limit on providers: choices of a question. More are a fault.
const CHOICES: usize = 100;

pub(crate) struct Sink {
    pub events: Vec<Event>,
    limits: Limits,
    bytes: usize,
    at: Option<Millis>,
    about: Option<String>,
    copied: bool,
    owner: Option<String>,
    source_inherited: bool,
}

impl Sink {
    pub fn new(limits: Limits, source: Option<&Source>) -> Sink {
        Sink {
            events: Vec::new(),
            limits,
            bytes: 0,
            at: None,
            about: None,
            copied: false,
            owner: source.and_then(|source| source.subagent.clone()),
            source_inherited: source.is_some_and(|source| source.inherited),
        }
    }

    fn emit(&mut self, kind: EventKind) -> Result<()> {
        let subagent = self.about.as_ref().or(self.owner.as_ref()).cloned();
        self.bytes += text_bytes(&kind) + subagent.as_ref().map_or(0, String::len);
        at_most(self.bytes, self.limits.emitted_bytes, "bytes emitted in one call")?;
        at_most(self.events.len() + 1, self.limits.events, "events in one call")?;
        self.events.push(Event {
            at: self.at,
            subagent,
            inherited: self.copied || self.source_inherited,
            kind,
        });
        Ok(())
    }
}

fn text_bytes(kind: &EventKind) -> usize {
    use EventKind::*;
    match kind {
        Cwd(text) | Title(text) | Model(text) | Release(text) | ForkedFrom(text) => text.len(),
        PromptQueued { text } | Blocked { text, .. } | Unreadable { reason: text } => text.len(),
        PromptDequeued { text } | Incomplete { reason: text } => text.len(),
        TurnStarted { id } | MessageCut { id } | Remove { id } | Rewind { id } => id.len(),
        WaitEnded { id } | SubagentEnded { id, .. } => id.len(),
        TurnEnded { detail, .. } => detail.as_ref().map_or(0, String::len),
        Message { id, text, .. }
        | ToolEnded { id, output: text, .. }
        | SubagentStarted { id, title: text } => id.len() + text.len(),
        ToolStarted { id, name, summary, input } => id.len() + name.len() + summary.len() + input.len(),
        ToolEdits { id, edits } => id.len() + Edit::bytes(edits),
        WaitStarted { id, text, choices, .. } => {
            id.len()
                + text.len()
                + choices.iter().map(|choice| size_of::<String>() + choice.len()).sum::<usize>()
        }
        Usage { request, model, .. } => request.len() + model.as_ref().map_or(0, String::len),
        Compacted | Background { .. } | Failure(_) | Quota(_) | Context(_) | Idle | Working => 0,
    }
}

impl events::Host for Sink {}

impl events::HostSink for Sink {
    fn at(&mut self, _: Handle, time: Option<u64>) -> Result<()> {
        self.at = time.map(Millis);
        Ok(())
    }

    fn about(&mut self, _: Handle, subagent: Option<String>) -> Result<()> {
        self.about = self.limits.optional_id(subagent)?;
        Ok(())
    }

    fn inherited(&mut self, _: Handle, copied: bool) -> Result<()> {
        self.copied = copied;
        Ok(())
    }

    fn cwd(&mut self, _: Handle, path: String) -> Result<()> {
        self.emit(EventKind::Cwd(self.limits.path(path)?))
    }

    fn title(&mut self, _: Handle, title: String) -> Result<()> {
        self.emit(EventKind::Title(self.limits.label(title)))
    }

    fn model(&mut self, _: Handle, model: String) -> Result<()> {
        self.emit(EventKind::Model(self.limits.label(model)))
    }

    fn release(&mut self, _: Handle, version: String) -> Result<()> {
        self.emit(EventKind::Release(self.limits.label(version)))
    }

    fn forked_from(&mut self, _: Handle, session: String) -> Result<()> {
        self.emit(EventKind::ForkedFrom(self.limits.id(session)?))
    }

    fn turn_started(&mut self, _: Handle, id: String) -> Result<()> {
        self.emit(EventKind::TurnStarted { id: self.limits.id(id)? })
    }

    fn turn_ended(&mut self, _: Handle, outcome: Outcome, detail: Option<String>) -> Result<()> {
        let detail = detail.map(|detail| self.limits.label(detail));
        self.emit(EventKind::TurnEnded { outcome: outcome.into(), detail })
    }

    fn turn_failed(
        &mut self,
        sink: Handle,
        cause: Cause,
        detail: Option<String>,
        resets_at: Option<u64>,
        goes_on: bool,
    ) -> Result<()> {
        self.turn_ended(sink, Outcome::Failed, detail)?;
        self.emit(EventKind::Failure(Failure {
            cause: cause.into(),
            resets_at: resets_at.map(Millis),
            goes_on,
        }))
    }

    fn prompt_queued(&mut self, _: Handle, text: String) -> Result<()> {
        self.emit(EventKind::PromptQueued { text: self.limits.text(text) })
    }

    fn prompt_dequeued(&mut self, _: Handle, text: String) -> Result<()> {
        self.emit(EventKind::PromptDequeued { text: self.limits.text(text) })
    }

    fn message(&mut self, _: Handle, id: String, role: Role, text: String) -> Result<()> {
        self.emit(EventKind::Message {
            id: self.limits.id(id)?,
            role: role.into(),
            text: self.limits.text(text),
        })
    }

    fn message_cut(&mut self, _: Handle, id: String) -> Result<()> {
        self.emit(EventKind::MessageCut { id: self.limits.id(id)? })
    }

    fn remove(&mut self, _: Handle, id: String) -> Result<()> {
        self.emit(EventKind::Remove { id: self.limits.id(id)? })
    }

    fn rewind(&mut self, _: Handle, id: String) -> Result<()> {
        self.emit(EventKind::Rewind { id: self.limits.id(id)? })
    }

    fn compacted(&mut self, _: Handle) -> Result<()> {
        self.emit(EventKind::Compacted)
    }

    fn tool_started(
        &mut self,
        _: Handle,
        id: String,
        name: String,
        summary: String,
        input: String,
    ) -> Result<()> {
        self.emit(EventKind::ToolStarted {
            id: self.limits.id(id)?,
            name: self.limits.label(name),
            summary: self.limits.label(summary),
            input: self.limits.json(input),
        })
    }

    fn tool_edits(&mut self, _: Handle, id: String, edits: Vec<events::Edit>) -> Result<()> {
        let edits = Edit::kept(edits.into_iter().map(|it| Edit { path: it.path, old: it.old, new: it.new }));
        self.emit(EventKind::ToolEdits { id: self.limits.id(id)?, edits })
    }

    fn tool_ended(&mut self, _: Handle, id: String, outcome: Outcome, output: String) -> Result<()> {
        let output = self.limits.text(output);
        self.emit(EventKind::ToolEnded { id: self.limits.id(id)?, outcome: outcome.into(), output })
    }

    fn wait_started(
        &mut self,
        _: Handle,
        id: String,
        kind: WaitKind,
        text: String,
        all: Vec<String>,
    ) -> Result<()> {
        at_most(all.len(), CHOICES, "choices")?;
        self.emit(EventKind::WaitStarted {
            id: self.limits.id(id)?,
            kind: kind.into(),
            text: self.limits.text(text),
            choices: all.into_iter().map(|choice| self.limits.label(choice)).collect(),
        })
    }

    fn wait_ended(&mut self, _: Handle, id: String) -> Result<()> {
        self.emit(EventKind::WaitEnded { id: self.limits.id(id)? })
    }

    fn usage(
        &mut self,
        _: Handle,
        id: String,
        model: Option<String>,
        tokens: Tokens,
        cost: Option<f64>,
    ) -> Result<()> {
        self.emit(EventKind::Usage {
            request: self.limits.id(id)?,
            model: model.map(|model| self.limits.label(model)),
            tokens: tokens.into(),
            // One NaN would spoil every sum.
            cost: cost.filter(|cost| cost.is_finite()),
            cached_for_an_hour: None,
        })
    }

    fn cached_for_an_hour(&mut self, _: Handle, id: String, kept: u64) -> Result<()> {
        if let Some(EventKind::Usage { request, tokens, cached_for_an_hour, .. }) =
            self.events.last_mut().map(|event| &mut event.kind)
            && *request == id
        {
            *cached_for_an_hour = Some(kept.min(tokens.cache_write));
        }
        Ok(())
    }

    fn quota(&mut self, _: Handle, minutes: u32, used_percent: f64, resets_at: Option<u64>) -> Result<()> {
        self.emit(EventKind::Quota(Window { minutes, used_percent, resets_at: resets_at.map(Millis) }))
    }

    fn context(&mut self, _: Handle, used: u64, size: u64) -> Result<()> {
        self.emit(EventKind::Context(Fill { used, size }))
    }

    fn subagent_started(&mut self, _: Handle, id: String, title: String) -> Result<()> {
        self.emit(EventKind::SubagentStarted { id: self.limits.id(id)?, title: self.limits.label(title) })
    }

    fn subagent_ended(&mut self, _: Handle, id: String, outcome: Outcome) -> Result<()> {
        self.emit(EventKind::SubagentEnded { id: self.limits.id(id)?, outcome: outcome.into() })
    }

    fn background(&mut self, _: Handle, tasks: u32) -> Result<()> {
        self.emit(EventKind::Background { tasks })
    }

    fn idle(&mut self, _: Handle) -> Result<()> {
        self.emit(EventKind::Idle)
    }

    fn working(&mut self, _: Handle) -> Result<()> {
        self.emit(EventKind::Working)
    }

    fn blocked(&mut self, _: Handle, kind: WaitKind, text: String) -> Result<()> {
        self.emit(EventKind::Blocked { kind: kind.into(), text: self.limits.label(text) })
    }

    fn unreadable(&mut self, _: Handle, reason: String) -> Result<()> {
        self.emit(EventKind::Unreadable { reason: self.limits.label(reason) })
    }

    fn incomplete(&mut self, _: Handle, reason: String) -> Result<()> {
        self.emit(EventKind::Incomplete { reason: self.limits.label(reason) })
    }

    fn drop(&mut self, _: Handle) -> Result<()> {
        Ok(())
    }
}
