use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use rustix::process::{Pid, Signal, WaitOptions, waitpid};

use super::{Hive, PROGRAM, eventually, signal};

/// A person's terminal, in which hive runs.
pub struct UserTerminal {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    shown: Arc<Mutex<(vt100::Parser, Vec<u8>)>>,
}

fn size(columns: u16, rows: u16) -> PtySize {
    PtySize { cols: columns, rows, ..PtySize::default() }
}

fn cells(count: u16) -> std::num::NonZeroU16 {
    count.try_into().unwrap()
}

impl UserTerminal {
    pub fn run(hive: &Hive, args: &[&str]) -> UserTerminal {
        UserTerminal::of(PROGRAM, hive, args)
    }

    pub fn of(program: &str, hive: &Hive, args: &[&str]) -> UserTerminal {
        let pty = portable_pty::native_pty_system().openpty(size(80, 24)).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(args);
        command.cwd(hive.path("project"));
        command.env_clear();
        command.env("TERM", "xterm-256color");
        hive.env.iter().for_each(|(name, value)| command.env(name, value));
        let child = pty.slave.spawn_command(command).unwrap();
        let shown = Arc::new(Mutex::new((vt100::Parser::new(cells(24), cells(80), 0), Vec::new())));
        let (mut output, sink) = (pty.master.try_clone_reader().unwrap(), shown.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                let (parser, raw) = &mut *sink.lock().unwrap();
                parser.process(&buffer[..length]);
                raw.extend_from_slice(&buffer[..length]);
            }
        });
        UserTerminal { keyboard: pty.master.take_writer().unwrap(), master: pty.master, child, shown }
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        self.shown.lock().unwrap().0.screen_mut().set_size(cells(rows), cells(columns));
        self.master.resize(size(columns, rows)).unwrap();
    }

    /// Waits until the screen passes `test`, and gives its text.
    #[track_caller]
    pub fn until(&self, test: impl Fn(&vt100::Screen) -> bool) -> String {
        eventually(|| {
            let (parser, _) = &*self.shown.lock().unwrap();
            if test(parser.screen()) {
                Ok(parser.screen().contents())
            } else {
                Err(parser.screen().contents())
            }
        })
    }

    #[track_caller]
    pub fn see(&self, text: &str) -> String {
        self.until(|screen| screen.contents().contains(text))
    }

    /// Every byte that was written to this terminal.
    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.shown.lock().unwrap().1).into_owned()
    }

    pub fn raw_from(&self, start: usize) -> Vec<u8> {
        self.shown.lock().unwrap().1[start..].to_vec()
    }

    pub fn is_cooked(&self) -> bool {
        format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON")
    }

    pub fn pid(&self) -> u64 {
        self.child.process_id().unwrap().into()
    }

    /// Asks the program to stop, and waits until it has.
    #[track_caller]
    pub fn suspend(&self) {
        signal(self.pid(), Signal::TSTP);
        let (pid, options) = (Pid::from_raw(self.pid() as i32), WaitOptions::UNTRACED | WaitOptions::NOHANG);
        let (_, status) = eventually(|| waitpid(pid, options).unwrap().ok_or_else(|| "it runs".to_owned()));
        assert!(status.stopped(), "{status:?}");
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        eventually(|| {
            self.child.try_wait().unwrap().ok_or_else(|| self.shown.lock().unwrap().0.screen().contents())
        })
        .exit_code()
    }
}

impl Drop for UserTerminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
