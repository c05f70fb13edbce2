//! One provider, running for one pane or command.

use std::time::{Duration, Instant};

use hive_broker::Files;
use hive_core::event::Bond;
use hive_core::plain::one_line;
use wasmtime::component::{Resource, ResourceTableError};
use wasmtime::{Store, UpdateDeadline};

use crate::host::{Call, Host};
use crate::limits::at_most;
use crate::log::Log;
use crate::sink::Sink;
use crate::wit::{binding, counting, history, hooks, journal};
use crate::{
    Answer, Capability, Fault, Heard, Hook, HookAnswer, Limits, Need, Progress, Provider, Source, Stored,
    Subject, Summary,
};

/// Each is a pass over every line.
const MOST_NEEDS: usize = 32;

/// Instantiates its provider at the first call, and afresh after a trap.
///
/// Calls block. Make them on a plain thread or in `spawn_blocking`: in an async task they panic.
pub struct Sandbox {
    provider: Provider,
    files: Files,
    limits: Limits,
    log: Log,
    instance: Option<Instance>,
}

struct Instance {
    store: Store<Host>,
    guest: Guest,
}

struct Guest {
    binding: Option<binding::Guest>,
    journal: Option<journal::Guest>,
    counting: Option<counting::Guest>,
    history: Option<history::Guest>,
    hooks: Option<hooks::Guest>,
}

impl Sandbox {
    pub fn new(provider: Provider, files: Files) -> Sandbox {
        Sandbox::with_limits(provider, files, Limits::default())
    }

    pub fn with_limits(provider: Provider, files: Files, limits: Limits) -> Sandbox {
        Sandbox { provider, files, limits, log: Log::default(), instance: None }
    }

    pub fn bind(&mut self, subject: &Subject) -> Result<Answer<Bond>, Fault> {
        let call =
            Call { subject: subject.clone(), ..self.prepare(Capability::Binding, self.limits.time, None)? };
        self.run(
            call,
            async |store, guest| guest.binding()?.call_bind(store, lend(), lend(), lend()).await,
            binding::Bond::checked,
        )
    }

    pub fn sources(&mut self, session: &str, hint: Option<&str>) -> Result<Answer<Vec<Source>>, Fault> {
        self.run(
            self.prepare(Capability::Journal, self.limits.time, None)?,
            async |store, guest| guest.journal()?.call_sources(store, lend(), session, hint).await,
            |sources, limits| {
                at_most(sources.len(), limits.sources, "sources")?;
                sources.into_iter().map(|source| source.checked(limits)).collect()
            },
        )
    }

    /// Maps whole lines, each with its line feed. The answer is the next state.
    pub fn map_lines(
        &mut self,
        source: &Source,
        state: &[u8],
        lines: &[u8],
    ) -> Result<Answer<Vec<u8>>, Fault> {
        self.run(
            self.prepare(Capability::Journal, self.limits.time, Some(source))?,
            async |store, guest| {
                guest.journal()?.call_map_lines(store, &source.into(), state, lines, lend()).await
            },
            |state, limits| limits.state(state),
        )
    }

    pub fn map_database(&mut self, source: &Source, state: &[u8]) -> Result<Answer<Progress>, Fault> {
        self.run(
            self.prepare(Capability::Journal, self.limits.time, Some(source))?,
            async |store, guest| {
                guest.journal()?.call_map_database(store, &source.into(), state, lend(), lend()).await
            },
            |progress, limits| Ok(Progress { state: limits.state(progress.state)?, more: progress.more }),
        )
    }

    pub fn needs(&mut self) -> Result<Answer<Vec<Need>>, Fault> {
        self.run(
            self.prepare(Capability::Counting, self.limits.time, None)?,
            async |store, guest| guest.counting()?.call_needs(store).await,
            |needs, limits| {
                at_most(needs.len(), MOST_NEEDS, "needs")?;
                let checked = |counting::Need { holds, lacks }| {
                    Ok(Need { holds: limits.id(holds)?, lacks: limits.optional_id(lacks)? })
                };
                needs.into_iter().map(checked).collect()
            },
        )
    }

