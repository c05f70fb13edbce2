//! `hive ctl conversation`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use hive_protocol::client::{ClientError, Stream};
use hive_protocol::methods::{
    ConversationItem, ConversationItemKind as Kind, ConversationPage, ConversationRead, EventsSubscribe,
    TurnOutcome,
};
use hive_protocol::{Event, PaneId, PaneRef};
use serde_json::json;

use super::Target;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, json_line, printable};

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    target: Target,
    /// Only what changed since this cursor, which --json prints
    #[arg(long, value_name = "CURSOR")]
    since: Option<String>,
    /// Go on printing changes until the pane is closed
    #[arg(long)]
    follow: bool,
    /// The thread of this sub-agent
    #[arg(long, value_name = "ID")]
    subagent: Option<String>,
    /// How many of the latest items, up to 1000 [default: 100]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Show {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let Show { target, since, follow, subagent, limit } = self;
        let mut request = ConversationRead { pane: target.pane(), since, before: None, subagent, limit };
        let subscribe = || Ok::<_, Failure>(host.open(&EventsSubscribe { after_sequence: None })?.1);
        // Subscribed before the first read, so that no change falls between them.
        let mut events = follow.then(subscribe).transpose()?;
        let mut printer = Printer { output, told: HashMap::new(), note: None, has_begun: false };
        loop {
            let page = match host.call_across_crashes(|| request.clone()) {
                Err(failure) if printer.has_begun && failure.code == "TILE_NOT_FOUND" => break,
                page => page?,
            };
            let is_news = request.since.as_ref() != Some(&page.cursor) || !printer.has_begun;
            if is_news && printer.print(&page).is_err() {
                break;
            }
            let Some(stream) = &mut events else { break };
            match await_change(stream, page.pane) {
                Ok(Some(true)) => {}
                Ok(Some(false)) => break,
                _ if host.crashed() => *stream = subscribe()?,
                _ => return Err(Failure::new("UNAVAILABLE", "the daemon was stopped")),
            }
            (request.pane, request.since) = (PaneRef(page.pane.to_string()), Some(page.cursor));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Whether the pane is still open. None if the stream ends first.
fn await_change(stream: &mut Stream, pane: PaneId) -> Result<Option<bool>, ClientError> {
    while let Some(frame) = stream.receive()? {
        match Event::from_frame(&frame) {
            Some(Event::ConversationChanged { pane: named, .. }) if named == pane => return Ok(Some(true)),
            Some(Event::PaneClosed { pane: named }) if named == pane => return Ok(Some(false)),
            _ => {}
        }
    }
    Ok(None)
}

struct Printer {
    output: Output,
    /// The text last printed for each item, so that one that grows is not printed from its start again.
    told: HashMap<String, String>,
    note: Option<String>,
    has_begun: bool,
}

impl Printer {
    /// Fails once the reader has left.
    fn print(&mut self, page: &ConversationPage) -> io::Result<()> {
        let (mut out, is_first) = (io::stdout().lock(), !std::mem::replace(&mut self.has_begun, true));
        if self.output.json {
            return writeln!(out, "{}", json_line(&json!(page)));
        }
        if std::mem::replace(&mut self.note, page.note.clone()) != page.note {
            page.note.iter().for_each(|note| self.output.remark(note));
        }
        if is_first && page.more {
            self.output.remark("there are earlier messages; --limit shows more");
        }
        for item in &page.items {
            let text = printable(&describe(item));
            let told = self.told.insert(item.id.clone(), text.clone());
            let rest = told.and_then(|told| text.strip_prefix(&told)).unwrap_or(&text);
            if !rest.is_empty() {
                writeln!(out, "{}", rest.trim_start_matches('\n'))?;
            }
        }
        Ok(())
    }
}

fn describe(item: &ConversationItem) -> String {
    let (speaker, outcome) = match (item.kind, &item.tool, &item.subagent) {
        (_, Some(tool), _) => (format!("tool {}", tool.name), tool.outcome),
        (_, _, Some(subagent)) => (format!("sub-agent {}", subagent.id), subagent.outcome),
        (Kind::User, ..) => ("user".to_owned(), None),
        (Kind::Assistant, ..) => ("assistant".to_owned(), item.cut.then_some(TurnOutcome::Interrupted)),
        (Kind::Reasoning, ..) => ("reasoning".to_owned(), None),
        _ => ("notice".to_owned(), None),
    };
    let ending = outcome.map_or("", |outcome| match outcome {
        TurnOutcome::Finished => "\n  (finished)",
        TurnOutcome::Interrupted => "\n  (interrupted)",
        TurnOutcome::Failed => "\n  (failed)",
    });
    format!("{speaker}: {}{ending}", item.text.trim_end().replace('\n', "\n  "))
}
