//! What the user has told the agent itself to ask about or to refuse.
//!
//! The match is wider than any agent's own. One too many costs a question, and one too few a promise.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use hive_catalog::manifest::{DialogKeys, Purpose, RuleForm};
use serde_json::Value;

use super::deed::Deed;
use crate::pane::setup::{Limit, Reach, Site, Source, loose_json, texts};

#[derive(Debug, PartialEq)]
struct Rule {
    /// None for every tool that runs commands.
    tool: Option<String>,
    /// None for every call.
    pattern: Option<String>,
    denies: bool,
}

/// A tool call, as rules see it.
pub(super) struct Subject<'a> {
    pub tool: &'a str,
    pub purpose: Option<Purpose>,
    pub deed: &'a Deed,
}

/// Why the call must go to a person, if it must. The rules are read anew, since they may have changed.
pub(super) fn objection(subject: &Subject<'_>, dialog: &DialogKeys, site: &Site) -> Option<String> {
    let form = dialog.user_rules.as_ref()?.form;
    sources(dialog, site).iter().find_map(|source| match source.text().and_then(|text| parse(form, &text)) {
        None => Some(format!("the rules in {source} cannot be read")),
        Some(rules) => (rules.iter().any(|rule| rule.matches(subject, dialog, site)))
            .then(|| format!("a rule in {source} says to ask")),
    })
}

/// What the rules keep the agent from doing, or from doing unasked.
pub fn limits(dialog: &DialogKeys, site: &Site) -> Vec<Limit> {
    let Some(form) = dialog.user_rules.as_ref().map(|rules| rules.form) else { return Vec::new() };
    let limits_in = |source: Source| match source.text().and_then(|text| parse(form, &text)) {
        Some(rules) => rules.iter().map(|rule| rule.limit(dialog, &source)).collect(),
        None => vec![Limit::unreadable(&source)],
    };
    sources(dialog, site).into_iter().flat_map(limits_in).collect()
}

pub(super) fn files(dialog: &DialogKeys, site: &Site) -> impl Iterator<Item = PathBuf> + use<> {
    sources(dialog, site).into_iter().filter_map(|source| match source {
        Source::File(path) => Some(path),
        Source::Text(_) => None,
    })
}

fn sources(dialog: &DialogKeys, site: &Site) -> Vec<Source> {
    let Some(rules) = &dialog.user_rules else { return Vec::new() };
    let extension = match rules.form {
        RuleForm::Lists | RuleForm::Table => "json",
        RuleForm::Policy => "toml",
        RuleForm::Prefixes => "rules",
    };
    site.sources(&rules.from, extension)
}

fn parse(form: RuleForm, text: &str) -> Option<Vec<Rule>> {
    match form {
        RuleForm::Lists => Some(in_lists(&loose_json(text)?)),
        RuleForm::Table => Some(in_table(&loose_json(text)?)),
        RuleForm::Policy => Some(in_policy(&toml_edit::de::from_str(text).ok()?)),
        RuleForm::Prefixes => Some(in_prefixes(text)),
    }
}

fn in_lists(settings: &Value) -> Vec<Rule> {
    let rule = |text: &str, denies| {
        let (tool, pattern) =
            text.split_once('(').map_or((text, None), |(tool, rest)| (tool, rest.strip_suffix(')')));
        Rule { tool: Some(tool.trim().to_owned()), pattern: pattern.map(str::to_owned), denies }
    };
    let list =
        |name, denies| texts(&settings["permissions"][name]).into_iter().map(move |it| rule(it, denies));
    list("ask", false).chain(list("deny", true)).collect()
}

/// Tables may lie at any depth. `*` is left out: in this form it is what makes an agent ask at all.
fn in_table(settings: &Value) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (tool, table) in settings.as_object().into_iter().flatten() {
        for (pattern, decision) in table.as_object().into_iter().flatten() {
            if pattern != "*" && (decision == "ask" || decision == "deny") {
                rules.push(Rule {
                    tool: Some(tool.clone()),
                    pattern: Some(pattern.clone()),
                    denies: decision == "deny",
                });
            }
        }
        rules.extend(in_table(table));
    }
    rules
}

/// A regular expression is not run: a rule that asks by one counts for its whole tool.
fn in_policy(policy: &Value) -> Vec<Rule> {
    let mut rules = Vec::new();
    for rule in policy["rule"].as_array().into_iter().flatten().filter(|rule| rule["decision"] != "allow") {
        let denies = rule["decision"] == "deny";
        let prefixes = texts(&rule["commandPrefix"]);
        let is_narrowed =
            ["commandRegex", "argsPattern", "toolAnnotations"].iter().any(|it| rule.get(it).is_some());
        let mut tools: Vec<_> = texts(&rule["toolName"]).into_iter().map(str::to_owned).collect();
        if let Some(server) = rule["mcpName"].as_str() {
            tools = vec![format!("mcp_{server}_*")];
        }
        if !prefixes.is_empty() {
            rules.extend(prefixes.into_iter().map(|it| Rule {
                tool: None,
                pattern: Some(it.to_owned()),
                denies,
            }));
        } else if !(denies && is_narrowed) {
            let on_commands = rule.get("commandRegex").map(|_| None);
            let tools = tools.into_iter().map(Some).chain(on_commands);
            rules.extend(tools.map(|tool| Rule { tool, pattern: None, denies }));
        }
    }
    rules
}

