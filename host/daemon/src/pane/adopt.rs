//! Giving a running pane its agent's new manifest, without touching its process.

use std::rc::Rc;

use hive_catalog::{Entry, Registry};

use super::{Pane, Resident};
use crate::base::now;

impl Pane {
    pub fn adopt(self: &Rc<Self>, registry: &Registry) {
        self.update(|state| {
            if state.exit.is_none()
                && state.record.mode.is_terminal()
                && let Some(resident) = state.resident.as_mut().filter(|it| !it.is_asleep)
                && let Some(entry) = registry.get(resident.entry.id())
            {
                resident.adopt(self, entry, state.record.launch_session.clone());
            }
            state.recognise(self);
        });
    }
}

impl Resident {
    fn adopt(&mut self, pane: &Rc<Pane>, entry: &Entry, launch_session: Option<String>) {
        let old = std::mem::replace(&mut self.entry, entry.clone());
        if old.rules != entry.rules {
            self.detector.set_rules(entry.rules.clone(), now());
        }
        if old.component != entry.component || old.agent.provider != entry.agent.provider {
            self.observe_anew(pane, launch_session);
        }
    }
}
