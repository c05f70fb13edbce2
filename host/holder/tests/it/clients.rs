use std::io::{Read, Write};

use hive_holder::wire::{Event, InputOutcome, MAX_QUEUED_INPUT, Request};
use hive_holder::{CaptureRange, CaptureRequest, Size};
use hive_term::{ReportedState, Terminal};

use crate::support::{Pane, eventually};

#[test]
fn a_query_gets_one_reply_with_no_client_and_with_two_watchers() {
    let ask = r"printf '\033[H\033[6n'; head -c 7 >> replies";
    let pane = Pane::run(&format!(
        r"stty raw -echo; printf '\033[6n'; head -c 6 > replies; head -c 1 >/dev/null; {ask}; printf done"
    ));
    let replies = || std::fs::read(pane.folder.path().join("replies")).unwrap_or_default();
    eventually("the first reply", || replies().len() == 6);
    let mut watchers = [pane.client(), pane.client()];
    for watcher in &mut watchers {
        watcher.send(&Request::Watch(true));
        watcher.until(|event| matches!(event, Event::Output(_)).then_some(()));
    }
    watchers[0].type_text("g");
    for watcher in &mut watchers {
        let output = watcher.until(|event| if let Event::Output(bytes) = event { Some(bytes) } else { None });
        assert_eq!(output, b"\x1b[H");
    }
    watchers[0].type_text("!");
    watchers[0].screen_with("done");
    assert_eq!(replies(), b"\x1b[1;1R\x1b[1;1R!");
}

#[test]
fn output_flows_while_the_child_ignores_a_large_paste() {
    let pane = Pane::run(
        "stty raw -echo; echo ready; until [ -e go ]; do echo busy; done; echo flowing; head -c 1000000 | wc -c",
    );
    let mut client = pane.client();
    client.screen_with("busy");
    assert_eq!(client.input(None, &[b'x'; 1_000_000]), InputOutcome::Accepted);
    assert_eq!(client.input(None, &vec![b'y'; MAX_QUEUED_INPUT]), InputOutcome::QueueFull);
    std::fs::write(pane.folder.path().join("go"), "").unwrap();
    client.exit();
    // In raw mode the lines form stairs, so a word can wrap anywhere.
    let text: String = pane.client().screen_with("").snapshot.text().split_whitespace().collect();
    assert!(text.ends_with("flowing1000000"), "{text}");
}

#[test]
fn a_draft_outlives_its_client_and_a_token_is_typed_once() {
    let pane = Pane::run(r#"read line; echo "got <$line>""#);
    assert_eq!(pane.client().input(Some("first"), b"draft"), InputOutcome::Accepted);
    let (mut client, hello) = pane.connect();
    assert_eq!(hello.input_tokens, ["first"]);
    assert_eq!(client.input(Some("first"), b"draft"), InputOutcome::Repeated);
    client.type_text(" ends\r");
    client.screen_with("got <draft ends>");
}

#[test]
fn a_watcher_that_stops_reading_delays_nobody_and_catches_up() {
    let pane = Pane::run("read line; seq 600000; echo finished");
    let mut slow = pane.client();
    slow.send(&Request::Watch(true));
    slow.type_text("\r");
    let last = pane.client().screen_with("finished");
    let (mut terminal, mut received) = (Terminal::new(Size::default()), 0);
    slow.until(|event| {
        if let Event::Output(bytes) = event {
            received += bytes.len();
            terminal.feed(&bytes, 0);
        }
        (terminal.snapshot().text() == last.snapshot.text()).then_some(())
    });
    assert!(received < 2_000_000, "{received}");
}

#[test]
fn half_a_frame_is_held_back_until_its_timeout() {
    let pane = Pane::run(r"read line; printf '\033[?2026lwhole\033[?2026h half'; read line");
    let mut client = pane.client();
    client.type_text("\r");
    let screen = client.screen_with("half");
    let now = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    assert!(now + 5 >= screen.at_ms + hive_term::FRAME_TIMEOUT_MS);
}

#[test]
fn every_report_is_sent_and_a_new_client_gets_the_latest_of_each_id() {
    let pane = Pane::run(r"read line; printf '\033]7501;state=%s\007' working blocked:id=a done");
    let states = |client: &mut crate::support::Client| {
        let mut states = Vec::new();
        client.until(|event| {
            if let Event::Report(report) = &event {
                states.push(report.report.state);
            }
            matches!(event, Event::Exited(_)).then_some(())
        });
        states
    };
    let mut client = pane.client();
    client.type_text("\r");
    assert_eq!(states(&mut client), [ReportedState::Working, ReportedState::Blocked, ReportedState::Done]);
    assert_eq!(states(&mut pane.client()), [ReportedState::Blocked, ReportedState::Done]);
}

#[test]
fn a_silent_job_is_noticed_as_the_new_foreground() {
    let pane = Pane::run("stty -echo; set -m; echo ready; read line; sleep 600; exit");
    let mut client = pane.client();
    assert_eq!(client.screen_with("ready").foreground, Some(pane.started.child_pid));
    client.type_text("\r");
    let job = client.until(|event| match event {
        Event::Foreground { pgid } => pgid.filter(|pgid| *pgid != pane.started.child_pid),
        _ => None,
    });
    pane.client().until(|event| (event == Event::Foreground { pgid: Some(job) }).then_some(()));
}

#[test]
fn a_client_without_screens_can_resize_and_capture() {
    let pane = Pane::run("read line; stty size; seq 100");
    let mut client = pane.client();
    client.send(&Request::Screens(false));
    client.send(&Request::Resize(Size::new(100, 30)));
    client.send(&Request::Resize(Size::new(0, 0)));
    client.input(None, b"\r");
    client.until(|event| {
        assert!(!matches!(event, Event::Screen(_)));
        matches!(event, Event::Exited(_)).then_some(())
    });
    let request = CaptureRequest { range: CaptureRange::Recent, lines: 101, styled: false };
    client.send(&Request::Capture { id: 9, request });
    let Event::Captured { id: 9, capture, .. } = client.event() else { panic!("no capture") };
    assert!(capture.text.starts_with("30 100\n1\n") && capture.text.ends_with("\n100"), "{capture:?}");
}

#[test]
fn an_unknown_request_is_skipped_and_an_oversized_one_ends_only_its_connection() {
    let pane = Pane::run("read line");
    let (mut newer, mut broken) = (pane.client(), pane.client());
    broken.stream.write_all(&[0xff; 4]).unwrap();
    broken.stream.read_to_end(&mut Vec::new()).unwrap();
    newer.stream.write_all(&[3, 0, 0, 0, 99, 1, 2]).unwrap();
    assert_eq!(newer.input(None, b"x"), InputOutcome::Accepted);
}
