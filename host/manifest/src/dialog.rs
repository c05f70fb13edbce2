//! The `dialog` block: how an agent's dialogs are answered, and what its requests are about.

use crate::keys::Shape::{Boolean, Dictionary, List, Map, Text};
use crate::keys::{TEXTS, blocks, words};
use crate::tree::Item;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DialogKeys {
    /// How the labels start of choices that grant once, where their words do not tell.
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    /// How the text starts of a dialog that follows a refusal and asks for a note, which Enter leaves empty.
    pub after_deny: Option<String>,
    /// Phrases of menus that the agent opens by itself when a turn fails.
    pub dismiss: Vec<String>,
    /// It asks for permission only where its user has set it up to.
    pub opt_in: bool,
    /// How labels start, each with the keys that pick such a choice.
    pub picks: Vec<(String, Vec<String>)>,
    /// A choice's number picks it at once.
    pub digits: bool,
    /// Moves along choices that show no pointer.
    pub next: String,
    /// How the labels start of choices that take the user's own words.
    pub words: Vec<String>,
    pub before_words: Vec<String>,
    /// Tools for which a supervisor's `allow` also stands for later requests.
    pub lasting: Vec<String>,
    pub tools: Vec<DialogTool>,
    pub script: Option<DialogScript>,
    pub patch: Option<DialogPatch>,
    pub user_rules: Option<UserRules>,
    /// What a dialog says when the user has arranged to be asked.
    pub insists: Vec<String>,
    /// The names of files that the agent obeys, beside those that start with a dot.
    pub guarded: Vec<String>,
}

/// One tool, under every name that hooks, journals, ACP and the user's rules give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DialogTool {
    pub names: Vec<String>,
    pub does: Purpose,
    /// Fields of the input that change what a command does.
    pub depends_on: Vec<String>,
    /// Over ACP, a call without an input has its command as its title.
    pub titled: bool,
    /// The input does not say where relative paths start. The dialog gives each file after this label.
    pub destination: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Run,
    Read,
    Write,
}

/// A tool whose input is a script that calls other tools.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DialogScript {
    pub tool: String,
    /// What precedes `NAME(ARGUMENTS)`.
    pub calls: String,
}

/// A text in a tool's input that changes several files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DialogPatch {
    /// The fields that may hold one, beside the input itself.
    pub fields: Vec<String>,
    pub start: String,
    pub end: String,
    /// How the lines start that name a file.
    pub headings: Vec<String>,
}

/// Where and how the user tells the agent itself what to ask about and what to refuse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserRules {
    pub form: RuleForm,
    pub from: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleForm {
    /// JSON: `"permissions": {"ask": ["Tool(pattern)"]}`.
    Lists,
    /// JSON: `"tool": {"pattern": "ask"}`.
    Table,
    /// TOML: `[[rule]]` with `toolName`, `commandPrefix` and `decision`.
    Policy,
    /// Starlark: `prefix_rule(pattern = […], decision = "prompt")`.
    Prefixes,
}

const PURPOSES: &[(&str, Purpose)] =
    &[("run", Purpose::Run), ("read", Purpose::Read), ("write", Purpose::Write)];
const FORMS: &[(&str, RuleForm)] = &[
    ("lists", RuleForm::Lists),
    ("table", RuleForm::Table),
    ("policy", RuleForm::Policy),
    ("prefixes", RuleForm::Prefixes),
];

blocks! {
    DIALOG_KEYS "dialog" Ignored {
        "allow"? TEXTS, "How the labels start of choices that grant once, where hive cannot tell by their words.";
        "deny"? TEXTS, "The keys that refuse a permission. Escape by default.";
        "afterDeny"? Text, "How the text starts of a dialog that follows a refusal and asks for a note. Enter leaves it empty.";
        "dismiss"? TEXTS, "Phrases of menus that the agent opens by itself when a turn fails. Escape closes one before a prompt is typed.";
        "optIn"? Boolean, "It asks for permission only where its user has set it up to. So a handoff to it is confined.";
        "picks"? Dictionary(&TEXTS), "How labels start, each with the keys that pick such a choice.";
        "digits"? Boolean, "A choice's number picks it at once. For lists that show no pointer.";
        "next"? Text, "The key that moves to the next choice. Down by default.";
        "words"? TEXTS, "How the labels start of choices that take the user's own words.";
        "beforeWords"? TEXTS, "Pressed on such a choice before the words are typed.";
        "lasting"? TEXTS, "Tools for which a supervisor's allow counts as always.";
        "tools"? List(&Map(&DIALOG_TOOL)), "The tools that run commands, or read or write files. For any other, always covers only the same input.";
        "script"? Map(&DIALOG_SCRIPT), "A tool whose input is a script that calls other tools.";
        "patch"? Map(&DIALOG_PATCH), "How a patch in a tool's input names its files.";
        "userRules"? Map(&USER_RULES), "The user's own ask and deny rules, which a standing answer never beats.";
        "insists"? TEXTS, "What a dialog says when the user has arranged to be asked.";
        "guarded"? TEXTS, "Names of files that the agent obeys, which always never covers. Dot-files need no entry.";
    }
    DIALOG_TOOL "dialogTool" Ignored {
        "names"! TEXTS, "Its names in hooks, in journals, over ACP and in the user's rules.";
        "does"! words!(PURPOSES), "What it is for. A command is the input itself, or its `command` or `cmd`. Files are in the fields whose names end in path, or in a patch.";
        "dependsOn"? TEXTS, "Fields of its input that change what a command does, such as its folder. A standing answer needs them equal.";
        "titled"? Boolean, "Over ACP, a call without an input has its command as its title.";
        "destination"? Text, "The label before each file in its dialog, if its input does not say where relative paths start.";
    }
    DIALOG_SCRIPT "dialogScript" Ignored {
        "tool"! Text, "The tool's name.";
        "calls"! Text, "What precedes NAME(ARGUMENTS) in the script.";
    }
    DIALOG_PATCH "dialogPatch" Ignored {
        "fields"? TEXTS, "The fields of an input that may hold one, beside the input itself.";
        "start"! Text, "Its first line.";
        "end"! Text, "Its last line.";
        "headings"! TEXTS, "How the lines start that name a file.";
    }
    USER_RULES "userRules" Ignored {
        "form"! words!(FORMS), "lists is `{\"permissions\": {\"ask\": [\"Tool(pattern)\"]}}`, and likewise deny. table is `{\"tool\": {\"pattern\": \"ask\"}}`, at any depth. policy is a TOML `[[rule]]` with `toolName`, `commandPrefix` and `decision`. prefixes is `prefix_rule(pattern = [\"git\", \"push\"], decision = \"prompt\")`.";
        "from"! TEXTS, "Files and folders, or a --flag or $VARIABLE that holds a path or the text itself. A relative one is looked for in the pane's folder and in those above it.";
    }
}

