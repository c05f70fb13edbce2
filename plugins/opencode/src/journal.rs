//! Rows change in place, so the reader moves past a message only once it is settled, and until then
//! remembers what it has told of it.

use std::{collections::BTreeSet, mem};

use hive_sdk::{
    Denial, Files, Journal, Outcome, Result, Role, Sink, Source, Tokens, jsonl, keep_latest, one_line,
};
use serde::{Deserialize, Serialize};

use crate::{
    record::{EDITS, Message, Part, Speaker},
    store::{self, Position, Store},
};

/// How many prompts back `/undo` is followed.
const UNDO_DEPTH: usize = 32;

type Parts<'a> = [(&'a str, Part<'a>)];

#[derive(Default, Serialize, Deserialize)]
pub struct OpenCode {
    settled: Position,
    /// What has been told of the first message after `settled`.
    told: BTreeSet<String>,
    /// The last prompt that was told as queued.
    queued: Position,
    recent_prompts: Vec<String>,
    title: Option<String>,
    in_turn: bool,
    /// The turn began with `/compact`, so the summary ends it.
    only_compacts: bool,
    understood: bool,
}

impl Journal for OpenCode {
    fn sources(files: &dyn Files, session: &str, _: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session)
    }

    fn database(&mut self, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<bool> {
        match self.page(source, files, sink) {
            Err(denial) if denial.is_other_schema() => {
                sink.unreadable(&format!("{} is in an unknown format: {denial}", source.place.path));
                Ok(false)
            }
            more => Ok(more?),
        }
    }
}

