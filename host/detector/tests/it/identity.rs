//! Recognition with the built-in manifests, where one agent's names can get in another's way.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use hive_catalog::Registry;
use hive_config::Paths;
use hive_core::identity::{Clues, Recognizer};
use hive_core::process::Process;
use hive_core::screen::{Row, Screen};
use serde_json::{Value, from_value};

/// The id, the package and the script or binary in it.
const INSTALLED: [(&str, &str, &str); 7] = [
    ("claude", "@anthropic-ai/claude-code", "cli-wrapper.cjs"),
    ("codex", "@openai/codex", "bin/codex.js"),
    ("copilot", "@github/copilot", "npm-loader.js"),
    ("gemini", "@google/gemini-cli", "bundle/gemini.js"),
    ("opencode", "opencode-ai", "bin/opencode"),
    ("pi", "@earendil-works/pi-coding-agent", "dist/bundle/cli.js"),
    ("qwen", "@qwen-code/qwen-code", "cli-entry.js"),
];

static RECOGNIZER: LazyLock<Recognizer> = LazyLock::new(|| {
    let home = tempfile::tempdir().unwrap();
    let built_in = Registry::load(&Paths::under(home.path()), None).entries().to_vec();
    let bundled = hive_catalog::bundled().map(|(id, _)| hive_catalog::bundled_entry(id).unwrap());
    Recognizer::new(
        built_in.into_iter().chain(bundled).map(|it| (it.id().to_owned(), it.agent.identity.clone())),
    )
});

fn found(processes: &[Process]) -> Option<(String, u32)> {
    RECOGNIZER
        .identify(Clues { processes, ..Clues::default() })
        .map(|found| (found.agent, found.pid.unwrap()))
}

/// Each command is the child of the one before it, and `|` parts its words. Pids count from 1.
fn chain(commands: &[&str]) -> Vec<Process> {
    let process = |(pid, command): (u32, &&str)| Process {
        pid,
        parent: pid - 1,
        argv: command.split('|').map(str::to_owned).collect(),
        ..Process::default()
    };
    (1..).zip(commands).map(process).collect()
}

#[track_caller]
fn assert_innermost_is(id: &str, commands: &[&str]) {
    let innermost = u32::try_from(commands.len()).unwrap();
    assert_eq!(found(&chain(commands)), Some((id.to_owned(), innermost)), "{commands:?}");
}

fn screen(title: &str, text: &str) -> Screen {
    Screen {
        title: title.into(),
        rows: vec![Row { text: text.into(), ..Row::default() }],
        ..Screen::default()
    }
}

#[test]
fn every_recorded_group_leads_to_its_agents_own_process() {
    let mut agents = BTreeSet::new();
    for line in include_str!("../../../../fixtures/processes/groups.jsonl").lines() {
        let record: Value = serde_json::from_str(line).unwrap();
        let expected: (String, u32) =
            (from_value(record["agent"].clone()).unwrap(), from_value(record["own"].clone()).unwrap());
        for links_are_known in [true, false] {
            let process = |facts: &Value| Process {
                pid: from_value(facts["pid"].clone()).unwrap(),
                parent: from_value(facts["ppid"].clone()).unwrap(),
                name: from_value(facts["comm"].clone()).unwrap(),
                argv: from_value(facts["argv"].clone()).unwrap(),
                executable: facts["exe"].as_str().filter(|_| links_are_known).map(Into::into),
                script_target: facts["link"].as_str().filter(|_| links_are_known).map(Into::into),
                ..Process::default()
            };
            let group: Vec<_> = record["group"].as_array().unwrap().iter().map(process).collect();
            assert_eq!(found(&group).as_ref(), Some(&expected), "{line}");
        }
        agents.insert(expected.0);
    }
    assert!(agents.iter().eq(INSTALLED.map(|(id, ..)| id)));
}

#[test]
fn unix_paths_shims_and_runners_are_recognised() {
    for (id, package, script) in INSTALLED {
        let store = package.replace('/', "+");
        for command in [
            format!("/home/my dev/.local/bin/{id}"),
            format!("./{id}|--model|claude"),
            format!("node|/usr/local/bin/{id}"),
            format!("node|/code/node_modules/.bin/{id}"),
            format!("node|--no-warnings|/usr/lib/node_modules/{package}/{script}"),
            format!("node|/pnpm/global/5/.pnpm/{store}@1.0.0/node_modules/{package}/{script}"),
            format!("bun|/home/dev/.bun/install/global/node_modules/{package}/{script}"),
            format!("npx|-y|{package}@latest"),
            format!("pnpm|dlx|{package}"),
            format!("/nix/store/abc/bin/.{id}-wrapped"),
        ] {
            assert_innermost_is(id, &[&command]);
        }
    }
}

