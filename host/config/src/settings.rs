//! The user's settings: one TOML file, which people and hive both edit.
//!
//! To add a setting, add a field to [`Settings`]. An edit writes only the values that changed, so
//! comments, layout and keys that this release does not know all survive.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

use crate::files::{self, ConfigLock, FileError};
use crate::text::{MAX_BYTES, Mistake, decode};
use crate::toml_changes::apply;
use crate::{LastGood, LinkedModule, NotifyVia, Paths, Seconds, Span};

const VERSION: i64 = 1;

/// The values of launch options, by their ids.
type Choices = BTreeMap<String, String>;

/// `settings.toml`, in hive's config folder. It may have `version = 1`. `hive config get` and `hive config
/// set` read and write it with no daemon, and keep its comments. In their keys a dot leads into a table; a
/// list is written as JSON, and `null` removes a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Settings {
    /// The agent to start when none is named. Without it, the first of `hive agents list` that is on `PATH`.
    pub default_agent: Option<String>,
    /// Agents that are switched off: they are recognised, but not started.
    pub disabled: Vec<String>,
    /// Agents that the user removed, and that are never added by themselves.
    pub declined: Vec<String>,
    /// Whether panes come back after a reboot. If false, they stay ended until they are restarted.
    pub restore: Option<bool>,
    /// For how long an agent that nobody watches rests before it is put to sleep. None ever is without this.
    pub sleep_after: Option<Span>,
    /// Whether a catalog's agent is added when its program is found. It is unless this is false.
    pub auto_add: Option<bool>,
    /// For how long a catalog's server may stay silent. `20s` by default; a bare number is seconds.
    pub catalog_timeout: Option<Seconds>,
    /// A second socket, which demands a token: an absolute path, or true for a folder beside the first. It is
    /// read when the daemon starts.
    pub token_socket: Option<TokenSocket>,
    /// A shell command that prepares a worktree for its first agent. It has `HIVE_WORKTREE_BRANCH` and
    /// `HIVE_MAIN_WORKTREE`, and runs until a setup has succeeded there.
    pub worktree_setup: Option<String>,
    /// For how many days a turn can be shown and undone. 14 by default.
    pub checkpoint_days: Option<u32>,
    /// How the terminal interface passes a notification on. `auto` by default, or `off` with a
    /// `notify-command`. Inside tmux a sequence needs `allow-passthrough on`.
    pub notify: Option<NotifyVia>,
    /// A program and its arguments, run for each notification without a shell, in the home folder. Nothing
    /// that an agent wrote enters its arguments. It has `HIVE_NOTIFY_KIND` (`blocked`, or `done`, which a
    /// failed turn is too), `HIVE_NOTIFY_CAUSE`, `HIVE_NOTIFY_TITLE`, `HIVE_NOTIFY_BODY`, `HIVE_NOTIFY_PANE`,
    /// `HIVE_NOTIFY_NAME`, `HIVE_NOTIFY_AGENT`, `HIVE_NOTIFY_CWD`, `HIVE_NOTIFY_WORKSPACE`,
    /// `HIVE_NOTIFY_BRANCH`, `HIVE_BIN_PATH` and `HIVE_SOCKET_PATH`.
    pub notify_command: Vec<String>,
    /// Origins that Web Push may go to although they are not public or not `https`.
    pub push_endpoints: Vec<String>,
    /// The id of the interface's colours, from `hive theme list`. `terminal`, the terminal's own, by default.
    /// `NO_COLOR` outranks it.
    pub theme: Option<String>,
    /// Linked modules, by id.
    pub modules: BTreeMap<String, LinkedModule>,
    /// Whether agents are told of hive and of the panes around them. They are unless this is false.
    pub workspace_context: Option<bool>,
    /// Stored choices of launch options, by agent id, as in `options.ID.model = "small"`. A launch's flags
    /// and its profile come first.
    pub options: BTreeMap<String, Choices>,
    /// The view in which the page opens an agent's panes, by agent id. The chat by default, where there is
    /// one.
    pub open_in: BTreeMap<String, OpenIn>,
    /// Profiles, by the name that `--profile` takes.
    pub profiles: BTreeMap<String, Profile>,
    /// The interface's `prefix`, and the keys that follow it by the names of their actions, as in `zoom = "z
    /// f11"`. An empty text unbinds one.
    pub keys: BTreeMap<String, String>,
    /// Keys that need no prefix, by the names of their actions. Each has Ctrl or Alt, or is a function key.
    pub direct_keys: BTreeMap<String, String>,
    /// Other machines, by the name that `--host` takes.
    pub hosts: BTreeMap<String, RemoteHost>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OpenIn {
    Terminal,
    #[default]
    Chat,
}

