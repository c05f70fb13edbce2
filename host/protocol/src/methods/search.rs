use crate::{PaneId, Position};

wire! {
    /// Finds text in the scrollback and on the screen of every pane.
    pub struct Search {
        pub query: String,
        #[serde(default)]
        pub case_sensitive: bool,
    }

    pub struct OutputMatches {
        pub query: String,
        pub total: usize,
        pub shown: usize,
        /// Some pane's output could not be read in full.
        pub partial: bool,
        pub matches: Vec<OutputMatch>,
    }

    pub struct OutputMatch {
        pub pane: PaneId,
        pub workspace: Position,
        pub workspace_name: String,
        /// Lines above the last one that holds text.
        pub line_offset: usize,
        /// The line, or the part of a long one around the match.
        pub text: String,
        /// The characters of `text` before the match.
        pub col: usize,
    }

    /// Says what `search.query` can do.
    pub struct SearchCapabilities {}

    pub struct SearchAbilities {
        pub scopes: Vec<SearchScope>,
        pub kinds: Vec<SearchKind>,
        pub max_query_bytes: usize,
        pub max_results: usize,
        pub all_sessions: bool,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum SearchScope {
        #[default]
        All,
        Navigate,
        Files,
        Output,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum SearchKind {
        Workspace,
        Tab,
        Pane,
        File,
        Output,
    }

    /// Finds workspaces, tabs, panes, files and output, the best match first.
    pub struct SearchQuery {
        pub query: String,
        #[serde(default)]
        pub scope: SearchScope,
        /// From 1 to 200; 50 unless given.
        pub limit: Option<usize>,
        #[serde(default)]
        pub case_sensitive: bool,
        /// Other sessions are not searched, so this makes the result `partial`.
        #[serde(default)]
        pub all_sessions: bool,
    }

    pub struct SearchResults {
        pub query: String,
        pub scope: SearchScope,
        pub total: usize,
        pub shown: usize,
        /// Not everything in the scope was searched.
        pub partial: bool,
        pub matches: Vec<SearchResult>,
    }

    pub struct SearchResult {
        pub id: String,
        pub kind: SearchKind,
        pub label: String,
        pub detail: String,
        pub score: u32,
        pub target: SearchTarget,
    }

    #[derive(Default)]
    pub struct SearchTarget {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub workspace_id: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tab_id: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pane: Option<PaneId>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub path: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub line_offset: Option<usize>,
    }

    /// Focuses what a match names; for a file, its workspace.
    pub struct SearchActivate {
        pub kind: SearchKind,
        pub target: SearchTarget,
    }
}
