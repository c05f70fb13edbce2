use std::rc::Rc;
use std::time::Instant;

use hive_protocol::methods::{
    Banner, BannersRemoved, BarMoved, BarPushed, BarRemoved, BarWidget, BarWidgets, Dock, Docks, Done, Side,
    Sidebar, Surroundings, UiBarList, UiBarMove, UiBarPush, UiBarRemove, UiDockList, UiDockMove, UiDockPush,
    UiNotificationClear, UiNotificationPush, UiSidebar, UiState, UiToast,
};
use hive_protocol::{Code, Error};
use serde_json::json;

use crate::features::modules::Module;
use crate::features::modules::ui::{
    Arrangement, Content, LONGEST_TOAST, MOST_BANNERS, MOST_DOCKS, MOST_WIDGETS, check,
};
use crate::server::connection::Call;
use crate::server::methods::Serve;
use crate::{now, plain};

fn changed(call: &Call<'_>) {
    call.daemon.events.publish("ui.changed", json!({}));
}

fn rearrange<T>(call: &Call<'_>, change: impl FnOnce(&mut Arrangement) -> T) -> Result<T, Error> {
    let mut arrangement = call.daemon.arrangement();
    let result = change(&mut arrangement);
    call.daemon.store.put(&arrangement)?;
    changed(call);
    Ok(result)
}

fn runnable(call: &Call<'_>, id: &str) -> Result<Rc<Module>, Error> {
    let module = call.daemon.modules.find(id)?;
    module.check_is_runnable().map(|()| module)
}

fn widget(call: &Call<'_>, owner: Option<&str>, id: &str) -> Result<BarWidget, Error> {
    owner.map(|owner| runnable(call, owner)).transpose()?;
    let is_it = |it: &BarWidget| (it.key == id || it.id == id) && owner.is_none_or(|owner| it.owner == owner);
    let mut found = call.daemon.bar_widgets().into_iter().filter(is_it);
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(Code::NotFound.error(format!("no enabled module declares the bar widget {id:?}"))),
        _ => Err(Code::AmbiguousTarget.error(format!("several modules have a widget {id:?}; give `owner`"))),
    }
}

impl Serve for UiState {
    async fn serve(self, call: &Call<'_>) -> Result<Surroundings, Error> {
        let daemon = call.daemon;
        daemon.ui.borrow_mut().drop_expired_banners();
        let Arrangement { left, right, .. } = daemon.arrangement();
        Ok(Surroundings {
            left,
            right,
            widgets: daemon.bar_widgets().into_iter().filter(|widget| !widget.content.is_empty()).collect(),
            docks: daemon.docks().into_iter().filter(|dock| !dock.rows.is_empty()).collect(),
            notifications: daemon.ui.borrow().banners.iter().cloned().collect(),
            theme: daemon.themes().themes.into_iter().find(|theme| theme.active && !theme.colors.is_empty()),
        })
    }
}

impl Serve for UiSidebar {
    async fn serve(self, call: &Call<'_>) -> Result<Sidebar, Error> {
        if self.width.is_some_and(|width| !(16..=80).contains(&width)) {
            return Err(Code::InvalidRequest.error("`width` must be from 16 to 80"));
        }
        let sidebar = rearrange(call, |all| {
            let sidebar = if self.side == Side::Left { &mut all.left } else { &mut all.right };
            *sidebar =
                Sidebar { width: self.width.or(sidebar.width), visible: self.visible.or(sidebar.visible) };
            *sidebar
        })?;
        call.daemon.events.publish("ui.sidebar", json!(self));
        Ok(sidebar)
    }
}

impl Serve for UiToast {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let text = plain::line(&self.text, LONGEST_TOAST);
        if text.is_empty() {
            return Err(Code::InvalidRequest.error("`text` is empty"));
        }
        call.daemon.ui.borrow_mut().admit_update(None, Instant::now())?;
        call.daemon.events.publish("ui.toast", json!({"text": text}));
        Ok(Done {})
    }
}

