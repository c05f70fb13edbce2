//! The entries of a thread in order, and each as it goes on the wire.

use hive_core::conversation::{Body, Conversation, Item, Subagent};
use hive_core::event::Role;
use hive_protocol::methods::{
    ConversationDiff, ConversationItem, ConversationItemKind as Kind, ConversationSubagent, ConversationTool,
};

use super::{clip, diffs};

// JSON takes up to six bytes for one, and even then an item has to fit in a frame.
/// Limit on conversations: bytes of an item's text. The rest is cut, and marked `truncated`.
const TEXT_BYTES: usize = 128 << 10;
/// Limit on conversations: bytes of a tool's input. The rest is cut.
const INPUT_BYTES: usize = 16 << 10;
/// Limit on conversations: bytes of a tool's output. The rest is cut.
const OUTPUT_BYTES: usize = 32 << 10;
/// Limit on conversations: bytes of a tool's diffs. The rest is cut.
const DIFF_BYTES: usize = 64 << 10;
const MOST_DIFFS: usize = 100;
pub const LABEL_BYTES: usize = 1 << 10;
/// Keeps a sub-agent's id apart from that of the tool call that started it.
const SUBAGENT_PREFIX: &str = "subagent:";

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Item(&'a Item),
    Subagent(&'a str, &'a Subagent),
}

impl<'a> Entry<'a> {
    /// The main thread, with each sub-agent where it started.
    pub fn all_in(conversation: &'a Conversation) -> Vec<Entry<'a>> {
        let subagents = conversation.subagents.iter().map(|(id, subagent)| Entry::Subagent(id, subagent));
        let mut entries: Vec<_> = conversation.main.items().map(Entry::Item).chain(subagents).collect();
        entries.sort_by_key(|entry| entry.seq());
        entries
    }

    pub fn has_id(self, wanted: &str) -> bool {
        match self {
            Entry::Item(item) => item.id == wanted,
            Entry::Subagent(id, _) => wanted.strip_prefix(SUBAGENT_PREFIX) == Some(id),
        }
    }

    pub fn revision(self) -> u64 {
        match self {
            Entry::Item(item) => item.revision,
            Entry::Subagent(_, subagent) => subagent.revision,
        }
    }

    fn seq(self) -> u64 {
        match self {
            Entry::Item(item) => 2 * item.position + 1,
            Entry::Subagent(_, subagent) => 2 * subagent.position,
        }
    }

    pub fn to_wire(self) -> ConversationItem {
        let blank = |id, at_ms| ConversationItem {
            id,
            seq: self.seq(),
            at_ms,
            kind: Kind::Subagent,
            text: String::new(),
            cut: false,
            truncated: false,
            tool: None,
            subagent: None,
        };
        match self {
            Entry::Item(item) => with_body(blank(item.id.clone(), item.at.0), &item.body),
            Entry::Subagent(id, subagent) => {
                let mut wire = blank(format!("{SUBAGENT_PREFIX}{id}"), subagent.started.0);
                wire.text = clip(&subagent.title, LABEL_BYTES, &mut wire.truncated);
                let outcome = subagent.outcome.map(Into::into);
                wire.subagent =
                    Some(ConversationSubagent { id: id.into(), title: wire.text.clone(), outcome });
                wire
            }
        }
    }
}

fn with_body(mut wire: ConversationItem, body: &Body) -> ConversationItem {
    let truncated = &mut wire.truncated;
    match body {
        Body::Message { role, text, cut } => {
            (wire.text, wire.cut) = (clip(text, TEXT_BYTES, truncated), *cut);
            wire.kind = match role {
                Role::User => Kind::User,
                Role::Assistant => Kind::Assistant,
                Role::Reasoning => Kind::Reasoning,
                Role::Notice => Kind::Notice,
            };
        }
        Body::Tool { name, summary, input, edits, outcome, output } => {
            (wire.kind, wire.text) = (Kind::Tool, clip(summary, LABEL_BYTES, truncated));
            wire.tool = Some(ConversationTool {
                name: clip(name, LABEL_BYTES, truncated),
                summary: wire.text.clone(),
                input: clip(input, INPUT_BYTES, truncated),
                output: clip(output, OUTPUT_BYTES, truncated),
                outcome: outcome.map(Into::into),
                diffs: fitting(diffs::of_call(edits, output), truncated),
            });
        }
    }
    wire
}

fn fitting(diffs: Vec<ConversationDiff>, truncated: &mut bool) -> Vec<ConversationDiff> {
    let (mut left, count) = (DIFF_BYTES, diffs.len());
    let mut kept = Vec::new();
    for diff in diffs.into_iter().take(MOST_DIFFS) {
        let Some(room) = left.checked_sub(diff.path.len()).filter(|room| *room > 0) else { break };
        let old = clip(&diff.old, (room / 2).max(room.saturating_sub(diff.new.len())), truncated);
        let new = clip(&diff.new, room - old.len(), truncated);
        left = room - old.len() - new.len();
        kept.push(ConversationDiff { path: diff.path, old, new });
    }
    *truncated |= kept.len() < count;
    kept
}
