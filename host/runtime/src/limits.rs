//! All that bounds a provider, besides its grants.

use std::time::Duration;

use hive_core::plain;
use wasmtime::ResourceLimiter;

use crate::Fault;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Wall-clock time of a call, with instantiation, sleeps and queries.
    pub time: Duration,
    /// The same for `scan`, which visits every stored session.
    pub scan_time: Duration,
    /// Bytes over all memories and tables.
    pub memory: usize,
    /// Wasm memory never shrinks, so an instance that has grown past this is dropped after its call.
    pub idle_memory: usize,
    /// Events of one call.
    pub events: usize,
    /// Bytes of text that one call may hand over, as events or as its result.
    pub emitted_bytes: usize,
    /// Watches of one call.
    pub watches: usize,
    /// Sources of one session.
    pub sources: usize,
    /// WASI handles open at once. The broker's are lent, and end with their call.
    pub handles: usize,
    /// Bytes of a source's state.
    pub state: usize,
    /// Characters of an id. A longer one is refused, because cutting could make two ids equal.
    pub id: usize,
    /// Bytes of a title, reason or other label, which is cut, and of a path or key, which is refused.
    pub label: usize,
    /// Bytes of a message or of a tool's input or output, which is cut.
    pub text: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            time: Duration::from_secs(5),
            scan_time: Duration::from_secs(30),
            memory: 256 * MIB,
            idle_memory: 16 * MIB,
            events: 100_000,
            emitted_bytes: 32 * MIB,
            watches: 64,
            sources: 4096,
            handles: 256,
            state: MIB,
            id: 256,
            label: 4 * KIB,
            text: MIB,
        }
    }
}

impl Limits {
    /// Limit on providers: bytes of stack. More is a fault.
    ///
    /// It is set for the engine, so no sandbox can have another.
    pub const STACK: usize = 512 * KIB;

    pub(crate) fn id(&self, id: String) -> Result<String, Fault> {
        if id.len() > self.id && id.chars().nth(self.id).is_some() {
            return Err(Fault::OverLimit(format!("an id of more than {} characters", self.id)));
        }
        Ok(id)
    }

    pub(crate) fn optional_id(&self, id: Option<String>) -> Result<Option<String>, Fault> {
        id.map(|id| self.id(id)).transpose()
    }

    pub(crate) fn path(&self, path: String) -> Result<String, Fault> {
        at_most(path.len(), self.label, "bytes in a path or key").map(|()| path)
    }

    pub(crate) fn state(&self, state: Vec<u8>) -> Result<Vec<u8>, Fault> {
        at_most(state.len(), self.state, "bytes of state").map(|()| state)
    }

    pub(crate) fn label(&self, label: String) -> String {
        cut(label, self.label)
    }

    pub(crate) fn text(&self, text: String) -> String {
        cut(text, self.text)
    }

    /// JSON that is cut is JSON no more, so its start becomes a JSON string.
    pub(crate) fn json(&self, json: String) -> String {
        if json.len() <= self.text { json } else { serde_json::Value::String(self.text(json)).to_string() }
    }
}

pub(crate) fn at_most(count: usize, limit: usize, what: &str) -> Result<(), Fault> {
    if count > limit { Err(Fault::OverLimit(format!("more than {limit} {what}"))) } else { Ok(()) }
}

/// As [`plain::cut`], without a copy of what fits.
pub(crate) fn cut(text: String, bytes: usize) -> String {
    if text.len() <= bytes { text } else { plain::cut(&text, bytes) }
}

/// One budget for all of an instance's memories and tables.
pub(crate) struct MemoryBudget {
    pub used: usize,
    pub limit: usize,
}

impl MemoryBudget {
    /// Each core instance, memory and table costs the host something that `used` does not count.
    const PARTS: usize = 32;

    fn grow(
        &mut self,
        from: usize,
        to: usize,
        maximum: Option<usize>,
        unit: usize,
    ) -> wasmtime::Result<bool> {
        if maximum.is_some_and(|maximum| to > maximum) {
            return Ok(false);
        }
        self.used = self.used.saturating_add(to.saturating_sub(from).saturating_mul(unit));
        if self.used > self.limit { Err(Fault::OutOfMemory.into()) } else { Ok(true) }
    }
}

impl ResourceLimiter for MemoryBudget {
    fn memory_growing(&mut self, from: usize, to: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(from, to, maximum, 1)
    }

    fn table_growing(&mut self, from: usize, to: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(from, to, maximum, size_of::<usize>())
    }

    fn instances(&self) -> usize {
        Self::PARTS
    }

    fn tables(&self) -> usize {
        Self::PARTS
    }

    fn memories(&self) -> usize {
        Self::PARTS
    }
}