impl Serve for UiDockPush {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        check::texts(&self)?;
        if self.id.is_empty() {
            return Err(Code::InvalidRequest.error("`id` is empty"));
        }
        let pushed = call.daemon.ui.borrow().docks.iter().find(|dock| dock.id == self.id).cloned();
        let earlier =
            pushed.or_else(|| call.daemon.declared_docks().into_iter().find(|dock| dock.id == self.id));
        let owner = match (earlier.as_ref().and_then(|dock| dock.owner.clone()), self.owner) {
            (Some(owner), Some(other)) if owner != other => {
                return Err(
                    Code::Conflict.error(format!("the dock {:?} belongs to the module {owner}", self.id))
                );
            }
            (owner, given) => owner.or(given),
        };
        let module = owner.as_deref().map(|owner| runnable(call, owner)).transpose()?;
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
        let mut ui = call.daemon.ui.borrow_mut();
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
        changed(call);
        Ok(Done {})
    }
}

impl Serve for UiDockList {
    async fn serve(self, call: &Call<'_>) -> Result<Docks, Error> {
        Ok(Docks { docks: call.daemon.docks() })
    }
}

impl Serve for UiDockMove {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        if call.daemon.docks().iter().all(|dock| dock.id != self.id) {
            return Err(Code::NotFound.error(format!("there is no dock {:?}", self.id)));
        }
        rearrange(call, |all| all.docks.insert(self.id, self.side)).map(|_| Done {})
    }
}

impl Serve for UiBarPush {
    async fn serve(self, call: &Call<'_>) -> Result<BarPushed, Error> {
        check::texts(&self)?;
        let BarWidget { key, owner, .. } = widget(call, self.owner.as_deref(), &self.id)?;
        let (module, compact) = (runnable(call, &owner)?, self.compact_content.unwrap_or_default());
        [&self.content, &compact].into_iter().try_for_each(|segments| check::segments(&module, segments))?;
        let mut ui = call.daemon.ui.borrow_mut();
        let others = ui.contents.keys().filter(|other| **other != key).count();
        check::at_most("bar widgets", others + 1, MOST_WIDGETS)?;
        ui.admit_update(Some(&owner), Instant::now())?;
        let content =
            Content { owner, region: self.region, priority: self.priority, full: self.content, compact };
        let is_news = ui.contents.get(&key) != Some(&content);
        if is_news {
            ui.contents.insert(key.clone(), content);
            changed(call);
        }
        Ok(BarPushed { changed: is_news, key })
    }
}

impl Serve for UiBarList {
    async fn serve(self, call: &Call<'_>) -> Result<BarWidgets, Error> {
        Ok(BarWidgets { widgets: call.daemon.bar_widgets() })
    }
}

impl Serve for UiBarMove {
    async fn serve(self, call: &Call<'_>) -> Result<BarMoved, Error> {
        let key = widget(call, self.owner.as_deref(), &self.id)?.key;
        rearrange(call, |all| all.widgets.insert(key.clone(), self.region))?;
        Ok(BarMoved { key, region: self.region })
    }
}

impl Serve for UiBarRemove {
    async fn serve(self, call: &Call<'_>) -> Result<BarRemoved, Error> {
        let key = widget(call, self.owner.as_deref(), &self.id)?.key;
        let removed = call.daemon.ui.borrow_mut().contents.remove(&key).is_some();
        if removed {
            changed(call);
        }
        Ok(BarRemoved { removed })
    }
}

impl Serve for UiNotificationPush {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        check::texts(&self)?;
        if self.text.trim().is_empty() {
            return Err(Code::InvalidRequest.error("`text` is empty"));
        }
        let module = self.owner.as_deref().map(|owner| runnable(call, owner)).transpose()?;
        check::action(module.as_deref(), self.action.as_deref())?;
        let UiNotificationPush { owner, text, level, ttl_ms, action, value, dedupe_key } = self;
        let mut ui = call.daemon.ui.borrow_mut();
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
        changed(call);
        Ok(Done {})
    }
}

impl Serve for UiNotificationClear {
    async fn serve(self, call: &Call<'_>) -> Result<BannersRemoved, Error> {
        let mut ui = call.daemon.ui.borrow_mut();
        ui.drop_expired_banners();
        let before = ui.banners.len();
        let differs = |wanted: &Option<String>, found: &Option<String>| wanted.is_some() && wanted != found;
        ui.banners.retain(|it| differs(&self.owner, &it.owner) || differs(&self.dedupe_key, &it.dedupe_key));
        let removed = before - ui.banners.len();
        if removed > 0 {
            changed(call);
        }
        Ok(BannersRemoved { removed })
    }
}
