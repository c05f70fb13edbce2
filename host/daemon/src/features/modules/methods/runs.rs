//! Running the actions and panes of modules.

use hive_protocol::methods::{
    AttachPane, Done, ModuleAction, ModuleActionInvoke, ModuleActionList, ModuleActions, ModuleCommand,
    ModuleLogList, ModuleLogs, ModulePaneClose, ModulePaneFocus, ModulePaneOpen, ModulePlacement, Origin,
    SplitDirection, ThePane,
};
use hive_protocol::{Code, Error, PaneId};

use super::links::{fresh, refusal};
use crate::base::fit::Room;
use crate::features::modules::ui::check;
use crate::features::modules::{ModulePane, Occasion};
use crate::fleet::launch::NewPane;
use crate::fleet::layout::Placement;
use crate::server::connection::Call;
use crate::server::methods::Serve;

impl Serve for ModuleActionList {
    async fn serve(self, call: &Call<'_>) -> Result<ModuleActions, Error> {
        call.daemon.sync_modules();
        let modules = call.daemon.modules.runnable();
        let actions = modules.iter().flat_map(|module| {
            module.manifest.actions.iter().map(|action| ModuleAction {
                module: module.id.clone(),
                action: action.id.clone(),
                qualified: format!("{}.{}", module.id, action.id),
                title: action.title.clone(),
                contexts: action.contexts.clone(),
            })
        });
        Ok(ModuleActions { actions: Room::of_frame().keep(actions) })
    }
}

impl Serve for ModuleActionInvoke {
    async fn serve(self, call: &Call<'_>) -> Result<ModuleCommand, Error> {
        check::texts(&self.click)?;
        call.daemon.sync_modules();
        let (qualifier, id) =
            self.id.rsplit_once('.').map_or((None, &*self.id), |(module, id)| (Some(module), id));
        let modules = match self.module.as_deref().or(qualifier) {
            Some(module) => vec![call.daemon.modules.find(module)?],
            None => call.daemon.modules.runnable(),
        };
        modules.iter().try_for_each(|module| module.check_is_runnable())?;
        let mut found = modules.iter().filter_map(|module| Some((module, module.action(id)?)));
        let (module, action) = match (found.next(), found.next()) {
            (Some(only), None) => only,
            (None, _) => return Err(Code::NotFound.error(format!("there is no action {:?}", self.id))),
            _ => return Err(refusal(format!("several modules have an action {id:?}; give `module`"))),
        };
        let pane = self.pane.map(|pane| call.daemon.find(&pane)).transpose()?;
        let log_id = call.daemon.run_for_module(module, action, &Occasion::action(id, pane, self.click))?;
        Ok(ModuleCommand { log_id })
    }
}

impl Serve for ModuleLogList {
    async fn serve(self, call: &Call<'_>) -> Result<ModuleLogs, Error> {
        let mut room = Room::of_frame();
        let logs = room.keep(call.daemon.modules.runs.logs(self.id.as_deref(), self.limit.unwrap_or(50)));
        Ok(ModuleLogs { logs, truncated: room.is_exceeded })
    }
}

impl Serve for ModulePaneOpen {
    async fn serve(self, call: &Call<'_>) -> Result<ThePane, Error> {
        let (daemon, module) = (call.daemon, fresh(call, &self.module)?);
        module.check_is_runnable()?;
        let entry = module.manifest.panes.iter().find(|entry| entry.id == self.entrypoint);
        let entry = entry.ok_or_else(|| {
            Code::NotFound.error(format!("{} has no pane {:?}", module.id, self.entrypoint))
        })?;
        let wanted = self.placement.unwrap_or(entry.placement);
        let placement = {
            let layout = daemon.layout.borrow();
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
            env: module.variables(daemon, &Occasion::pane(&entry.id)).map_err(refusal)?,
            label: Some(if entry.title.is_empty() { &entry.id } else { &entry.title }.clone()),
            origin: Origin { cwd: module.root.display().to_string(), ..Origin::default() },
            placement,
            focus: true,
            ..NewPane::default()
        };
        let pane = pane.launch(call).await?;
        let closed =
            daemon.store.all::<ModulePane>()?.into_iter().filter(|it| daemon.pane(it.pane).is_none());
        closed.for_each(|record| daemon.store.forget(&record));
        daemon.store.note(&ModulePane { pane: pane.id, module: module.id.clone() });
        if wanted == ModulePlacement::Overlay {
            AttachPane { pane: Some(pane.id.into()) }.serve(call).await?;
        }
        pane.update(|state| {
            state.record.closes_at_exit = true;
            daemon.store.note(&state.record);
            state.close_if_finished(&pane);
        });
        Ok(ThePane { pane: pane.id })
    }
}

fn of_a_module(call: &Call<'_>, pane: PaneId) -> Result<PaneId, Error> {
    call.daemon.find(&pane.into())?;
    call.daemon.module_of(pane).map(|_| pane).ok_or_else(|| refusal(format!("no module opened pane {pane}")))
}

impl Serve for ModulePaneFocus {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        call.daemon.focus(of_a_module(call, self.pane)?);
        Ok(Done {})
    }
}

impl Serve for ModulePaneClose {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        call.daemon.close_all(vec![of_a_module(call, self.pane)?]).await;
        Ok(Done {})
    }
}
