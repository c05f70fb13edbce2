use std::collections::HashMap;

use hive_protocol::Code;
use hive_protocol::client::{Client, ClientError};
use hive_protocol::frame::Event;
use hive_protocol::methods::EventsSubscribe;
use serde_json::{Value, json};

use crate::support::Hive;

/// Pane 1 on the left, 2 above 3 on the right.
fn three_panes() -> Hive {
    let hive = Hive::empty();
    hive.call("workspace.open", json!({"path": hive.path("project")}));
    hive.call("pane.split", json!({}));
    hive.call("pane.split", json!({"direction": "down"}));
    hive
}

fn code(hive: &Hive, method: &str, params: Value) -> Code {
    hive.try_call(method, params).unwrap_err().code
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn splits_have_rectangles_neighbours_and_edges() {
    let hive = three_panes();
    assert_eq!(
        hive.call("pane.layout", json!({}))["rect"],
        json!({"x": 5000, "y": 5000, "width": 5000, "height": 5000})
    );
    let neighbor = |pane, direction| {
        hive.call("pane.neighbor", json!({"pane": pane, "direction": direction}))["neighbor"].clone()
    };
    assert_eq!(
        [neighbor(1, "right"), neighbor(3, "left"), neighbor(3, "up"), neighbor(1, "up")],
        [json!("2"), json!("1"), json!("2"), Value::Null]
    );
    assert_eq!(
        hive.call("pane.edges", json!({"pane": "2"}))["edges"],
        json!({"left": false, "right": true, "top": true, "bottom": false})
    );
    hive.call("pane.resize", json!({"pane": 3, "direction": "left", "cells": 12}));
    assert_eq!(hive.call("pane.layout", json!({"pane": 1}))["rect"]["width"], 4000);
    assert_eq!(code(&hive, "pane.resize", json!({"pane": 3, "direction": "right"})), Code::NotFound);
    hive.call("pane.close", json!({}));
    assert_eq!(hive.call("tab.get", json!({}))["focus"], "2");
}

#[test]
fn a_layout_is_applied_whole_or_not_at_all_and_survives_a_crash() {
    let hive = three_panes();
    let split = |axis, a: Value, b: Value| json!({"Split": {"axis": axis, "ratio": 0.25, "a": a, "b": b}});
    let leaf = |pane: u32| json!({"Leaf": pane});
    let tree = split(1, split(0, leaf(3), leaf(1)), leaf(2));
    hive.call("layout.apply", json!({"tree": tree, "focus": "1"}));
    for params in [
        json!({"tree": split(0, leaf(1), leaf(2))}),
        json!({"tree": split(0, split(0, leaf(1), leaf(1)), leaf(2))}),
        json!({"tree": split(2, split(0, leaf(1), leaf(3)), leaf(2))}),
        json!({"tree": split(0, split(0, leaf(1), leaf(3)), leaf(2)), "focus": 9}),
    ] {
        assert_eq!(code(&hive, "layout.apply", params), Code::InvalidRequest);
    }
    hive.kill_daemon();
    let exported = hive.call("layout.export", json!({}));
    assert_eq!((&exported["tree"], &exported["focus"]), (&tree, &json!("1")));
}

#[test]
fn tabs_and_workspaces_keep_their_ids_and_the_active_one_when_they_move() {
    let hive = three_panes();
    assert_eq!(hive.call("pane.move", json!({"pane": 2, "new_tab": true}))["tab"], "2");
    assert_eq!(hive.call("tab.new", json!({}))["tab"], "3");
    let ids = column(&hive.call("tab.list", json!({}))["tabs"], "tab_id");
    assert_eq!(hive.call("tab.move", json!({"tab": 1, "to": "3"}))["active"], "2");
    assert_eq!(column(&hive.call("tab.list", json!({}))["tabs"], "tab_id"), json!([ids[1], ids[2], ids[0]]));
    assert_eq!(code(&hive, "tab.focus", json!({"tab": 1, "tab_id": ids[0]})), Code::InvalidRequest);
    assert_eq!(code(&hive, "tab.focus", json!({"tab": 0})), Code::NotFound);

    for folder in ["bin", "hive", "project/"] {
        hive.call("node.open", json!({"path": hive.path(folder)}));
    }
    assert_eq!(
        hive.call("workspace.move_block", json!({"workspaces": [2, 1], "to": 0}))["positions"],
        json!([0, 1])
    );
    assert_eq!(
        hive.call("workspace.pin", json!({"workspace": "2", "pinned": true}))["display_position"],
        "0"
    );
    let rows = hive.call("workspace.list", json!({}))["workspaces"].clone();
    assert_eq!(
        (column(&rows, "name"), column(&rows, "active")),
        (json!(["hive", "bin", "project"]), json!([false, false, true]))
    );
}

#[test]
fn closing_the_last_workspace_opens_a_shell_at_home() {
    let hive = three_panes();
    hive.call("workspace.close", json!({}));
    assert_eq!(column(&json!(hive.tiles()), "tileId"), json!(["4"]));
    assert_eq!(std::path::Path::new(hive.tiles()[0]["cwd"].as_str().unwrap()), hive.root);
}

/// What a client that follows events knows: the latest `state.*` data of each id.
#[derive(Default)]
struct Mirror(HashMap<String, Value>);

impl Mirror {
    fn of(snapshot: &Value) -> Mirror {
        let mut mirror = Mirror::default();
        let items = |list: &Value| list.as_array().unwrap().clone();
        let chosen = |list: &Value, flag: &str, key: &str| {
            items(list).iter().find(|it| it[flag] == true).map(|it| it[key].clone())
        };
        let workspaces = &snapshot["workspaces"];
        let active = chosen(workspaces, "active", "workspace_id");
        mirror.apply(
            "state.session",
            json!({"workspace_ids": column(workspaces, "workspace_id"), "active_workspace_id": active}),
        );
        for mut workspace in items(workspaces) {
            for mut tab in items(&workspace["tabs"]) {
                items(&tab["panes"]).into_iter().for_each(|pane| mirror.apply("state.pane", pane));
                tab["focus"] = json!(chosen(&tab["panes"], "focused", "pane_id"));
                mirror.apply("state.tab", tab);
            }
            workspace["tab_ids"] = column(&workspace["tabs"], "tab_id");
            workspace["active_tab_id"] = json!(chosen(&workspace["tabs"], "active", "tab_id"));
            mirror.apply("state.workspace", workspace);
        }
        mirror
    }

    fn apply(&mut self, event: &str, mut data: Value) {
        let Some(part) = event.strip_prefix("state.") else { return };
        let derived = ["index", "active", "kind", "focused", "content_revision", "tabs", "panes"];
        data.as_object_mut().unwrap().retain(|key, _| !derived.contains(&key.as_str()));
        self.0.insert(data[format!("{part}_id")].as_str().unwrap_or("session").to_owned(), data);
    }
}

fn mutate(client: &Client, folder: &std::path::Path, mut seed: u64) {
    let mut pick = |bound: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) % bound
    };
    for _ in 0..60 {
        let (pane, tab, workspace, other) = (pick(20), 1 + pick(3), pick(3), pick(3));
        let (method, params) = match pick(19) {
            0 => ("workspace.new", json!({"path": folder})),
            1 => ("tab.new", json!({})),
            2 | 3 => ("pane.split", json!({"focus": other == 0})),
            4 => ("pane.close", json!({"pane": pane})),
            5 => ("tab.close", json!({"tab": tab + 1})),
            6 => ("pane.focus", json!({"pane": pane})),
            7 => ("pane.move", json!({"tab": tab})),
            8 => ("pane.move", json!({"pane": pane, "new_tab": true})),
            9 => ("pane.rename", json!({"name": format!("n{pane}")})),
            10 => ("pane.zoom", json!({})),
            11 => ("pane.resize", json!({"direction": "left", "cells": tab})),
            12 => ("tab.swap", json!({"tab": tab, "with": other + 1})),
            13 => ("tab.rename", json!({"name": format!("t{pane}")})),
            14 => ("workspace.move", json!({"workspace": workspace, "to": other})),
            15 => ("workspace.pin", json!({"workspace": workspace, "pinned": other == 0})),
            16 => {
                ("workspace.report_metadata", json!({"workspace": workspace, "branch": format!("b{pane}")}))
            }
            17 => ("workspace.close", json!({"workspace": workspace + 2})),
            _ => ("workspace.rename", json!({"workspace": workspace, "name": format!("w{pane}")})),
        };
        match client.request::<Value>(method, &params) {
            Ok(_) | Err(ClientError::Refused(_)) => {}
            Err(other) => panic!("{method} {params}: {other}"),
        }
    }
}

