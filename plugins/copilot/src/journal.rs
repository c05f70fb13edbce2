//! Turns a journal's records into events. Sub-agents write into the same file.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use hive_sdk::{
    Cause, Files, Journal, Millis, Outcome, Result, Role, Sink, Source, WaitKind,
    jsonl::{self, Raw},
    one_line, plain_id, rfc3339,
};
use serde::{Deserialize, Serialize};

use crate::{
    record::{Data, Details, EDITS, Record},
    store,
    usage::Meter,
};

const UUID_LENGTH: usize = 36;

#[derive(Default, Serialize, Deserialize)]
pub struct Copilot {
    unreadable: bool,
    /// When the session began, for as long as older records follow: those are a fork's copies.
    copies_before: Option<Millis>,
    titled: bool,
    meter: Meter,
    main: Thread,
    /// The sub-agents that still run.
    subagents: BTreeMap<String, Thread>,
}

/// What one agent has open.
#[derive(Default, Serialize, Deserialize)]
struct Thread {
    in_turn: bool,
    /// The last request called no tool, so its end is the turn's.
    answered: bool,
    tools: BTreeSet<String>,
    waits: BTreeSet<String>,
}

impl Journal for Copilot {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, plain_id(session)?, hint)
    }

    fn record(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        if self.unreadable {
            return Ok(());
        }
        let record: Record = jsonl::parse(line)?;
        let time =
            rfc3339(&record.timestamp).filter(|_| record.kind.contains('.') || &*record.kind == "abort");
        let time = time.ok_or("a record has no known type or no time")?;
        let agent = record.agent_id.filled();
        self.copies_before.take_if(|start| time >= *start);
        let copied = self.copies_before.is_some();
        sink.at(Some(time));
        sink.inherited(copied);
        sink.about(None);
        self.count(&record, source.note.parse().is_ok_and(|last_exit: Millis| time > last_exit), sink)?;
        match (&*record.kind, agent) {
            ("session.start", None) => self.start(&record.data()?, sink),
            // Whatever is still open was killed.
            ("session.resume", None) => {
                self.stop_subagents(sink);
                mem::take(&mut self.main).close(sink);
            }
            ("session.info", None) if !copied => {
                if let Some(parent) = fork_parent(&record.data()?, &source.session) {
                    sink.forked_from(parent);
                }
            }
            ("subagent.started", Some(id)) => {
                sink.subagent_started(id, &one_line(&record.data()?.agent_description));
                self.subagents.entry(id.into()).or_default();
            }
            ("subagent.completed", Some(id)) => self.end_subagent(id, Outcome::Finished, sink),
            ("subagent.failed", Some(id)) => self.end_subagent(id, Outcome::Failed, sink),
            (_, Some(id)) => {
                sink.about(agent);
                let mut thread = self.subagents.remove(id);
                let known = thread.is_some();
                let result = thread.get_or_insert_default().record(&record, sink);
                self.subagents.extend(thread.filter(|it| known || it.in_turn).map(|it| (id.into(), it)));
                result?;
            }
            (kind, None) => {
                if kind == "user.message" && !copied && !mem::replace(&mut self.titled, true) {
                    sink.title(&one_line(&record.data()?.content));
                } else if matches!(kind, "abort" | "session.shutdown") {
                    self.stop_subagents(sink);
                }
                self.main.record(&record, sink)?;
            }
        }
        Ok(())
    }
}

