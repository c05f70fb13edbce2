use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Child, Stdio};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, UserTerminal, eventually, in_workspace, signal, skip};

const SSHD: &str = "/usr/sbin/sshd";
const AWKWARD: [&str; 10] = [
    "",
    "two words",
    "it's",
    "\"$HOME\" `id` $(id)",
    "a\\\\b\\",
    "!! !$",
    "one\ntwo\n",
    "*; ~ {a,b} #",
    "--host",
    "é✓",
];

/// Two homes, and a real sshd on loopback by which `near` reaches `far`.
struct Pair {
    near: Hive,
    far: Hive,
    sshd: Child,
    /// The host `dead`: it takes connections and never speaks.
    silent: TcpListener,
}

impl Pair {
    fn start() -> Option<Pair> {
        if !Path::new(SSHD).exists() {
            skip(&format!("{SSHD} is not installed"));
            return None;
        }
        // Root's sshd needs this empty folder, which its service would make.
        if rustix::process::geteuid().is_root() {
            fs::create_dir_all("/run/sshd").unwrap();
        }
        let (near, far) = (Hive::empty(), Hive::empty());
        symlink(PROGRAM, far.path("bin/hive")).unwrap();
        for key in ["host", "user", "stranger"] {
            let mut keygen = near.program("ssh-keygen");
            assert!(
                keygen
                    .args(["-q", "-t", "ed25519", "-N", "", "-f"])
                    .arg(near.path(key))
                    .status()
                    .unwrap()
                    .success()
            );
        }
        let listen = || TcpListener::bind("127.0.0.1:0").unwrap();
        let silent = listen();
        let [dead, port] = [&silent, &listen()].map(|listener| listener.local_addr().unwrap().port());
        let root = near.root.display();
        let env: String = far.env.iter().map(|(name, value)| format!(" \"{name}={value}\"")).collect();
        // Commands pass through a script, so that a test can choose the login shell.
        far.script("login", r#"exec "$(cat "$HOME/shell")" -c "$SSH_ORIGINAL_COMMAND""#);
        far.write("shell", "/bin/sh");
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {root}/host\nAuthorizedKeysFile {root}/user.pub\nPidFile none\n\
             StrictModes no\nUsePAM no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n\
             PermitUserRC no\nBanner {root}/banner\nSetEnv{env}\nForceCommand cd \"$HOME\" && exec bin/login\n"
        );
        near.write("known", &format!("pinned {}", fs::read_to_string(near.path("host.pub")).unwrap()));
        let client = format!(
            "Host dead\nPort {dead}\nHost locked\nIdentityFile {root}/stranger\nHost * !locked\nIdentityFile {root}/user\n\
             Host *\nHostName 127.0.0.1\nPort {port}\nHostKeyAlias pinned\nUserKnownHostsFile {root}/known\n\
             IdentitiesOnly yes\nIdentityAgent none\n"
        );
        near.script(
            "ssh",
            &format!("exec /usr/bin/ssh -F {} \"$@\"", near.write("ssh_config", &client).display()),
        );
        let mut sshd = near.program(SSHD);
        sshd.args(["-D", "-E"]).arg(near.path("sshd.log")).arg("-f").arg(near.write("sshd_config", &server));
        let pair = Pair { sshd: sshd.spawn().unwrap(), near, far, silent };
        let log = || fs::read_to_string(pair.near.path("sshd.log")).unwrap_or_default();
        eventually(|| TcpStream::connect(("127.0.0.1", port)).map_err(|_| log()));
        Some(pair)
    }

    /// Adds a host whose hive is this script.
    fn impostor(&self, name: &str, script: &str) {
        self.far.script(name, script);
        self.near.ok(&["hosts", "add", name, "--ssh", "far", "--program", &format!("~/bin/{name}")]);
    }
}

impl Drop for Pair {
    fn drop(&mut self) {
        let _ = self.sshd.kill();
        let _ = self.sshd.wait();
    }
}

#[test]
fn arguments_arrive_unchanged_through_every_login_shell() {
    let Some(Pair { near, far, .. }) = &Pair::start() else { return };
    let long = "x".repeat(20_000);
    let words = [&AWKWARD[..], &[&long]].concat();
    for name in ["sh", "bash", "zsh", "tcsh", "fish"] {
        let shell = format!("/usr/bin/{name}");
        if !Path::new(&shell).exists() {
            skip(&format!("{shell} is not installed"));
            continue;
        }
        far.write("shell", &shell);
        let script = r#"printf '%s\0' "$@" > part; mv part "$0"; exec cat"#;
        near.ok(&[&["--host", "far", "ctl", "run", "--", "sh", "-c", script, name], &words[..]].concat());
        let seen = eventually(|| fs::read_to_string(far.path(name)).map_err(|error| error.to_string()));
        assert_eq!(seen.split_terminator('\0').collect::<Vec<_>>(), words, "{name}");
    }
    // The file system of macOS takes only UTF-8.
    let folder = OsStr::from_bytes(if cfg!(target_os = "macos") { "café".as_bytes() } else { b"caf\xe9" });
    fs::create_dir(far.root.join(folder)).unwrap();
    let manifest = in_workspace("plugins/acme/agent.yaml");
    fs::copy(manifest, far.root.join(folder).join("agent.yaml")).unwrap();
    let validate = |hive: &Hive, host: &str| {
        let mut command = hive.program(PROGRAM);
        command.args(["--json", "--host", host, "agents", "validate"]).arg(far.root.join(folder));
        command.output().unwrap().stdout
    };
    assert_eq!(validate(near, "far"), validate(far, "local"));
    assert_eq!(near.ok(&["server", "status"])["running"], false);
}

