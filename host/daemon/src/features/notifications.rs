//! Telling a person that an agent has blocked or finished.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use hive_config::NotifyVia;
use hive_core::plain;
use hive_protocol::Event;
use hive_protocol::methods::{Notification, NotificationKind};
use serde_json::json;
use tokio::process::Command;

use crate::base::{home, subprocess};
use crate::fleet::{Attendant, Fleet};
use crate::pane::News;

const LONGEST_LABEL: usize = 60;
/// Limit on notifications and logs: characters of a notification. The rest is cut.
const LONGEST_BODY: usize = 240;
/// Limit on notifications and logs: the time of `notify-command`. Then it is ended.
const COMMAND_PATIENCE: Duration = Duration::from_secs(30);
/// Limit on notifications and logs: runs of `notify-command` at once. No more are started.
const MOST_COMMANDS: usize = 64;
const MOST_OUTPUT: usize = 1 << 20;

pub struct Notifications {
    fleet: Rc<Fleet>,
    running_commands: Cell<usize>,
}

impl Attendant for Notifications {
    fn notice(self: Rc<Self>, news: &News) {
        let (fleet, News { kind, what, detail, summary }) = (&self.fleet, news.clone());
        let registry = fleet.agents.common();
        let (via, argv) = (registry.settings().notify, &registry.settings().notify_command);
        let workspace = fleet.layout().workspace_of(summary.pane).map(|it| it.name.clone());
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
            trouble: summary.trouble.clone(),
        };
        fleet.events.publish(Event::Notification(notification.clone()));

        let Some((program, arguments)) = argv.split_first() else { return };
        let mut command = Command::new(program);
        command.args(arguments).current_dir(home()).env_remove("HIVE_PANE_ID").envs([
            (
                "HIVE_NOTIFY_KIND",
                if kind == NotificationKind::Blocked { "blocked" } else { "done" }.to_owned(),
            ),
            ("HIVE_NOTIFY_CAUSE", json!(summary.trouble.cause).as_str().unwrap_or_default().to_owned()),
            ("HIVE_NOTIFY_TITLE", notification.title),
            ("HIVE_NOTIFY_BODY", notification.body),
            ("HIVE_NOTIFY_PANE", summary.pane.to_string()),
            ("HIVE_NOTIFY_NAME", plain::one_line(&summary.name.unwrap_or_default())),
            ("HIVE_NOTIFY_AGENT", summary.agent.unwrap_or_default()),
            ("HIVE_NOTIFY_CWD", summary.cwd),
            ("HIVE_NOTIFY_WORKSPACE", plain::one_line(&workspace)),
            ("HIVE_NOTIFY_BRANCH", plain::one_line(&summary.branch.unwrap_or_default())),
            ("HIVE_SOCKET_PATH", fleet.places.socket.display().to_string()),
            ("HIVE_BIN_PATH", fleet.program.path.display().to_string()),
        ]);
        let program = program.clone();
        tokio::task::spawn_local(async move {
            if let Err(why) = self.run(command).await {
                tracing::warn!("the notify-command {program:?} {why}");
            }
        });
    }
}

impl Notifications {
    pub fn new(fleet: &Rc<Fleet>) -> Notifications {
        Notifications { fleet: fleet.clone(), running_commands: Cell::new(0) }
    }
    async fn run(&self, command: Command) -> Result<(), String> {
        if self.running_commands.get() == MOST_COMMANDS {
            return Err(format!("was not run, since {MOST_COMMANDS} earlier ones have yet to end"));
        }
        self.running_commands.update(|count| count + 1);
        let finished = subprocess::run(command, COMMAND_PATIENCE, MOST_OUTPUT).await;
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
