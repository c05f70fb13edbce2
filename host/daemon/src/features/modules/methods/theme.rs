use hive_protocol::methods::{
    ThemeFolder, ThemeList, ThemePath, ThemeReload, ThemeSelected, ThemeUse, Themes,
};
use hive_protocol::{Code, Error};
use serde_json::json;

use super::links::change_settings;
use crate::server::connection::Call;
use crate::server::methods::Serve;

impl Serve for ThemeList {
    async fn serve(self, call: &Call<'_>) -> Result<Themes, Error> {
        Ok(call.daemon.themes())
    }
}

impl Serve for ThemeReload {
    async fn serve(self, call: &Call<'_>) -> Result<Themes, Error> {
        call.daemon.reload_registries();
        call.daemon.events.publish("ui.changed", json!({}));
        Ok(call.daemon.themes())
    }
}

impl Serve for ThemePath {
    async fn serve(self, call: &Call<'_>) -> Result<ThemeFolder, Error> {
        Ok(ThemeFolder { path: call.daemon.themes_folder().display().to_string() })
    }
}

impl Serve for ThemeUse {
    async fn serve(self, call: &Call<'_>) -> Result<ThemeSelected, Error> {
        let Themes { themes, problems, .. } = call.daemon.themes();
        let known: Vec<_> = themes.into_iter().map(|theme| theme.id).collect();
        if !known.contains(&self.id) {
            let broken = problems.into_iter().find(|why| why.contains(&format!("/{}.toml", self.id)));
            let unknown = || format!("there is no theme {:?}; known are {}", self.id, known.join(", "));
            return Err(Code::NotFound.error(broken.unwrap_or_else(unknown)));
        }
        let id = self.id.clone();
        change_settings(call, move |settings| settings.theme = Some(id)).await?;
        Ok(ThemeSelected { id: self.id })
    }
}
