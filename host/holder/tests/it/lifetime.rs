use std::os::unix::fs::PermissionsExt;

use hive_holder::wire::{Event, InputOutcome};
use hive_holder::{Launch, LaunchError};

use crate::support::{Pane, eventually, launch};

#[test]
fn a_launch_that_fails_says_why_and_leaves_no_socket() {
    let pane = Pane::run("read line");
    let folder = pane.folder.path();
    std::fs::write(folder.join("text"), "").unwrap();
    std::fs::write(folder.join("script"), "#!/no/such/interpreter\n").unwrap();
    std::fs::set_permissions(folder.join("script"), PermissionsExt::from_mode(0o755)).unwrap();
    let base = Launch { socket: folder.join("second"), ..pane.launch.clone() };
    let running = |program: &str| launch(&Launch { argv: vec![program.into()], ..base.clone() }).unwrap_err();

    assert_eq!(running("no-such-command"), LaunchError::MissingCommand("no-such-command".into()));
    assert!(matches!(running("./text"), LaunchError::Exec { .. }));
    assert!(running("./script").to_string().contains("interpreter"));
    let gone = folder.join("gone");
    assert_eq!(launch(&Launch { cwd: gone.clone(), ..base.clone() }), Err(LaunchError::MissingCwd(gone)));
    let long = launch(&Launch { socket: folder.join("x".repeat(120)), ..base.clone() });
    assert!(long.unwrap_err().to_string().contains("limit"));
    assert!(!base.socket.exists());

    assert!(matches!(launch(&pane.launch), Err(LaunchError::Socket { .. })));
    assert_eq!(pane.connect().1.child_pid, pane.started.child_pid);
}

#[test]
fn a_child_that_fails_at_once_leaves_its_status_and_last_output() {
    let pane = Pane::run(r"printf '\033]7501;state=error\007no licence'; exit 3");
    assert_eq!(pane.client().exit().code, Some(3));
    let (mut late, hello) = pane.connect();
    assert_eq!((hello.label.as_str(), hello.holder_pid), ("the label", pane.started.holder_pid));
    assert!(matches!(late.event(), Event::Screen(screen) if screen.snapshot.text() == "no licence"));
    assert!(matches!(late.event(), Event::Report(_)));
    assert!(matches!(late.event(), Event::Exited(exit) if exit.code == Some(3)));
    assert_eq!(late.input(None, b"x"), InputOutcome::Exited);
    pane.close();
    assert!(!pane.launch.socket.exists());
}

#[test]
fn the_child_has_its_own_environment_and_can_be_interrupted() {
    let pane = Pane::run(r#"echo "<$HIVE_TEST_HOLDER$HOME $TERM>"; exec sleep 600"#);
    let mut client = pane.client();
    client.screen_with("< xterm-256color>");
    client.type_text("\x03");
    assert_eq!(client.exit().signal, Some(libc::SIGINT));
}

#[cfg(target_os = "linux")]
fn status_field(pid: u32, name: &str) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix(name)?.trim().to_owned()))
}

fn is_running(pid: u32) -> bool {
    hive_os::process::facts(pid).is_some()
}

#[test]
fn exit_is_reported_while_a_grandchild_holds_the_terminal_and_close_ends_it() {
    let pane = Pane::run("trap '' HUP; sleep 600 & echo $! > pid; exit 7");
    assert_eq!(pane.client().exit().code, Some(7));
    let pid = std::fs::read_to_string(pane.folder.path().join("pid")).unwrap().trim().parse().unwrap();
    assert!(is_running(pid));
    pane.close();
    assert!(!is_running(pid));
    eventually("the holder exits", || !is_running(pane.started.holder_pid));
}

#[cfg(target_os = "linux")]
#[test]
fn close_ends_descendants_in_other_sessions() {
    let pane = Pane::run(r#"setsid sh -c 'trap "" HUP; echo "$$ ready"; exec sleep 600' & wait"#);
    let text = pane.client().screen_with("ready").snapshot.text();
    pane.close();
    assert!(!is_running(text.split(' ').next().unwrap().parse().unwrap()));
    assert_eq!(status_field(pane.started.child_pid, "State:"), None);
}

#[cfg(target_os = "linux")]
#[test]
fn a_holder_is_detached_and_comes_to_rest() {
    let pane = Pane::run("echo ready; read line");
    let mut client = pane.client();
    client.screen_with("ready");
    let pid = pane.started.holder_pid;
    assert_ne!(status_field(pid, "PPid:"), Some(std::process::id().to_string()));
    assert_eq!(status_field(pid, "Threads:").as_deref(), Some("1"));
    let holder = rustix::process::Pid::from_raw(pid as i32);
    assert_eq!(rustix::process::getsid(holder).ok(), holder);
    eventually("a second without a wake-up", || {
        let before = status_field(pid, "voluntary_ctxt_switches:");
        std::thread::sleep(std::time::Duration::from_secs(1));
        status_field(pid, "voluntary_ctxt_switches:") == before
            && status_field(pid, "State:").is_some_and(|state| state.starts_with('S'))
    });
}
