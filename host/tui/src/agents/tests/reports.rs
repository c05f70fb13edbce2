use hive_protocol::PaneId;
use insta::assert_snapshot;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{HOSTILE, click, survives};
use crate::agents::Usage;
use crate::agents::parts::amount;
use crate::agents::why::Why;
use crate::testing::{Harness, NOW_MS};

fn explain(harness: &mut Harness, question: &str) {
    let change = |ago: u64, status: &str, why: &str| json!({"at_ms": NOW_MS - ago * 1000, "status": status, "why": why});
    harness.answer("agent.explain", json!({
        "pane": "5", "available": true, "agent": "acme", "status": "blocked", "guess": false, "background": 0, "queued": 1,
        "identity": {"source": "process_tree", "confidence": "authoritative", "why": "process 4100 runs acme"},
        "session": {"agent": "acme", "id": "s1"}, "binding": "exact: its id was passed at launch",
        "question": {"kind": "permission", "text": question, "choices": []},
        "evidence": [
            {"source": "screen", "says": "blocked (rule \"permission dialog\")", "won": true},
            {"source": "journal", "says": "working (a turn started), but journals do not record a dialog that is open", "won": false},
        ],
    }));
    let changes = [
        change(95, "idle", "screen: idle"),
        change(60, "working", "hook: working"),
        change(4, "blocked", question),
    ];
    harness.answer("pane.timeline", json!({"pane": "5", "changes": changes}));
}

#[test]
fn why_shows_the_evidence_and_follows_the_pane() {
    let mut harness = Harness::new(Why::new(PaneId(5), TimeZone::UTC));
    explain(&mut harness, "Run rm -rf build?");
    assert_snapshot!("why", harness.text());
    explain(harness.event("pane.activity", json!({"pane": "5"})), HOSTILE);
    assert!(!harness.text().contains("rm -rf"));
    survives(&mut harness);
}

fn used(tokens: u64) -> Value {
    json!({"tokens": tokens, "input": tokens / 10, "cached": tokens / 10 * 8, "cache_write": 0, "output": tokens / 10,
        "requests": tokens / 10_000, "cost_usd": tokens as f64 / 1e6, "unpriced": 0})
}

#[test]
fn usage_charts_all_agents_or_one() {
    let agent = |id: &str, thousands: [u64; 14]| json!({"agent": id, "total": used(thousands.iter().sum::<u64>() * 1000), "days": thousands.map(|it| used(it * 1000))});
    let agents = [
        agent("acme", [100, 400, 900, 700, 0, 0, 300, 800, 1200, 600, 200, 0, 500, 300]),
        agent("wren", [0, 0, 100, 200, 0, 0, 0, 300, 400, 0, 0, 1, 0, 999]),
    ];
    let days: Vec<_> = (1..=14).map(|day| format!("2027-01-{day:02}")).collect();
    let mut harness = Harness::new(Usage::default());
    let warnings = ["wren s9: its replies are stored without counters"];
    harness.answer(
        "usage.report",
        json!({"days": days, "agents": agents, "total": used(8_000_000), "warnings": warnings}),
    );
    assert_snapshot!("usage", harness.text());
    click(&mut harness, "wren");
    click(&mut harness, "09");
    assert!(harness.text().contains("wren on 2027-01-09: 400k tokens"), "{}", harness.text());
    survives(&mut harness);
    assert!(harness.keys("w").text().contains("without counters"));
    let note = "A subscriber's cost is what the API would have charged. Prices: 2026-03-01";
    let noted = json!({"days": days, "agents": agents, "total": used(1), "cost_note": note, "warnings": []});
    harness.keys("esc r").answer("usage.report", noted);
    assert!(harness.text().contains(note), "{}", harness.text());
    let none = json!({"days": [], "agents": [], "total": used(0), "warnings": []});
    assert_eq!(harness.keys("tab").answer("usage.report", none)["days"], 30);
    assert!(harness.text().contains("No agent has recorded"));
}

#[test]
fn amounts_have_three_digits() {
    assert_eq!(
        [999, 1000, 9_996, 99_999, 999_600, 1_250_000].map(amount),
        ["999", "1.00k", "10.0k", "100k", "1.00M", "1.25M"]
    );
}