#[test]
fn exit_codes_pass_through_and_failures_of_ssh_say_why() {
    let Some(Pair { near, far, .. }) = &Pair::start() else { return };
    let missing = near.run(&["--host", "far", "ctl", "screen", "nobody"]);
    assert_eq!((missing.code, &missing.json["code"]), (5, &json!("TILE_NOT_FOUND")));
    let locked = near.run(&["--host=locked", "history", "list"]);
    assert_eq!((locked.code, &locked.json["code"]), (3, &json!("UNAVAILABLE")));
    assert!(locked.json["message"].as_str().unwrap().contains("Permission denied"), "{locked:?}");

    near.ok(&["hosts", "add", "far", "--program", "~/my tools/hive"]);
    assert!(near.refused(&["--host", "far", "ps"], "UNAVAILABLE").contains("hive hosts add far --program"));
    symlink(far.path("bin"), far.path("my tools")).unwrap();
    assert_eq!(near.ok(&["--host", "far", "server", "status"])["pid"], far.daemon_pid());
}

#[test]
fn input_and_output_stream_until_the_command_is_ended() {
    let Some(pair) = Pair::start() else { return };
    pair.impostor("mirror", "exec cat");
    let mut command = pair.near.program(PROGRAM);
    command.args(["--host", "mirror", "ps"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut input, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for line in ["first", "~.", "last"] {
        std::io::Write::write_all(&mut input, format!("{line}\n").as_bytes()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), line);
    }
    signal(child.id().into(), Signal::TERM);
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert!(lines.next().is_none());
}

#[test]
fn attaching_to_another_machine_gives_its_pane_the_terminal() {
    let Some(Pair { near, far, .. }) = &Pair::start() else { return };
    far.shell("sh");
    let mut terminal = UserTerminal::run(near, &["--host", "far", "attach", "sh"]);
    terminal.see("ready>");
    terminal.press("stty size\r");
    terminal.see("24 80");
    far.ok(&["ctl", "close", "sh"]);
    assert_eq!(terminal.exit_code(), 0);
    assert!(terminal.is_cooked());
}

#[test]
fn all_hosts_merges_those_that_answer_and_explains_the_rest() {
    let Some(pair @ Pair { near, far, .. }) = &Pair::start() else { return };
    near.shell("here");
    far.shell("there");
    for name in ["dead", "far", "locked"] {
        near.ok(&["hosts", "add", name]);
    }
    pair.impostor("flood", "exec yes");
    pair.impostor("garbled", r#"echo '{"frames":[7]}'"#);
    let odd = json!({"frames": [{"host": "local", "tiles": [{"name": "\u{1b}[2Jodd", "host": "local"}]}]});
    pair.impostor("odd", &format!("echo Welcome; printf '%s\\n' '{odd}'"));

    let listed = near.ok(&["ctl", "list", "--all-hosts", "--timeout", "15000"]);
    let place = |frame: &Value| json!([frame["host"], frame["tiles"][0]["host"], frame["tiles"][0]["name"]]);
    assert_eq!(
        listed["frames"].as_array().unwrap().iter().map(place).collect::<Value>(),
        json!([["local", "local", "here"], ["far", "far", "there"], ["odd", "odd", "\u{fffd}[2Jodd"]])
    );
    let expected = [
        ("local", None),
        ("dead", Some("no answer within 15000 ms")),
        ("far", None),
        ("flood", Some("over 4 MiB")),
        ("garbled", Some("malformed")),
        ("locked", Some("Permission denied")),
        ("odd", None),
    ];
    for (index, (name, error)) in expected.into_iter().enumerate() {
        let host = &listed["hosts"][index];
        assert_eq!((&host["name"], &host["reachable"]), (&json!(name), &json!(error.is_none())), "{host}");
        assert!(error.is_none_or(|error| host["error"].as_str().unwrap().contains(error)), "{host}");
    }
}

#[test]
fn a_dead_host_delays_no_other() {
    let Some(mut pair) = Pair::start() else { return };
    pair.far.shell("there");
    for name in ["dead", "far"] {
        pair.near.ok(&["hosts", "add", name]);
    }
    let mut terminal = UserTerminal::run(&pair.near, &["ctl", "list", "--all-hosts", "--timeout", "600000"]);
    terminal.see("local: no panes");
    assert!(!terminal.see("there").contains("dead:"));
    // Closing the listener resets the waiting connection.
    pair.silent = TcpListener::bind("127.0.0.1:0").unwrap();
    terminal.see("dead: unreachable");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn the_sidebar_follows_three_hosts_and_answers_prompts_and_attaches_to_them() {
    let Some(pair) = Pair::start() else { return };
    let [east, west] = ["east", "west"].map(|name| {
        let hive = Hive::new();
        hive.agent(&format!("at-{name}"));
        let home = hive.root.display();
        pair.impostor(
            name,
            &format!("cd {home}; [ ! -e down ] && echo $$ > pid && HIVE_HOME={home}/hive exec hive \"$@\""),
        );
        hive
    });
    pair.near.ok(&["hosts", "add", "dead"]);
    pair.near.shell("here");
    let mut terminal = UserTerminal::run(&pair.near, &[]);
    for entry in ["@dead", "at-east", "at-west"] {
        terminal.see(entry);
    }

    east.send("at-east", "run: touch made");
    terminal.see("needs you on east");
    terminal.see("blocked");
    terminal.press("\x1d ");
    eventually(|| {
        // The request follows the status by a moment.
        let is_offered = terminal.see("Attach").contains("Answer");
        if !is_offered {
            terminal.press("\x03");
            terminal.until(|screen| !screen.contents().contains("Attach"));
            terminal.press("\x1d ");
        }
        is_offered.then_some(()).ok_or("no answer is offered".into())
    });
    terminal.press("\r");
    terminal.see("at-east on east asks");
    eventually(|| {
        terminal.press("y");
        east.path("project/made").exists().then_some(()).ok_or("it is not allowed".into())
    });

    terminal.press("\x1dgat-west\rPrompt\rsay: far away\r");
    eventually(|| (west.prompts() == ["say: far away"]).then_some(()).ok_or("no prompt".into()));
    terminal.press("\x1dgat-west\rAttach\r");
    terminal.until(|screen| screen.contents().contains("far away") && !screen.contents().contains("@east"));
    terminal.press("\x1d");
    terminal.see("@east");

    west.write("down", "");
    signal(fs::read_to_string(west.path("pid")).unwrap().trim().parse().unwrap(), Signal::KILL);
    let screen = terminal.see("stale, last seen");
    assert!(screen.lines().any(|line| line.contains("at-west") && line.contains("stale")), "{screen}");
    fs::remove_file(west.path("down")).unwrap();
    terminal.until(|screen| !screen.contents().contains("stale"));
    terminal.press("\x1dq");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn hosts_are_kept_in_the_settings_and_bad_ones_never_reach_ssh() {
    let hive = Hive::empty();
    hive.script("ssh", "touch \"$HOME/ran\"");
    let settings = hive.write("hive/config/settings.toml", "\u{feff}# mine\r\nrestore = false\r\n");
    hive.ok(&["hosts", "add", "a.example"]);
    hive.ok(&["hosts", "add", "b", "--ssh", "me@b.example"]);
    hive.ok(&["hosts", "add", "b", "--program", "/opt/hive"]);
    let b = json!({"name": "b", "ssh": "me@b.example", "program": "/opt/hive"});
    assert_eq!(
        hive.ok(&["hosts", "list"])["data"],
        json!([{"name": "a.example", "ssh": null, "program": null}, b])
    );
    hive.ok(&["hosts", "remove", "a.example"]);
    assert_eq!(hive.run(&["hosts", "remove", "a.example"]).json["code"], "not_found");
    for bad in [&["local"][..], &["c", "--ssh=-v"], &["c", "--program", "it's"], &["c d"]] {
        assert_eq!(hive.run(&[&["hosts", "add"], bad].concat()).json["code"], "usage");
    }
    assert_eq!(hive.ok(&["hosts", "list"])["data"], json!([b]));
    assert!(fs::read_to_string(settings).unwrap().contains("# mine\r\n"));

    for name in ["-v", "", "a b"] {
        hive.refused(&["--host", name, "ctl", "list"], "USAGE");
    }
    assert!(
        hive.refused(&["--host", "b", "ctl", "send", "1", &"x".repeat(100_000)], "USAGE").contains("KiB")
    );
    assert!(!hive.path("ran").exists());
}

#[test]
fn a_banner_is_shown_while_the_command_still_runs() {
    let Some(pair) = &Pair::start() else { return };
    pair.near.write("banner", "Sign in at the front desk\n");
    pair.impostor("slow", "read _");
    let mut terminal = UserTerminal::run(&pair.near, &["--host", "slow", "ps"]);
    terminal.see("Sign in at the front desk");
    terminal.press("\r");
    assert_eq!(terminal.exit_code(), 0);
    assert!(!terminal.raw().contains("closed"), "{}", terminal.raw());
}
