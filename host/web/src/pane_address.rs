//! To the page, pane 3 of the saved host `build` is `3@build`. So whatever it does with a pane, it can do anywhere.

use hive_protocol::PaneId;
use hive_protocol::access::PANE_KEYS;
use serde_json::{Map, Value};

pub fn of(pane: PaneId, host: Option<&str>) -> String {
    host.map_or(pane.to_string(), |host| format!("{pane}@{host}"))
}

/// The pane as its own daemon knows it, and its host.
pub fn split(address: &str) -> (&str, Option<&str>) {
    match address.split_once('@').filter(|(pane, _)| PaneId::parse(pane).is_some()) {
        Some((pane, host)) => (pane, Some(host)),
        None => (address, None),
    }
}

/// Takes the host out of the pane that a call names.
pub fn take_host(params: &mut Map<String, Value>) -> Option<String> {
    params.iter_mut().filter(|(key, _)| PANE_KEYS.contains(&key.as_str())).find_map(|(_, value)| {
        let (pane, host) = split(value.as_str()?);
        let host = host?.to_owned();
        *value = pane.into();
        Some(host)
    })
}

pub fn is_named_in(data: &Value) -> bool {
    PANE_KEYS.iter().any(|key| data[key].is_string())
}

/// Adds the host to the pane that a result or an event is about.
pub fn qualify(data: &mut Value, host: Option<&str>) {
    for key in PANE_KEYS {
        if let Some(pane) = data[key].as_str().and_then(PaneId::parse) {
            data[key] = of(pane, host).into();
        }
    }
}
