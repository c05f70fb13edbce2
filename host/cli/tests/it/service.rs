//! `hive service`, with scripts in place of the managers. The test runs the unit's command as a manager would.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Hive, eventually, is_alive, signal, wait_until_gone};

const UNIT: &str = ".config/systemd/user/hive.service";

fn managed() -> Hive {
    let hive = Hive::new();
    for program in ["systemctl", "launchctl"] {
        hive.script(program, r#"echo "$*" >> ~/asked"#);
    }
    let lingering = "case $1 in enable-linger) echo yes > ~/lingers;; disable-linger) rm ~/lingers;; *) cat ~/lingers;; esac";
    hive.script("loginctl", lingering);
    hive
}

fn keys(hive: &Hive, text: &str, mode: u32) -> PathBuf {
    let file = hive.write("my 100% $keys & <more>", text);
    fs::set_permissions(&file, fs::Permissions::from_mode(mode)).unwrap();
    file
}

fn install(hive: &Hive, keys: &Path, more: &[&str]) -> Value {
    hive.run(&[&["service", "install", "--env-file", keys.to_str().unwrap()], more].concat()).json
}

fn read(hive: &Hive, file: &str) -> String {
    fs::read_to_string(hive.path(file)).unwrap()
}

struct Running(Child);

impl Running {
    fn start(hive: &Hive, port: u16) -> Running {
        let unit = read(hive, UNIT).replace("%%", "%");
        let argv =
            shlex::split(unit.lines().find_map(|line| line.strip_prefix("ExecStart=:")).unwrap()).unwrap();
        let running =
            Running(hive.program(&argv[0]).args(&argv[1..]).stdout(Stdio::piped()).spawn().unwrap());
        eventually(|| {
            (hive.run(&["web", "pair"]).code == 0).then_some(()).ok_or("the page is not served".into())
        });
        TcpStream::connect(("127.0.0.1", port)).unwrap();
        running
    }

    /// Gives what it printed.
    fn stop(mut self) -> String {
        signal(self.0.id().into(), Signal::TERM);
        assert!(self.0.wait().unwrap().success());
        std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "it reads a unit of systemd")]
fn a_unit_is_written_started_and_undone() {
    let hive = managed();
    let installed = install(&hive, &keys(&hive, "KEY=hush", 0o600), &["--origin", "https://box.example"]);
    assert_eq!(installed["data"], json!({"file": hive.path(UNIT), "started": true, "warnings": []}));
    let unit = read(&hive, UNIT);
    for part in ["\nKillMode=process\n", "\"--origin=https://box.example\"", "100%% $keys", "\"HIVE_HOME=/"] {
        assert!(unit.contains(part) && !unit.contains("hush"), "{part} in {unit}");
    }
    assert!(read(&hive, "asked").ends_with("--user enable hive.service\n--user restart hive.service\n"));
    hive.ok(&["service", "install"]);
    assert!(hive.path("lingers").exists());

    hive.ok(&["service", "remove"]);
    assert!(read(&hive, "asked").contains("--user disable --now hive.service\n"));
    assert!(!hive.path(UNIT).exists() && !hive.path("lingers").exists());
    assert_eq!(hive.ok(&["service", "remove"])["data"]["file"], Value::Null);

    hive.write("lingers", "yes");
    hive.ok(&["service", "install"]);
    hive.ok(&["service", "remove"]);
    assert!(hive.path("lingers").exists(), "it was on before");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "it reads a unit of systemd")]
fn a_unit_of_the_users_own_is_left_alone_and_a_manager_that_fails_is_quoted() {
    let hive = managed();
    hive.script("systemctl", "echo no bus >&2; exit 1");
    let installed = hive.ok(&["--session", "work", "service", "install"])["data"].take();
    assert!(installed["started"] == false && installed["warnings"][0].as_str().unwrap().contains("no bus"));
    assert!(read(&hive, ".config/systemd/user/hive-work.service").contains("--session=work"));
    hive.write(UNIT, "mine");
    for verb in ["install", "remove"] {
        assert_eq!(hive.run(&["service", verb]).json["code"], "conflict");
    }
    assert_eq!(read(&hive, UNIT), "mine");
}

#[test]
fn a_launchd_agent_is_a_property_list() {
    let (hive, agent) = (managed(), "Library/LaunchAgents/local.hive.plist");
    let keys = keys(&hive, "", 0o400);
    assert_eq!(install(&hive, &keys, &["--manager", "launchd"])["data"]["started"], true);
    let to_json = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
    let parsed = hive.program("python3").args(["-c", to_json]).arg(hive.path(agent)).output().unwrap();
    let parsed: Value = serde_json::from_slice(&parsed.stdout).unwrap();
    assert_eq!(parsed["ProgramArguments"][5], format!("--env-file={}", keys.display()));
    assert_eq!(parsed["AbandonProcessGroup"], true);
    hive.ok(&["service", "remove", "--manager", "launchd"]);
    assert!(!hive.path(agent).exists() && read(&hive, "asked").ends_with("/local.hive\n"));
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "it reads a unit of systemd")]
fn a_file_of_keys_must_be_the_owners_alone_and_is_never_quoted() {
    let hive = managed();
    for (text, mode, why) in [("KEY=hush", 0o640, "chmod 600"), ("A=1\nKEY hush", 0o600, "line 2")] {
        let error = install(&hive, &keys(&hive, text, mode), &[])["error"].to_string();
        assert!(error.contains(why) && !error.contains("hush"), "{error}");
    }
    assert!(install(&hive, &hive.path("missing"), &[])["error"].to_string().contains("missing"));
    assert!(!hive.path(UNIT).exists());
}

#[test]
fn the_service_keeps_a_daemon_with_the_keys_and_its_end_ends_no_agent() {
    let hive = managed();
    hive.agent("one");
    let (agent, of_the_login) = (hive.explain("one")["pid"].as_u64().unwrap(), hive.daemon_pid());
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let saved = "\u{feff}# keys\r\n\r\nexport KEY='a $b'\r\n";
    install(&hive, &keys(&hive, saved, 0o600), &["--port", &port.to_string()]);
    let key_of_the_daemon = || {
        let pid = eventually(|| hive.ok(&["server", "status"])["pid"].as_u64().ok_or("none runs".into()));
        hive_os::process::environment(pid as u32).remove("KEY").unwrap()
    };

    let service = Running::start(&hive, port);
    wait_until_gone(of_the_login);
    assert_eq!(key_of_the_daemon(), "a $b");
    hive.kill_daemon();
    assert_eq!(key_of_the_daemon(), "a $b");
    assert_eq!(service.stop(), "", "no secret goes to the system's log");
    assert!(hive.ok(&["server", "status"])["running"] == false && is_alive(agent));

    keys(&hive, "KEY=new", 0o600);
    let service = Running::start(&hive, port);
    assert_eq!(key_of_the_daemon(), "new");
    hive.send("one", "say: still here");
    assert_eq!((hive.read("one").as_str(), &hive.explain("one")["pid"]), ("still here", &json!(agent)));
    service.stop();
}
