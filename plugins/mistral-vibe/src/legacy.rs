//! The sessions of Vibe 2: messages as in chat completions, one on each line, and sums in `meta.json`.

use hive_sdk::{
    Fields, Files, Json, Outcome, Place, Result, Role, Sink, Source, Summary, Tokens, jsonl, one_line,
    rfc3339,
};

use crate::journal::{EDITS, Vibe};

pub const MESSAGES: &str = "messages.jsonl";

fn meta(files: &dyn Files, messages: &Place) -> Result<Json> {
    jsonl::parse(&files.text(&messages.beside("meta.json"))?.ok_or("it has no meta.json")?)
}

pub fn describe(files: &dyn Files, messages: &Place) -> Result<Summary> {
    let meta = self::meta(files, messages)?;
    let above = messages
        .path
        .split_once("/agents/")
        .map(|(folder, _)| Place::new(&messages.root, format!("{folder}/{MESSAGES}")));
    Ok(Summary {
        id: meta["session_id"].filled().ok_or("its meta.json names no session")?.into(),
        cwd: meta["environment"]["working_directory"].filled().map(Into::into),
        title: meta["title"].filled().map(one_line),
        parent: above
            .and_then(|place| self::meta(files, &place).ok()?["session_id"].filled().map(Into::into)),
    })
}

pub fn read(vibe: &mut Vibe, source: &Source, files: &dyn Files, sink: &mut dyn Sink) -> Result<bool> {
    let (meta, text) = (meta(files, &source.place)?, files.text(&source.place)?.unwrap_or_default());
    let lines: Vec<_> = jsonl::lines(text.as_bytes()).collect();
    let Some((page, more)) = vibe.bookmark.unread(&lines, |line| one_line(line)) else {
        return Ok(vibe.start_over(sink));
    };
    sink.at(rfc3339(meta["start_time"].text()));
    for line in page {
        let (id, dialogue) = (format!("line {}", vibe.bookmark.position()), &mut vibe.dialogue);
        let message: Json = jsonl::parse(line)
            .inspect_err(|_| sink.incomplete("a message cannot be read"))
            .unwrap_or_default();
        let text = message["content"].words();
        match message["role"].text() {
            "user" if message["injected"] != true => dialogue.prompt(&id, &text, sink),
            "assistant" => {
                dialogue.say(
                    &format!("{id}:thinking"),
                    Role::Reasoning,
                    message["reasoning_content"].text(),
                    sink,
                );
                dialogue.reply(&id, &text, sink);
                dialogue.calls(&message["tool_calls"], &EDITS, sink);
                if dialogue.has_replied() {
                    dialogue.end(Outcome::Finished, sink);
                }
            }
            "tool" => sink.tool_ended(message["tool_call_id"].text(), Outcome::Finished, &text),
            _ => {}
        }
        vibe.bookmark.pass(&one_line(line));
    }
    let (stats, model) = (&meta["stats"], meta["config"]["active_model"].filled());
    if let Some(input) = stats["session_prompt_tokens"].as_u64() {
        let (cached, output) =
            (stats["session_cached_tokens"].count(), stats["session_completion_tokens"].count());
        let tokens = Tokens { input, cached, cache_write: 0, output }.without_cache_in_input();
        sink.usage("older session", model, tokens, stats["session_cost"].as_f64());
    }
    Ok(more)
}
