use hive_manifest::{Access, Agent, Launch, LaunchError, Trust};

use crate::{PLAIN, agent, parse, words};

fn wren() -> Agent {
    agent(
        r#"
spawn: { args: [--plain], label: "{label}/{n}", labelMode: " · {mode}", titles: ["bot: {task} ({any})", bot] }
env: { WREN_STATUS: 1 }
scrubEnv: [WREN_PID, WREN_CHILD_*]
options:
  - { id: model, label: Model, flag: --model, default: small }
  - { id: mode, label: Mode, flag: --mode, values: { free: [--yolo] }, unattended: free }
commands:
  start: { args: [--id, "{id}"], unless: [--resume] }
  resume: { args: [--resume, "{id}"] }
  oneShot:
    readOnly: { args: [run, "{prompt}"], env: { WREN_EDIT: deny } }
    full: { args: [run, --, "{prompt}"] }
  carry: { switches: [--quiet], values: [--config], lists: [--dir] }
"#,
    )
}

fn launched(choices: &[(&str, &str)], unattended: bool, args: &str) -> String {
    let choices = choices.iter().map(|(id, value)| ((*id).to_owned(), (*value).to_owned())).collect();
    let launch = Launch { choices, unattended, args: words(args), ..Launch::default() };
    wren().launch(&launch).unwrap().argv.join(" ")
}

#[test]
fn options_follow_the_fixed_arguments_in_file_order() {
    assert_eq!(launched(&[], false, ""), "wren-cli --plain --model small");
    assert_eq!(
        launched(&[("mode", "ask"), ("model", "big")], false, "x"),
        "wren-cli --plain --model big --mode ask x"
    );
    assert_eq!(
        launched(&[("model", "default"), ("mode", "free")], false, ""),
        "wren-cli --plain --model small --yolo"
    );
    assert_eq!(launched(&[("model", "--yolo")], false, ""), "wren-cli --plain");
    assert_eq!(launched(&[], false, "--model=own --plain"), "wren-cli --model=own --plain");
}

#[test]
fn permission_prompts_are_lifted_only_when_asked() {
    assert!(!launched(&[], false, "").contains("--yolo"));
    assert!(launched(&[], true, "").contains("--yolo"));
    assert!(!launched(&[("mode", "ask")], true, "").contains("--yolo"));
}

#[test]
fn a_new_id_is_passed_unless_the_user_picks_the_session() {
    let start = |args| {
        let launch = Launch { new_session: Some("s1".to_owned()), args: words(args), ..Launch::default() };
        wren().launch(&launch).unwrap()
    };
    assert_eq!((&start("").argv[4..], start("").session.as_deref()), (&words("--id s1")[..], Some("s1")));
    assert_eq!(
        (&start("--resume=s0").argv[4..], start("--resume=s0").session),
        (&words("--resume=s0")[..], None)
    );
}

#[test]
fn a_resume_brings_back_the_flags_but_not_the_prompt() {
    let resumed = |earlier| wren().resume("s1", &words(earlier)).unwrap().argv[4..].join(" ");
    assert_eq!(resumed("--model m --yolo build"), "--model m --yolo");
    assert_eq!(resumed("--plain --id s0 --resume s0 --quiet build --config=a"), "--quiet --config=a");
    assert_eq!(resumed("--dir a b --config c -- --quiet"), "--dir a b --config c");
    assert_eq!(resumed("--config"), "");
}

#[test]
fn an_id_is_one_argument_and_never_a_flag() {
    let odd = "a b; $(date) {id} 'x'";
    assert_eq!(wren().resume(odd, &[]).unwrap().argv, ["wren-cli", "--plain", "--resume", odd]);
    for id in ["", "--yolo", "a\nb"] {
        assert_eq!(wren().resume(id, &[]), Err(LaunchError::BadSessionId(id.to_owned())));
    }
}

#[test]
fn only_declared_commands_are_offered() {
    let read_only = wren().one_shot(Access::ReadOnly, "say hi", "s1").unwrap();
    assert_eq!(read_only.argv, ["wren-cli", "run", "say hi"]);
    assert_eq!(read_only.env.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["WREN_STATUS", "WREN_EDIT"]);
    assert!(matches!(wren().one_shot(Access::ReadOnly, "--yolo", "s1"), Err(LaunchError::PromptLikeFlag(_))));
    assert!(wren().one_shot(Access::Full, "- a list", "s1").is_ok());
    for missing in [wren().one_shot(Access::Workspace, "x", "s1"), wren().fork("s", &[]), wren().acp()] {
        assert!(matches!(missing, Err(LaunchError::Unsupported { .. })));
    }
}