/// A pattern that is not written out counts for every command.
fn in_prefixes(script: &str) -> Vec<Rule> {
    let code: Vec<_> = script.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let mut rules = Vec::new();
    for call in code.join("\n").split("prefix_rule").skip(1) {
        let argument = |name: &str| call.split(name).skip(1).find_map(|it| it.trim_start().strip_prefix('='));
        let decision = argument("decision").map(|it| it.trim_start_matches([' ', '"', '\'']));
        let Some(decision) = decision.filter(|it| !it.starts_with("allow")) else { continue };
        let list = argument("pattern")
            .and_then(|rest| rest.match_indices(']').find_map(|(end, _)| loose_json(&rest[..=end])));
        let mut patterns = vec![String::new()];
        for word in list.iter().filter_map(Value::as_array).flatten() {
            let longer = |start: &String| {
                texts(word).into_iter().map(|it| format!("{start} {it}")).collect::<Vec<_>>()
            };
            patterns = patterns.iter().flat_map(longer).collect();
        }
        let denies = decision.starts_with("forbidden");
        rules.extend(patterns.into_iter().map(|pattern| Rule { tool: None, pattern: Some(pattern), denies }));
    }
    rules
}

impl Rule {
    fn purpose(&self, dialog: &DialogKeys) -> Option<Purpose> {
        self.tool.as_ref().map_or(Some(Purpose::Run), |tool| dialog.tool(tool).map(|it| it.does))
    }

    fn limit(&self, dialog: &DialogKeys, source: &Source) -> Limit {
        let (purpose, tool) = (self.purpose(dialog), self.tool.as_deref().unwrap_or("commands"));
        let (reach, verb) = match (self.denies, purpose) {
            (false, _) => (Reach::Asks, "asks about"),
            (true, Some(Purpose::Write)) => (Reach::Changes, "denies"),
            (true, _) => (Reach::Tools, "denies"),
        };
        let pattern = self.pattern.as_deref().unwrap_or("*");
        let kind = purpose.map_or(tool.to_owned(), |purpose| format!("{purpose:?}"));
        let what = format!("{kind} {}", pattern.trim_end_matches([':', ' ', '*']));
        Limit { reach, what, why: format!("a rule in {source} {verb} {tool}({pattern})") }
    }

    fn matches(&self, subject: &Subject<'_>, dialog: &DialogKeys, site: &Site) -> bool {
        let purpose = self.purpose(dialog);
        let is_named = self.tool.as_ref().is_some_and(|tool| {
            dialog.is_same_tool(tool, subject.tool) || fits(&format!("{{{tool},{tool}__*}}"), subject.tool)
        });
        let is_akin = is_named || (purpose.is_some() && purpose == subject.purpose);
        let Some(pattern) = &self.pattern else {
            // To switch one tool off says nothing of its kin.
            return if self.denies && self.tool.is_some() { is_named } else { is_akin };
        };
        match subject.deed {
            Deed::Run { command, .. } if is_akin => is_in_command(pattern, command),
            // Agents also hold the files that a command names against their rules for files.
            Deed::Run { command, .. } => {
                purpose.is_some()
                    && loose_words(command).iter().skip(1).any(|word| is_at(pattern, &site.folder.join(word)))
            }
            Deed::Files(paths) => {
                let mut readings = paths.iter().filter_map(|path| site.readings(path)).flatten();
                is_akin && readings.any(|path| is_at(pattern, &path))
            }
            Deed::Other(_) | Deed::Unknown => is_akin && !self.denies,
        }
    }
}

/// A pattern that cannot be read fits.
fn fits(pattern: &str, text: &str) -> bool {
    let glob = GlobBuilder::new(pattern).case_insensitive(true).build();
    glob.map_or(true, |glob| glob.compile_matcher().is_match(text))
}

