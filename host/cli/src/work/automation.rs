//! `hive automation`: prompts on a schedule.

use clap::Subcommand;
use hive_protocol::PaneRef;
use hive_protocol::methods::{
    Automation, AutomationCreate, AutomationDelete, AutomationDisable, AutomationEnable, AutomationGet,
    AutomationHealth, AutomationHistory, AutomationList, AutomationPolicy, AutomationPreview,
    AutomationRebind, AutomationRun, AutomationState, AutomationTarget, AutomationTask, AutomationUpdate,
    ScheduledRun, TheAutomation, WorkerMode,
};
use serde_json::json;

use super::definition::Definition;
use super::when::{self, When};
use super::{fields, listing, word};
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, shorten};

#[derive(Subcommand)]
pub enum Verb {
    /// Schedule a prompt, for a new worker (--agent) or a live agent (--pane)
    Create {
        /// What to call it
        name: String,
        #[command(flatten)]
        definition: Box<Definition>,
        /// Store it switched off
        #[arg(long)]
        disabled: bool,
        /// A repeat with the same key creates nothing new
        #[arg(long, value_name = "KEY")]
        idempotency_key: Option<String>,
    },
    /// List the automations
    List,
    /// Show one
    #[command(visible_alias = "show")]
    Get {
        /// An automation's id or name, as `hive automation list` shows it
        id: String,
    },
    /// Change what the flags name
    Update {
        /// An automation's id or name, as `hive automation list` shows it
        id: String,
        /// Its new name
        #[arg(long)]
        name: Option<String>,
        /// Give its runs this command's variables, in place of those that it was made with
        #[arg(long)]
        new_env: bool,
        #[command(flatten)]
        definition: Box<Definition>,
    },
    /// Switch one on
    Enable {
        /// An automation's id or name, as `hive automation list` shows it
        id: String,
    },
    /// Switch one off
    Disable {
        /// An automation's id or name, as `hive automation list` shows it
        id: String,
    },
    /// Aim one at the agent in another pane
    Rebind {
        /// An automation's id or name, as `hive automation list` shows it
        id: String,
        /// A pane's id or name
        pane: String,
    },
    /// Delete one, with its history
    Delete {
        /// An automation's id or name, as `hive automation list` shows it
        id: String,
    },
    /// Run one now
    Run {
        /// An automation's id or name, as `hive automation list` shows it
        id: String,
        /// A repeat with the same key runs nothing new
        #[arg(long, value_name = "KEY")]
        idempotency_key: Option<String>,
    },
    /// List runs, newest first
    History {
        /// Only the runs of the automation with this id
        id: Option<String>,
        /// How many, up to 200 [default: 50]
        #[arg(long)]
        limit: Option<usize>,
    },
    /// Print the next five times of a schedule
    Preview(When),
    /// Tell which ones could not run, or last failed
    Health,
}

impl Verb {
    fn target(&mut self) -> Option<&mut String> {
        match self {
            Verb::Get { id }
            | Verb::Update { id, .. }
            | Verb::Enable { id }
            | Verb::Disable { id }
            | Verb::Rebind { id, .. }
            | Verb::Delete { id }
            | Verb::Run { id, .. } => Some(id),
            Verb::History { id, .. } => id.as_mut(),
            Verb::Create { .. } | Verb::List | Verb::Preview(_) | Verb::Health => None,
        }
    }

