//! `hive land`.

use clap::Args;
use hive_protocol::PaneRef;
use hive_protocol::client::ClientError;
use hive_protocol::methods::{AgentDeliver, Landed, PaneLand, WhichRepository, WorktreeRemove};
use serde_json::json;

use crate::ask;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Arguments {
    /// A pane's id or name
    pane: String,
    /// The message for what is not committed yet, and for a squash [default: the agent's last request]
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// A shell command that must pass on the merged result [default: the Git setting hive.gate]
    #[arg(long, value_name = "COMMAND")]
    gate: Option<String>,
    /// The branch to land on [default: the one that it started from]
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// Land it as one commit
    #[arg(long)]
    squash: bool,
    /// Push it and open a pull request with gh, in place of advancing the base
    #[arg(long)]
    pr: bool,
    /// Give a failed gate or a conflict to the agent as a prompt, without asking
    #[arg(long)]
    send_back: bool,
    /// Afterwards close the pane and remove its worktree, without asking
    #[arg(long)]
    remove: bool,
}

impl Arguments {
    pub fn run(&self, host: &Host, output: Output) -> Outcome {
        let request = PaneLand {
            pane: self.pane(),
            message: self.message.clone(),
            gate: self.gate.clone(),
            into: self.into.clone(),
            squash: self.squash,
            pr: self.pr,
            env: Some(hive_daemon::own_environment()),
            idempotency_key: Some(format!("{}-{}", std::process::id(), hive_protocol::condition::now_ms())),
        };
        let landed = match host.request_across_crashes(|| request.clone()) {
            Err(ClientError::Refused(error)) => return Err(self.after_refusal(host, error, output)),
            landed => landed?,
        };
        let Landed { commit, url, branch, into, .. } = &landed;
        let words = url.clone().unwrap_or_else(|| format!("landed {branch} on {into} as {commit:.12}"));
        let printed = output.data(json!(landed), || words);
        if let Some(folder) = &landed.worktree {
            self.offer_removal(host, folder, output)?;
        }
        printed
    }

    fn pane(&self) -> PaneRef {
        PaneRef(self.pane.clone())
    }

    fn after_refusal(&self, host: &Host, error: hive_protocol::Error, output: Output) -> Failure {
        let Some(text) = error.follow_up().map(str::to_owned) else { return error.into() };
        let mut failure = Failure::from(error);
        let asks = !self.send_back && !output.json && ask::is_attended();
        let is_wanted = match asks {
            true => ask::agrees(&format!("{}\nSend that to the agent?", failure.message)).unwrap_or(false),
            false => self.send_back,
        };
        if asks {
            "nothing was landed".clone_into(&mut failure.message);
        }
        let deliver = AgentDeliver {
            pane: self.pane(),
            text,
            timeout_ms: None,
            idempotency_key: None,
            force: false,
            agent_only: true,
        };
        failure.message += &match is_wanted.then(|| host.call(&deliver)) {
            Some(Ok(_)) => "\nthe agent has been told; land again when it is done".to_owned(),
            Some(Err(why)) => format!("\nthe agent could not be told: {}", why.message),
            None => "\n--send-back gives that to the agent".to_owned(),
        };
        failure
    }

    /// The landing stands, whatever becomes of this.
    fn offer_removal(&self, host: &Host, folder: &str, output: Output) -> Result<(), Failure> {
        let question = format!("Close {} and remove its worktree?", self.pane);
        if !self.remove && (output.json || !ask::is_attended() || !ask::agrees(&question)?) {
            output.remark(&format!(
                "its worktree stays; `hive close {}` and `hive worktree remove {folder}` remove it",
                self.pane
            ));
            return Ok(());
        }
        let which =
            WhichRepository { env: Some(hive_daemon::own_environment()), ..WhichRepository::default() };
        let removal =
            WorktreeRemove { path: folder.to_owned(), force: false, closing: Some(self.pane()), which };
        let words =
            host.call(&removal).map_or_else(|failure| failure.message, |_| format!("removed {folder}"));
        Output { json: false }.remark(&words);
        Ok(())
    }
}
