//! What an instance can reach: an empty WASI, and the broker for the length of a call.

use std::path::Path;
use std::time::Instant;

use hive_broker::{Denial, Files, Value, process};
use hive_core::process::Process;
use wasmtime::Result;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::limits::{MemoryBudget, at_most};
use crate::log::Log;
use crate::sink::Sink;
use crate::wit::broker::{self, Entry, Place};
use crate::{Limits, Subject};

const RANDOM_BYTES: u64 = 64 * 1024;

/// The data of a store.
pub(crate) struct Host {
    pub call: Call,
    pub memory: MemoryBudget,
    wasi: WasiCtx,
    table: ResourceTable,
}

/// What belongs to one call. Every handle of a kind leads here: a provider can only borrow them, and
/// the component model traps one that keeps a borrow past its call.
pub(crate) struct Call {
    pub files: Files,
    pub limits: Limits,
    pub log: Log,
    pub deadline: Instant,
    pub sink: Sink,
    pub watches: Vec<(String, String)>,
    pub subject: Subject,
    /// Read at most once in a call.
    pub family: Option<Vec<Process>>,
}

impl Host {
    pub fn new(call: Call) -> Host {
        let wasi = WasiCtx::builder()
            .stderr(call.log.clone())
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .max_random_size(RANDOM_BYTES)
            .build();
        let mut table = ResourceTable::new();
        table.set_max_capacity(call.limits.handles);
        Host { memory: MemoryBudget { used: 0, limit: call.limits.memory }, call, wasi, table }
    }
}

impl WasiView for Host {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

/// The outer error stops the provider; the inner one is its to handle.
type Reply<T> = Result<Result<T, broker::Denial>>;

impl Call {
    /// Logs a denial, since a provider may well swallow it. A file that is not there yet is no news.
    fn reply<T>(&self, action: &str, result: Result<T, Denial>) -> Reply<T> {
        if let Err(Denial::NotGranted(why) | Denial::Limit(why) | Denial::Failed(why)) = &result {
            self.log.add(format!("{action} denied: {why}"));
        }
        Ok(result.map_err(Into::into))
    }

    fn family(&mut self) -> &[Process] {
        self.family.get_or_insert_with(|| process::family(self.subject.pid))
    }
}

fn convert<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

impl broker::Host for Call {
    fn log(&mut self, message: String) -> Result<()> {
        self.log.add(message);
        Ok(())
    }
}

type FilesHandle = Resource<broker::Files>;

impl broker::HostFiles for Call {
    fn find(&mut self, _: FilesHandle, root: String, pattern: String) -> Reply<Vec<Entry>> {
        self.reply("find", self.files.find(&root, &pattern).map(convert))
    }

    fn stat(&mut self, _: FilesHandle, place: Place) -> Reply<Entry> {
        self.reply("stat", self.files.stat(&place.into()).map(Entry::from))
    }

    fn read(&mut self, _: FilesHandle, place: Place, offset: u64, length: u32) -> Reply<Vec<u8>> {
        self.reply("read", self.files.read(&place.into(), offset, length))
    }

    fn locate(&mut self, _: FilesHandle, absolute_path: String) -> Result<Option<Place>> {
        Ok(self.files.locate(Path::new(&absolute_path)).map(Place::from))
    }

    fn location(&mut self, _: FilesHandle, root: String) -> Result<Option<String>> {
        Ok(self.files.location(&root).map(|path| path.display().to_string()))
    }

    fn query(
        &mut self,
        _: FilesHandle,
        place: Place,
        sql: String,
        parameters: Vec<broker::Value>,
    ) -> Reply<Vec<Vec<broker::Value>>> {
        let parameters: Vec<Value> = convert(parameters);
        let rows = self.files.query(&place.into(), &sql, &parameters, self.deadline);
        self.reply("query", rows.map(|rows| rows.into_iter().map(convert).collect()))
    }

    fn watch(&mut self, _: FilesHandle, root: String, pattern: String) -> Reply<()> {
        let watch = (root, self.limits.path(pattern)?);
        let granted = self.files.check_watch(&watch.0, &watch.1).map(drop);
        if granted.is_ok() && !self.watches.contains(&watch) {
            at_most(self.watches.len() + 1, self.limits.watches, "watches in one call")?;
            self.watches.push(watch);
        }
        self.reply("watch", granted)
    }

    fn drop(&mut self, _: FilesHandle) -> Result<()> {
        Ok(())
    }
}

type AgentHandle = Resource<broker::Agent>;

impl broker::HostAgent for Call {
    fn processes(&mut self, _: AgentHandle) -> Result<Vec<broker::Process>> {
        Ok(self.family().iter().map(Into::into).collect())
    }

    fn open_files(&mut self, _: AgentHandle, pid: u32) -> Reply<Vec<Entry>> {
        if !self.family().iter().any(|process| process.pid == pid) {
            return self
                .reply("open-files", Err(Denial::NotGranted(format!("process {pid} is not the agent's"))));
        }
        let paths = hive_os::process::open_paths(pid);
        let places = paths.iter().filter_map(|path| self.files.locate(path));
        Ok(Ok(places.filter_map(|place| self.files.stat(&place).ok()).map(Entry::from).collect()))
    }

    fn variable(&mut self, _: AgentHandle, name: String) -> Reply<Option<String>> {
        self.reply("variable", self.files.variable(&name))
    }

    fn launch_session(&mut self, _: AgentHandle) -> Result<Option<String>> {
        Ok(self.subject.launch_session.clone())
    }

    fn announced_session(&mut self, _: AgentHandle) -> Result<Option<String>> {
        Ok(self.subject.announced_session.clone())
    }

    fn bound_session(&mut self, _: AgentHandle) -> Result<Option<String>> {
        Ok(self.subject.bound_session.clone())
    }

    fn last_prompt(&mut self, _: AgentHandle) -> Result<Option<broker::Prompt>> {
        Ok(self.subject.last_prompt.clone().map(|it| broker::Prompt {
            text: it.text,
            at: it.at.0,
            taken: it.taken,
        }))
    }

    fn drop(&mut self, _: AgentHandle) -> Result<()> {
        Ok(())
    }
}
