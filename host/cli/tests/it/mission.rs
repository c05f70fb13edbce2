use hive_protocol::Code;
use serde_json::json;

use crate::git::{columns, refusal};
use crate::support::{Hive, eventually};

#[test]
fn running_agents_have_the_figures_of_their_records_and_null_for_the_rest() {
    let hive = Hive::new();
    hive.agent("busy");
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "fresh", "--cwd", "../bin"]);
    hive.wait("fresh", "idle");
    hive.shell("plain");
    hive.send("busy", "hello");
    hive.read("busy");
    let snapshot = |scope: &str| {
        hive.call("mission.refresh", json!({}));
        eventually(|| {
            let snapshot = hive.call("mission.snapshot", json!({"scope": scope}));
            if snapshot["refreshing"] == false { Ok(snapshot) } else { Err(snapshot.to_string()) }
        })
    };
    let total = hive.ok(&["usage"])["data"]["total"].take();
    let tokens = total["input"].as_u64().unwrap() + total["output"].as_u64().unwrap();
    assert_eq!(
        columns(&snapshot("all")["rows"], &["name", "tokens", "cost_usd"]),
        json!([["busy", tokens, null], ["fresh", null, null]])
    );

    hive.write("hive/config/prices.toml", "[models.\"acme-*\"]\ninput = 1000000\noutput = 1000000\n");
    let cost = tokens as f64;
    assert_eq!(
        snapshot("workspace")["summary"],
        json!({"agents": 1, "tokens": tokens, "cost_usd": cost, "burn_usd_per_hour": cost})
    );
    for report in [snapshot("all"), hive.call("usage.report", json!({}))] {
        assert_eq!(report["cost_note"], "A subscriber's cost is what the API would have charged.");
    }
    hive.write("hive/config/prices.toml", "[models");
    assert!(snapshot("all")["warnings"].to_string().contains("prices.toml"));
    refusal(&hive, "mission.snapshot", json!({"workspace": 9}), Code::NotFound);
    refusal(&hive, "mission.refresh", json!({"scope": "galaxy"}), Code::InvalidRequest);
}
