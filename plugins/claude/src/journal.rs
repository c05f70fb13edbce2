//! Maps journal records to events.

use hive_sdk::{
    Counting, Failure, Files, Journal, Millis, Need, Outcome, Result, Role, Sink, Source, is_news, jsonl,
    keep_latest, one_line, rfc3339, tagged,
};
use serde::{Deserialize, Serialize};

use crate::{
    branch::Branch,
    fork::Fork,
    limits::WILL_CONTINUE,
    local,
    record::{
        Attachment, Block, EDITS, Launch, Message, Overwrite, Record, Speech, ToolInput, Usage, as_typed,
        blocks, text_of,
    },
    store,
};

/// How many open questions and running sub-agents are remembered.
const MAX_OPEN: usize = 64;
/// These logs of each request are the bulk of a journal.
pub const REQUEST_LOG: &str = r#"{"type":"api-request"#;
const ASSISTANT: &str = r#""assistant""#;
/// The model of a reply that Claude Code wrote itself.
const NO_MODEL: &str = "<synthetic>";

/// What is remembered about one journal.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claude {
    cwd_known: bool,
    release: String,
    model: String,
    named_by_user: bool,
    fork: Fork,
    branch: Branch,
    in_turn: bool,
    reply: Reply,
    questions: Vec<String>,
    subagents: Vec<String>,
    background: u32,
    /// The failure that ended the last turn, with its words and its time.
    failed: Option<(Failure, String, Option<Millis>)>,
}

/// The latest response. Each of its blocks is a record, and each of those has the final stop reason.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Reply {
    id: String,
    texts: u32,
    /// How its latest text starts, to tell that text written again from the next one.
    opening: String,
    /// It ends the turn, once all of its blocks are in.
    closes_turn: bool,
    /// A stop hook may yet send the model back to work, and a later record tells.
    may_go_on: bool,
    at: Option<Millis>,
}

impl Journal for Claude {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session, hint)
    }

    fn record(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        if line.starts_with(REQUEST_LOG) {
            return Ok(());
        }
        let record: Record = jsonl::parse(line)?;
        if let Some(abandoned) = self.branch.grow(&record) {
            sink.inherited(self.fork.copying);
            sink.rewind(&abandoned);
        }
        match (&*record.kind, &*record.subtype) {
            ("user" | "assistant", _) if is_guest(&record, source) => guest_usage(&record, sink)?,
            ("user", _) => self.user(&record, sink)?,
            ("assistant", _) => self.assistant(&record, sink)?,
            ("system", "turn_duration") => {
                self.enter(&record, sink);
                self.set_background(record.pending_background_agent_count, sink);
                self.end_turn(Outcome::Finished, sink);
            }
            ("system", "compact_boundary") => {
                self.enter(&record, sink);
                sink.compacted();
            }
            ("system", "informational" | "local_command") => {
                let text = text_of(&blocks(record.content)?);
                if text.starts_with(local::UNKNOWN) || &*record.subtype == "local_command" {
                    self.enter(&record, sink);
                    self.local(&record.uuid, &text, sink);
                } else if text.starts_with(WILL_CONTINUE)
                    && let Some((failure, text, at)) = self.failed.take()
                {
                    sink.at(at);
                    sink.inherited(self.fork.copying);
                    sink.turn_failed(Failure { goes_on: true, ..failure }, Some(&text));
                }
            }
            ("queue-operation", _) if &*record.operation == "enqueue" => {
                let text = text_of(&blocks(record.content)?);
                if !text.is_empty() && !text.starts_with("<task-notification>") {
                    self.enter(&record, sink);
                    sink.prompt_queued(&text);
                }
            }
            ("attachment", _) => self.attachment(&record, sink)?,
            ("ai-title" | "custom-title", _) => {
                let generated = record.ai_title.filled().filter(|_| !self.named_by_user);
                self.named_by_user |= !record.custom_title.is_empty();
                if let Some(title) = record.custom_title.filled().or(generated) {
                    sink.inherited(false);
                    sink.title(title);
                }
            }
            ("file-history-snapshot" | "file-history-delta" | "summary", _) => {}
            (kind, _) if kind.is_empty() || record.session_id.is_empty() => {
                return Err("its records name no type or no session".into());
            }
            _ => {}
        }
        Ok(())
    }

    fn flush(&mut self, _: &Source, sink: &mut dyn Sink) {
        if !self.reply.may_go_on {
            self.close_reply(sink);
        }
    }
}

