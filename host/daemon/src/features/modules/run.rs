//! Running a module's commands, and the log of them.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::process::Stdio;
use std::rc::Rc;

use hive_core::plain;
use hive_protocol::methods::{CommandStatus, ModuleLog};
use hive_protocol::{Code, Error, Event};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::task::{AbortHandle, spawn_local};

use super::ui::LONGEST_TOAST;
use super::{Entry, Module, Modules, Occasion};
use crate::base::now;
use crate::base::subprocess::{Group, LAST_WORDS_PATIENCE};

/// Limit on modules: commands at once. More are refused.
const MOST_RUNNING: usize = 32;
/// Limit on modules: commands in the log. The oldest go.
const KEPT_LOGS: usize = 200;
/// Limit on modules: bytes of each output in the log.
const KEPT_OUTPUT: usize = 64 * 1024;

#[derive(Default)]
pub struct Runs {
    last_id: Cell<u64>,
    runs: RefCell<VecDeque<Rc<Run>>>,
}

struct Run {
    log: RefCell<ModuleLog>,
    out: RefCell<Vec<u8>>,
    err: RefCell<Vec<u8>>,
    task: RefCell<Option<AbortHandle>>,
}

impl Runs {
    /// Newest first.
    pub fn logs(&self, module: Option<&str>, limit: usize) -> Vec<ModuleLog> {
        let text = |bytes: &RefCell<Vec<u8>>| String::from_utf8_lossy(&bytes.borrow()).into_owned();
        let runs = self.runs.borrow();
        let wanted = runs.iter().rev().filter(|run| module.is_none_or(|id| run.log.borrow().module_id == id));
        wanted
            .take(limit)
            .map(|run| ModuleLog { out: text(&run.out), err: text(&run.err), ..run.log.borrow().clone() })
            .collect()
    }

    pub fn stop(&self, module: &str) {
        for run in
            self.runs.borrow().iter().filter(|run| run.is_running() && run.log.borrow().module_id == module)
        {
            run.task.take().iter().for_each(AbortHandle::abort);
            run.fail("it was stopped with its module");
        }
    }

    fn open(&self, module: &Module, label: &str, argv: Vec<String>) -> Rc<Run> {
        self.last_id.update(|id| id + 1);
        let log = ModuleLog {
            id: self.last_id.get(),
            module_id: module.id.clone(),
            label: label.to_owned(),
            argv,
            status: CommandStatus::Running,
            code: None,
            started_ms: now().0,
            out: String::new(),
            err: String::new(),
        };
        let run = Rc::new(Run {
            log: log.into(),
            out: RefCell::default(),
            err: RefCell::default(),
            task: None.into(),
        });
        let mut runs = self.runs.borrow_mut();
        if let Some(oldest) =
            runs.iter().position(|run| !run.is_running()).filter(|_| runs.len() >= KEPT_LOGS)
        {
            runs.remove(oldest);
        }
        runs.push_back(run.clone());
        run
    }
}

impl Run {
    fn is_running(&self) -> bool {
        self.log.borrow().status == CommandStatus::Running
    }

    fn fail(&self, why: &str) {
        self.log.borrow_mut().status = CommandStatus::Failed;
        self.err.borrow_mut().extend(format!("hive: {why}\n").bytes());
    }

    async fn follow(self: Rc<Self>, mut group: Group) {
        let (stdout, stderr) = (group.0.stdout.take(), group.0.stderr.take());
        let run = self.clone();
        let reading =
            spawn_local(
                async move { tokio::join!(keep_tail(stdout, &run.out), keep_tail(stderr, &run.err)) },
            );
        let status = group.0.wait().await;
        let _ = tokio::time::timeout(LAST_WORDS_PATIENCE, reading).await;
        self.log.borrow_mut().code = status.as_ref().ok().and_then(|status| status.code());
        match status {
            Ok(status) if status.success() => self.log.borrow_mut().status = CommandStatus::Succeeded,
            Ok(status) => self.fail(&format!("it ended with {status}")),
            Err(error) => self.fail(&error.to_string()),
        }
    }
}

async fn keep_tail(pipe: Option<impl AsyncRead + Unpin>, tail: &RefCell<Vec<u8>>) {
    let (Some(mut pipe), mut chunk) = (pipe, vec![0; 8 * 1024]) else { return };
    while let Ok(count @ 1..) = pipe.read(&mut chunk).await {
        let mut tail = tail.borrow_mut();
        tail.extend(&chunk[..count]);
        let excess = tail.len().saturating_sub(KEPT_OUTPUT);
        tail.drain(..excess);
    }
}

impl Modules {
    /// Gives the id of its log, which also holds the reason if it could not start.
    pub fn run(self: &Rc<Self>, module: &Module, entry: &Entry, occasion: &Occasion) -> Result<u64, Error> {
        let running = self.runs.runs.borrow().iter().filter(|run| run.is_running()).count();
        let run = self.runs.open(module, &occasion.label, entry.command.clone());
        let started = match running < MOST_RUNNING {
            true => self.start(module, entry, occasion).map_err(|why| Code::ModuleError.error(why)),
            false => {
                Err(Code::LimitExceeded.error(format!("{MOST_RUNNING} commands of modules run already")))
            }
        };
        let group = started.inspect_err(|error| run.fail(&error.message))?;
        // Whoever chose an action would otherwise never learn that it failed.
        let complaint = occasion.label.strip_prefix("action:").map(|action| {
            plain::line(&format!("{action} failed; see `hive module log {}`", module.id), LONGEST_TOAST)
        });
        let (modules, followed) = (self.clone(), run.clone());
        let task = spawn_local(async move {
            followed.clone().follow(group).await;
            if let Some(text) = complaint.filter(|_| followed.log.borrow().status == CommandStatus::Failed) {
                modules.fleet.events.publish(Event::UiToast { text });
            }
        });
        run.task.replace(Some(task.abort_handle()));
        Ok(run.log.borrow().id)
    }

    fn start(&self, module: &Module, entry: &Entry, occasion: &Occasion) -> Result<Group, String> {
        let argv = module.argv(entry);
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).current_dir(&module.root).envs(module.variables(&self.fleet, occasion)?);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        // The next daemon runs the startup commands again, so those of a killed one must not stay.
        hive_os::own::take_along(command.as_std_mut());
        command
            .spawn()
            .map(Group)
            .map_err(|error| format!("{:?} could not be run: {error}", entry.command[0]))
    }
}
