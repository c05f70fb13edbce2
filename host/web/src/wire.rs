//! What the server itself tells the page and its service worker. Their types are generated from these.

use hive_hosts::{Listing, SavedHost};
use hive_protocol::condition::{Condition, Urgency};
use hive_protocol::methods::{ApprovalRequest, ContextFill, PaneSummary};
use schemars::JsonSchema;
use serde::Serialize;

use crate::pane_address;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    Hello(Hello),
    /// This machine's panes, whenever they change.
    Here(PaneListing),
    Hosts(Vec<ListedHost>),
}

#[derive(Serialize, JsonSchema)]
pub struct Hello {
    pub cwd: String,
    pub home: Option<String>,
    pub watch_only: bool,
    /// The public VAPID key, in base64url.
    pub push_key: String,
}

#[derive(Serialize, JsonSchema)]
pub struct PaneListing {
    panes: Vec<ListedPane>,
}

/// A pane, with all that `hive_protocol::condition` makes of it.
#[derive(Serialize, JsonSchema)]
pub struct ListedPane {
    /// What the page calls it by.
    address: String,
    host: Option<String>,
    #[serde(flatten)]
    summary: PaneSummary,
    /// Its status as a person reads it.
    condition: Option<&'static str>,
    urgency: Urgency,
    /// Why its work stands still, if it does.
    obstacle: Option<&'static str>,
    memory_in_words: Option<String>,
    context_percent: Option<u8>,
    context_nearly_full: bool,
    requests: Vec<ApprovalRequest>,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedHost {
    name: String,
    stale: bool,
    last_seen_ms: Option<u64>,
    reason: Option<String>,
    #[serde(flatten)]
    listing: PaneListing,
}

/// The content of a push message. `pane` is an address.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum PushMessage {
    Blocked {
        pane: String,
        title: String,
        body: String,
    },
    /// Its turn has finished or failed.
    Ended {
        pane: String,
        title: String,
        body: String,
    },
    /// What it asked has been answered, or has gone.
    Withdrawn {
        pane: String,
    },
}

impl PushMessage {
    pub(crate) fn pane(&self) -> &str {
        let (Self::Blocked { pane, .. } | Self::Ended { pane, .. } | Self::Withdrawn { pane }) = self;
        pane
    }
}

impl PaneListing {
    pub(crate) fn new(Listing { panes, requests }: &Listing, host: Option<&str>) -> PaneListing {
        let listed = |summary: &PaneSummary| ListedPane {
            address: pane_address::of(summary.pane, host),
            host: host.map(str::to_owned),
            condition: summary.condition().map(Condition::as_str),
            urgency: summary.urgency(),
            obstacle: match summary.condition() {
                Some(Condition::Failed) => summary.trouble.cause.map(|cause| cause.in_words()),
                Some(Condition::Held) => Some("stopped"),
                _ => None,
            },
            memory_in_words: summary.memory_in_words(),
            context_percent: summary.context.map(ContextFill::percent),
            context_nearly_full: summary.context.is_some_and(ContextFill::is_nearly_full),
            requests: requests.iter().filter(|request| request.pane == summary.pane).cloned().collect(),
            summary: summary.clone(),
        };
        PaneListing { panes: panes.iter().map(listed).collect() }
    }
}

impl ListedHost {
    pub(crate) fn new(SavedHost { name, listing, stale, .. }: &SavedHost) -> ListedHost {
        let mut listing = PaneListing::new(listing, Some(name));
        if stale.is_some() {
            listing.panes.iter_mut().for_each(|pane| pane.condition = Some("stale"));
        }
        ListedHost {
            name: name.clone(),
            stale: stale.is_some(),
            last_seen_ms: stale.as_ref().and_then(|stale| stale.last_seen_ms),
            reason: stale.as_ref().and_then(|stale| stale.reason.clone()),
            listing,
        }
    }
}
