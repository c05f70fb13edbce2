//! The rows of `messages`, and a session's sums of tokens.

use hive_sdk::{
    Cause, Denial, Dialogue, Fields, Files, Journal, Json, Outcome, Result, Role, Row, Sink, Source,
    Spelling, Tokens, is_news, jsonl,
};
use serde::{Deserialize, Serialize};

use crate::store::{self, LOG};

const EDITS: Spelling =
    Spelling { old: &["old_string"], new: &["new_string"], patches: true, ..Spelling::PLAIN };
const PAGE: u64 = 200;
const RECENT_LOG: u32 = 256 << 10;
/// How messages start that Hermes adds in the user's name.
const INJECTED: [&str; 4] = ["[ASYNC DELEGATION", "[System:", "[SYSTEM:", "[IMPORTANT:"];
/// The errors in its log with which it gives up a turn.
const GIVING_UP: [&str; 6] = [
    "Non-retryable client error",
    "API call failed after",
    "Invalid API response after",
    "Cannot compress further",
    "ompression failed after",
    "Context overflow",
];

/// A compaction stores the messages that it keeps once more, all at one moment or with their first times.
const MESSAGES: &str = "SELECT id, 1000 * timestamp, EXISTS (SELECT 1 FROM messages AS old
            WHERE session_id = ?1 AND old.id < new.id AND compacted AND role = new.role AND content IS new.content
                AND tool_calls IS new.tool_calls AND (abs(timestamp - new.timestamp) < 0.1 OR EXISTS (
                    SELECT 1 FROM messages WHERE id IN (new.id - 1, new.id + 1) AND abs(timestamp - new.timestamp) < 0.0001))),
        role, content, tool_calls, tool_call_id, finish_reason, coalesce(reasoning, reasoning_content)
    FROM messages AS new WHERE session_id = ?1 AND id > ?2 AND (active OR compacted) ORDER BY id LIMIT ?3";

/// `/branch` copies all that its parent had by then.
const SESSION: &str = "SELECT (SELECT count(*) FROM messages WHERE session_id = ?1 AND id <= ?2 AND (active OR compacted)),
        model, parent, (SELECT count(*) FROM messages WHERE session_id = parent AND active AND timestamp <= started_at),
        input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, coalesce(actual_cost_usd, estimated_cost_usd)
    FROM (SELECT *, CASE WHEN json_valid(model_config) THEN json_extract(model_config, '$._branched_from') END AS parent
        FROM sessions WHERE id = ?1)";

const USAGE: &str = "SELECT model, task, 1000 * min(first_seen), sum(input_tokens), sum(cache_read_tokens),
        sum(cache_write_tokens), sum(output_tokens), sum(coalesce(nullif(actual_cost_usd, 0), estimated_cost_usd))
    FROM session_model_usage WHERE session_id = ? GROUP BY model, task";

#[derive(Default, Serialize, Deserialize)]
pub struct Hermes {
    last_row: u64,
    rows_read: u64,
    dialogue: Dialogue,
    model: String,
}

