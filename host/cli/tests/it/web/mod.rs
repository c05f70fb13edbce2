//! The server of `hive web`. The page itself is tested in a browser, from host/web/page.

mod devices;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Child;
use std::time::{Duration, SystemTime};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Hive, signal};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n and so on";
const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
    Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

pub struct Web {
    server: Child,
    pub url: String,
    host: String,
    /// The printed address without its host.
    entrance: String,
    origin: String,
    cookie: String,
    key: String,
}

struct Reply {
    status: u16,
    head: String,
    rest: BufReader<TcpStream>,
}

impl Web {
    pub fn start(hive: &Hive) -> Web {
        Web::with(hive, &["--port", "0"])
    }

    fn with(hive: &Hive, arguments: &[&str]) -> Web {
        let mut server = hive.start(&[&["web"], arguments].concat());
        let line = BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"].as_str().expect(&line).to_owned();
        let (host, query) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let (host, entrance) = (host.to_owned(), format!("/{query}"));
        let origin = format!("http://{host}");
        let mut web = Web { server, url, host, entrance, origin, cookie: String::new(), key: String::new() };
        web.enter(&web.url.clone());
        web
    }

    /// Opens an address that holds a secret, as if through the proxy of its origin.
    fn visit(&self, url: &str) -> Reply {
        let (host, query) = url.split_once("://").unwrap().1.split_once('/').unwrap();
        self.get(
            &format!("/{query}"),
            &format!("Host: {host}\r\nUser-Agent: (Linux; Android) Chrome Safari\r\n"),
        )
    }

    /// From then on, requests are those of the browser that opened `url`.
    fn enter(&mut self, url: &str) -> Reply {
        let entered = self.visit(url);
        self.origin = url.split_once("/?").unwrap().0.to_owned();
        self.cookie = entered.cookie().to_owned();
        self.key = entered.header("location").strip_prefix("/#key=").unwrap().to_owned();
        entered
    }