impl Counting for Claude {
    /// Prompts tell where a fork's copies end.
    const NEEDS: &'static [Need] = &[Need::of(ASSISTANT), Need::of(r#""user""#).without(r#""tool_use_id":"#)];

    fn count(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        if line.starts_with(REQUEST_LOG) || (self.fork.is_past_copies() && !jsonl::may_be(line, ASSISTANT)) {
            return Ok(());
        }
        let record: Record = jsonl::parse(line)?;
        match &*record.kind {
            "user" | "assistant" if is_guest(&record, source) => guest_usage(&record, sink)?,
            "user" => self.fork.note(&record, sink),
            "assistant" => {
                let message = record.message()?;
                self.enter(&record, sink);
                if !record.is_api_error_message && &*message.model != NO_MODEL {
                    self.request(&message, &record, sink);
                }
            }
            _ => return self.record(line, source, sink),
        }
        Ok(())
    }
}

impl Claude {
    /// Dates the record's events, and reports what it says about the session.
    fn enter(&mut self, record: &Record, sink: &mut dyn Sink) {
        sink.at(rfc3339(&record.timestamp));
        self.fork.note(record, sink);
        let cwd = record.cwd.filled().filter(|_| !self.cwd_known);
        let is_new_release = is_news(&mut self.release, &record.version);
        if cwd.is_some() || is_new_release {
            sink.inherited(false);
        }
        if let Some(cwd) = cwd {
            self.cwd_known = true;
            sink.cwd(cwd);
        }
        if is_new_release {
            sink.release(&self.release);
        }
        sink.inherited(self.fork.copying);
    }

    fn close_reply(&mut self, sink: &mut dyn Sink) {
        if std::mem::take(&mut self.reply.closes_turn) {
            sink.at(self.reply.at);
            sink.inherited(self.fork.copying);
            self.end_turn(Outcome::Finished, sink);
        }
    }

    fn user(&mut self, record: &Record, sink: &mut dyn Sink) -> Result<()> {
        let blocks = blocks(record.message()?.content)?;
        let text = text_of(&blocks);
        let speech = record.speech(&text);
        match speech {
            Speech::Feedback => self.reply.closes_turn = false,
            Speech::Interruption | Speech::Injected if self.reply.may_go_on => {}
            _ => self.close_reply(sink),
        }
        self.enter(record, sink);

        let mut results = blocks.iter().filter(|block| &*block.kind == "tool_result").peekable();
        if results.peek().is_some() {
            results.for_each(|result| self.tool_result(result, record, sink));
            return Ok(());
        }
        let id = record.uuid.filled().unwrap_or(&record.prompt_id);
        match speech {
            Speech::Prompt => {
                self.start_turn(id, sink);
                self.branch.note_prompt(id);
                sink.message(id, Role::User, &as_typed(text));
            }
            Speech::Notification => {
                self.start_turn(id, sink);
                self.notification(id, &text, sink);
            }
            Speech::Continuation => {
                sink.prompt_dequeued(&text);
                self.start_turn(id, sink);
                sink.message(id, Role::Notice, &text);
            }
            Speech::Interruption => self.end_turn(Outcome::Interrupted, sink),
            Speech::Feedback => sink.message(id, Role::Notice, &text),
            Speech::Injected if record.is_meta => {}
            Speech::Injected => self.local(id, &text, sink),
        }
        Ok(())
    }

    fn local(&mut self, id: &str, text: &str, sink: &mut dyn Sink) {
        if let Some(model) = local::report(id, text, sink).filter(|_| !self.fork.copying) {
            sink.model(&model);
            self.model = model;
        }
    }

