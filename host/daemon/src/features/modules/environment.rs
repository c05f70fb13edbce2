//! What a module's command is told. Every fact is a variable; none is ever put into its arguments.

use std::os::unix::fs::DirBuilderExt;
use std::rc::Rc;

use hive_protocol::frame::Event;
use hive_protocol::methods::Click;
use serde_json::{Map, Value, json};

use super::{Entry, Module};
use crate::fleet::Fleet;
use crate::pane::Pane;

/// Why a command runs.
pub struct Occasion {
    pub label: String,
    source: &'static str,
    /// Without their prefix.
    facts: Vec<(&'static str, String)>,
    /// The focused one if None.
    pane: Option<Rc<Pane>>,
}

impl Occasion {
    pub fn startup() -> Occasion {
        let facts = vec![("MODULE_EVENT", "startup".to_owned())];
        Occasion { label: "startup".to_owned(), source: "startup", facts, pane: None }
    }

    pub fn event(event: &Event, pane: Option<Rc<Pane>>) -> Occasion {
        let facts =
            vec![("MODULE_EVENT", event.event.clone()), ("MODULE_EVENT_JSON", event.data.to_string())];
        Occasion { label: format!("event:{}", event.event), source: "event", facts, pane }
    }

    pub fn pane(id: &str) -> Occasion {
        let facts = vec![("MODULE_ENTRYPOINT_ID", id.to_owned())];
        Occasion { label: format!("pane:{id}"), source: "api", facts, pane: None }
    }

    pub fn action(id: &str, pane: Option<Rc<Pane>>, click: Option<Click>) -> Occasion {
        let (source, mut facts) = match click {
            None => ("api", Vec::new()),
            Some(Click::Bar { id, segment, value }) => (
                "bar",
                vec![
                    ("MODULE_BAR_ID", id),
                    ("MODULE_BAR_SEGMENT", segment.to_string()),
                    ("MODULE_BAR_VALUE", value.unwrap_or_default()),
                ],
            ),
            Some(Click::Dock { id, row, text, value }) => (
                "dock",
                vec![
                    ("MODULE_DOCK_ID", id),
                    ("MODULE_ROW_INDEX", row.to_string()),
                    ("MODULE_ROW_VALUE", value.unwrap_or_else(|| text.clone())),
                    ("MODULE_ROW_TEXT", text),
                ],
            ),
            Some(Click::Notification { value }) => {
                ("notification", vec![("MODULE_BAR_VALUE", value.unwrap_or_default())])
            }
        };
        facts.push(("MODULE_ACTION_ID", id.to_owned()));
        Occasion { label: format!("action:{id}"), source, facts, pane }
    }
}

impl Module {
    /// A program that is named by a relative path is one of the module's files.
    pub fn argv(&self, entry: &Entry) -> Vec<String> {
        let mut argv = entry.command.clone();
        if argv[0].contains('/') {
            argv[0] = self.root.join(&argv[0]).display().to_string();
        }
        argv
    }

    pub fn create_folders(&self) -> Result<(), String> {
        [&self.config_dir, &self.state_dir].into_iter().try_for_each(|folder| {
            let created = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
            created.map_err(|error| format!("{}: {error}", folder.display()))
        })
    }

    /// Each variable comes as `HIVE_…`, and as `LUVUS_…` for the modules that exist already.
    pub fn variables(&self, fleet: &Fleet, occasion: &Occasion) -> Result<Vec<(String, String)>, String> {
        self.create_folders()?;
        let context = context(fleet, occasion);
        let settings: Map<_, _> =
            self.settings()?.into_iter().map(|(it, value)| (it.key.clone(), value)).collect();
        let text = |value: &Value| match value {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        };
        let common = [
            ("ENV", "1".to_owned()),
            ("SOCKET_PATH", fleet.places.socket.display().to_string()),
            ("API_ADDRESS", fleet.places.socket.display().to_string()),
            ("BIN_PATH", fleet.program.path.display().to_string()),
            ("MODULE_ID", self.id.clone()),
            ("MODULE_VERSION", self.manifest.version.clone()),
            ("MODULE_ROOT", self.root.display().to_string()),
            ("MODULE_CONFIG_DIR", self.config_dir.display().to_string()),
            ("MODULE_STATE_DIR", self.state_dir.display().to_string()),
            ("MODULE_CONTEXT_JSON", context.to_string()),
            ("MODULE_SETTINGS_JSON", json!(settings).to_string()),
            ("WORKSPACE_ID", text(&context["workspace"]["id"])),
            ("WORKSPACE_CWD", text(&context["workspace"]["cwd"])),
            ("TAB_INDEX", text(&context["tab"]["index"])),
            ("PANE_ID", text(&context["pane"]["id"])),
            ("PANE_CWD", text(&context["pane"]["cwd"])),
            ("PANE_AGENT", text(&context["pane"]["agent"])),
            ("PANE_STATUS", text(&context["pane"]["status"])),
        ];
        let facts =
            common.into_iter().chain(occasion.facts.clone()).map(|(name, value)| (name.to_owned(), value));
        let of_settings = settings.iter().map(|(key, value)| {
            (format!("SETTING_{}", key.to_uppercase().replace([':', '-'], "_")), text(value))
        });
        let twice = |(name, value): (String, String)| {
            [(format!("HIVE_{name}"), value.clone()), (format!("LUVUS_{name}"), value)]
        };
        Ok(facts.chain(of_settings).flat_map(twice).collect())
    }
}

fn context(fleet: &Fleet, occasion: &Occasion) -> Value {
    let pane = occasion.pane.clone().or_else(|| fleet.find_or_focused(None).ok());
    let layout = fleet.layout();
    let Some((spot, pane)) = pane.and_then(|pane| Some((layout.spot_of(pane.id)?, pane))) else {
        return json!({"invocation_source": occasion.source});
    };
    let (workspace, state, place) = (&layout.workspaces[spot.workspace], pane.state(), spot.on_wire());
    let workspace = json!({"id": place.workspace, "name": workspace.name, "cwd": workspace.cwd, "branch": workspace.branch()});
    json!({
        "workspace": workspace,
        "node": workspace,
        "tab": {"index": place.tab, "name": layout.tab(spot).name},
        "pane": {"id": pane.id, "cwd": state.cwd(), "agent": state.agent_or_command(), "status": state.status_word()},
        "invocation_source": occasion.source,
    })
}
