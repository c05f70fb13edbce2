//! The messages, tool calls and turns of one speaker: a session or one of its sub-agents.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::event::{EventKind, Role};
use crate::{Millis, Outcome};

const KEPT_TURNS: usize = 64;
/// What an item takes besides its text.
const ITEM_OVERHEAD: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thread {
    /// By position. Positions only grow, so a removal moves no other item.
    items: BTreeMap<u64, Item>,
    positions: HashMap<String, u64>,
    next_position: u64,
    bytes: usize,
    turns: VecDeque<Turn>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: String,
    pub at: Millis,
    pub inherited: bool,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// A message that is `cut` was broken off, so it is no finished reply.
    Message {
        role: Role,
        text: String,
        cut: bool,
    },
    Tool {
        name: String,
        summary: String,
        input: String,
        outcome: Option<Outcome>,
        output: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub id: String,
    pub started: Millis,
    /// None while it runs, and if the agent was killed during it.
    pub outcome: Option<Outcome>,
    pub detail: Option<String>,
    first_position: u64,
}

impl Item {
    fn bytes(&self) -> usize {
        ITEM_OVERHEAD
            + match &self.body {
                Body::Message { text, .. } => text.len(),
                Body::Tool { summary, input, output, .. } => summary.len() + input.len() + output.len(),
            }
    }
}

impl Thread {
    pub fn items(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.items.values()
    }

    pub fn into_items(self) -> impl Iterator<Item = Item> {
        self.items.into_values()
    }

    /// About how much memory its items take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The latest of its own turns, oldest first.
    pub fn turns(&self) -> impl DoubleEndedIterator<Item = &Turn> {
        self.turns.iter()
    }

    /// The last thing that the assistant said in a turn.
    pub fn reply_in(&self, turn: &Turn) -> Option<&str> {
        let next_turn = self.turns.iter().skip_while(|other| *other != turn).nth(1);
        let end = next_turn.map_or(u64::MAX, |next| next.first_position);
        self.items.range(turn.first_position..end).rev().find_map(|(_, item)| match &item.body {
            Body::Message { role: Role::Assistant, text, .. } if !text.trim().is_empty() => {
                Some(text.as_str())
            }
            _ => None,
        })
    }

    pub(super) fn apply(&mut self, kind: EventKind, at: Millis, inherited: bool) {
        match kind {
            EventKind::TurnStarted { id } if !inherited => self.start_turn(id, at),
            EventKind::TurnEnded { outcome, detail } if !inherited => {
                if let Some(turn) = self.turns.back_mut() {
                    (turn.outcome, turn.detail) = (Some(outcome), detail);
                }
            }
            EventKind::Message { id, role, text } => {
                self.put(Item { id, at, inherited, body: Body::Message { role, text, cut: false } });
            }
            EventKind::MessageCut { id } => self.change(&id, |body| {
                if let Body::Message { cut, .. } = body {
                    *cut = true;
                }
            }),
            EventKind::ToolStarted { id, name, summary, input } => {
                let body = Body::Tool { name, summary, input, outcome: None, output: String::new() };
                self.put(Item { id, at, inherited, body });
            }
            EventKind::ToolEnded { id, outcome: ending, output: text } => self.change(&id, |body| {
                if let Body::Tool { outcome, output, .. } = body {
                    (*outcome, *output) = (Some(ending), text);
                }
            }),
            EventKind::Remove { id } => {
                if let Some(&position) = self.positions.get(&id) {
                    self.remove(position);
                }
            }
            EventKind::Rewind { id } => {
                let from = self.positions.get(&id).copied().unwrap_or(u64::MAX);
                while let Some((&last, _)) = self.items.range(from..).next_back() {
                    self.remove(last);
                }
            }
            _ => {}
        }
    }

    /// The last reply stays whatever its size, since it is what a reader waits for.
    pub fn keep_recent(&mut self, bytes: usize) {
        let is_reply = |item: &Item| matches!(item.body, Body::Message { role: Role::Assistant, .. });
        let reply = self.items.iter().rev().find(|(_, item)| is_reply(item)).map(|(position, _)| *position);
        while self.bytes > bytes {
            let Some(&oldest) = self.items.keys().find(|position| Some(**position) != reply) else { break };
            self.remove(oldest);
        }
    }

    fn start_turn(&mut self, id: String, at: Millis) {
        if self.turns.back().is_some_and(|turn| turn.id == id) {
            return;
        }
        if self.turns.len() == KEPT_TURNS {
            self.turns.pop_front();
        }
        self.turns.push_back(Turn {
            id,
            started: at,
            outcome: None,
            detail: None,
            first_position: self.next_position,
        });
    }

    fn put(&mut self, mut item: Item) {
        let position = *self.positions.entry(item.id.clone()).or_insert(self.next_position);
        self.next_position = self.next_position.max(position + 1);
        if let Some(earlier) = self.items.remove(&position) {
            self.bytes -= earlier.bytes();
            item.at = earlier.at;
        }
        self.bytes += item.bytes();
        self.items.insert(position, item);
    }

    fn change(&mut self, id: &str, change: impl FnOnce(&mut Body)) {
        if let Some(item) = self.positions.get(id).and_then(|position| self.items.get_mut(position)) {
            self.bytes -= item.bytes();
            change(&mut item.body);
            self.bytes += item.bytes();
        }
    }

    fn remove(&mut self, position: u64) {
        if let Some(item) = self.items.remove(&position) {
            self.bytes -= item.bytes();
            self.positions.remove(&item.id);
        }
    }
}
