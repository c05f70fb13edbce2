//! The blocks that say how an agent is started and typed into.

use crate::keys::Shape::{Boolean, Dictionary, Integer, Map, Text};
use crate::keys::{TEXTS, blocks};
use crate::launch::ID;
use crate::prompt::PLACEHOLDER as PROMPT;
use crate::tree::{Fields, Item};
use crate::{
    Access, Adapter, Agent, Carry, Commands, LaunchOption, Spawn, Start, Template, Trust, ValueList,
    is_agent_id,
};

/// Setting one of these would run other code than the program that `bin` shows.
const LOADER_VARIABLES: &[&str] = &[
    "PATH",
    "SHELL",
    "ENV",
    "IFS",
    "BASH_ENV",
    "NODE_OPTIONS",
    "PYTHONPATH",
    "PYTHONSTARTUP",
    "ELECTRON_RUN_AS_NODE",
];
const LOADER_PREFIXES: &[&str] = &["LD_", "DYLD_"];
/// What is scrubbed is scrubbed from every pane.
const ESSENTIAL_VARIABLES: &[&str] = &["PATH", "HOME", "SHELL", "TERM", "USER", "LANG", "HIVE_HOME"];

blocks! {
    SPAWN "spawn" Ignored {
        "args"? TEXTS, "Always passed first.";
        "label"? Text, "A pane's label. {n} is its id and {label} the agent's label.";
        "labelMode"? Text, "Appended when a mode is chosen, which is {mode}.";
        "titles"? TEXTS, "Templates of window titles. {task} names the pane and {any} is skipped.";
    }
    OPTION "option" Ignored {
        "id"! Text, "model and mode are the ones that --model and --mode set.";
        "label"! Text, "The name that people see.";
        "flag"? Text, "A choice is passed as this flag and its value. An option needs a flag, values or both.";
        "values"? Dictionary(&TEXTS), "Values, each with the arguments that replace the flag and the value.";
        "default"? Text, "Used when nothing is chosen.";
        "unattended"? Text, "Used when nothing is chosen and --unattended is given.";
        "aliases"? TEXTS, "Other flags that set it. Those of commands.carry.lifting count for the option that has an unattended value.";
        "changedBy"? TEXTS, "The slash commands and keys that change it inside a session: by default a slash and its id, and for mode also shift+tab. Unless detect.options shows the value or it is remembered, the agent then does not sleep, and for any but model and effort is not restored, forked or handed over.";
        "remembered"? Boolean, "A session that is resumed without its flag has the value of its last turn.";
        "list"? Map(&VALUE_LIST), "How to ask the program for the values. Without it, they are read from `--help`: quoted choices, possible values, and words in parentheses or between bars. They are suggestions, and are cached until the program's file changes.";
    }
    VALUE_LIST "valueList" Ignored {
        "args"! TEXTS, "One to eight plain words.";
        "skip"? Integer, "Rows to skip.";
        "format"? Text, "A value, from the columns {1}, {2} and so on.";
    }
    COMMANDS "commands" Ignored {
        "start"? Map(&START), "Gives a new session an id chosen by hive.";
        "resume"? Map(&TEMPLATE), "Continues the session {id}. With caps.resume cwd, it may leave the {id} out. Needs a provider.";
        "fork"? Map(&TEMPLATE), "Starts a new session from a copy of {id}.";
        "oneShot"? Map(&ONE_SHOT), "Answers {prompt} and exits. With an {id} for its session, a run is never mistaken for another of the same prompt.";
        "acp"? Map(&TEMPLATE), "Speaks the Agent Client Protocol on standard input and output.";
        "acpAdapter"? Map(&ADAPTER), "A package that speaks it for the agent. It takes the place of bin in acp.";
        "acpBin"? Text, "Another program on PATH that speaks it for the agent. It takes the place of bin in acp.";
        "acpUntried"? Boolean, "Nobody has run its ACP command with hive.";
        "carry"? Map(&CARRY), "Flags of a launch that come back on a resume or a fork, besides those of options.";
    }
    ADAPTER "acpAdapter" Refused {
        "npm"! Text, "The package's name.";
        "version"! Text, "Its exact version.";
        "bin"! Text, "The program in it.";
        "programVariable"? Text, "A variable that tells it where the agent's own program is.";
    }
    START "start" Ignored {
        "args"! TEXTS, "One of them is {id}.";
        "unless"? TEXTS, "Flags with which the user picks the session instead.";
    }
    TEMPLATE "template" Ignored {
        "args"! TEXTS, "{id} and {prompt} each fill one whole argument.";
        "env"? Dictionary(&Text), "Variables set for this command.";
    }
    ONE_SHOT "oneShot" Refused {
        "readOnly"? Map(&TEMPLATE), "Changes nothing.";
        "workspace"? Map(&TEMPLATE), "Writes only in the working folder.";
        "full"? Map(&TEMPLATE), "Is not restricted.";
    }
    CARRY "carry" Ignored {
        "switches"? TEXTS, "Flags that take no value.";
        "values"? TEXTS, "Flags that take one.";
        "lists"? TEXTS, "Flags that take every argument up to the next flag.";
        "optional"? TEXTS, "Flags that restrict nothing, so that a launch which cannot take them may leave them out.";
        "lifting"? TEXTS, "Flags that lift its permission prompts. Here and in lenient, flag=value stands for that value alone.";
        "lenient"? TEXTS, "Flags that take no permission away, though they may give one.";
    }
}

