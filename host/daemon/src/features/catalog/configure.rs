use std::rc::Rc;

use hive_catalog::{Entry, InstallError, Registry};
use hive_config::Settings;
use hive_protocol::methods::{Done, OpenIn, RegistryConfigure, RegistryRemove, RemovedAgent};
use hive_protocol::{Code, Error};

use super::{find, with_catalogs};
use crate::base::invalid;
use crate::features::Handle;
use crate::fleet::{Caller, Fleet};

impl Handle<Fleet> for RegistryConfigure {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        let changed = with_catalogs(fleet, self.cwd.clone(), move |catalogs, registry| {
            let entry = self.agent.as_deref().map(|name| find(registry, name)).transpose()?;
            check(&self, entry, registry).map_err(invalid)?;
            Settings::update(catalogs.paths, |settings| {
                settings.auto_add = self.auto_add.or(settings.auto_add);
                entry.into_iter().for_each(|entry| apply(&self, entry.id(), registry, settings));
            })
            .map_err(|error| Code::PersistenceFailed.error(error.to_string()))?;
            Ok(Done {})
        })
        .await;
        fleet.reload_registries();
        changed
    }
}

impl Handle<Fleet> for RegistryRemove {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<RemovedAgent, Error> {
        let removed = with_catalogs(fleet, None, move |catalogs, _| {
            let removed = hive_catalog::remove(catalogs.paths, &self.agent).map_err(|error| match error {
                InstallError::NotInstalled(_) => Code::NotFound.error(error.to_string()),
                InstallError::Builtin(_) => invalid(error.to_string()),
                _ => Code::PersistenceFailed.error(error.to_string()),
            })?;
            let kept = removed.kept.iter().map(|path| path.display().to_string()).collect();
            hive_agents::hooks::take_out(catalogs.paths, &self.agent).map(|_| RemovedAgent { kept }).map_err(
                |error| Code::PersistenceFailed.error(format!("it is removed, but its hook is not: {error}")),
            )
        })
        .await;
        fleet.reload_registries();
        removed
    }
}

fn check(request: &RegistryConfigure, entry: Option<&Entry>, registry: &Registry) -> Result<(), String> {
    let RegistryConfigure { enabled, default, options, open_in, .. } = request;
    let Some(entry) = entry else {
        let is_for_agent = enabled.is_some() || default.is_some() || open_in.is_some() || !options.is_empty();
        return if is_for_agent {
            Err("only `auto_add` can be changed without `agent`".to_owned())
        } else {
            Ok(())
        };
    };
    registry.check_changes(entry, options).map_err(|error| error.to_string())?;
    open_in.map_or(Ok(()), |view| entry.check_view(from_wire(view)))?;
    match default {
        Some(true) if !enabled.unwrap_or(!entry.disabled) => {
            Err(format!("{} is switched off, so it cannot be the default", entry.id()))
        }
        Some(true) if !entry.agent.enabled => {
            Err(format!("{} is only recognised, so it cannot be the default", entry.id()))
        }
        _ => Ok(()),
    }
}

fn apply(request: &RegistryConfigure, id: &str, registry: &Registry, settings: &mut Settings) {
    if let Some(is_on) = request.enabled {
        registry.switch(settings, id, is_on);
    }
    if request.default == Some(true) {
        settings.default_agent = Some(id.to_owned());
    } else if request.default == Some(false) || request.enabled == Some(false) {
        settings.default_agent.take_if(|name| registry.names(name, id));
    }
    if let Some(view) = request.open_in {
        registry.set_open_in(settings, id, from_wire(view));
    }
    registry.store_choices(settings, id, request.options.clone());
}

fn from_wire(view: OpenIn) -> hive_config::OpenIn {
    match view {
        OpenIn::Terminal => hive_config::OpenIn::Terminal,
        OpenIn::Chat => hive_config::OpenIn::Chat,
    }
}
