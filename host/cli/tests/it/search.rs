use hive_protocol::Code;
use serde_json::json;

use crate::git::{columns, refusal};
use crate::support::Hive;

#[test]
fn search_reaches_into_the_scrollback_and_counts_what_it_leaves_out() {
    let hive = Hive::empty();
    hive.script("talk", "echo 'né É.*X'; seq -f 'row %g' 500; exec cat");
    hive.ok(&["ctl", "run", "talk"]);
    hive.see("1", "row 500");
    assert_eq!(
        hive.call("search", json!({"query": "é.*x"}))["matches"],
        json!([{"pane": "1", "workspace": "0", "workspace_name": "project", "line_offset": 500, "text": "né É.*X", "col": 3}])
    );
    assert_eq!(hive.call("search", json!({"query": "é.*x", "case_sensitive": true}))["total"], 0);
    let rows = hive.call("search", json!({"query": "row"}));
    assert_eq!(
        json!([rows["total"], rows["shown"], rows["matches"][0]["text"]]),
        json!([500, 200, "row 500"])
    );
    for query in [" ".to_owned(), "x".repeat(257)] {
        refusal(&hive, "search", json!({"query": query}), Code::InvalidRequest);
    }
}

#[test]
fn a_query_ranks_every_kind_and_each_match_can_be_activated() {
    let hive = Hive::empty();
    hive.write("otters/src/sea-otter.rs", "");
    hive.call("workspace.open", json!({"path": hive.path("project")}));
    hive.script("talk", "echo an otter swims; exec cat");
    hive.ok(&["ctl", "run", "--name", "otter", "--cwd", "../otters", "talk"]);
    hive.see("otter", "swims");
    hive.call("workspace.focus", json!({"workspace": 1}));
    hive.call("tab.rename", json!({"tab": 1, "name": "otter pond"}));

    let found = hive.call("search.query", json!({"query": "Otter"}))["matches"].take();
    assert_eq!(columns(&found, &["kind"]), json!([["pane"], ["workspace"], ["tab"], ["file"], ["output"]]));
    for hit in found.as_array().unwrap() {
        hive.call("workspace.focus", json!({"workspace": 0}));
        hive.call("search.activate", json!({"kind": hit["kind"], "target": hit["target"]}));
        assert_eq!(hive.call("workspace.get", json!({}))["name"], "otters");
    }
    let few = hive.call("search.query", json!({"query": "otr", "scope": "navigate", "limit": 1}));
    assert_eq!(json!([few["total"], few["shown"], few["partial"]]), json!([3, 1, false]));

    let limit = hive.call("search.capabilities", json!({}))["max_results"].as_u64().unwrap();
    refusal(&hive, "search.query", json!({"query": "x", "limit": limit + 1}), Code::InvalidRequest);
    refusal(&hive, "search.activate", json!({"kind": "pane", "target": {"pane": "99"}}), Code::NotFound);
    refusal(&hive, "search.activate", json!({"kind": "tab", "target": {}}), Code::InvalidRequest);
}
