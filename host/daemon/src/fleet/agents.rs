//! Keeping the panes' agents in step with the files.

use std::collections::HashSet;
use std::ffi::OsString;
use std::rc::Rc;

use hive_catalog::Registry;
use hive_protocol::Event;

use super::Fleet;

impl Fleet {
    /// For a launch, which must see a file that was saved a moment ago.
    pub fn fresh_registry_in(&self, cwd: &str) -> Rc<Registry> {
        self.reload_registries();
        self.agents.at(cwd)
    }

    /// Reads the files again, and hands what has changed to the running panes and the attendants.
    pub fn reload_registries(&self) {
        let panes = self.panes();
        let of_panes = || panes.iter().map(|pane| self.agents.at(&pane.state().record().cwd));
        let (common, before): (_, Vec<_>) = (self.agents.common(), of_panes().collect());
        if self.agents.reload(&self.folders()) {
            self.events.publish(Event::RegistryChanged {});
        }
        for ((pane, before), after) in panes.iter().zip(before).zip(of_panes()) {
            if !after.acts_like(&before) {
                pane.adopt(&after);
            }
        }
        self.attendants().for_each(|attendant| attendant.settings_read(&common));
    }

    /// Runs for as long as the daemon does.
    pub async fn follow_files(&self) {
        self.agents.follow_files(|| self.reload_registries()).await;
    }

    /// `only` is for a launch that comes before the first sync has ended, or whose program was not found then.
    pub async fn auto_add(&self, only: Option<String>, path: OsString) {
        let added = self.agents.auto_add(only, path).await;
        if !added.is_empty() {
            self.reload_registries();
            tracing::info!("added agents whose programs were found: {}", added.join(", "));
            self.events.publish(Event::AgentsAdded { agents: added });
        }
    }

    pub(super) fn folders(&self) -> HashSet<String> {
        self.panes().iter().map(|pane| pane.state().record().cwd.clone()).collect()
    }
}