pub(super) fn program_name(item: Item<'_>) -> Option<String> {
    item.label_that("a program's name, never a path", |bin| {
        !bin.contains(['/', '\\']) && !bin.starts_with('-') && !matches!(bin, "." | "..")
    })
}

pub(super) fn spawn(item: Item<'_>) -> Option<Spawn> {
    let fields = item.fields(&SPAWN)?;
    Some(Spawn {
        args: fields.list("args", Item::any_text),
        label: fields.read("label", Item::label),
        label_mode: fields.read("labelMode", Item::shown),
        titles: fields.list("titles", Item::any_text),
    })
}

pub(super) fn options(item: Item<'_>) -> Option<Vec<LaunchOption>> {
    let mut ids = Vec::new();
    item.list(|item| {
        let option = option(item)?;
        item.require(!ids.contains(&option.id), || format!("two options have the id {:?}", option.id))?;
        ids.push(option.id.clone());
        Some(option)
    })
}

fn option(item: Item<'_>) -> Option<LaunchOption> {
    let fields = item.fields(&OPTION)?;
    item.require(fields.get("flag").or(fields.get("values")).is_some(), || {
        "an option needs `flag` or `values`".to_owned()
    });
    let is_id = |id: &str| is_agent_id(id) && id.starts_with(char::is_alphabetic);
    let value = |item: Item<'_>| Some((crate::printable(item.name), item.list(Item::any_text)?));
    let mut option = LaunchOption {
        label: fields.read("label", Item::label).unwrap_or_default(),
        flag: fields.read("flag", flag),
        aliases: fields.list("aliases", flag),
        values: fields.read("values", |item| item.entries(value)).unwrap_or_default(),
        default: fields.read("default", Item::shown).filter(|value| !value.is_empty()),
        unattended: fields.read("unattended", Item::shown).filter(|value| !value.is_empty()),
        list: fields.read("list", value_list),
        changed_by: fields.list("changedBy", |item| Some(item.label()?.to_lowercase())),
        is_remembered: fields.read("remembered", Item::boolean).unwrap_or(false),
        id: fields.read("id", |item| {
            item.label_that("a lower-case letter, then letters, digits and dashes", is_id)
        })?,
    };
    if fields.get("changedBy").is_none() {
        option.changed_by = LaunchOption::usual(&option.id).changed_by;
    }
    Some(option)
}

