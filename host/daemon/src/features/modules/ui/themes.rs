//! Themes: a colour for each role. They colour the interface, and never what runs in a pane.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hive_config::user_files;
use hive_core::plain;
use hive_protocol::methods::{ThemeRow, Themes};
use serde::Deserialize;

use crate::features::modules::Modules;

pub const DEFAULT: &str = "terminal";
const VERSION: u32 = 1;
/// Limit on modules: theme files. The rest are not loaded.
const MOST_FILES: usize = 100;
const ROLES: [&str; 8] = ["text", "muted", "accent", "border", "selection", "success", "warning", "error"];

/// Id, name, appearance, and the colours in the order of [`ROLES`].
const BUILT_IN: [(&str, &str, &str, &str); 8] = [
    (DEFAULT, "The terminal's colours", "any", ""),
    (
        "catppuccin-mocha",
        "Catppuccin Mocha",
        "dark",
        "cdd6f4 9399b2 cba6f7 585b70 313244 a6e3a1 f9e2af f38ba8",
    ),
    ("gruvbox", "Gruvbox", "dark", "ebdbb2 a89984 fe8019 665c54 3c3836 b8bb26 fabd2f fb4934"),
    ("nord", "Nord", "dark", "d8dee9 81a1c1 88c0d0 4c566a 3b4252 a3be8c ebcb8b bf616a"),
    ("tokyo-night", "Tokyo Night", "dark", "c0caf5 737aa2 7aa2f7 3b4261 292e42 9ece6a e0af68 f7768e"),
    (
        "catppuccin-latte",
        "Catppuccin Latte",
        "light",
        "4c4f69 6c6f85 8839ef acb0be ccd0da 40a02b df8e1d d20f39",
    ),
    ("gruvbox-light", "Gruvbox Light", "light", "3c3836 7c6f64 af3a03 bdae93 ebdbb2 79740e b57614 9d0006"),
    (
        "solarized-light",
        "Solarized Light",
        "light",
        "586e75 839496 268bd2 93a1a1 eee8d5 859900 b58900 dc322f",
    ),
];

/// `ID.toml`, in the folder that `hive theme path` names. `hive theme reload` reads it again. A theme colours
/// the interface, never what runs in a pane, and sets no background.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ThemeFile {
    /// 1.
    version: Option<u32>,
    /// The name that people see.
    name: Option<String>,
    /// The kind of terminal that it is made for, such as `dark` or `light`.
    appearance: Option<String>,
    /// A built-in theme: `terminal`, `catppuccin-mocha`, `gruvbox`, `nord`, `tokyo-night`,
    /// `catppuccin-latte`, `gruvbox-light` or `solarized-light`.
    extends: Option<String>,
    /// Colours such as `#d08770`, for `text`, `muted`, `accent`, `border`, `selection`, `success`, `warning`
    /// and `error`.
    #[serde(default)]
    colors: BTreeMap<String, String>,
}

impl Modules {
    pub fn themes_folder(&self) -> PathBuf {
        self.fleet.places.paths.config.join("themes")
    }

    /// Read afresh. A user's theme replaces the built-in one of its id.
    pub fn themes(&self) -> Themes {
        let (mut themes, mut problems) = (built_in(), Vec::new());
        let mut files = user_files::list(&self.themes_folder()).unwrap_or_else(|error| {
            problems.push(error.to_string());
            Vec::new()
        });
        files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
        if files.len() > MOST_FILES {
            problems.push(format!("only the first {MOST_FILES} theme files are read"));
        }
        for file in files.iter().take(MOST_FILES) {
            match load(file) {
                Ok(theme) => {
                    themes.retain(|other| other.id != theme.id);
                    themes.push(theme);
                }
                Err(why) => problems.push(why),
            }
        }
        let mut active = self.fleet.agents.common().settings().theme.clone().unwrap_or(DEFAULT.to_owned());
        if themes.iter().all(|theme| theme.id != active) {
            problems.push(format!("the settings name the theme {active:?}, which did not load"));
            active = DEFAULT.to_owned();
        }
        themes.iter_mut().for_each(|theme| theme.active = theme.id == active);
        Themes { active, themes, problems }
    }
}

fn built_in() -> Vec<ThemeRow> {
    let row = |(id, name, appearance, colors): (&str, &str, &str, &str)| ThemeRow {
        id: id.to_owned(),
        name: name.to_owned(),
        appearance: appearance.to_owned(),
        source: "builtin".to_owned(),
        active: false,
        colors: ROLES.map(str::to_owned).into_iter().zip(colors.split(' ').filter_map(color)).collect(),
    };
    BUILT_IN.map(row).into()
}

fn load(file: &Path) -> Result<ThemeRow, String> {
    let (theme, _): (ThemeFile, _) = user_files::toml(file)?;
    let refuse = |why: String| format!("{}: {why}", file.display());
    if let Some(found) = theme.version.filter(|found| *found != VERSION) {
        return Err(refuse(format!("it has version {found}, but this hive reads version {VERSION}")));
    }
    let extends = theme.extends.as_deref().unwrap_or(DEFAULT);
    let base = built_in().into_iter().find(|base| base.id == extends);
    let mut base = base.ok_or_else(|| refuse(format!("`extends` names no built-in theme: {extends:?}")))?;
    for (role, text) in theme.colors {
        if !ROLES.contains(&role.as_str()) {
            return Err(refuse(format!("the role {role:?} is none of {}", ROLES.join(", "))));
        }
        let value = text.strip_prefix('#').and_then(color);
        let value =
            value.ok_or_else(|| refuse(format!("`{role}` must be like \"#88c0d0\", not {text:?}")))?;
        base.colors.insert(role, value);
    }
    let appearance = theme.appearance.unwrap_or(base.appearance);
    if !["dark", "light", "any"].contains(&appearance.as_str()) {
        return Err(refuse("`appearance` must be dark, light or any".to_owned()));
    }
    let id = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let name = plain::line(theme.name.as_deref().unwrap_or(&id), 60);
    Ok(ThemeRow { id, name, appearance, source: file.display().to_string(), ..base })
}

fn color(hex: &str) -> Option<[u8; 3]> {
    let is_color = hex.len() == 6 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
    let [_, rgb @ ..] = u32::from_str_radix(hex, 16).ok().filter(|_| is_color)?.to_be_bytes();
    Some(rgb)
}