    /// As [`Sandbox::map_lines`], for the lines that the provider needs to count tokens.
    pub fn count_lines(
        &mut self,
        source: &Source,
        state: &[u8],
        lines: &[u8],
    ) -> Result<Answer<Vec<u8>>, Fault> {
        let journal::Source { session, subagent, place, note, .. } = source.into();
        let counted = counting::Source { session, subagent, place, note };
        self.run(
            self.prepare(Capability::Counting, self.limits.time, Some(source))?,
            async |store, guest| {
                guest.counting()?.call_count_lines(store, &counted, state, lines, lend()).await
            },
            |state, limits| limits.state(state),
        )
    }

    pub fn scan(&mut self) -> Result<Answer<Vec<Stored>>, Fault> {
        self.run(
            self.prepare(Capability::History, self.limits.scan_time, None)?,
            async |store, guest| guest.history()?.call_scan(store, lend()).await,
            |all, limits| all.into_iter().map(|stored| stored.checked(limits)).collect(),
        )
    }

    pub fn describe(&mut self, key: &str) -> Result<Answer<Option<Summary>>, Fault> {
        self.run(
            self.prepare(Capability::History, self.limits.time, None)?,
            async |store, guest| guest.history()?.call_describe(store, lend(), key).await,
            |summary, limits| summary.map(|summary| summary.checked(limits)).transpose(),
        )
    }

    pub fn hear(&mut self, hook: &Hook, state: &[u8]) -> Result<Answer<Heard>, Fault> {
        self.run(
            self.prepare(Capability::Hooks, self.limits.time, None)?,
            async |store, guest| guest.hooks()?.call_hear(store, &hook.into(), state, lend()).await,
            hooks::Heard::checked,
        )
    }

    /// What the hook must print to give this answer, if the agent can take it there.
    pub fn encode(&mut self, hook: &Hook, answer: HookAnswer) -> Result<Answer<Option<String>>, Fault> {
        self.run(
            self.prepare(Capability::Hooks, self.limits.time, None)?,
            async |store, guest| guest.hooks()?.call_encode(store, &hook.into(), &answer.into()).await,
            |output, _| Ok(output),
        )
    }

    /// The last lines since the previous take: the provider's log and standard error, and denials.
    pub fn take_log(&mut self) -> Vec<String> {
        self.log.take()
    }

    fn prepare(
        &self,
        capability: Capability,
        time: Duration,
        source: Option<&Source>,
    ) -> Result<Call, Fault> {
        if !self.provider.exports().contains(&capability) {
            return Err(Fault::Unsupported(capability));
        }
        Ok(Call {
            files: self.files.clone(),
            limits: self.limits,
            log: self.log.clone(),
            deadline: Instant::now() + time,
            sink: Sink::new(self.limits, source),
            watches: Vec::new(),
            subject: Subject::default(),
            family: None,
        })
    }

    fn run<Raw, T>(
        &mut self,
        call: Call,
        function: impl AsyncFnOnce(&mut Store<Host>, &Guest) -> wasmtime::Result<Result<Raw, String>>,
        check: impl FnOnce(Raw, &Limits) -> Result<T, Fault>,
    ) -> Result<Answer<T>, Fault> {
        let deadline = call.deadline;
        // The instance comes back only from a call that returned, so one that trapped is never reused.
        let previous = self.instance.take();
        let outcome = self.provider.block_on(deadline, async {
            let mut instance = match previous {
                Some(mut instance) => {
                    instance.store.data_mut().call = call;
                    instance
                }
                None => Instance::new(&self.provider, call).await?,
            };
            instance.store.set_epoch_deadline(1);
            let reply = function(&mut instance.store, &instance.guest).await?;
            Ok((instance, reply))
        });
        let stderr = self.log.flush_stderr(outcome.is_err());
        let (mut instance, reply) = outcome.map_err(|error| self.fault(&error, &stderr))?;

        let host = instance.store.data_mut();
        let events = std::mem::take(&mut host.call.sink.events);
        let watches = std::mem::take(&mut host.call.watches);
        if host.memory.used <= self.limits.idle_memory {
            self.instance = Some(instance);
        }
        match reply {
            Ok(raw) => Ok(Answer { value: check(raw, &self.limits)?, events, watches }),
            // A query that the deadline cut short comes back as the provider's own error.
            Err(_) if Instant::now() >= deadline => Err(Fault::OutOfTime),
            Err(reason) => Err(Fault::Declined(one_line(&self.limits.label(reason)))),
        }
    }

