//! The command line, and the knobs that tests set in the environment.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};

const HELP: &str = "\
acme, a stand-in coding agent

Usage: acme [OPTIONS] [PROMPT]

Options:
  --model <MODEL>    The model to name in the journal
  --resume <ID>      Continue a session
  --fork             With --resume, continue in a copy
  --acp              Speak the Agent Client Protocol
  --session-id <ID>  The id of the new session
  --hook <COMMAND>   Run COMMAND EVENT, with JSON on its input, as things happen, and obey what it prints
  --once <LEVEL>     Answer PROMPT and exit; read-only runs no command, and full asks nothing
  --version          Print the version
  --help             Print this help

Prompts:
  say: TEXT      Reply at once
  slow: TEXT     Reply a little at a time
  run: COMMAND   Ask for permission, then run it
  ask: QUESTION  Ask a question
  quote:         Reply with text that looks like a dialog
  fail: [CAUSE]  Fail with usage_limit, overloaded, auth, context_full or network
  hang:          Work until interrupted
  /clear, /exit  Start a new session, or leave

While $ACME_HOME/limit holds a Unix time that lies ahead, each turn meets a usage limit that resets then.";

pub enum Invocation {
    Print(&'static str),
    Run(Options),
}

#[derive(Default)]
pub struct Options {
    pub model: Option<String>,
    pub resume: Option<String>,
    pub fork: bool,
    pub acp: bool,
    pub session_id: Option<String>,
    pub hook: Option<String>,
    pub once: Option<String>,
    pub prompt: Option<String>,
}

impl Invocation {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self> {
        let mut options = Options::default();
        while let Some(argument) = arguments.next() {
            let (flag, attached) = argument.split_once('=').map_or((&*argument, None), |(a, b)| (a, Some(b)));
            let mut value = || {
                let value = attached.map(String::from).or_else(|| arguments.next());
                value.with_context(|| format!("{flag} needs a value")).map(Some)
            };
            match flag {
                "--help" | "-h" => return Ok(Self::Print(HELP)),
                "--version" | "-V" => return Ok(Self::Print(concat!("acme ", env!("CARGO_PKG_VERSION")))),
                "--model" => options.model = value()?,
                "--resume" => options.resume = value()?,
                "--session-id" => options.session_id = value()?,
                "--hook" => options.hook = value()?,
                "--once" => options.once = value()?,
                "--acp" => options.acp = true,
                "--fork" => options.fork = true,
                "--" => options.prompt = arguments.next(),
                _ if flag.starts_with('-') => bail!("unknown option {flag:?}; see --help"),
                _ if options.prompt.is_some() => bail!("the prompt must be one argument"),
                _ => options.prompt = Some(argument),
            }
        }
        match (options.resume.is_some(), options.fork, options.session_id.is_some()) {
            (false, true, _) => bail!("--fork needs --resume"),
            (true, false, true) => bail!("--session-id with --resume needs --fork"),
            _ => Ok(Self::Run(options)),
        }
    }
}

#[derive(Default)]
pub struct Knobs {
    pub home: PathBuf,
    pub reports: bool,
    pub spinner: bool,
    pub trust: bool,
    /// A dialog is kept back until its hook has ended.
    pub hook_holds: bool,
    pub slow: Duration,
    pub splash: Duration,
    pub fold_enter: Duration,
    pub lag: Duration,
    pub clear: Duration,
    /// The first paste is lost to a splash screen that shows for this long.
    pub reload: Duration,
    pub stamps: Option<PathBuf>,
}

impl Knobs {
    pub fn from_environment() -> Result<Self> {
        let is = |name, value| std::env::var(name).is_ok_and(|found| found == value);
        let duration = |name, default: u32| {
            let milliseconds = std::env::var(name).map_or(Ok(default), |text| text.parse());
            let milliseconds =
                milliseconds.with_context(|| format!("{name} must be a number of milliseconds"));
            milliseconds.map(|milliseconds| Duration::from_millis(milliseconds.into()))
        };
        let home = std::env::var_os("ACME_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        Ok(Self {
            home: home
                .or_else(|| Some(std::env::home_dir()?.join(".acme")))
                .context("set ACME_HOME or HOME")?,
            reports: !is("ACME_REPORTS", "0"),
            spinner: !is("ACME_SPINNER", "0"),
            trust: is("ACME_TRUST", "1"),
            hook_holds: is("ACME_HOOK_HOLDS", "1"),
            slow: duration("ACME_SLOW_MS", 2000)?,
            splash: duration("ACME_SPLASH_MS", 0)?,
            fold_enter: duration("ACME_FOLD_ENTER_MS", 0)?,
            lag: duration("ACME_LAG_MS", 0)?,
            clear: duration("ACME_CLEAR_MS", 0)?,
            reload: duration("ACME_RELOAD_MS", 0)?,
            stamps: std::env::var_os("ACME_STAMPS").map(PathBuf::from),
        })
    }
}
