use super::WhichWorkspace;

wire! {
    /// Lists the files of a workspace that Git does not ignore, as deep as fits.
    pub struct FilesTree {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    pub struct FileTree {
        pub root: String,
        pub rows: Vec<FileRow>,
        pub truncated: bool,
    }

    pub struct FileRow {
        /// An absolute path.
        pub path: String,
        pub name: String,
        /// 0 in the root.
        pub depth: usize,
        pub dir: bool,
        /// Whether what it holds follows it.
        pub expanded: bool,
    }

    /// Checks that a workspace's files can be listed. Every listing is read afresh.
    pub struct FilesRefresh {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }
}
