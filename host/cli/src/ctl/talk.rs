//! The verbs that prompt an agent and wait for it.

use std::io::Read as _;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use clap::Args;
use hive_protocol::condition::now_ms;
use hive_protocol::frame;
use hive_protocol::methods::{
    AgentCollect, AgentDeliver, AgentExplain, AgentReply, AgentStatus, AgentUntil, Delivery, Receipt,
    Trouble, TurnOutcome, TurnReply,
};
use serde_json::{Value, json};

use super::Target;
use crate::failure::{Failure, TIMEOUT_EXIT};
use crate::host::Host;
use crate::output::{Outcome, Output};
use crate::{ask, time, trouble};

const REPLY_TIMEOUT_MS: u64 = 100_000;
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);

/// Give an agent a prompt; succeeds once its turn starts or the prompt is queued
///
/// While the agent works or waits for the reset of a usage limit, the prompt is stored and goes afterwards. A slash
/// command, or a line for a pane without an agent, is just entered. After a slash command, the next prompt waits until
/// the screen or the session has changed and the screen is still, for 5 s at most.
///
/// Nothing is typed into a dialog, a menu or a draft, or while the status is unknown: that fails with
/// `AGENT_NOT_READY`. It also fails if the agent that got the last prompt has gone, because the shell in its place
/// would run the text; `hive ctl keys` types there. `TIMEOUT` means that Enter was pressed, and the turn may yet start.
///
/// Control characters other than line ends and tabs are dropped. The command carries on across a crash of the daemon.
#[derive(Args)]
pub struct Send {
    #[command(flatten)]
    target: Target,
    /// The prompt, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// How long to wait for the agent to be ready, and again for its turn to start [default: 60s]; with --wait,
    /// also for the reply [default: 100s]. A bare number is milliseconds
    #[arg(long, value_name = "DURATION", value_parser = time::milliseconds)]
    timeout: Option<u64>,
    /// Wait for the reply to this prompt, and print it as `read` does
    #[arg(long)]
    wait: bool,
    /// Type although the agent's status is unknown; never into a known dialog
    #[arg(long)]
    force: bool,
    /// Refuse a pane without an agent, as `hive mcp` does
    #[arg(long, hide = true)]
    agent_only: bool,
}

/// Wait for the reply to the latest prompt, and print it
///
/// The reply comes from the agent's journal, never from the screen. An interrupted or failed turn exits 1. So does a
/// prompt that waits in a held queue, at once and with --poll too. The command carries on across a crash of the daemon.
///
/// A restarted, resumed or forked agent has no reply until its next turn; `hive ctl conversation` shows earlier ones.
#[derive(Args)]
pub struct Read {
    #[command(flatten)]
    target: Target,
    /// The reply to this prompt, whatever was sent later: the `promptId` that --json printed for it
    #[arg(long, value_name = "ID")]
    prompt: Option<String>,
    /// Exit 4 after this long, such as 5m; a bare number is milliseconds [default: 100s]
    #[arg(long, value_name = "DURATION", value_parser = time::milliseconds)]
    timeout: Option<u64>,
    /// Answer at once, and exit 0 if the turn has not ended
    #[arg(long)]
    poll: bool,
}

#[derive(Args)]
pub struct Wait {
    #[command(flatten)]
    target: Target,
    /// Any of idle, working, blocked, done and unknown; idle matches done too
    #[arg(long, value_name = "STATUSES", value_delimiter = ',', value_parser = parse_status, default_value = "idle,blocked")]
    until: Vec<AgentStatus>,
    /// Exit 4 after this long, such as 5m; a bare number is milliseconds [default: never]
    #[arg(long, value_name = "DURATION", value_parser = time::milliseconds)]
    timeout: Option<u64>,
}

impl Send {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let text = if self.text == "-" { read_prompt()? } else { self.text };
        if self.wait {
            // An agent that gives no replies says so now, before it has the prompt.
            let look = || AgentReply {
                through_reset: false,
                pane: self.target.pane(),
                timeout_ms: 0,
                prompt_id: Some(String::new()),
            };
            if let Some(refusal) = host.call_across_crashes(look).err().filter(|it| it.code == "UNSUPPORTED")
            {
                return Err(Failure::new(refusal.code, format!("nothing was sent: {}", refusal.message)));
            }
        }
        let left = countdown(self.timeout.unwrap_or(REPLY_TIMEOUT_MS));
        let request = AgentDeliver {
            pane: self.target.pane(),
            text,
            timeout_ms: self.timeout,
            idempotency_key: Some(hive_daemon::random::hex()),
            force: self.force,
            agent_only: self.agent_only,
        };
        let Receipt { delivery, prompt_id, .. } = host.call_across_crashes(|| request.clone())?;
        if self.wait {
            return Read { target: self.target, prompt: Some(prompt_id), timeout: Some(left()), poll: false }
                .run(host, output);
        }
        let result = json!({"ok": true, "delivery": delivery, "promptId": prompt_id});
        if let Some(trouble) = (delivery == Delivery::Queued).then(|| holding(host, &self.target)).flatten() {
            let why = trouble.in_words(now_ms()).unwrap_or_default();
            return output.result(trouble::added_to(result, &trouble), || format!("queued to wait: {why}"));
        }
        output.result(result, || {
            match delivery {
                Delivery::Started => "the turn has started",
                Delivery::Queued => "queued until the agent can take it",
                Delivery::Entered => "entered",
            }
            .into()
        })
    }
}

/// What holds the pane's queue. The prompt is stored already, so a failure to learn this fails nothing.
fn holding(host: &Host, target: &Target) -> Option<Trouble> {
    let explanation = host.call(&AgentExplain { target: Some(target.pane()), pane: None }).ok()?;
    Some(explanation.trouble).filter(|trouble| trouble.held)
}

