use std::collections::BTreeMap;

use crate::{Cause, Edit, Failure, Millis, Outcome, Role, Tokens, WaitKind};

/// The events of one session or sub-agent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
    /// Its folder.
    pub cwd: Option<String>,
    /// Its last title.
    pub title: Option<String>,
    /// Its last model.
    pub model: Option<String>,
    /// The last release that wrote to it.
    pub release: Option<String>,
    /// The session that it is a fork of.
    pub forked_from: Option<String>,
    /// Its turns.
    pub turns: Vec<Turn>,
    /// Its messages and tool calls, in order.
    pub items: Vec<Item>,
    /// The prompts that were ever queued.
    pub queued: Vec<String>,
    /// The prompts that left the agent's own queue.
    pub dequeued: Vec<String>,
    /// The waits for a person, ended or not.
    pub waits: Vec<Wait>,
    /// The tokens of each request.
    pub requests: BTreeMap<String, Tokens>,
    /// The cost of each request that has one.
    pub costs: BTreeMap<String, f64>,
    /// The model of each request that names one.
    pub models: BTreeMap<String, String>,
    /// Of each request that says so, the tokens that are cached for an hour.
    pub cached_for_an_hour: BTreeMap<String, u64>,
    /// Why its counts may be too low.
    pub incomplete: Option<String>,
    /// The last reading of each quota window, by its minutes: the percentage used, and when it resets.
    pub quota: BTreeMap<u32, (f64, Option<Millis>)>,
    /// The last reading of its context: the tokens used, and its size.
    pub context: Option<(u64, u64)>,
    /// The sub-agents that it started, and how they ended.
    pub subagents: BTreeMap<String, Option<Outcome>>,
    /// Each count of background tasks, in order.
    pub background: Vec<u32>,
    /// How often it was compacted.
    pub compactions: u32,
    /// The agent's last word on its state: `idle`, `working`, `permission`, `question` or `blocked`.
    pub status: Option<&'static str>,
    /// When it said so.
    pub status_at: Option<Millis>,
    /// Why it cannot be read.
    pub unreadable: Option<String>,
    /// How many ends came with no turn open. A provider should send none.
    pub stray_ends: u32,
}

/// One turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    /// When it started.
    pub at: Option<Millis>,
    /// How it ended, if it did.
    pub outcome: Option<Outcome>,
    /// What the provider said about the end.
    pub detail: Option<String>,
    /// Why it failed, if the provider said.
    pub failure: Option<Failure>,
    /// The last reply that came while it was open.
    pub reply: Option<String>,
}

/// A part of a conversation.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// Something said.
    Message(Message),
    /// Something done.
    Tool(Tool),
}

/// One message.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// Its id.
    pub id: String,
    /// Who speaks.
    pub role: Role,
    /// What is said.
    pub text: String,
    /// Whether it was cut short.
    pub cut: bool,
}

/// One tool call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tool {
    /// Its id.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// One line for a person.
    pub summary: String,
    /// Its input, as JSON.
    pub input: String,
    /// The changes to files that it asks for.
    pub edits: Vec<Edit>,
    /// How it ended, if it did.
    pub outcome: Option<Outcome>,
    /// What it returned.
    pub output: String,
}

/// One wait for a person.
#[derive(Clone, Debug, PartialEq)]
pub struct Wait {
    /// Its id.
    pub id: String,
    /// What it is for.
    pub kind: WaitKind,
    /// What is asked.
    pub text: String,
    /// The answers on offer.
    pub choices: Vec<String>,
    /// Whether it is over.
    pub ended: bool,
}

impl Item {
    pub(super) fn id(&self) -> &str {
        let (Self::Message(Message { id, .. }) | Self::Tool(Tool { id, .. })) = self;
        id
    }
}

impl Conversation {
    /// What the user typed.
    pub fn prompts(&self) -> Vec<&str> {
        self.texts(Role::User)
    }

    /// The finished replies.
    pub fn replies(&self) -> Vec<&str> {
        self.texts(Role::Assistant)
    }

    /// The whole messages of one role.
    pub fn texts(&self, role: Role) -> Vec<&str> {
        let whole = self.items.iter().filter_map(|item| match item {
            Item::Message(message) if message.role == role && !message.cut => Some(&*message.text),
            _ => None,
        });
        whole.collect()
    }

    /// The tool calls.
    pub fn tools(&self) -> Vec<&Tool> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Tool(tool) = item { Some(tool) } else { None })
            .collect()
    }

    /// How each turn ended.
    pub fn outcomes(&self) -> Vec<Option<Outcome>> {
        self.turns.iter().map(|turn| turn.outcome).collect()
    }

    /// The cause and the agent's words of each turn that failed with a cause.
    pub fn failures(&self) -> Vec<(Cause, &str)> {
        self.turns
            .iter()
            .filter_map(|turn| Some((turn.failure?.cause, turn.detail.as_deref().unwrap_or_default())))
            .collect()
    }

    /// The sum over all requests.
    pub fn tokens(&self) -> Tokens {
        self.requests.values().fold(Tokens::default(), |sum, request| Tokens {
            input: sum.input + request.input,
            cached: sum.cached + request.cached,
            cache_write: sum.cache_write + request.cache_write,
            output: sum.output + request.output,
        })
    }

    pub(super) fn item(&mut self, id: &str) -> Option<&mut Item> {
        self.items.iter_mut().rfind(|item| item.id() == id)
    }

    pub(super) fn put(&mut self, item: Item) {
        match self.item(item.id()) {
            Some(earlier) => *earlier = item,
            None => self.items.push(item),
        }
    }

    pub(super) fn open_turn(&mut self) -> Option<&mut Turn> {
        self.turns.last_mut().filter(|turn| turn.outcome.is_none())
    }
}