impl Copilot {
    fn count(&mut self, record: &Record, is_past_last_exit: bool, sink: &mut dyn Sink) -> Result<()> {
        match &*record.kind {
            "session.usage_record" => self.meter.note_itemized(),
            "assistant.message" => self.meter.reply(&record.id, &record.data()?, is_past_last_exit, sink),
            "session.resume" => self.meter.resume(sink),
            "session.shutdown" if record.agent_id.is_empty() => {
                self.meter.exit(&record.id, &record.data()?.model_metrics, sink)
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, data: &Data, sink: &mut dyn Sink) {
        let version = data.version.map_or("none", Raw::get);
        self.unreadable = version != "1";
        if self.unreadable {
            sink.unreadable(&format!("the journal has version {}, and only 1 is known", one_line(version)));
        }
        sink.release(&data.copilot_version);
        self.meter = Meter::new(&data.copilot_version);
        if let Some(cwd) = &data.context.cwd {
            sink.cwd(cwd);
        }
        if let Some(model) = data.selected_model.filled() {
            sink.model(model);
        }
        self.copies_before = rfc3339(&data.start_time);
    }

    fn end_subagent(&mut self, id: &str, outcome: Outcome, sink: &mut dyn Sink) {
        if let Some(mut thread) = self.subagents.remove(id) {
            sink.about(Some(id));
            thread.end(outcome, sink);
            sink.about(None);
            sink.subagent_ended(id, outcome);
        }
    }

    fn stop_subagents(&mut self, sink: &mut dyn Sink) {
        while let Some(id) = self.subagents.keys().next().cloned() {
            self.end_subagent(&id, Outcome::Interrupted, sink);
        }
    }
}

impl Thread {
    fn record(&mut self, record: &Record, sink: &mut dyn Sink) -> Result<()> {
        let id = &*record.id;
        match &*record.kind {
            "user.message" => self.prompt(record, &record.data()?, sink),
            "assistant.turn_start" => {
                self.answered = false;
                self.open(id, sink);
            }
            "assistant.message" => self.reply(id, &record.data()?, sink),
            "assistant.turn_end" if self.answered => self.end(Outcome::Finished, sink),
            "abort" | "session.shutdown" => self.end(Outcome::Interrupted, sink),
            "session.error" => {
                let data = record.data()?;
                sink.message(id, Role::Notice, &data.message);
                self.close(sink);
                if mem::take(&mut self.in_turn) {
                    sink.turn_failed(cause(&data).into(), data.message.filled());
                }
            }
            "tool.execution_start" => {
                let data = record.data()?;
                if &*data.tool_name == "ask_user" {
                    self.wait(&data.tool_call_id, WaitKind::Question, data.arguments, sink);
                }
            }
            "tool.execution_complete" => self.tool_ended(&record.data()?, sink),
            "permission.requested" => {
                let data = record.data()?;
                self.wait(&data.request_id, WaitKind::Permission, data.permission_request, sink);
            }
            "permission.completed" => self.end_wait(&record.data()?.request_id, sink),
            "session.model_change" => sink.model(&record.data()?.new_model),
            "session.usage_record" => usage(id, &record.data()?, sink),
            "session.compaction_complete" => {
                let data = record.data()?;
                usage(id, &data, sink);
                if data.success {
                    sink.compacted();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, id: &str, sink: &mut dyn Sink) {
        if !mem::replace(&mut self.in_turn, true) {
            sink.turn_started(id);
        }
    }

    /// A prompt that arrives during a turn joins it.
    fn prompt(&mut self, record: &Record, data: &Data, sink: &mut dyn Sink) {
        let typed = matches!(&*data.source, "" | "user") || !record.agent_id.is_empty();
        self.answered = false;
        self.open(&record.id, sink);
        sink.message(&record.id, if typed { Role::User } else { Role::Notice }, &data.content);
    }

    fn reply(&mut self, id: &str, data: &Data, sink: &mut dyn Sink) {
        if let Some(model) = data.model.filled() {
            sink.model(model);
        }
        if let Some(reasoning) = data.reasoning_text.filled() {
            sink.message(&format!("{id}.reasoning"), Role::Reasoning, reasoning);
        }
        if !data.content.trim().is_empty() {
            sink.message(id, Role::Assistant, &data.content);
        }
        let calls = data.tool_requests.as_deref().unwrap_or_default();
        self.answered = calls.is_empty();
        for call in calls {
            let (summary, input) =
                (jsonl::or_default::<Details>(call.arguments).summary(), jsonl::object(call.arguments));
            sink.tool_started(&call.tool_call_id, &call.name, &summary, input);
            EDITS.report(&call.tool_call_id, input, sink);
            self.tools.insert(call.tool_call_id.to_string());
        }
    }

    fn tool_ended(&mut self, data: &Data, sink: &mut dyn Sink) {
        let [result, error] = [data.result, data.error].map(jsonl::or_default::<Details>);
        let outcome = match error.code.as_deref() {
            _ if data.success => Outcome::Finished,
            Some("denied" | "rejected") => Outcome::Interrupted,
            _ => Outcome::Failed,
        };
        self.end_wait(&data.tool_call_id, sink);
        self.tools.remove(&*data.tool_call_id);
        sink.tool_ended(&data.tool_call_id, outcome, &result.content.or(error.message).unwrap_or_default());
    }

    fn wait(&mut self, id: &str, kind: WaitKind, details: Option<&Raw>, sink: &mut dyn Sink) {
        let details: Details = jsonl::or_default(details);
        sink.wait_started(id, kind, details.subject(), details.choices());
        self.waits.insert(id.into());
    }

    fn end_wait(&mut self, id: &str, sink: &mut dyn Sink) {
        if self.waits.remove(id) {
            sink.wait_ended(id);
        }
    }

    /// A call that was stopped or refused gets no record of its end.
    fn close(&mut self, sink: &mut dyn Sink) {
        mem::take(&mut self.waits).iter().for_each(|id| sink.wait_ended(id));
        mem::take(&mut self.tools).iter().for_each(|id| sink.tool_ended(id, Outcome::Interrupted, ""));
    }

    fn end(&mut self, outcome: Outcome, sink: &mut dyn Sink) {
        self.close(sink);
        if mem::take(&mut self.in_turn) {
            sink.turn_ended(outcome, None);
        }
    }
}

fn usage(id: &str, data: &Data, sink: &mut dyn Sink) {
    if let Some(usage) = &data.usage {
        let request = usage.accounting.as_ref().and_then(|it| it.usage_id.as_deref()).unwrap_or(id);
        sink.usage(request, usage.model.as_deref(), usage.tokens(), None);
        usage.context().into_iter().for_each(|(used, size)| sink.context(used, size));
    }
}

fn cause(error: &Data) -> Cause {
    match &*error.error_type {
        "quota" => Cause::UsageLimit,
        "rate_limit" if error.error_code.as_deref() == Some("user_weekly_rate_limited") => Cause::UsageLimit,
        "authentication" | "authorization" => Cause::Auth,
        "context_limit" => Cause::ContextFull,
        _ => Cause::of(error.status_code, &error.message),
    }
}

/// Only a sentence names it: `Forked from "name" (id) as "name" (id).`
fn fork_parent<'a>(data: &'a Data, session: &str) -> Option<&'a str> {
    let sentence = data.message.strip_prefix("Forked from ").filter(|_| &*data.info_type == "fork")?;
    let mut bracketed = sentence.split('(').filter_map(|rest| Some(rest.split_once(") as ")?.0));
    bracketed.find(|id| id.len() == UUID_LENGTH && *id != session && plain_id(id).is_ok())
}