    /// What was queued during a tool call joins the running turn.
    fn attachment(&mut self, record: &Record, sink: &mut dyn Sink) -> Result<()> {
        let Some(json) = record.attachment.filter(|json| json.get().contains("\"queued_command\"")) else {
            return Ok(());
        };
        let attachment: Attachment = jsonl::parse(json.get())?;
        if &*attachment.kind == "queued_command" {
            let text = text_of(&blocks(attachment.prompt)?);
            self.enter(record, sink);
            match record.speech(&text) {
                Speech::Prompt => sink.message(&record.uuid, Role::User, &as_typed(text)),
                Speech::Notification => self.notification(&record.uuid, &text, sink),
                Speech::Continuation | Speech::Interruption | Speech::Feedback | Speech::Injected => {}
            }
        }
        Ok(())
    }

    fn assistant(&mut self, record: &Record, sink: &mut dyn Sink) -> Result<()> {
        let parsed = record.message().and_then(|message| Ok((blocks(message.content)?, message)));
        let (blocks, message) = parsed.inspect_err(|error| {
            if self.model.is_empty() {
                sink.unreadable(&format!("a reply is in an unknown format: {error}"));
            }
        })?;
        let id = message.id.filled().unwrap_or(&record.uuid);
        let first_block = id != self.reply.id;
        if first_block {
            if !self.reply.may_go_on {
                self.close_reply(sink);
            }
            self.reply = Reply { id: id.to_owned(), ..Reply::default() };
        }
        self.enter(record, sink);

        if record.is_api_error_message {
            let text = text_of(&blocks);
            sink.message(id, Role::Notice, &text);
            if self.leave_turn(sink) {
                let failure = record.failure(&text);
                sink.turn_failed(failure, Some(&text));
                self.failed = Some((failure, text, rfc3339(&record.timestamp)));
            }
            return Ok(());
        }
        if &*message.model == NO_MODEL {
            return Ok(());
        }
        // A skill or a hook can make the model go on without a prompt.
        if first_block && !self.in_turn {
            self.start_turn(id, sink);
        }
        self.request(&message, record, sink);
        for block in &blocks {
            if let Some(text) = block.text.filled() {
                let id = self.reply.text_id(text);
                sink.message(&id, Role::Assistant, text);
                if record.is_aborted_mid_stream {
                    sink.message_cut(&id);
                }
            } else if let Some(thinking) = block.thinking.filled() {
                sink.message(
                    &format!("{}:thinking", record.uuid.filled().unwrap_or(id)),
                    Role::Reasoning,
                    thinking,
                );
            } else if &*block.kind == "tool_use" {
                self.tool_use(block, sink);
            }
        }
        if self.reply.texts > 0 && matches!(&*message.stop_reason, "end_turn" | "stop_sequence" | "refusal") {
            (self.reply.closes_turn, self.reply.may_go_on) = (true, record.awaits_end_of_turn());
            self.reply.at = rfc3339(&record.timestamp);
        }
        Ok(())
    }

    fn request(&mut self, message: &Message, record: &Record, sink: &mut dyn Sink) {
        if !self.fork.copying && is_news(&mut self.model, &message.model) {
            sink.model(&self.model);
        }
        usage(message, record, sink);
    }

    fn tool_use(&mut self, block: &Block, sink: &mut dyn Sink) {
        let json = jsonl::object(block.input);
        let input: ToolInput = jsonl::parse(json).unwrap_or_default();
        sink.tool_started(&block.id, &block.name, &one_line(input.subject()), json);
        EDITS.report(&block.id, json, sink);
        if let ("AskUserQuestion", Some(first)) = (&*block.name, input.questions.first()) {
            first.ask(&block.id, sink);
            remember(&mut self.questions, &block.id);
        }
    }

