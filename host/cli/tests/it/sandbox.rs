//! A provider that misbehaves, in a real daemon, beside a pane that must not notice.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use crate::support::{Hive, eventually, in_workspace, is_alive};

fn rogue_component() -> Vec<u8> {
    fs::read(in_workspace("fixtures/guests/rogue/provider.wasm")).unwrap()
}

/// A folder with the rogue's manifest and this component.
fn plugin(hive: &Hive, component: &[u8], capabilities: &str) -> String {
    let manifest = fs::read_to_string(in_workspace("fixtures/guests/rogue/agent.yaml")).unwrap();
    hive.write("rogue/agent.yaml", &manifest.replace("[binding, journal]", capabilities));
    fs::write(hive.path("rogue/provider.wasm"), component).unwrap();
    hive.path("rogue").display().to_string()
}

fn install(hive: &Hive, component: &[u8], capabilities: &str) {
    hive.ok(&["agents", "install", "--trust", &plugin(hive, component, capabilities)]);
}

fn table_guest(edit: impl Fn(String) -> String) -> Vec<u8> {
    wat::parse_str(edit(fs::read_to_string(in_workspace("fixtures/guests/table.wat")).unwrap())).unwrap()
}

fn with_rogue() -> Hive {
    let hive = Hive::new();
    install(&hive, &rogue_component(), "[binding, journal]");
    symlink("/bin/cat", hive.path("bin/rogue")).unwrap();
    hive.write(".rogue/open/journal", "");
    hive.agent("bystander");
    hive
}

fn spawn(hive: &mut Hive, deed: &str) -> String {
    hive.set("ROGUE_DEED", deed);
    hive.ok(&["ctl", "spawn", "--agent", "rogue"])["tileId"].as_str().unwrap().to_owned()
}

fn append(hive: &Hive, file: &str, text: &str) {
    File::options().append(true).open(hive.path(file)).unwrap().write_all(text.as_bytes()).unwrap();
}

fn log(hive: &Hive, pane: &str) -> String {
    let log = hive.ok(&["plugin", "log", "rogue"]);
    let lines = log["data"]["lines"].as_array().unwrap().iter().filter(|line| line["pane"] == pane);
    lines.map(|line| format!("{}\n", line["text"].as_str().unwrap())).collect()
}

#[track_caller]
fn logged(hive: &Hive, pane: &str, words: &str) -> String {
    eventually(|| {
        let log = log(hive, pane);
        if log.contains(words) { Ok(log) } else { Err(format!("no {words:?} in:\n{log}")) }
    })
}

#[track_caller]
fn explained(hive: &Hive, pane: &str, words: &str) {
    hive.explained(pane, |explanation| explanation.to_string().contains(words));
}

fn take_a_turn(hive: &Hive) {
    let words = format!("turn {}", hive.prompts().len());
    hive.send("bystander", &format!("say: {words}"));
    assert_eq!(hive.read("bystander"), words);
}

/// The guest tells what it got with a line that starts with `got`.
#[track_caller]
fn assert_named(hive: &mut Hive, deed: &str, words: &str) {
    let pane = spawn(hive, deed);
    take_a_turn(hive);
    let log = logged(hive, &pane, words);
    assert!(!log.lines().any(|line| line.starts_with("got ")), "{deed}: {log}");
    hive.ok(&["ctl", "close", &pane]);
}

fn assert_a_turn_completes_during(deed: &str) {
    let mut hive = with_rogue();
    hive.write(".rogue/open/turns", "");
    let pane = spawn(&mut hive, deed);
    eventually(|| {
        take_a_turn(&hive);
        append(&hive, ".rogue/open/turns", ".");
        let log = log(&hive, &pane);
        if log.contains("outlasted a turn") { Ok(()) } else { Err(log) }
    });
    explained(&hive, &pane, "ran out of time");
}

#[test]
fn another_pane_takes_turns_while_a_provider_loops_until_it_is_stopped() {
    assert_a_turn_completes_during("loop");
}

#[test]
fn another_pane_takes_turns_while_a_provider_sleeps_until_it_is_stopped() {
    assert_a_turn_completes_during("sleep");
}

#[test]
fn greed_is_stopped_at_its_limit() {
    let mut hive = with_rogue();
    assert_named(&mut hive, "recurse", "stack");
    assert_named(&mut hive, "grow", "ran out of memory");
    assert_named(&mut hive, "flood", "events in one call");
    assert_named(&mut hive, "leak", "more than 256 handles");
    install(&hive, &table_guest(|text| text), "[binding]");
    assert_named(&mut hive, "", "ran out of memory");
}

