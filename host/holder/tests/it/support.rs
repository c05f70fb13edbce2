use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::{Duration, Instant};

use hive_holder::wire::{self, Decoder, Event, Exit, Hello, InputOutcome, Request, Screen};
use hive_holder::{Launch, LaunchError, Size, Started};
use tempfile::TempDir;

pub const HOLDER_VARIABLE: &str = "HIVE_TEST_HOLDER";
const PATIENCE: Duration = Duration::from_secs(60);

pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub struct Pane {
    pub folder: TempDir,
    pub launch: Launch,
    pub started: Started,
}

pub fn launch(launch: &Launch) -> Result<Started, LaunchError> {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(HOLDER_VARIABLE, "1");
    hive_holder::launch(command, launch)
}

impl Pane {
    pub fn run(script: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let description = Launch {
            socket: folder.path().join("socket"),
            argv: ["sh", "-c", script].map(String::from).to_vec(),
            cwd: folder.path().into(),
            env: vec![("PATH".into(), "/usr/bin:/bin".into())],
            size: Size::default(),
            label: "the label".into(),
        };
        Self { started: launch(&description).unwrap(), launch: description, folder }
    }

    pub fn connect(&self) -> (Client, Hello) {
        let stream = UnixStream::connect(&self.launch.socket).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut client = Client { stream, decoder: Decoder::default() };
        let Event::Hello(hello) = client.event() else { panic!("the first event is not a hello") };
        (client, hello)
    }

    pub fn client(&self) -> Client {
        self.connect().0
    }

    pub fn close(&self) {
        if let Ok(mut stream) = UnixStream::connect(&self.launch.socket) {
            let _ = stream.set_read_timeout(Some(PATIENCE));
            let _ = stream.write_all(&wire::encode(&Request::Close).unwrap());
            let _ = stream.read_to_end(&mut Vec::new());
        }
    }
}

impl Drop for Pane {
    fn drop(&mut self) {
        self.close();
    }
}

pub struct Client {
    pub stream: UnixStream,
    decoder: Decoder,
}

impl Client {
    pub fn send(&mut self, request: &Request) {
        self.stream.write_all(&wire::encode(request).unwrap()).unwrap();
    }

    pub fn event(&mut self) -> Event {
        let mut buffer = [0; 16 * 1024];
        loop {
            if let Some(event) = self.decoder.pop().unwrap() {
                return event;
            }
            let count = self.stream.read(&mut buffer).unwrap();
            assert_ne!(count, 0, "the holder hung up");
            self.decoder.push(&buffer[..count]);
        }
    }

    pub fn until<T>(&mut self, mut pick: impl FnMut(Event) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            assert!(start.elapsed() < PATIENCE, "the awaited event never came");
            if let Some(found) = pick(self.event()) {
                return found;
            }
        }
    }

    pub fn screen_with(&mut self, text: &str) -> Screen {
        self.until(|event| match event {
            Event::Screen(screen) if screen.snapshot.text().contains(text) => Some(screen),
            _ => None,
        })
    }

    pub fn exit(&mut self) -> Exit {
        self.until(|event| if let Event::Exited(exit) = event { Some(exit) } else { None })
    }

    /// Types without waiting for the acknowledgement, so that no event is skipped.
    pub fn type_text(&mut self, text: &str) {
        self.send(&Request::Input { token: None, bytes: text.into() });
    }

    pub fn input(&mut self, token: Option<&str>, bytes: &[u8]) -> InputOutcome {
        self.send(&Request::Input { token: token.map(String::from), bytes: bytes.to_vec() });
        self.until(|event| if let Event::InputAck { outcome, .. } = event { Some(outcome) } else { None })
    }
}
