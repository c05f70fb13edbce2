//! The messages of a session, which Cline writes anew after each step.

use hive_sdk::{
    Bookmark, Cause, Dialogue, Fields, Files, Journal, Json, Outcome, Result, Role, Sink, Snapshot, Source,
    Spelling, Tokens, is_news,
    jsonl::{self, Raw},
    rfc3339,
};
use serde::{Deserialize, Serialize};

use crate::store;

const EDITS: Spelling = Spelling { old: &["old_text"], new: &["new_text"], patches: true, ..Spelling::PLAIN };

#[derive(Deserialize)]
pub struct Document<'a> {
    #[serde(borrow)]
    pub messages: Vec<&'a Raw>,
    #[serde(default)]
    origin: Json,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Cline {
    bookmark: Bookmark,
    dialogue: Dialogue,
    model: String,
    /// The time of the last message.
    latest: u64,
    /// The process that was at rest after the last message.
    resting: Option<u64>,
    /// The open turn's prompt is yet to be stored, which happens with its first reply.
    is_early: bool,
}

impl Journal for Cline {
    fn sources(files: &dyn Files, session: &str, _: Option<&str>) -> Result<Vec<Source>> {
        store::sources(files, session)
    }

    fn database(&mut self, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<bool> {
        // Read first, so that the messages are at least as new.
        let state_written = files.entry(&store::state_of(&source.session))?.map_or(0, |it| it.modified);
        let state = store::state(files, &source.session).unwrap_or_default();
        let Some(snapshot) = Snapshot::of(source, files)? else { return Ok(false) };
        let Some(document) = snapshot.parse::<Document>(sink) else { return Ok(false) };
        let parse = |raw: &&Raw| jsonl::parse::<Json>(raw.get()).unwrap_or_default();
        let Some((page, more)) =
            self.bookmark.unread(&document.messages, |raw| parse(raw)["id"].text().into())
        else {
            // A checkpoint was restored.
            self.bookmark = Bookmark::default();
            self.dialogue.take_back(sink);
            return Ok(true);
        };
        let fork = &state["metadata"]["fork"];
        if self.bookmark.position() == 0 {
            document.origin["version"].filled().inspect(|version| sink.release(version));
            fork["forkedFromSessionId"].filled().inspect(|parent| sink.forked_from(parent));
        }
        for message in page.iter().map(parse) {
            self.latest = message["ts"].as_u64().unwrap_or(self.latest);
            sink.at(Some(self.latest).filter(|at| *at > 0));
            sink.inherited(rfc3339(fork["forkedAt"].text()).is_some_and(|forked| self.latest < forked));
            let id = message["id"].filled().map_or_else(|| self.bookmark.position().to_string(), Into::into);
            self.resting = None;
            self.message(&id, &message, sink);
            self.bookmark.pass(message["id"].text());
        }
        if !more && state_written > self.latest {
            sink.at(Some(state_written));
            self.follow_state(&state, source.subagent.is_none(), sink);
        }
        Ok(more)
    }
}

impl Cline {
    fn message(&mut self, id: &str, message: &Json, sink: &mut dyn Sink) {
        let blocks = message["content"].items();
        let is_early = std::mem::take(&mut self.is_early) && self.dialogue.is_open();
        if message["metadata"]["displayRole"] == "error" {
            let words = message["content"].words();
            return self.dialogue.fail(Cause::of(None, &words), &words, sink);
        }
        if message["role"] != "assistant" {
            blocks
                .iter()
                .filter(|block| block["type"] == "tool_result")
                .for_each(|block| end_call(block, sink));
            return match typed(message) {
                Some(text) if is_early => self.dialogue.say(id, Role::User, &text, sink),
                Some(text) => self.dialogue.prompt(id, &text, sink),
                None => {}
            };
        }
        if !self.dialogue.is_open() {
            self.dialogue.start(id, sink);
        }
        let thinking: String = blocks.iter().map(|block| block["thinking"].text()).collect();
        self.dialogue.say(&format!("{id}:thinking"), Role::Reasoning, &thinking, sink);
        self.dialogue.reply(id, &message["content"].words(), sink);
        let calls: Vec<_> = blocks.iter().filter(|block| block["type"] == "tool_use").collect();
        for call in &calls {
            self.dialogue.call(call["id"].text(), call["name"].text(), &call["input"], &EDITS, sink);
        }
        self.count(id, message, sink);
        if calls.is_empty() {
            self.dialogue.end(Outcome::Finished, sink);
        }
    }

    fn count(&mut self, id: &str, message: &Json, sink: &mut dyn Sink) {
        let (metrics, model) = (&message["metrics"], message["modelInfo"]["id"].filled());
        if is_news(&mut self.model, model.unwrap_or_default()) {
            sink.model(&self.model);
        }
        if let Some(input) = metrics["inputTokens"].as_u64() {
            let tokens = Tokens {
                input,
                cached: metrics["cacheReadTokens"].count(),
                cache_write: metrics["cacheWriteTokens"].count(),
                output: metrics["outputTokens"].count(),
            };
            sink.usage(id, model, tokens.without_cache_in_input(), metrics["cost"].as_f64());
        }
    }

    /// No message tells of a start in time, of an interruption, or of the end of a run that a tool has closed.
    fn follow_state(&mut self, state: &Json, is_main: bool, sink: &mut dyn Sink) {
        let (status, pid, position) =
            (state["status"].text(), state["pid"].as_u64(), self.bookmark.position());
        let was_resting = std::mem::replace(&mut self.resting, pid.filter(|_| status != "running"));
        let is_prompted = match position {
            0 => state["prompt"].filled().is_some(),
            _ => was_resting.is_some() && was_resting == pid,
        };
        match status {
            "running" if is_main && is_prompted && !self.dialogue.is_open() => {
                self.dialogue.start(&position.to_string(), sink);
                self.is_early = true;
            }
            "completed" if state["interactive"] == false => self.dialogue.end(Outcome::Finished, sink),
            "failed" => self.dialogue.end(Outcome::Failed, sink),
            "idle" | "cancelled" | "completed" => self.dialogue.end(Outcome::Interrupted, sink),
            _ => {}
        }
    }
}

/// What a person typed, without the tag that gives the mode. Cline's own notes to the model have a kind.
pub fn typed(message: &Json) -> Option<String> {
    let (text, metadata) = (message["content"].words(), &message["metadata"]);
    let is_note = !metadata["kind"].is_null() || !metadata["displayRole"].is_null();
    let tagged = ["user_input", "user_command"].into_iter().find_map(|tag| {
        Some(text.split_once(&format!("<{tag}"))?.1.split_once('>')?.1.rsplit_once(&format!("</{tag}>"))?.0)
    });
    let typed = tagged.or((!is_note && !text.starts_with("<hook_context")).then_some(&text))?;
    (message["role"] == "user" && !typed.is_empty()).then(|| typed.to_owned())
}

fn end_call(block: &Json, sink: &mut dyn Sink) {
    let content = &block["content"];
    let results =
        content.items().iter().flat_map(|it| [it["result"].filled(), it["error"].filled()]).flatten();
    let output = content.words() + &results.collect::<Vec<_>>().join("\n");
    let has_failed =
        block["is_error"] == true || content.items().iter().any(|result| result["success"] == false);
    let outcome = match has_failed {
        true if output.contains("rejected by the user") => Outcome::Interrupted,
        true => Outcome::Failed,
        false => Outcome::Finished,
    };
    sink.tool_ended(block["tool_use_id"].text(), outcome, &output);
}
