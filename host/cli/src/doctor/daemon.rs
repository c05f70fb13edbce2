//! The daemon's socket and its state file.

use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::sync::mpsc;
use std::time::Duration;

use hive_config::Places;
use hive_daemon::survey::{self, StoreError};
use hive_protocol::client::ClientError;
use hive_protocol::methods::Ping;

use super::{Report, Scratch, counted, quoted};
use crate::host::Host;

const PATIENCE: Duration = Duration::from_secs(10);
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Says whether a daemon is there, in whatever health.
pub fn check_socket(report: &mut Report, host: &Host) -> bool {
    let (client, (sender, answer)) = (host.client.clone(), mpsc::channel());
    // A frozen daemon takes the connection and never answers.
    std::thread::spawn(move || sender.send(client.call(&Ping {})).is_ok());
    let (socket, places) = (host.client.socket().display(), &host.places);
    let end_it = || {
        let process = lock_holder(places).filter(|_| host.client.socket() == places.socket);
        let how = process.map_or("end it".to_owned(), |pid| format!("run `kill -9 {pid}`"));
        format!("{how}; its panes keep running, and the next command starts a new daemon")
    };
    match answer.recv_timeout(PATIENCE) {
        Ok(Ok(pong)) if pong.version == VERSION => report.ok(format!("hive {VERSION} answers at {socket}")),
        Ok(Ok(pong)) => report.warning(
            format!("the daemon is hive {}, and this is hive {VERSION}", pong.version),
            "run `hive server stop`; its panes keep running, and the next command starts this version",
        ),
        Ok(Err(ClientError::NotRunning { source, .. })) => {
            let is_other_file =
                fs::symlink_metadata(host.client.socket()).is_ok_and(|it| !it.file_type().is_socket());
            if host.client.socket() != places.socket {
                let what = format!("HIVE_SOCKET_PATH names {socket}, where no daemon answers: {source}");
                report
                    .fault(what, "unset HIVE_SOCKET_PATH, or start that daemon with `hive server --socket`");
            } else if is_other_file {
                report.fault(
                    format!("{socket} is not a socket"),
                    format!("run `rm -r {}`", quoted(&places.socket)),
                );
            } else if let Some(pid) = lock_holder(places) {
                report.fault(format!("the daemon runs as process {pid}, but not at {socket}"), end_it());
                return true;
            } else {
                let panes = if places.has_holders() { ", which finds the panes again" } else { "" };
                report.ok(format!("no daemon runs; the next command starts one{panes}"));
            }
            return false;
        }
        Ok(Err(ClientError::Refused(error))) => report.fault(
            format!("the daemon at {socket} refuses this command: {error}"),
            "unset HIVE_TOKEN, or set it to one from `hive uhp token create`",
        ),
        Ok(Err(error)) => report.fault(format!("{socket}: {error}"), end_it()),
        Err(_) => report.fault(format!("the daemon at {socket} is silent for {PATIENCE:?}"), end_it()),
    }
    true
}

pub fn check_state(report: &mut Report, places: &Places, scratch: &Scratch, is_running: bool) {
    let file = places.state_file();
    let (name, log) = (file.display(), places.log_file());
    let beside = fs::read_dir(places.session_folder()).into_iter().flatten().flatten().map(|it| it.path());
    let is_set_aside =
        |extension: &str| extension.strip_prefix("damaged-").is_some_and(|it| it.parse::<u32>().is_ok());
    for kept in beside.filter(|path| path.extension().is_some_and(|it| is_set_aside(&it.to_string_lossy()))) {
        let mend = format!("run `rm {}*` once you need nothing from it", quoted(&kept));
        report.warning(format!("a damaged state file was set aside as {}", kept.display()), mend);
    }
    // A copy of a file that is being written could look damaged.
    if is_running {
        return report.ok(format!("the daemon has {name} open, and logs to {}", log.display()));
    }
    if !file.exists() {
        return report.ok("nothing is stored yet");
    }
    match scratch.copy_database(&file).map_err(StoreError::from).and_then(|copy| survey::records(&copy)) {
        Ok(records) => match records.iter().filter(|record| record.understood.is_none()).count() {
            0 => report.ok(format!("{name} holds {}", counted(records.len(), "record"))),
            count => report.warning(
                format!("{name} holds {} that this hive cannot read", counted(count, "record")),
                "go back to the hive that wrote them, or go on without them: they stay in the file",
            ),
        },
        Err(error @ StoreError::Newer(_)) => {
            report.fault(format!("{name}: {error}"), "upgrade hive, or move the file away to start afresh")
        }
        Err(error @ StoreError::Damaged(_)) => report.fault(
            format!("{name}: {error}"),
            "put a backup in its place, or run `hive ls`: the daemon sets it aside and finds running panes again",
        ),
        Err(error) => report.fault(format!("{name}: {error}"), "make it a file that you can read and write"),
    }
}

/// The process of this session's daemon, if one lives. Trying the lock could turn a starting daemon away.
fn lock_holder(places: &Places) -> Option<u32> {
    let file = places.lock_file().canonicalize().ok()?;
    let pid = std::fs::read_to_string(&file).ok()?.trim().parse().ok()?;
    hive_os::process::open_paths(pid).contains(&file).then_some(pid)
}
