//! Modules: folders whose manifest names commands to run.

use serde_json::Value;

use crate::{PaneId, PaneRef};

wire! {
    /// Lists the linked modules.
    pub struct ModuleList {}

    pub struct Modules {
        pub modules: Vec<ModuleRow>,
    }

    pub struct ModuleRow {
        pub id: String,
        pub name: String,
        pub version: String,
        pub description: String,
        pub enabled: bool,
        /// It is enabled, and its manifest has loaded and suits this system.
        pub runnable: bool,
        pub root: String,
        /// Always `local`.
        pub source: String,
        pub actions: Vec<ModuleItem>,
        pub panes: Vec<ModuleItem>,
        pub bars: Vec<ModuleItem>,
        pub docks: Vec<ModuleItem>,
        pub events: Vec<String>,
        /// Why it cannot run, or what of its manifest does nothing.
        pub warning: Option<String>,
    }

    pub struct ModuleItem {
        pub id: String,
        pub title: String,
    }

    /// Describes one module.
    pub struct ModuleInfo {
        pub id: String,
    }

    /// Adds the module in a folder, and runs its startup commands. The folder is used where it is.
    pub struct ModuleLink {
        /// An absolute path.
        pub path: String,
        #[serde(default)]
        pub disabled: bool,
    }

    pub struct ModuleLinked {
        pub id: String,
    }

    /// Forgets a module. Its folder, settings and state stay.
    pub struct ModuleUnlink {
        pub id: String,
    }

    /// Forgets a module and deletes its state folder. Its own folder and its settings stay.
    pub struct ModuleUninstall {
        pub id: String,
    }

    /// Switches a module on, and runs its startup commands.
    pub struct ModuleEnable {
        pub id: String,
    }

    /// Switches a module off, ends its commands and removes what it shows.
    pub struct ModuleDisable {
        pub id: String,
    }

    /// Lists the actions of the modules that can run.
    pub struct ModuleActionList {}

    pub struct ModuleActions {
        pub actions: Vec<ModuleAction>,
    }

    pub struct ModuleAction {
        pub module: String,
        pub action: String,
        /// `MODULE.ACTION`.
        pub qualified: String,
        pub title: String,
        pub contexts: Vec<String>,
    }

    /// Starts an action, and answers without waiting for it.
    #[derive(Default)]
    pub struct ModuleActionInvoke {
        /// `ACTION` or `MODULE.ACTION`.
        pub id: String,
        pub module: Option<String>,
        /// The pane that it is about; by default the focused one.
        pub pane: Option<PaneRef>,
        /// What was clicked to run it.
        pub click: Option<Click>,
    }

    #[serde(tag = "on", rename_all = "lowercase")]
    pub enum Click {
        Bar { id: String, segment: usize, value: Option<String> },
        Dock { id: String, row: usize, text: String, value: Option<String> },
        Notification { value: Option<String> },
    }

    pub struct ModuleCommand {
        pub log_id: u64,
    }

    /// Runs one of a module's programs in a new pane.
    pub struct ModulePaneOpen {
        pub module: String,
        pub entrypoint: String,
        pub placement: Option<ModulePlacement>,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum ModulePlacement {
        /// A split that is zoomed.
        Overlay,
        #[default]
        Split,
        Tab,
    }

    /// Focuses a pane that a module opened.
    pub struct ModulePaneFocus {
        pub pane: PaneId,
    }

    /// Closes a pane that a module opened.
    pub struct ModulePaneClose {
        pub pane: PaneId,
    }

    /// Gives the folder for a module's own configuration.
    pub struct ModuleConfigDir {
        pub id: String,
    }

    pub struct ModuleFolder {
        pub dir: String,
    }

    /// Lists a module's settings, without the values of secrets.
    pub struct ModuleSettingsList {
        pub id: String,
    }

    pub struct ModuleSettings {
        pub id: String,
        pub settings: Vec<ModuleSettingRow>,
    }

    pub struct ModuleSettingRow {
        pub key: String,
        pub title: String,
        #[serde(rename = "type")]
        pub kind: SettingKind,
        pub options: Vec<String>,
        pub min: Option<f64>,
        pub max: Option<f64>,
        pub secret: bool,
        /// Whether it is other than empty.
        pub set: bool,
        /// Null for a secret.
        pub value: Value,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum SettingKind {
        Bool,
        #[default]
        String,
        Number,
        Enum,
    }

    /// Gives one setting, or without `key` all that are no secret as one object.
    pub struct ModuleSettingsGet {
        pub id: String,
        pub key: Option<String>,
    }

    /// Stores a setting. A number is kept within its range, and text is read as the setting's type.
    pub struct ModuleSettingsSet {
        pub id: String,
        pub key: String,
        pub value: Value,
    }

    pub struct ModuleSetting {
        pub id: String,
        pub key: Option<String>,
        pub value: Value,
    }

    /// Lists the latest commands of modules, newest first.
    pub struct ModuleLogList {
        pub id: Option<String>,
        /// 50 unless given. 200 are kept.
        pub limit: Option<usize>,
    }

    pub struct ModuleLogs {
        pub logs: Vec<ModuleLog>,
        pub truncated: bool,
    }

    pub struct ModuleLog {
        pub id: u64,
        pub module_id: String,
        /// `startup`, `action:ID` or `event:NAME`.
        pub label: String,
        pub argv: Vec<String>,
        pub status: CommandStatus,
        pub code: Option<i32>,
        pub started_ms: u64,
        /// The last 64 KiB of each.
        pub out: String,
        pub err: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum CommandStatus {
        Running,
        Succeeded,
        Failed,
    }
}
