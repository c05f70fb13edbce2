//! Long lists and floods.

use hive_protocol::Code;
use hive_protocol::methods::{EventsSubscribe, LeaseList, TaskList};
use serde_json::{Value, json};

use crate::support::Hive;

#[test]
fn lists_past_one_frame_page_and_the_next_task_is_the_first_whose_paths_are_free() {
    let hive = Hive::new();
    hive.shell("sh");
    let client = hive.client();
    let call = |method: &str, params: Value| client.request::<Value>(method, &params).map(|it| it.0);
    let paths = |task: usize| {
        Vec::from_iter((0..60).map(|path| format!("{}/{path}/{}", task % 20, "x".repeat(1000))))
    };
    for task in 0..40 {
        let id = call("task.add", json!({"title": "t", "paths": paths(task)})).unwrap()["task"]["id"].take();
        if task < 20 {
            call("task.claim", json!({"id": id, "pane": "sh"})).unwrap();
        }
    }
    assert_eq!(call("task.next", json!({})).unwrap()["type"], "none");
    call("task.release", json!({"id": "t8"})).unwrap();
    call("task.update", json!({"id": "t8", "status": "failed"})).unwrap();
    assert_eq!(call("task.next", json!({})).unwrap()["task"]["id"], "t28");

    let first = call("task.list", json!({})).unwrap();
    let count = first["tasks"].as_array().unwrap().len();
    assert_eq!(first["truncated"], true);
    call("task.delete", json!({"id": "t8"})).unwrap();
    let second = call("task.list", json!({"offset": first["next_offset"]})).unwrap();
    assert_eq!(second["tasks"][0]["id"], format!("t{}", count + 1));
    assert_eq!(call("task.list", json!({"offset": 1000})).unwrap()["tasks"], json!([]));
    assert!(call("task.list", json!({"offset": -1})).unwrap_err().to_string().contains("offset"));
    assert_eq!(client.call(&TaskList::default()).unwrap().tasks.len(), 39);
    assert_eq!(client.call(&LeaseList {}).unwrap().leases.len(), 19);
    assert_eq!(hive.ok(&["lease", "list"])["leases"].as_array().unwrap().len(), 19);

    let next = call("task.list", json!({})).unwrap()["next_offset"].take();
    hive.kill_daemon();
    for offset in [next, json!(u64::MAX)] {
        assert_eq!(
            hive.try_call("task.list", json!({"offset": offset})).unwrap_err().code,
            Code::ResyncRequired
        );
    }
}

#[test]
fn of_many_who_want_one_path_at_once_one_gets_it() {
    let hive = Hive::new();
    hive.shell("sh");
    let add = |_| hive.call("task.add", json!({"title": "t", "paths": ["src"]}))["task"]["id"].take();
    let tasks: Vec<Value> = (0..12).map(add).collect();
    let asks = [("task.claim", "id", json!({})), ("lease.acquire", "task", json!({"paths": ["src/a.rs"]}))];
    let granted = std::thread::scope(|scope| {
        let asking = tasks.iter().zip(asks.iter().cycle()).map(|(task, (method, field, params))| {
            let (client, mut params) = (hive.client(), params.clone());
            (params[*field], params["pane"]) = (task.clone(), json!("sh"));
            scope.spawn(move || client.request::<Value>(method, &params).is_ok())
        });
        Vec::from_iter(asking).into_iter().filter_map(|it| it.join().unwrap().then_some(())).count()
    });
    assert_eq!((granted, hive.client().call(&LeaseList {}).unwrap().leases.len()), (1, 1));
}

#[test]
fn a_flood_of_status_reports_is_coalesced_and_its_last_word_stands() {
    let hive = Hive::new();
    let (_, mut events) = hive.client().open(&EventsSubscribe { after_sequence: None }).unwrap();
    let flood = r#"read go; yes "$(printf '\033]7501;state=working\007\033]7501;state=done\007')" | head -n 20000
        printf '\033]7501;state=blocked:kind=question\007'; exec cat"#;
    hive.ok(&["ctl", "run", "--name", "flood", "--agent", "acme", "--", "sh", "-c", flood]);
    hive.keys("flood", "Enter");
    let mut changes = 0;
    while let Some(event) =
        events.receive::<Value>().unwrap().filter(|event| event["data"]["status"] != "blocked")
    {
        assert!(event["error"].is_null(), "{event}");
        changes += usize::from(event["event"] == "pane.agent_status_changed");
    }
    assert_eq!(hive.explain("flood")["status"], "blocked");
    assert!((1..2000).contains(&changes), "{changes}");
}
