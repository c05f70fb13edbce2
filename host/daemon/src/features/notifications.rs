//! What keeps a person informed: notifications, and branches that follow a checkout.

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use hive_config::NotifyVia;
use hive_protocol::methods::{Notification, NotificationKind, PaneSummary};
use serde_json::json;
use tokio::process::Command;
use tokio::sync::Notify;

use crate::base::subprocess;
use crate::fleet::launch;
use crate::git::repository;
use crate::pane::PaneState;
use crate::plain;
use crate::registry::{Watch, real_paths};
use crate::server::daemon::Daemon;

const LONGEST_LABEL: usize = 60;
const LONGEST_BODY: usize = 240;
const COMMAND_PATIENCE: Duration = Duration::from_secs(30);
const MOST_COMMANDS: usize = 64;
const MOST_OUTPUT: usize = 1 << 20;
/// A rebase moves the head many times in a row.
const CHECKOUT_TIME: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Attention {
    /// A head has moved, or the folders of the panes have changed.
    stale: Arc<Notify>,
    running_commands: Cell<usize>,
}

pub struct News {
    pub kind: NotificationKind,
    /// What the agent does, to follow its label.
    pub what: &'static str,
    pub detail: Option<String>,
    pub summary: PaneSummary,
}

impl Attention {
    pub fn folders_changed(&self) {
        self.stale.notify_one();
    }
}

/// Runs for as long as the daemon does.
pub async fn follow_branches(daemon: Rc<Daemon>) {
    let stale = &daemon.attention.stale;
    // A daemon without panes needs none of the few watchers that the system allows.
    stale.notified().await;
    let mut watch = match Watch::new(stale.clone()) {
        Ok(watch) => watch,
        Err(error) => return tracing::warn!("the branches of panes will not follow a checkout: {error}"),
    };
    loop {
        let panes = daemon.panes();
        let heads = panes.iter().map(|pane| repository::head_around(Path::new(&pane.state().cwd)));
        // Watched before they are read, so that no change falls in between.
        watch.set(real_paths(heads.collect()));
        panes.into_iter().for_each(|pane| pane.update(PaneState::read_branch));
        // Panes have come or gone, which leaves much behind.
        hive_os::own::release_spare_memory();
        stale.notified().await;
        tokio::time::sleep(CHECKOUT_TIME).await;
    }
}

impl Daemon {
    pub fn notify(self: &Rc<Self>, News { kind, what, detail, summary }: News) {
        let registry = self.registry();
        let (via, argv) = (registry.settings().notify, &registry.settings().notify_command);
        let workspace = self.layout.borrow().workspace_of(summary.pane).map(|it| it.name.clone());
        let workspace = workspace.unwrap_or_default();
        let place = match &summary.branch {
            Some(branch) => format!("{workspace} ({branch})"),
            None => workspace.clone(),
        };
        let notification = Notification {
            pane: summary.pane,
            kind,
            title: format!("{} {what}", plain::line(&summary.label, LONGEST_LABEL)),
            body: plain::line(&detail.filter(|it| !it.trim().is_empty()).unwrap_or(place), LONGEST_BODY),
            via: via
                .unwrap_or(if argv.is_empty() { NotifyVia::Auto } else { NotifyVia::Off })
                .as_str()
                .into(),
        };
        self.events.publish("notification", json!(notification));

        let Some((program, arguments)) = argv.split_first() else { return };
        let mut command = Command::new(program);
        command.args(arguments).current_dir(launch::home()).env_remove("HIVE_PANE_ID").envs([
            (
                "HIVE_NOTIFY_KIND",
                if kind == NotificationKind::Blocked { "blocked" } else { "done" }.to_owned(),
            ),
            ("HIVE_NOTIFY_TITLE", notification.title),
            ("HIVE_NOTIFY_BODY", notification.body),
            ("HIVE_NOTIFY_PANE", summary.pane.to_string()),
            ("HIVE_NOTIFY_NAME", plain::one_line(&summary.name.unwrap_or_default())),
            ("HIVE_NOTIFY_AGENT", summary.agent.unwrap_or_default()),
            ("HIVE_NOTIFY_CWD", summary.cwd),
            ("HIVE_NOTIFY_WORKSPACE", plain::one_line(&workspace)),
            ("HIVE_NOTIFY_BRANCH", plain::one_line(&summary.branch.unwrap_or_default())),
            ("HIVE_SOCKET_PATH", self.places.socket.display().to_string()),
            ("HIVE_BIN_PATH", self.program.path.display().to_string()),
        ]);
        let (daemon, program) = (self.clone(), program.clone());
        tokio::task::spawn_local(async move {
            if let Err(why) = daemon.attention.run(command).await {
                tracing::warn!("the notify-command {program:?} {why}");
            }
        });
    }
}

impl Attention {
    async fn run(&self, mut command: Command) -> Result<(), String> {
        if self.running_commands.get() == MOST_COMMANDS {
            return Err(format!("was not run, since {MOST_COMMANDS} earlier ones have yet to end"));
        }
        self.running_commands.update(|count| count + 1);
        let finished = subprocess::run(&mut command, COMMAND_PATIENCE, MOST_OUTPUT).await;
        self.running_commands.update(|count| count - 1);
        let finished = finished.map_err(|error| match error {
            subprocess::RunError::Late { patience, .. } => format!("was stopped after {patience:?}"),
            other => other.to_string(),
        })?;
        match finished.status {
            Some(status) if status.success() => Ok(()),
            Some(status) => Err(format!("ended with {status}")),
            None => Err("was stopped for printing more than 1 MiB".to_owned()),
        }
    }
}