#[test]
fn a_prompt_is_an_argument_only_where_the_manifest_says_so() {
    let launch = Launch { prompt: Some("it's $(date)".to_owned()), ..Launch::default() };
    let by_argument = parse(&PLAIN.replace("typed", "argv"), Trust::Plain).unwrap().value;
    assert_eq!(by_argument.launch(&launch).unwrap().argv, ["wren-cli", "it's $(date)"]);
    assert_eq!(agent("").launch(&launch).unwrap().argv, ["wren-cli"]);
}

#[test]
fn labels_and_tasks_follow_their_templates() {
    assert_eq!(agent("").pane_label(2, Some("ask")), "Wren Coder #2");
    assert_eq!(wren().pane_label(2, Some("ask")), "Wren Coder/2 · ask");
    assert_eq!(wren().pane_label(2, Some("default")), "Wren Coder/2");
    let task = |title| wren().task_in_title(title);
    assert_eq!(task("bot: fix tests (3s)"), Some("fix tests"));
    assert_eq!(task("bot: é (a) (b)"), Some("é"));
    assert_eq!((task("bot"), task("vim"), task("bot: x (y")), (None, Some("vim"), Some("bot: x (y")));
}

#[test]
fn markers_are_scrubbed_by_name_or_prefix() {
    let scrubbed = ["WREN_PID", "WREN_CHILD_ID", "WREN_PID_FILE", "WREN_KEY"].map(|name| wren().scrubs(name));
    assert_eq!(scrubbed, [true, true, false, false]);
}

#[test]
fn an_agent_launched_through_a_runtime_does_not_claim_its_name() {
    assert_eq!(agent("aliases: [Wr]").identity.ambiguous, words("wren-cli wren wr"));
    let through_make = parse(&PLAIN.replace("wren-cli", "make"), Trust::Plain).unwrap().value;
    assert_eq!(through_make.identity.ambiguous, ["wren"]);
}

#[test]
fn a_prompt_on_a_command_line_is_no_file_command_or_subcommand() {
    let first = |keys: &str, prompt: &str| {
        let text = format!("{}prompt: {keys}\n", PLAIN.replace("typed", "argv"));
        let launch = Launch { prompt: Some(prompt.to_owned()), ..Launch::default() };
        parse(&text, Trust::Plain).unwrap().value.launch(&launch).unwrap().argv[1..].to_vec()
    };
    assert_eq!(first("{}", "!ls"), ["Text: !ls"]);
    assert_eq!(first("{}", "/review it"), ["/review it"]);
    assert_eq!(first("{firstArgs: ['{prompt}']}", "logout"), ["logout "]);
    assert_eq!(first("{firstArgs: [--, '{prompt}']}", "-v"), ["--", "-v"]);
    let once =
        agent("prompt: {argumentGuards: {'@': ' '}}\ncommands: {oneShot: {full: {args: ['{prompt}']}}}");
    assert_eq!(once.one_shot(Access::Full, "@ann asks", "s1").unwrap().argv[1], " @ann asks");
    crate::refused_with("prompt: {firstArgs: [--prompt]}", "{prompt}");
}

#[test]
fn a_one_shot_run_has_a_known_session_only_if_its_template_takes_one() {
    let once = agent("commands: {oneShot: {full: {args: [--id, '{id}', '{prompt}']}}}");
    let run = once.one_shot(Access::Full, "{id}", "s1").unwrap();
    assert!(run.argv[1..] == ["--id", "s1", "{id}"] && run.session.as_deref() == Some("s1"));
    assert_eq!(wren().one_shot(Access::Full, "hi", "s1").unwrap().session, None);
}

#[test]
fn a_manifest_states_its_platforms_and_the_releases_that_it_was_proven_on() {
    let stated = agent("platforms: [linux, macos]\nverified: ['1.10.0', '1.9.2']");
    assert_eq!(["linux", "windows"].map(|it| stated.runs_on(it)), [true, false]);
    assert_eq!(stated.verified.unwrap().to_string(), "1.9.2 to 1.10.0");
    assert!(wren().runs_on("windows"));
}
