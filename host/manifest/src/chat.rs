//! What a chat over an agent's terminal must know of it: the `chat` block.

use crate::Trust;
use crate::keys::Shape::{Dictionary, Map, Text, Words};
use crate::keys::{TEXTS, blocks};
use crate::tree::Item;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chat {
    /// Names without the slash, each with its description.
    pub commands: Vec<(String, String)>,
    /// Commands that open a screen of the agent's own.
    pub screens: Vec<(String, String)>,
    pub home: Vec<String>,
    pub command_folders: Vec<String>,
    pub command_extensions: Vec<String>,
    pub nesting: Option<String>,
    pub skill_folders: Vec<String>,
    /// Holds `{name}`.
    pub run_skill: Option<String>,
    /// Ids, each with its name.
    pub models: Vec<(String, String)>,
    /// Holds `{model}`.
    pub switch_model: Option<String>,
    pub model_menu: Option<ModelMenu>,
    pub rewind_command: Option<String>,
    pub rewind_keys: Vec<String>,
    pub pictures: Pictures,
    /// How the messages start that the agent adds in the user's name.
    pub injected: Vec<String>,
}

/// A numbered list in which a model is chosen for the session alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelMenu {
    pub command: String,
    pub cursor: String,
    pub key: String,
    pub confirm: Option<String>,
}

/// How a picture's path gets into a prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pictures {
    /// As text, for the model to open with a tool.
    #[default]
    Path,
    /// After an `@`.
    Mention,
    /// After an `@`, by an agent that knows no way to write a space.
    WordMention,
    /// After an `@`, in quotes.
    QuotedMention,
    /// As a paste of its own.
    Paste,
}

const PICTURES: &[(&str, Pictures)] = &[
    ("path", Pictures::Path),
    ("mention", Pictures::Mention),
    ("wordMention", Pictures::WordMention),
    ("quotedMention", Pictures::QuotedMention),
    ("paste", Pictures::Paste),
];
const PICTURE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];

blocks! {
    CHAT "chat" Ignored {
        "commands"? Dictionary(&Text), "The agent's slash commands, without the slash, each with a description.";
        "screens"? Dictionary(&Text), "Likewise those that open a screen of its own when given no argument.";
        "home"? TEXTS, "What {home} stands for: the first of these whose variable is set.";
        "commandFolders"? TEXTS, "Folders of command files, from {home}, ~, $VARIABLE or the working folder. Needs trust.";
        "commandExtensions"? TEXTS, "The extensions of command files. md by default.";
        "nesting"? Text, "Joins a subfolder's name to its commands' names. Without it, subfolders are not read.";
        "skillFolders"? TEXTS, "Folders that hold NAME/SKILL.md, written as commandFolders are. Needs trust.";
        "runSkill"? Text, "What is typed to use the skill {name}. /{name} by default.";
        "models"? Dictionary(&Text), "Ids of models, each with its name. The model option's list is added to them.";
        "switchModel"? Text, "The command that switches to {model}. Without it or a menu, no model is offered.";
        "modelMenu"? Map(&MODEL_MENU), "Used in its place, where the command would change the default of all sessions.";
        "rewindCommand"? Text, "Opens the agent's screen for going back to an earlier message.";
        "rewindKeys"? TEXTS, "The keys that open that screen, if no command does.";
        "pictures"? Words(|| PICTURES.iter().map(|(word, _)| *word).collect()), "How a picture's path is typed: path as text, the default; mention as `@path`; wordMention the same, refusing a space; quotedMention as `@\"path\"`; paste as a paste of its own.";
        "injected"? TEXTS, "How messages start that the agent adds in the user's name. An ACP tab leaves them out.";
    }
    MODEL_MENU "modelMenu" Ignored {
        "command"! Text, "Opens a numbered list whose rows start with the names of the models.";
        "cursor"! Text, "What stands before the chosen row.";
        "key"! Text, "Takes that row for this session alone.";
        "confirm"? Text, "How the row starts that Enter must take, if a second list follows.";
    }
}

fn model_menu(item: Item<'_>) -> Option<ModelMenu> {
    let fields = item.fields(&MODEL_MENU)?;
    Some(ModelMenu {
        command: fields.read("command", Item::label)?,
        cursor: fields.read("cursor", Item::label)?,
        key: fields.read("key", Item::label)?,
        confirm: fields.read("confirm", Item::label),
    })
}