    pub fn run(mut self, host: &Host, output: Output) -> Outcome {
        if let Some(typed) = self.target() {
            *typed = id_of(host, typed)?;
        }
        let show = |reply: TheAutomation| output.result(json!(reply), || describe(&reply.automation));
        match self {
            Verb::Create { name, definition, disabled, idempotency_key } => {
                if definition.prompt.is_none() || (definition.agent.is_none() && definition.pane.is_none()) {
                    return Err(Failure::new(
                        "USAGE",
                        "give --prompt, and --agent with --access or else --pane",
                    ));
                }
                let mut request = AutomationCreate {
                    enabled: Some(!disabled),
                    trigger: definition.when.required()?,
                    target: AutomationTarget::NewWorker,
                    task: AutomationTask {
                        title: name.clone(),
                        mode: WorkerMode::Workspace,
                        ..Default::default()
                    },
                    policy: AutomationPolicy::default(),
                    name,
                    idempotency_key,
                };
                definition.apply(host, &mut request)?;
                show(host.call(&request)?)
            }
            Verb::Update { id, name: new_name, new_env, definition } => {
                let Automation { name, trigger, target, task, policy, .. } =
                    host.call(&AutomationGet { id: id.clone() })?.automation;
                let name = new_name.unwrap_or(name);
                let mut draft = AutomationCreate {
                    name,
                    enabled: None,
                    trigger,
                    target,
                    task,
                    policy,
                    idempotency_key: None,
                };
                definition.apply(host, &mut draft)?;
                let AutomationCreate { name, enabled, trigger, target, task, policy, .. } = draft;
                show(host.call(&AutomationUpdate {
                    id,
                    name,
                    enabled,
                    trigger,
                    target,
                    task,
                    policy,
                    new_env,
                })?)
            }
            Verb::List => {
                let reply = host.call(&AutomationList {})?;
                let states = host.call(&AutomationHealth {})?.automations;
                let row = |it: &Automation| {
                    let state = states.iter().find(|state| state.id == it.id);
                    let result =
                        state.and_then(|it| Some(when::with_wait(word(it.last_status?), it.resumes_at)));
                    let result = result.unwrap_or_else(|| "-".to_owned());
                    [
                        it.id.clone(),
                        shorten(&it.name, 40),
                        when::describe(&it.trigger),
                        next(it),
                        result,
                        target(it),
                    ]
                };
                let rows = reply.automations.iter().map(row).collect();
                output.result(json!(reply), || {
                    listing(["ID", "NAME", "WHEN", "NEXT", "RESULT", "RUNS"], rows, "no automations")
                })
            }
            Verb::Get { id } => show(host.call(&AutomationGet { id })?),
            Verb::Enable { id } => show(host.call(&AutomationEnable { id })?),
            Verb::Disable { id } => show(host.call(&AutomationDisable { id })?),
            Verb::Rebind { id, pane } => {
                show(host.call(&AutomationRebind { id, pane: PaneRef(pane), terminal_id: None })?)
            }
            Verb::Delete { id } => {
                let reply = host.call(&AutomationDelete { id })?;
                output.result(json!(reply), || format!("deleted {}", reply.automation.id))
            }
            Verb::Run { id, idempotency_key } => {
                let reply = host.call(&AutomationRun { id, idempotency_key })?;
                output.result(json!(reply), || history(std::slice::from_ref(&reply.run)))
            }
            Verb::History { id, limit } => {
                let reply = host.call(&AutomationHistory { id, limit })?;
                output.result(json!(reply), || history(&reply.runs))
            }
            Verb::Preview(when) => {
                let trigger = when.required()?;
                let reply = host.call(&AutomationPreview { trigger: trigger.clone(), from_utc: None })?;
                let lines: Vec<_> =
                    reply.occurrences_utc.iter().map(|time| when::as_for(&trigger, *time)).collect();
                output.result(json!(reply), || {
                    if lines.is_empty() { "its time has passed".into() } else { lines.join("\n") }
                })
            }
            Verb::Health => {
                let reply = host.call(&AutomationHealth {})?;
                let row = |it: &AutomationState| {
                    let next = it.next_run_at.map_or("off".into(), when::local);
                    [
                        it.id.clone(),
                        shorten(&it.name, 40),
                        next,
                        when::with_wait(word(it.last_status), it.resumes_at),
                        it.problem.clone().unwrap_or_default(),
                    ]
                };
                let rows = reply.automations.iter().map(row).collect();
                output.result(json!(reply), || {
                    listing(["ID", "NAME", "NEXT", "LAST", "PROBLEM"], rows, "no automations")
                })
            }
        }
    }
}

/// An id comes before a name. What is neither is left for the daemon to refuse.
fn id_of(host: &Host, typed: &str) -> Result<String, Failure> {
    let all = host.call(&AutomationList {}).map(|it| it.automations).unwrap_or_default();
    let named: Vec<&str> = all.iter().filter(|it| it.name == typed).map(|it| it.id.as_str()).collect();
    match named[..] {
        _ if all.iter().any(|it| it.id == typed) => Ok(typed.to_owned()),
        [] => match crate::mistyped::hint(typed, all.iter().map(|it| it.name.as_str())) {
            hint if hint.is_empty() => Ok(typed.to_owned()),
            hint => Err(Failure::new("NOT_FOUND", format!("there is no automation {typed:?}{hint}"))),
        },
        [only] => Ok(only.to_owned()),
        _ => Err(Failure::new(
            "USAGE",
            format!("several are called {typed:?}; give one of {}", named.join(", ")),
        )),
    }
}

fn next(automation: &Automation) -> String {
    automation.next_run_at.map_or("off".into(), |time| when::as_for(&automation.trigger, time))
}

fn target(Automation { target, task, .. }: &Automation) -> String {
    match target {
        AutomationTarget::NewWorker => {
            format!("{}, {}", task.agent_id.as_deref().unwrap_or_default(), word(task.access))
        }
        AutomationTarget::ActiveAgent { pane_id, if_busy, .. } => {
            format!("pane {pane_id}, {} if busy", word(if_busy))
        }
    }
}

fn describe(automation: &Automation) -> String {
    let Automation { id, name, trigger, task, policy, .. } = automation;
    let folder = task.cwd.as_ref().filter(|_| automation.target == AutomationTarget::NewWorker);
    fields([
        ("id", Some(id.clone())),
        ("name", Some(name.clone())),
        ("when", Some(when::describe(trigger))),
        ("next", Some(next(automation))),
        ("runs", Some(target(automation))),
        (if task.mode == WorkerMode::Worktree { "worktree of" } else { "in" }, folder.cloned()),
        ("prompt", Some(shorten(&task.prompt, 200))),
        ("gate", task.gate.clone()),
        ("misfire", Some(word(policy.misfire))),
        ("overlap", Some(word(policy.overlap))),
    ])
}

fn history(runs: &[ScheduledRun]) -> String {
    let row = |run: &ScheduledRun| {
        let last_line = run.output.as_deref().and_then(|text| text.lines().next_back());
        [
            run.id.clone(),
            run.automation_id.clone(),
            when::local(run.scheduled_at),
            when::with_wait(word(run.status), run.resumes_at),
            run.pane.map(|pane| pane.to_string()).unwrap_or_default(),
            shorten(run.error.as_deref().or(last_line).unwrap_or_default(), 140),
        ]
    };
    listing(["RUN", "OF", "DUE", "STATUS", "PANE", "RESULT"], runs.iter().map(row).collect(), "no runs")
}
