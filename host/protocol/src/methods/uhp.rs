use std::collections::BTreeMap;

use super::{AgentStatus, ProtocolVersion};
use crate::registry::{Access, Scope};
use crate::{PaneId, PaneRef};

wire! {
    /// Lists the methods, limits and rules of this daemon.
    #[serde(deny_unknown_fields)]
    pub struct UhpCapabilities {}

    pub struct Capabilities {
        pub protocol: ProtocolVersion,
        pub session: String,
        pub server_generation: String,
        pub event_sequence: u64,
        pub methods: Vec<String>,
        pub method_contracts: Vec<MethodContract>,
        pub graphics: bool,
        pub identity: BTreeMap<String, String>,
        pub events: BTreeMap<String, String>,
        pub concurrency: BTreeMap<String, String>,
        pub authorization: Authorization,
        pub agent_states: Vec<AgentStatus>,
        pub agent_authorities: Vec<String>,
        pub atomic_methods: Vec<String>,
        pub idempotency_keys: IdempotencyKeys,
        pub limits: BTreeMap<String, u64>,
        pub terminal: TerminalSupport,
        pub hive: Additions,
    }

    pub struct MethodContract {
        pub method: String,
        pub access: Access,
        pub scope: Scope,
        pub idempotent: bool,
    }

    pub struct Authorization {
        pub default: String,
        pub delegation: String,
        pub scopes: Vec<Scope>,
    }

    pub struct IdempotencyKeys {
        pub methods: Vec<String>,
        pub max_bytes: u64,
    }

    pub struct TerminalSupport {
        pub capabilities: Vec<String>,
        pub limits: BTreeMap<String, u64>,
    }

    /// What hive adds to UHP 1.0, besides methods.
    pub struct Additions {
        pub version: String,
        pub features: Vec<String>,
        /// The socket that demands a token, if it is on.
        pub token_socket: Option<String>,
        /// All that a token limited to some panes may call.
        pub pane_token_methods: Vec<String>,
    }

    /// Counts connections and requests since the daemon started.
    #[serde(deny_unknown_fields)]
    pub struct UhpStats {}

    pub struct Stats {
        pub uptime_ms: u64,
        pub connections: ConnectionStats,
        pub requests: RequestStats,
        pub events: EventStats,
    }

    pub struct ConnectionStats {
        pub active: usize,
        pub capacity: usize,
        pub accepted: u64,
        pub rejected: u64,
        pub initial_frame_timeouts: u64,
    }

    pub struct RequestStats {
        pub completed: u64,
        pub bytes_in: u64,
        pub bytes_out: u64,
        pub mean_latency_us: u64,
    }

    pub struct EventStats {
        pub replay_capacity: usize,
        pub replay_bytes: usize,
        pub terminal_streams: usize,
        pub terminal_stream_capacity: usize,
        pub subscribers: usize,
    }

    /// Makes a token, which lives in the daemon's memory. Its secret is given only here.
    ///
    /// A token may call a method if it holds that method's scope or `all`. `read` also covers every method
    /// that only reads, except those of `admin`. One with `admin` can make tokens with its own scopes, for no
    /// longer than it has left, and revoking it revokes those. When a token ends, its streams close and its
    /// waits get `forbidden`; a write that had begun completes.
    ///
    /// With `panes`, it may call only the capabilities' `hive.pane_token_methods`, must name one of its
    /// panes, and sees only their events.
    #[serde(deny_unknown_fields)]
    pub struct UhpTokenCreate {
        #[schemars(length(min = 1, max = 8))]
        pub scopes: Vec<Scope>,
        /// An hour by default, and never longer than the token that asks has left.
        #[schemars(range(min = 1, max = 86_400))]
        pub ttl_s: Option<u64>,
        /// Limits the token to these panes.
        #[schemars(length(min = 1))]
        pub panes: Option<Vec<PaneRef>>,
    }

    pub struct NewToken {
        #[serde(flatten)]
        pub summary: TokenSummary,
        pub token: String,
    }

    pub struct TokenSummary {
        pub id: String,
        pub scopes: Vec<Scope>,
        /// In Unix seconds.
        pub expires_at: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub panes: Option<Vec<PaneId>>,
    }

    /// Lists the live tokens, without their secrets.
    #[serde(deny_unknown_fields)]
    pub struct UhpTokenList {}

    pub struct TokenList {
        pub tokens: Vec<TokenSummary>,
        pub capacity: usize,
    }

    /// Ends a token, with its streams and waits.
    #[serde(deny_unknown_fields)]
    pub struct UhpTokenRevoke {
        pub id: String,
    }

    pub struct TokenRevoked {
        pub id: String,
        pub revoked: bool,
    }
}