pub(super) fn check_shown_options(manifest: &Fields<'_>, agent: &Agent) {
    let Some((detect, rules)) = manifest.get("detect").zip(agent.rules.as_ref()) else { return };
    for (id, _) in rules.options.iter().filter(|(id, _)| agent.option(id).is_err()) {
        detect.warn(format!("`detect.options` names {id:?}, which is not among `options`"));
    }
}

fn flag(item: Item<'_>) -> Option<String> {
    item.label_that("a flag such as -m or --model", is_flag)
}

fn setting(item: Item<'_>) -> Option<String> {
    item.label_that("a flag, or one with its value such as --mode=auto", |it| is_flag(crate::flag_of(it)))
}

fn is_flag(flag: &str) -> bool {
    let name = flag.strip_prefix("--").or(flag.strip_prefix('-')).unwrap_or_default();
    name.starts_with(|first: char| first.is_ascii_alphanumeric()) && is_made_of(name, "_-")
}

fn is_made_of(text: &str, punctuation: &str) -> bool {
    text.chars().all(|character| character.is_ascii_alphanumeric() || punctuation.contains(character))
}

fn value_list(item: Item<'_>) -> Option<ValueList> {
    let fields = item.fields(&VALUE_LIST)?;
    let is_plain = |word: &str| word.len() <= 64 && is_made_of(word, "_.:/@=+-");
    let word = |item: Item<'_>| item.label_that("at most 64 letters, digits and _.:/@=+-", is_plain);
    Some(ValueList {
        skip: fields.read("skip", |item| item.integer(0..=1000)).unwrap_or(0),
        format: fields.read("format", Item::label).unwrap_or_else(|| "{1}".to_owned()),
        args: fields.read("args", |item| item.filled_list(8, word))?,
    })
}

pub(super) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && is_made_of(name, "_")
}

pub(crate) fn env(item: Item<'_>) -> Option<Vec<(String, String)>> {
    item.entries(|item| {
        let name = item.name;
        item.require(is_variable_name(name), || format!("{name:?} is not a variable's name"))?;
        let loads_code =
            LOADER_VARIABLES.contains(&name) || LOADER_PREFIXES.iter().any(|start| name.starts_with(start));
        item.require(!loads_code, || format!("a manifest cannot set {name}, which changes what code runs"))?;
        Some((name.to_owned(), item.any_text()?))
    })
}

pub(super) fn scrubbed_name(item: Item<'_>) -> Option<String> {
    let name = item.label_that("a variable's name, or a prefix and *", |name| {
        is_variable_name(name.strip_suffix('*').unwrap_or(name))
    })?;
    let covers = |essential: &&&str| {
        name.strip_suffix('*').map_or(name == **essential, |start| essential.starts_with(start))
    };
    match ESSENTIAL_VARIABLES.iter().find(covers) {
        Some(essential) => item.refuse(format!("`scrubEnv` would take {essential} from every pane")),
        None => Some(name),
    }
}

pub(super) fn account_name(item: Item<'_>) -> Option<String> {
    item.label_that("a variable's name, which may start or end with *", |name| {
        is_variable_name(name.strip_prefix('*').or(name.strip_suffix('*')).unwrap_or(name))
    })
}

