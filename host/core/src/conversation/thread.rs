//! The messages, tool calls and turns of one speaker: a session or one of its sub-agents.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::event::{Edit, EventKind, Failure, Role};
use crate::{Millis, Outcome};

const KEPT_TURNS: usize = 64;
const KEPT_REMOVALS: usize = 256;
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
    /// The ids that were taken back lately, each with the revision that did it.
    removals: VecDeque<(u64, String)>,
    /// The latest revision of which a change is no longer known.
    forgotten: u64,
    is_trimmed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: String,
    pub at: Millis,
    pub inherited: bool,
    pub position: u64,
    /// The conversation's revision when it last changed.
    pub revision: u64,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// A message that is `cut` was broken off, so it is no finished reply.
    Message { role: Role, text: String, cut: bool },
    Tool {
        name: String,
        summary: String,
        input: String,
        edits: Vec<Edit>,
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
    /// Why it failed, if its provider says.
    pub failure: Option<Failure>,
    first_position: u64,
}

impl Item {
    /// Neither a person nor the model said it.
    pub fn is_notice(&self) -> bool {
        matches!(self.body, Body::Message { role: Role::Notice, .. })
    }

    /// Its text, if the assistant said something in it.
    pub fn reply(&self) -> Option<&str> {
        match &self.body {
            Body::Message { role: Role::Assistant, text, .. } if !text.trim().is_empty() => Some(text),
            _ => None,
        }
    }

    fn bytes(&self) -> usize {
        ITEM_OVERHEAD
            + match &self.body {
                Body::Message { text, .. } => text.len(),
                Body::Tool { summary, input, edits, output, .. } => {
                    summary.len() + input.len() + Edit::bytes(edits) + output.len()
                }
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

    pub fn get(&self, id: &str) -> Option<&Item> {
        self.items.get(self.positions.get(id)?)
    }

    /// Whether its oldest items were dropped to save memory.
    pub fn is_trimmed(&self) -> bool {
        self.is_trimmed
    }

    /// The ids that were taken back after `revision`. None if not every change since then is still known.
    pub fn removed_since(&self, revision: u64) -> Option<impl Iterator<Item = &str>> {
        let later = self.removals.iter().filter(move |(at, id)| *at > revision && self.get(id).is_none());
        (revision >= self.forgotten).then_some(later.map(|(_, id)| id.as_str()))
    }

    /// The position of the first item after `at`, or of the next one to come.
    pub(super) fn position_after(&self, at: Millis) -> u64 {
        self.items().rev().take_while(|item| item.at > at).last().map_or(self.next_position, |it| it.position)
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
        self.items_in(turn).rev().find_map(Item::reply)
    }

    pub fn items_in(&self, turn: &Turn) -> impl DoubleEndedIterator<Item = &Item> + use<'_> {
        let next_turn = self.turns.iter().skip_while(|other| *other != turn).nth(1);
        let end = next_turn.map_or(u64::MAX, |next| next.first_position);
        self.items.range(turn.first_position..end).map(|(_, item)| item)
    }

    pub(super) fn apply(&mut self, kind: EventKind, at: Millis, inherited: bool, revision: u64) {
        let item = |id, body| Item { id, at, inherited, position: 0, revision, body };
        match kind {
            EventKind::TurnStarted { id } if !inherited => self.start_turn(id, at),
            EventKind::TurnEnded { outcome, detail } if !inherited => {
                if let Some(turn) = self.turns.back_mut() {
                    (turn.outcome, turn.detail) = (Some(outcome), detail);
                    turn.failure.take_if(|_| outcome != Outcome::Failed);
                }
            }
            EventKind::Failure(failure) if !inherited => {
                self.turns.back_mut().into_iter().for_each(|turn| turn.failure = Some(failure));
            }
            EventKind::Message { id, role, text } => {
                self.put(item(id, Body::Message { role, text, cut: false }));
            }
            EventKind::MessageCut { id } => self.change(&id, revision, |body| {
                if let Body::Message { cut, .. } = body {
                    *cut = true;
                }
            }),
            EventKind::ToolStarted { id, name, summary, input } => {
                let (edits, output) = (Vec::new(), String::new());
                self.put(item(id, Body::Tool { name, summary, input, edits, outcome: None, output }));
            }
            EventKind::ToolEdits { id, edits: told } => self.change(&id, revision, |body| {
                if let Body::Tool { edits, .. } = body {
                    *edits = told;
                }
            }),
            EventKind::ToolEnded { id, outcome: ending, output: text } => {
                self.change(&id, revision, |body| {
                    if let Body::Tool { outcome, output, .. } = body {
                        (*outcome, *output) = (Some(ending), text);
                    }
                })
            }
            EventKind::Remove { id } => {
                if let Some(&position) = self.positions.get(&id) {
                    self.take_back(position, revision);
                }
            }
            EventKind::Rewind { id } => {
                let from = self.positions.get(&id).copied().unwrap_or(u64::MAX);
                while let Some((&last, _)) = self.items.range(from..).next_back() {
                    self.take_back(last, revision);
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
            self.forgotten = self.forgotten.max(self.remove(oldest).map_or(0, |item| item.revision));
            self.is_trimmed = true;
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
            failure: None,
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
        item.position = position;
        self.bytes += item.bytes();
        self.items.insert(position, item);
    }

    fn change(&mut self, id: &str, revision: u64, change: impl FnOnce(&mut Body)) {
        if let Some(item) = self.positions.get(id).and_then(|position| self.items.get_mut(position)) {
            self.bytes -= item.bytes();
            change(&mut item.body);
            item.revision = revision;
            self.bytes += item.bytes();
        }
    }

    fn take_back(&mut self, position: u64, revision: u64) {
        let Some(item) = self.remove(position) else { return };
        self.removals.push_back((revision, item.id));
        if self.removals.len() > KEPT_REMOVALS {
            self.forgotten = self.forgotten.max(self.removals.pop_front().map_or(0, |(at, _)| at));
        }
    }

    fn remove(&mut self, position: u64) -> Option<Item> {
        let item = self.items.remove(&position)?;
        self.bytes -= item.bytes();
        self.positions.remove(&item.id);
        Some(item)
    }
}
