//! The rows of `messages`. A reply's row grows in place, so the reader moves past it only once it has finished.

use hive_sdk::{
    Cause, Dialogue, Fields, Files, Journal, Json, Outcome, Result, Role, Sink, Source, Spelling, Tokens,
    is_news, jsonl, now,
};
use serde::{Deserialize, Serialize};

use crate::store;

const EDITS: Spelling =
    Spelling { path: &["file_path"], old: &["old_string"], new: &["new_string"], ..Spelling::PLAIN };
const PAGE: u64 = 200;

#[derive(Default, Serialize, Deserialize)]
pub struct Crush {
    /// The last row that is settled.
    settled: u64,
    dialogue: Dialogue,
    model: String,
    /// The calls of the unfinished row that have been told.
    told: Vec<String>,
}

impl Journal for Crush {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session, hint)
    }

    fn database(&mut self, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<bool> {
        let session = source.subagent.as_deref().unwrap_or(&source.session);
        let sql = "SELECT rowid, id, role, parts, model, created_at, EXISTS (SELECT 1 FROM messages AS later
                WHERE session_id = ?1 AND later.rowid > messages.rowid AND role != 'tool'),
                id IS (SELECT summary_message_id FROM sessions WHERE id = ?1)
            FROM messages WHERE session_id = ?1 AND rowid > ?2 ORDER BY rowid LIMIT ?3";
        let rows = files.rows(&source.place, sql, &[session.into(), self.settled.into(), PAGE.into()])?;
        let more = rows.len() as u64 == PAGE;
        for mut row in rows {
            let (rowid, id, role, parts) = (row.count(), row.text(), row.text(), row.text());
            let parts: Json = jsonl::parse(&jsonl::repair(parts.as_bytes())).unwrap_or_else(|error| {
                sink.incomplete(&format!("the message {id} cannot be read: {error}"));
                Json::Null
            });
            if is_news(&mut self.model, &row.text()) {
                sink.model(&self.model);
            }
            date(row.count(), sink);
            let (is_passed, is_summary) = (row.count() > 0, row.count() > 0);
            match &*role {
                "user" => self.dialogue.prompt(&id, &text_of(&parts), sink),
                "tool" => data_of(&parts, "tool_result").for_each(|result| end_call(result, sink)),
                _ if is_summary => sink.compacted(),
                _ if !self.reply(&id, &parts, is_passed, sink) => return Ok(false),
                _ => {}
            }
            self.settled = rowid;
            self.told.clear();
        }
        // The counters of tokens hold only the last request. The cost is a sum, with that of the sub-agents.
        let sql = "SELECT cost FROM sessions WHERE id = ? AND parent_session_id IS NULL";
        if let Some(cost) = files.row(&source.place, sql, &[session.into()])?.and_then(|mut row| row.amount())
        {
            sink.usage("session", None, Tokens::default(), Some(cost));
            sink.incomplete("Crush stores its cost, and not its tokens");
        }
        Ok(more)
    }
}

impl Crush {
    /// Gives whether the row is settled. One that `is_passed` by a later one was killed.
    fn reply(&mut self, id: &str, parts: &Json, is_passed: bool, sink: &mut dyn Sink) -> bool {
        let finish = data_of(parts, "finish").next();
        let calls: Vec<_> = data_of(parts, "tool_call").filter(|call| call["finished"] == true).collect();
        if self.told.is_empty() && (finish.is_some() || is_passed || !calls.is_empty()) {
            let thinking: String = data_of(parts, "reasoning").map(|data| data["thinking"].text()).collect();
            self.dialogue.say(&format!("{id}:thinking"), Role::Reasoning, &thinking, sink);
            self.dialogue.reply(id, &text_of(parts), sink);
        }
        for call in calls {
            let id = call["id"].text().to_owned();
            if !self.told.contains(&id) {
                self.dialogue.call(&id, call["name"].text(), &call["input"], &EDITS, sink);
                self.told.push(id);
            }
        }
        let Some(finish) = finish else { return is_passed };
        date(finish["time"].count(), sink);
        match finish["reason"].text() {
            "tool_use" => {}
            "canceled" | "permission_denied" => self.dialogue.end(Outcome::Interrupted, sink),
            "error" => {
                let words = format!("{}: {}", finish["message"].text(), finish["details"].text());
                let status = words.starts_with("Too Many Requests").then_some(429);
                self.dialogue.fail(Cause::of(status, &words), &words, sink);
            }
            _ => self.dialogue.end(Outcome::Finished, sink),
        }
        true
    }
}

/// As late as it can have been, or a turn would seem to start before its prompt was typed.
fn date(second: u64, sink: &mut dyn Sink) {
    sink.at(Some(now().min(second.saturating_mul(1000).saturating_add(999))));
}

fn data_of<'a>(parts: &'a Json, kind: &'a str) -> impl Iterator<Item = &'a Json> {
    parts.items().iter().filter(move |part| part["type"] == kind).map(|part| &part["data"])
}

pub fn text_of(parts: &Json) -> String {
    data_of(parts, "text").map(|data| data["text"].text()).collect()
}

fn end_call(result: &Json, sink: &mut dyn Sink) {
    let output = result["content"].text();
    let outcome = match result["is_error"] == true {
        true if ["denied permission", "canceled"].iter().any(|words| output.contains(words)) => {
            Outcome::Interrupted
        }
        true => Outcome::Failed,
        false => Outcome::Finished,
    };
    sink.tool_ended(result["tool_call_id"].text(), outcome, output);
}
