//! The records of `updates.jsonl`: the updates of the Agent Client Protocol, and some of Grok's own.

use hive_sdk::{
    Cause, Dialogue, Fields, Files, Journal, Json, Outcome, Result, Role, Sink, Source, Spelling, Tokens,
    is_news, jsonl, one_line,
};
use serde::{Deserialize, Serialize};

use crate::store::{self, Origin};

const EDITS: Spelling = Spelling {
    path: &["file_path"],
    old: &["old_string"],
    new: &["new_string"],
    patches: true,
    ..Spelling::PLAIN
};
const TICKS_PER_DOLLAR: f64 = 1e10;
/// The state must stay small, so a longer message goes on as another.
const LONGEST_MESSAGE: usize = 256 << 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Grok {
    records: u64,
    dialogue: Dialogue,
    model: String,
    /// The message whose chunks are coming.
    growing: Option<Growing>,
}

#[derive(Serialize, Deserialize)]
struct Growing {
    id: String,
    kind: String,
    text: String,
}

impl Journal for Grok {
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session, hint)
    }

    fn record(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        self.records += 1;
        let (record, origin) = (jsonl::parse::<Json>(line)?, jsonl::parse::<Origin>(&source.note)?);
        let params = record.get("params").unwrap_or(&record);
        let update = &params["update"];
        let kind = update["sessionUpdate"].filled().ok_or("a record is no update")?;
        let at = params["_meta"]["agentTimestampMs"]
            .as_u64()
            .or(record["timestamp"].as_u64().and_then(|it| it.checked_mul(1000)));
        if let Some((parent, _)) = origin.fork.as_ref().filter(|_| self.records == 1) {
            sink.forked_from(parent);
        }
        sink.at(at);
        sink.inherited(origin.fork.is_some_and(|(_, forked)| at < Some(forked)));
        let (call, subagent) = (update["toolCallId"].text(), update["subagent_id"].text());
        match kind {
            "user_message_chunk" | "agent_message_chunk" | "agent_thought_chunk" => {
                self.chunk(kind, update, sink)
            }
            "tool_call" => {
                self.growing = None;
                let name = update["_meta"]["x.ai/tool"]["name"].filled().unwrap_or(update["title"].text());
                self.dialogue.call(call, name, &update["rawInput"], &EDITS, sink);
            }
            "tool_call_update" => end_call(call, update, sink),
            "turn_completed" => {
                if !origin.is_counted_above {
                    self.count(source, update, sink);
                }
                self.end(update, sink);
            }
            "rewind_marker" => sink.rewind(&format!("prompt {}", update["target_prompt_index"])),
            "auto_compact_completed" => sink.compacted(),
            "subagent_spawned" => sink.subagent_started(subagent, &one_line(update["description"].text())),
            "subagent_finished" => sink.subagent_ended(subagent, outcome(update["status"].text(), "")),
            _ => {}
        }
        Ok(())
    }
}

impl Grok {
    fn chunk(&mut self, kind: &str, update: &Json, sink: &mut dyn Sink) {
        let (meta, is_prompt) = (&update["_meta"], kind == "user_message_chunk");
        let prompt =
            meta["promptIndex"].as_u64().filter(|_| is_prompt).map(|index| format!("prompt {index}"));
        let goes_on = |it: &Growing| {
            it.kind == kind
                && it.text.len() < LONGEST_MESSAGE
                && prompt.as_ref().is_none_or(|id| *id == it.id)
        };
        let mut message = self.growing.take().filter(goes_on).unwrap_or_else(|| {
            if is_prompt {
                self.dialogue.start(&self.records.to_string(), sink);
            }
            Growing { id: prompt.unwrap_or(self.records.to_string()), kind: kind.into(), text: String::new() }
        });
        if is_news(&mut self.model, meta["modelId"].text()) {
            sink.model(&self.model);
        }
        if meta["hideFromScrollback"] != true {
            message.text.push_str(update["content"]["text"].text());
        }
        let role = match kind {
            "user_message_chunk" => Role::User,
            "agent_message_chunk" => Role::Assistant,
            _ => Role::Reasoning,
        };
        self.dialogue.say(&message.id, role, &message.text, sink);
        self.growing = Some(message);
    }

    /// A turn's requests are stored as one for each model.
    fn count(&self, source: &Source, update: &Json, sink: &mut dyn Sink) {
        let usage = &update["usage"];
        let by_model = usage["modelUsage"].as_object().filter(|models| !models.is_empty());
        let whole = usage.is_object().then_some((&self.model, usage)).filter(|_| by_model.is_none());
        for (model, usage) in by_model.into_iter().flatten().chain(whole) {
            let tokens = Tokens {
                input: usage["inputTokens"].count(),
                cached: usage["cachedReadTokens"].count(),
                cache_write: usage["cacheCreationTokens"].count(),
                output: usage["outputTokens"].count(),
            };
            let cost = usage["costUsdTicks"].as_f64().map(|ticks| ticks / TICKS_PER_DOLLAR);
            let request = format!("{} {} {model}", source.place.folder(), self.records);
            sink.usage(&request, Some(model), tokens.without_cache_in_input(), cost);
        }
    }

    fn end(&mut self, update: &Json, sink: &mut dyn Sink) {
        self.growing = None;
        let reason = update["stop_reason"].text();
        let words = update["agent_result"].filled().unwrap_or(reason);
        match reason {
            "cancelled" => self.dialogue.end(Outcome::Interrupted, sink),
            "rate_limit" => self.dialogue.fail(Cause::of(Some(429), words), words, sink),
            "error" => self.dialogue.fail(Cause::of(None, words), words, sink),
            _ => self.dialogue.end(Outcome::Finished, sink),
        }
    }
}

fn end_call(call: &str, update: &Json, sink: &mut dyn Sink) {
    if let Some(status @ ("completed" | "failed")) = update["status"].as_str() {
        let output: String =
            update["content"].items().iter().map(|part| part["content"]["text"].text()).collect();
        sink.tool_ended(call, outcome(status, &output), &output);
    }
}

fn outcome(status: &str, output: &str) -> Outcome {
    match status {
        "completed" => Outcome::Finished,
        "failed" if !output.starts_with("User ") => Outcome::Failed,
        _ => Outcome::Interrupted,
    }
}
