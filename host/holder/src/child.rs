//! The child and its PTY.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Instant;

use hive_os::wait::{PollFd, PollFlags, Timespec, poll};
use hive_term::Size;
use rustix::fs::{Mode, OFlags};
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Winsize};

use crate::launch::{Launch, LaunchError};

pub struct Pty {
    pub master: OwnedFd,
    /// Kept open so that a child that closes its terminal and opens it again is still heard.
    slave: OwnedFd,
}

impl Pty {
    /// `portable-pty` only opens it: its writer types an end of file when dropped, and its spawning hides failures.
    pub fn open(size: Size) -> io::Result<Self> {
        let pair = portable_pty::native_pty_system().openpty(Default::default()).map_err(io::Error::other)?;
        let (master, name) =
            pair.master.as_raw_fd().zip(pair.master.tty_name()).ok_or(io::ErrorKind::Unsupported)?;
        // SAFETY: `pair` keeps the descriptor open until this function returns.
        let master = unsafe { BorrowedFd::borrow_raw(master) }.try_clone_to_owned()?;
        let slave = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
        rustix::io::ioctl_fionbio(&master, true)?;
        let mut settings = termios::tcgetattr(&slave)?;
        settings.input_modes |= InputModes::IUTF8;
        termios::tcsetattr(&slave, OptionalActions::Now, &settings)?;
        let pty = Self { master, slave };
        pty.resize(size);
        Ok(pty)
    }

    pub fn resize(&self, size: Size) {
        let size = Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: 0, ws_ypixel: 0 };
        let _ = termios::tcsetwinsize(&self.master, size);
    }

    /// Waits for output until `deadline`.
    pub fn has_output_by(&self, deadline: Instant) -> bool {
        let left =
            deadline.checked_duration_since(Instant::now()).and_then(|left| Timespec::try_from(left).ok());
        left.is_some_and(|left| poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(&left)) == Ok(1))
    }

    pub fn foreground(&self) -> Option<u32> {
        termios::tcgetpgrp(&self.master).ok().map(|group| group.as_raw_nonzero().get().unsigned_abs())
    }

    /// The end-of-file character, while the terminal edits lines for the program.
    pub fn end_of_file(&self) -> Option<u8> {
        let settings = termios::tcgetattr(&self.slave).ok()?;
        settings
            .local_modes
            .contains(LocalModes::ICANON)
            .then(|| settings.special_codes[SpecialCodeIndex::VEOF])
    }

    pub fn spawn(&self, launch: &Launch) -> Result<std::process::Child, LaunchError> {
        let (program, arguments) =
            launch.argv.split_first().ok_or(LaunchError::MissingCommand(String::new()))?;
        if !launch.cwd.is_dir() {
            return Err(LaunchError::MissingCwd(launch.cwd.clone()));
        }
        let terminal = || self.slave.try_clone().map_err(LaunchError::holder);
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&launch.cwd);
        command
            .env_clear()
            .env("TERM", "xterm-256color")
            .envs(launch.env.iter().map(|(name, value)| (name, value)));
        command.stdin(terminal()?).stdout(terminal()?).stderr(terminal()?);
        // SAFETY: the closure makes only system calls that are safe after a fork.
        unsafe {
            command.pre_exec(|| {
                reset_signals();
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            });
        }
        command.spawn().map_err(|error| {
            let failed = |reason| LaunchError::Exec { command: program.clone(), reason };
            match error.kind() {
                io::ErrorKind::NotFound if exists(program, launch) => {
                    failed("its interpreter was not found".into())
                }
                io::ErrorKind::NotFound => LaunchError::MissingCommand(program.clone()),
                _ => failed(error.to_string()),
            }
        })
    }
}

fn exists(program: &str, launch: &Launch) -> bool {
    let path = launch.env.iter().rfind(|(name, _)| name == "PATH").map(|(_, path)| path.as_str());
    let folders = if program.contains('/') { Some("") } else { path };
    folders.is_some_and(|folders| {
        folders.split(':').any(|folder| launch.cwd.join(folder).join(program).is_file())
    })
}

/// Ignored and blocked signals survive `exec`, and the daemon's are nobody else's business.
pub fn reset_signals() {
    // SAFETY: these calls install no handler, and the set is initialised before it is used.
    unsafe {
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}