pub(crate) fn chat(item: Item<'_>, trust: Trust) -> Option<Chat> {
    let fields = item.fields(&CHAT)?;
    let named = |key| fields.read(key, |item| item.entries(word_with_label)).unwrap_or_default();
    let holding = |key, placeholder: &str| {
        let rule = format!("a text that holds {placeholder}");
        // Not trimmed, since a last space may matter.
        fields.read(key, |item| {
            item.label_that(&rule, |text| text.contains(placeholder)).and_then(|_| item.shown())
        })
    };
    let folder = |item: Item<'_>| {
        if trust == Trust::Plain {
            item.warn("a plain manifest has no folder read; install it with --trust");
        }
        item.label()
    };
    let folders =
        |key| Some(fields.list(key, folder)).filter(|_| trust == Trust::Trusted).unwrap_or_default();
    let extensions = fields.read("commandExtensions", |item| item.filled_list(8, Item::label));
    Some(Chat {
        commands: named("commands"),
        screens: named("screens"),
        home: fields.list("home", Item::label),
        command_folders: folders("commandFolders"),
        command_extensions: extensions.unwrap_or_else(|| vec!["md".to_owned()]),
        nesting: fields.read("nesting", Item::label),
        skill_folders: folders("skillFolders"),
        run_skill: holding("runSkill", "{name}"),
        models: named("models"),
        switch_model: holding("switchModel", "{model}"),
        model_menu: fields.read("modelMenu", model_menu),
        rewind_command: fields.read("rewindCommand", Item::label),
        rewind_keys: fields.read("rewindKeys", |item| item.filled_list(8, Item::label)).unwrap_or_default(),
        pictures: fields.read("pictures", |item| item.word(PICTURES)).unwrap_or_default(),
        injected: fields.list("injected", Item::label),
    })
}

fn word_with_label(item: Item<'_>) -> Option<(String, String)> {
    let name = item.name;
    let is_word = !name.is_empty() && !name.starts_with('/') && name.chars().all(|it| it.is_ascii_graphic());
    item.require(is_word, || format!("{name:?} must be one word, without a leading slash"))?;
    Some((name.to_owned(), item.label()?))
}

impl Chat {
    pub fn can_switch_model(&self) -> bool {
        self.switch_model.is_some() || self.model_menu.is_some()
    }

    pub fn can_rewind(&self) -> bool {
        self.rewind_command.is_some() || !self.rewind_keys.is_empty()
    }

    pub fn can_attach(&self, path: &str) -> bool {
        self.pictures != Pictures::WordMention || !path.contains(' ')
    }

    /// The prompt, with a line for each picture.
    pub fn with_pictures(&self, text: &str, paths: &[String]) -> String {
        let line = |path: &String| match self.pictures {
            // The last space closes the list of completions, which would take the Enter.
            Pictures::Mention | Pictures::WordMention => format!("@{} ", path.replace(' ', "\\ ")),
            Pictures::QuotedMention => format!("@\"{path}\" "),
            Pictures::Paste => path.replace(' ', "\\ "),
            Pictures::Path => path.clone(),
        };
        let text = Some(text.to_owned()).filter(|text| !text.trim().is_empty());
        text.into_iter().chain(paths.iter().map(line)).collect::<Vec<_>>().join("\n")
    }

    /// Whether a prompt is only pictures, whose paths must stay alone on their lines.
    pub fn is_only_pictures(prompt: &str) -> bool {
        let is_path = |line: &str| is_picture_path(line) && !line.replace("\\ ", "").contains(' ');
        prompt.lines().all(is_path) && !crate::is_slash_command(prompt)
    }

    /// The pastes that a prompt is typed in. A picture on one of its last lines may need its own.
    pub fn pastes<'a>(&self, prompt: &'a str) -> Vec<&'a str> {
        let is_picture = |line: &&str| self.pictures == Pictures::Paste && is_picture_path(line);
        let pictures: Vec<_> = prompt.rsplit('\n').take_while(is_picture).collect();
        let length: usize = pictures.iter().map(|line| line.len() + 1).sum();
        let text = Some(&prompt[..prompt.len() - length.saturating_sub(1)]).filter(|text| !text.is_empty());
        text.into_iter().chain(pictures.into_iter().rev()).collect()
    }
}

fn is_picture_path(line: &str) -> bool {
    let is_known = |end: &str| PICTURE_EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(end));
    line.starts_with('/') && line.rsplit('.').next().is_some_and(is_known)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_are_pasted_apart_only_where_the_agent_needs_it() {
        let paths = ["/a b.PNG".to_owned(), "/c.jpg".to_owned()];
        let of = |pictures| Chat { pictures, ..Chat::default() };
        let (apart, mention) = (of(Pictures::Paste), of(Pictures::Mention));
        assert_eq!(apart.pastes(&apart.with_pictures("see", &paths)), ["see\n", "/a\\ b.PNG", "/c.jpg"]);
        assert_eq!(apart.pastes(&apart.with_pictures("", &paths[1..])), ["/c.jpg"]);
        assert_eq!(apart.pastes("/c.jpg\nis a file"), ["/c.jpg\nis a file"]);
        assert_eq!(mention.pastes(&mention.with_pictures("see", &paths)), ["see\n@/a\\ b.PNG \n@/c.jpg "]);
    }
}
