use std::rc::Rc;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event};

use super::links::change_settings;
use crate::features::Handle;
use crate::features::modules::Modules;
use crate::fleet::Caller;

impl Handle<Modules> for ThemeList {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Themes, Error> {
        Ok(modules.themes())
    }
}

impl Handle<Modules> for ThemeReload {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Themes, Error> {
        modules.fleet.reload_registries();
        modules.fleet.events.publish(Event::UiChanged {});
        Ok(modules.themes())
    }
}

impl Handle<Modules> for ThemePath {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ThemeFolder, Error> {
        Ok(ThemeFolder { path: modules.themes_folder().display().to_string() })
    }
}

impl Handle<Modules> for ThemeUse {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ThemeSelected, Error> {
        let Themes { themes, problems, .. } = modules.themes();
        let known: Vec<_> = themes.into_iter().map(|theme| theme.id).collect();
        if !known.contains(&self.id) {
            let broken = problems.into_iter().find(|why| why.contains(&format!("/{}.toml", self.id)));
            let unknown = || format!("there is no theme {:?}; known are {}", self.id, known.join(", "));
            return Err(Code::NotFound.error(broken.unwrap_or_else(unknown)));
        }
        let id = self.id.clone();
        change_settings(modules, move |settings| settings.theme = Some(id)).await?;
        Ok(ThemeSelected { id: self.id })
    }
}
