use hive_core::Status;
use hive_core::screen::{Row, Screen};

use crate::{agent, refused_with};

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
    refused("when: { re: 'a+' }", "regular expressions");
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
