//! Running the actions and panes of modules.

use std::rc::Rc;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error, PaneId};

use super::links::{fresh, refusal};
use crate::features::Handle;
use crate::features::modules::ui::check;
use crate::features::modules::{ModulePane, Modules, Occasion};
use crate::fleet::{Caller, Label, NewPane, Placement};

impl Handle<Modules> for ModuleActionList {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ModuleActions, Error> {
        modules.sync();
        let runnable = modules.runnable();
        let actions = runnable.iter().flat_map(|module| {
            module.manifest.actions.iter().map(|action| ModuleAction {
                module: module.id.clone(),
                action: action.id.clone(),
                qualified: format!("{}.{}", module.id, action.id),
                title: action.title.clone(),
                contexts: action.contexts.clone(),
            })
        });
        Ok(ModuleActions { actions: actions.collect() })
    }
}

impl Handle<Modules> for ModuleActionInvoke {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ModuleCommand, Error> {
        check::texts(&self.click)?;
        modules.sync();
        let (qualifier, id) =
            self.id.rsplit_once('.').map_or((None, &*self.id), |(module, id)| (Some(module), id));
        let offering = match self.module.as_deref().or(qualifier) {
            Some(module) => vec![modules.find(module)?],
            None => modules.runnable(),
        };
        offering.iter().try_for_each(|module| module.check_is_runnable())?;
        let mut found = offering.iter().filter_map(|module| Some((module, module.action(id)?)));
        let (module, action) = match (found.next(), found.next()) {
            (Some(only), None) => only,
            (None, _) => return Err(Code::NotFound.error(format!("there is no action {:?}", self.id))),
            _ => return Err(refusal(format!("several modules have an action {id:?}; give `module`"))),
        };
        let pane = self.pane.map(|pane| modules.fleet.find(&pane)).transpose()?;
        let log_id = modules.run(module, action, &Occasion::action(id, pane, self.click))?;
        Ok(ModuleCommand { log_id })
    }
}

impl Handle<Modules> for ModuleLogList {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<ModuleLogs, Error> {
        Ok(ModuleLogs {
            logs: modules.runs.logs(self.id.as_deref(), self.limit.unwrap_or(50)),
            truncated: false,
        })
    }
}

impl Handle<Modules> for ModulePaneOpen {
    async fn handle(self, modules: &Rc<Modules>, call: &impl Caller) -> Result<ThePane, Error> {
        let module = fresh(modules, &self.module)?;
        module.check_is_runnable()?;
        let entry = module.manifest.panes.iter().find(|entry| entry.id == self.entrypoint);
        let entry = entry.ok_or_else(|| {
            Code::NotFound.error(format!("{} has no pane {:?}", module.id, self.entrypoint))
        })?;
        let wanted = self.placement.unwrap_or(entry.placement);
        let placement = {
            let layout = modules.fleet.layout();
            match layout.focused().and_then(|pane| Some((pane, layout.workspace_of(pane)?))) {
                Some((_, workspace)) if wanted == ModulePlacement::Tab => {
                    Placement::TabIn(workspace.id.clone())
                }
                Some((pane, _)) => Placement::Beside(pane, SplitDirection::Auto),
                None => Placement::OwnTab,
            }
        };
        let pane = NewPane {
            argv: module.argv(entry),
            env: module.variables(&modules.fleet, &Occasion::pane(&entry.id)).map_err(refusal)?,
            label: Label::Given(if entry.title.is_empty() { &entry.id } else { &entry.title }.clone()),
            origin: call.complete(Origin { cwd: module.root.display().to_string(), ..Origin::default() }),
            placement,
            focus: true,
            closes_at_exit: true,
            ..NewPane::default()
        };
        let pane = modules.fleet.launch(pane).await?;
        let closed = modules
            .fleet
            .store
            .all::<ModulePane>()?
            .into_iter()
            .filter(|it| modules.fleet.pane(it.pane).is_none());
        closed.for_each(|record| modules.fleet.store.forget(&record));
        modules.fleet.store.note(&ModulePane { pane: pane.id, module: module.id.clone() });
        if wanted == ModulePlacement::Overlay {
            modules.fleet.focus(pane.id);
            modules.fleet.zoom(pane.id, Some(true))?;
        }
        Ok(ThePane { pane: pane.id })
    }
}

fn of_a_module(modules: &Rc<Modules>, pane: PaneId) -> Result<PaneId, Error> {
    modules.fleet.find(&pane.into())?;
    modules.module_of(pane).map(|_| pane).ok_or_else(|| refusal(format!("no module opened pane {pane}")))
}

impl Handle<Modules> for ModulePaneFocus {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Done, Error> {
        modules.fleet.focus(of_a_module(modules, self.pane)?);
        Ok(Done {})
    }
}

impl Handle<Modules> for ModulePaneClose {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Done, Error> {
        modules.fleet.close_all(vec![of_a_module(modules, self.pane)?]).await;
        Ok(Done {})
    }
}
