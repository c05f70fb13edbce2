use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use hive_agents::Providers;
use hive_agents::trial::Trial;
use hive_config::Paths;
use serde_json::{Value, json};
use similar::TextDiff;

use crate::agents::test::{Report, recordings_in};
use crate::failure::Failure;
use crate::output::{Outcome, Output};

pub const EXPECTED: &str = "fixtures/expected.jsonl";
const HOME: &str = "fixtures/home";
const VERSION: u64 = 1;
const SHOWN_DIFFERENCES: usize = 60;

#[derive(Args)]
pub struct Arguments {
    /// A folder with a built provider and fixtures/home, which stands for the user's home
    dir: PathBuf,
    /// Write what the provider says to fixtures/expected.jsonl
    #[arg(long)]
    update: bool,
    /// A session to read, for a provider that lists none; the expected file remembers it
    #[arg(id = "session", long = "session", value_name = "ID")]
    sessions: Vec<String>,
}

impl Arguments {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let tested = self.test(paths, output);
        let (data, text) = tested.map_err(|error| Failure::new("TEST_FAILED", format!("{error:#}")))?;
        output.data(data, || text)
    }

    fn test(&self, paths: &Paths, output: Output) -> Result<(Value, String)> {
        let (agent, provider, component) = super::read_built(&self.dir)?;
        let (home, file) = (self.dir.join(HOME), self.dir.join(EXPECTED));
        let home = home.canonicalize().with_context(|| format!("reading {}", home.display()))?;
        let expected = read_expected(&file).with_context(|| format!("reading {}", file.display()))?;
        let remembered = expected.iter().flatten().filter_map(|line| line["session"].as_str());
        let named: Vec<&str> = remembered.chain(self.sessions.iter().map(String::as_str)).collect();

        let mut trial = Trial::new(&Providers::new(paths.cache.clone()), &provider, &component, &home)?;
        let actual = trial.read_sessions(&named);
        trial.take_log().iter().for_each(|line| output.remark(&format!("log: {line}")));
        let actual = actual?;
        let sessions = actual.iter().filter(|line| line["session"].is_string()).count();
        ensure!(sessions > 0, "the provider finds no session in {}", home.display());

        let cure = format!("`hive plugin test --update {}`", self.dir.display());
        match expected {
            _ if self.update => super::compile::replace(
                &file,
                (text(&[json!({"version": VERSION})]) + &text(&actual)).as_bytes(),
            )?,
            None => bail!("there is no {}; write it with {cure}, and read it", file.display()),
            Some(expected) if expected == actual => {}
            Some(expected) => bail!(
                "the provider differs from {}; if it is right, run {cure}\n{}",
                file.display(),
                difference(&text(&expected), &text(&actual))
            ),
        }

        let rules = agent.rules.unwrap_or_default();
        let reports: Vec<_> = recordings_in(&self.dir)?.iter().map(|file| Report::of(file, &rules)).collect();
        let failed: Vec<_> = reports.iter().filter(|report| report.has_failed()).map(Report::text).collect();
        ensure!(
            failed.is_empty(),
            "{} of {} recordings failed\n{}",
            failed.len(),
            reports.len(),
            failed.join("\n")
        );

        let verb = if self.update { "written" } else { "as expected" };
        let summary =
            format!("{}: sessions {verb}: {sessions}; recordings right: {}", agent.id, reports.len());
        Ok((json!({"id": agent.id, "sessions": sessions, "recordings": reports.len()}), summary))
    }
}

/// The lines after the version. None if there is no file.
fn read_expected(file: &Path) -> Result<Option<Vec<Value>>> {
    let text = match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        text => text?,
    };
    let mut lines =
        serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter::<Value>();
    let header = lines.next().transpose()?.unwrap_or_default();
    ensure!(header["version"] == VERSION, "its first line must be {{\"version\":{VERSION}}}");
    Ok(Some(lines.collect::<Result<_, _>>()?))
}

fn text(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn difference(expected: &str, actual: &str) -> String {
    let whole =
        TextDiff::from_lines(expected, actual).unified_diff().header("expected", "actual").to_string();
    let mut lines: Vec<_> = whole.lines().take(SHOWN_DIFFERENCES + 1).collect();
    if let Some(last) = lines.get_mut(SHOWN_DIFFERENCES) {
        *last = "… and more";
    }
    lines.join("\n")
}
