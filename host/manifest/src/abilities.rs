//! What hive can do with an agent, and which of that was proven on its real program.

use hive_core::grants::Capability;

use crate::Agent;
use crate::keys::Shape::Text;
use crate::keys::blocks;
use crate::tree::Item;

blocks! {
    LACKS "lacks" Ignored {
        "status"? Text, "Why its status cannot be told.";
        "binding"? Text, "Why its session cannot be known exactly.";
        "replies"? Text, "Why its replies cannot be read.";
        "failures"? Text, "Why a failed turn has no cause.";
        "history"? Text, "Why its stored sessions cannot be listed.";
        "usage"? Text, "Why its tokens cannot be counted.";
        "resume"? Text, "Why a session cannot be resumed.";
        "fork"? Text, "Why a session cannot be forked.";
        "hooks"? Text, "Why it has no hooks.";
        "oneShot"? Text, "Why it has no one-shot runs.";
        "acp"? Text, "Why it does not speak ACP.";
    }
}

/// Its name, and whether a manifest offers it.
type Ability = (&'static str, fn(&Agent) -> bool);

const ABILITIES: [Ability; 11] = [
    ("status", |agent| agent.rules.is_some()),
    ("binding", |agent| agent.exports(Capability::Binding)),
    ("replies", |agent| agent.caps.turn_signal),
    ("failures", |agent| agent.caps.turn_signal),
    ("history", |agent| agent.exports(Capability::History)),
    ("usage", |agent| agent.exports(Capability::History)),
    ("resume", |agent| agent.commands.resume.is_some()),
    ("fork", |agent| agent.commands.fork.is_some()),
    ("hooks", |agent| agent.integration.is_some()),
    ("oneShot", |agent| !agent.commands.one_shot.is_empty()),
    ("acp", |agent| agent.speaks_acp() && !agent.commands.acp_untried),
];

/// In the order in which they are shown.
pub fn abilities() -> impl Iterator<Item = &'static str> {
    ABILITIES.iter().map(|(name, _)| *name)
}

pub(crate) fn lacks(item: Item<'_>) -> Option<Vec<(&'static str, String)>> {
    let fields = item.fields(&LACKS)?;
    Some(abilities().filter_map(|name| Some((name, fields.read(name, Item::text)?))).collect())
}

impl Agent {
    /// What it offers and does not lack, if it was run at all.
    pub fn proven(&self) -> Vec<&'static str> {
        let is_lacked = |name| self.lacks.iter().any(|(lacked, _)| *lacked == name);
        let offered = ABILITIES.iter().filter(|(name, is_offered)| is_offered(self) && !is_lacked(*name));
        offered.map(|(name, _)| *name).filter(|_| self.verified.is_some()).collect()
    }

    fn exports(&self, capability: Capability) -> bool {
        self.provider.as_ref().is_some_and(|provider| provider.capabilities.contains(&capability))
    }
}
