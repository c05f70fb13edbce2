//! The generated bindings compare an export's type only with an instance at hand. This does it at load.

use wasmtime::Result;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{ComponentNamedList, InstancePre, Lift, Lower, Resource};
use wasmtime::error::Context;

use crate::host::Host;
use crate::wit::journal::{Progress, Source};
use crate::wit::{binding, broker, counting, events, history, hooks};
use crate::{Capability, INTERFACE_VERSION};

type Agent = Resource<broker::Agent>;
type Files = Resource<broker::Files>;
type Sink = Resource<events::Sink>;
type Bytes = Vec<u8>;

pub(crate) fn check(pre: &InstancePre<Host>, capability: Capability) -> Result<()> {
    let interface = Interface { pre, name: capability.as_str() };
    match capability {
        Capability::Binding => interface.has::<(Agent, Files, Sink), binding::Bond>("bind"),
        Capability::Journal => {
            interface.has::<(Files, String, Option<String>), Vec<Source>>("sources")?;
            interface.has::<(Source, Bytes, Bytes, Sink), Bytes>("map-lines")?;
            interface.has::<(Source, Bytes, Files, Sink), Progress>("map-database")
        }
        Capability::Counting => {
            interface.has::<(), Vec<counting::Need>>("needs")?;
            interface.has::<(counting::Source, Bytes, Bytes, Sink), Bytes>("count-lines")
        }
        Capability::History => {
            interface.has::<(Files,), Vec<history::Stored>>("scan")?;
            interface.has::<(Files, String), Option<history::Summary>>("describe")
        }
        Capability::Hooks => {
            interface.has::<(hooks::Hook, Bytes, Sink), hooks::Heard>("hear")?;
            interface.has::<(hooks::Hook, hooks::Answer), Option<String>>("encode")
        }
    }
}

struct Interface<'a> {
    pre: &'a InstancePre<Host>,
    name: &'a str,
}

impl Interface<'_> {
    fn has<Parameters: ComponentNamedList + Lower, Value: Lift>(&self, function: &str) -> Result<()> {
        let (component, name) = (self.pre.component(), self.name);
        let index = component.get_export_index(None, format!("hive:agent/{name}@{INTERFACE_VERSION}"));
        let export = index.and_then(|index| component.get_export(Some(&index), function));
        let Some((ComponentItem::ComponentFunc(signature), _)) = export else {
            wasmtime::bail!("{name} has no function `{function}`");
        };
        signature
            .typecheck::<Parameters, (Result<Value, String>,)>(&self.pre.instance_type())
            .with_context(|| format!("`{function}` of {name} has the wrong signature"))
    }
}
