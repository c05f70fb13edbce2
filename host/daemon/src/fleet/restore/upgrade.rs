//! The first release stored command lines whole, and of an environment only where an agent's files are.

use hive_os::process;

use crate::base::{Environment, own_environment};
use crate::fleet::Fleet;
use crate::pane::Stored;

/// A pane that still runs shows what it was started with. Any other gets this daemon's, as that release promised.
pub fn seal_old_records<'a>(fleet: &Fleet, panes: impl Iterator<Item = &'a mut Stored>) {
    let mut has_changed = false;
    for Stored { record, revival, .. } in panes.filter(|it| !it.record.surroundings.is_sealed()) {
        let is_this_pane = |env: &Environment| env.get("HIVE_PANE_ID") == Some(&record.id.to_string());
        let running = revival.as_ref().map(|revival| process::environment(revival.pid)).filter(is_this_pane);
        let mut env = running.unwrap_or_else(own_environment);
        let registry = fleet.agents.at(&record.cwd);
        if let Some(revival) = revival {
            for (name, value) in std::mem::take(&mut revival.env) {
                match value {
                    Some(value) => env.insert(name, value),
                    None => env.remove(&name),
                };
            }
            let agent = registry.get(&revival.agent).map(|entry| &*entry.agent);
            let set_anew =
                agent.iter().flat_map(|it| &it.integration).flat_map(|it| &it.env).map(|(name, _)| name);
            revival.surroundings = fleet.vault.seal(&env, agent.as_slice()).doing_without(set_anew);
            revival.argv = revival.argv.as_ref().map(|argv| fleet.vault.withhold(argv));
            fleet.store.note(revival);
        }
        let launched = revival.as_ref().filter(|_| record.agent.is_some());
        record.surroundings =
            launched.map_or_else(|| fleet.vault.seal(&env, &[]), |it| it.surroundings.clone());
        record.argv = fleet.vault.withhold(&record.argv);
        fleet.store.note(record);
        has_changed = true;
    }
    if has_changed {
        // The write-ahead log still holds the records as they were.
        fleet.store.checkpoint();
    }
}
