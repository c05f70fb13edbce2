//! Maps journal records to events.
//!
//! A journal mirrors the model's context, from which the CLI drops what was cancelled, failed or compressed.
//! Those things did happen, so `$patch` is not followed; only a person's `/rewind` takes messages away.

use hive_sdk::{
    Cause, Files, Journal, Millis, OpenWait, Outcome, Result, Role, Sink, Source, error_words, is_news,
    jsonl, one_line, rfc3339,
};
use serde::{Deserialize, Serialize};

use crate::{
    record::{Call, EDITS, Record, Set},
    store::{self, Note},
};

/// The made-up answer to the summary that replaces a compressed context.
const SUMMARY_ACCEPTED: &str = "Got it. Thanks for the additional context!";
/// The tool with which a sub-agent hands in its result.
const LAST_CALL: &str = "complete_task";

/// What is remembered about one journal.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Gemini {
    opened: bool,
    model: String,
    /// The messages of a fork's origin are being read.
    copying: bool,
    /// The chat was opened again, and what it starts from may be written once more under new ids.
    reopened: bool,
    /// A prompt that is a copy, unless the header's time is set right after it.
    doubtful: Option<Prompt>,
    prompt: String,
    in_turn: bool,
    /// The last turn was cut short, so records that trail it start no other.
    stopped: bool,
    reply: String,
    /// When a reply came that ends the turn, unless a copy with tool calls follows.
    closing: Option<Option<Millis>>,
    question: OpenWait,
    /// How many messages of a document were mapped.
    mapped: usize,
}

#[derive(Serialize, Deserialize)]
struct Prompt {
    id: String,
    text: String,
    at: Option<Millis>,
}

impl Journal for Gemini {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session, hint)
    }

    fn record(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        let record: Record = jsonl::parse(line).inspect_err(|error| {
            if self.model.is_empty() && line.contains(r#""type":"gemini""#) && line.ends_with('}') {
                sink.unreadable(&format!("a reply is in an unknown format: {error}"));
            }
        })?;
        sink.inherited(self.copying);
        if !record.id.is_empty() && !record.kind.is_empty() {
            return self.message(&record, source, sink);
        }
        if let Some(set) = &record.set {
            self.set(set, source, sink);
        } else if let Some(id) = record.rewind_to.filled() {
            self.close_reply(sink);
            // The CLI goes back by itself when a request fails and when it resumes.
            if !self.in_turn && !self.reopened {
                sink.rewind(id);
            }
        } else if record.patch.is_some() {
            self.doubtful = None;
        } else if !record.session_id.is_empty() && !record.start_time.is_empty() {
            self.header(&record, source, sink);
        } else {
            return Err("its records are no header, message or edit".into());
        }
        Ok(())
    }

    fn flush(&mut self, _: &Source, sink: &mut dyn Sink) {
        self.close_reply(sink);
    }

    /// Older releases keep a session as one document, which they write again at each change.
    fn database(&mut self, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<bool> {
        if let Err(error) = self.document(source, files, sink) {
            sink.unreadable(&format!("{} cannot be read: {error}", source.place.path));
        }
        Ok(false)
    }
}

