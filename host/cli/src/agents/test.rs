use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{fs, io};

use clap::Args;
use hive_catalog::{Plugin, Rules, Trust};
use hive_detector::replay::{Miss, check};
use serde::Serialize;
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Arguments {
    /// A folder with an agent.yaml and .cast recordings
    dir: PathBuf,
}

#[derive(Serialize)]
pub struct Report {
    file: String,
    markers: usize,
    misses: Vec<Miss>,
    error: Option<String>,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let dir = self.dir.display();
        let files = recordings_in(&self.dir).map_err(|error| failure(format!("{dir}: {error}")))?;
        // Only the rules are used, so a provider is accepted and never run.
        let plugin = Plugin::read(&self.dir, Trust::Trusted).map_err(failure)?;
        if !plugin.warnings.is_empty() {
            output.remark(&plugin.warnings.render(false));
        }
        if files.is_empty() {
            let cure = format!("hive agents record --out {dir}/turn.cast -- {}", plugin.agent.bin);
            return Err(failure(format!("{dir} holds no .cast recording; make one with `{cure}`")));
        }
        let rules = plugin.agent.rules.unwrap_or_default();
        let reports: Vec<Report> = files.iter().map(|file| Report::of(file, &rules)).collect();
        let data = json!({"recordings": reports});
        let text = || reports.iter().map(Report::text).collect::<Vec<_>>().join("\n");
        let failed = reports.iter().filter(|it| it.has_failed()).count();
        if failed == 0 {
            return output.data(data, text);
        }
        let error = format!("{failed} of {} recordings failed", reports.len());
        output.result(json!({"ok": false, "error": error, "code": "test_failed", "data": data}), text)?;
        output.remark(&format!("error: {error}"));
        Ok(ExitCode::FAILURE)
    }
}

fn failure(message: impl ToString) -> Failure {
    Failure::new("TEST_FAILED", message)
}

/// At any depth, in name order. Links to folders are not followed.
pub fn recordings_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') || name == "target" || name == "node_modules" {
            continue;
        }
        if entry.file_type()?.is_dir() {
            found.extend(recordings_in(&entry.path())?);
        } else if name.ends_with(".cast") {
            found.push(entry.path());
        }
    }
    found.sort();
    Ok(found)
}

impl Report {
    pub fn of(file: &Path, rules: &Arc<Rules>) -> Report {
        let cast = fs::read_to_string(file).map_err(|error| error.to_string());
        let checked = cast.and_then(|cast| check(rules.clone(), &cast).map_err(|error| error.to_string()));
        let (markers, misses, error) = match checked {
            Ok(check) if check.markers > 0 => (check.markers, check.misses, None),
            Ok(_) => (0, Vec::new(), Some("no markers; while recording, press Ctrl+] then i, w or b".into())),
            Err(error) => (0, Vec::new(), Some(error)),
        };
        Report { file: file.display().to_string(), markers, misses, error }
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some() || !self.misses.is_empty()
    }

    pub fn text(&self) -> String {
        let Report { file, markers, misses, error } = self;
        if let Some(error) = error {
            return format!("{file}: {error}");
        }
        let details: String = misses.iter().map(|miss| describe(file, miss)).collect();
        format!("{details}{file}: {} of {markers} markers right", markers - misses.len())
    }
}

fn describe(file: &str, miss: &Miss) -> String {
    let Miss { t, expected, status, why, rule, title, screen, .. } = miss;
    let (expected, status) = (expected.as_str(), status.as_str());
    let rule = rule.as_deref().unwrap_or("none matched");
    let title = if title.is_empty() { String::new() } else { format!("  title: {title}\n") };
    let screen: String = screen.trim_end().lines().map(|line| format!("  | {line}\n")).collect();
    format!(
        "{file} at {t:.1} s: marked {expected}, read as {status}\n  rule: {rule}\n  why: {why}\n{title}{screen}\n"
    )
}