impl Journal for Hermes {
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

impl Hermes {
    fn page(&mut self, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<bool, Denial> {
        let (id, place) = (source.subagent.as_deref().unwrap_or(&source.session), &source.place);
        let Some(mut session) = files.row(place, SESSION, &[id.into(), self.last_row.into()])? else {
            return Ok(false);
        };
        if session.count() != self.rows_read {
            // `/undo` or `/retry` has taken messages back.
            self.dialogue.take_back(sink);
            *self = Self::default();
        }
        if is_news(&mut self.model, &session.text()) {
            sink.model(&self.model);
        }
        let (parent, copied) = (session.filled(), session.count());
        parent.filter(|_| self.rows_read == 0).inspect(|parent| sink.forked_from(parent));
        let rows = files.rows(place, MESSAGES, &[id.into(), self.last_row.into(), PAGE.into()])?;
        let more = rows.len() as u64 == PAGE;
        for mut row in rows {
            (self.last_row, self.rows_read) = (row.count(), self.rows_read + 1);
            sink.at(Some(row.count()));
            sink.inherited(self.rows_read <= copied);
            if row.count() == 0 {
                self.message(row, self.rows_read <= copied, sink);
            }
        }
        if !more {
            sink.inherited(false);
            if self.dialogue.is_open()
                && let Some((at, words)) = failure(files, source, id)?
            {
                sink.at(Some(at));
                self.dialogue.fail(
                    Cause::of(None, words.split_once("code: ").map_or(&words, |it| it.1)),
                    &words,
                    sink,
                );
            }
            count(id, session, files.rows(place, USAGE, &[id.into()]).unwrap_or_default(), sink);
        }
        Ok(more)
    }

    fn message(&mut self, mut row: Row, is_copied: bool, sink: &mut dyn Sink) {
        let (id, role, text) = (self.last_row.to_string(), row.text(), store::words(row.text()));
        let (calls, call, finish) =
            (jsonl::parse::<Json>(&row.text()).unwrap_or_default(), row.text(), row.text());
        match &*role {
            _ if text.starts_with("[CONTEXT COMPACTION") || text.starts_with("[CONTEXT SUMMARY]") => {
                sink.compacted()
            }
            "user" if !INJECTED.iter().any(|start| text.starts_with(start)) => {
                self.dialogue.prompt(&id, &text, sink)
            }
            "user" if !self.dialogue.is_open() => self.dialogue.start(&id, sink),
            "tool" => sink.tool_ended(&call, outcome(&text), &text),
            "assistant" => {
                self.dialogue.say(&format!("{id}:thinking"), Role::Reasoning, &row.text(), sink);
                let role =
                    if text.starts_with("Operation interrupted") { Role::Notice } else { Role::Assistant };
                self.dialogue.say(&id, role, &text, sink);
                self.dialogue.calls(&calls, &EDITS, sink);
                match &*finish {
                    _ if !calls.items().is_empty() => {}
                    "length" | "incomplete" => {}
                    "" if !is_copied => self.dialogue.end(Outcome::Interrupted, sink),
                    _ => self.dialogue.end(Outcome::Finished, sink),
                }
            }
            _ => {}
        }
    }
}

fn outcome(result: &str) -> Outcome {
    let result: Json = jsonl::parse(result).unwrap_or_default();
    match result["error"].filled() {
        Some(error) if error.starts_with("BLOCKED: User denied") => Outcome::Interrupted,
        None if result["exit_code"].as_i64().unwrap_or(0) == 0 => Outcome::Finished,
        _ => Outcome::Failed,
    }
}

/// When and why the session's latest turn failed, if it did. The log tells of a turn before the database does.
fn failure(files: &dyn Files, source: &Source, session: &str) -> Result<Option<(u64, String)>, Denial> {
    let Some(log) = files.entry(&source.place.beside(LOG))? else { return Ok(None) };
    let (tail, tag) = (files.tail(&log, RECENT_LOG)?, format!(" [{session}] "));
    let tail = String::from_utf8_lossy(&tail);
    let own = tail.lines().rev().filter_map(|line| line.split_once(&tag));
    let mut in_turn = own.take_while(|(_, entry)| !entry.contains(": conversation turn: "));
    let error = in_turn
        .find(|(head, entry)| head.ends_with("ERROR") && GIVING_UP.iter().any(|it| entry.contains(it)));
    Ok(error.and_then(|(_, entry)| Some((log.modified, entry.split_once(": ")?.1.to_owned()))))
}

/// By model and purpose where those are stored. Older sessions have only their sums.
fn count(id: &str, mut session: Row, by_model: Vec<Row>, sink: &mut dyn Sink) {
    let tokens = |row: &mut Row| Tokens {
        input: row.count(),
        cached: row.count(),
        cache_write: row.count(),
        output: row.count(),
    };
    let (total, cost, mut told) = (tokens(&mut session), session.amount(), Tokens::default());
    for mut row in by_model {
        let (model, task) = (row.text(), row.text());
        sink.at(Some(row.count()).filter(|at| *at > 0));
        let used = tokens(&mut row);
        sink.usage(&format!("{id} {model} {task}"), Some(&model), used, row.amount());
        if task.is_empty() {
            told = told + used;
        }
    }
    let rest = Tokens {
        input: total.input.saturating_sub(told.input),
        cached: total.cached.saturating_sub(told.cached),
        cache_write: total.cache_write.saturating_sub(told.cache_write),
        output: total.output.saturating_sub(told.output),
    };
    if rest != Tokens::default() {
        sink.usage(id, None, rest, cost.filter(|_| rest == total));
    }
}
