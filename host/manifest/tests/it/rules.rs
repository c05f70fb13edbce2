use hive_core::Status;
use hive_core::screen::{Row, Screen};
use hive_manifest::Trust;

use crate::{PLAIN, agent, parse, refused_with};

fn detect(rule: &str) -> String {
    format!("detect: {{ default: idle, rules: [{{ then: working, {rule} }}] }}")
}

pub fn screen(text: &str) -> Screen {
    let rows = text.lines().map(|text| Row { text: text.to_owned(), ..Row::default() }).collect();
    Screen { rows, columns: 80, ..Screen::default() }
}

#[track_caller]
fn check(rule: &str, hit: &str, miss: &str) {
    let rules = agent(&detect(rule)).rules.unwrap();
    let statuses = [hit, miss].map(|text| rules.read(&screen(text)).status);
    assert_eq!(statuses, [Status::Working, Status::Idle], "{rule}");
}

#[test]
fn every_test_means_what_its_key_says() {
    check("when: { contains: Busy }", "BUSY", "calm");
    check("when: { containsCS: Busy }", "Busy", "busy");
    check(
        "when: { all: [{ contains: a }, { not: { any: [{ contains: b }, { contains: c }] } }] }",
        "a",
        "a c",
    );
    check("when: { phrase: esc to stop }", "esc to\n  stop", "esc stop");
    check("when: { helper: hasBrailleSpinner }", " ⠋ x", "x ⠋");
    check("when: { helper: hasConfirmationPrompt }", "Do you want it? yes", "yes, do you want it?");
    check("when: { helper: hasInterruptPattern }", "esc to interrupt", "esc");
    check("when: { line: [{ startsWith: run }, { containsCS: X }] }", " Run X", "run\nX");
    check("when: { line: [{ anyOf: [{ startsWithAny: [•, braille] }] }] }", "⠋ a", "a •");
    check("when: { line: [{ gerundAfterPrefix: [⬡] }] }", "⬡ Reading…", "⬡ Read");
    check("when: { line: [{ letterAfterPrefix: [●] }] }", "● a", "● 1");
    check("when: { line: [{ numBeforeWord: task, op: gt, value: 0 }] }", "2 tasks", "0 tasks");
    check(r"when: { regex: '^\s+❯ \d+\.' }", "a\n \u{a0}❯ 12. Yes", "❯ 1. Yes");
    check("when: { regex: '(?i)^é.*b$' }", "É a B", "é\nb");
    check("when: { regex: '^$' }", "a\n\nb", "a\nb");
    check("when: { hint: Esc to stop }", "(ESC to stop, 3s)", "Press esc to stop, or wait");
    check("when: { hint: [go on, stop] }", "stop  more", "'stop' or go on.");
    let seq =
        "[{ any: [x, y] }, { run: digit }, { lit: s }, { notNext: word }, { upTo: ')' }, { end: true }]";
    check(&format!("when: {{ seq: {seq}, at: start, ci: true }}"), "Y12s a)", " y12s a)");
}

#[test]
fn every_scope_limits_its_rule() {
    check("when: { contains: a }, scope: { kind: tail, n: 2 }", "a\nb\n\n", "a\n\nb");
    check("when: { contains: a }, scope: { kind: tailNonEmpty, n: 2 }", "a\n\nb", "a\nb\nb");
    check("when: { contains: a }, scope: { kind: bottom, n: 2 }", "a\nb", "a\nb\n\n");
    check("when: { contains: a }, scope: { kind: live, from: [{ contains: '>' }] }", ">\na", "a\n>");
    check("when: { within: { scope: { kind: tail, n: 1 }, when: { contains: a } } }", "b\na", "a\nb");
}

#[test]
fn a_rule_that_cannot_work_is_refused() {
    let refused = |rule, cause| refused_with(&detect(rule), cause);
    refused("when: { re: 'a+' }", "`regex`");
    refused("when: { any: [] }", "empty list");
    refused("when: {}", "needs one of");
    refused("when: { line: [{ startsWithAny: [ab] }] }", "one character");
    refused("when: { line: [{ numBeforeWord: a, value: 1 }] }", "`op`");
    refused("when: { contains: a }, scope: { kind: tail, n: 0 }", "`n`");
    refused("when: { seq: [{ lit: '' }] }", "empty");
    refused("when: { seq: [{ lit: A }], ci: true }", "lower case");
    refused("when: { seq: [{ run: a, min: 2, max: 1 }] }", "above");
    refused("when: { seq: [{ run: digit }, { lit: 1s }] }", "`max`");
    refused("when: { seq: [{ run: '!space' }, { run: é }] }", "`max`");
    refused("when: { seq: [{ run: space }, { upTo: x }] }", "`max`");
}

