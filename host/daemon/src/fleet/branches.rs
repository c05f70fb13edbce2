//! Having the branches of panes follow a checkout.

use std::time::Duration;

use super::Fleet;
use crate::base::{Watch, real_paths};
use crate::git::repository;

/// A rebase moves the head many times in a row.
const CHECKOUT_TIME: Duration = Duration::from_millis(50);

impl Fleet {
    /// Runs for as long as the daemon does.
    pub async fn follow_branches(&self) {
        let stale = &self.stale_branches;
        // A daemon without panes needs none of the few watchers that the system allows.
        stale.notified().await;
        let mut watch = match Watch::new(stale.clone()) {
            Ok(watch) => watch,
            Err(error) => return tracing::warn!("the branches of panes will not follow a checkout: {error}"),
        };
        loop {
            let panes = self.panes();
            let heads = panes.iter().map(|pane| repository::head_around(pane.state().cwd().as_ref()));
            // Watched before they are read, so that no change falls in between.
            watch.set(real_paths(heads.collect()));
            panes.into_iter().for_each(|pane| pane.follow_checkout());
            // Panes have come or gone, which leaves much behind.
            hive_os::own::release_spare_memory();
            stale.notified().await;
            tokio::time::sleep(CHECKOUT_TIME).await;
        }
    }
}
