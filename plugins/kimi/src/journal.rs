//! The records of `wire.jsonl`.

use hive_sdk::{
    Cause, Dialogue, Fields, Files, Journal, Json, OpenWait, Outcome, Question, Result, Role, Sink, Source,
    Spelling, Tokens, WaitKind, is_news, jsonl, keep_latest, one_line,
};
use serde::{Deserialize, Serialize};

use crate::store;

const EDITS: Spelling =
    Spelling { old: &["old_string", "before"], new: &["new_string", "after"], ..Spelling::PLAIN };
/// How many prompts back `/undo` is followed.
const UNDO_DEPTH: usize = 64;

#[derive(Default, Serialize, Deserialize)]
pub struct Kimi {
    /// Most records have no id, so their number stands for one.
    records: u64,
    dialogue: Dialogue,
    wait: OpenWait,
    model: String,
    recent_prompts: Vec<String>,
    /// The call that a person last refused.
    refused: String,
}

impl Journal for Kimi {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session, hint)
    }

    fn record(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        self.records += 1;
        let (record, id) = (jsonl::parse::<Json>(line)?, self.records.to_string());
        let kind = record["type"].filled().ok_or("a record has no type")?;
        let fork = source.note.split_once(' ');
        if let Some((_, parent)) = fork.filter(|_| kind == "metadata") {
            sink.forked_from(parent);
        }
        if let Some(time) = record["time"].as_u64() {
            sink.at(Some(time));
            sink.inherited(
                fork.is_some_and(|(forked, _)| forked.parse().is_ok_and(|forked: u64| time < forked)),
            );
        }
        let is_typed = record["origin"]["kind"] == "user" || source.subagent.is_some();
        match kind {
            "turn.prompt" if is_typed => {
                self.dialogue.prompt(&id, &record["input"].words(), sink);
                keep_latest(&mut self.recent_prompts, id, UNDO_DEPTH);
            }
            "turn.prompt" => self.dialogue.start(&id, sink),
            "turn.steer" if is_typed => self.dialogue.say(&id, Role::User, &record["input"].words(), sink),
            "turn.ended" => self.end(&record, sink),
            "context.append_loop_event" => self.step(&id, &record["event"], sink),
            "context.append_message" => self.imported(&id, &record["message"], sink),
            "context.apply_compaction" => sink.compacted(),
            "context.undo" => {
                let kept = self.recent_prompts.len().saturating_sub(record["count"].count() as usize);
                self.recent_prompts.drain(kept..).take(1).for_each(|first| sink.rewind(&first));
            }
            "interaction.request" => self.ask(&record, sink),
            "interaction.resolved" => self.wait.end_if(record["id"].text(), sink),
            "permission.record_approval_result" if record["result"]["decision"] != "approved" => {
                self.refused = record["toolCallId"].text().to_owned();
            }
            "usage.record" => self.count(&format!("{} {id}", source.place.folder()), &record, sink)?,
            "subagent.spawned" => {
                sink.subagent_started(record["subagentId"].text(), &one_line(record["description"].text()));
            }
            "subagent.completed" => sink.subagent_ended(record["subagentId"].text(), Outcome::Finished),
            "subagent.failed" => sink.subagent_ended(record["subagentId"].text(), Outcome::Failed),
            "subagent.cancelled" => sink.subagent_ended(record["subagentId"].text(), Outcome::Interrupted),
            _ => {}
        }
        Ok(())
    }
}

impl Kimi {
    fn step(&mut self, id: &str, event: &Json, sink: &mut dyn Sink) {
        let (call, result) = (event["toolCallId"].text(), &event["result"]);
        match event["type"].text() {
            "content.part" => self.part(id, &event["part"], sink),
            "tool.call" => self.dialogue.call(call, event["name"].text(), &event["args"], &EDITS, sink),
            "tool.result" => self.result(call, result["isError"] == true, &result["output"], sink),
            _ => {}
        }
    }

    fn part(&mut self, id: &str, part: &Json, sink: &mut dyn Sink) {
        match part["type"].text() {
            "text" => self.dialogue.reply(id, part["text"].text(), sink),
            "think" => self.dialogue.say(id, Role::Reasoning, part["think"].text(), sink),
            _ => {}
        }
    }

    fn result(&self, call: &str, is_error: bool, output: &Json, sink: &mut dyn Sink) {
        let outcome = match is_error {
            true if call == self.refused => Outcome::Interrupted,
            true => Outcome::Failed,
            false => Outcome::Finished,
        };
        sink.tool_ended(call, outcome, &output.words());
    }

    /// A session of the older Kimi CLI is brought over as whole messages, and has no steps.
    fn imported(&mut self, id: &str, message: &Json, sink: &mut dyn Sink) {
        match message["role"].text() {
            "assistant" => {
                for (index, part) in message["content"].items().iter().enumerate() {
                    self.part(&format!("{id}.{index}"), part, sink);
                }
                self.dialogue.calls(&message["toolCalls"], &EDITS, sink);
            }
            "tool" => self.result(
                message["toolCallId"].text(),
                message["isError"] == true,
                &message["content"],
                sink,
            ),
            _ => {}
        }
    }

    fn ask(&mut self, record: &Json, sink: &mut dyn Sink) {
        let (id, request) = (record["id"].text(), &record["request"]);
        match record["kind"].text() {
            "question" => self.wait.ask(id, &Question::from(request["questions"][0].clone()), sink),
            "approval" => {
                // The call itself is recorded only once it is decided.
                let (call, tool) = (request["toolCallId"].text(), request["toolName"].text());
                self.dialogue.call(call, tool, &request["display"], &EDITS, sink);
                self.wait.start(id, WaitKind::Permission, request["action"].text(), &[], sink);
            }
            _ => {}
        }
    }

    fn count(&mut self, id: &str, record: &Json, sink: &mut dyn Sink) -> Result<()> {
        let (usage, model) = (&record["usage"], record["model"].filled());
        let tokens = Tokens {
            input: usage["inputOther"].as_u64().ok_or("a record of usage has no input")?,
            cached: usage["inputCacheRead"].count(),
            cache_write: usage["inputCacheCreation"].count(),
            output: usage["output"].count(),
        };
        if is_news(&mut self.model, model.unwrap_or_default()) {
            sink.model(&self.model);
        }
        sink.usage(id, model, tokens, None);
        Ok(())
    }

    fn end(&mut self, record: &Json, sink: &mut dyn Sink) {
        self.wait.end(sink);
        let words = record["error"]["message"].filled().unwrap_or(record["reason"].text());
        match record["reason"].text() {
            "completed" => self.dialogue.end(Outcome::Finished, sink),
            "cancelled" => self.dialogue.end(Outcome::Interrupted, sink),
            _ => self.dialogue.fail(Cause::of(None, words), words, sink),
        }
    }
}
