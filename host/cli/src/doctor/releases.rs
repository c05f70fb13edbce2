//! Agents whose release is outside those that they were proven on.

use std::ffi::OsStr;
use std::path::Path;
use std::thread;

use hive_agents::probe::Probe;
use hive_catalog::Entry;
use hive_protocol::methods::{AgentExplain, PaneOverview};

use super::Report;
use crate::host::Host;

pub fn check_programs(report: &mut Report, found: &[&Entry], path: &OsStr, cache: &Path) {
    let ask = |entry: &Entry| {
        let (id, bin, proven) = (entry.id(), &entry.agent.bin, entry.agent.verified.as_ref()?);
        let release = Probe::start(entry, path, cache).ok()?.version;
        let side = match (proven.is_older_than(&release), proven.is_newer_than(&release)) {
            (true, _) => "newer",
            (_, true) => "older",
            _ => return None,
        };
        Some(format!(
            "{release} is {side} than what {id} was proven on ({proven}); should its status be wrong, \
             `hive agents record --mask -- {bin}` records a case for a report"
        ))
    };
    thread::scope(|scope| {
        let asked: Vec<_> = found.iter().map(|entry| scope.spawn(|| ask(entry))).collect();
        asked.into_iter().filter_map(|asked| asked.join().ok()?).for_each(|what| report.ok(what));
    });
}

/// Only for a daemon that answers.
pub fn check_panes(report: &mut Report, host: &Host) {
    let workspaces = host.client.call(&PaneOverview {}).into_iter().flat_map(|it| it.workspaces);
    for pane in workspaces.flat_map(|it| it.panes).filter(|it| it.status.is_some()).map(|it| it.pane) {
        let explanation = host.client.call(&AgentExplain { target: None, pane: Some(pane.into()) });
        if let Some(mismatch) = explanation.ok().and_then(|it| it.mismatch) {
            let mend =
                format!("upgrade hive, or report it with `{}`, which masks the words", mismatch.command);
            report.warning(format!("pane {pane}: {}", mismatch.what), mend);
        }
    }
}