pub(super) fn commands(item: Item<'_>, trust: Trust, resume: crate::Resume) -> Option<Commands> {
    let fields = item.fields(&COMMANDS)?;
    let reopening = |item: Item<'_>| {
        if trust == Trust::Plain {
            item.warn(format!("`{}` does nothing without a provider, which finds the session", item.name));
        }
        // An agent that goes on with its folder's latest session may take no id.
        let names_id = || {
            item.fields(&TEMPLATE)
                .is_some_and(|it| it.list("args", Item::any_text).iter().any(|arg| arg.contains(ID)))
        };
        let has_id = item.name != "resume" || resume != crate::Resume::Folder || names_id();
        template(item, has_id.then_some(ID)).filter(|_| trust == Trust::Trusted)
    };
    Some(Commands {
        start: fields.read("start", start),
        resume: fields.read("resume", reopening),
        fork: fields.read("fork", reopening),
        one_shot: fields.read("oneShot", one_shot).unwrap_or_default(),
        acp: fields.read("acp", |item| template(item, None)),
        acp_adapter: fields.read("acpAdapter", adapter),
        acp_bin: fields.read("acpBin", program_name),
        acp_untried: fields.read("acpUntried", Item::boolean).unwrap_or(false),
        carry: fields.read("carry", carry).unwrap_or_default(),
    })
}

fn adapter(item: Item<'_>) -> Option<Adapter> {
    let fields = item.fields(&ADAPTER)?;
    // npm would take anything else for a path, an address or a flag.
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let is_package = |name: &str| match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
        Some((scope, name)) => is_name(scope) && is_name(name),
        None => is_name(name),
    };
    let is_variable = |name: &str| is_variable_name(name) && !LOADER_VARIABLES.contains(&name);
    let package = fields.read("npm", |item| item.label_that("the name of an npm package", is_package));
    let version = fields.read("version", |item| {
        item.label_that("an exact version, such as 1.2.3", |text| semver::Version::parse(text).is_ok())
    });
    let bin = fields.read("bin", |item| item.label_that("the name of a program", is_name));
    let program_variable =
        fields.read("programVariable", |item| item.label_that("a variable's name", is_variable));
    Some(Adapter { package: package?, version: version?.parse().ok()?, bin: bin?, program_variable })
}

fn start(item: Item<'_>) -> Option<Start> {
    let fields = item.fields(&START)?;
    Some(Start {
        unless: fields.list("unless", Item::label),
        args: fields.read("args", |item| arguments(item, Some(ID)))?,
    })
}

fn one_shot(item: Item<'_>) -> Option<Vec<(Access, Template)>> {
    let fields = item.fields(&ONE_SHOT)?;
    let levels = [("readOnly", Access::ReadOnly), ("workspace", Access::Workspace), ("full", Access::Full)];
    let read = |(key, access)| Some((access, fields.read(key, |item| template(item, Some(PROMPT)))?));
    Some(levels.into_iter().filter_map(read).collect())
}

fn template(item: Item<'_>, placeholder: Option<&str>) -> Option<Template> {
    let fields = item.fields(&TEMPLATE)?;
    let env = fields.read("env", env).unwrap_or_default();
    Some(Template { args: fields.read("args", |item| arguments(item, placeholder))?, env })
}

fn arguments(item: Item<'_>, placeholder: Option<&str>) -> Option<Vec<String>> {
    let args = item.list(|item| {
        let arg = item.any_text()?;
        match [ID, PROMPT].into_iter().find(|known| arg.contains(known)) {
            // A one-shot run may be given the id of its session.
            Some(ID) if placeholder == Some(PROMPT) && arg == ID => Some(arg),
            Some(found) if Some(found) != placeholder => item.refuse(format!("this command has no {found}")),
            Some(found) if arg != found => item.refuse(format!("{found} must be a whole argument")),
            _ => Some(arg),
        }
    })?;
    if let Some(placeholder) = placeholder {
        item.require(args.iter().any(|arg| arg == placeholder), || {
            format!("`args` needs \"{placeholder}\"")
        })?;
    }
    Some(args)
}

fn carry(item: Item<'_>) -> Option<Carry> {
    let fields = item.fields(&CARRY)?;
    Some(Carry {
        switches: fields.list("switches", flag),
        values: fields.list("values", flag),
        lists: fields.list("lists", flag),
        optional: fields.list("optional", flag),
        lifting: fields.list("lifting", setting),
        lenient: fields.list("lenient", setting),
    })
}