fn loose_words(command: &str) -> Vec<String> {
    let bare = command.replace(['"', '\'', '\\'], "");
    let words = bare.split(|it: char| it.is_whitespace() || ";&|()<>`".contains(it));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Anywhere in it, so that no chain or wrapper hides a match.
fn is_in_command(pattern: &str, command: &str) -> bool {
    let pattern = pattern.strip_suffix(":*").or(pattern.strip_suffix(" *")).unwrap_or(pattern);
    let words = loose_words(pattern).join(" ");
    let glob: Vec<_> = words.split('*').map(globset::escape).collect();
    words.is_empty()
        || fits(&format!("*[ /]{} *", glob.join("*")), &format!(" {} ", loose_words(command).join(" ")))
}

/// From any folder on, since agents anchor patterns in different ways.
fn is_at(pattern: &str, path: &Path) -> bool {
    let is_anchor = |part: &&str| ["", ".", "..", "~", "$HOME", "**"].contains(part);
    let parts: Vec<_> = pattern.trim_end_matches('/').split('/').skip_while(is_anchor).collect();
    parts.is_empty()
        || fits(
            &format!("**/{}/**", parts.join("/").trim_end_matches("/**")),
            &format!("{}/x", path.display()),
        )
}

#[cfg(test)]
mod tests {
    use hive_catalog::manifest::DialogTool;

    use super::*;

    /// Which of the commands, and of the files written as `>PATH`, the rules are about.
    fn caught(form: RuleForm, rules: &str, calls: &[&'static str]) -> Vec<&'static str> {
        let tool = |names: &[&str], does| DialogTool {
            names: names.iter().map(ToString::to_string).collect(),
            does,
            depends_on: Vec::new(),
            titled: false,
            destination: None,
        };
        let tools = vec![
            tool(&["sh", "Bash"], Purpose::Run),
            tool(&["Edit"], Purpose::Write),
            tool(&["Write"], Purpose::Write),
        ];
        let dialog = DialogKeys { tools, ..DialogKeys::default() };
        let site = Site { folder: "/srv/shop".into(), env: Default::default(), argv: Vec::new() };
        let rules = parse(form, rules).unwrap();
        let is_caught = |call: &&str| {
            let (tool, purpose, deed) = match call.strip_prefix('>') {
                Some(path) => ("Write", Purpose::Write, Deed::Files(vec![path.into()])),
                None => ("sh", Purpose::Run, Deed::Run { command: call.to_string(), setting: String::new() }),
            };
            rules.iter().any(|rule| {
                rule.matches(&Subject { tool, purpose: Some(purpose), deed: &deed }, &dialog, &site)
            })
        };
        calls.iter().copied().filter(is_caught).collect()
    }

    #[test]
    fn each_form_catches_its_commands_wherever_they_stand_and_no_others() {
        let calls = ["git push", "ls;git 'push' -f", "env /bin/git push", "git pushy", "git status", ">a"];
        for (form, rules) in [
            (RuleForm::Lists, r#"{"permissions": {"ask": ["Bash(git push:*)"], "allow": ["Bash(git *)"]}}"#),
            (RuleForm::Lists, "// mine\n{\"permissions\": {\"deny\": [\"Bash(git push *)\", \"Edit\"]}}"),
            (
                RuleForm::Table,
                r#"{"permission": {"edit": "ask", "bash": {"*": "ask", "git push *": "ask"}}}"#,
            ),
            (
                RuleForm::Policy,
                "[[rule]]\ntoolName = 'sh'\ncommandPrefix = ['git push']\ndecision = 'ask_user'",
            ),
            (
                RuleForm::Prefixes,
                "prefix_rule(pattern=['git'], decision=\"allow\")\n\
                 prefix_rule(\n pattern = [\"git\", [\"pull\", \"push\"]],\n decision = \"prompt\",\n)",
            ),
        ] {
            assert_eq!(caught(form, rules, &calls), calls[..3], "{rules}");
        }
    }

    #[test]
    fn a_rule_about_files_catches_every_tool_that_names_them() {
        let calls = [">secret/a/b", ">src/../key.pem", "touch secret/a", ">secrets", "touch a"];
        for anchor in ["", "./", "/", "//srv/shop/"] {
            let rules =
                format!(r#"{{"permissions": {{"ask": ["Edit({anchor}secret/**)", "Edit(**/*.pem)"]}}}}"#);
            assert_eq!(caught(RuleForm::Lists, &rules, &calls), calls[..3], "{anchor}");
        }
    }

    #[test]
    fn what_is_not_understood_catches_its_whole_tool() {
        for (form, rules) in [
            (RuleForm::Lists, r#"{"permissions": {"ask": ["Bash"]}}"#),
            (RuleForm::Policy, "[[rule]]\ncommandRegex = 'a|b'\ndecision = 'ask_user'"),
            (RuleForm::Prefixes, "prefix_rule(pattern=RISKY, decision='prompt')"),
        ] {
            assert_eq!(caught(form, rules, &["ls", ">a"]), ["ls"], "{rules}");
        }
        assert_eq!(parse(RuleForm::Lists, "{\"permissions\": "), None);
        assert_eq!(parse(RuleForm::Lists, ""), Some(Vec::new()));
    }
}
