//! The built-in agents that have no recordings. The screens in `sketches.yaml` are model-written.

use std::collections::{BTreeMap, BTreeSet};

use hive_core::Status::{self, Blocked, Idle, Working};
use hive_core::process::Process;
use hive_core::rules::Reading;
use hive_core::screen::{Row, Screen};
use hive_manifest::{Agent, Clues, Recognizer};
use xtask::{docs, workspace};

type Sketches = BTreeMap<String, BTreeMap<String, Vec<String>>>;

const INPUT_BOX: &str = "────────────────\n> \n────────────────\n  ~/project";

fn agents() -> Vec<Agent> {
    docs::builtins(&workspace()).unwrap().into_iter().map(|parsed| parsed.value).collect()
}

/// Calls `check` with each agent that has unchecked rules, and a way to get its screens of one kind.
fn each_sketched(check: impl Fn(&Agent, &dyn Fn(&str) -> Vec<String>)) {
    let sketches: Sketches = serde_yaml::from_str(include_str!("sketches.yaml")).unwrap();
    let unchecked = agents().into_iter().filter(|agent| docs::has_rules(agent) && agent.verified.is_none());
    let unchecked: Vec<Agent> = unchecked.collect();
    assert!(unchecked.len() >= 15);
    for agent in &unchecked {
        let screens = sketches.get(&agent.id).unwrap_or_else(|| panic!("add {} to sketches.yaml", agent.id));
        check(agent, &|kind| screens.get(kind).cloned().unwrap_or_default());
    }
}

fn title_of(sketch: &str) -> Option<&str> {
    sketch.strip_prefix("title ")
}

fn read(agent: &Agent, sketch: &str) -> Reading {
    let (title, text) = title_of(sketch).map_or(("", sketch), |title| (title, INPUT_BOX));
    let rows = text.lines().map(|line| Row { text: line.trim_end().to_owned(), ..Row::default() }).collect();
    agent.rules.as_ref().unwrap().read(&Screen { rows, title: title.to_owned(), ..Screen::default() })
}

#[track_caller]
fn expect(agent: &Agent, sketch: &str, status: Status) {
    let reading = read(agent, sketch);
    assert_eq!(reading.status, status, "{} by {:?} on:\n{sketch}", agent.id, reading.rule);
}

fn drawn(screens: Vec<String>) -> impl Iterator<Item = String> {
    screens.into_iter().filter(|sketch| title_of(sketch).is_none())
}

#[test]
fn each_state_is_read_and_each_rule_decides_some_screen() {
    each_sketched(|agent, screens| {
        let mut winners = BTreeSet::new();
        for (kind, status) in [("working", Working), ("blocked", Blocked), ("idle", Idle)] {
            for sketch in screens(kind) {
                expect(agent, &sketch, status);
                winners.extend(read(agent, &sketch).rule);
            }
        }
        expect(agent, &format!("> fix it\nFixed.\n{INPUT_BOX}"), Idle);
        let rules = agent.rules.iter().flat_map(|rules| &rules.sets).flat_map(|set| &set.rules);
        assert_eq!(winners, rules.map(|rule| rule.name.clone().unwrap()).collect(), "{}", agent.id);
    });
}

#[test]
fn prose_that_quotes_a_hint_is_idle() {
    each_sketched(|agent, screens| {
        assert!(!screens("prose").is_empty(), "{}", agent.id);
        for prose in screens("prose") {
            expect(agent, &prose, Idle);
            expect(agent, &format!("{prose}\n{INPUT_BOX}"), Idle);
        }
    });
}

#[test]
fn old_lines_do_not_count_and_blank_rows_hide_nothing() {
    each_sketched(|agent, screens| {
        for (kind, status) in [("working", Working), ("blocked", Blocked)] {
            for sketch in drawn(screens(kind)) {
                expect(agent, &format!("{sketch}\n{}{INPUT_BOX}", "A later line.\n".repeat(10)), Idle);
                expect(agent, &format!("{sketch}{}", "\n".repeat(40)), status);
            }
        }
    });
}