    fn request(&self, line: &str, headers: &str, body: &[u8]) -> Reply {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let head = format!("{line} HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let mut rest = BufReader::new(stream);
        let lines = rest.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let head = lines.collect::<Vec<_>>().join("\n");
        Reply { status: head[9..12].parse().unwrap(), head, rest }
    }

    fn get(&self, path: &str, headers: &str) -> Reply {
        self.request(&format!("GET {path}"), headers, b"")
    }

    /// The headers that the page itself sends.
    fn own(&self) -> String {
        let (Web { origin, cookie, .. }, host) = (self, self.origin.split_once("://").unwrap().1);
        format!("Host: {host}\r\nOrigin: {origin}\r\nCookie: other=1; {cookie}\r\n")
    }

    fn upload(&self, bytes: &[u8]) -> Reply {
        self.request(&format!("POST /api/pictures?key={}", self.key), &self.own(), bytes)
    }

    /// The socket, and its first message.
    fn connect(&self, start: bool) -> (Reply, Value) {
        let mut socket =
            self.get(&format!("/api/socket?start={start}&key={}", self.key), &(self.own() + UPGRADE));
        assert_eq!(socket.status, 101);
        let first = socket.receive().unwrap();
        (socket, first)
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Reply {
    fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).expect(&self.head)
    }

    fn cookie(&self) -> &str {
        self.header("set-cookie").split(';').next().unwrap()
    }

    fn take(&mut self, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.rest.read_exact(&mut bytes).ok().map(|()| bytes)
    }

    fn body(&mut self) -> Vec<u8> {
        self.take(self.header("content-length").parse().unwrap()).unwrap()
    }

    /// The next WebSocket message, which must be under 64 KiB. None once the socket has closed.
    fn receive(&mut self) -> Option<Value> {
        let length = match self.take(2)?[1] {
            126 => u16::from_be_bytes(self.take(2)?.try_into().unwrap()).into(),
            short => short.into(),
        };
        // A ping is empty.
        if length == 0 { self.receive() } else { serde_json::from_slice(&self.take(length)?).ok() }
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap()
    }

    /// None if the socket closes first.
    fn try_call(&mut self, method: &str, params: Value) -> Option<Value> {
        let text = format!("{:126}", json!({"id": 7, "method": method, "params": params}).to_string());
        let [high, low] = (text.len() as u16).to_be_bytes();
        // One text frame, with a mask of zeros.
        let frame = [&[0x81, 0xfe, high, low, 0, 0, 0, 0], text.as_bytes()].concat();
        self.rest.get_mut().write_all(&frame).ok()?;
        std::iter::from_fn(|| self.receive()).find(|message| message["id"] == 7)
    }

    fn until(&mut self, test: impl Fn(&Value) -> bool) -> Value {
        std::iter::from_fn(|| self.receive()).find(test).expect("the socket closed")
    }
}

#[test]
fn the_secret_buys_a_cookie_and_nothing_is_served_without_it() {
    let hive = Hive::empty();
    let web = Web::start(&hive);
    assert!(web.host.starts_with("127.0.0.1:"));
    let bare = format!("Host: {0}\r\nOrigin: http://{0}\r\n", web.host);
    let entered = web.get(&web.entrance, &bare);
    assert_eq!(entered.status, 303);
    assert!(entered.header("set-cookie").ends_with("; HttpOnly; SameSite=Lax"));

    let socket = format!("/api/socket?key={}", web.key);
    let terminal = format!("/api/terminal?pane=1&columns=80&rows=24&key={}", web.key);
    for path in
        ["/", "/page.js", "/nothing", "/pictures/a.png", "/?secret=", "/?secret=0", &socket, &terminal]
    {
        for cookie in [String::new(), format!("Cookie: {}0\r\n", web.cookie)] {
            assert_eq!(web.get(path, &format!("{bare}{cookie}{UPGRADE}")).status, 401, "{path}");
        }
    }
    let page = web.get("/", &web.own());
    assert_eq!(page.status, 200);
    let policy = page.header("content-security-policy");
    assert!(policy.starts_with("default-src 'none';") && !policy.contains("unsafe"), "{policy}");
}

#[test]
fn a_cookie_that_leaked_to_another_port_opens_nothing() {
    let hive = Hive::empty();
    let web = Web::start(&hive);
    let value = web.cookie.split_once('=').unwrap().1;
    for path in ["/api/socket".into(), format!("/api/socket?key={value}"), format!("/?secret={value}")] {
        assert_eq!(web.get(&path, &(web.own() + UPGRADE)).status, 401, "{path}");
    }
    assert_eq!(web.request("POST /api/pictures", &web.own(), PNG).status, 401);
}

#[test]
fn another_host_or_origin_is_refused_even_with_the_secret() {
    let hive = Hive::empty();
    let web = Web::start(&hive);
    let (host, cookie, socket) = (&web.host, &web.cookie, format!("/api/socket?key={}", web.key));
    for name in ["rebound.example", "localhost.example", "127.0.0.1.example:80", "localhost:1@example"] {
        assert_eq!(web.get(&web.entrance, &format!("Host: {name}\r\n")).status, 403, "{name}");
    }
    for origin in ["http://other.example", "http://127.0.0.1:1", "null", ""] {
        let headers = format!("Host: {host}\r\nOrigin: {origin}\r\nCookie: {cookie}\r\n{UPGRADE}");
        for path in ["/", &web.entrance, &socket] {
            assert_eq!(web.get(path, &headers).status, 403, "{path} from {origin}");
        }
    }
    assert_eq!(web.get(&socket, &format!("Host: {host}\r\nCookie: {cookie}\r\n{UPGRADE}")).status, 403);
}

#[test]
fn a_forward_from_another_local_port_works() {
    let hive = Hive::empty();
    let web = Web::start(&hive);
    let forwarded = "Host: localhost:9000\r\nOrigin: http://localhost:9000\r\n";
    let entered = web.get(&web.entrance, forwarded);
    assert_ne!(entered.cookie(), web.cookie);
    let headers = format!("{forwarded}Cookie: {}\r\n{UPGRADE}", entered.cookie());
    assert_eq!(web.get(&format!("/api/socket?key={}", web.key), &headers).status, 101);
}

#[test]
fn a_taken_port_is_named_and_an_interrupt_ends_only_the_server() {
    let hive = Hive::empty();
    let mut web = Web::start(&hive);
    let port = web.host.split_once(':').unwrap().1;
    assert!(hive.refused(&["web", "--port", port], "UNAVAILABLE").contains(port));
    let _open = web.connect(false);
    signal(web.server.id().into(), Signal::INT);
    assert!(web.server.wait().unwrap().success());
    assert_eq!(hive.ok(&["server", "status"])["running"], true);
}

#[test]
fn the_page_calls_only_its_own_methods_and_agents_get_the_servers_environment() {
    let mut hive = Hive::new();
    hive.ok(&["ctl", "list"]);
    hive.set("MARK", "from the server");
    let folder = hive.write("elsewhere/file", "").parent().unwrap().to_owned();
    let web = Web::start(&hive);
    let (mut socket, _) = web.connect(false);
    for method in ["server.stop", "uhp.token.create", "config.patch", "events.subscribe"] {
        assert_eq!(socket.call(method, json!({}))["error"]["code"], "forbidden");
    }
    let spawn =
        |cwd| json!({"agent": "acme", "name": "one", "origin": {"cwd": cwd, "env": {"MARK": "page"}}});
    let refusal = socket.call("agent.spawn", spawn("missing"));
    assert!(refusal["error"]["message"].as_str().unwrap().contains("the folder missing"), "{refusal}");
    socket.call("agent.spawn", spawn("~/elsewhere"));
    hive.wait("one", "idle");
    let pid = hive.explain("one")["pid"].as_u64().unwrap() as u32;
    let environment = hive_os::process::environment(pid);
    assert!(environment.iter().any(|(name, value)| name == "MARK" && value == "from the server"));
    let listed = web.connect(false).0.until(|message| message["here"].is_object());
    let pane = &listed["here"]["panes"][0];
    assert_eq!(json!([pane["cwd"], pane["condition"], pane["urgency"]]), json!([folder, "idle", "calm"]));
}

#[test]
fn a_crashed_daemon_is_started_again_and_a_stopped_one_only_on_request() {
    let hive = Hive::empty();
    let web = Web::start(&hive);
    let (mut socket, _) = web.connect(false);
    hive.kill_daemon();
    while socket.receive().is_some() {}
    assert!(web.connect(false).1["hello"].is_object());
    hive.ok(&["server", "stop"]);
    assert_eq!(web.connect(false).1["error"]["stopped"], true);
    assert!(web.connect(true).1["hello"].is_object());
}

#[test]
fn pictures_are_checked_capped_kept_private_and_pruned() {
    let hive = Hive::empty();
    let web = Web::start(&hive);
    let store = || {
        let reply: Value = serde_json::from_slice(&web.upload(PNG).body()).unwrap();
        Path::new(reply["path"].as_str().unwrap()).to_owned()
    };
    let old = store();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&old), mode(old.parent().unwrap())), (0o600, 0o700));
    let mut shown = web.get(&format!("/pictures/{}", old.file_name().unwrap().display()), &web.own());
    assert_eq!(shown.header("content-type"), "image/png");
    assert_eq!(shown.body(), PNG);

    fs::write(hive.path("hive/state/outside.png"), PNG).unwrap();
    assert_eq!(web.get("/pictures/..%2Foutside.png", &web.own()).status, 404);
    assert_eq!(web.upload(b"<svg xmlns='http://www.w3.org/2000/svg'/>").status, 415);
    assert_eq!(web.upload(b"").status, 415);
    let mut large = PNG.to_vec();
    large.resize((10 << 20) + 1, 0);
    assert_eq!(web.upload(&large).status, 413);

    File::open(&old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let new = store();
    let kept: Vec<_> =
        fs::read_dir(new.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(kept, [new]);
}
