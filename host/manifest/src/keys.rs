//! Every key of `agent.yaml`. The parser checks files against these tables, and the schema is made from them.

use Shape::{Boolean, Dictionary, Integer, List, Map, Text, Words};

use crate::parse::{caps, integration, rules};

pub(crate) struct Block {
    pub name: &'static str,
    pub unknown: Unknown,
    pub keys: &'static [Key],
}

/// What becomes of a key that a block does not have.
#[derive(PartialEq)]
pub(crate) enum Unknown {
    Ignored,
    Refused,
}

pub(crate) struct Key {
    pub name: &'static str,
    pub required: bool,
    pub shape: Shape,
    pub about: &'static str,
}

pub(crate) enum Shape {
    Text,
    Boolean,
    Integer,
    TextOrNumber,
    Anything,
    Words(fn() -> Vec<&'static str>),
    List(&'static Shape),
    /// A map whose keys are the author's own.
    Dictionary(&'static Shape),
    Map(&'static Block),
}

pub(crate) const TEXTS: Shape = List(&Text);

/// Declares blocks. `!` after a key makes it required.
macro_rules! blocks {
    ($($block:ident $name:literal $unknown:ident { $($key:literal $required:tt $shape:expr, $about:literal;)* })*) => {
        $(pub(crate) static $block: $crate::keys::Block = $crate::keys::Block {
            name: $name,
            unknown: $crate::keys::Unknown::$unknown,
            keys: &[$($crate::keys::Key { name: $key, required: blocks!($required), shape: $shape, about: $about }),*],
        };)*
    };
    (!) => { true };
    (?) => { false };
}
pub(crate) use blocks;

macro_rules! words {
    ($table:expr) => {
        Words(|| $table.iter().map(|(word, _)| *word).collect())
    };
}

blocks! {
    AGENT "agent" Ignored {
        "manifestVersion"! Integer, "1 or 2.";
        "id"! Text, "Lower-case letters, digits and dashes. Also the name of the folder.";
        "label"! Text, "The name that people see.";
        "bin"! Text, "The program's name on PATH, never a path.";
        "aliases"? TEXTS, "Other names for this agent.";
        "enabled"? Boolean, "Unless true, the agent is recognised but cannot be spawned.";
        "note"? Text, "Shown with the agent.";
        "caps"! Map(&CAPS), "What the agent can do.";
        "install"? Map(&INSTALL), "How to get the program. Shown, and never run.";
        "spawn"? Map(&SPAWN), "Fixed arguments, labels and titles.";
        "options"? List(&Map(&OPTION)), "What a user can choose at launch.";
        "detect"? Map(&DETECT), "How to read the status from the screen.";
        "input"? Map(&INPUT), "Where prompts are typed.";
        "icon"? Map(&ICON), "An icon, made of shapes.";
        "identity"? Map(&IDENTITY), "How to recognise the agent when someone starts it by hand.";
        "env"? Dictionary(&Text), "Variables set at launch.";
        "scrubEnv"? TEXTS, "Variables that mark its tool calls, which new panes must not inherit. A final * makes a prefix.";
        "accountEnv"? TEXTS, "Variables that choose its account or its endpoint. A * at either end stands for any text.";
        "confinement"? Map(&crate::confinement::CONFINEMENT), "What it needs under an access level. Needs trust.";
        "skills"? TEXTS, "Where it reads skills: $VARIABLE/folder or ~/folder. The first whose variable is set counts. Needs trust.";
        "provider"? Map(&PROVIDER), "The Wasm component that reads its sessions. Needs trust.";
        "integration"? Map(&integration::INTEGRATION), "Hooks that are passed for one launch. Needs trust.";
        "commands"? Map(&COMMANDS), "Argument templates.";
        "prompt"? Map(&crate::prompt::PROMPT), "How to type into the agent.";
        "dialog"? Map(&crate::dialog::DIALOG_KEYS), "How to answer the agent's dialogs.";
        "verified"? Text, "The release whose recordings the rules were checked against.";
        "chat"? Map(&crate::chat::CHAT), "What a chat over its terminal offers.";
        "example"? Boolean, "In hive's own sources: ships as an example, and is not built in.";
        "version"? Text, "Its version in a catalog, such as 1.2.0. Without it, publishing counts up from 0.1.0.";
        "requires"? Text, "The versions of hive that a catalog offers it to, such as >=0.2. A bare version is the lowest.";
        "autoAdd"? Boolean, "False if another program has the name of bin, so that finding it proves nothing.";
        "bundled"? Boolean, "In hive's own sources: is in the bundled catalog, and is not built in.";
        "minAppVersion"? Shape::Anything, "For Hivemind. hive ignores it.";
        "session"? Shape::Anything, "For Hivemind. It does nothing in hive.";
        "launch"? Shape::Anything, "For Hivemind. It does nothing in hive.";
        "hooks"? Shape::Anything, "For Hivemind. It does nothing in hive.";
        "assets"? Shape::Anything, "For Hivemind. It does nothing in hive.";
        "home"? Shape::Anything, "For Hivemind. It does nothing in hive.";
    }
    CAPS "caps" Ignored {
        "promptDelivery"! words!(caps::DELIVERIES), "Whether a first prompt is typed or passed as the last argument.";
        "turnSignal"! Boolean, "Replies can be collected. Needs a provider with the journal capability.";
        "resume"! words!(caps::RESUMES), "Anything but none needs a provider and commands.resume.";
        "supervise"! words!(caps::SUPERVISIONS), "Who answers permission prompts. broker needs a provider.";
        "blockedDetection"! Boolean, "The rules can tell when the agent waits for a person.";
    }
    INSTALL "install" Ignored {
        "url"! Text, "An https:// address.";
        "command"? Text, "One line of at most 300 characters.";
    }
    SPAWN "spawn" Ignored {
        "args"? TEXTS, "Always passed first.";
        "label"? Text, "A pane's label. {n} is its number and {label} the agent's label.";
        "labelMode"? Text, "Appended when a mode is chosen, which is {mode}.";
        "titles"? TEXTS, "Templates of window titles. {task} names the pane and {any} is skipped.";
    }
    OPTION "option" Ignored {
        "id"! Text, "model and mode are the ones that --model and --mode set.";
        "label"! Text, "The name that people see.";
        "flag"? Text, "A choice is passed as this flag and its value.";
        "values"? Dictionary(&TEXTS), "Values, each with the arguments that replace the flag and the value.";
        "default"? Text, "Used when nothing is chosen.";
        "unattended"? Text, "Used when nothing is chosen and --unattended is given.";
        "list"? Map(&VALUE_LIST), "How to ask the program for the values.";
    }
    VALUE_LIST "valueList" Ignored {
        "args"! TEXTS, "One to eight plain words.";
        "skip"? Integer, "Rows to skip.";
        "format"? Text, "A value, from the columns {1}, {2} and so on.";
    }
    IDENTITY "identity" Ignored {
        "distinct"? TEXTS, "Unmistakable names, trusted even in screen text.";
        "ambiguous"? TEXTS, "Ordinary words, trusted only as a program's name, in a command or in a title.";
        "versioned"? TEXTS, "Names whose binary also carries a version or a platform.";
        "packages"? TEXTS, "Packages that an interpreter runs, with their whole scope.";
        "overlapPriority"? Integer, "Between two agents with the same name, the higher wins.";
    }
    PROVIDER "provider" Refused {
        "component"! Text, "The name of a .wasm file beside the manifest.";
        "capabilities"! List(&words!(caps::capabilities())), "The interfaces that the component exports.";
        "grants"? Map(&GRANTS), "All that the component may read.";
    }
    GRANTS "grants" Refused {
        "roots"? List(&Map(&ROOT)), "Read-only folders.";
        "variables"? TEXTS, "Names of variables in the agent's environment.";
    }
    ROOT "root" Refused {
        "name"! Text, "What the provider calls this root.";
        "paths"! TEXTS, "$VARIABLE, $VARIABLE/folder or ~/folder. The first whose variable is set is the root.";
        "files"? TEXTS, "Patterns of readable files. * stays within a folder; ** does not.";
        "databases"? List(&Map(&DATABASE)), "SQLite files that can be queried.";
    }
    DATABASE "database" Refused {
        "file"! Text, "A pattern, as in files.";
        "tables"! TEXTS, "The tables that can be read.";
    }
    COMMANDS "commands" Ignored {
        "start"? Map(&START), "Gives a new session an id chosen by hive.";
        "resume"? Map(&TEMPLATE), "Continues the session {id}.";
        "fork"? Map(&TEMPLATE), "Starts a new session from a copy of {id}.";
        "oneShot"? Map(&ONE_SHOT), "Answers {prompt} and exits.";
        "acp"? Map(&TEMPLATE), "Speaks the Agent Client Protocol on standard input and output.";
        "acpAdapter"? Map(&ADAPTER), "A package that speaks it for the agent. It takes the place of bin in acp.";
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
    }

    DETECT "detect" Ignored {
        "default"! words!(rules::STATES), "The status when no rule matches.";
        "rules"! List(&Map(&RULE)), "The first that matches decides.";
        "live"? List(&Map(&RULE)), "Tried before rules. Other hosts ignore them, so hive's own tests are safe here.";
        "scope"? Map(&SCOPE), "The scope of rules that have none.";
    }
    RULE "rule" Ignored {
        "name"? Text, "What an explanation calls the rule.";
        "when"! Map(&EXPRESSION), "The test.";
        "then"! words!(rules::STATES), "The status.";
        "scope"? Map(&SCOPE), "The text that the test reads.";
        "priority"? Integer, "Its rank among the rules of detection files.";
        "dialog"? Map(&SCOPE), "Where the question and its choices are, if not in the rule's scope.";
    }
    SCOPE "scope" Ignored {
        "kind"! words!(rules::SCOPES), "The part of the screen.";
        "n"? Integer, "How many lines.";
        "from"? List(&Map(&EXPRESSION)), "For live: from the bottom, go up to a line that passes each in turn.";
        "until"? Map(&EXPRESSION), "For live: the region ends before the first later line that passes.";
    }
    EXPRESSION "expression" Refused {
        "all"? List(&Map(&EXPRESSION)), "Every one holds.";
        "any"? List(&Map(&EXPRESSION)), "At least one holds.";
        "not"? Map(&EXPRESSION), "It does not hold.";
        "contains"? Text, "The text appears, in any letter case.";
        "containsCS"? Text, "The text appears exactly.";
        "line"? List(&Map(&LINE_TEST)), "One line passes every test.";
        "helper"? words!(rules::HELPERS), "A ready-made test.";
        "seq"? List(&Map(&TERM)), "The terms match in order within one line.";
        "phrase"? Text, "The words appear, however they are wrapped, indented or boxed.";
        "within"? Map(&WITHIN), "A test of another part of the screen.";
        "at"? Words(|| vec!["start"]), "For seq: only from the first column.";
        "ci"? Boolean, "For seq: in any letter case.";
    }
    WITHIN "within" Refused {
        "scope"! Map(&SCOPE), "The text that the test reads.";
        "when"! Map(&EXPRESSION), "The test.";
    }
    LINE_TEST "lineTest" Refused {
        "contains"? Text, "The line holds the text, in any letter case.";
        "containsCS"? Text, "The line holds the text exactly.";
        "startsWith"? Text, "The line starts with the text, in any letter case.";
        "startsWithAny"? TEXTS, "It starts with one of these characters. The word braille stands for any braille cell.";
        "gerundAfterPrefix"? TEXTS, "One of these characters, then a word that ends in -ing.";
        "letterAfterPrefix"? TEXTS, "One of these characters, then a letter.";
        "numBeforeWord"? Text, "The number before this word satisfies op and value.";
        "anyOf"? List(&Map(&LINE_TEST)), "One of the tests passes.";
        "op"? words!(rules::COMPARISONS), "For numBeforeWord.";
        "value"? Integer, "For numBeforeWord.";
    }
    TERM "term" Refused {
        "lit"? Text, "This text.";
        "any"? TEXTS, "The first of these that fits.";
        "run"? Text, "A run of space, digit, word or the listed characters. A leading ! negates.";
        "upTo"? Text, "Everything through the next occurrence.";
        "notNext"? Text, "The next character, if any, is outside this set.";
        "end"? Boolean, "The line ends.";
        "min"? Integer, "For run. 1 by default.";
        "max"? Integer, "For run.";
    }
    INPUT "input" Ignored {
        "scope"! Map(&SCOPE), "The lines of the input box.";
        "skipFirst"? Integer, "How many of the scope's first lines are the box's frame.";
        "skipLast"? Integer, "How many of its last lines are.";
        "when"? Map(&EXPRESSION), "The box is absent unless this holds on the whole screen.";
        "prompt"? TEXTS, "Texts that may open the box and are not part of a draft.";
        "placeholders"? TEXTS, "The starts of texts that are not drafts.";
        "ignore"? TEXTS, "Characters drawn in the box as decoration.";
        "cursor"? Boolean, "The box is absent unless the cursor shows in it.";
    }

    ICON "icon" Ignored {
        "viewBox"! Text, "As in SVG.";
        "attrs"? Map(&ICON_ATTRIBUTES), "Attributes of the whole icon.";
        "shapes"! List(&Map(&SHAPE)), "Drawn in order.";
    }
    SHAPE "shape" Refused {
        "path"? Map(&SHAPE_ATTRIBUTES), "An SVG path.";
        "rect"? Map(&SHAPE_ATTRIBUTES), "A rectangle.";
        "circle"? Map(&SHAPE_ATTRIBUTES), "A circle.";
        "ellipse"? Map(&SHAPE_ATTRIBUTES), "An ellipse.";
    }
}

macro_rules! svg_attributes {
    ($block:ident $name:literal: $($key:literal)*) => {
        blocks! { $block $name Refused { $($key? Shape::TextOrNumber, "As in SVG.";)* } }
    };
}

svg_attributes! { ICON_ATTRIBUTES "iconAttributes":
    "fill" "stroke" "opacity" "fill-rule" "clip-rule" "stroke-width" "stroke-linecap" "stroke-linejoin"
    "fillRule" "clipRule" "strokeWidth" "strokeLinecap" "strokeLinejoin"
}

svg_attributes! { SHAPE_ATTRIBUTES "shapeAttributes":
    "d" "x" "y" "width" "height" "rx" "ry" "cx" "cy" "r" "fill" "stroke" "stroke-width" "stroke-linecap"
    "stroke-linejoin" "fill-rule" "clip-rule" "opacity" "transform"
}