#[test]
fn windows_paths_and_shims_are_recognised() {
    let npm = r"C:\Users\My Dev\AppData\Roaming\npm";
    for (id, package, script) in INSTALLED {
        let path = format!("{package}/{script}").replace('/', r"\");
        // npm's shims end their folder with a backslash, and add another.
        let node = format!(r"C:\Program Files\nodejs\node.exe|{npm}\\node_modules\{path}");
        assert_innermost_is(id, &[&format!(r"C:\Tools\{}.EXE", id.to_uppercase())]);
        assert_innermost_is(id, &[&node]);
        let policy = format!(r"powershell.exe|-ExecutionPolicy|Bypass|-File|{npm}\{id}.ps1");
        assert_innermost_is(id, &[&policy, &node]);
        for shim in [
            format!(r"C:\Windows\system32\cmd.exe|/d|/s|/c|{npm}\{id}.cmd"),
            format!(r"pwsh.exe|-NoProfile|-File|{npm}\{id}.ps1"),
        ] {
            assert_innermost_is(id, &[&shim]);
            assert_innermost_is(id, &[&shim, &node]);
        }
    }
}

#[test]
fn wrappers_lead_to_the_agent_that_they_run() {
    for (id, package, script) in INSTALLED {
        let node = format!("node|/usr/lib/node_modules/{package}/{script}");
        assert_innermost_is(id, &["bash|/home/dev/bin/second-account", &node]);
        assert_innermost_is(id, &[&format!("sh|/home/dev/bin/{id}"), &node]);
        assert_innermost_is(id, &[&format!("timeout|1h|{id}"), id]);
        // npm gives its own process this title.
        assert_innermost_is(id, &[&format!("npm exec {package}"), &format!("sh|-c|{id}"), &node]);
        assert_innermost_is(id, &[&format!("env|A=b|{id}")]);
    }
}

#[test]
fn the_scope_tells_the_two_pi_coding_agent_packages_apart() {
    for form in [
        "node|/usr/lib/node_modules/%/pi-coding-agent/dist/cli.js",
        "bun|/usr/lib/node_modules/%/pi-coding-agent/bin/pi",
        r"node.exe|C:\npm\node_modules\%\pi-coding-agent\dist\cli.js",
        "npx|%/pi-coding-agent@latest",
    ] {
        assert_innermost_is("pi", &[&form.replace('%', "@earendil-works")]);
        assert_innermost_is("omp", &[&form.replace('%', "@oh-my-pi")]);
        assert_eq!(found(&chain(&[&form.replace('%', "@stranger")])), None, "{form}");
    }
}

#[test]
fn a_program_that_only_names_an_agent_is_none() {
    for (id, package, _) in INSTALLED {
        let screen = screen(id, &format!("Install {package}, then run {id}."));
        for command in [
            format!("vim|{id}"),
            format!("git|commit|-m|Ask {id} to review"),
            format!("npm|install|-g|{package}"),
            format!("less|/usr/lib/node_modules/{package}/README.md"),
            format!("node|/home/dev/{id}/server.js"),
            format!("python3|{id}.py"),
        ] {
            let processes = chain(&[&command]);
            let clues = Clues { processes: &processes, screen: Some(&screen), ..Clues::default() };
            assert_eq!(RECOGNIZER.identify(clues), None, "{command}");
        }
    }
}

#[test]
fn without_processes_prose_and_model_names_are_no_agent_but_a_banner_is() {
    let named = |text| {
        RECOGNIZER
            .identify(Clues { screen: Some(&screen("", text)), ..Clues::default() })
            .map(|found| found.agent)
    };
    for prose in [
        "pi is 3.14, and the copilot is a Gemini",
        "Models: claude-opus-5, gpt-5-codex, gemini-3.1-pro, qwen3-coder, Qwen",
        "see ~/.config/opencode/opencode.json and CLAUDE.md",
    ] {
        assert_eq!(named(prose), None, "{prose}");
    }
    assert_eq!(named("Gemini CLI v0.72.0").as_deref(), Some("gemini"));
    assert_eq!(named(">_ Qwen Code (v0.24.4) gemini-3.1-pro").as_deref(), Some("qwen"));
}
