use super::{Delivery, TurnOutcome};
use crate::{PaneId, PaneRef};

wire! {
    /// Gives the latest page of a pane's conversation, an earlier page, or what changed since a cursor.
    ///
    /// Keep items by `id` and sort them by `seq`. When `reset` is true, drop all and start from that page:
    /// that follows a new daemon, a new session, and changes that do not fit one reply. A long journal is
    /// first shown from its end, with a `note`, and a reset follows. A provider with hooks and no journal
    /// gives what they told since the daemon started. A tool call's `diffs` show what was asked for, also
    /// when it was denied.
    #[serde(deny_unknown_fields)]
    pub struct ConversationRead {
        pub pane: PaneRef,
        /// An earlier `cursor`: gives the items that were added or changed since.
        pub since: Option<String>,
        /// An item's id: gives the page before it.
        pub before: Option<String>,
        /// A sub-agent's id: gives its thread.
        pub subagent: Option<String>,
        /// Items in a page. 100 by default.
        #[schemars(range(min = 1, max = 1000))]
        pub limit: Option<usize>,
    }

    pub struct ConversationPage {
        pub pane: PaneId,
        pub agent: Option<String>,
        pub session: Option<String>,
        pub model: Option<String>,
        pub title: Option<String>,
        pub cursor: String,
        /// `since` could not be answered: forget every item, and start again from this page.
        pub reset: bool,
        /// There are items before this page. False in an answer to `since` that is no reset.
        pub more: bool,
        /// Oldest first.
        pub items: Vec<ConversationItem>,
        /// The ids of items that the agent has taken back since the cursor.
        pub removed: Vec<String>,
        /// The latest turn.
        pub turn: Option<ConversationTurn>,
        /// What is missing, and why.
        pub note: Option<String>,
    }

    pub struct ConversationTurn {
        /// Null while it runs.
        pub outcome: Option<TurnOutcome>,
        pub detail: Option<String>,
    }

    pub struct ConversationItem {
        pub id: String,
        /// Items sort by this. It places a changed item that is older than the pages that a client holds.
        pub seq: u64,
        pub at_ms: u64,
        pub kind: ConversationItemKind,
        /// For a tool its summary, and for a sub-agent its title.
        pub text: String,
        /// The agent broke the message off.
        pub cut: bool,
        /// It is too long for a reply, so a part is left out.
        pub truncated: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tool: Option<ConversationTool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub subagent: Option<ConversationSubagent>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum ConversationItemKind {
        User,
        Assistant,
        Reasoning,
        Notice,
        Tool,
        Subagent,
    }

    pub struct ConversationTool {
        pub name: String,
        pub summary: String,
        /// JSON text, unless it is truncated.
        pub input: String,
        pub output: String,
        /// Null while it runs.
        pub outcome: Option<TurnOutcome>,
        /// The changes to files that the call asks for.
        pub diffs: Vec<ConversationDiff>,
    }

    /// One passage of a file, before and after. `old` is empty for a file that is written whole.
    pub struct ConversationDiff {
        pub path: String,
        pub old: String,
        pub new: String,
    }

    pub struct ConversationSubagent {
        pub id: String,
        pub title: String,
        /// Null while it runs.
        pub outcome: Option<TurnOutcome>,
    }

    /// Does what a chat offers: prompt, stop, continue, change the model, or edit an earlier message.
    ///
    /// `continue` sends `Continue.`, or the stopped prompt again if the agent took that back. `edit` opens
    /// the agent's own screen for going back, and stores `text` as the draft. A command that is known to open
    /// a screen is refused during a turn. A prompt that the agent put back into its input box is cleared
    /// first, but text that a person typed there fails the send and stays.
    #[serde(deny_unknown_fields)]
    pub struct ConversationSend {
        pub pane: PaneRef,
        pub command: ConversationCommand,
    }

    #[serde(tag = "type", rename_all = "lowercase", deny_unknown_fields)]
    pub enum ConversationCommand {
        /// Also a `/command`. It is queued if the agent is busy, starting or at a dialog.
        Prompt {
            text: String,
            /// Absolute paths of pictures.
            #[serde(default)]
            images: Vec<String>,
            /// A prompt whose key the pane has had lately is not sent again.
            #[serde(skip_serializing_if = "Option::is_none")]
            key: Option<String>,
        },
        /// Ends the running turn, if there is one.
        Stop,
        /// Goes on after a turn that was stopped or failed.
        Continue,
        Model { model: String },
        /// Opens the agent's own screen for going back, and keeps `text` as the draft.
        Edit { item: String, text: String },
    }

    pub struct ConversationSent {
        pub pane: PaneId,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub delivery: Option<Delivery>,
        /// For `agent.reply`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub prompt_id: Option<String>,
        /// The agent has opened a screen of its own, which only its terminal shows.
        pub show_terminal: bool,
    }

    /// Lists the models, commands and skills that a chat with this pane can offer.
    #[serde(deny_unknown_fields)]
    pub struct ConversationOptions {
        pub pane: PaneRef,
    }

    pub struct ConversationChoices {
        pub models: Vec<ConversationModel>,
        pub commands: Vec<SlashCommand>,
        pub can_edit: bool,
    }

    pub struct ConversationModel {
        pub id: String,
        pub name: String,
    }

    pub struct SlashCommand {
        /// Without the slash.
        pub name: String,
        pub description: String,
        pub kind: SlashCommandKind,
        /// Without arguments, it opens a screen of the agent's own.
        pub opens_screen: bool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum SlashCommandKind {
        Command,
        Skill,
    }

    /// Finds files in a pane's folder that are not ignored, the best match first.
    #[serde(deny_unknown_fields)]
    pub struct ConversationFiles {
        pub pane: PaneRef,
        /// Its characters must appear in a path, in order.
        #[serde(default)]
        pub query: String,
    }

    pub struct ConversationFileList {
        /// Relative to the pane's folder.
        pub files: Vec<String>,
        /// The folder holds more files than are searched.
        pub truncated: bool,
    }

    /// Gives a pane's unsent draft, and the prompts that were sent from its chat.
    #[serde(deny_unknown_fields)]
    pub struct ConversationDraft {
        pub pane: PaneRef,
    }

    pub struct ConversationDrafted {
        pub text: String,
        pub images: Vec<String>,
        /// Oldest first.
        pub history: Vec<String>,
    }

    /// Stores a pane's unsent draft.
    #[serde(deny_unknown_fields)]
    pub struct ConversationSetDraft {
        pub pane: PaneRef,
        pub text: String,
        #[serde(default)]
        pub images: Vec<String>,
        /// The text that the caller last knew. If another client has stored other words since, it is `conflict`.
        pub base: Option<String>,
    }
}
