use std::rc::Rc;
use std::time::Instant;

use hive_core::plain;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event};

use crate::base::{invalid, now};
use crate::features::Handle;
use crate::features::modules::ui::{
    Arrangement, Content, LONGEST_TOAST, MOST_BANNERS, MOST_DOCKS, MOST_WIDGETS, check,
};
use crate::features::modules::{Module, Modules};
use crate::fleet::Caller;

fn changed(modules: &Rc<Modules>) {
    modules.fleet.events.publish(Event::UiChanged {});
}

fn rearrange<T>(modules: &Rc<Modules>, change: impl FnOnce(&mut Arrangement) -> T) -> Result<T, Error> {
    let mut arrangement = modules.arrangement();
    let result = change(&mut arrangement);
    modules.fleet.store.put(&arrangement)?;
    changed(modules);
    Ok(result)
}

fn runnable(modules: &Rc<Modules>, id: &str) -> Result<Rc<Module>, Error> {
    let module = modules.find(id)?;
    module.check_is_runnable().map(|()| module)
}

fn widget(modules: &Rc<Modules>, owner: Option<&str>, id: &str) -> Result<BarWidget, Error> {
    owner.map(|owner| runnable(modules, owner)).transpose()?;
    let is_it = |it: &BarWidget| (it.key == id || it.id == id) && owner.is_none_or(|owner| it.owner == owner);
    let mut found = modules.bar_widgets().into_iter().filter(is_it);
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(Code::NotFound.error(format!("no enabled module declares the bar widget {id:?}"))),
        _ => Err(Code::AmbiguousTarget.error(format!("several modules have a widget {id:?}; give `owner`"))),
    }
}

impl Handle<Modules> for UiState {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Surroundings, Error> {
        modules.ui.borrow_mut().drop_expired_banners();
        let Arrangement { left, right, .. } = modules.arrangement();
        Ok(Surroundings {
            left,
            right,
            widgets: modules.bar_widgets().into_iter().filter(|widget| !widget.content.is_empty()).collect(),
            docks: modules.docks().into_iter().filter(|dock| !dock.rows.is_empty()).collect(),
            notifications: modules.ui.borrow().banners.iter().cloned().collect(),
            theme: modules.themes().themes.into_iter().find(|theme| theme.active && !theme.colors.is_empty()),
        })
    }
}

impl Handle<Modules> for UiSidebar {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Sidebar, Error> {
        if self.width.is_some_and(|width| !(16..=80).contains(&width)) {
            return Err(invalid("`width` must be from 16 to 80"));
        }
        let sidebar = rearrange(modules, |all| {
            let sidebar = if self.side == Side::Left { &mut all.left } else { &mut all.right };
            *sidebar =
                Sidebar { width: self.width.or(sidebar.width), visible: self.visible.or(sidebar.visible) };
            *sidebar
        })?;
        modules.fleet.events.publish(Event::UiSidebar(self));
        Ok(sidebar)
    }
}

impl Handle<Modules> for UiToast {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Done, Error> {
        let text = plain::line(&self.text, LONGEST_TOAST);
        if text.is_empty() {
            return Err(invalid("`text` is empty"));
        }
        modules.ui.borrow_mut().admit_update(None, Instant::now())?;
        modules.fleet.events.publish(Event::UiToast { text });
        Ok(Done {})
    }
}

impl Handle<Modules> for UiDockPush {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Done, Error> {
        check::texts(&self)?;
        if self.id.is_empty() {
            return Err(invalid("`id` is empty"));
        }
        let pushed = modules.ui.borrow().docks.iter().find(|dock| dock.id == self.id).cloned();
        let earlier = pushed.or_else(|| modules.declared_docks().into_iter().find(|dock| dock.id == self.id));
        let owner = match (earlier.as_ref().and_then(|dock| dock.owner.clone()), self.owner) {
            (Some(owner), Some(other)) if owner != other => {
                return Err(
                    Code::Conflict.error(format!("the dock {:?} belongs to the module {owner}", self.id))
                );
            }
            (owner, given) => owner.or(given),
        };
        let module = owner.as_deref().map(|owner| runnable(modules, owner)).transpose()?;
        check::rows(module.as_deref(), &self.rows)?;
        let mut dock = Dock {
            side: self.placement.or(earlier.as_ref().map(|dock| dock.side)).unwrap_or_default(),
            title: self.title.or(earlier.map(|dock| dock.title)).unwrap_or_else(|| self.id.clone()),
            id: self.id,
            owner,
            rows: self.rows,
        };
        for row in dock.rows.iter_mut().filter(|row| row.text.is_empty()) {
            row.text = row.spans.iter().map(|span| span.text.as_str()).collect();
        }
        let mut ui = modules.ui.borrow_mut();
        ui.admit_update(dock.owner.as_deref(), Instant::now())?;
        match ui.docks.iter().position(|other| other.id == dock.id) {
            Some(index) if ui.docks[index] == dock => return Ok(Done {}),
            Some(index) if dock.rows.is_empty() => drop(ui.docks.remove(index)),
            Some(index) => ui.docks[index] = dock,
            None if dock.rows.is_empty() => return Ok(Done {}),
            None => {
                check::at_most("docks", ui.docks.len() + 1, MOST_DOCKS)?;
                ui.docks.push(dock);
            }
        }
        changed(modules);
        Ok(Done {})
    }
}

