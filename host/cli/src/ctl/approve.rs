//! The verbs that list and answer permissions and questions.

use clap::{ArgGroup, Args, ValueEnum};
use hive_protocol::PaneRef;
use hive_protocol::methods::{
    ApprovalAnswer, ApprovalChoice, ApprovalDecision, ApprovalKind, ApprovalList, ApprovalLog,
    ApprovalRecord, ApprovalRequest, ApprovalStanding, ApprovalWithdraw, StandingAnswer,
};
use serde_json::json;

use super::dialog;
use crate::ask;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, shorten, table};

#[derive(Args)]
pub struct Approvals {
    /// A pane's id or name [default: every pane]
    pane: Option<String>,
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

/// Answer an agent's permission or question
///
/// Given a pane, it shows the open request and asks you. Without a terminal, or with --json, it needs the request's id
/// and the answer, so that a script cannot allow a request that came after the one that it saw.
#[derive(Args)]
#[command(group = ArgGroup::new("answer"))]
pub struct Approve {
    /// A request's id from `hive ctl approvals`, or in a terminal a pane's id or name
    #[arg(value_name = "PANE|REQUEST")]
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
        let pane = self.pane.map(PaneRef);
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
        let given = self.given();
        let request = match given.as_ref().map(|answer| give(host, answer, output)) {
            Some(Err(failure)) if failure.code == "NOT_FOUND" => match self.request(host) {
                Err(miss) if miss.code == "TILE_NOT_FOUND" => return Err(neither(&failure, &miss)),
                found => found?,
            },
            Some(outcome) => return outcome,
            None => self.request(host)?,
        };
        // A pane's request may have changed since the caller saw it, so only one that is shown now is answered.
        if output.json || !ask::is_attended() {
            let why = "without a terminal, give the request's id and the answer";
            return Err(Failure::new("USAGE", format!("{why}:\n{}", describe(&request))));
        }
        ask::forget_typed()?;
        output.remark(&show(&request));
        if !request.answerable || request.cut {
            return Err(Failure::new("UNSUPPORTED", how_to_answer(&request)));
        }
        let answer = match given {
            Some(answer) => ask::agrees("Give your answer to this request?")?.then_some(answer),
            None => dialog::answer(&request)?.map(|it| ApprovalAnswer { reason: self.reason, ..it }),
        };
        let answer = answer.ok_or_else(|| Failure::new("UNANSWERED", "the request stays open"))?;
        give(host, &ApprovalAnswer { id: request.id, ..answer }, output).map_err(expired)
    }

    /// The answer on the command line, if there is one.
    fn given(&self) -> Option<ApprovalAnswer> {
        let decision = self.decision.map(|decision| match decision {
            Decision::Allow => ApprovalDecision::Allow,
            Decision::Deny => ApprovalDecision::Deny,
            Decision::Always => ApprovalDecision::Always,
            Decision::Never => ApprovalDecision::Never,
        });
        (decision.is_some() || !self.choice.is_empty() || self.text.is_some()).then(|| ApprovalAnswer {
            id: self.id.clone(),
            decision,
            choices: self.choice.clone(),
            text: self.text.clone(),
            reason: self.reason.clone(),
            prefix: self.prefix.clone(),
            device: None,
        })
    }

    /// The one of that id, or else the oldest of that pane.
    fn request(&self, host: &Host) -> Result<ApprovalRequest, Failure> {
        let list = |pane| host.call(&ApprovalList { pane }).map(|list| list.requests.into_iter());
        if let Some(request) = list(None).ok().and_then(|mut all| all.find(|it| it.id == self.id)) {
            return Ok(request);
        }
        let none = || Failure::new("NOT_FOUND", format!("nothing in pane {} waits for an answer", self.id));
        list(Some(PaneRef(self.id.clone())))?.next().ok_or_else(none)
    }
}

fn give(host: &Host, answer: &ApprovalAnswer, output: Output) -> Outcome {
    let record = host.call(answer)?;
    let mut result =
        json!({"ok": true, "decision": record.outcome, "remembered": record.remembered, "via": record.via});
    if answer.decision == Some(ApprovalDecision::Always) && !record.remembered {
        result["note"] = json!(record.detail);
    }
    output.result(result, || format!("pane {}: {}", record.pane, outcome(&record)))
}

fn neither(request: &Failure, pane: &Failure) -> Failure {
    expired(Failure::new("NOT_FOUND", format!("{}, and {}", request.message, pane.message)))
}

/// Scripts know an expired id by this code.
fn expired(failure: Failure) -> Failure {
    if failure.code == "NOT_FOUND" { Failure::new("BAD_REQUEST", failure.message) } else { failure }
}

fn describe(request: &ApprovalRequest) -> String {
    format!("{}\n  {}", show(request), how_to_answer(request))
}

fn how_to_answer(request: &ApprovalRequest) -> String {
    if !request.answerable || request.cut {
        return format!("answer it in the pane: hive attach {}", request.pane);
    }
    let flags = [
        (!request.choices.is_empty(), "--choice N"),
        (!request.parts.is_empty(), "--choice WORDS (once for each question)"),
        (request.free_text, "--text WORDS"),
    ];
    let flags = flags.into_iter().filter(|it| it.0).map(|it| it.1);
    let answers: Vec<_> = request.decisions().map(ApprovalDecision::as_str).chain(flags).collect();
    format!("hive approve {} {}", request.id, answers.join("|"))
}

fn show(request: &ApprovalRequest) -> String {
    let tool = request.tool.as_ref().map(|tool| format!(" ({})", shorten(tool, 60))).unwrap_or_default();
    let what = match request.kind {
        ApprovalKind::Permission => "asks permission",
        ApprovalKind::Question => "asks a question",
    };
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
        let (tool, covers) = (shorten(&answer.tool, 60), shorten(&answer.covers.to_string(), 200));
        [answer.id.clone(), answer.pane.to_string(), answer.decision.as_str().to_owned(), tool, covers]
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