impl Default for DialogKeys {
    fn default() -> DialogKeys {
        DialogKeys {
            allow: Vec::new(),
            deny: vec!["escape".to_owned()],
            after_deny: None,
            dismiss: Vec::new(),
            opt_in: false,
            picks: Vec::new(),
            digits: false,
            next: "down".to_owned(),
            words: Vec::new(),
            before_words: Vec::new(),
            lasting: Vec::new(),
            tools: Vec::new(),
            script: None,
            patch: None,
            user_rules: None,
            insists: Vec::new(),
            guarded: Vec::new(),
        }
    }
}

impl DialogKeys {
    pub(crate) fn parse(item: Item<'_>) -> Option<DialogKeys> {
        let fields = item.fields(&DIALOG_KEYS)?;
        let listed = |name| fields.read(name, labels);
        let pick = |item: Item<'_>| Some((item.name.to_owned(), labels(item)?));
        let usual = DialogKeys::default();
        Some(DialogKeys {
            allow: listed("allow").unwrap_or_default(),
            deny: listed("deny").unwrap_or(usual.deny),
            after_deny: fields.read("afterDeny", Item::label),
            dismiss: listed("dismiss").unwrap_or_default(),
            opt_in: fields.read("optIn", Item::boolean).unwrap_or_default(),
            picks: fields.read("picks", |item| item.entries(pick)).unwrap_or_default(),
            digits: fields.read("digits", Item::boolean).unwrap_or_default(),
            next: fields.read("next", Item::label).unwrap_or(usual.next),
            words: listed("words").unwrap_or_default(),
            before_words: listed("beforeWords").unwrap_or_default(),
            lasting: listed("lasting").unwrap_or_default(),
            tools: fields.list("tools", DialogTool::parse),
            script: fields.read("script", DialogScript::parse),
            patch: fields.read("patch", DialogPatch::parse),
            user_rules: fields.read("userRules", UserRules::parse),
            insists: listed("insists").unwrap_or_default(),
            guarded: listed("guarded").unwrap_or_default(),
        })
    }

    pub fn takes_words(&self, label: &str) -> bool {
        self.words.iter().any(|start| label.starts_with(start))
    }

    pub fn tool(&self, name: &str) -> Option<&DialogTool> {
        self.tools.iter().find(|tool| tool.is_named(name))
    }

    pub fn is_same_tool(&self, one: &str, other: &str) -> bool {
        one.eq_ignore_ascii_case(other) || self.tool(one).is_some_and(|tool| tool.is_named(other))
    }
}

impl DialogTool {
    fn parse(item: Item<'_>) -> Option<DialogTool> {
        let fields = item.fields(&DIALOG_TOOL)?;
        Some(DialogTool {
            names: fields.read("names", labels)?,
            does: fields.read("does", |item| item.word(PURPOSES))?,
            depends_on: fields.read("dependsOn", labels).unwrap_or_default(),
            titled: fields.read("titled", Item::boolean).unwrap_or_default(),
            destination: fields.read("destination", Item::label),
        })
    }

    fn is_named(&self, name: &str) -> bool {
        self.names.iter().any(|known| known.eq_ignore_ascii_case(name))
    }
}

impl DialogScript {
    fn parse(item: Item<'_>) -> Option<DialogScript> {
        let fields = item.fields(&DIALOG_SCRIPT)?;
        Some(DialogScript {
            tool: fields.read("tool", Item::label)?,
            calls: fields.read("calls", Item::label)?,
        })
    }
}

impl DialogPatch {
    fn parse(item: Item<'_>) -> Option<DialogPatch> {
        let fields = item.fields(&DIALOG_PATCH)?;
        Some(DialogPatch {
            fields: fields.read("fields", labels).unwrap_or_default(),
            start: fields.read("start", Item::label)?,
            end: fields.read("end", Item::label)?,
            headings: fields.read("headings", labels)?,
        })
    }
}

impl UserRules {
    fn parse(item: Item<'_>) -> Option<UserRules> {
        let fields = item.fields(&USER_RULES)?;
        Some(UserRules {
            form: fields.read("form", |item| item.word(FORMS))?,
            from: fields.read("from", labels)?,
        })
    }
}

fn labels(item: Item<'_>) -> Option<Vec<String>> {
    item.filled_list(32, Item::label)
}
