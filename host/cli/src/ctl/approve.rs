//! The verbs that list and answer permissions and questions.

use clap::{ArgGroup, Args, ValueEnum};
use hive_protocol::PaneRef;
use hive_protocol::methods::{
    ApprovalAnswer, ApprovalChoice, ApprovalDecision, ApprovalKind, ApprovalList, ApprovalLog,
    ApprovalRecord, ApprovalRequest, ApprovalStanding, ApprovalWithdraw, StandingAnswer,
};
use serde_json::json;

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, shorten, table};

#[derive(Args)]
pub struct Approvals {
    /// A pane's id or name [default: every pane]
    tile: Option<String>,
    /// List how earlier requests ended
    #[arg(long)]
    log: bool,
    /// List the answers that stand for later requests
    #[arg(long, conflicts_with = "log")]
    standing: bool,
    /// How many rows of the log [default: 100]
    #[arg(long, value_name = "N", requires = "log")]
    limit: Option<usize>,
}

#[derive(Args)]
#[command(group = ArgGroup::new("answer").required(true))]
pub struct Approve {
    /// From `hive ctl approvals`
    id: String,
    /// always also allows that command, or files in the pane's folder, from now on; never denies the whole tool
    #[arg(group = "answer", ignore_case = true)]
    decision: Option<Decision>,
    /// A choice's number or label; repeat it where several are allowed
    #[arg(long, group = "answer")]
    choice: Vec<String>,
    /// Your own words, in place of a choice
    #[arg(long, group = "answer", allow_hyphen_values = true)]
    text: Option<String>,
    /// With always: cover every single command that starts with these words
    #[arg(long, value_name = "WORDS", requires = "decision")]
    prefix: Option<String>,
    /// Withdraw the standing answer of this id, from `hive ctl approvals --standing`
    #[arg(long, group = "answer", conflicts_with_all = ["reason", "prefix"])]
    withdraw: bool,
    /// For the log; with a denial, the agent is told it too
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Decision {
    Allow,
    Deny,
    Always,
    Never,
}

impl Approvals {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let pane = self.tile.map(PaneRef);
        if self.log {
            let log = host.call(&ApprovalLog { pane, limit: self.limit })?;
            return output.result(json!(log), || describe_log(&log.decisions));
        }
        if self.standing {
            let standing = host.call(&ApprovalStanding { pane })?;
            return output.result(json!(standing), || describe_standing(&standing.answers));
        }
        let list = host.call(&ApprovalList { pane })?;
        output.result(json!(list), || match &list.requests[..] {
            [] => "nothing waits for an answer".into(),
            requests => requests.iter().map(describe).collect::<Vec<_>>().join("\n\n"),
        })
    }
}

impl Approve {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        if self.withdraw {
            let answer = host.call(&ApprovalWithdraw { id: self.id }).map_err(expired)?;
            let said = || {
                format!("pane {}: withdrawn for {}", answer.pane, shorten(&answer.covers.to_string(), 200))
            };
            return output.result(json!({"ok": true, "withdrawn": answer}), said);
        }
        let decision = self.decision.map(|decision| match decision {
            Decision::Allow => ApprovalDecision::Allow,
            Decision::Deny => ApprovalDecision::Deny,
            Decision::Always => ApprovalDecision::Always,
            Decision::Never => ApprovalDecision::Never,
        });
        let Approve { id, choice: choices, text, reason, prefix, .. } = self;
        let record = host
            .call(&ApprovalAnswer { id, decision, choices, text, reason, prefix, device: None })
            .map_err(expired)?;
        let mut result = json!({"ok": true, "decision": record.outcome, "remembered": record.remembered, "via": record.via});
        if decision == Some(ApprovalDecision::Always) && !record.remembered {
            result["note"] = json!(record.detail);
        }
        output.result(result, || format!("pane {}: {}", record.pane, outcome(&record)))
    }
}

/// Scripts know an expired id by this code.
fn expired(failure: Failure) -> Failure {
    if failure.code == "NOT_FOUND" { Failure::new("BAD_REQUEST", failure.message) } else { failure }
}

