//! The history of a session. A turn that was interrupted or failed leaves only its prompt, and so has no end.

use hive_sdk::{
    Bookmark, Dialogue, Fields, Files, Journal, Json, Outcome, Result, Role, Sink, Snapshot, Source,
    Spelling, Tokens, is_news, one_line, plain_id,
};
use serde::{Deserialize, Serialize};

use crate::store::{self, ROOT, Session, item};

const EDITS: Spelling = Spelling {
    path: &["filepath", "file_path"],
    old: &["old_string"],
    new: &["new_string"],
    ..Spelling::PLAIN
};

#[derive(Default, Serialize, Deserialize)]
pub struct Continue {
    bookmark: Bookmark,
    dialogue: Dialogue,
    model: String,
    /// How many of the first items a fork has copied.
    copied: Option<usize>,
    /// The sum over its own messages so far, and their input as the service counted it.
    counted: (Tokens, u64),
}

impl Journal for Continue {
    fn sources(files: &dyn Files, session: &str, _: Option<&str>) -> Result<Vec<Source>> {
        let found = files.list_or_watch(ROOT, &format!("sessions/{}.json", plain_id(session)?))?;
        Ok(found.into_iter().map(|entry| Source::document(session, entry.place)).collect())
    }

    fn database(&mut self, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<bool> {
        let Some(snapshot) = Snapshot::of(source, files)? else { return Ok(false) };
        let Some(session) = snapshot.parse::<Session>(sink) else { return Ok(false) };
        let Some((page, more)) = self.bookmark.unread(&session.history, |raw| mark(&item(raw))) else {
            // It was compacted or rewound.
            self.dialogue.take_back(sink);
            *self = Self::default();
            return Ok(true);
        };
        let copied = *self.copied.get_or_insert_with(|| copied(&session));
        let last_prompt = session.history.iter().rposition(|raw| item(raw)["message"]["role"] == "user");
        let is_past = |position| position < last_prompt.unwrap_or_default();
        // The file's time holds only for the last turn. Earlier ones must not pass for answers to a later prompt.
        let created =
            is_past(self.bookmark.position()).then(|| store::created(files, &source.session)).flatten();
        for item in page.iter().map(item) {
            let position = self.bookmark.position();
            sink.at(Some(if is_past(position) { created.unwrap_or(1) } else { snapshot.written }));
            sink.inherited(position < copied);
            let is_settled = self.tell(position, &item, snapshot.written, sink);
            if !is_settled && position + 1 == session.history.len() {
                break;
            }
            if position >= copied {
                self.add(&item["message"]["usage"]);
            }
            self.bookmark.pass(&mark(&item));
        }
        if !more {
            sink.at(Some(snapshot.written));
            sink.inherited(false);
            self.count(&session, snapshot.is_settled(), sink);
        }
        Ok(more)
    }
}

impl Continue {
    /// Gives whether the item has its final form.
    fn tell(&mut self, position: usize, item: &Json, written: u64, sink: &mut dyn Sink) -> bool {
        let (id, message) = (position.to_string(), &item["message"]);
        let text = message["content"].words();
        if is_news(&mut self.model, message["usage"]["model"].text()) {
            sink.model(&self.model);
        }
        match message["role"].text() {
            _ if item["conversationSummary"].filled() == Some(&text) => {
                self.dialogue.say(&id, Role::Notice, &text, sink);
                sink.compacted();
            }
            "user" => {
                // Positions are used again after a compaction.
                self.dialogue.start(&format!("{id}@{written}"), sink);
                self.dialogue.say(&id, Role::User, &text, sink);
            }
            "thinking" => self.dialogue.say(&id, Role::Reasoning, &text, sink),
            "assistant" => {
                self.dialogue.reply(&id, &text, sink);
                self.dialogue.calls(&message["toolCalls"], &EDITS, sink);
                return self.end_calls(item["toolCallStates"].items(), sink);
            }
            _ => {}
        }
        true
    }

    fn end_calls(&mut self, calls: &[Json], sink: &mut dyn Sink) -> bool {
        let outcome = |call: &Json| match call["status"].text() {
            "done" => Some(Outcome::Finished),
            "errored" => Some(Outcome::Failed),
            "canceled" => Some(Outcome::Interrupted),
            _ => None,
        };
        for (call, outcome) in calls.iter().filter_map(|call| Some((call, outcome(call)?))) {
            let output: String = call["output"].items().iter().map(|part| part["content"].text()).collect();
            sink.tool_ended(call["toolCallId"].text(), outcome, &output);
        }
        let is_settled = calls.iter().all(|call| outcome(call).is_some());
        if self.dialogue.has_replied() {
            self.dialogue.end(Outcome::Finished, sink);
        } else if is_settled && calls.iter().any(|call| outcome(call) == Some(Outcome::Interrupted)) {
            self.dialogue.end(Outcome::Interrupted, sink);
        }
        is_settled
    }

    fn add(&mut self, usage: &Json) {
        let (details, input) = (&usage["prompt_tokens_details"], usage["prompt_tokens"].count());
        let (cached, cache_write) = (details["cached_tokens"].count(), details["cache_write_tokens"].count());
        let mut tokens = Tokens { input, cached, cache_write, output: usage["completion_tokens"].count() };
        // Anthropic's figures are passed on as they are, with the cache apart.
        if details["cache_read_tokens"].is_null() {
            tokens = tokens.without_cache_in_input();
        }
        self.counted = (self.counted.0 + tokens, self.counted.1.saturating_add(input));
    }

    /// As one request, since messages go with a compaction. The session's own total does not tell what was cached.
    fn count(&self, session: &Session, is_settled: bool, sink: &mut dyn Sink) {
        let (tokens, input) = self.counted;
        let rest = Tokens {
            input: session.usage["promptTokens"].count().saturating_sub(input),
            output: session.usage["completionTokens"].count().saturating_sub(tokens.output),
            ..Tokens::default()
        };
        if tokens + rest != Tokens::default() {
            sink.usage("session", None, tokens + rest, None);
        }
        if rest.input > 0 && is_settled && !self.dialogue.is_open() {
            sink.incomplete(
                "of requests whose messages are gone, it does not store how much input was cached",
            );
        }
    }
}

fn mark(item: &Json) -> String {
    format!("{} {}", item["message"]["role"], one_line(&item["message"]["content"].words()))
}

/// A fork copies messages with their usage and names no parent, but its total starts at zero. So its own turns are the
/// last ones, as far back as that total reaches.
fn copied(session: &Session) -> usize {
    let Some(mut total) = session.usage["promptTokens"].as_u64() else { return 0 };
    let mut own = session.history.len();
    for (position, item) in session.history.iter().map(item).enumerate().rev() {
        match total.checked_sub(item["message"]["usage"]["prompt_tokens"].count()) {
            Some(rest) => (total, own) = (rest, position),
            None => return own,
        }
    }
    0
}
