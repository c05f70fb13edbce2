//! `hive race`.

use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Subcommand};
use hive_protocol::methods::{Race, RaceGet, RaceStart, RaceTry, TaskMerge, TaskStatus, WorkTally};
use indicatif::{HumanCount, HumanDuration};
use serde_json::json;

use super::run::{Crew, await_end};
use super::{listing, turns, word};
use crate::ask;
use crate::host::Host;
use crate::output::{Outcome, Output, shorten};

/// Each try has a digit.
const MOST_KEYS: usize = 9;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
    #[command(flatten)]
    crew: Crew,
    /// The job, or - to read it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, required = true)]
    prompt: Option<String>,
    /// A shell command that judges each try
    #[arg(long, value_name = "COMMAND")]
    gate: Option<String>,
}

#[derive(Subcommand)]
enum Verb {
    /// Wait for a race that was started earlier, and compare its tries
    Show {
        /// Its id [default: the latest]
        id: Option<String>,
    },
}

impl Arguments {
    pub fn run(&self, host: &Host, output: Output) -> Outcome {
        let run = match &self.verb {
            Some(Verb::Show { id }) => host.call(&RaceGet { run: id.clone() })?.run,
            None => {
                let begun = host.call(&RaceStart {
                    cwd: super::folder(None)?,
                    agents: self.crew.agents.clone(),
                    prompt: super::prompt(self.prompt.clone().unwrap_or_default())?,
                    gate: self.gate.clone(),
                    access: self.crew.access.map(Into::into),
                    env: Some(hive_daemon::own_environment()),
                })?;
                self.crew.warn_of_questions(output);
                output.remark(&format!(
                    "the race goes on when you leave; `hive race show {}` comes back to it",
                    begun.run
                ));
                begun.run
            }
        };
        await_end(host, &run)?;
        let race = host.call_across_crashes(|| RaceGet { run: Some(run.clone()) })?;
        if !race.tries.iter().any(|it| it.status.is_finished()) {
            let failure =
                json!({"ok": false, "error": "no try has passed", "code": "incomplete", "data": race});
            return output.result(failure, || comparison(&race)).map(|_| ExitCode::FAILURE);
        }
        output.data(json!(race), || comparison(&race))?;
        if race.tries.iter().any(|it| it.status == TaskStatus::Done) && !output.json {
            if ask::is_attended() {
                return choose(host, &race, output);
            }
            output.remark("`hive changes PANE` shows a try, and `hive task merge TASK` lands it");
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn comparison(race: &Race) -> String {
    let row = |(number, it): (usize, &RaceTry)| {
        let gate = it.gate_passed.map(|has_passed| if has_passed { "passed" } else { "failed" }.to_owned());
        let files = it.changes.as_ref().map(|changes| changes.files.to_string());
        let time = it.duration_ms.map(|ms| format!("{:#}", HumanDuration(Duration::from_millis(ms))));
        let tokens = it.tokens.map(|tokens| HumanCount(tokens).to_string());
        [
            Some(number.to_string()),
            Some(it.agent.clone()),
            gate,
            it.changes.as_ref().and_then(WorkTally::lines),
            files,
            time,
            it.cost_usd.map(|cost| format!("${cost:.2}")),
            tokens,
            it.pane.map(|pane| pane.to_string()),
            Some(it.task.clone()),
            Some(it.note.as_deref().map_or_else(|| word(it.status), |note| shorten(note, 60))),
        ]
        .map(|cell| cell.unwrap_or_else(|| "-".to_owned()))
    };
    let header = ["", "AGENT", "GATE", "LINES", "FILES", "TIME", "COST", "TOKENS", "PANE", "TASK", ""];
    listing(header, (1..).zip(&race.tries).map(row).collect(), "its tasks were deleted")
}

fn choose(host: &Host, race: &Race, output: Output) -> Outcome {
    let question =
        format!("1 to {} lands that try, d shows their changes, q leaves:", race.tries.len().min(MOST_KEYS));
    loop {
        match ask::key(&question)? {
            'd' => {
                for (number, it) in (1..).zip(&race.tries) {
                    output.remark(&format!("\n── {number}: {} ──", it.agent));
                    let Some(pane) = it.pane else { continue };
                    turns::show_changes(&turns::changes(host, pane.into(), None)?, false, output)?;
                }
                output.remark(&format!("\n{}", comparison(race)));
            }
            key @ '1'..='9' => match race.tries.get(usize::from(key as u8 - b'1')) {
                Some(winner) if winner.status == TaskStatus::Done => {
                    let merged = host.call(&TaskMerge {
                        id: winner.task.clone(),
                        env: Some(hive_daemon::own_environment()),
                    })?;
                    return output.data(json!(merged), || {
                        format!("landed the try of {} as {:.12}", winner.agent, merged.commit)
                    });
                }
                _ => output.remark("that is no try which has passed"),
            },
            'q' | '\x03' | '\x04' | '\x1b' => return Ok(ExitCode::SUCCESS),
            _ => {}
        }
    }
}
