mod events;
mod reference;
mod schema;

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use hive_protocol::client::Client;
use hive_protocol::frame::{self, Request};
use hive_protocol::methods::LeaseList;
use hive_protocol::registry::CONTRACTS;
use hive_protocol::{Code, PaneId};
use serde_json::json;

fn refusal(frame: &[u8]) -> (String, String) {
    let Err((id, error)) = Request::parse(frame) else { panic!("accepted {}", frame.escape_ascii()) };
    assert_eq!(error.code, Code::InvalidRequest);
    (id, error.message)
}

#[test]
fn absent_and_null_params_are_empty() {
    for frame in [r#"{"id":"a","method":"ping"}"#, "{\"id\":\"a\",\"method\":\"ping\",\"params\":null}\r\n"] {
        let request = Request::parse(frame.as_bytes()).map_err(|(_, error)| error).unwrap();
        assert_eq!((request.id.as_str(), request.method.as_str(), request.params.len()), ("a", "ping", 0));
    }
}

#[test]
fn a_key_repeated_at_any_depth_is_refused_by_name() {
    let (id, message) = refusal(br#"{"id":"a","method":"m","params":{"list":[{"pane":1,"pane":2}]}}"#);
    assert_eq!(id, "0");
    assert!(message.contains(r#""pane" is repeated"#), "{message}");
}

#[test]
fn unreadable_frames_are_answered_with_id_zero() {
    let deep = "[".repeat(100_000);
    for frame in
        [&b"{"[..], b"[]", b"\xff\xfe", br#"{"id":7,"method":"m"}"#, br#"{"id":"a b"}"#, deep.as_bytes()]
    {
        assert_eq!(refusal(frame).0, "0");
    }
}

#[test]
fn a_bad_envelope_is_answered_with_its_own_id() {
    for frame in [
        r#"{"id":"a"}"#,
        r#"{"id":"a","method":"m","params":[]}"#,
        r#"{"id":"a","method":"m","auth":""}"#,
        r#"{"id":"a","method":"m","extra":1}"#,
    ] {
        assert_eq!(refusal(frame.as_bytes()).0, "a");
    }
}

#[test]
fn a_result_too_large_for_a_frame_becomes_an_error() {
    let result = serde_json::json!({"text": "x".repeat(frame::MAX_BYTES)});
    let reply: serde_json::Value =
        serde_json::from_slice(&frame::encode_result("a", "t", &result, None)).unwrap();
    assert_eq!(reply["error"]["code"], "frame_too_large");
}

#[test]
fn pane_ids_are_read_from_strings_and_integers_and_written_as_strings() {
    for text in ["7", r#""7""#] {
        assert_eq!(serde_json::from_str::<PaneId>(text).unwrap(), PaneId(7));
    }
    for text in ["-1", "1.5", r#""+7""#, r#""""#, "4294967296"] {
        assert!(serde_json::from_str::<PaneId>(text).is_err(), "{text}");
    }
    assert_eq!(serde_json::to_string(&PaneId(7)).unwrap(), r#""7""#);
}

#[test]
fn no_method_is_registered_twice() {
    let names: std::collections::HashSet<_> = CONTRACTS.iter().map(|contract| contract.method).collect();
    assert_eq!(names.len(), CONTRACTS.len());
}

#[test]
fn a_client_starts_a_list_again_that_was_dropped_between_two_pages() {
    let folder = tempfile::tempdir().unwrap();
    let client = Client::new(folder.path().join("socket"));
    let listener = UnixListener::bind(client.socket()).unwrap();
    let page = |id: &str, next: Option<u32>| {
        let lease = json!({"id": id, "pane": 1, "task": "t1", "paths": [], "acquired": 0});
        let mut page = json!({"leases": [lease], "truncated": next.is_some()});
        next.into_iter().for_each(|next| page["next_offset"] = next.into());
        json!({"result": page})
    };
    let dropped = json!({"error": Code::ResyncRequired.error("it is no longer kept")});
    let replies = [page("stale", Some(1)), dropped, page("l1", Some(2)), page("l2", None)];
    let daemon = std::thread::spawn(move || {
        replies.map(|reply| {
            let (mut socket, mut request) = (listener.accept().unwrap().0, String::new());
            BufReader::new(&socket).read_line(&mut request).unwrap();
            writeln!(socket, "{reply}").unwrap();
            serde_json::from_str::<serde_json::Value>(&request).unwrap()["params"]["offset"].as_u64()
        })
    });
    let leases = client.call(&LeaseList {}).unwrap().leases;
    assert_eq!(leases.iter().map(|lease| &*lease.id).collect::<Vec<_>>(), ["l1", "l2"]);
    assert_eq!(daemon.join().unwrap(), [None, Some(1), None, Some(2)]);
}
