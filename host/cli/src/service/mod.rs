//! `hive service`: the daemon and the page, kept up by the user's service manager.

mod keys;
mod launchd;
mod run;
mod systemd;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use clap::{Args, Subcommand};
use hive_config::files;
use hive_os::service::Manager;
use hive_web::USUAL_PORT;
use serde_json::json;

use crate::failure::Failure;
use crate::host;
use crate::output::{Outcome, Output, join_words};
use crate::web::Address;

/// In every file that hive writes, so that it never replaces or removes one of the user's own.
const MARK: &str = "Written by `hive service install`.";
const MAX_BYTES: usize = 256 << 10;
/// A manager's own environment finds neither the agents nor hive's folders. None of these holds a secret.
const KEPT_VARIABLES: [&str; 9] = [
    "PATH",
    "SHELL",
    "LANG",
    "LC_ALL",
    "TZ",
    "HIVE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
];

#[derive(Subcommand)]
pub enum Verb {
    /// Write and start a systemd user unit or a launchd agent; run it again to change it
    Install {
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        choice: Choice,
    },
    /// Stop the service and delete its file; agents keep running
    Remove(Choice),
    /// What the service runs
    #[command(hide = true)]
    Run(Settings),
}

#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    address: Address,
    /// A file of NAME=VALUE lines, such as API keys, that only you can read; it is read at each start
    #[arg(long, value_name = "PATH")]
    env_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct Choice {
    /// systemd or launchd [default: this system's]
    #[arg(long, value_name = "NAME")]
    manager: Option<Manager>,
}

/// What a manager is to run.
struct Job {
    argv: Vec<String>,
    env: BTreeMap<String, String>,
}

/// One session's service, as a manager knows it. `earlier` is the text of the file that is there.
trait Service {
    fn file(&self) -> PathBuf;

    fn text(&self, job: &Job, earlier: Option<&str>) -> String;

    /// Starts it anew, and at every boot.
    fn start(&self) -> Result<(), String>;

    /// Lets it go on while the user is logged out.
    fn outlive_logout(&self) -> Result<(), String> {
        Ok(())
    }

    /// Gives what it could not undo.
    fn stop(&self, earlier: &str) -> Vec<String>;

    fn forget(&self) {}
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    match verb {
        Verb::Install { settings, choice } => install(&*choice.service()?, &settings.job()?, output),
        Verb::Remove(choice) => remove(&*choice.service()?, output),
        Verb::Run(settings) => run::run(settings),
    }
}

impl Choice {
    fn service(&self) -> Result<Box<dyn Service>, Failure> {
        let places = host::places()?;
        let name = if places.is_default() { "hive".to_owned() } else { format!("hive-{}", places.session) };
        let home = std::env::home_dir().ok_or_else(|| Failure::new("USAGE", "HOME is not set"))?;
        Ok(match self.manager.unwrap_or(Manager::NATIVE) {
            Manager::Systemd => Box::new(systemd::Unit::new(&name, &home)),
            Manager::Launchd => Box::new(launchd::Agent::new(&name, &home)),
        })
    }
}

impl Settings {
    fn job(&self) -> Result<Job, Failure> {
        let mut argv = vec![writable(hive_os::own::installed_program()?)?];
        argv.extend(arguments(&self.address)?);
        if let Some(file) = &self.env_file {
            keys::read(file)?;
            argv.push(format!("--env-file={}", writable(std::path::absolute(file)?)?));
        }
        let mut env = BTreeMap::new();
        for name in KEPT_VARIABLES {
            let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else { continue };
            let value = if name == "HIVE_HOME" { std::path::absolute(value)? } else { value.into() };
            env.insert(name.to_owned(), writable(value)?);
        }
        Ok(Job { argv, env })
    }
}

/// Those of the service's process, but for its file of variables.
fn arguments(address: &Address) -> Result<Vec<String>, Failure> {
    let (session, port) = (host::places()?.session, address.port.unwrap_or(USUAL_PORT));
    if port == 0 {
        return Err(Failure::new("USAGE", "a service needs a port that stays the same, which 0 is not"));
    }
    let fixed = ["service".into(), "run".into(), format!("--session={session}"), format!("--port={port}")];
    Ok(fixed.into_iter().chain(address.origins.iter().map(|origin| format!("--origin={origin}"))).collect())
}

fn writable(path: PathBuf) -> Result<String, Failure> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control)).map(str::to_owned);
    text.ok_or_else(|| Failure::new("USAGE", format!("a service's file cannot hold {path:?}")))
}

/// The service's file, if it is there.
fn installed(service: &dyn Service) -> Result<Option<String>, Failure> {
    let file = service.file();
    let bytes =
        files::optional(files::read(&file, MAX_BYTES)).map_err(|error| Failure::new("INTERNAL", error))?;
    match bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()) {
        Some(text) if !text.contains(MARK) => Err(Failure::new(
            "CONFLICT",
            format!("hive did not write {}, and leaves it alone", file.display()),
        )),
        text => Ok(text),
    }
}

fn install(service: &dyn Service, job: &Job, output: Output) -> Outcome {
    let (file, text) = (service.file(), service.text(job, installed(service)?.as_deref()));
    files::replace(&file, text.as_bytes()).map_err(|error| Failure::new("INTERNAL", error))?;
    let (started, lasting) = (service.start(), service.outlive_logout());
    let data =
        |warnings| json!({"file": file.to_string_lossy(), "started": started.is_ok(), "warnings": warnings});
    let warnings = [
        started.clone().map_err(|why| format!("the service was not started: {why}")),
        lasting.map_err(|why| format!("the service will end when you log out: {why}")),
    ];
    let warnings = Vec::from_iter(warnings.into_iter().filter_map(Result::err));
    warnings.iter().for_each(|warning| output.remark(&format!("warning: {warning}")));
    let next = if started.is_ok() { " and started it; `hive web pair` lets a browser in" } else { "" };
    output.data(data(warnings), || format!("wrote {}{next}", file.display()))
}

fn remove(service: &dyn Service, output: Output) -> Outcome {
    let file = service.file();
    let Some(earlier) = installed(service)? else {
        return output.data(json!({"file": null, "warnings": []}), || "no service is installed".into());
    };
    let warnings = service.stop(&earlier);
    std::fs::remove_file(&file)?;
    service.forget();
    warnings.iter().for_each(|warning| output.remark(&format!("warning: {warning}")));
    let data = json!({"file": file.to_string_lossy(), "warnings": warnings});
    output.data(data, || format!("removed {}; agents keep running", file.display()))
}

/// Runs one of the manager's commands, and gives what it prints.
fn ask(program: &str, arguments: &[&str]) -> Result<String, String> {
    let failed = |why: &str| format!("`{program} {}` failed: {}", arguments.join(" "), join_words(why));
    let ran = Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let ran = ran.map_err(|error| failed(&error.to_string()))?;
    match ran.status.success() {
        true => Ok(String::from_utf8_lossy(&ran.stdout).trim().to_owned()),
        false => Err(failed(&String::from_utf8_lossy(&ran.stderr))),
    }
}

fn user() -> String {
    rustix::process::getuid().as_raw().to_string()
}
