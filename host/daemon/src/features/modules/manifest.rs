//! What a module's folder declares.

use std::collections::HashSet;
use std::path::Path;

use hive_config::user_files;
use hive_core::plain;
use hive_protocol::methods::{BarRegion, DockSide, ModulePlacement};
use serde::Deserialize;

use super::settings::Setting;

const FILES: [&str; 2] = ["hive-module.toml", "luvus-module.toml"];
const CONTEXTS: [&str; 5] = ["pane", "workspace", "node", "agent", "tab"];
/// Limit on modules: widgets, or docks, in a module's manifest. More are refused.
const MOST_WIDGETS: usize = 16;
/// Limit on modules: actions, panes or settings in a module's manifest. More are refused.
const MOST_ENTRIES: usize = 128;
const LONGEST_ID: usize = 120;
const LONGEST_TEXT: usize = 256;

/// `hive-module.toml`, or `luvus-module.toml`, in a module's folder. It is read again at each `module`
/// command.
#[derive(Clone, Default, PartialEq, Deserialize)]
pub struct Manifest {
    /// Of `a-z`, `0-9`, `:`, `_`, `-` and inner dots.
    pub id: String,
    /// The name that people see.
    pub name: String,
    /// Its own version.
    pub version: String,
    /// What it is for.
    #[serde(default)]
    pub description: String,
    /// It speaks of another program's releases, so it is read and not compared.
    min_luvus_version: Option<String>,
    /// Where it runs, of `linux` and `macos`. Anywhere without this.
    platforms: Option<Vec<String>>,
    /// Commands for the palette and for clicks, each with `id`, `title` and `command`.
    #[serde(default)]
    pub actions: Vec<Entry>,
    /// Programs that run in a pane, each with `id`, `title`, `command` and `placement`.
    #[serde(default)]
    pub panes: Vec<Entry>,
    /// Commands that run when the daemon starts, and when the module is linked or enabled.
    #[serde(default)]
    pub startup: Vec<Entry>,
    /// Commands that run `on` an event.
    #[serde(default)]
    pub events: Vec<Entry>,
    /// Widgets that it may push.
    #[serde(default)]
    pub bars: Vec<Bar>,
    /// Lists that it shows in a sidebar.
    #[serde(default)]
    pub docks: Vec<DeclaredDock>,
    /// What `hive module settings` stores for it.
    #[serde(default)]
    pub settings: Vec<Setting>,
    #[serde(skip)]
    pub ignored_keys: Vec<String>,
}

/// A command, with the fields of every kind of command.
///
/// It gets these variables, each with the prefix `HIVE_` and again with `LUVUS_`. To call back: `BIN_PATH`,
/// `SOCKET_PATH`. Of the module: `MODULE_ID`, `MODULE_VERSION`, `MODULE_ROOT`, `MODULE_CONFIG_DIR`,
/// `MODULE_STATE_DIR`, `MODULE_SETTINGS_JSON`, and `SETTING_KEY` for each setting. Of the event's pane, or
/// else the focused one: `WORKSPACE_ID`, `WORKSPACE_CWD`, `TAB_INDEX`, `PANE_ID`, `PANE_CWD`, `PANE_AGENT`,
/// `PANE_STATUS`, `MODULE_CONTEXT_JSON`. Why it runs: `MODULE_ACTION_ID`, `MODULE_ENTRYPOINT_ID`,
/// `MODULE_EVENT`, `MODULE_EVENT_JSON`. What was clicked: `MODULE_BAR_ID`, `MODULE_BAR_SEGMENT`,
/// `MODULE_BAR_VALUE`, `MODULE_DOCK_ID`, `MODULE_ROW_INDEX`, `MODULE_ROW_TEXT`, `MODULE_ROW_VALUE`.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// Its name within the module, without dots.
    pub id: String,
    /// The name that people see.
    pub title: String,
    /// A program and its arguments, run in the module's folder without a shell or a time limit.
    pub command: Vec<String>,
    /// Checked, but it adds no menu.
    pub contexts: Vec<String>,
    /// For a pane: `split`, `tab`, or `overlay` for a zoomed split.
    pub placement: ModulePlacement,
    /// For an event: any but `ui.*` and `terminal.output_ready`.
    pub on: String,
    /// As the module's.
    platforms: Option<Vec<String>>,
}

/// A widget beside the tabs or in the bottom line.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Bar {
    /// What `hive ui bar push` calls it.
    pub id: String,
    /// The name that people see.
    pub title: String,
    /// `top-right`, `bottom-right` or `off`.
    #[serde(default)]
    pub region: BarRegion,
    /// From 0 to 255, and 50 by default. The lowest gives way first.
    pub priority: Option<u8>,
}

