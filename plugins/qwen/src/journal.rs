//! Maps journal records to events.

use hive_sdk::{
    Cause, Files, Journal, OpenWait, Outcome, Result, Role, Sink, Source, is_news, jsonl, keep_latest,
    one_line, rfc3339, tagged,
};
use serde::{Deserialize, Serialize};

use crate::{
    record::{EDITS, Record, Response, Telemetry},
    store,
};

/// How many prompts and running sub-agents are remembered.
const MAX_KEPT: usize = 64;
const LONGEST_ERROR: usize = 1000;
/// In the id of a request of the conversation itself, not of a sub-agent or a summary.
const OWN_REQUEST: &str = "########";

/// What is remembered about one journal.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Qwen {
    cwd_known: bool,
    release: String,
    model: String,
    origin: String,
    in_turn: bool,
    /// The last turn was cut short, so records that trail it start no other.
    stopped: bool,
    /// The request of the next reply ran to its end.
    answered: bool,
    /// The error of a request that may yet be tried again.
    error: Option<(Cause, String)>,
    /// How many calls of the last reply have no result.
    calls: usize,
    /// One of them was not cancelled, so the model is asked again.
    goes_on: bool,
    question: OpenWait,
    background: Vec<String>,
    /// The latest prompts, each after the record that it follows. A rewind names that record.
    prompts: Vec<(String, String)>,
}

