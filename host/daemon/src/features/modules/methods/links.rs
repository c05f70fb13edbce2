//! Linking modules, and their settings.

use std::path::Path;
use std::rc::Rc;

use hive_config::{LinkedModule, Settings};
use hive_core::plain;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event};

use crate::base::{invalid, off_the_loop};
use crate::features::Handle;
use crate::features::modules::{MOST_MODULES, Manifest, Module, Modules};
use crate::fleet::Caller;

pub fn refusal(why: impl Into<String>) -> Error {
    Code::ModuleError.error(why)
}

/// As its manifest is now, so that an author's edit needs no reload.
pub fn fresh(modules: &Rc<Modules>, id: &str) -> Result<Rc<Module>, Error> {
    modules.sync();
    modules.find(id)
}

pub async fn change_settings(
    modules: &Rc<Modules>,
    change: impl FnOnce(&mut Settings) + Send + 'static,
) -> Result<Done, Error> {
    let paths = modules.fleet.places.paths.clone();
    // Another process may hold the file's lock.
    let updated = off_the_loop(move || Settings::update(&paths, change)).await?;
    updated.map_err(|error| Code::PersistenceFailed.error(error.to_string()))?;
    modules.fleet.reload_registries();
    modules.fleet.events.publish(Event::ConfigChanged {});
    Ok(Done {})
}

fn row(module: &Module) -> ModuleRow {
    let manifest = &module.manifest;
    let item = |id: &str, title: &str| ModuleItem { id: id.to_owned(), title: title.to_owned() };
    let ignored = (!manifest.ignored_keys.is_empty())
        .then(|| plain::line(&format!("these keys do nothing: {}", manifest.ignored_keys.join(", ")), 400));
    ModuleRow {
        id: module.id.clone(),
        name: if manifest.name.is_empty() { &module.id } else { &manifest.name }.clone(),
        version: manifest.version.clone(),
        description: plain::line(&manifest.description, 400),
        enabled: module.enabled,
        runnable: module.is_runnable(),
        root: module.root.display().to_string(),
        source: "local".to_owned(),
        actions: manifest.actions.iter().map(|it| item(&it.id, &it.title)).collect(),
        panes: manifest.panes.iter().map(|it| item(&it.id, &it.title)).collect(),
        bars: manifest.bars.iter().map(|it| item(&it.id, &it.title)).collect(),
        docks: manifest.docks.iter().map(|it| item(&it.id, &it.title)).collect(),
        events: manifest.events.iter().map(|it| it.on.clone()).collect(),
        warning: module.fault.clone().or(ignored),
    }
}

impl Handle<Modules> for ModuleList {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Self::Reply, Error> {
        modules.sync();
        Ok(Self::Reply { modules: modules.all().iter().map(|it| row(it)).collect() })
    }
}

impl Handle<Modules> for ModuleInfo {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ModuleRow, Error> {
        fresh(modules, &self.id).map(|module| row(&module))
    }
}

impl Handle<Modules> for ModuleLink {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ModuleLinked, Error> {
        if Path::new(&self.path).is_relative() {
            return Err(invalid(format!("{:?} is not an absolute path", self.path)));
        }
        let path = Path::new(&self.path).canonicalize();
        let path = path.map_err(|error| refusal(format!("{:?}: {error}", self.path)))?;
        let id = Manifest::load(&path).map_err(refusal)?.id;
        match fresh(modules, &id) {
            Ok(other) if other.root != path => {
                return Err(refusal(format!(
                    "{id} is linked from {}; unlink it first",
                    other.root.display()
                )));
            }
            Err(_) if modules.all().len() >= MOST_MODULES => {
                return Err(Code::LimitExceeded.error(format!("{MOST_MODULES} modules are linked already")));
            }
            _ => {}
        }
        let (key, link) = (id.clone(), LinkedModule { path, disabled: self.disabled });
        change_settings(modules, move |settings| drop(settings.modules.insert(key, link))).await?;
        Ok(ModuleLinked { id })
    }
}

impl Handle<Modules> for ModuleUnlink {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Done, Error> {
        fresh(modules, &self.id)?;
        change_settings(modules, move |settings| drop(settings.modules.remove(&self.id))).await
    }
}

impl Handle<Modules> for ModuleUninstall {
    async fn handle(self, modules: &Rc<Modules>, call: &impl Caller) -> Result<Done, Error> {
        let state = fresh(modules, &self.id)?.state_dir.clone();
        ModuleUnlink { id: self.id }.handle(modules, call).await?;
        off_the_loop(move || match std::fs::remove_dir_all(&state) {
            Err(error) if state.exists() => {
                Err(refusal(format!("it is unlinked, but {}: {error}", state.display())))
            }
            _ => Ok(Done {}),
        })
        .await?
    }
}

async fn switch(modules: &Rc<Modules>, id: String, disabled: bool) -> Result<Done, Error> {
    fresh(modules, &id)?;
    change_settings(modules, move |settings| {
        if let Some(link) = settings.modules.get_mut(&id) {
            link.disabled = disabled;
        }
    })
    .await
}

impl Handle<Modules> for ModuleEnable {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Done, Error> {
        switch(modules, self.id, false).await
    }
}

impl Handle<Modules> for ModuleDisable {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Done, Error> {
        switch(modules, self.id, true).await
    }
}

impl Handle<Modules> for ModuleConfigDir {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ModuleFolder, Error> {
        let module = fresh(modules, &self.id)?;
        module.create_folders().map_err(refusal)?;
        Ok(ModuleFolder { dir: module.config_dir.display().to_string() })
    }
}

fn no_setting(module: &Module, key: &str) -> Error {
    let known: Vec<_> = module.manifest.settings.iter().map(|it| it.key.as_str()).collect();
    Code::NotFound.error(format!("{} has no setting {key:?}; known are [{}]", module.id, known.join(", ")))
}

impl Handle<Modules> for ModuleSettingsList {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ModuleSettings, Error> {
        let module = fresh(modules, &self.id)?;
        let settings =
            module.settings().map_err(refusal)?.into_iter().map(|(it, value)| it.row(value)).collect();
        Ok(ModuleSettings { id: self.id, settings })
    }
}

impl Handle<Modules> for ModuleSettingsGet {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ModuleSetting, Error> {
        let module = fresh(modules, &self.id)?;
        let mut settings = module.settings().map_err(refusal)?.into_iter();
        let value = match &self.key {
            Some(key) => settings.find(|(it, _)| it.key == *key).ok_or_else(|| no_setting(&module, key))?.1,
            None => {
                settings.filter(|(it, _)| !it.secret).map(|(it, value)| (it.key.clone(), value)).collect()
            }
        };
        Ok(ModuleSetting { id: self.id, key: self.key, value })
    }
}

impl Handle<Modules> for ModuleSettingsSet {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ModuleSetting, Error> {
        let module = fresh(modules, &self.id)?;
        let setting = module.manifest.settings.iter().find(|it| it.key == self.key);
        let setting = setting.ok_or_else(|| no_setting(&module, &self.key))?;
        let value =
            module.create_folders().and_then(|()| module.set(setting, &self.value)).map_err(refusal)?;
        Ok(ModuleSetting { id: self.id, key: Some(self.key), value })
    }
}