#[test]
fn a_handle_is_worthless_outside_its_call_and_its_pane() {
    let mut hive = with_rogue();
    assert_named(&mut hive, "keep", "handle index");
    assert_named(&mut hive, "forge 40", "handle index");
    // A pane's own handles are the only ones that its numbers can name.
    let pane = spawn(&mut hive, "forge 1");
    logged(&hive, &pane, "got 1 processes");
}

#[test]
fn only_granted_regular_files_are_read() {
    let mut hive = with_rogue();
    hive.write(".rogue/open/note", "granted");
    hive.write(".rogue/token", "secret");
    let outside = hive.write("outside", "secret");
    symlink(&outside, hive.path(".rogue/open/way-out")).unwrap();
    symlink("../token", hive.path(".rogue/open/way-in")).unwrap();
    assert!(hive.program("mkfifo").arg(hive.path(".rogue/open/pipe")).status().unwrap().success());
    let outside = outside.to_str().unwrap();

    let pane = spawn(&mut hive, "read open/note");
    logged(&hive, &pane, "got Ok(\"granted\")");
    for path in ["token", "open/../token", "../outside", outside, "open/way-out", "open/way-in", "open/pipe"]
    {
        assert_named(&mut hive, &format!("read {path}"), "read denied");
    }
    assert_named(&mut hive, &format!("wasi-read {outside}"), "declined");
}

#[test]
fn only_granted_tables_and_variables_are_read() {
    let mut hive = with_rogue();
    let tables =
        "create table notes as select 'granted' as text; create table keys as select 'secret' as text";
    rusqlite::Connection::open(hive.path(".rogue/store.db")).unwrap().execute_batch(tables).unwrap();
    hive.set("ROGUE_TOKEN", "secret");

    let pane = spawn(&mut hive, "query select text from notes");
    logged(&hive, &pane, "got [[Text(\"granted\")]]");
    assert_named(&mut hive, "query select text from keys", "query denied");
    assert_named(&mut hive, "query delete from notes", "query denied");
    assert_named(&mut hive, "read store.db", "read denied");
    assert_named(&mut hive, "variable ROGUE_TOKEN", "variable denied: the variable ROGUE_TOKEN");
    assert_named(&mut hive, "wasi-variable ROGUE_TOKEN", "not found");
}

#[test]
fn a_socket_is_never_reached() {
    let mut hive = with_rogue();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    assert_named(
        &mut hive,
        &format!("connect {}", listener.local_addr().unwrap().port()),
        "Permission denied",
    );
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_trap_costs_one_record_and_repeated_traps_switch_the_provider_off() {
    let mut hive = with_rogue();
    let pane = spawn(&mut hive, "");
    explained(&hive, &pane, "rogue-session");
    append(&hive, ".rogue/open/journal", "trap\nfirst\n");
    hive.wait(&pane, "working");
    assert!(logged(&hive, &pane, "a record was skipped").contains("a poisoned record"));
    append(&hive, ".rogue/open/journal", "end\ntrap\n");
    hive.wait(&pane, "idle");

    append(&hive, ".rogue/open/journal", &"trap\n".repeat(10));
    explained(&hive, &pane, "switched off after repeated faults");
    explained(&hive, &pane, "a poisoned record");
    take_a_turn(&hive);
}

#[test]
fn an_install_swaps_the_provider_and_leaves_the_process_alone() {
    let mut hive = with_rogue();
    install(&hive, &table_guest(|text| text), "[binding]");
    let pane = spawn(&mut hive, "");
    explained(&hive, &pane, "ran out of memory");
    let (daemon, pid) = (hive.daemon_pid(), hive.explain(&pane)["pid"].as_u64().unwrap());

    install(&hive, &rogue_component(), "[binding, journal]");
    let after = hive.explained(&pane, |explanation| explanation["session"] == "rogue-session");
    assert!(!after.to_string().contains("ran out of memory"), "{after:#}");
    assert_eq!((hive.daemon_pid(), after["pid"].as_u64()), (daemon, Some(pid)));
    assert!(is_alive(pid));
}

#[test]
fn an_export_with_the_right_name_and_a_wrong_signature_is_refused() {
    let hive = Hive::empty();
    for (right, wrong) in [("(error string)", "(error u32)"), ("(field \"evidence\"", "(field \"proof\"")] {
        let folder = plugin(&hive, &table_guest(|text| text.replace(right, wrong)), "[binding]");
        let answer = hive.run(&["agents", "install", "--trust", &folder]).json;
        assert!(
            answer["error"].to_string().contains("`bind` of binding has the wrong signature"),
            "{answer}"
        );
    }
}