#[test]
fn a_snapshot_and_the_events_after_it_equal_a_later_snapshot() {
    let hive = three_panes();
    let (client, folder) = (hive.client(), hive.path("project"));
    let snapshot = || client.request::<Value>("session.snapshot", &json!({})).unwrap().0;
    let (_, mut stream) = client.open(&EventsSubscribe { after_sequence: None }).unwrap();
    let reader = std::thread::spawn(move || {
        std::iter::from_fn(|| stream.receive::<Event>().unwrap()).collect::<Vec<_>>()
    });
    let mut snapshots = Vec::new();
    std::thread::scope(|scope| {
        let (client, folder) = (&client, &folder);
        let writers = [1, 2, 3].map(|seed| scope.spawn(move || mutate(client, folder, seed)));
        while !writers.iter().all(|writer| writer.is_finished()) {
            snapshots.push(snapshot());
            snapshots.dedup_by_key(|snapshot| snapshot["event_sequence"].clone());
        }
    });
    snapshots.push(snapshot());
    hive.ok(&["server", "stop", "--panes"]);
    let events = reader.join().unwrap();
    assert!(events.windows(2).all(|pair| pair[1].sequence == pair[0].sequence + 1));

    let sequence = |snapshot: &Value| snapshot["event_sequence"].as_u64().unwrap();
    assert!(sequence(&snapshots[snapshots.len() - 1]) > sequence(&snapshots[0]) + 50);
    for pair in snapshots.windows(2) {
        let mut mirror = Mirror::of(&pair[0]);
        let between = events
            .iter()
            .filter(|event| (sequence(&pair[0]) + 1..=sequence(&pair[1])).contains(&event.sequence));
        between.for_each(|event| mirror.apply(&event.event, event.data.clone()));
        for (id, part) in Mirror::of(&pair[1]).0 {
            assert_eq!(mirror.0.get(&id), Some(&part), "at event {}", sequence(&pair[1]));
        }
    }
}