/// How to reach hive on another machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemoteHost {
    /// What ssh is given in place of the host's name.
    pub ssh: Option<String>,
    /// Where hive is on that machine.
    pub program: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected true, false or an absolute path")]
pub enum TokenSocket {
    Enabled(bool),
    At(PathBuf),
}

/// A named way to launch one agent, such as under a second account.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// The agent's id.
    pub agent: String,
    /// Runs in place of the agent's `bin`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    /// Added to its arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// Variables that it gets.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// Choices of its launch options.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub options: Choices,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum SettingsError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Invalid(#[from] Mistake),
    #[error("{}: has version {found}, but this hive reads version {VERSION}", file.display())]
    Version { file: PathBuf, found: String },
}

impl Settings {
    /// A missing file gives the defaults.
    pub fn load(paths: &Paths) -> Result<Settings, SettingsError> {
        Ok(read(&paths.settings())?.settings)
    }

    /// As [`Settings::load`], and keeps a copy for [`Settings::recall`].
    pub fn load_and_keep(paths: &Paths) -> Result<Settings, SettingsError> {
        let Stored { settings, bytes, .. } = read(&paths.settings())?;
        match paths.settings().exists() {
            true => keep(paths, &bytes),
            false => LastGood::of(paths, &paths.config).prune(&paths.config),
        }
        Ok(settings)
    }

    /// The settings as they were when they last loaded, or as hive last wrote them.
    pub fn recall(paths: &Paths) -> Option<Settings> {
        let copy = LastGood::of(paths, &paths.config).path(files::name_of(&paths.settings()));
        read(&copy).ok().filter(|_| copy.exists()).map(|stored| stored.settings)
    }

    /// Changes the file under a lock. One that cannot be read is left as it is.
    pub fn update(paths: &Paths, change: impl FnOnce(&mut Settings)) -> Result<Settings, SettingsError> {
        Settings::edit(paths, &ConfigLock::take(paths)?, change)
    }

    pub fn set_disabled(&mut self, id: &str, disabled: bool) {
        set_member(&mut self.disabled, id, disabled);
    }

    pub fn declines(&self, id: &str) -> bool {
        self.declined.iter().any(|declined| declined.eq_ignore_ascii_case(id))
    }

    pub fn decline(&mut self, id: &str) {
        set_member(&mut self.declined, id, true);
    }

    /// As [`Settings::update`], for whoever holds the lock already.
    pub fn edit(
        paths: &Paths,
        _lock: &ConfigLock,
        change: impl FnOnce(&mut Settings),
    ) -> Result<Settings, SettingsError> {
        let file = paths.settings();
        let Stored { settings: before, mut document, bytes } = read(&file)?;
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            let as_toml = |settings| {
                toml_edit::ser::to_document(settings)
                    .map_err(|error| FileError::refused(&file, error.to_string()))
            };
            document.entry("version").or_insert(toml_edit::value(VERSION));
            apply(document.as_table_mut(), as_toml(&before)?.as_table(), as_toml(&after)?.as_table());
            let text = document.to_string();
            let uses_crlf = bytes.windows(2).any(|pair| pair == b"\r\n");
            let text = if uses_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text };
            files::replace(&file, text.as_bytes())?;
            keep(paths, text.as_bytes());
        }
        Ok(after)
    }
}

fn set_member(ids: &mut Vec<String>, id: &str, is_member: bool) {
    if !is_member {
        ids.retain(|known| !known.eq_ignore_ascii_case(id));
    } else if !ids.iter().any(|known| known.eq_ignore_ascii_case(id)) {
        ids.push(id.to_owned());
    }
}

struct Stored {
    settings: Settings,
    document: DocumentMut,
    bytes: Vec<u8>,
}

fn keep(paths: &Paths, bytes: &[u8]) {
    let file = paths.settings();
    LastGood::of(paths, &paths.config).keep(files::name_of(&file), &file, bytes);
}

fn read(file: &Path) -> Result<Stored, SettingsError> {
    let bytes = files::optional(files::read(file, MAX_BYTES))?.unwrap_or_default();
    let text = decode(&bytes, file)?;
    let invalid = |message: &str, span| Mistake::new(file, &text, span, message);
    let document: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| invalid(error.message(), error.span()))?;
    if let Some(found) = document.get("version").filter(|version| version.as_integer() != Some(VERSION)) {
        return Err(SettingsError::Version {
            file: file.to_owned(),
            found: found.to_string().trim().to_owned(),
        });
    }
    let settings = toml_edit::de::from_str(&text).map_err(|error| invalid(error.message(), error.span()))?;
    Ok(Stored { settings, document, bytes })
}
