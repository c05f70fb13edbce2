//! What differs by platform lives in `host/os`.

use crate::product::product_lines;

/// In lower case.
const MARKS: &[&str] = &[
    "/proc/",
    "/proc\"",
    "/proc`",
    "inotify",
    "kqueue",
    "fsevent",
    "pidfd",
    "peer_cred",
    "peercred",
    "getpeereid",
    "libc::syscall",
    "rustix::event",
    "libc::poll",
    "os::linux",
    "target_os",
    "target_env",
];

fn mark_in(line: &str) -> Option<&'static str> {
    let line = line.to_lowercase();
    MARKS.iter().copied().find(|mark| line.contains(mark))
}

#[test]
fn product_code_leaves_the_platform_to_one_crate() {
    let lines = product_lines().into_iter().filter(|line| line.path.extension().is_some_and(|it| it == "rs"));
    let marked = lines.filter(|line| mark_in(&line.text).is_some());
    let (within, outside): (Vec<_>, Vec<_>) = marked.partition(|line| line.path.starts_with("host/os"));
    assert!(!within.is_empty(), "the search finds nothing even in host/os");
    let outside: Vec<_> = outside.iter().map(|line| format!("{line}: {}", line.text.trim())).collect();
    assert!(outside.is_empty(), "put these behind a function of hive-os:\n{}", outside.join("\n"));
}

#[test]
fn the_platform_is_found_in_paths_calls_and_conditions() {
    for line in [
        "read_dir(\"/proc\")",
        "format!(\"/proc/{pid}\")",
        "socket.peer_cred()",
        "SO_PEERCRED",
        "cfg!(target_os = x)",
    ] {
        assert!(mark_in(line).is_some(), "{line}");
    }
    assert_eq!(mark_in("// See fixtures/processes, and notify the peer."), None);
}
