//! Turns and what is said in them, as the host wants to hear of them.

use serde::{Deserialize, Serialize};

use crate::{Cause, Fields, Json, Outcome, Role, Sink, Spelling, error_words, jsonl, one_line};

/// The arguments that say most about a call, in that order.
const SUBJECTS: [&str; 12] = [
    "command",
    "commands",
    "pattern",
    "query",
    "path",
    "file_path",
    "filepath",
    "url",
    "question",
    "description",
    "prompt",
    "task",
];

/// The open turn, for a [`Journal`](crate::Journal) to remember. It ends a turn at most once, and marks a reply that
/// was broken off.
///
/// ```
/// use hive_sdk::{Dialogue, Outcome, testing::Transcript};
///
/// let (mut dialogue, mut told) = (Dialogue::default(), Transcript::default());
/// dialogue.prompt("1", "Count to ten", &mut told);
/// dialogue.reply("2", "One, two", &mut told);
/// dialogue.end(Outcome::Interrupted, &mut told);
/// dialogue.end(Outcome::Finished, &mut told);
/// assert_eq!((told.outcomes(), told.replies().len()), (vec![Some(Outcome::Interrupted)], 0));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialogue {
    turn: Option<String>,
    /// The reply that nothing has followed.
    reply: Option<String>,
    first_item: Option<String>,
}

impl Dialogue {
    /// Whether a turn has started and not ended.
    pub fn is_open(&self) -> bool {
        self.turn.is_some()
    }

    /// Whether the last thing in the open turn is a reply.
    pub fn has_replied(&self) -> bool {
        self.is_open() && self.reply.is_some()
    }

    /// Starts a turn that nobody typed. One that is open is left without an end.
    pub fn start(&mut self, id: &str, sink: &mut dyn Sink) {
        self.reply = None;
        sink.turn_started(self.turn.insert(id.to_owned()));
    }

    /// Starts a turn with what was typed.
    pub fn prompt(&mut self, id: &str, text: &str, sink: &mut dyn Sink) {
        self.start(id, sink);
        self.say(id, Role::User, text, sink);
    }

    /// Adds or replaces a reply.
    pub fn reply(&mut self, id: &str, text: &str, sink: &mut dyn Sink) {
        self.say(id, Role::Assistant, text, sink);
    }

    /// Adds or replaces a message, unless it is blank.
    pub fn say(&mut self, id: &str, role: Role, text: &str, sink: &mut dyn Sink) {
        if !text.trim().is_empty() {
            self.first_item.get_or_insert_with(|| id.to_owned());
            if role == Role::Assistant {
                self.reply = Some(id.to_owned());
            }
            sink.message(id, role, text);
        }
    }

    /// Starts a tool call, with a summary and its edits. `input` may be a string that holds the JSON.
    pub fn call(&mut self, id: &str, name: &str, input: &Json, edits: &Spelling, sink: &mut dyn Sink) {
        let parsed = input.as_str().and_then(|text| jsonl::parse::<Json>(text).ok());
        let input = parsed.as_ref().unwrap_or(input);
        let subjects = SUBJECTS.iter().map(|name| &input[name]).chain([&input["questions"][0]["question"]]);
        let subject = subjects.into_iter().find_map(|it| it.filled().or(it[0].filled())).unwrap_or_default();
        let input = input.to_string();
        self.first_item.get_or_insert_with(|| id.to_owned());
        self.reply = None;
        sink.tool_started(id, name, &one_line(subject), &input);
        edits.report(id, &input, sink);
    }

    /// Starts each call of a list in the form of chat completions: `{id, function: {name, arguments}}`.
    pub fn calls(&mut self, calls: &Json, edits: &Spelling, sink: &mut dyn Sink) {
        for call in calls.items() {
            let function = call.get("function").unwrap_or(call);
            self.call(call["id"].text(), function["name"].text(), &function["arguments"], edits, sink);
        }
    }

    /// Ends the open turn, if there is one.
    pub fn end(&mut self, outcome: Outcome, sink: &mut dyn Sink) {
        if self.close(outcome, sink).is_some() {
            sink.turn_ended(outcome, None);
        }
    }

    /// Ends the open turn as failed, with a notice. `error` may hold a service's JSON.
    pub fn fail(&mut self, cause: Cause, error: &str, sink: &mut dyn Sink) {
        if let Some(turn) = self.close(Outcome::Failed, sink) {
            let words = error_words(error);
            self.say(&format!("{turn}:error"), Role::Notice, &words, sink);
            sink.turn_failed(cause.into(), Some(&words));
        }
    }

    /// Takes back all that was said, before a session that was rewritten is read again.
    pub fn take_back(&mut self, sink: &mut dyn Sink) {
        if let Some(first) = std::mem::take(self).first_item {
            sink.rewind(&first);
        }
    }

    fn close(&mut self, outcome: Outcome, sink: &mut dyn Sink) -> Option<String> {
        let (turn, reply) = (self.turn.take()?, self.reply.take());
        if let Some(reply) = reply.filter(|_| outcome != Outcome::Finished) {
            sink.message_cut(&reply);
        }
        Some(turn)
    }
}