impl Handle<Modules> for UiDockList {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Docks, Error> {
        Ok(Docks { docks: modules.docks() })
    }
}

impl Handle<Modules> for UiDockMove {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Done, Error> {
        if modules.docks().iter().all(|dock| dock.id != self.id) {
            return Err(Code::NotFound.error(format!("there is no dock {:?}", self.id)));
        }
        rearrange(modules, |all| all.docks.insert(self.id, self.side)).map(|_| Done {})
    }
}

impl Handle<Modules> for UiBarPush {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<BarPushed, Error> {
        check::texts(&self)?;
        let BarWidget { key, owner, .. } = widget(modules, self.owner.as_deref(), &self.id)?;
        let (module, compact) = (runnable(modules, &owner)?, self.compact_content.unwrap_or_default());
        [&self.content, &compact].into_iter().try_for_each(|segments| check::segments(&module, segments))?;
        let mut ui = modules.ui.borrow_mut();
        let others = ui.contents.keys().filter(|other| **other != key).count();
        check::at_most("bar widgets", others + 1, MOST_WIDGETS)?;
        ui.admit_update(Some(&owner), Instant::now())?;
        let content =
            Content { owner, region: self.region, priority: self.priority, full: self.content, compact };
        let is_news = ui.contents.get(&key) != Some(&content);
        if is_news {
            ui.contents.insert(key.clone(), content);
            changed(modules);
        }
        Ok(BarPushed { changed: is_news, key })
    }
}

impl Handle<Modules> for UiBarList {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<BarWidgets, Error> {
        Ok(BarWidgets { widgets: modules.bar_widgets() })
    }
}

impl Handle<Modules> for UiBarMove {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<BarMoved, Error> {
        let key = widget(modules, self.owner.as_deref(), &self.id)?.key;
        rearrange(modules, |all| all.widgets.insert(key.clone(), self.region))?;
        Ok(BarMoved { key, region: self.region })
    }
}

impl Handle<Modules> for UiBarRemove {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<BarRemoved, Error> {
        let key = widget(modules, self.owner.as_deref(), &self.id)?.key;
        let removed = modules.ui.borrow_mut().contents.remove(&key).is_some();
        if removed {
            changed(modules);
        }
        Ok(BarRemoved { removed })
    }
}

impl Handle<Modules> for UiNotificationPush {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<Done, Error> {
        check::texts(&self)?;
        if self.text.trim().is_empty() {
            return Err(invalid("`text` is empty"));
        }
        let module = self.owner.as_deref().map(|owner| runnable(modules, owner)).transpose()?;
        check::action(module.as_deref(), self.action.as_deref())?;
        let UiNotificationPush { owner, text, level, ttl_ms, action, value, dedupe_key } = self;
        let mut ui = modules.ui.borrow_mut();
        ui.admit_update(owner.as_deref(), Instant::now())?;
        ui.drop_expired_banners();
        ui.banners
            .retain(|other| dedupe_key.is_none() || other.dedupe_key != dedupe_key || other.owner != owner);
        if ui.banners.len() == MOST_BANNERS {
            ui.banners.pop_front();
        }
        let (level, expires_ms) =
            (level.unwrap_or_default(), now().0 + ttl_ms.unwrap_or(4000).clamp(500, 60_000));
        ui.banners.push_back(Banner { owner, text, level, expires_ms, action, value, dedupe_key });
        changed(modules);
        Ok(Done {})
    }
}

impl Handle<Modules> for UiNotificationClear {
    async fn handle(self, modules: &Rc<Modules>, _: &impl Caller) -> Result<BannersRemoved, Error> {
        let mut ui = modules.ui.borrow_mut();
        ui.drop_expired_banners();
        let before = ui.banners.len();
        let differs = |wanted: &Option<String>, found: &Option<String>| wanted.is_some() && wanted != found;
        ui.banners.retain(|it| differs(&self.owner, &it.owner) || differs(&self.dedupe_key, &it.dedupe_key));
        let removed = before - ui.banners.len();
        if removed > 0 {
            changed(modules);
        }
        Ok(BannersRemoved { removed })
    }
}
