//! Every pane by workspace, with whatever needs a person on top.

use hive_protocol::methods::AgentStatus;

pub fn word(status: AgentStatus) -> &'static str {
    match status {
        AgentStatus::Blocked => "blocked",
        AgentStatus::Done => "done",
        AgentStatus::Working => "working",
        AgentStatus::Idle => "idle",
    }
}
