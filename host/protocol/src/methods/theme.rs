use std::collections::BTreeMap;

wire! {
    /// Lists the built-in themes and the user's.
    pub struct ThemeList {}

    /// Reads the user's theme files again, and has every client follow.
    pub struct ThemeReload {}

    pub struct Themes {
        pub active: String,
        pub themes: Vec<ThemeRow>,
        /// Each file that did not load, with the reason.
        pub problems: Vec<String>,
    }

    pub struct ThemeRow {
        pub id: String,
        pub name: String,
        /// The kind of terminal background that it is made for: `dark`, `light` or `any`.
        pub appearance: String,
        /// `builtin`, or the path of its file.
        pub source: String,
        pub active: bool,
        /// Red, green and blue by role. A role that is missing has the terminal's own colour.
        pub colors: BTreeMap<String, [u8; 3]>,
    }

    /// Gives the folder of the user's theme files.
    pub struct ThemePath {}

    pub struct ThemeFolder {
        pub path: String,
    }

    /// Chooses the theme of every client, and keeps it in the settings.
    pub struct ThemeUse {
        pub id: String,
    }

    pub struct ThemeSelected {
        pub id: String,
    }
}
