use crate::{PaneId, PaneRef};

wire! {
    /// Lists the permissions and questions that wait for an answer.
    ///
    /// `tool` and `input` come from the hook, or from the unfinished call in the journal that the dialog
    /// quotes. `text` holds the whole command, unless `cut` is true. A dialog whose choices the rules cannot
    /// read has `answerable: false`. After a restart of the daemon, open requests have new ids.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct ApprovalList {
        /// Without it, every pane's.
        pub pane: Option<PaneRef>,
    }

    pub struct ApprovalRequests {
        pub requests: Vec<ApprovalRequest>,
    }

    pub struct ApprovalRequest {
        pub id: String,
        pub pane: PaneId,
        pub kind: ApprovalKind,
        /// The agent's own name for the tool, where it is known.
        pub tool: Option<String>,
        pub text: String,
        /// `text` may lack a part of what would be allowed. Send the person to the terminal.
        #[serde(default)]
        pub cut: bool,
        /// The tool's input. Null where it is not known or is over 16 KiB.
        pub input: serde_json::Value,
        pub choices: Vec<ApprovalChoice>,
        /// Several choices may be given.
        pub multiple: bool,
        /// Several questions that are asked at once. The answer's `choices` then has the words for each, in order.
        #[serde(default)]
        pub parts: Vec<ApprovalPart>,
        /// Words may be given in place of a choice.
        pub free_text: bool,
        /// False if only a person at the terminal can answer.
        pub answerable: bool,
        /// What `always` would cover. Null where nothing would be remembered.
        pub always: Option<ApprovalCover>,
        /// Starts of the command that `always` could cover instead, shortest first.
        #[serde(default)]
        pub prefixes: Vec<String>,
        pub asked_ms: u64,
    }

    /// The later requests that a standing answer is for.
    #[derive(Eq)]
    pub struct ApprovalCover {
        pub kind: ApprovalCoverKind,
        /// The command, the prefix, the folder, a summary of the input, or the tool's name.
        pub value: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum ApprovalCoverKind {
        /// That very command.
        Command,
        /// Single commands that start with these words.
        Prefix,
        /// Files beneath the folder, less those that would run later.
        Folder,
        /// The same tool with the same input.
        Input,
        /// Every request of the tool. Only `never` covers this much.
        Tool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum ApprovalKind {
        Permission,
        Question,
    }

    pub struct ApprovalChoice {
        pub id: String,
        pub label: String,
        pub description: Option<String>,
    }

    pub struct ApprovalPart {
        pub text: String,
        pub choices: Vec<ApprovalChoice>,
        /// Several labels may be given, with commas between them.
        pub multiple: bool,
    }

    /// `always` also allows the pane's later requests that it covers. `never` also denies those of the same tool.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum ApprovalDecision {
        Allow,
        Deny,
        Always,
        Never,
    }

    /// Answers a request with exactly one of `decision`, `choices` and `text`. The agent that asks, and
    /// whatever it started, is refused.
    ///
    /// A hook that can take the answer is kept open for it. Otherwise hive presses the dialog's keys, and
    /// checks before each that the screen still shows that dialog. It follows the pointer wherever a person
    /// left it, and refuses if the choice is marked only by colour and someone has pressed keys. `allow`
    /// picks the narrowest yes, and is refused if every yes widens later permissions. `deny` presses the
    /// manifest's keys, and a reason follows as a prompt.
    ///
    /// A standing prefix covers no command with a line break, a leading assignment, or any of `` ; & | < > (
    /// ) { } $ ` \ ! # ``, quoted or not. A folder covers a path only if it stays inside with `..` and links
    /// resolved. It leaves out what could be run or obeyed later: names that start with a dot, files named
    /// like Git's hooks or under any manifest's `dialog.guarded`, folders on the agent's `PATH`, the agents'
    /// homes, hive's folders, and files with a second hard link. A standing allow presses keys only if the
    /// dialog itself shows what it covers.
    ///
    /// Where `always` can cover nothing it allows once, with `remembered: false` and a `note`. Where the tool
    /// is not known, `always` and `never` are refused.
    ///
    /// The kernel says who calls. Refused are the agent's descendants, a later process that has its terminal
    /// or its pane's variables, and anything in a pane that it opened. A token changes none of that, must
    /// have the scope `admin`, and must not be limited to some panes.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct ApprovalAnswer {
        pub id: String,
        pub decision: Option<ApprovalDecision>,
        /// The ids of choices, or their labels.
        #[serde(default)]
        pub choices: Vec<String>,
        pub text: Option<String>,
        /// For the log. With a denial, the agent is told it too.
        pub reason: Option<String>,
        /// With `always`: the first words of the command, to cover every single command that starts so.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub prefix: Option<String>,
        /// For the log: the paired device on whose behalf the caller answers.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub device: Option<String>,
    }

    /// Lists the answers that stand for later requests.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct ApprovalStanding {
        /// Without it, every pane's.
        pub pane: Option<PaneRef>,
    }

    pub struct StandingAnswers {
        pub answers: Vec<StandingAnswer>,
    }

    pub struct StandingAnswer {
        pub id: String,
        pub pane: PaneId,
        pub agent: String,
        pub tool: String,
        /// `always` or `never`.
        pub decision: ApprovalDecision,
        pub covers: ApprovalCover,
    }

    /// Withdraws a standing answer, so that the requests which it covered are asked again. The pane's agent,
    /// and whatever it started, is refused.
    #[serde(deny_unknown_fields)]
    pub struct ApprovalWithdraw {
        pub id: String,
    }

    /// Lists how the latest requests ended, oldest first.
    ///
    /// `closed` means that it was answered in the terminal, or withdrawn. Entries outlast their pane.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct ApprovalLog {
        /// A closed pane is named by its id.
        pub pane: Option<PaneRef>,
        /// 100 by default, and 1000 at most.
        pub limit: Option<usize>,
    }

    pub struct ApprovalRecords {
        pub decisions: Vec<ApprovalRecord>,
    }

    pub struct ApprovalRecord {
        pub id: String,
        pub pane: PaneId,
        pub tool: Option<String>,
        /// The start of what was asked.
        pub text: String,
        pub outcome: ApprovalOutcome,
        /// The choices, the words or the reason.
        pub detail: Option<String>,
        /// The decision stands for later requests.
        pub remembered: bool,
        /// `pane 3`, `token ID`, `process 4711` or `rule`, after `device NAME (ID) through` if one answered.
        pub by: Option<String>,
        /// How the answer reached the agent, such as `hook` or `keys`.
        pub via: Option<String>,
        pub at_ms: u64,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum ApprovalOutcome {
        Allow,
        Deny,
        Answer,
        /// It was answered in the terminal, or the agent withdrew it.
        Closed,
    }
}

