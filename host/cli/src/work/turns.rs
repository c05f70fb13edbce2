//! `hive turns`, `changes`, `undo` and `redo`.

use std::process::ExitCode;

use clap::{Args, Subcommand};
use hive_protocol::PaneRef;
use hive_protocol::methods::{
    ChangeSet, ChangedFile, Rewound, TurnChanges, TurnList, TurnRedo, TurnRow, TurnUndo,
};
use serde_json::json;

use super::{listing, when, word};
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, is_styled, print, printable, shorten, table};

#[derive(Subcommand)]
pub enum Verb {
    /// List an agent's turns, and the files that each changed
    Turns(Subject),
    /// Show what an agent changed since its branch left its base, committed or not
    Changes {
        #[command(flatten)]
        subject: Subject,
        /// Only what this turn changed
        #[arg(long, value_name = "N")]
        turn: Option<u32>,
        /// List the files, without the patch
        #[arg(long)]
        files: bool,
    },
    /// Put the files back as before an agent's last turn, keeping what others changed since
    Undo {
        #[command(flatten)]
        rewind: Rewind,
        /// Take back this turn and the later ones
        #[arg(long, value_name = "N")]
        turn: Option<u32>,
    },
    /// Take back the last undo
    Redo(Rewind),
}

#[derive(Args)]
pub struct Subject {
    /// A pane's id or name
    pane: String,
}

#[derive(Args)]
pub struct Rewind {
    #[command(flatten)]
    subject: Subject,
    /// Leave the files that cannot be merged as they are, and change the rest
    #[arg(long)]
    partial: bool,
}

impl Subject {
    fn pane(&self) -> PaneRef {
        PaneRef(self.pane.clone())
    }
}

impl Verb {
    pub fn run(&self, host: &Host, output: Output) -> Outcome {
        match self {
            Verb::Turns(subject) => list(host, subject.pane(), output),
            Verb::Changes { subject, turn, files } => {
                show_changes(&changes(host, subject.pane(), *turn)?, *files, output)
            }
            Verb::Undo { rewind: Rewind { subject, partial }, turn } => report(
                &host.call(&TurnUndo { pane: subject.pane(), turn: *turn, partial: *partial })?,
                "undid",
                output,
            ),
            Verb::Redo(Rewind { subject, partial }) => report(
                &host.call(&TurnRedo { pane: subject.pane(), partial: *partial })?,
                "brought back",
                output,
            ),
        }
    }
}

fn list(host: &Host, pane: PaneRef, output: Output) -> Outcome {
    let turns = host.call(&TurnList { pane, after: None })?.turns;
    let row = |it: &TurnRow| {
        let outcome = it.standing().to_owned();
        let files = it.problem.clone().unwrap_or_else(|| shorten(&it.files.join(", "), 60));
        [
            it.turn.to_string(),
            when::local_millis(it.started_ms),
            outcome,
            shorten(it.prompt.as_deref().unwrap_or("-"), 40),
            files,
        ]
    };
    let printed = output.data(json!(turns), || {
        listing(
            ["TURN", "BEGAN", "OUTCOME", "PROMPT", "FILES"],
            turns.iter().map(row).collect(),
            "no turns yet",
        )
    });
    name_skipped(turns.last().map_or(&[], |last| &last.skipped), "not in the last checkpoint", output);
    printed
}

pub fn changes(host: &Host, pane: PaneRef, turn: Option<u32>) -> Result<ChangeSet, Failure> {
    let mut all = host.call(&TurnChanges { pane: pane.clone(), turn, next: None })?;
    while let Some(next) = all.next.take() {
        let page = host.call(&TurnChanges { pane: pane.clone(), turn, next: Some(next) })?;
        all.patch.push_str(&page.patch);
        all.next = page.next;
    }
    Ok(all)
}

pub fn show_changes(changes: &ChangeSet, only_files: bool, output: Output) -> Outcome {
    let ChangeSet { files, patch, base, skipped, truncated, .. } = changes;
    if output.json {
        let data =
            json!({"files": files, "patch": patch, "base": base, "skipped": skipped, "truncated": truncated});
        return output.data(data, String::new);
    }
    let row = |it: &ChangedFile| {
        [word(it.change), it.from.iter().chain([&it.path]).cloned().collect::<Vec<_>>().join(" -> ")]
    };
    match () {
        () if files.is_empty() => output.remark("nothing has changed"),
        () if only_files => print(&table(files.iter().map(row))),
        () => print(&coloured(&printable(patch.trim_end_matches('\n')))),
    }
    name_skipped(skipped, "left out", output);
    if *truncated {
        output.remark("the rest is too large to show");
    }
    Ok(ExitCode::SUCCESS)
}

fn coloured(patch: &str) -> String {
    let style = |line: &str| match line.as_bytes() {
        [b'+', ..] => "32",
        [b'-', ..] => "31",
        [b'@', ..] => "36",
        [b' ', ..] => "0",
        _ => "1",
    };
    match is_styled() {
        true => patch
            .lines()
            .map(|line| format!("\x1b[{}m{line}\x1b[m", style(line)))
            .collect::<Vec<_>>()
            .join("\n"),
        false => patch.to_owned(),
    }
}

fn report(rewound: &Rewound, verb: &str, output: Output) -> Outcome {
    let turns = rewound.turns.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    let printed = output.data(json!(rewound), || match rewound.files.is_empty() {
        true => format!("{verb} turn {turns}, which changes no file"),
        false => format!(
            "{verb} turn {turns}:\n{}",
            table(rewound.files.iter().map(|it| [String::new(), it.clone()]))
        ),
    });
    name_skipped(&rewound.skipped, "left out", output);
    printed
}

fn name_skipped(files: &[String], how: &str, output: Output) {
    if !files.is_empty() {
        output.remark(&format!("{how}: {}", shorten(&files.join(", "), 2000)));
    }
}
