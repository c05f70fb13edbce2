//! Turns a journal's records into events.

use hive_sdk::{
    Cause, Files, Journal, Millis, Outcome, Result, Role, Sink, Source, Spelling, Tokens, error_words, jsonl,
    one_line, rfc3339,
};
use serde::{Deserialize, Serialize};

use crate::{
    branch::Branch,
    record::{Message, Record, Usage},
    store,
};

#[derive(Default, Serialize, Deserialize)]
pub struct Pi {
    unreadable: bool,
    /// The parent and the time of the fork, for as long as its copies are being read.
    fork: Option<(String, Millis)>,
    branch: Branch,
    /// Names the records of version 1, which have no ids.
    count: u64,
    last_time: Millis,
    in_turn: bool,
    titled: bool,
    /// The error of a request that may yet be tried again, and its time.
    error: Option<(Cause, String, Millis)>,
}

impl Journal for Pi {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session, hint)
    }

    fn record(&mut self, line: &str, _: &Source, sink: &mut dyn Sink) -> Result<()> {
        if self.unreadable {
            return Ok(());
        }
        let record: Record = jsonl::parse(line)?;
        let time = rfc3339(&record.timestamp).filter(|_| !record.kind.is_empty());
        let time = time.ok_or("a record has no type or no time")?;
        sink.at(Some(time));
        sink.inherited(false);
        if &*record.kind == "session" {
            self.header(&record, time, sink);
            return Ok(());
        }
        self.fork.take_if(|(_, forked)| time >= *forked);
        if let Some((parent, _)) = &self.fork {
            if self.count == 0 {
                sink.forked_from(parent);
            }
            sink.inherited(true);
        }
        self.count += 1;
        let id = record.id.filled().map_or_else(|| self.count.to_string(), Into::into);
        if record.id.filled().is_some()
            && let Some(abandoned) =
                self.branch.grow(&id, record.parent_id.as_ref().and_then(|it| it.filled()))
        {
            sink.rewind(&abandoned);
        }

        let message = &record.message;
        match (&*record.kind, &*message.role) {
            ("message", "user") => {
                self.give_up(sink);
                sink.at(Some(time));
                self.prompt(&id, message, sink);
            }
            ("message", "assistant") => self.reply(&id, message, time, sink),
            ("message", "toolResult") => tool_result(&id, message, sink),
            ("model_change", _) => sink.model(&record.model),
            ("compaction", _) => sink.compacted(),
            ("session_info", _) if !record.name.is_empty() => self.title(&record.name, sink),
            _ => {}
        }
        usage(&id, record.model.filled(), record.usage.as_ref(), sink);
        self.last_time = time;
        Ok(())
    }
}

impl Pi {
    fn header(&mut self, record: &Record, time: Millis, sink: &mut dyn Sink) {
        let version = record.version.map_or("1", |version| version.get());
        self.unreadable = !matches!(version, "1" | "2" | "3");
        if self.unreadable {
            sink.unreadable(&format!("the journal has version {}, and 1 to 3 are known", one_line(version)));
        }
        sink.cwd(&record.cwd);
        self.fork = store::id(&record.parent_session).map(|parent| (parent.into(), time));
    }

    fn title(&mut self, title: &str, sink: &mut dyn Sink) {
        sink.title(&one_line(title));
        self.titled |= self.fork.is_none();
    }

    fn prompt(&mut self, id: &str, message: &Message, sink: &mut dyn Sink) {
        // One that was typed during the turn steers it. Otherwise an open turn was killed.
        if !self.in_turn || message.timestamp > self.last_time {
            sink.turn_started(id);
        }
        self.in_turn = true;
        let text = message.text();
        if !self.titled {
            self.title(&text, sink);
        }
        self.branch.note(id);
        sink.message(id, Role::User, &text);
    }

    fn reply(&mut self, id: &str, message: &Message, time: Millis, sink: &mut dyn Sink) {
        // An extension can make the model go on without a prompt.
        if !self.in_turn {
            sink.turn_started(id);
        }
        if let Some(model) = message.model.filled() {
            sink.model(model);
        }
        let outcome = match &*message.stop_reason {
            "aborted" => Outcome::Interrupted,
            "error" => Outcome::Failed,
            _ => Outcome::Finished,
        };
        (self.in_turn, self.error) = (false, None);
        for (index, block) in message.blocks().iter().enumerate() {
            match &*block.kind {
                "toolCall" if outcome == Outcome::Finished => {
                    self.in_turn = true;
                    self.branch.note(&block.id);
                    sink.tool_started(&block.id, &block.name, &block.summary(), block.input());
                    Spelling::PLAIN.report(&block.id, block.input(), sink);
                }
                kind @ ("text" | "thinking") if !block.text.trim().is_empty() => {
                    let id = format!("{id}.{index}");
                    self.branch.note(&id);
                    sink.message(
                        &id,
                        if kind == "text" { Role::Assistant } else { Role::Reasoning },
                        &block.text,
                    );
                    if outcome != Outcome::Finished {
                        sink.message_cut(&id);
                    }
                }
                _ => {}
            }
        }
        usage(id, message.model.filled(), message.usage.as_ref(), sink);
        let error = message.error_message.filled().filter(|_| outcome == Outcome::Failed);
        if let Some(error) = error {
            self.branch.note(id);
            sink.message(id, Role::Notice, error);
            let cause = Cause::of(None, error);
            (self.in_turn, self.error) = (true, Some((cause, error_words(error), time)));
            // No record says that the retries of these are spent. The hook does.
            if !matches!(cause, Cause::Overloaded | Cause::Network | Cause::ContextFull) {
                self.give_up(sink);
            }
        } else if !self.in_turn {
            sink.turn_ended(outcome, None);
        }
    }

    /// Ends the turn with the error of its last request, if that had one.
    fn give_up(&mut self, sink: &mut dyn Sink) {
        if let Some((cause, words, time)) = self.error.take() {
            self.in_turn = false;
            sink.at(Some(time));
            sink.turn_failed(cause.into(), Some(&words));
        }
    }
}

fn tool_result(id: &str, message: &Message, sink: &mut dyn Sink) {
    let output = message.text();
    let outcome = match message.is_error {
        false => Outcome::Finished,
        true if output.ends_with("Command aborted") || output == "Operation aborted" => Outcome::Interrupted,
        true => Outcome::Failed,
    };
    sink.tool_ended(&message.tool_call_id, outcome, &output);
    usage(id, None, message.usage.as_ref(), sink);
}

/// A request that failed or was stopped is stored with zeros.
fn usage(id: &str, model: Option<&str>, usage: Option<&Usage>, sink: &mut dyn Sink) {
    if let Some(usage) = usage.filter(|usage| usage.tokens() != Tokens::default()) {
        sink.usage(id, model, usage.tokens(), usage.cost.total);
        usage.cache_write_1h.into_iter().for_each(|tokens| sink.cached_for_an_hour(id, tokens));
    }
}
