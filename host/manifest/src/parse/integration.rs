//! Reads the `integration` block.

use super::{Trust, launch};
use crate::keys::Shape::{Boolean, Dictionary, Text};
use crate::keys::{TEXTS, blocks};
use crate::tree::Item;
use crate::{Capability, Integration, Provider};

blocks! {
    INTEGRATION "integration" Refused {
        "args"? TEXTS, "Added to each launch. They may hold {hook}, {hookEscaped}, {folder} and {folderUrl}.";
        "env"? Dictionary(&Text), "Variables set at each launch, with the same placeholders. A user's JSON is added to.";
        "files"? Dictionary(&Text), "Files beside the manifest, each with its SHA-256. They are copied into {folder}.";
        "shells"? Boolean, "Also set the variables in shell panes, for an agent that is started by hand.";
    }
}

pub(super) fn integration(item: Item<'_>, trust: Trust, provider: Option<&Provider>) -> Option<Integration> {
    item.require(trust == Trust::Trusted, || {
        "`integration` runs code, which a plain manifest cannot do; install the folder with --trust"
            .to_owned()
    })?;
    item.require(provider.is_some_and(|provider| provider.capabilities.contains(&Capability::Hooks)), || {
        "`integration` needs a provider with the hooks capability".to_owned()
    });
    let fields = item.fields(&INTEGRATION)?;
    Some(Integration {
        args: fields.list("args", Item::any_text),
        env: fields.read("env", launch::env).unwrap_or_default(),
        files: fields.read("files", |item| item.entries(pinned_file)).unwrap_or_default(),
        shells: fields.read("shells", Item::boolean).unwrap_or(false),
    })
}

fn pinned_file(item: Item<'_>) -> Option<(String, String)> {
    let name = item.name;
    let is_beside = !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\']);
    item.require(is_beside, || format!("{name:?} is not the name of a file beside the manifest"))?;
    let is_digest = |text: &str| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    Some((name.to_owned(), item.label_that("a SHA-256 of 64 hexadecimal digits", is_digest)?.to_lowercase()))
}
