//! Reads the `integration` block.

use super::caps::stays_beneath;
use super::launch;
use crate::integration::object;
use crate::keys::Shape::{Boolean, Dictionary, List, Map, Text};
use crate::keys::{TEXTS, blocks, words};
use crate::tree::Item;
use crate::{
    Capability, ExtraArgs, HookEvent, HookInstall, HookLayout, HookTable, Integration, Provider, Trust,
};

const LAYOUTS: &[(&str, HookLayout)] = &[
    ("grouped", HookLayout::Grouped),
    ("grouped-ms", HookLayout::GroupedMillis),
    ("flat", HookLayout::Flat),
    ("bare", HookLayout::Bare),
    ("listed", HookLayout::Listed),
    ("named", HookLayout::Named),
];

blocks! {
    INTEGRATION "integration" Refused {
        "args"? TEXTS, "Added to each launch, after spawn.args. {hook} is the shell command that runs `hive hook`, to be followed by the event's name, and {hookEscaped} the same for double quotes in TOML. {folder} and {folderUrl} are the private folder of files and writes. These are also filled in env, writes and files that end in .json.";
        "extra"? Map(&EXTRA), "Arguments that give way to the user's own.";
        "env"? Dictionary(&Text), "Variables set at each launch. If the user has set one and both values are JSON objects, they are merged; otherwise the agent starts without hooks.";
        "files"? Dictionary(&Text), "Files beside the manifest, each with its SHA-256. They are copied into {folder}. One that differs fails the launch. A script runs `$HIVE_BIN_PATH hook EVENT --launched`, and in an installed copy that flag becomes `--installed=ID`.";
        "shells"? Boolean, "Also set the variables in shell panes, for an agent that is started by hand.";
        "writes"? Dictionary(&Text), "Paths in {folder}, each with the JSON object to write there. A value of {hooks} becomes the events' entries.";
        "unlessExists"? TEXTS, "Files that args or env would hide from the agent. If one exists, the launch gets no hooks.";
        "events"? List(&Map(&EVENT)), "The agent's events that run the hook. The host writes the command.";
        "layout"? words!(LAYOUTS), "The shape of an event's entry. grouped, the default, is `{matcher, hooks: [{type, command, timeout}]}`, and grouped-ms the same in milliseconds. flat is `{matcher, type, bash, timeoutSec}`, and bare `{matcher, command, timeout}`. Two keep all events in one list: listed is `{event, matcher, command, timeout}`, and named `{name, type, command, timeout}`.";
        "install"? Map(&INSTALL), "The file that `hive hooks install` edits.";
    }
    EXTRA "extraArgs" Refused {
        "args"! TEXTS, "Added after the other args, with the same placeholders.";
        "unless"! TEXTS, "A launch that has one of these flags gets none of them.";
    }
    EVENT "hookEvent" Refused {
        "name"! Text, "The agent's name for it: letters, digits, _ and dots.";
        "matcher"? Text, "The agent's own filter, such as a tool's name.";
        "held"? Boolean, "The hook may wait for a decision, so its timeout is an hour and not 10 seconds.";
    }
    INSTALL "hookInstall" Refused {
        "paths"! TEXTS, "$VARIABLE/file or ~/file. The first whose variable is set is the file.";
        "script"? Text, "One of files, to be copied there. Without it, the file is JSON, TOML or YAML, as its name says, and the events go under its hooks key.";
        "base"? Text, "The JSON object that a missing file starts from.";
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
    let files = fields.read("files", |item| item.entries(pinned_file)).unwrap_or_default();
    let table = HookTable {
        layout: fields.read("layout", |item| item.word(LAYOUTS)).unwrap_or_default(),
        events: fields.list("events", event),
    };
    Some(Integration {
        args: fields.list("args", Item::any_text),
        extra: fields.read("extra", extra).unwrap_or_default(),
        env: fields.read("env", launch::env).unwrap_or_default(),
        shells: fields.read("shells", Item::boolean).unwrap_or(false),
        writes: fields.read("writes", |item| item.entries(written_file)).unwrap_or_default(),
        unless_exists: fields
            .list("unlessExists", |item| item.label_that("an absolute path", |it| it.starts_with('/'))),
        install: fields.read("install", |item| install(item, &files, &table)),
        files,
        table,
    })
}

fn extra(item: Item<'_>) -> Option<ExtraArgs> {
    let fields = item.fields(&EXTRA)?;
    Some(ExtraArgs { args: fields.list("args", Item::any_text), unless: fields.list("unless", Item::label) })
}

fn event(item: Item<'_>) -> Option<HookEvent> {
    let fields = item.fields(&EVENT)?;
    // It becomes a word of a shell command.
    let is_name = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || "_.".contains(it));
    Some(HookEvent {
        matcher: fields.read("matcher", Item::label),
        held: fields.read("held", Item::boolean).unwrap_or(false),
        name: fields.read("name", |item| item.label_that("letters, digits, _ and dots", is_name))?,
    })
}

fn install(item: Item<'_>, files: &[(String, String)], table: &HookTable) -> Option<HookInstall> {
    let fields = item.fields(&INSTALL)?;
    let is_place = |path: &str| {
        path.split_once('/').is_some_and(|(head, rest)| {
            (head == "~" || head.strip_prefix('$').is_some_and(launch::is_variable_name))
                && stays_beneath(rest)
        })
    };
    let path = |item: Item<'_>| item.label_that("$VARIABLE/file or ~/file, without `..`", is_place);
    let is_pinned = |name: &str| files.iter().any(|(file, _)| file == name);
    item.require(fields.get("script").is_some() || !table.events.is_empty(), || {
        "`install` needs a `script`, or `events` beside it".to_owned()
    });
    Some(HookInstall {
        script: fields.read("script", |item| item.label_that("one of `files`", is_pinned)),
        base: fields.read("base", json_object).unwrap_or_else(|| "{}".to_owned()),
        paths: fields.read("paths", |item| item.filled_list(8, path))?,
    })
}

fn written_file(item: Item<'_>) -> Option<(String, String)> {
    let path = item.name;
    item.require(stays_beneath(path), || format!("{path:?} is not a path within the folder"))?;
    Some((path.to_owned(), json_object(item)?))
}

fn json_object(item: Item<'_>) -> Option<String> {
    let text = item.text()?;
    item.require(object(&text).is_some(), || format!("`{}` must be the text of a JSON object", item.name))?;
    Some(text)
}

fn pinned_file(item: Item<'_>) -> Option<(String, String)> {
    let name = item.name;
    let is_beside = !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\']);
    item.require(is_beside, || format!("{name:?} is not the name of a file beside the manifest"))?;
    let is_digest = |text: &str| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    Some((name.to_owned(), item.label_that("a SHA-256 of 64 hexadecimal digits", is_digest)?.to_lowercase()))
}