    fn tool_result(&mut self, block: &Block, record: &Record, sink: &mut dyn Sink) {
        if forget(&mut self.questions, &block.tool_use_id) {
            sink.wait_ended(&block.tool_use_id);
        }
        let outcome = match (block.is_error, &*record.tool_denial_kind) {
            (Some(true), "user-rejected") => Outcome::Interrupted,
            (Some(true), _) => Outcome::Failed,
            _ => Outcome::Finished,
        };
        sink.tool_ended(&block.tool_use_id, outcome, &text_of(&blocks(block.content).unwrap_or_default()));
        if let Some(edit) = record.tool_use_result.and_then(|json| Overwrite::edit_in(json.get())) {
            sink.tool_edits(&block.tool_use_id, &[edit]);
        }

        let result =
            record.tool_use_result.map(|json| json.get()).filter(|json| json.contains("\"agentId\""));
        let launch: Launch = result.and_then(|json| jsonl::parse(json).ok()).unwrap_or_default();
        if let Some(id) = launch.agent_id.filled() {
            sink.subagent_started(id, &one_line(launch.description.filled().unwrap_or(&launch.prompt)));
            if launch.is_async {
                remember(&mut self.subagents, id);
                self.set_background(self.background.saturating_add(1), sink);
            } else {
                sink.subagent_ended(id, outcome);
            }
        }
    }

    fn notification(&mut self, id: &str, text: &str, sink: &mut dyn Sink) {
        if let Some(summary) = tagged(text, "summary") {
            sink.message(id, Role::Notice, summary);
        }
        if let Some(task) = tagged(text, "task-id").filter(|task| forget(&mut self.subagents, task)) {
            let outcome = match tagged(text, "status") {
                Some("completed") => Outcome::Finished,
                Some("failed") => Outcome::Failed,
                _ => Outcome::Interrupted,
            };
            sink.subagent_ended(task, outcome);
            self.set_background(self.background.saturating_sub(1), sink);
        }
    }

    fn set_background(&mut self, tasks: u32, sink: &mut dyn Sink) {
        if !self.fork.copying && std::mem::replace(&mut self.background, tasks) != tasks {
            sink.background(tasks);
        }
    }

    fn start_turn(&mut self, id: &str, sink: &mut dyn Sink) {
        self.questions.drain(..).for_each(|question| sink.wait_ended(&question));
        (self.in_turn, self.failed) = (true, None);
        sink.turn_started(id);
    }

    fn end_turn(&mut self, outcome: Outcome, sink: &mut dyn Sink) {
        if self.leave_turn(sink) {
            sink.turn_ended(outcome, None);
        }
    }

    /// Whether a turn was open.
    fn leave_turn(&mut self, sink: &mut dyn Sink) -> bool {
        self.questions.drain(..).for_each(|question| sink.wait_ended(&question));
        self.reply.closes_turn = false;
        std::mem::take(&mut self.in_turn)
    }
}

impl Reply {
    fn text_id(&mut self, text: &str) -> String {
        if self.texts == 0 || !text.starts_with(&self.opening) {
            self.texts += 1;
        }
        self.opening = text.chars().take(64).collect();
        if self.texts == 1 { self.id.clone() } else { format!("{}:{}", self.id, self.texts) }
    }
}

/// Older releases put sub-agents into their parent's journal.
fn is_guest(record: &Record, source: &Source) -> bool {
    record.is_sidechain && !source.place.stem().starts_with("agent-")
}

fn guest_usage(record: &Record, sink: &mut dyn Sink) -> Result<()> {
    sink.at(rfc3339(&record.timestamp));
    sink.about(record.agent_id.filled().or(Some("sidechain")));
    let counted = record.message().map(|message| usage(&message, record, sink));
    sink.about(None);
    counted
}

/// Each block repeats its response's usage, so the response's id is the key.
fn usage(message: &Message, record: &Record, sink: &mut dyn Sink) {
    let Some(usage) = &message.usage else { return };
    let mut count = |request: &str, usage: &Usage| {
        sink.usage(request, usage.model.as_deref().or(message.model.filled()), usage.tokens(), None);
        usage.cached_for_an_hour().into_iter().for_each(|tokens| sink.cached_for_an_hour(request, tokens));
    };
    let response = message.id.filled().unwrap_or(&record.uuid);
    count(response, usage);
    usage.extras().enumerate().for_each(|(index, extra)| count(&format!("{response}:{index}"), extra));
}

fn remember(ids: &mut Vec<String>, id: &str) {
    forget(ids, id);
    keep_latest(ids, id.to_owned(), MAX_OPEN);
}

fn forget(ids: &mut Vec<String>, id: &str) -> bool {
    ids.iter().position(|known| known == id).map(|index| ids.remove(index)).is_some()
}