impl std::fmt::Display for ApprovalCover {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lead = match self.kind {
            ApprovalCoverKind::Command => "the command",
            ApprovalCoverKind::Prefix => "commands that start with",
            ApprovalCoverKind::Folder => "files in",
            ApprovalCoverKind::Input => "the same input:",
            ApprovalCoverKind::Tool => "every request of",
        };
        write!(formatter, "{lead} {}", self.value)
    }
}

impl ApprovalOutcome {
    pub fn as_str(self) -> &'static str {
        match self {
            ApprovalOutcome::Allow => "allow",
            ApprovalOutcome::Deny => "deny",
            ApprovalOutcome::Answer => "answer",
            ApprovalOutcome::Closed => "closed",
        }
    }
}

impl ApprovalRequest {
    /// Those that it can be answered with.
    pub fn decisions(&self) -> impl Iterator<Item = ApprovalDecision> {
        let is_permission = self.kind == ApprovalKind::Permission;
        let offers = [
            (is_permission, ApprovalDecision::Allow),
            (true, ApprovalDecision::Deny),
            (self.always.is_some(), ApprovalDecision::Always),
            (is_permission && self.tool.is_some(), ApprovalDecision::Never),
        ];
        offers.into_iter().filter_map(|(is_offered, decision)| is_offered.then_some(decision))
    }
}

impl ApprovalDecision {
    pub fn as_str(self) -> &'static str {
        match self {
            ApprovalDecision::Allow => "allow",
            ApprovalDecision::Deny => "deny",
            ApprovalDecision::Always => "always",
            ApprovalDecision::Never => "never",
        }
    }
}
