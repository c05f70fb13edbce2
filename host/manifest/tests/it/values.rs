use std::path::Path;

use hive_manifest::{Trust, ValueList, values_in_help};

use crate::{PLAIN, refused, words};

#[test]
fn real_help_texts_give_their_values() {
    for (cli, flag, values) in [
        ("claude", "--permission-mode", "acceptEdits auto bypassPermissions manual dontAsk plan"),
        ("claude", "--effort", "low medium high xhigh max"),
        ("claude", "--model", ""),
        ("claude", "--print", ""),
        ("codex", "--sandbox", "read-only workspace-write danger-full-access"),
        ("codex", "-a", "on-request never"),
        ("codex", "--model", ""),
        ("copilot", "--mode", "interactive plan autopilot"),
        ("copilot", "--output-format", "text json"),
        ("gemini", "--approval-mode", "default auto_edit yolo plan"),
        ("opencode", "--log-level", "DEBUG INFO WARN ERROR"),
        ("pi", "--session", ""),
        ("pi", "--no-such-flag", ""),
        ("qwen", "--channel", "VSCode ACP SDK CI desktop daemon"),
    ] {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../fixtures/help/{cli}.txt"));
        let help = std::fs::read_to_string(file).unwrap();
        assert_eq!(values_in_help(&help, flag), words(values), "{cli} {flag}");
        assert_eq!(
            values_in_help(&help.replace('\n', "\r\n"), flag),
            words(values),
            "{cli} {flag} with CRLF"
        );
    }
}

#[test]
fn each_form_of_help_is_read() {
    for (help, values) in [
        ("  --mode <m>  how (CHOICES: \"a\", \"b\", \"a\", default: \"c\")", "a b"),
        ("  \x1b[1m--mode\x1b[0m=<m>  how [Possible Values: a, b c, d] [default: a]", "a d"),
        ("  --mode <m>\n      Possible values:\n      - a: one\n      - b: two\n\n      [default: a]", "a b"),
        ("  --mode <m>  how (e.g., x, y) (see the docs, too) (a, b)", "a b"),
        ("  --mode <x|y>  how:a|b.", "a b"),
        ("  -m MODE, --mode MODE  one of a | b | c", "a b c"),
        ("  -m   --mode   how (a, b)", "a b"),
        ("  --other  like --mode (x, y)\n           --mode too (x, y)\n  --mode   how (a, b)", "a b"),
        ("  --mode  how\n  --next  (x, y)", ""),
        ("  --mode  how\nCommands: (x, y)", ""),
        ("  --mode-of  (x, y)", ""),
    ] {
        assert_eq!(values_in_help(help, "--mode"), words(values), "{help}");
    }
}

#[test]
fn a_list_command_fills_its_format_from_columns() {
    let list = ValueList { args: Vec::new(), skip: 1, format: "{1}/{2}".into() };
    assert_eq!(list.read("\nprovider model\n\x1b[32ma\x1b[0m  b 1\n\nshort\nc d\na b\n"), ["a/b", "c/d"]);
    assert_eq!(list.read(&(0..2000).map(|n| format!("a {n}\n")).collect::<String>()).len(), 1000);
}

#[test]
fn a_malformed_grant_pattern_is_refused() {
    for (pattern, cause) in [("logs/[a", "malformed"), ("{a/b}", "malformed"), (&"{".repeat(300), "at most")]
    {
        let root = format!("{{name: r, paths: [~/r], files: ['{pattern}']}}");
        let provider =
            format!("provider: {{component: a.wasm, capabilities: [history], grants: {{roots: [{root}]}}}}");
        refused(&format!("{PLAIN}{provider}\n"), Trust::Trusted, cause);
    }
}
