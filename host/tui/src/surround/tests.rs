use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use serde_json::{Value, json};

use super::Surround;
use super::themes::ThemePicker;
use crate::key::{Mouse, MouseKind};
use crate::screen::{Places, Screen};
use crate::testing::{Harness, NOW_MS, render, sample_model};
use crate::theme::Theme;

fn state() -> Value {
    let text = |text: &str| json!({"type": "text", "text": text});
    let widget = |id: &str, region: &str, priority: u8, content: Value, compact: Value| {
        json!({
            "key": id, "owner": "ci", "id": id, "title": id, "region": region, "priority": priority,
            "content": content, "compact_content": compact,
        })
    };
    let passing =
        json!({"type": "state", "state": "done", "label": "passing", "action": "open", "value": "7"});
    let rows = Vec::from_iter(
        (1..15).map(|n| json!({"text": format!("build {n}"), "dot": "done", "action": "open"})),
    );
    json!({
        "left": {}, "right": {},
        "widgets": [
            widget("ci", "top-right", 60, json!([text("CI"), passing]), json!([])),
            widget("long", "top-right", 50, json!([text("a deployment under way")]), json!([text("deploying")])),
            widget("least", "top-right", 1, json!([text("a text that has no room")]), json!([])),
            widget("disk", "bottom-right", 1, json!([{"type": "progress", "value": 1, "total": 4}]), json!([])),
        ],
        "docks": [
            {"id": "ports", "title": "Ports", "side": "left", "rows": [{"text": ":3000 \u{1b}[2J"}]},
            {"id": "runs", "owner": "ci", "title": "Runs", "side": "right", "rows": rows},
        ],
        "notifications": [{"text": "CI failed", "level": "error", "expires_ms": NOW_MS}],
    })
}

fn draw(layer: &mut Surround, width: u16) -> String {
    let body = layer.reserve(Rect::new(0, 0, width, 23));
    layer.reserve_in_sidebar(Rect { width: 26, ..body });
    render(&sample_model(), &Theme::default(), (width, 24), |canvas| {
        canvas.places = Places {
            sidebar: Rect { width: 26, ..body },
            panes: Rect::new(26, 1, body.width - 26, 22),
            tab_room: Rect::new(48, 0, body.width - 48, 1),
            status_room: Rect::new(40, 23, width - 40, 1),
        };
        layer.draw(canvas);
    })
}

fn layer() -> Surround {
    Surround { state: serde_json::from_value(state()).unwrap(), ..Surround::default() }
}

#[test]
fn widgets_and_docks_give_way_in_a_small_terminal() {
    insta::assert_snapshot!("narrow", draw(&mut layer(), 80));
    insta::assert_snapshot!("wide", draw(&mut layer(), 140));
}

#[test]
fn a_click_runs_the_action_of_its_row() {
    let mut layer = layer();
    draw(&mut layer, 140);
    let mut harness = Harness::new(layer);
    harness.mouse(Mouse { kind: MouseKind::Press, position: Position::new(120, 2), code: 0 });
    let sent = harness.answer("module.action.invoke", json!({"log_id": 1}));
    assert_eq!([&sent["module"], &sent["id"], &sent["click"]["text"]], ["ci", "open", "build 2"]);
}

#[test]
fn a_notification_reaches_the_terminal_once_and_cannot_end_its_sequence() {
    let mut harness = Harness::new(Surround::default());
    harness.event(
        "notification",
        json!({"pane": "5", "kind": "done", "title": "rev", "body": "a\u{7}b", "via": "osc9"}),
    );
    assert_eq!(String::from_utf8_lossy(&harness.written), "\x1b]9;rev: a\u{fffd}b\x1b\\");
    assert_eq!(harness.toasts.len(), 1);
}

#[test]
fn a_theme_is_tried_at_once_and_taken_back_on_escape() {
    let theme = |id: &str, active: bool, colors: Value| json!({"id": id, "name": id, "appearance": "dark", "source": "builtin", "active": active, "colors": colors});
    let themes = [theme("terminal", true, json!({})), theme("nord", false, json!({"accent": [1, 2, 3]}))];
    let mut harness = Harness::new(ThemePicker::default());
    harness
        .answer("theme.list", json!({"active": "terminal", "themes": themes, "problems": ["mine.toml: no"]}));
    insta::assert_snapshot!("themes", harness.keys("down").text());
    assert_eq!(harness.theme.accent.fg, Some(Color::Rgb(1, 2, 3)));
    assert_eq!(harness.keys("esc").theme, Theme::default());
}
