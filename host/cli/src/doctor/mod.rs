//! `hive doctor`: looks at an installation, and says how to mend what is wrong. It starts and changes nothing.

mod agents;
mod daemon;
mod folders;
mod releases;
mod scratch;

use std::process::ExitCode;

use hive_tui::text::counted;
use serde::Serialize;
use serde_json::json;

use self::scratch::Scratch;
use crate::host::Host;
use crate::output::{Outcome, Output, join_words};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    /// hive works, but not as well as it could.
    Warning,
    /// Something that the user has set up does not work.
    Fault,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    level: Level,
    what: String,
    mend: Option<String>,
}

#[derive(Default)]
struct Report {
    findings: Vec<Finding>,
    /// The check that is under way.
    check: &'static str,
}

pub fn run(output: Output) -> Outcome {
    let (host, mut report) = (Host::find()?, Report::default());
    let scratch = Scratch::of(&host.places.paths);
    report.check("paths", |report| folders::check(report, &host.places, scratch.as_ref().err()));
    let is_running = report.check("socket", |report| daemon::check_socket(report, &host));
    let answers = is_running && report.findings.last().is_some_and(|it| it.level != Level::Fault);
    if let Ok(scratch) = &scratch {
        report.check("state", |report| daemon::check_state(report, &host.places, scratch, is_running));
        agents::check(&mut report, &host.places.paths, &scratch.paths);
    }
    report.check("releases", |report| {
        if answers {
            releases::check_panes(report, &host);
        }
        report.ok_otherwise("no agent is known to be outside those that it was proven on");
    });

    let (faults, warnings) = (report.count(Level::Fault), report.count(Level::Warning));
    let summary = format!("{}, {}", counted(faults, "fault"), counted(warnings, "warning"));
    let data = json!({"findings": report.findings, "faults": faults, "warnings": warnings});
    let json = match faults {
        0 => json!({"ok": true, "data": data}),
        _ => json!({"ok": false, "error": summary, "code": "faults", "data": data}),
    };
    output
        .result(json, || report.findings.iter().map(Finding::lines).collect::<String>() + "\n" + &summary)?;
    Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Report {
    fn check<T>(&mut self, name: &'static str, look: impl FnOnce(&mut Report) -> T) -> T {
        self.check = name;
        look(self)
    }

    fn ok(&mut self, what: impl ToString) {
        self.add(Level::Ok, what.to_string(), None);
    }

    fn warning(&mut self, what: impl ToString, mend: impl ToString) {
        self.add(Level::Warning, what.to_string(), Some(mend.to_string()));
    }

    fn fault(&mut self, what: impl ToString, mend: impl ToString) {
        self.add(Level::Fault, what.to_string(), Some(mend.to_string()));
    }

    /// For a check that has found nothing to say so far.
    fn ok_otherwise(&mut self, what: impl ToString) {
        if self.findings.last().is_none_or(|last| last.check != self.check) {
            self.ok(what);
        }
    }

    fn add(&mut self, level: Level, what: String, mend: Option<String>) {
        self.findings.push(Finding { check: self.check, level, what, mend });
    }

    fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }
}

impl Finding {
    fn lines(&self) -> String {
        let level = match self.level {
            Level::Ok => "ok",
            Level::Warning => "warning",
            Level::Fault => "FAULT",
        };
        let mend = self.mend.iter().map(|mend| format!("{:20}to mend: {mend}\n", ""));
        format!("{level:9}{:11}{}\n{}", self.check, join_words(&self.what), mend.collect::<String>())
    }
}

/// As one word of a command that the user may paste into a shell.
fn quoted(path: &std::path::Path) -> String {
    let path = path.to_string_lossy();
    shlex::try_quote(&path).map_or_else(|_| path.to_string(), String::from)
}
