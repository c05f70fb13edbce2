//! The entries of a session. They change in place until they are complete, and only the latest turn says how it ended.

use hive_sdk::{
    Bookmark, Cause, Dialogue, Fields, Files, Journal, Json, Outcome, Result, Role, Sink, Source, Spelling,
    Tokens, is_news, jsonl,
};
use serde::{Deserialize, Serialize};

use crate::projection::Generation;
use crate::{legacy, store};

pub const EDITS: Spelling = Spelling {
    path: &["file_path"],
    old: &["old_string", "old_str"],
    new: &["new_string", "new_str"],
    ..Spelling::PLAIN
};

#[derive(Default, Serialize, Deserialize)]
pub struct Vibe {
    pub(crate) bookmark: Bookmark,
    pub(crate) dialogue: Dialogue,
    model: String,
    turn: String,
    /// How the turn ended, as far as its entries tell.
    ending: Option<Outcome>,
    /// The call that has been told of and is not complete.
    running: String,
}

impl Journal for Vibe {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session, hint)
    }

    fn database(&mut self, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<bool> {
        if source.place.path.ends_with(legacy::MESSAGES) {
            return legacy::read(self, source, files, sink);
        }
        let state = Generation::current(files, &source.place)?.project(files)?;
        let Some((page, more)) = self.bookmark.unread(&state.entries, |entry| entry.id.clone()) else {
            return Ok(self.start_over(sink));
        };
        let (session, latest) = (&state.envelope["session"], &state.envelope["latestTurn"]);
        if self.bookmark.position() == 0 {
            session["parentSessionId"].filled().inspect(|parent| sink.forked_from(parent));
        }
        for entry in page {
            let parsed: Json = jsonl::parse(&entry.json)?;
            let may_change = latest["status"] == "in_progress" && parsed["turnId"] == latest["id"];
            if !self.tell(&parsed, session, sink) && may_change {
                return Ok(false);
            }
            self.bookmark.pass(&entry.id);
        }
        if !more {
            sink.inherited(false);
            self.count(source, session, files, sink);
            self.end(latest, sink);
        }
        Ok(more)
    }
}

impl Vibe {
    pub(crate) fn start_over(&mut self, sink: &mut dyn Sink) -> bool {
        self.dialogue.take_back(sink);
        *self = Self::default();
        true
    }

    /// Gives whether the entry is complete.
    fn tell(&mut self, entry: &Json, session: &Json, sink: &mut dyn Sink) -> bool {
        let (id, is_complete) = (entry["id"].text(), entry["generationStatus"] != "in_progress");
        // What a branch or an import starts with has the time of the session itself.
        let is_copied = entry["createdAt"] == session["createdAt"] && entry["source"] != "turn_start";
        if is_news(&mut self.turn, entry["turnId"].text()) && !is_copied {
            self.ending.take().into_iter().for_each(|outcome| self.dialogue.end(outcome, sink));
            sink.inherited(false);
            sink.at(entry["createdAt"].as_u64());
            self.dialogue.start(&self.turn, sink);
        }
        sink.at(entry["createdAt"].as_u64());
        sink.inherited(is_copied);
        let text = entry["content"].words();
        match (entry["type"].text(), entry["role"].text()) {
            ("effect", _) => self.call(id, entry, sink),
            _ if !is_complete => {}
            ("message", "user") if is_copied || entry["source"] != "harness" => {
                self.dialogue.say(id, Role::User, &text, sink)
            }
            ("message", "assistant") => {
                self.dialogue.reply(id, &text, sink);
                let is_discarded = entry["outcome"]["type"] == "discarded";
                if is_discarded {
                    sink.message_cut(id);
                }
                let is_interrupted = entry["outcome"]["cause"] == "interrupt";
                self.ending = if is_discarded {
                    is_interrupted.then_some(Outcome::Interrupted)
                } else {
                    Some(Outcome::Finished)
                };
            }
            ("reasoning", _) => self.dialogue.say(id, Role::Reasoning, entry["text"].text(), sink),
            ("checkpoint", _) if entry["kind"] == "compaction" => sink.compacted(),
            _ => {}
        }
        is_complete
    }

    fn call(&mut self, id: &str, entry: &Json, sink: &mut dyn Sink) {
        let (detail, state) = (&entry["detail"], &entry["state"]);
        self.ending = None;
        if is_news(&mut self.running, id) {
            self.dialogue.call(id, detail["toolName"].text(), &detail["input"], &EDITS, sink);
        }
        let outcome = match state["status"].text() {
            "completed" => Outcome::Finished,
            "failed" if state["decision"] != "skip" => Outcome::Failed,
            "failed" | "cancelled" | "skipped" => Outcome::Interrupted,
            _ => return,
        };
        let result = &state["output"]["structured_content"];
        let output = match state["error"]["message"].filled().or(state["outputText"].filled()) {
            Some(text) => text.to_owned(),
            None if result["stdout"].is_string() => {
                [result["stdout"].text(), result["stderr"].text()].concat()
            }
            None => state["output"]["content"].words(),
        };
        sink.tool_ended(id, outcome, &output);
    }

    /// Only the session's sums are stored.
    fn count(&mut self, source: &Source, session: &Json, files: &dyn Files, sink: &mut dyn Sink) {
        let meta: Json = files.json(&source.place.beside("meta.json")).ok().flatten().unwrap_or_default();
        if is_news(&mut self.model, meta["config"]["model_name"].text()) {
            sink.model(&self.model);
        }
        let usage = &session["tokenUsage"];
        if let Some(input) = usage["inputTokens"].as_u64() {
            let (cached, output) = (usage["cachedInputTokens"].count(), usage["outputTokens"].count());
            sink.at(session["updatedAt"].as_u64());
            sink.usage(
                "session",
                None,
                Tokens { input, cached, cache_write: 0, output }.without_cache_in_input(),
                None,
            );
        }
    }

    fn end(&mut self, latest: &Json, sink: &mut dyn Sink) {
        if latest["id"] != self.turn {
            return;
        }
        sink.at(latest["completedAt"].as_u64());
        let (code, words) = (latest["error"]["code"].text(), latest["error"]["message"].text());
        match latest["status"].text() {
            "completed" => self.dialogue.end(Outcome::Finished, sink),
            "interrupted" => self.dialogue.end(Outcome::Interrupted, sink),
            "failed" => self.dialogue.fail(
                Cause::of(None, &format!("{words} {}", code.replace('_', " "))),
                words,
                sink,
            ),
            _ => {}
        }
    }
}
