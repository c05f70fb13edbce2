//! What an agent is busy with, and when it wants a person.

use crate::{PaneId, PaneRef};

wire! {
    pub struct SubagentSummary {
        pub id: String,
        pub title: String,
        pub running: bool,
    }

    /// Says that a person has looked at a pane, which turns `done` into `idle`. The focus stays where it is.
    pub struct PaneSeen {
        pub pane: PaneRef,
    }

    /// The data of a `notification` event. Its texts are single lines without control characters.
    pub struct Notification {
        pub pane: PaneId,
        pub kind: NotificationKind,
        pub title: String,
        pub body: String,
        /// How a client in a terminal should pass it on: `auto`, `bell`, `osc9`, `osc777`, `osc99` or `off`.
        pub via: String,
        #[serde(flatten)]
        pub trouble: super::Trouble,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum NotificationKind {
        Blocked,
        Done,
    }
}