impl Gemini {
    fn document(&mut self, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<()> {
        let bytes = store::document(files, &source.place)?;
        // It is being written, or gone.
        if bytes.is_empty() && self.opened {
            return Ok(());
        }
        let json = jsonl::repair(&bytes);
        let document: Record = jsonl::parse(&json)?;
        let messages = document.messages.as_ref().ok_or("it lists no messages")?;
        self.header(&document, source, sink);
        // The last message may have gained tokens or tool calls since.
        for message in messages.iter().skip(self.mapped.saturating_sub(1)) {
            self.message(message, source, sink)?;
        }
        self.mapped = messages.len();
        self.close_reply(sink);
        Ok(())
    }

    fn header(&mut self, header: &Record, source: &Source, sink: &mut dyn Sink) {
        if !std::mem::replace(&mut self.opened, true) {
            let note = Note::of(source);
            sink.at(rfc3339(&header.start_time));
            note.cwd.iter().for_each(|cwd| sink.cwd(cwd));
            note.origin.iter().for_each(|origin| sink.forked_from(origin));
        }
        title(&header.summary, source, sink);
    }

    fn set(&mut self, set: &Set, source: &Source, sink: &mut dyn Sink) {
        if self.copying || !set.session_id.is_empty() {
            self.close_reply(sink);
            self.copying = false;
            sink.inherited(false);
        }
        if !set.session_id.is_empty() {
            self.reopened = true;
        } else if !set.last_updated.is_empty() {
            self.reopened = false;
            if let Some(prompt) = self.doubtful.take() {
                self.prompted(&prompt, sink);
            }
        }
        title(&set.summary, source, sink);
    }

    fn message(&mut self, record: &Record, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        let at = rfc3339(&record.timestamp);
        self.doubtful = None;
        match &*record.kind {
            "user" => match record.prompt().map(|text| Prompt { id: record.id.to_string(), text, at }) {
                Some(prompt) if self.reopened => self.doubtful = Some(prompt),
                Some(prompt) => self.prompted(&prompt, sink),
                None => self.closing = None,
            },
            // No model wrote this one.
            "gemini"
                if record.model.is_empty() && record.tokens.is_none() && record.tool_calls.is_empty() =>
            {
                if self.reopened && record.text()? == SUMMARY_ACCEPTED {
                    sink.at(at);
                    sink.compacted();
                }
            }
            "gemini" => self.response(record, source, sink)?,
            _ if record.imported_from().is_some() => self.copying = true,
            kind => {
                let text = record.text()?;
                self.close_reply(sink);
                sink.at(at);
                if kind == "info" && text == "Request cancelled." {
                    self.end_turn(Outcome::Interrupted, sink);
                } else if kind != "info" && !text.is_empty() {
                    sink.message(&record.id, Role::Notice, &text);
                    if text.starts_with("[API Error") && self.leave_turn(Outcome::Failed, sink) {
                        sink.turn_failed(Cause::of(None, &text).into(), Some(&error_words(&text)));
                    }
                }
            }
        }
        Ok(())
    }

    fn prompted(&mut self, prompt: &Prompt, sink: &mut dyn Sink) {
        if self.prompt != prompt.id {
            self.close_reply(sink);
            self.question.end(sink);
            self.prompt.clone_from(&prompt.id);
            (self.in_turn, self.stopped) = (true, false);
            sink.at(prompt.at);
            sink.turn_started(&prompt.id);
        }
        sink.message(&prompt.id, Role::User, &prompt.text);
    }

    fn response(&mut self, record: &Record, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        let (id, text, at) = (&*record.id, record.text()?, rfc3339(&record.timestamp));
        let (is_new, calls_tools) = (self.reply != id, record.calls_tools());
        id.clone_into(&mut self.reply);
        sink.at(at);
        if !self.in_turn && !self.stopped && (is_new || calls_tools) {
            self.in_turn = true;
            sink.turn_started(id);
        }
        if is_news(&mut self.model, &record.model) {
            sink.inherited(false);
            sink.model(&self.model);
            sink.inherited(self.copying);
        }
        for (index, thought) in record.thoughts.iter().flatten().enumerate().filter(|_| is_new) {
            let text = format!("{}\n{}", &*thought.subject, &*thought.description);
            sink.message(&format!("{id}/thought/{index}"), Role::Reasoning, text.trim());
        }
        if !text.is_empty() {
            sink.message(id, Role::Assistant, &text);
            if self.stopped && !calls_tools {
                sink.message_cut(id);
            }
        }
        if let Some(counters) = record.tokens {
            sink.usage(id, record.model.filled(), counters.into(), None);
        }
        let is_final = !text.is_empty() && !calls_tools && store::parent_of(&source.place).is_none();
        self.closing = is_final.then_some(at);
        record.tool_calls.iter().for_each(|call| self.call(call, sink));
        Ok(())
    }

    fn call(&mut self, call: &Call, sink: &mut dyn Sink) {
        let arguments = call.arguments();
        let summary = arguments.summary();
        sink.at(rfc3339(&call.timestamp));
        sink.tool_started(&call.id, &call.name, &summary, call.input());
        EDITS.report(&call.id, call.input(), sink);
        let outcome = match &*call.status {
            "success" => Outcome::Finished,
            "cancelled" => Outcome::Interrupted,
            "error" => Outcome::Failed,
            _ => {
                if let ("ask_user", Some(first), false) =
                    (&*call.name, arguments.questions.first(), self.question.is_open())
                {
                    self.question.ask(&call.id, first, sink);
                }
                return;
            }
        };
        self.question.end_if(&call.id, sink);
        // The parent names a sub-agent only once it is over. Until then it is known by its own journal.
        if let Some(subagent) = call.agent_id.filled() {
            sink.subagent_started(subagent, &summary);
            sink.subagent_ended(subagent, outcome);
        }
        sink.tool_ended(&call.id, outcome, &call.output());
        if &*call.name == LAST_CALL && outcome == Outcome::Finished {
            self.end_turn(outcome, sink);
        }
    }

    fn close_reply(&mut self, sink: &mut dyn Sink) {
        if let Some(at) = self.closing.take() {
            sink.at(at);
            self.end_turn(Outcome::Finished, sink);
        }
    }

    fn end_turn(&mut self, outcome: Outcome, sink: &mut dyn Sink) {
        if self.leave_turn(outcome, sink) {
            sink.turn_ended(outcome, None);
        }
    }

    /// Whether a turn was open.
    fn leave_turn(&mut self, outcome: Outcome, sink: &mut dyn Sink) -> bool {
        self.question.end(sink);
        if self.in_turn {
            self.stopped = outcome != Outcome::Finished;
        }
        std::mem::take(&mut self.in_turn)
    }
}

/// A sub-agent's summary is its result, not a name.
fn title(summary: &str, source: &Source, sink: &mut dyn Sink) {
    if !summary.is_empty() && store::parent_of(&source.place).is_none() {
        sink.title(&one_line(summary));
    }
}
