use crate::{PaneId, PaneRef};

wire! {
    /// Lists the prompts that have not reached their agent, in the order in which they go.
    ///
    /// A prompt is `waiting`, `sending`, `in_doubt` (it went out, and nothing shows that the agent took it)
    /// or `failed`. The last two hold no other up, and outlast a restart of the pane. A doubt ends if the
    /// prompt turns up in the journal. In a list that would not fit, long texts are marked `cut`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct QueueList {
        /// Without it, every pane's.
        pub pane: Option<PaneRef>,
    }

    pub struct Queue {
        pub prompts: Vec<QueuedPrompt>,
    }

    pub struct QueuedPrompt {
        pub id: String,
        pub pane: PaneId,
        pub text: String,
        /// `text` is only the start, since the whole list would not fit in a frame.
        #[serde(default)]
        pub cut: bool,
        pub state: QueueState,
        pub created_ms: u64,
        /// What it waits for, or what went wrong.
        pub note: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum QueueState {
        Waiting,
        Sending,
        /// It went out, and nothing shows that the agent took it. It is not repeated.
        InDoubt,
        /// It never went out.
        Failed,
    }

    /// Replaces the text of a prompt that is not being sent. It keeps its place.
    #[serde(deny_unknown_fields)]
    pub struct QueueEdit {
        pub id: String,
        pub text: String,
    }

    /// Drops a prompt that is not being sent.
    #[serde(deny_unknown_fields)]
    pub struct QueueCancel {
        pub id: String,
    }

    /// Puts a prompt that failed or is in doubt at the end of the queue, under a new id.
    #[serde(deny_unknown_fields)]
    pub struct QueueRetry {
        pub id: String,
        /// Types although the status is `unknown`, and never into a known dialog.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub force: bool,
    }

    pub struct ThePrompt {
        pub prompt: QueuedPrompt,
    }
}

impl QueueState {
    pub fn as_str(self) -> &'static str {
        match self {
            QueueState::Waiting => "waiting",
            QueueState::Sending => "sending",
            QueueState::InDoubt => "in doubt",
            QueueState::Failed => "failed",
        }
    }
}