impl Journal for Qwen {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session, hint)
    }

    fn record(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        let record: Record = jsonl::parse(line).inspect_err(|error| {
            if self.model.is_empty() && line.contains(r#""type":"assistant""#) && line.ends_with('}') {
                sink.unreadable(&format!("a reply is in an unknown format: {error}"));
            }
        })?;
        if record.uuid.is_empty() || record.kind.is_empty() || record.session_id.is_empty() {
            return Err("its records name no id, type or session".into());
        }
        self.enter(&record, sink);
        match (&*record.kind, &*record.subtype) {
            ("user", _) => self.user(&record, sink),
            ("assistant", _) => self.assistant(&record, source, sink),
            ("tool_result", _) => {
                let responses =
                    record.message.parts.iter().filter_map(|part| part.function_response.as_ref());
                responses.for_each(|response| self.tool_result(response, &record, sink));
            }
            ("system", "ui_telemetry") => self.telemetry(&record.uuid, &record.payload().ui_event, sink),
            ("system", "chat_compression") => sink.compacted(),
            ("system", "custom_title") => {
                record.payload().custom_title.filled().into_iter().for_each(|it| sink.title(&one_line(it)));
            }
            ("system", "rewind") => {
                if let Some(first) = self.prompts.iter().position(|(after, _)| **after == *record.parent_uuid)
                {
                    sink.rewind(&self.prompts[first].1);
                    self.prompts.truncate(first);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Qwen {
    /// Dates the record's events, and reports what it says about the session.
    fn enter(&mut self, record: &Record, sink: &mut dyn Sink) {
        sink.at(rfc3339(&record.timestamp));
        sink.inherited(false);
        if let Some(cwd) = record.cwd.filled().filter(|_| !self.cwd_known) {
            self.cwd_known = true;
            sink.cwd(cwd);
        }
        if is_news(&mut self.release, &record.version) {
            sink.release(&self.release);
        }
        if let Some(origin) = &record.forked_from {
            if is_news(&mut self.origin, &origin.session_id) {
                sink.forked_from(&self.origin);
            }
            sink.inherited(true);
        }
    }

    fn user(&mut self, record: &Record, sink: &mut dyn Sink) {
        let (id, prompt) = (&*record.uuid, record.prompt());
        let joins_turn = &*record.subtype == "mid_turn_user_message" || prompt.is_none() && self.calls == 0;
        self.give_up(sink);
        // A notification that follows tool results is part of their turn.
        if !(self.in_turn && joins_turn && (self.goes_on || prompt.is_some())) {
            self.start_turn(id, sink);
        }
        if let Some(prompt) = prompt {
            keep_latest(&mut self.prompts, (record.parent_uuid.to_string(), id.to_owned()), MAX_KEPT);
            return sink.message(id, Role::User, &prompt);
        }
        let text = record.text();
        sink.message(id, Role::Notice, record.payload().display_text.filled().unwrap_or(&text));
        for notice in text.split("<task-notification>") {
            let task = tagged(notice, "task-id");
            if let Some(index) = self.background.iter().position(|running| Some(&**running) == task) {
                let outcome = task_outcome(tagged(notice, "status").unwrap_or_default());
                sink.subagent_ended(&self.background.remove(index), outcome);
                sink.background(self.background.len() as u32);
            }
        }
    }

    fn assistant(&mut self, record: &Record, source: &Source, sink: &mut dyn Sink) {
        let (id, text, thoughts) = (&*record.uuid, record.text(), record.thoughts());
        let is_whole =
            std::mem::take(&mut self.answered) || record.usage_metadata.is_some() || record.is_sidechain;
        if !self.in_turn && (is_whole || !self.stopped) {
            self.start_turn(id, sink);
        }
        self.error = None;
        // A sub-agent's records name no model; its source's note does.
        let model = record.model.filled().unwrap_or(&source.note);
        if is_news(&mut self.model, model) {
            sink.inherited(false);
            sink.model(model);
            sink.inherited(record.forked_from.is_some());
        }
        if !thoughts.is_empty() {
            sink.message(&format!("{id}/thoughts"), Role::Reasoning, &thoughts);
        }
        if !text.is_empty() {
            sink.message(id, Role::Assistant, &text);
        }
        if let Some(tokens) = record.usage_metadata.and_then(|counters| counters.tokens()) {
            sink.usage(id, Some(model).filter(|model| !model.is_empty()), tokens, None);
        }
        (self.calls, self.goes_on) = (0, false);
        for call in record.message.parts.iter().filter_map(|part| part.function_call.as_ref()) {
            let arguments = call.arguments();
            self.calls += 1;
            sink.tool_started(&call.id, &call.name, &arguments.summary(), call.input());
            EDITS.report(&call.id, call.input(), sink);
            if let ("ask_user_question", Some(first), false) =
                (&*call.name, arguments.questions.first(), self.question.is_open())
            {
                self.question.ask(&call.id, first, sink);
            }
        }
        if self.calls == 0 && !is_whole {
            if !text.is_empty() {
                sink.message_cut(id);
            }
            self.end_turn(Outcome::Interrupted, sink);
        } else if self.calls == 0 && !text.is_empty() {
            self.end_turn(Outcome::Finished, sink);
        }
    }

    fn tool_result(&mut self, response: &Response, record: &Record, sink: &mut dyn Sink) {
        let outcome = match &*record.tool_call_result.status {
            "cancelled" => Outcome::Interrupted,
            status if status == "error" || response.is_error() => Outcome::Failed,
            _ => Outcome::Finished,
        };
        self.question.end_if(&response.id, sink);
        sink.tool_ended(&response.id, outcome, &response.output());
        if let Some(task) = record.tool_call_result.task() {
            let id = format!("{}-{}", task.subagent_name, &*response.id);
            sink.subagent_started(&id, &one_line(&task.task_description));
            if task.status != "background" {
                sink.subagent_ended(&id, task_outcome(&task.status));
            } else if record.forked_from.is_none() {
                keep_latest(&mut self.background, id, MAX_KEPT);
                sink.background(self.background.len() as u32);
            }
        }
        self.calls = self.calls.saturating_sub(1);
        self.goes_on |= outcome != Outcome::Interrupted;
        if self.calls == 0 && !self.goes_on {
            self.end_turn(Outcome::Interrupted, sink);
        }
    }

    /// Only telemetry tells of a failed request.
    fn telemetry(&mut self, id: &str, event: &Telemetry, sink: &mut dyn Sink) {
        if !event.prompt_id.contains(OWN_REQUEST) {
            return;
        }
        match &*event.name {
            "qwen-code.api_response" => (self.answered, self.error) = (true, None),
            "qwen-code.api_error" if self.in_turn => {
                sink.message(id, Role::Notice, &event.error_message);
                let cause = Cause::of(event.status_code, &event.error_message);
                let earlier =
                    self.error.replace((cause, event.error_message.chars().take(LONGEST_ERROR).collect()));
                // A conversation that is too long is compressed, and sent once more.
                let is_tried_again = cause == Cause::ContextFull && earlier.is_none();
                if matches!(event.status_code, Some(400..=407 | 409..=428 | 430..=499)) && !is_tried_again {
                    self.give_up(sink);
                }
            }
            _ => {}
        }
    }

    fn start_turn(&mut self, id: &str, sink: &mut dyn Sink) {
        self.question.end(sink);
        (self.in_turn, self.stopped, self.answered, self.goes_on, self.calls) =
            (true, false, false, false, 0);
        sink.turn_started(id);
    }

    /// Ends the turn with the error of its last request, if that had one.
    fn give_up(&mut self, sink: &mut dyn Sink) {
        if let Some((cause, words)) = self.error.take() {
            self.question.end(sink);
            (self.in_turn, self.stopped) = (false, true);
            sink.turn_failed(cause.into(), Some(&words));
        }
    }

    fn end_turn(&mut self, outcome: Outcome, sink: &mut dyn Sink) {
        self.question.end(sink);
        if std::mem::take(&mut self.in_turn) {
            (self.stopped, self.error) = (outcome != Outcome::Finished, None);
            sink.turn_ended(outcome, None);
        }
    }
}

fn task_outcome(status: &str) -> Outcome {
    match status {
        "completed" => Outcome::Finished,
        "cancelled" => Outcome::Interrupted,
        _ => Outcome::Failed,
    }
}