#[test]
fn a_dialog_outranks_a_sign_of_work() {
    each_sketched(|agent, screens| {
        for work in drawn(screens("working")) {
            drawn(screens("blocked")).for_each(|dialog| expect(agent, &format!("{dialog}\n{work}"), Blocked));
        }
    });
}

#[test]
fn all_load_without_warnings_and_share_no_name_or_package() {
    let mut owners = BTreeMap::new();
    for parsed in docs::builtins(&workspace()).unwrap() {
        let Agent { id, bin, aliases, identity, caps, note, .. } = &parsed.value;
        assert!(parsed.warnings.is_empty(), "{}", parsed.warnings.render(false));
        assert!(
            docs::has_rules(&parsed.value) || (!caps.blocked_detection && note.is_some()),
            "{id} has no rules"
        );
        let lists =
            [aliases, &identity.distinct, &identity.ambiguous, &identity.versioned, &identity.packages];
        for name in lists.into_iter().flatten().chain([id, bin]) {
            assert_eq!(owners.entry(name.clone()).or_insert(id.clone()), id, "two agents claim {name}");
        }
    }
}

#[test]
fn programs_are_told_apart() {
    let agents = agents();
    let recognizer = Recognizer::new(agents.iter().map(|agent| (agent.id.clone(), agent.identity.clone())));
    let identify = |command: &str| {
        let processes =
            [Process { argv: command.split(' ').map(String::from).collect(), ..Process::default() }];
        recognizer.identify(Clues { processes: &processes, ..Clues::default() }).map(|found| found.agent)
    };
    for agent in &agents {
        assert_eq!(identify(&format!("/usr/bin/{}", agent.bin)).as_ref(), Some(&agent.id));
    }
    for (command, id) in [
        ("bun /lib/node_modules/@oh-my-pi/pi-coding-agent/dist/cli.js", Some("omp")),
        ("node /lib/node_modules/command-code/bin/cmd", Some("command-code")),
        ("python3 -m hermes_cli.main", Some("hermes")),
        ("uvx mistral-vibe", Some("mistral-vibe")),
        ("/opt/muse-bin-1.4.2", Some("muse")),
        ("node /lib/node_modules/other/bin/cn", None),
        ("cursor .", None),
        ("cmd.exe", None),
        ("dsh -a uptime", None),
        ("vim goose", None),
    ] {
        assert_eq!(identify(command).as_deref(), id, "{command}");
    }
}

#[test]
fn a_program_that_shares_an_agents_name_is_never_probed_or_given_arguments() {
    let shared = agents().into_iter().filter(|agent| ["bob", "fx", "goose"].contains(&&*agent.bin));
    let shared: Vec<Agent> = shared.collect();
    assert_eq!(shared.len(), 3);
    for agent in shared {
        assert!(agent.options.is_empty() && agent.spawn.args.is_empty() && agent.env.is_empty());
        assert!(agent.commands.start.is_none() && agent.commands.one_shot.is_empty());
        assert!(!agent.identity.distinct.contains(&agent.bin));
    }
}

#[test]
fn each_ability_of_an_agent_that_was_run_is_proven_or_lacked_for_a_reason() {
    for agent in agents().iter().filter(|agent| agent.verified.is_some()) {
        let is_told =
            |name: &&str| agent.proven().contains(name) || agent.lacks.iter().any(|(it, _)| it == name);
        assert_eq!(hive_manifest::abilities().find(|name| !is_told(name)), None, "{}", agent.id);
    }
}

#[test]
fn an_agent_that_was_never_run_claims_nothing_and_never_reads_idle() {
    for agent in agents().iter().filter(|agent| agent.verified.is_none()) {
        let caps = agent.caps;
        assert!(agent.proven().is_empty() && !caps.blocked_detection && !caps.turn_signal, "{}", agent.id);
        assert!(agent.rules.as_ref().is_some_and(|rules| !rules.can_read(Idle)), "{}", agent.id);
    }
}
