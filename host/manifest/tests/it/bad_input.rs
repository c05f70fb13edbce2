use std::path::Path;

use hive_manifest::{Trust, json_schema, parse_agent};

use crate::{PLAIN, agent, parse, refused, refused_with};

const DETECT: &str =
    "detect:\n  default: idle\n  rules:\n    - when: { contains: approve }\n      then: blocked\n";

#[test]
fn all_errors_come_at_once_with_their_places_and_near_misses() {
    let text = format!("{PLAIN}{DETECT}spwan: {{}}\n")
        .replace("wren-cli", "/bin/wren")
        .replace("turnSignal", "turnSingal")
        .replace("contains", "contians")
        .replace("then: blocked", "then: blokced");
    let problems = parse(&text, Trust::Plain).unwrap_err();
    let lines: Vec<String> = problems.list.iter().map(ToString::to_string).collect();
    assert_eq!(
        lines,
        [
            "4:6: `bin` must be a program's name, never a path, but is \"/bin/wren\"",
            "8:3: unknown key `turnSingal` in `caps`; did you mean `turnSignal`?",
            "15:15: unknown key `contians` in `when`; did you mean `contains`?",
            "16:13: `then` cannot be \"blokced\"; did you mean `blocked`?",
            "17:1: unknown key `spwan` in the file; did you mean `spawn`?",
        ]
    );
    assert!(
        problems.to_string().starts_with("agent.yaml:4:6: ")
            && problems.to_string().ends_with("(and 3 more)")
    );
    assert!(problems.render(false).contains("16 |       then: blokced\n   |             ^^^^^^^"));
}