impl OpenCode {
    fn page(&mut self, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<bool, Denial> {
        let id = source.subagent.as_ref().unwrap_or(&source.session);
        let Some(store) = Store::open(files, &source.place, id)? else { return Ok(false) };
        let session = &store.session;
        // Asked first, so that whatever came before this request is final in the page.
        let last_request = store.last_request()?;
        let rows = store.messages(&self.settled)?;
        self.introduce(&store, sink)?;
        if !rows.is_empty() {
            self.follow_undo(&store, sink)?;
        }

        let mut held = false;
        for row in &rows {
            let position = &row.position;
            let data = jsonl::repair(row.data.as_bytes());
            let Ok(message) = jsonl::parse::<Message>(&data) else {
                sink.inherited(false);
                sink.incomplete(&format!("the message {} cannot be read", position.id));
                if !held {
                    self.settled = position.clone();
                }
                continue;
            };
            self.understood = true;
            let parts: Vec<_> =
                row.parts.iter().map(|(id, data)| (&**id, jsonl::repair(data.as_bytes()))).collect();
            let parts: Vec<_> =
                parts.iter().filter_map(|(id, data)| Some((*id, jsonl::parse(data).ok()?))).collect();
            let copied = position.created < session.created;
            let passed = copied || *position < last_request;
            sink.inherited(copied);
            sink.at(Some(position.created));
            match message.role {
                Speaker::User if held => self.queue(position, &parts, sink),
                Speaker::Assistant if held => {}
                // A prompt is stored when it is typed. Its turn starts with the request that takes it up.
                Speaker::User if passed => self.prompt(&position.id, &parts, sink),
                Speaker::User => held = true,
                Speaker::Assistant => held = !self.request(&position.id, &message, &parts, passed, sink),
            }
            if !held {
                self.settled = position.clone();
                self.told.clear();
            }
        }

        let more = !held && rows.len() == store::PAGE;
        if !self.understood && (rows.len() > 1 || store.has_usage()) {
            sink.unreadable(&format!("OpenCode {} stores messages in an unknown format", session.version));
        }
        Ok(more)
    }

    fn introduce(&mut self, store: &Store, sink: &mut dyn Sink) -> Result<(), Denial> {
        let session = &store.session;
        if self.title.is_none() {
            let origin = store.origin()?;
            sink.at(Some(session.created));
            sink.cwd(&session.directory);
            sink.release(&session.version);
            if let Some(origin) = origin {
                sink.forked_from(&origin);
            }
        }
        let title = one_line(&session.title);
        if self.title.as_ref() != Some(&title) {
            sink.title(&title);
            self.title = Some(title);
        }
        Ok(())
    }

    /// The prompt after `/undo` deletes the messages that were undone.
    fn follow_undo(&mut self, store: &Store, sink: &mut dyn Sink) -> Result<(), Denial> {
        while let Some(last) = self.recent_prompts.last() {
            if store.has_message(last)? {
                break;
            }
            sink.rewind(last);
            self.recent_prompts.pop();
            self.in_turn = false;
        }
        Ok(())
    }

    fn queue(&mut self, position: &Position, parts: &Parts, sink: &mut dyn Sink) {
        if let Some(text) = typed(parts).filter(|_| *position > self.queued) {
            sink.prompt_queued(&text);
            self.queued = position.clone();
        }
    }

    /// A prompt that is taken up between two requests joins the open turn.
    fn prompt(&mut self, id: &str, parts: &Parts, sink: &mut dyn Sink) {
        let started = self.start_turn(id, sink);
        self.only_compacts = started && parts.iter().any(|(_, part)| &*part.kind == "compaction");
        if let Some(text) = typed(parts) {
            sink.message(id, Role::User, &text);
            keep_latest(&mut self.recent_prompts, id.into(), UNDO_DEPTH);
        }
    }

    fn start_turn(&mut self, id: &str, sink: &mut dyn Sink) -> bool {
        let starts = !mem::replace(&mut self.in_turn, true);
        if starts {
            sink.turn_started(id);
        }
        starts
    }

    /// Tells what is new in one request, and returns whether it is settled.
    fn request(
        &mut self,
        id: &str,
        message: &Message,
        parts: &Parts,
        passed: bool,
        sink: &mut dyn Sink,
    ) -> bool {
        self.start_turn(id, sink);
        if let Some(model) = message.model.as_ref().filter(|_| self.told.insert("model".into())) {
            sink.model(model);
        }
        let complete = message.time.completed.is_some();
        for (id, part) in parts {
            match &*part.kind {
                "tool" => self.tool(part, passed && !complete, sink),
                "text" if !message.is_summary() && !part.synthetic => {
                    self.text(id, Role::Assistant, part, complete, sink)
                }
                "reasoning" => self.text(id, Role::Reasoning, part, complete, sink),
                _ => {}
            }
        }
        if complete {
            self.finish(id, message, parts, sink);
        } else if passed {
            // It was killed, so its turn has no end.
            self.in_turn = false;
        }
        complete || passed
    }

    fn text(&mut self, id: &str, role: Role, part: &Part, complete: bool, sink: &mut dyn Sink) {
        let whole = complete || part.time.completed.is_some();
        if whole && !part.text.trim().is_empty() && self.told.insert(id.into()) {
            if part.time.completed.is_some() {
                sink.at(part.time.completed);
            }
            sink.message(id, role, &part.text);
        }
    }

    fn tool(&mut self, part: &Part, killed: bool, sink: &mut dyn Sink) {
        let (id, call) = (&part.call, &part.state);
        // Its input still streams.
        if call.status == "pending" {
            return;
        }
        let input = call.input();
        let question = input.questions.first().filter(|_| part.tool == "question");
        let subagent = call.metadata.session.filled().filter(|_| part.tool == "task");
        if self.told.insert(format!("start {id}")) {
            sink.tool_started(id, &part.tool, &input.summary(), call.input_json());
            EDITS.report(id, call.input_json(), sink);
            if let Some(question) = question {
                question.ask(id, sink);
            }
        }
        if let Some(subagent) = subagent.filter(|_| self.told.insert(format!("subagent {id}"))) {
            sink.subagent_started(subagent, &one_line(input.description.as_deref().unwrap_or_default()));
        }
        let outcome = call.outcome().or(killed.then_some(Outcome::Interrupted));
        if let Some(outcome) = outcome.filter(|_| self.told.insert(format!("end {id}"))) {
            if call.time.completed.is_some() {
                sink.at(call.time.completed);
            }
            if question.is_some() {
                sink.wait_ended(id);
            }
            if let Some(subagent) = subagent {
                sink.subagent_ended(subagent, outcome);
            }
            sink.tool_ended(id, outcome, &call.output);
        }
    }

    fn finish(&mut self, id: &str, message: &Message, parts: &Parts, sink: &mut dyn Sink) {
        sink.at(message.time.completed);
        // A request that failed or was stopped is stored with zeros.
        if let Some(tokens) =
            message.tokens.as_ref().map(|counts| counts.tokens()).filter(|it| *it != Tokens::default())
        {
            sink.usage(id, message.model.as_deref(), tokens, message.cost);
        }
        let mut calls = parts.iter().filter(|(_, part)| &*part.kind == "tool").peekable();
        let (outcome, detail) = if let Some(error) = &message.error {
            if let Some((id, part)) = parts.iter().rfind(|(_, part)| matches!(&*part.kind, "text" | "tool"))
                && &*part.kind == "text"
            {
                sink.message_cut(id);
            }
            if message.is_aborted() {
                (Outcome::Interrupted, None)
            } else {
                sink.message(id, Role::Notice, error.words());
                self.in_turn = false;
                return sink.turn_failed(error.cause().into(), Some(error.words()));
            }
        } else if message.finish.is_none() && parts.is_empty() {
            // The conversation was too long. OpenCode compacts it and goes on.
            return;
        } else if message.is_summary() {
            sink.compacted();
            if !self.only_compacts {
                return;
            }
            (Outcome::Finished, None)
        } else if calls.clone().any(|(_, part)| part.state.is_refused()) {
            (Outcome::Interrupted, Some("a tool was refused"))
        } else if message
            .finish
            .as_ref()
            .is_some_and(|finish| finish == "tool-calls" || calls.peek().is_some())
        {
            return;
        } else {
            (Outcome::Finished, None)
        };
        self.in_turn = false;
        sink.turn_ended(outcome, detail);
    }
}

/// OpenCode adds a space after a paste.
fn typed(parts: &Parts) -> Option<String> {
    let texts = parts.iter().filter(|(_, part)| &*part.kind == "text" && !part.synthetic);
    let text = texts.map(|(_, part)| part.text.trim_end_matches(' ')).collect::<Vec<_>>().join("\n");
    (!text.is_empty()).then_some(text)
}
