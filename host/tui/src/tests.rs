//! How the frame and its own screens look, and what their keys ask for.

use hive_protocol::PaneId;
use hive_protocol::methods::{AgentStatus, Cause, ContextFill, Trouble};
use insta::assert_snapshot;
use ratatui::layout::Rect;
use serde_json::json;

use crate::chrome::{Chrome, Notice, next_tick};
use crate::help::Help;
use crate::keymap::Keymap;
use crate::model::Model;
use crate::palette;
use crate::pane::{Mirror, Scrollback, Start};
use crate::testing::{Harness, NOW_MS, render, sample_model};
use crate::theme::Theme;
use crate::welcome::Welcome;

fn frame(model: &Model, size: (u16, u16), notice: &Notice) -> String {
    render(model, &Theme::default(), size, |canvas| {
        let mut chrome = Chrome::default();
        canvas.places = chrome.plan(model, Rect { height: size.1.saturating_sub(1), ..canvas.area });
        chrome.draw(canvas, canvas.places.sidebar, notice);
        notice.draw_toast(canvas);
    })
}

#[test]
fn sidebar_tabs_and_split() {
    assert_snapshot!(frame(&sample_model(), (80, 24), &Notice::Nothing));
}

#[test]
fn a_full_sidebar_is_compact_and_the_prefix_shows_its_keys() {
    assert_snapshot!(frame(&sample_model(), (120, 12), &Notice::Prefix));
}

#[test]
fn no_size_is_too_small() {
    let model = sample_model();
    for size in [1, 2, 3, 5, 47].into_iter().flat_map(|width| [1, 2, 3, 6].map(|height| (width, height))) {
        assert_eq!(frame(&model, size, &Notice::Nothing).split('\n').count(), usize::from(size.1));
        Harness::new(Help::default()).text_at(size.0, size.1);
        Harness::new(palette::go_to(&model)).text_at(size.0, size.1);
        Harness::new(Welcome::default()).text_at(size.0, size.1);
    }
}

#[test]
fn what_an_agent_says_stays_text() {
    let mut model = sample_model();
    for pane in model.overview.iter_mut().flat_map(|workspace| &mut workspace.panes) {
        (pane.label, pane.question) = ("a\x1b[2Jb".to_owned(), Some("c\u{9b}2J\x07".to_owned()));
    }
    let text = frame(&model, (80, 24), &Notice::Nothing);
    assert!(text.contains("a\u{fffd}[2Jb") && !text.replace('\n', "").contains(char::is_control), "{text}");
}

#[test]
fn the_clock_is_needed_only_when_a_time_reads_differently() {
    let mut model = sample_model();
    assert_eq!(next_tick(&model, NOW_MS + 1000), Some(59_000));
    model.overview[0].panes.drain(..2);
    model.overview.pop();
    assert_eq!(next_tick(&model, NOW_MS), Some(45 * 60_000));
    assert_eq!(next_tick(&Model::default(), NOW_MS), None);
}

#[test]
fn the_blocked_come_before_the_done_and_the_focused_is_passed_over() {
    let mut model = sample_model();
    assert_eq!(model.next_waiting(), Some(PaneId(5)));
    model.overview[0].panes[0].status = Some(AgentStatus::Blocked);
    assert_eq!(model.next_waiting(), Some(PaneId(3)));
}

#[test]
fn a_failure_ranks_with_the_blocked_until_it_is_seen_and_holds_nothing_up() {
    let next = |status, cause, held| {
        let mut model = sample_model();
        let pane = &mut model.overview[0].panes[2];
        (pane.status, pane.trouble) = (Some(status), Trouble { cause, held, ..Trouble::default() });
        let before_blocked = model.next_waiting() == Some(PaneId(3));
        model.overview.pop();
        (before_blocked, model.next_waiting().is_some())
    };
    assert_eq!(next(AgentStatus::Done, Some(Cause::Auth), false), (true, true));
    assert_eq!(next(AgentStatus::Idle, Some(Cause::Auth), true), (true, true));
    assert_eq!(next(AgentStatus::Idle, Some(Cause::Auth), false), (false, false));
    assert_eq!(next(AgentStatus::Idle, None, true), (false, true), "held after an interruption");
}

#[test]
fn a_failed_turn_a_held_queue_and_the_context() {
    let mut model = sample_model();
    let [failed, _, stopped] = &mut model.overview[0].panes[..] else { panic!("the sample has three") };
    let detail = Some("Your login has expired; please run /login to sign in again".to_owned());
    (failed.status, failed.queued, failed.subagents) = (Some(AgentStatus::Done), 2, Vec::new());
    failed.trouble = Trouble { cause: Some(Cause::Auth), detail, resumes_at_ms: None, held: true };
    failed.context = Some(ContextFill { used: 84_000, size: 200_000 });
    (stopped.trouble.held, stopped.queued) = (true, 1);
    assert_snapshot!(frame(&model, (80, 24), &Notice::Nothing));
}

#[test]
fn help() {
    assert_snapshot!(Harness::new(Help::default()).text());
}

#[test]
fn the_palette_runs_what_is_found() {
    let mut harness = Harness::new(palette::actions(&Keymap::default(), Vec::new()));
    assert_snapshot!(harness.type_text("split").text());
    let asked = harness.keys("down enter").answer("pane.split", json!({"pane": 9, "workspace": 0, "tab": 1}));
    assert_eq!((&asked["direction"], harness.is_closed()), (&json!("down"), true));
}

#[test]
fn go_to() {
    let mut harness = Harness::new(palette::go_to(&sample_model()));
    assert_snapshot!(harness.text());
    assert_eq!(harness.type_text("done").keys("enter").answer("pane.focus", json!({}))["pane"], "3");
}

#[test]
fn welcome_without_an_agent() {
    let mut harness = Harness::new(Welcome::default());
    let agent = json!({
        "id": "acme", "label": "Acme", "icon": "", "state": "not_found", "command": "acme", "source": "built in",
        "install": {"url": "https://example.com", "command": "npm install -g acme"}, "grants": [], "options": [],
        "open_in": "terminal", "warnings": [],
        "can": {"spawn": true, "resume": true, "fork": true, "acp": false, "chat": true},
    });
    let known = json!({
        "default_is_chosen": false, "auto_add": true, "agents": [agent], "failures": [], "pending": [], "profiles": [],
    });
    harness.answer("registry.list", known);
    assert_snapshot!(harness.text());
}

#[test]
fn scrollback_finds_and_copies_across_a_wrap() {
    let mut mirror = Mirror::new(PaneId(1), None, Rect::new(0, 0, 12, 4));
    mirror.feed(b"a\r\nb\r\nc\r\nd");
    let text = "first\n\x1b[0;31m日本語 the Needle\x1b[0m here\na\nb\nc\nd";
    let mut harness = Harness::new(Scrollback::new(&mirror, text, Start::Search));
    assert_snapshot!(harness.type_text("needle").keys("enter").text_at(80, 5));
    harness.keys("v down $ y");
    assert_eq!(harness.written, b"\x1b]52;c;TmVlZGxlIGhlcmU=\x07");
}
