//! What a token may call.

use crate::registry::{Access, Contract, Scope};

/// The parameters that name a pane.
pub const PANE_KEYS: [&str; 3] = ["pane", "target", "pane_id"];

/// How far a token that is limited to some panes gets with a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Denied,
    /// It tells nothing of any pane, or only of the token's own.
    Open,
    /// One of these parameters must name one of the token's panes.
    Pane(&'static [&'static str]),
}

/// A method that is not listed is denied. None here starts a process, or shows or moves another pane.
const REACH: &[(Reach, &str)] = &[
    (Reach::Open, "ping uhp.capabilities events.subscribe events.wait terminal.backend.events.subscribe"),
    (
        Reach::Pane(&["pane"]),
        "pane.get pane.status pane.read pane.processes pane.keys pane.send_input pane.run pane.rename \
         pane.seen pane.close pane.report_session pane.report_event agent.report agent.release agent.wait agent.name \
         agent.deliver agent.reply agent.until pane.output wait.output terminal.attach",
    ),
    (
        Reach::Pane(&["pane"]),
        "conversation.read conversation.send conversation.options conversation.files conversation.draft \
         conversation.set_draft",
    ),
    (
        Reach::Pane(&["pane"]),
        "agent.stop agent.sleep queue.resume queue.list approval.list approval.log approval.standing turn.list turn.changes",
    ),
    (Reach::Pane(&["target"]), "agent.get agent.prompt agent.send agent.keys agent.read"),
    (Reach::Pane(&["pane", "target"]), "agent.explain"),
    (
        Reach::Pane(&["pane_id"]),
        "terminal.backend.validate terminal.backend.processes terminal.backend.capture \
         terminal.backend.observe terminal.backend.control terminal.backend.type_literal \
         terminal.backend.submit_text terminal.backend.send_key terminal.backend.set_title \
         terminal.backend.notify terminal.backend.close terminal.backend.wait_change \
         terminal.backend.wait_output",
    ),
];

impl Scope {
    pub const ALL: [Scope; 8] = [
        Scope::Read,
        Scope::Workspace,
        Scope::Agent,
        Scope::Terminal,
        Scope::Orchestration,
        Scope::Extensions,
        Scope::Admin,
        Scope::All,
    ];
}

impl std::fmt::Display for Scope {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Contract {
    pub fn admits(&self, held: &[Scope]) -> bool {
        let only_reads = self.access == Access::Read && self.scope != Scope::Admin;
        held.iter().any(|&held| held == Scope::All || held == self.scope || held == Scope::Read && only_reads)
    }

    pub fn reach(&self) -> Reach {
        let listed = REACH.iter().find(|(_, methods)| methods.split(' ').any(|method| method == self.method));
        listed.map_or(Reach::Denied, |(reach, _)| *reach)
    }
}
