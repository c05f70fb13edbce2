//! What clients with a screen show around the panes.

use super::{AgentStatus, ThemeRow};

wire! {
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum Side {
        #[default]
        #[serde(alias = "sidebar.left")]
        Left,
        #[serde(alias = "sidebar.right")]
        Right,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum Tone {
        #[default]
        #[serde(alias = "info")]
        Normal,
        Muted,
        Accent,
        Success,
        Warning,
        Error,
    }

    /// Gives all that a client draws around the panes. The event `ui.changed` says when to ask again.
    pub struct UiState {}

    #[derive(Default)]
    pub struct Surroundings {
        pub left: Sidebar,
        pub right: Sidebar,
        pub widgets: Vec<BarWidget>,
        pub docks: Vec<Dock>,
        pub notifications: Vec<Banner>,
        /// Null for the terminal's own colours.
        pub theme: Option<ThemeRow>,
    }

    /// Shows, hides or resizes a sidebar in every client. The left one holds the agents.
    pub struct UiSidebar {
        #[serde(default)]
        pub side: Side,
        /// 16 to 80 columns.
        pub width: Option<u16>,
        pub visible: Option<bool>,
    }

    /// What is null is left to each client.
    #[derive(Copy, Default)]
    pub struct Sidebar {
        pub width: Option<u16>,
        pub visible: Option<bool>,
    }

    /// Shows a line for a moment. It is cut at 120 characters.
    pub struct UiToast {
        pub text: String,
    }

    /// Replaces the rows of a list in a sidebar. An empty list removes it.
    pub struct UiDockPush {
        pub id: String,
        /// The module whose actions the rows name; by default the one that declares the dock.
        pub owner: Option<String>,
        pub title: Option<String>,
        pub placement: Option<DockSide>,
        pub rows: Vec<DockRow>,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum DockSide {
        #[default]
        #[serde(alias = "sidebar.left")]
        Left,
        #[serde(alias = "sidebar.right")]
        Right,
        Off,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct DockRow {
        pub text: String,
        pub dot: Option<AgentStatus>,
        pub tone: Option<Tone>,
        /// Drawn in place of `text`.
        pub spans: Vec<DockSpan>,
        pub action: Option<String>,
        pub value: Option<String>,
        pub menu: Vec<DockMenuItem>,
    }

    pub struct DockSpan {
        pub text: String,
        pub tone: Option<Tone>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct DockMenuItem {
        pub title: String,
        /// Empty for a divider.
        pub action: String,
        pub value: Option<String>,
        pub destructive: bool,
    }

    /// Lists the docks that were pushed or that a module declares.
    pub struct UiDockList {}

    pub struct Docks {
        pub docks: Vec<Dock>,
    }

    pub struct Dock {
        pub id: String,
        pub owner: Option<String>,
        pub title: String,
        pub side: DockSide,
        pub rows: Vec<DockRow>,
    }

    /// Moves a dock to a sidebar, or hides it. The choice is kept.
    pub struct UiDockMove {
        pub id: String,
        #[serde(alias = "placement")]
        pub side: DockSide,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "kebab-case")]
    pub enum BarRegion {
        #[serde(alias = "top")]
        TopRight,
        #[default]
        #[serde(alias = "bottom")]
        BottomRight,
        Off,
    }

    pub struct Segment {
        #[serde(flatten)]
        pub shape: SegmentShape,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tone: Option<Tone>,
        /// An action of the widget's module, run on a click.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub action: Option<String>,
        /// The fill of a `progress`; otherwise what the action is given.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub value: Option<SegmentValue>,
    }

    #[serde(tag = "type", rename_all = "lowercase")]
    pub enum SegmentShape {
        Text { text: String },
        Symbol { symbol: String },
        State { state: String, label: Option<String> },
        Badge { text: String },
        Progress { total: u64, width: Option<u16> },
        Spacer { width: Option<u16> },
        Separator,
    }

    #[serde(untagged)]
    pub enum SegmentValue {
        Fill(u64),
        Text(String),
    }

    /// Replaces the content of a bar widget that an enabled module declares.
    ///
    /// What is pushed lives in the daemon's memory, so a module pushes it again at startup. Where room is
    /// short, the lowest priority turns compact first, and is then counted as `+1`.
    pub struct UiBarPush {
        /// Needed unless `id` is `MODULE:WIDGET`, or only one module has it.
        pub owner: Option<String>,
        pub id: String,
        pub region: Option<BarRegion>,
        pub content: Vec<Segment>,
        /// Drawn where `content` does not fit.
        pub compact_content: Option<Vec<Segment>>,
        /// The lowest gives way first.
        pub priority: Option<u8>,
    }

    pub struct BarPushed {
        pub changed: bool,
        pub key: String,
    }

    /// Lists the declared bar widgets, with their content.
    pub struct UiBarList {}

    pub struct BarWidgets {
        pub widgets: Vec<BarWidget>,
    }

    pub struct BarWidget {
        pub key: String,
        pub owner: String,
        pub id: String,
        pub title: String,
        pub region: BarRegion,
        pub priority: u8,
        pub content: Vec<Segment>,
        pub compact_content: Vec<Segment>,
    }

    /// Moves a bar widget, or hides it. The choice is kept.
    pub struct UiBarMove {
        pub owner: Option<String>,
        pub id: String,
        pub region: BarRegion,
    }

    pub struct BarMoved {
        pub key: String,
        pub region: BarRegion,
    }

    /// Clears a bar widget's content.
    pub struct UiBarRemove {
        pub owner: Option<String>,
        pub id: String,
    }

    pub struct BarRemoved {
        pub removed: bool,
    }

    /// Shows a message for a while. The oldest of 32 gives way.
    pub struct UiNotificationPush {
        pub owner: Option<String>,
        pub text: String,
        pub level: Option<Tone>,
        /// 4000 unless given; kept between 500 and 60000.
        pub ttl_ms: Option<u64>,
        pub action: Option<String>,
        pub value: Option<String>,
        /// It replaces its owner's message of the same key.
        pub dedupe_key: Option<String>,
    }

    pub struct Banner {
        pub owner: Option<String>,
        pub text: String,
        pub level: Tone,
        /// In Unix milliseconds.
        pub expires_ms: u64,
        pub action: Option<String>,
        pub value: Option<String>,
        pub dedupe_key: Option<String>,
    }

    /// Removes the messages of an owner, of a key, or all.
    pub struct UiNotificationClear {
        pub owner: Option<String>,
        pub dedupe_key: Option<String>,
    }

    pub struct BannersRemoved {
        pub removed: usize,
    }
}

impl Segment {
    /// What it looks like, less its colours.
    pub fn text(&self) -> String {
        match &self.shape {
            SegmentShape::Text { text } | SegmentShape::Symbol { symbol: text } => text.clone(),
            SegmentShape::Badge { text } => format!("[{text}]"),
            SegmentShape::State { state, label } => {
                let shape = match state.as_str() {
                    "blocked" => "▲",
                    "done" => "✓",
                    "working" => "●",
                    _ => "○",
                };
                label.as_ref().map_or(shape.to_owned(), |label| format!("{shape} {label}"))
            }
            SegmentShape::Progress { total, width } => {
                let width = usize::from(width.unwrap_or(8));
                let fill = if let Some(SegmentValue::Fill(fill)) = self.value { fill.min(*total) } else { 0 };
                let filled = (u128::from(fill) * width as u128 / u128::from(*total).max(1)) as usize;
                "█".repeat(filled) + &"░".repeat(width - filled)
            }
            SegmentShape::Spacer { width } => " ".repeat(width.unwrap_or(1).into()),
            SegmentShape::Separator => "·".to_owned(),
        }
    }
}
