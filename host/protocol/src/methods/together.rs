use crate::{PaneId, PaneRef};

wire! {
    /// From now on, gives each finished reply of `pane` to the agent in `to` as a prompt. A connection that
    /// would close a cycle is refused.
    ///
    /// A reply joins the receiver's queue under a line that names its source, and is never typed into a
    /// shell. A failed turn is passed on with its cause. Connections survive a crash, and no reply is sent
    /// twice. If the receiver has no agent or its queue is full, that is logged, and the reply can still be
    /// read.
    #[serde(deny_unknown_fields)]
    pub struct AgentConnect {
        pub pane: PaneRef,
        pub to: PaneRef,
    }

    /// Ends the connection from `pane` to `to`, or all from `pane`. Replies to a parent are one of them.
    #[serde(deny_unknown_fields)]
    pub struct AgentDisconnect {
        pub pane: PaneRef,
        pub to: Option<PaneRef>,
    }

    pub struct Connections {
        pub pane: PaneId,
        /// Every pane that gets its replies now.
        pub to: Vec<PaneId>,
        /// Why nothing would be passed on yet.
        pub note: Option<String>,
    }

    /// As `agent.reply`, for the agent in the pane `reader`, which is then not sent that reply as well.
    #[serde(deny_unknown_fields)]
    pub struct AgentCollect {
        pub pane: PaneRef,
        pub reader: PaneId,
        pub timeout_ms: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub prompt_id: Option<String>,
        /// Waits on while the work will go on by itself, as at the reset of a usage limit.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub through_reset: bool,
    }

    /// Queues a message for the agent that started `pane`, in place of the reply of the running turn.
    #[serde(deny_unknown_fields)]
    pub struct AgentTellParent {
        pub pane: PaneRef,
        pub text: String,
    }

    pub struct ParentTold {
        pub parent: PaneId,
    }

    /// Gives a pane's output as plain text that only grows: a line that is drawn anew is added to its end.
    /// With neither `since` nor `lines`, it starts at the end.
    ///
    /// Lines that pass through the whole scrollback between two looks are missed, and after a restart of the
    /// daemon the scrollback comes again.
    #[serde(deny_unknown_fields)]
    pub struct PaneOutput {
        pub pane: PaneRef,
        /// The `offset` of an earlier result.
        pub since: Option<u64>,
        /// Starts this many lines before the end.
        pub lines: Option<usize>,
        /// How long to wait if there is no text to give.
        #[serde(default)]
        pub timeout_ms: u64,
    }

    pub struct OutputText {
        pub pane: PaneId,
        pub text: String,
        /// Where `text` ends.
        pub offset: u64,
        /// More text is there already.
        pub more: bool,
        /// The pane's program has ended, and this is the last of its text.
        pub ended: bool,
    }
}
