//! The one list of methods. Dispatch and discovery are derived from it.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A method, named by the type of its parameters.
pub trait Method: Serialize + DeserializeOwned + JsonSchema {
    type Reply: Serialize + DeserializeOwned + JsonSchema;
    const CONTRACT: Contract;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contract {
    pub method: &'static str,
    /// The `type` of its result.
    pub result: &'static str,
    pub access: Access,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Read,
    Terminal,
    Agent,
    Orchestration,
    Extensions,
    Workspace,
    Admin,
    All,
}

impl Contract {
    /// Whether its result carries `revision`, and, if it writes, whether it takes `if_revision`.
    pub fn has_revision(&self) -> bool {
        const WITHOUT: [&str; 5] =
            ["session.snapshot", "wait.output", "agent.start", "agent.prompt", "agent.wait"];
        const NAMESPACES_WITHOUT: [&str; 3] = ["uhp.", "events.", "terminal."];
        !WITHOUT.contains(&self.method)
            && !NAMESPACES_WITHOUT.iter().any(|prefix| self.method.starts_with(prefix))
    }
}

/// Hands every method to the macro `$with`, as `"name" Params => "result type" Reply, Access, Scope;`.
/// The types are those of [`methods`](crate::methods).
#[macro_export]
macro_rules! for_all_methods {
    ($with:ident) => {
        $with! {
            "ping" Ping => "pong" Pong, Read, Read;
            "server.stop" ServerStop => "ok" Done, Write, Admin;

            "events.subscribe" EventsSubscribe => "subscription_started" Subscription, Read, Read;

            "pane.launch" PaneLaunch => "pane_launched" Launched, Write, Workspace;
            "pane.overview" PaneOverview => "pane_overview" Overview, Read, Workspace;
            "pane.read" PaneRead => "pane_read" ScreenText, Read, Workspace;
            "pane.keys" PaneKeys => "pane_keys" KeysSent, Write, Workspace;
            "pane.restart" PaneRestart => "pane_launched" Launched, Write, Workspace;
            "pane.close" PaneClose => "ok" Done, Write, Workspace;

            "agent.spawn" AgentSpawn => "pane_launched" Launched, Write, Agent;
            "agent.deliver" AgentDeliver => "agent_delivery" Receipt, Write, Agent;
            "agent.reply" AgentReply => "agent_reply" TurnReply, Read, Agent;
            "agent.until" AgentUntil => "agent_wait" Waited, Read, Agent;
            "agent.hook" AgentHook => "agent_hook" HookReply, Write, Agent;
            "agent.explain" AgentExplain => "agent_explanation" Explanation, Read, Agent;

            "manifest.reload" ManifestReload => "agent_manifests_reloaded" ManifestsReloaded, Write, Admin;

            "terminal.attach" TerminalAttach => "terminal_attached" Attached, Write, Terminal;
        }
    };
}

macro_rules! define {
    ($($name:literal $params:ident => $result:literal $reply:ident, $access:ident, $scope:ident;)*) => {
        $(impl Method for crate::methods::$params {
            type Reply = crate::methods::$reply;
            const CONTRACT: Contract =
                Contract { method: $name, result: $result, access: Access::$access, scope: Scope::$scope };
        })*

        pub const CONTRACTS: &[Contract] = &[$(crate::methods::$params::CONTRACT),*];
    };
}

for_all_methods!(define);