pub fn read_prompt() -> Result<String, Failure> {
    let mut bytes = Vec::new();
    std::io::stdin().take(frame::MAX_BYTES as u64).read_to_end(&mut bytes)?;
    let text =
        String::from_utf8(bytes).map_err(|_| Failure::new("BAD_REQUEST", "the prompt is not UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
}

impl Read {
    fn request(&self, timeout_ms: u64) -> AgentReply {
        AgentReply {
            through_reset: false,
            pane: self.target.pane(),
            timeout_ms,
            prompt_id: self.prompt.clone(),
        }
    }

    /// Tells a person why no reply comes while the agent does not work, until what this gives is dropped.
    fn explain_wait(&self, host: &Host, output: Output) -> mpsc::Sender<()> {
        let (client, look, (sender, waiting)) = (host.client.clone(), self.request(0), mpsc::channel());
        std::thread::spawn(move || {
            let mut told = None;
            while waiting.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                let stands = |it: &TurnReply| it.outcome.is_none() && it.status != Some(AgentStatus::Working);
                let why = client.call(&look).ok().filter(stands).and_then(|reply| match reply.status {
                    Some(AgentStatus::Blocked) => {
                        Some(format!("{}; see `hive approve {}`", reply.note?, look.pane.0))
                    }
                    _ => reply.note,
                });
                if let Some(why) = why.as_ref().filter(|_| why != told) {
                    output.remark(&format!("waiting, since {why}"));
                }
                told = why;
            }
        });
        sender
    }

    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let explaining = ask::is_attended().then(|| self.explain_wait(host, output));
        let left = countdown(if self.poll { 0 } else { self.timeout.unwrap_or(REPLY_TIMEOUT_MS) });
        let collect = |reader| {
            host.call_across_crashes(|| AgentCollect {
                through_reset: false,
                pane: self.target.pane(),
                reader,
                timeout_ms: left(),
                prompt_id: self.prompt.clone(),
            })
        };
        // A token that only reads can still give the reply.
        let is_allowed =
            |reply: &Result<_, Failure>| !reply.as_ref().is_err_and(|it| it.code == "UNAUTHORIZED");
        let reply = host.own_pane().map(collect).filter(is_allowed);
        let reply = reply.unwrap_or_else(|| host.call_across_crashes(|| self.request(left())))?;
        drop(explaining);
        let TurnReply { outcome, text, truncated, note, status, question, trouble, .. } = reply;
        let final_status = match outcome {
            Some(_) => "turn",
            None if trouble.held => "held",
            None => "timeout",
        };
        let mut result = json!({
            "text": text,
            "finalStatus": final_status,
            "truncated": truncated,
            "outcome": outcome,
            "status": status,
        });
        for (key, value) in [("note", &note), ("question", &question), ("promptId", &self.prompt)] {
            if let Some(value) = value {
                result[key] = value.as_str().into();
            }
        }
        output.result(with_any(result, &trouble), || text.unwrap_or_default())?;
        // Without an outcome, the note has said all of it.
        let reason = outcome.and_then(|_| trouble.in_words(now_ms()));
        note.iter().chain(&reason).for_each(|line| output.remark(line));
        Ok(match outcome {
            Some(TurnOutcome::Finished) => ExitCode::SUCCESS,
            Some(TurnOutcome::Interrupted | TurnOutcome::Failed) => ExitCode::FAILURE,
            None if trouble.held => ExitCode::FAILURE,
            None if self.poll => ExitCode::SUCCESS,
            None => ExitCode::from(TIMEOUT_EXIT),
        })
    }
}

impl Wait {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let left = countdown(self.timeout.unwrap_or(u64::MAX));
        let request = || AgentUntil {
            through_reset: false,
            pane: self.target.pane(),
            statuses: self.until.clone(),
            timeout_ms: left(),
        };
        let waited = host.call_across_crashes(request)?;
        let status = waited.status.map_or("without an agent", AgentStatus::as_str);
        if !waited.matched {
            let why = waited.note.unwrap_or_else(|| format!("it is {status}"));
            let message = format!("gave up waiting for {}: {why}", self.target.pane);
            if !waited.trouble.held {
                return Err(Failure::new("TIMEOUT", message));
            }
            let facts = trouble::added_to(json!({"status": waited.status}), &waited.trouble);
            return Ok(output.fail(&Failure::new("QUEUE_HELD", message), facts));
        }
        output.result(with_any(json!({"status": waited.status}), &waited.trouble), || status.into())?;
        if let Some(why) = trouble::remark(&waited.trouble) {
            output.remark(&if waited.trouble.cause.is_some() {
                format!("the turn failed: {why}")
            } else {
                why
            });
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn with_any(result: Value, trouble: &Trouble) -> Value {
    if *trouble == Trouble::default() { result } else { trouble::added_to(result, trouble) }
}

/// The milliseconds that are left of `timeout`, counted from now.
pub fn countdown(timeout: u64) -> impl Fn() -> u64 {
    let began = Instant::now();
    move || Duration::from_millis(timeout).saturating_sub(began.elapsed()).as_millis() as u64
}

pub fn statuses() -> impl Iterator<Item = AgentStatus> {
    AgentStatus::ALL.into_iter().chain([AgentStatus::Unknown])
}

fn parse_status(text: &str) -> Result<AgentStatus, String> {
    let status = statuses().find(|status| status.as_str().eq_ignore_ascii_case(text.trim()));
    status.ok_or_else(|| "a status is idle, working, blocked, done or unknown".into())
}
