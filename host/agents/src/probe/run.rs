//! Runs a program that may hang, flood, start others or want a browser.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use serde::{Deserialize, Serialize};

use super::ProbeError;

/// Limit on manifests: bytes that such a program prints. Then it is ended.
pub(super) const MAX_OUTPUT_BYTES: usize = 4 << 20;
/// A process that left the group may hold the pipes for ever.
const DRAIN: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Printed {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

enum News {
    Output(usize, Vec<u8>),
    Exited,
}

pub(super) fn run(
    program: &Path,
    path: &OsStr,
    args: &[String],
    patience: Duration,
) -> Result<Printed, ProbeError> {
    let mut child = Command::new(program)
        .args(args)
        // A script finds its interpreter there.
        .env("PATH", path)
        .envs([("NO_COLOR", "1"), ("TERM", "dumb"), ("BROWSER", "false")])
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        // Agents load code from the folder that they start in.
        .current_dir("/")
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let group = Pid::from_child(&child);
    let (sender, news) = mpsc::channel();
    forward(child.stdout.take().expect("it is piped"), 0, sender.clone());
    forward(child.stderr.take().expect("it is piped"), 1, sender.clone());
    thread::spawn(move || {
        // Left unreaped, so that the group's id is not reused before the group is killed.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(group), options));
        sender.send(News::Exited)
    });

    let mut deadline = Instant::now() + patience;
    let mut streams = [Vec::new(), Vec::new()];
    let mut ending = Err(ProbeError::TimedOut { args: args.join(" "), patience });
    while let Ok(news) = news.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        match news {
            News::Output(stream, bytes) => streams[stream].extend(bytes),
            News::Exited => {
                let _ = kill_process_group(group, Signal::KILL);
                (ending, deadline) = (Ok(()), Instant::now() + DRAIN);
            }
        }
        if streams.iter().map(Vec::len).sum::<usize>() > MAX_OUTPUT_BYTES {
            ending = Err(ProbeError::Flooded(args.join(" ")));
            break;
        }
    }
    let _ = kill_process_group(group, Signal::KILL);
    // It may have moved itself to another group.
    let _ = child.kill();
    let succeeded = child.wait()?.success();
    let [stdout, stderr] = streams.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ending.map(|()| Printed { succeeded, stdout, stderr })
}

fn forward(mut pipe: impl Read + Send + 'static, stream: usize, sender: Sender<News>) {
    thread::spawn(move || {
        let mut buffer = [0; 16 << 10];
        loop {
            match pipe.read(&mut buffer) {
                Ok(length @ 1..) if sender.send(News::Output(stream, buffer[..length].to_vec())).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    });
}