/// A list in a sidebar.
#[derive(Clone, PartialEq, Deserialize)]
pub struct DeclaredDock {
    /// What `hive ui dock push` calls it.
    pub id: String,
    /// The name that people see.
    pub title: String,
    /// `left` or `right`.
    #[serde(default)]
    pub placement: DockSide,
}

impl Manifest {
    /// Without the commands that are for other systems.
    pub fn load(folder: &Path) -> Result<Manifest, String> {
        let file = FILES.iter().map(|name| folder.join(name)).find(|file| file.exists());
        let file = file.ok_or_else(|| format!("{} has no {}", folder.display(), FILES.join(" or ")))?;
        let (mut manifest, ignored_keys): (Manifest, _) = user_files::toml(&file)?;
        manifest.check().map_err(|why| format!("{}: {why}", file.display()))?;
        manifest.ignored_keys = ignored_keys;
        for entries in
            [&mut manifest.actions, &mut manifest.panes, &mut manifest.startup, &mut manifest.events]
        {
            entries.retain(|entry| suits_this_system(entry.platforms.as_ref()));
        }
        Ok(manifest)
    }

    pub fn suits_this_system(&self) -> bool {
        suits_this_system(self.platforms.as_ref())
    }

    fn check(&self) -> Result<(), String> {
        check_module_id(&self.id)?;
        if self.name.trim().is_empty() {
            return Err("`name` is empty".to_owned());
        }
        check_ids("actions", self.actions.iter().map(|it| &it.id), MOST_ENTRIES)?;
        check_ids("panes", self.panes.iter().map(|it| &it.id), MOST_ENTRIES)?;
        check_ids("bars", self.bars.iter().map(|it| &it.id), MOST_WIDGETS)?;
        check_ids("docks", self.docks.iter().map(|it| &it.id), MOST_WIDGETS)?;
        check_ids("settings", self.settings.iter().map(|it| &it.key), MOST_ENTRIES)?;
        self.settings.iter().try_for_each(Setting::check)?;
        let entries = || [&self.actions, &self.panes, &self.startup, &self.events].into_iter().flatten();
        if entries().any(|entry| entry.command.first().is_none_or(String::is_empty)) {
            return Err(
                "each `command` must be a program and its arguments, such as [\"sh\", \"run.sh\"]".into()
            );
        }
        if entries().map(|entry| &entry.platforms).chain([&self.platforms]).flatten().any(Vec::is_empty) {
            return Err("`platforms` is empty; leave it out for all systems".to_owned());
        }
        if let Some(context) =
            entries().flat_map(|it| &it.contexts).find(|it| !CONTEXTS.contains(&it.as_str()))
        {
            return Err(format!("the context {context:?} is none of {}", CONTEXTS.join(", ")));
        }
        // A command that shows something would set itself off again.
        let is_barred = |on: &str| on.is_empty() || on.starts_with("ui.") || on == "terminal.output_ready";
        if let Some(entry) = self.events.iter().find(|entry| is_barred(&entry.on)) {
            return Err(format!("no command can run `on = {:?}`", entry.on));
        }
        let titles = entries().map(|it| &it.title);
        let titles =
            titles.chain(self.bars.iter().map(|it| &it.title)).chain(self.docks.iter().map(|it| &it.title));
        let is_unfit = |text: &&String| text.len() > LONGEST_TEXT || text.contains(plain::steers);
        match titles.chain([&self.name, &self.version]).find(is_unfit) {
            Some(text) => {
                Err(format!("{:?} is not one line of at most {LONGEST_TEXT} bytes", plain::line(text, 40)))
            }
            None => Ok(()),
        }
    }
}

fn suits_this_system(platforms: Option<&Vec<String>>) -> bool {
    platforms.is_none_or(|platforms| platforms.iter().any(|it| it == std::env::consts::OS))
}

/// It names the module's folders too.
pub fn check_module_id(id: &str) -> Result<(), String> {
    match id.len() <= LONGEST_ID && id.split('.').all(is_local_id) {
        true => Ok(()),
        false => {
            Err(format!("the id {id:?} is not 1 to {LONGEST_ID} of a-z, 0-9, `:`, `_`, `-` and inner dots"))
        }
    }
}

fn is_local_id(id: &str) -> bool {
    (1..=LONGEST_ID).contains(&id.len())
        && id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b':' | b'_' | b'-'))
}

fn check_ids<'a>(table: &str, ids: impl Iterator<Item = &'a String>, most: usize) -> Result<(), String> {
    let mut seen = HashSet::new();
    for id in ids {
        if !is_local_id(id) {
            return Err(format!(
                "{id:?} in `{table}` is not 1 to {LONGEST_ID} of a-z, 0-9, `:`, `_` and `-`"
            ));
        }
        if !seen.insert(id) {
            return Err(format!("{id:?} is twice in `{table}`"));
        }
    }
    if seen.len() > most { Err(format!("a module has {most} `{table}` at most")) } else { Ok(()) }
}
