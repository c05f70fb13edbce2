//! What the commands that read stored sessions share.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use hive_agents::Providers;
use hive_agents::history::{History, HistoryError, Millis, Progress, Session};
use hive_catalog::{Capability, Entry, Registry};
use hive_config::Paths;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::host;
use crate::output::{Outcome, Output, printable};

/// Quicker work shows no progress.
const SLOW: Duration = Duration::from_millis(400);

pub struct Stored {
    pub paths: Paths,
    pub registry: Registry,
}

impl Stored {
    pub fn open() -> Result<Stored, Failure> {
        let paths = host::paths()?;
        crate::catalog::add_bundled(&paths);
        Ok(Stored { registry: Registry::load(&paths, None), paths })
    }

    /// For this command's environment. It shows progress until it is dropped.
    pub fn history(&self) -> History {
        self.history_with(BTreeMap::new())
    }

    /// With these variables on top of this command's.
    pub fn history_with(&self, variables: BTreeMap<String, String>) -> History {
        let mut env = hive_daemon::own_environment();
        // Some agents keep their sessions in the project, and only a shell keeps this variable true.
        env.extend(std::env::current_dir().map(|folder| ("PWD".to_owned(), folder.display().to_string())));
        env.extend(variables);
        History::new(Providers::new(self.paths.cache.clone()), &self.paths, env).on_progress(progress_bar())
    }

    pub fn agent(&self, name: &str) -> Result<&Entry, Failure> {
        let entry = self.registry.find(name).map_err(|error| Failure::new("NOT_FOUND", error))?;
        match &entry.agent.provider {
            Some(provider) if provider.capabilities.contains(&Capability::History) => Ok(entry),
            _ => Err(HistoryError::Unsupported { agent: entry.id().to_owned() }.into()),
        }
    }

    /// The one that is named, or all.
    pub fn agents(&self, name: Option<&str>) -> Result<Vec<&Entry>, Failure> {
        name.map_or_else(|| Ok(self.registry.entries().iter().collect()), |name| Ok(vec![self.agent(name)?]))
    }
}

impl From<HistoryError> for Failure {
    fn from(error: HistoryError) -> Failure {
        let code = match error {
            HistoryError::Unsupported { .. } => "UNSUPPORTED",
            HistoryError::NotFound { .. } => "NOT_FOUND",
            HistoryError::Ambiguous { .. } => "AMBIGUOUS",
            HistoryError::Unreadable { .. } => "UNREADABLE",
        };
        Failure::new(code, error)
    }
}

/// Draws only if standard error is a terminal.
fn progress_bar() -> impl Fn(Progress<'_>) + Send + Sync {
    let style = ProgressStyle::with_template("reading sessions {wide_bar} {pos}/{len} {elapsed}");
    let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden())
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    let (began, shown) = (Instant::now(), std::sync::Once::new());
    // Agents are read side by side.
    let shares = Mutex::new(BTreeMap::<String, (usize, usize)>::new());
    move |Progress { agent, done, total }| {
        let mut shares = shares.lock().unwrap_or_else(PoisonError::into_inner);
        if total > 0 || !shares.contains_key(agent) {
            shares.insert(agent.to_owned(), (done, total));
        }
        if began.elapsed() >= SLOW {
            bar.update(|state| {
                state.set_len(shares.values().map(|(_, total)| *total as u64).sum());
                state.set_pos(shares.values().map(|(done, _)| *done as u64).sum());
            });
            shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
            bar.tick();
        }
    }
}

/// Prints a result that may leave things out. Scripts get `truncated` and `warnings` beside `data`.
pub fn print_partial(
    output: Output,
    data: Value,
    cut: Option<String>,
    warnings: &[String],
    text: impl FnOnce() -> String,
) -> Outcome {
    let mut envelope = json!({"ok": true});
    envelope["data"] = data;
    if cut.is_some() {
        envelope["truncated"] = true.into();
    }
    if !warnings.is_empty() {
        envelope["warnings"] = json!(warnings);
    }
    let outcome = output.result(envelope, text);
    for line in warnings.iter().map(|warning| format!("warning: {warning}")).chain(cut) {
        let _ = writeln!(io::stderr(), "{}", printable(&line));
    }
    outcome
}

pub fn session_json(session: &Session) -> Value {
    let Session { agent, id, cwd, title, updated, .. } = session;
    let updated = Some(updated).filter(|it| is_known(**it));
    json!({"agent": agent, "id": id, "cwd": cwd, "updated": updated, "title": title})
}

/// An agent need not say over ACP when a session changed.
fn is_known(time: Millis) -> bool {
    time != Millis::default()
}

pub fn local_time(time: Millis) -> String {
    let time = i64::try_from(time.0)
        .ok()
        .filter(|_| is_known(time))
        .and_then(|it| Timestamp::from_millisecond(it).ok());
    time.map_or_else(
        || "?".into(),
        |it| it.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string(),
    )
}

pub fn or_dash(text: Option<&str>) -> String {
    text.unwrap_or("-").to_owned()
}