const NAMED: &str = "\
detect:
  default: idle
  scope: footer
  regions:
    footer: { kind: live, from: [ruled-line] }
  tests:
    busy: { within: { scope: footer, when: { contains: stop } } }
    ruled-line: { regex: '^───' }
  rules:
    - { when: { all: [busy, ruled-line] }, dialog: footer, then: working }
input: { scope: footer, when: busy }
";

#[test]
fn a_name_stands_for_what_it_names_wherever_that_is_defined() {
    let line = "{ regex: '^───' }";
    let footer = format!("{{ kind: live, from: [{line}] }}");
    let busy = format!("{{ within: {{ scope: {footer}, when: {{ contains: stop }} }} }}");
    let rule = format!("when: {{ all: [{busy}, {line}] }}, scope: {footer}, dialog: {footer}");
    let written_out = format!("{}\ninput: {{ scope: {footer}, when: {busy} }}", detect(&rule));
    assert_eq!(agent(NAMED), agent(&written_out));
}

#[test]
fn a_bad_name_or_pattern_is_reported_once_at_its_place() {
    for (from, to, expected) in [
        ("dialog: footer", "dialog: foter", "21:52: unknown region `foter`; did you mean `footer`?"),
        ("[busy, ", "[footer, ", "21:23: unknown test `footer`; that is a region"),
        ("when: busy", "when: ready", "22:31: unknown test `ready`; add it to `detect.tests`, or write"),
        ("'^───'", "'^─(─'", "19:26: bad pattern: unclosed group, at its character 3"),
        ("'^───'", "'a(?!b)'", "19:26: bad pattern: look-around"),
        ("'^───'", r#""a\b""#, "19:26: `regex` holds the control character U+0008"),
        ("'^───'", "''", "19:26: `regex` is empty"),
        ("'^───'", "a, ci: true", "19:33: `ci` is for `seq`; start the pattern with (?i)"),
        ("{ contains: stop }", "{ not: busy }", "18:51: the test `busy` depends on itself"),
        (
            "{ scope: footer, when: busy }",
            "{ scope: { kind: live, from: [busy] } }",
            "18:13: `within` cannot",
        ),
        ("  tests:\n", "  tests:\n    unused: { regex: '[' }\n", "18:22: bad pattern: unclosed character"),
    ] {
        let problems = parse(&format!("{PLAIN}{}", NAMED.replace(from, to)), Trust::Plain).unwrap_err();
        let is_expected = matches!(&problems.list[..], [only] if only.to_string().starts_with(expected));
        assert!(is_expected, "wanted {expected:?} alone in:\n{}", problems.render(false));
    }
}

#[test]
fn names_and_patterns_cannot_multiply_without_end() {
    let named = |count: usize, test: &dyn Fn(usize) -> String| {
        let tests: String = (1..=count).map(|n| format!("    t{n}: {}\n", test(n))).collect();
        format!("detect:\n  default: idle\n  rules: []\n  tests:\n    t0: {{ contains: a }}\n{tests}")
    };
    refused_with(&named(12, &|n| format!("{{ all: [{}] }}", format!("t{}, ", n - 1).repeat(9))), "256 KiB");
    refused_with(&named(40, &|n| format!("t{}", n - 1)), "32 levels");
    refused_with(&named(256, &|_| "t0".to_owned()), "256 entries");
    refused_with(&named(50, &|n| format!("{{ regex: {}{n} }}", "a".repeat(100))), "4 KiB");
    refused_with(&named(30, &|_| "{ regex: 'a{9000}' }".to_owned()), "256 KiB");
    refused_with(&detect("when: { regex: '((a{999}){999}){999}' }"), "10000 parts");
    refused_with(&detect(r"when: { regex: '\w{20}' }"), "10000 parts");
}

#[test]
fn the_largest_patterns_that_load_also_match() {
    check(r"when: { regex: '\w{12}' }", "überwältigend", "short");
    check("when: { regex: '[😀-🙏]{1,10000}' }", "🙂", "a");
}
