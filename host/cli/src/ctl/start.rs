//! The verbs that open a pane.

use std::path::PathBuf;

use clap::Args;
use hive_protocol::methods::{AgentSpawn, Launched, Origin, OwnWorktree, PaneLaunch, PaneMode, TerminalSize};
use serde_json::json;

use crate::agents::Choices;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};
use crate::work::Access;

/// Start an agent in a new pane
///
/// It returns once the agent is up or after a second, and fails if the agent has exited by then. The prompt waits for
/// as long as a dialog, such as a question of trust, is in the way.
///
/// The pane gets the folder and the environment of this command, less the variables that mark another agent's tool
/// call, plus `HIVE_PANE_ID`, `HIVE_SOCKET_PATH` and `HIVE_BIN_PATH`.
#[derive(Args)]
pub struct Spawn {
    /// An id from `hive agents list`; without it, the default agent, or else the first one on PATH
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    /// Typed once the agent is ready for it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    #[command(flatten)]
    choices: Choices,
    /// Give options their unattended values, which may lift the agent's permission prompts
    #[arg(long)]
    unattended: bool,
    /// What the kernel lets it change [default: all that you may]
    #[arg(long, value_name = "LEVEL")]
    access: Option<Access>,
    /// Have the agent that runs this command asked first when the new one wants these tools
    #[arg(long, value_name = "all|TOOL,TOOL", value_delimiter = ',', num_args = 0..=1, default_missing_value = "all")]
    supervise: Vec<String>,
    /// Run it over the Agent Client Protocol, not in its own terminal interface
    #[arg(long)]
    acp: bool,
    /// Agree to fetch the ACP adapter that the agent needs, if any
    #[arg(long, requires = "acp")]
    fetch_adapter: bool,
    /// A name from `hive agents profile list`
    #[arg(long, value_name = "PROFILE")]
    profile: Option<String>,
    /// At a usage limit, hand its work to this agent, or to this profile of it
    #[arg(long, value_name = "handoff:AGENT[@PROFILE]")]
    on_limit: Option<String>,
    /// Start in this branch's own worktree; the branch and the worktree are made if need be
    #[arg(long, value_name = "BRANCH")]
    worktree: Option<String>,
    /// Where a new branch starts [default: the main worktree's head]
    #[arg(long, value_name = "COMMIT", requires = "worktree")]
    base: Option<String>,
    /// A shell command to run in the worktree first [default: the `worktree-setup` setting]
    #[arg(long, value_name = "COMMAND", requires = "worktree")]
    setup: Option<String>,
    /// The workspace to open in, and without --cwd its folder: its id, its name or a part of its name
    #[arg(long, alias = "frame")]
    workspace: Option<String>,
    /// Do not send its replies to the agent that runs this command
    #[arg(long)]
    no_report: bool,
    #[command(flatten)]
    pane: NewPane,
    /// More arguments for the agent
    #[arg(last = true)]
    args: Vec<String>,
}

#[derive(Args)]
pub struct Run {
    /// The agent to take this pane for, when a sandbox hides its process
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    #[command(flatten)]
    pane: NewPane,
    /// The command; without one, your shell
    #[arg(trailing_var_arg = true)]
    argv: Vec<String>,
}

#[derive(Args)]
pub struct NewPane {
    /// A name to use in place of the pane's id; it is unique, and not a number
    #[arg(long)]
    pub name: Option<String>,
    /// The folder to start in [default: this one]
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// The terminal's size until someone attaches [default: 120x40]
    #[arg(long, value_name = "COLUMNSxROWS", value_parser = parse_size)]
    size: Option<TerminalSize>,
}

impl Spawn {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let (origin, workspace) = self.pane.place(host, self.workspace.as_deref())?;
        let request = AgentSpawn {
            agent: self.agent,
            name: self.pane.name,
            prompt: self.prompt,
            args: self.args,
            options: self.choices.by_id()?,
            unattended: self.unattended,
            mode: if self.acp { PaneMode::Acp } else { PaneMode::Terminal },
            fetch_adapter: self.fetch_adapter,
            profile: self.profile.clone(),
            supervise: self.supervise,
            on_limit: self.on_limit,
            workspace,
            report: origin.parent.is_some() && !self.no_report,
            access: self.access.map(Into::into),
            idempotency_key: Some(hive_daemon::random::hex()),
            continues: None,
            worktree: self.worktree.map(|branch| OwnWorktree { branch, base: self.base, setup: self.setup }),
            origin,
        };
        let launched = super::switch::call_with_consent(host, output, request, |it| it.fetch_adapter = true);
        let launched = launched.map_err(|mut failure| {
            if let (Some(profile), Ok(paths)) = (&self.profile, crate::host::paths()) {
                failure.message += &crate::mistyped::profile_hint(&paths, profile);
            }
            failure
        })?;
        announce(&launched, output)
    }
}

impl Run {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let origin = self.pane.origin(host)?;
        announce(
            &host.call(&PaneLaunch { argv: self.argv, name: self.pane.name, agent: self.agent, origin })?,
            output,
        )
    }
}

impl NewPane {
    pub fn in_folder(cwd: Option<PathBuf>) -> NewPane {
        NewPane { name: None, cwd, size: None }
    }

    /// Its origin, and the id of the workspace that `wanted` names.
    pub fn place(&self, host: &Host, wanted: Option<&str>) -> Result<(Origin, Option<String>), Failure> {
        let Some(wanted) = wanted else { return Ok((self.origin(host)?, None)) };
        let workspace = super::workspaces::find(host, wanted)?;
        let cwd = self.cwd.clone().or(Some(workspace.cwd.into()));
        Ok((NewPane { cwd, name: None, size: self.size }.origin(host)?, Some(workspace.workspace_id)))
    }

    pub fn origin(&self, host: &Host) -> Result<Origin, Failure> {
        let folder = self.cwd.clone().unwrap_or_else(|| ".".into());
        let refuse =
            |cause: String| Failure::new("BAD_REQUEST", format!("the folder {}: {cause}", folder.display()));
        let cwd = folder.canonicalize().map_err(|error| refuse(error.to_string()))?;
        let cwd = cwd.into_os_string().into_string().map_err(|_| refuse("its name is not UTF-8".into()))?;
        let env = hive_daemon::own_environment();
        Ok(Origin { cwd, env: Some(env), size: self.size, parent: host.own_pane() })
    }
}

pub fn announce(launched: &Launched, output: Output) -> Outcome {
    let mut result = json!({"tileId": launched.pane});
    for (key, value) in [("promptId", &launched.prompt_id), ("note", &launched.note)] {
        if let Some(value) = value {
            result[key] = value.as_str().into();
        }
    }
    if let Some(note) = &launched.note {
        output.remark(note);
    }
    output.result(result, || format!("started pane {}", launched.pane))
}

fn parse_size(text: &str) -> Result<TerminalSize, String> {
    let parse = |(columns, rows): (&str, &str)| {
        Some(TerminalSize { columns: columns.trim().parse().ok()?, rows: rows.trim().parse().ok()? })
    };
    text.split_once(['x', 'X']).and_then(parse).ok_or_else(|| "a size looks like 120x40".into())
}
