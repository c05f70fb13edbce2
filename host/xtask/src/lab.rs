//! Running the tests that need real agent CLIs, each in an isolation of its own.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::docs::builtins;

#[derive(clap::Args)]
pub struct Options {
    /// Run only the tests whose name holds this
    filter: Option<String>,
    /// Where the CLIs are installed [default: ~/.cache/hive-lab]
    #[arg(long, value_name = "FOLDER")]
    agents: Option<PathBuf>,
    /// Install the newest release of each CLI, by default in ~/.cache/hive-lab-latest, and say what broke
    #[arg(long)]
    latest: bool,
    /// Open a shell inside the isolation instead
    #[arg(long, conflicts_with = "filter")]
    shell: bool,
}

pub fn run(workspace: &Path, options: Options) -> Result<()> {
    ensure!(cfg!(all(target_os = "linux", target_arch = "x86_64")), "the lab needs Linux on x86-64");
    let lab = workspace.join("host/xtask/lab");
    let folder = if options.latest { ".cache/hive-lab-latest" } else { ".cache/hive-lab" };
    let default = || env::home_dir().map(|home| home.join(folder));
    let agents = options.agents.or_else(default).context("there is no home folder; give --agents")?;
    let install = |script: &str| {
        let mut command = Command::new(lab.join(script));
        match output_of(command.arg(&agents).args(options.latest.then_some("latest"))) {
            // A release that does not install is one of the things that broke, and the others can still be tried.
            Err(error) if options.latest => eprintln!("{error:#}"),
            other => drop(other.context("installing the agents")?),
        }
        anyhow::Ok(())
    };
    install("install")?;
    let install_more = || install("install-more");

    let tests = build_tests(workspace)?;
    let bin = tests.ancestors().nth(2).context("the tests lie outside a build folder")?;
    let isolated = |program: &str| {
        let mut command = Command::new(lab.join("isolate"));
        command.env("AGENTS", &agents).env("BIN", bin).arg(program);
        command
    };
    output_of(&mut isolated("true")).context("the lab needs unshare, ip and leave to create namespaces")?;
    if options.shell {
        install_more()?;
        isolated("bash").status()?;
        return Ok(());
    }

    let filter = options.filter.unwrap_or_default();
    let listing = output_of(Command::new(&tests).args(["--list", "--ignored"]))?;
    let names = listing.lines().filter_map(|line| line.strip_suffix(": test"));
    let names: Vec<_> = names.filter(|name| name.starts_with("lab::") && name.contains(&filter)).collect();
    ensure!(!names.is_empty(), "no lab test has {filter:?} in its name");

    if (options.latest && filter.is_empty()) || names.iter().any(|name| name.starts_with("lab::further::")) {
        install_more()?;
    }

    let mut failed = Vec::new();
    for name in &names {
        let began = Instant::now();
        // Homes are made in TMPDIR, and some agents refuse one beneath /tmp.
        let mut test = isolated("TMPDIR=/home/dev");
        let output = test.arg(&tests).args(["--ignored", "--nocapture", "--exact", name]).output()?;
        let verdict = if output.status.success() { "ok" } else { "FAILED" };
        println!("{name} ... {verdict} ({} s)", began.elapsed().as_secs());
        let printed = String::from_utf8_lossy(&output.stdout);
        printed
            .lines()
            .filter_map(|line| line.split_once("figure: "))
            .for_each(|(_, figure)| println!("  {figure}"));
        if !output.status.success() {
            println!("{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
            failed.push(*name);
        }
    }
    if options.latest {
        for agent in builtins(workspace)?.into_iter().map(|it| it.value) {
            let (Some(proven), ran) = (&agent.verified, about(&agent.id, &names)) else { continue };
            if !ran.is_empty() {
                let printed = output_of(isolated(&agent.bin).arg("--version")).unwrap_or_default();
                let release = printed.lines().next().unwrap_or("it does not start");
                println!(
                    "{}: {release} (proven on {proven}): {}",
                    agent.id,
                    verdict(&ran, &about(&agent.id, &failed))
                );
            }
        }
    }
    ensure!(failed.is_empty(), "{} of {} tests failed:\n{}", failed.len(), names.len(), failed.join("\n"));
    println!("{} passed", names.len());
    Ok(())
}

/// The tests that have the agent's id among the words of their name.
fn about<'a>(id: &str, tests: &[&'a str]) -> Vec<&'a str> {
    let words = |name: &str| format!("_{}_", name.replace([':', '-'], "_"));
    tests.iter().copied().filter(|name| words(name).contains(&words(id))).collect()
}

fn verdict(ran: &[&str], failed: &[&str]) -> String {
    match failed {
        [] => format!("all {} passed", ran.len()),
        _ => format!("{} of {} broke\n  {}", failed.len(), ran.len(), failed.join("\n  ")),
    }
}

/// Builds `hive` and its integration tests, and gives the path of the latter.
pub(crate) fn build_tests(workspace: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(workspace).args(["test", "--package", "hive", "--test", "it", "--no-run"]);
    // `cargo run` describes this package in variables that some build scripts watch, and so would run again.
    let describes_xtask = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(describes_xtask)) {
        cargo.env_remove(name);
    }
    let messages = output_of(cargo.arg("--message-format=json-render-diagnostics"))?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let mut built = messages.filter(|message| message["target"]["name"] == "it");
    built
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .context("cargo built no tests")
}

fn output_of(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(crate::output(command)?)?)
}