fn describe(request: &ApprovalRequest) -> String {
    let tool = request.tool.as_ref().map(|tool| format!(" ({})", shorten(tool, 60))).unwrap_or_default();
    let (what, mut answers) = match request.kind {
        ApprovalKind::Permission => ("asks permission", vec!["allow", "deny"]),
        ApprovalKind::Question => ("asks a question", vec!["deny"]),
    };
    let is_memorable = request.kind == ApprovalKind::Permission && request.tool.is_some();
    for (is_offered, answer) in [
        (request.always.is_some(), "always"),
        (is_memorable, "never"),
        (!request.choices.is_empty(), "--choice N"),
        (!request.parts.is_empty(), "--choice WORDS (once for each question)"),
        (request.free_text, "--text WORDS"),
    ] {
        answers.extend(is_offered.then_some(answer));
    }
    let mut lines = vec![format!("{}  pane {} {what}{tool}", request.id, request.pane)];
    let mut add = |text: &str, choices: &[ApprovalChoice], is_numbered: bool| {
        lines.extend(text.lines().map(|line| format!("  │ {line}")));
        lines.extend(choices.iter().map(|choice| {
            let mark = if is_numbered { format!("{}.", choice.id) } else { "-".to_owned() };
            let description = choice.description.as_ref().map(|text| format!(": {}", shorten(text, 300)));
            format!("  {mark} {}{}", shorten(&choice.label, 300), description.unwrap_or_default())
        }));
    };
    match &request.parts[..] {
        [] => add(&request.text, &request.choices, true),
        parts => parts.iter().for_each(|part| add(&part.text, &part.choices, false)),
    }
    lines
        .extend(request.always.iter().map(|it| format!("  always covers {}", shorten(&it.to_string(), 400))));
    if !request.prefixes.is_empty() {
        let prefixes: Vec<_> = request.prefixes.iter().map(|prefix| format!("{prefix:?}")).collect();
        lines.push(format!("  or, with --prefix, commands that start with {}", prefixes.join(" or ")));
    }
    if request.cut {
        lines.push("  this is cut: a part of what it asks is missing".into());
    }
    lines.push(match request.answerable && !request.cut {
        true => format!("  hive ctl approve {} {}", request.id, answers.join("|")),
        false => format!("  answer it in the pane: hive attach {}", request.pane),
    });
    lines.join("\n")
}

fn outcome(record: &ApprovalRecord) -> String {
    let lasting = if record.remembered { ", from now on" } else { "" };
    let detail =
        record.detail.as_ref().map(|detail| format!(" ({})", shorten(detail, 160))).unwrap_or_default();
    format!("{}{lasting}{detail}", record.outcome.as_str())
}

fn describe_standing(answers: &[StandingAnswer]) -> String {
    if answers.is_empty() {
        return "no answer stands".into();
    }
    let row = |answer: &StandingAnswer| {
        let decision = if answer.decision == ApprovalDecision::Never { "never" } else { "always" };
        let (tool, covers) = (shorten(&answer.tool, 60), shorten(&answer.covers.to_string(), 200));
        [answer.id.clone(), answer.pane.to_string(), decision.to_owned(), tool, covers]
    };
    let heading = ["ID", "PANE", "ANSWER", "TOOL", "COVERS"].map(String::from);
    table([heading].into_iter().chain(answers.iter().map(row)))
}

fn describe_log(records: &[ApprovalRecord]) -> String {
    if records.is_empty() {
        return "no request has ended yet".into();
    }
    let row = |record: &ApprovalRecord| {
        let at = jiff::Timestamp::from_millisecond(record.at_ms.cast_signed()).unwrap_or_default();
        [
            at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %T").to_string(),
            record.pane.to_string(),
            record.tool.clone().unwrap_or_else(|| "-".into()),
            outcome(record),
            record.by.clone().unwrap_or_else(|| "-".into()),
            shorten(&record.text, 70),
        ]
    };
    let heading = ["TIME", "PANE", "TOOL", "OUTCOME", "BY", "REQUEST"].map(String::from);
    table([heading].into_iter().chain(records.iter().map(row)))
}
