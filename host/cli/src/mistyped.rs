//! What a person meant by a name that names nothing.

pub use hive_catalog::manifest::did_you_mean as hint;
use hive_config::{Paths, Places, Settings};
use hive_protocol::client::Client;
use hive_protocol::methods::PaneOverview;
use hive_protocol::{Code, Error};

pub fn session_hint(paths: &Paths, typed: &str) -> String {
    hint(typed, Places::all(paths).iter().map(|it| it.session.as_str()))
}

pub fn profile_hint(paths: &Paths, typed: &str) -> String {
    let profiles = Settings::load(paths).map(|settings| settings.profiles).unwrap_or_default();
    hint(typed, profiles.keys().map(String::as_str))
}

/// The caller asks for the names itself, so a token learns none that it could not list.
pub fn with_pane_hint(mut error: Error, client: &Client) -> Error {
    let typed = error.details.get("pane").and_then(|pane| pane.as_str());
    if let Some(typed) = typed.filter(|typed| error.code == Code::NotFound && typed.parse::<u64>().is_err())
        && let Ok(overview) = client.call(&PaneOverview {})
    {
        let panes = overview.workspaces.iter().flat_map(|workspace| &workspace.panes);
        error.message += &hint(typed, panes.filter_map(|pane| pane.name.as_deref()));
    }
    error
}