#[test]
fn a_file_as_people_save_it_reads_like_the_clean_one() {
    let clean = format!("{PLAIN}{DETECT}");
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{clean}"),
        format!("---\n{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\n\t\n"),
        clean.replace(": ", ":\t").replace("Wren Coder", "Wren\tCoder\t"),
        clean.replace("- when", "-\twhen"),
        clean.replace("then: blocked", "Then: Blocked"),
        clean.replace("Version: 1", "Version: 2\nminAppVersion: '2026.9.6'"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let parsed = parse_agent(&bytes, Path::new("agent.yaml"), Trust::Plain).unwrap();
        assert_eq!(parsed.value, agent(DETECT), "{:?}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn faults_are_refused_by_name() {
    let edited = |from, to, cause| refused(&PLAIN.replace(from, to), Trust::Plain, cause);
    edited("Wren Coder", r#""Wren\e[2J""#, "`label` holds the control character U+001B");
    edited("wren-cli", r"tools\wren", "`bin`");
    edited("id: wren", "id: ../wren", "`id`");
    edited("Version: 1", "Version: 3", "`manifestVersion`");
    edited("  resume: none\n", "", "`caps` needs `resume`");
    edited("  resume", "\tresume", "tab");
    refused("", Trust::Plain, "must be a map");
    refused_with("label: Again", "duplicate key `label`");
    refused_with("Label: Again", "duplicate key `label`");
    refused_with("verified: 1.10", "in quotes");
    refused_with("note: !loud", "needs quotes");
    refused_with("install: { url: 'http://example.com' }", "https://");
    refused_with("env: { LD_PRELOAD: x }", "LD_PRELOAD");
    refused_with("scrubEnv: ['H*']", "HOME");
    refused_with("options: [{ id: a, label: A }]", "`flag` or `values`");
    refused_with("options: [{ id: a, label: A, flag: -a }, { id: a, label: B, flag: -b }]", "two options");
    refused_with("commands: { resume: { args: ['--resume={id}'] } }", "whole argument");
    refused_with("commands: { fork: { args: [fork] } }", "needs \"{id}\"");
}

#[test]
fn a_message_never_carries_a_control_character() {
    let problems = parse(&format!("{PLAIN}\"\\e]0;x\\a\": 1\nnote: \x1b[2J\n"), Trust::Plain).unwrap_err();
    let warnings = parse(&format!("{PLAIN}\"\\e]0;x\\a\": 1\n"), Trust::Plain).unwrap().warnings;
    for shown in [problems, warnings] {
        assert!(!shown.is_empty() && !shown.render(false).contains(['\x1b', '\x07']));
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    refused_with(&"# padding\n".repeat(27_000), "256 KiB");
    refused_with(&format!("x: {}", "[".repeat(200_000)), "32 levels");
    refused_with(&format!("note: |\n  'tis\nx: {}", "{a: [\"]}\", ".repeat(20_000)), "32 levels");
    refused_with(&format!("x:\n{}y", "- ".repeat(40)), "32 levels");
    refused_with("x: &loop [*loop]", "32 levels");
    let bomb: String =
        (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    refused_with(&format!("a0: &a0 x\n{bomb}"), "aliases");
    refused_with(&format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a, ".repeat(100)), "aliases");
    let brackets = "[".repeat(40);
    assert_eq!(
        agent(&format!("note: \"{brackets}\" # {brackets}\nminAppVersion: v{brackets}")).note,
        Some(brackets)
    );
}

#[test]
fn a_claim_needs_the_code_that_delivers_it() {
    let provider = "provider: { component: p.wasm, capabilities: [history] }\n";
    for (from, to) in
        [("Signal: false", "Signal: true"), ("resume: none", "resume: cwd"), ("human", "broker")]
    {
        refused(&PLAIN.replace(from, to), Trust::Plain, "claims a capability that needs code");
    }
    refused(&format!("{PLAIN}{provider}"), Trust::Plain, "--trust");
    refused(
        &format!("{PLAIN}{provider}").replace("Signal: false", "Signal: true"),
        Trust::Trusted,
        "journal",
    );
    refused(&format!("{PLAIN}{provider}").replace("none", "tile"), Trust::Trusted, "commands.resume");
}

#[test]
fn grants_stay_beneath_a_named_folder() {
    let provider = |component: &str, path: &str, file: &str| {
        let root = format!("{{ name: w, paths: ['{path}'], files: ['{file}'] }}");
        format!(
            "provider: {{ component: {component}, capabilities: [history], grants: {{ roots: [{root}] }} }}"
        )
    };
    let grants = agent(&provider("p.wasm", "$WREN/data", "**/*.jsonl")).provider.unwrap().grants;
    assert_eq!((&*grants.roots[0].paths[0], &*grants.roots[0].files[0]), ("$WREN/data", "**/*.jsonl"));
    refused_with(&provider("../p.wasm", "~/.wren", "*"), "`component`");
    for path in ["/etc", "~", "~/../other", "$"] {
        refused_with(&provider("p.wasm", path, "*"), "`paths`");
    }
    refused_with(&provider("p.wasm", "~/.wren", "../*"), "`files`");
}

#[test]
fn blocks_that_do_nothing_load_with_a_warning() {
    let text = format!("{PLAIN}launch: {{ hcp: true }}\ncommands: {{ resume: {{ args: ['{{id}}'] }} }}\n");
    let parsed = parse(&text, Trust::Plain).unwrap();
    assert_eq!(parsed.warnings.list.iter().map(|warning| warning.line).collect::<Vec<_>>(), [12, 13]);
    assert_eq!(parsed.value, agent(""));
}

#[test]
fn a_prompts_queue_keys_are_ignored() {
    let parsed = parse(&format!("{PLAIN}prompt: {{ queue: [tab], words: [exit] }}"), Trust::Plain).unwrap();
    assert_eq!(parsed.value, agent("prompt: { words: [exit] }"));
    assert_eq!(parsed.warnings.list[0].message, "unknown key `queue` in `prompt`; it is ignored");
}

#[test]
fn an_icon_is_only_shapes() {
    let icon = |shape: &str| {
        format!("icon: {{ viewBox: 0 0 8 8, attrs: {{ strokeWidth: '2' }}, shapes: [{shape}] }}")
    };
    assert_eq!(
        agent(&icon("{ circle: { r: 1.5, fill: '\"><script>' } }")).icon_svg(),
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 8 8\" stroke-width=\"2\">\
         <circle r=\"1.5\" fill=\"&quot;&gt;&lt;script&gt;\"/></svg>"
    );
    refused_with(&icon("{ path: { onload: x } }"), "`onload`");
    refused_with(&icon("{ script: {} }"), "`script`");
    refused_with(&icon("{ rect: { fill: 'URL(https://example.com)' } }"), "outside the icon");
    assert!(agent("").icon_svg().contains("<path"));
}

#[test]
fn the_schema_defines_all_that_it_refers_to() {
    let schema = json_schema();
    assert_eq!(schema["required"], serde_json::json!(["manifestVersion", "id", "label", "bin", "caps"]));
    assert_eq!(schema["$defs"]["rule"]["properties"]["then"]["enum"][2], "blocked");
    for reference in schema.to_string().split("\"#/$defs/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert_eq!(schema["$defs"][name]["type"], "object", "{name}");
    }
}

#[test]
fn what_pasting_leaves_behind_is_named_at_its_place() {
    for (text, expected) in [
        (format!("```yaml\n{PLAIN}```\n"), "1:1: this is a Markdown code fence"),
        (format!("{PLAIN}```\n"), "12:1: this is a Markdown code fence"),
        (PLAIN.replace("  ", "\u{a0}\u{a0}"), "7:1: this is a no-break"),
        (PLAIN.replace("  resume", " \u{202f}resume"), "9:2: this is a no-break"),
        (PLAIN.replace("label: ", "label:\u{a0}"), "3:7: this is a no-break"),
        (PLAIN.replace("enabled: true", "enabled: true\u{a0}"), "5:14: this is a no-break"),
        (PLAIN.replace("Wren ", "Wren\x1b[31m"), "3:12: `label` holds the control character U+001B"),
        (format!("{PLAIN}---\n{PLAIN}"), "1:1: the file holds more than one YAML document"),
    ] {
        let first = parse(&text, Trust::Plain).unwrap_err().list[0].to_string();
        assert!(first.starts_with(expected), "wanted {expected:?}, got {first:?}");
    }
}

#[test]
fn a_no_break_space_inside_text_is_kept_and_not_blamed() {
    assert_eq!(agent("spawn: { args: [\"a:\u{a0}b\"] }\n").spawn.args.len(), 1);
    refused_with("note: \">\u{a0}\"\nlabel: Again\n", "duplicate key `label`");
}

#[test]
fn a_no_break_indent_that_only_hides_a_key_is_named_in_a_warning() {
    let parsed = parse(&format!("{PLAIN}spawn:\n\u{a0}\u{a0}args: [-v]\n"), Trust::Plain).unwrap();
    assert!(parsed.warnings.list[0].to_string().starts_with("13:1: this is a no-break"));
}
