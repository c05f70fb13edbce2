use std::collections::BTreeMap;

use hive_protocol::access::Reach;
use hive_protocol::methods::*;
use hive_protocol::registry::{CONTRACTS, Contract, Scope};
use hive_protocol::{Error, frame, tree};

use super::backend;
use crate::base::events::{MAX_SUBSCRIBERS, QUEUE_CAPACITY, REPLAY_BYTES, REPLAY_EVENTS};
use crate::features::{automations, tasks};
use crate::fleet::worker;
use crate::pane::MAX_KEY_BYTES;
use crate::server::connection::Call;
use crate::server::dispatch::Serve;
use crate::server::methods::events::LONGEST_WAIT_S;
use crate::server::seats::{MAX_REQUESTS, MAX_WAITS};
use crate::server::tokens;

const AUTHORITIES: &str =
    "integration_report process_tree launch_command osc_title screen_text prior_identity command_fallback";
const ATOMIC_METHODS: &str = "agent.start agent.prompt automation.create automation.rebind automation.run \
    workspace.move_block layout.apply diff.note.apply";
const FEATURES: &str = "pane_names pane_tokens token_socket state_events if_revision_ignores_output";

impl Serve for UhpCapabilities {
    async fn serve(self, call: &Call<'_>) -> Result<Capabilities, Error> {
        let fleet = call.fleet;
        let contract = |it: &Contract| MethodContract {
            method: it.method.to_owned(),
            access: it.access,
            scope: it.scope,
            idempotent: it.is_idempotent(),
        };
        Ok(Capabilities {
            protocol: ProtocolVersion::default(),
            session: fleet.places.session.clone(),
            server_generation: fleet.generation.clone(),
            event_sequence: fleet.events.sequence(),
            methods: methods(|_| true),
            method_contracts: CONTRACTS.iter().map(contract).collect(),
            graphics: false,
            identity: texts([("workspace", "stable"), ("tab", "stable"), ("terminal", "pty_lifetime")]),
            events: texts([("resume", "after_sequence"), ("loss", "resync_required")]),
            concurrency: texts([("mutation_guard", "if_revision")]),
            authorization: Authorization {
                default: "local_owner".to_owned(),
                delegation: "scoped_ephemeral_token".to_owned(),
                scopes: Scope::ALL.into(),
            },
            agent_states: AgentStatus::ALL.into(),
            agent_authorities: words(AUTHORITIES),
            atomic_methods: words(ATOMIC_METHODS)
                .into_iter()
                .filter(|it| Contract::named(it).is_some())
                .collect(),
            idempotency_keys: IdempotencyKeys {
                methods: words("automation.create automation.run agent.deliver"),
                max_bytes: MAX_KEY_BYTES as u64,
            },
            limits: limits(call),
            terminal: backend::terminal_support(),
            hive: Additions {
                version: env!("CARGO_PKG_VERSION").to_owned(),
                features: words(FEATURES),
                token_socket: fleet.places.token_socket.as_ref().map(|path| path.display().to_string()),
                pane_token_methods: methods(|contract| contract.reach() != Reach::Denied),
            },
        })
    }
}

fn limits(call: &Call<'_>) -> BTreeMap<String, u64> {
    numbers([
        ("frame_bytes", frame::MAX_BYTES),
        ("event_queue", QUEUE_CAPACITY),
        ("event_subscribers", MAX_SUBSCRIBERS),
        ("event_replay", REPLAY_EVENTS),
        ("event_replay_bytes", REPLAY_BYTES),
        ("event_wait_timeout_s", LONGEST_WAIT_S),
        ("connection_capacity", MAX_REQUESTS),
        ("terminal_streams", call.daemon.streams.open()),
        ("terminal_stream_capacity", backend::MAX_STREAMS),
        ("terminal_stream_queue", backend::QUEUE_CAPACITY),
        ("terminal_stream_frame_bytes", backend::MAX_FRAME_TEXT),
        ("wait_capacity", MAX_WAITS),
        ("token_capacity", tokens::CAPACITY),
        ("layout_depth", tree::MAX_DEPTH),
        ("tasks", tasks::MAX_TASKS),
        ("task_title_bytes", worker::MAX_TITLE_BYTES),
        ("task_prompt_bytes", worker::MAX_PROMPT_BYTES),
        ("leases", tasks::leases::MAX_LEASES),
        ("automations", automations::MAX_AUTOMATIONS),
        ("automation_runs", automations::runs::KEPT_RUNS),
        ("automation_prompt_bytes", worker::MAX_PROMPT_BYTES),
        ("automation_gate_bytes", worker::MAX_GATE_BYTES),
        ("automation_min_interval_s", automations::schedule::MIN_INTERVAL_S as usize),
        ("active_connections", call.daemon.seats.taken()),
        ("rejected_connections", call.daemon.traffic.counts().rejected as usize),
    ])
}

fn methods(wanted: impl Fn(&&Contract) -> bool) -> Vec<String> {
    CONTRACTS.iter().filter(wanted).map(|contract| contract.method.to_owned()).collect()
}

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(str::to_owned).collect()
}

fn texts<const N: usize>(pairs: [(&str, &str); N]) -> BTreeMap<String, String> {
    pairs.map(|(name, text)| (name.to_owned(), text.to_owned())).into()
}

fn numbers<const N: usize>(pairs: [(&str, usize); N]) -> BTreeMap<String, u64> {
    pairs.map(|(name, number)| (name.to_owned(), number as u64)).into()
}

impl Serve for UhpStats {
    async fn serve(self, call: &Call<'_>) -> Result<Stats, Error> {
        let daemon = call.daemon;
        let counts = daemon.traffic.counts();
        Ok(Stats {
            uptime_ms: daemon.traffic.since.elapsed().as_millis() as u64,
            connections: ConnectionStats {
                active: daemon.seats.taken(),
                capacity: MAX_REQUESTS,
                accepted: counts.accepted,
                rejected: counts.rejected,
                initial_frame_timeouts: counts.initial_frame_timeouts,
            },
            requests: RequestStats {
                completed: counts.completed,
                bytes_in: counts.bytes_in,
                bytes_out: counts.bytes_out,
                mean_latency_us: counts.latency.as_micros() as u64 / counts.completed.max(1),
            },
            events: EventStats {
                replay_capacity: REPLAY_EVENTS,
                replay_bytes: REPLAY_BYTES,
                terminal_streams: daemon.streams.open(),
                terminal_stream_capacity: backend::MAX_STREAMS,
                subscribers: call.fleet.events.subscribers(),
            },
        })
    }
}