    fn fault(&self, error: &wasmtime::Error, stderr: &str) -> Fault {
        if let Some(fault) = error.downcast_ref::<Fault>() {
            return fault.clone();
        }
        if let Some(ResourceTableError::Full) = error.downcast_ref() {
            return Fault::OverLimit(format!("more than {} handles", self.limits.handles));
        }
        let cause = one_line(&self.limits.label(error.root_cause().to_string()));
        // Wasmtime keeps the type of this error private.
        if cause.contains("fuel allocated for hostcalls") {
            return Fault::OverLimit(format!(
                "more than {} bytes emitted at once",
                self.limits.emitted_bytes
            ));
        }
        Fault::Trapped(if stderr.is_empty() { cause } else { format!("{stderr} ({cause})") })
    }
}

impl Provider {
    /// The timer stops a provider that waits, and the ticker one that computes. Both end with the call.
    fn block_on<T>(
        &self,
        deadline: Instant,
        work: impl Future<Output = wasmtime::Result<T>>,
    ) -> wasmtime::Result<T> {
        let _ticking = self.0.ticker.start()?;
        let executor = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        executor.block_on(async {
            tokio::time::timeout_at(deadline.into(), work).await.map_err(|_| Fault::OutOfTime)?
        })
    }
}

impl Instance {
    async fn new(Provider(linked): &Provider, call: Call) -> wasmtime::Result<Instance> {
        let emitted_bytes = call.limits.emitted_bytes;
        let mut store = Store::new(linked.pre.engine(), Host::new(call));
        store.limiter(|host| &mut host.memory);
        // Bounds what is copied out of the provider before any of our checks can see it.
        store.set_hostcall_fuel(emitted_bytes);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            let in_time = Instant::now() < store.data().call.deadline;
            if in_time { Ok(UpdateDeadline::Continue(1)) } else { Err(Fault::OutOfTime.into()) }
        });
        let instance = linked.pre.instantiate_async(&mut store).await?;
        let guest = Guest {
            binding: linked
                .binding
                .as_ref()
                .map(|indices| indices.load(&mut store, &instance))
                .transpose()?,
            journal: linked
                .journal
                .as_ref()
                .map(|indices| indices.load(&mut store, &instance))
                .transpose()?,
            counting: linked
                .counting
                .as_ref()
                .map(|indices| indices.load(&mut store, &instance))
                .transpose()?,
            history: linked
                .history
                .as_ref()
                .map(|indices| indices.load(&mut store, &instance))
                .transpose()?,
            hooks: linked.hooks.as_ref().map(|indices| indices.load(&mut store, &instance)).transpose()?,
        };
        Ok(Instance { store, guest })
    }
}

impl Guest {
    fn binding(&self) -> Result<&binding::Guest, Fault> {
        self.binding.as_ref().ok_or(Fault::Unsupported(Capability::Binding))
    }

    fn journal(&self) -> Result<&journal::Guest, Fault> {
        self.journal.as_ref().ok_or(Fault::Unsupported(Capability::Journal))
    }

    fn counting(&self) -> Result<&counting::Guest, Fault> {
        self.counting.as_ref().ok_or(Fault::Unsupported(Capability::Counting))
    }

    fn hooks(&self) -> Result<&hooks::Guest, Fault> {
        self.hooks.as_ref().ok_or(Fault::Unsupported(Capability::Hooks))
    }

    fn history(&self) -> Result<&history::Guest, Fault> {
        self.history.as_ref().ok_or(Fault::Unsupported(Capability::History))
    }
}

/// A handle for one call. It needs no number, because a call has one thing of each kind.
fn lend<T: 'static>() -> Resource<T> {
    Resource::new_borrow(0)
}
