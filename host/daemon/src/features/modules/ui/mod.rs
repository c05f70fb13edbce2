//! What clients draw around the panes. Content lives in memory; where the user has put it is stored.

pub mod check;
pub mod themes;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::{Duration, Instant};

use hive_protocol::methods::{Banner, BarRegion, BarWidget, Dock, DockSide, Segment, Sidebar};
use hive_protocol::{Code, Error};
use serde::{Deserialize, Serialize};

use super::Modules;
use crate::base::{now, record};

/// Limit on modules: widgets of all modules. More are refused.
pub const MOST_WIDGETS: usize = 64;
/// Limit on modules: docks of all modules. More are refused.
pub const MOST_DOCKS: usize = 16;
/// Limit on modules: messages. The oldest go.
pub const MOST_BANNERS: usize = 32;
/// Limit on modules: characters of a toast. The rest is cut.
pub const LONGEST_TOAST: usize = 120;
/// Limit on modules: pushes of a module in a second. More are refused.
const UPDATES_PER_SECOND: usize = 30;
const DEFAULT_PRIORITY: u8 = 50;

#[derive(Default)]
pub struct Ui {
    /// By the widget's key.
    pub contents: BTreeMap<String, Content>,
    pub docks: Vec<Dock>,
    pub banners: VecDeque<Banner>,
    /// When each owner has pushed in the past second.
    updates: HashMap<Option<String>, VecDeque<Instant>>,
}

#[derive(PartialEq)]
pub struct Content {
    pub owner: String,
    pub region: Option<BarRegion>,
    pub priority: Option<u8>,
    pub full: Vec<Segment>,
    pub compact: Vec<Segment>,
}

/// The user's choices, which outrank those of modules.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrangement {
    pub left: Sidebar,
    pub right: Sidebar,
    pub widgets: BTreeMap<String, BarRegion>,
    pub docks: BTreeMap<String, DockSide>,
}

record!(Arrangement, "arrangement", |_| "");

impl Ui {
    pub fn forget(&mut self, module: &str) {
        self.contents.retain(|_, content| content.owner != module);
        self.docks.retain(|dock| dock.owner.as_deref() != Some(module));
        self.banners.retain(|banner| banner.owner.as_deref() != Some(module));
    }

    /// Each update has every client ask and draw again.
    pub fn admit_update(&mut self, owner: Option<&str>, now: Instant) -> Result<(), Error> {
        let times = self.updates.entry(owner.map(str::to_owned)).or_default();
        times.retain(|time| now.duration_since(*time) < Duration::from_secs(1));
        if times.len() >= UPDATES_PER_SECOND {
            let message = format!("a module may push {UPDATES_PER_SECOND} updates a second");
            return Err(Code::LimitExceeded.error(message).with("retryable", true));
        }
        times.push_back(now);
        Ok(())
    }

    pub fn drop_expired_banners(&mut self) {
        self.banners.retain(|banner| banner.expires_ms > now().0);
    }
}

impl Modules {
    pub fn arrangement(&self) -> Arrangement {
        self.fleet.store.get("").unwrap_or_default()
    }

    pub fn bar_widgets(&self) -> Vec<BarWidget> {
        let (ui, chosen, mut widgets) = (self.ui.borrow(), self.arrangement().widgets, Vec::new());
        for module in self.runnable() {
            for bar in &module.manifest.bars {
                let key = format!("{}:{}", module.id, bar.id);
                let content = ui.contents.get(&key);
                widgets.push(BarWidget {
                    owner: module.id.clone(),
                    id: bar.id.clone(),
                    title: bar.title.clone(),
                    region: chosen
                        .get(&key)
                        .copied()
                        .or(content.and_then(|it| it.region))
                        .unwrap_or(bar.region),
                    priority: content.and_then(|it| it.priority).or(bar.priority).unwrap_or(DEFAULT_PRIORITY),
                    content: content.map(|it| it.full.clone()).unwrap_or_default(),
                    compact_content: content.map(|it| it.compact.clone()).unwrap_or_default(),
                    key,
                });
            }
        }
        widgets
    }

    /// As their modules declare them, without rows.
    pub fn declared_docks(&self) -> Vec<Dock> {
        let mut docks = Vec::new();
        for module in self.runnable() {
            docks.extend(module.manifest.docks.iter().map(|dock| Dock {
                id: dock.id.clone(),
                owner: Some(module.id.clone()),
                title: dock.title.clone(),
                side: dock.placement,
                rows: Vec::new(),
            }));
        }
        docks
    }

    pub fn docks(&self) -> Vec<Dock> {
        let (mut docks, mut declared) = (self.ui.borrow().docks.clone(), self.declared_docks());
        declared.retain(|dock| docks.iter().all(|pushed| pushed.id != dock.id));
        docks.extend(declared);
        let chosen = self.arrangement().docks;
        docks.iter_mut().for_each(|dock| dock.side = chosen.get(&dock.id).copied().unwrap_or(dock.side));
        docks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_owner_has_thirty_updates_a_second() {
        let (mut ui, now) = (Ui::default(), Instant::now());
        assert_eq!((0..40).filter(|_| ui.admit_update(Some("a"), now).is_ok()).count(), 30);
        assert!(ui.admit_update(Some("b"), now).is_ok());
        assert!(ui.admit_update(Some("a"), now + Duration::from_secs(1)).is_ok());
    }
}
