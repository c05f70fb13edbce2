//! What a process runs, seen through interpreters, shims and links.

use std::path::Path;

use super::Identity;
use crate::process::Process;

const SHELLS: &[&str] =
    &["sh", "bash", "zsh", "fish", "dash", "ksh", "csh", "tcsh", "cmd", "powershell", "pwsh"];
const LANGUAGES: &[&str] =
    &["node", "nodejs", "bun", "deno", "python", "pythonw", "py", "ruby", "perl", "php"];
const RUNNERS: &[&str] = &["env", "npx", "npm", "pnpm", "pnpx", "yarn", "bunx", "uv", "uvx", "pipx"];
const OTHER_RUNTIMES: &[&str] = &[
    "java",
    "dotnet",
    "go",
    "make",
    "sudo",
    "ssh",
    "docker",
    "osascript",
    "pip",
    "cargo",
    "rustc",
    "lua",
    "rscript",
];
/// Words between a runner and what it runs, as in `uv tool run`.
const RUN_VERBS: &[&str] = &["run", "exec", "dlx", "x", "tool"];
/// Options of interpreters whose value is the next argument, and so is not the script.
const VALUE_OPTIONS: &[&str] = &[
    "-r",
    "--require",
    "--import",
    "--loader",
    "--experimental-loader",
    "--preload",
    "--conditions",
    "-W",
    "-X",
    "--python",
    "--with",
    "--from",
    "--package",
    "--rcfile",
    "--init-file",
];
/// PowerShell's options may be cut short, down to the second word of each pair.
const POWERSHELL_INLINE: &[(&str, &str)] = &[
    ("command", "c"),
    ("commandwithargs", "commandw"),
    ("cwa", "cwa"),
    ("encodedcommand", "e"),
    ("ec", "ec"),
];
const POWERSHELL_VALUES: &[(&str, &str)] = &[
    ("configurationfile", "config"),
    ("configurationname", "config"),
    ("custompipename", "cus"),
    ("ep", "ep"),
    ("executionpolicy", "ex"),
    ("if", "if"),
    ("inputformat", "inp"),
    ("of", "of"),
    ("outputformat", "o"),
    ("psconsolefile", "psc"),
    ("settingsfile", "settings"),
    ("version", "v"),
    ("wd", "wd"),
    ("windowstyle", "w"),
    ("workingdirectory", "wo"),
];
const PLATFORMS: &[&str] =
    &["x86_64", "x64", "amd64", "aarch64", "arm64", "linux", "darwin", "macos", "windows"];

/// Whether a program of this name runs whatever it is given, so that its name identifies no agent.
pub fn is_general_runtime(name: &str) -> bool {
    let name = base_name(name);
    host_of(&name) != Host::Native || OTHER_RUNTIMES.contains(&without_version(&name))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Host {
    Native,
    Shell,
    Language,
    Runner,
}

#[derive(Debug)]
pub(super) struct Program {
    pub host: Host,
    /// The program's own arguments, without its interpreter's.
    pub arguments: Vec<String>,
    /// Everything that names the program, the most deliberate first, in lower case and with `/`.
    paths: Vec<String>,
    package: Option<String>,
}

impl Program {
    pub fn of(process: &Process) -> Program {
        let retitled = process.argv.first().and_then(|first| words_of_title(first));
        let argv = retitled.as_ref().unwrap_or(&process.argv);
        let first = argv.first().unwrap_or(&process.name);
        let rest = argv.get(1..).unwrap_or_default();
        let interpreter = base_name(first);
        let host = host_of(&interpreter);
        if host == Host::Native {
            let mut paths = vec![normal(first)];
            paths.extend(process.executable.as_deref().map(normal_path));
            return Program { host, arguments: rest.to_vec(), paths, package: None };
        }
        let Some(at) = script_position(host, &interpreter, rest) else {
            return Program { host, arguments: Vec::new(), paths: Vec::new(), package: None };
        };
        let mut paths = vec![normal(&rest[at])];
        if rest[..at].iter().all(|argument| argument.starts_with('-')) {
            paths.extend(process.script_target.as_deref().map(normal_path));
        }
        let is_requested =
            host == Host::Runner || rest[..at].iter().any(|word| RUN_VERBS.contains(&word.as_str()));
        let package = paths.iter().rev().find_map(|path| installed_package(path));
        let package = package.or_else(|| is_requested.then(|| requested_package(&paths[0]))?);
        Program { host, arguments: rest[at + 1..].to_vec(), paths, package }
    }

    pub fn runs_package_of(&self, identity: &Identity) -> Option<String> {
        let package = self.package.as_ref().filter(|package| identity.packages.contains(package))?;
        Some(format!("runs the package {package}"))
    }

    pub fn has_name_of(&self, identity: &Identity) -> Option<String> {
        self.paths.iter().find_map(|path| {
            let name = base_name(path);
            // An ordinary word proves nothing inside a package that is known not to be the agent's.
            let is_foreign =
                !identity.packages.is_empty() && self.package.as_ref().is_some_and(|own| *own != name);
            if identity.distinct.contains(&name) || (!is_foreign && identity.ambiguous.contains(&name)) {
                return Some(format!("runs {name}"));
            }
            let family = identity.versioned.iter().find(|family| is_release_of(family, path, &name))?;
            Some(format!("runs a release of {family}"))
        })
    }
}

/// npm replaces all its arguments with one title, such as `npm exec @scope/name`, which is no path.
fn words_of_title(first: &str) -> Option<Vec<String>> {
    let (program, _) = first.split_once(' ')?;
    RUNNERS.contains(&program).then(|| first.split_whitespace().map(str::to_owned).collect())
}

fn host_of(name: &str) -> Host {
    let name = without_version(name);
    [(SHELLS, Host::Shell), (LANGUAGES, Host::Language), (RUNNERS, Host::Runner)]
        .into_iter()
        .find_map(|(names, host)| names.contains(&name).then_some(host))
        .unwrap_or(Host::Native)
}

fn without_version(name: &str) -> &str {
    name.trim_end_matches(|last: char| last.is_ascii_digit() || matches!(last, '.' | '-'))
}

/// Where the script is among an interpreter's arguments. Code given inline has none.
fn script_position(host: Host, interpreter: &str, arguments: &[String]) -> Option<usize> {
    let takes_verbs = host == Host::Runner || matches!(interpreter, "bun" | "deno");
    let is_powershell = matches!(without_version(interpreter), "powershell" | "pwsh");
    let mut words = arguments.iter().map(String::as_str).enumerate();
    while let Some((at, word)) = words.next() {
        let is_short = word.starts_with('-') && !word.starts_with("--");
        let is_inline = match host {
            Host::Shell if is_powershell => is_powershell_option(word, POWERSHELL_INLINE),
            Host::Shell => is_short && word.contains('c'),
            Host::Language => matches!(word, "-c" | "-e" | "-p" | "--eval" | "--print"),
            Host::Runner | Host::Native => false,
        };
        if is_inline {
            return None;
        }
        let takes_value = match host {
            Host::Shell if is_powershell => is_powershell_option(word, POWERSHELL_VALUES),
            Host::Shell if is_short => word.ends_with(['o', 'O']),
            _ => VALUE_OPTIONS.contains(&word) || (interpreter == "env" && matches!(word, "-u" | "-C")),
        };
        if takes_value {
            words.next();
            continue;
        }
        let is_skipped = word.starts_with('-')
            || (takes_verbs && RUN_VERBS.contains(&word))
            || (interpreter == "env" && word.contains('='))
            || (interpreter == "cmd" && word.len() == 2 && word.starts_with('/'));
        if !is_skipped {
            return Some(at);
        }
    }
    None
}

fn is_powershell_option(word: &str, options: &[(&str, &str)]) -> bool {
    let typed = word.trim_start_matches('-').to_lowercase();
    word.starts_with('-')
        && options.iter().any(|(whole, shortest)| whole.starts_with(&typed) && typed.starts_with(shortest))
}

fn normal(path: &str) -> String {
    // Linux appends this to the executable of a process whose file an update has replaced.
    path.trim_end_matches(" (deleted)").to_lowercase().replace('\\', "/")
}

fn normal_path(path: &Path) -> String {
    normal(&path.to_string_lossy())
}

/// The file name without a login shell's dash, a Windows extension or Nix's `.name-wrapped`.
fn base_name(path: &str) -> String {
    let path = normal(path);
    let name = path.rsplit('/').next().unwrap_or_default().trim_start_matches('-');
    let name = [".exe", ".cmd", ".bat", ".ps1"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    let unwrapped = name.trim_end_matches('_').strip_suffix("-wrapped").filter(|_| name.starts_with('.'));
    unwrapped.map_or(name, |name| name.trim_start_matches('.').trim_end_matches("-wrapped")).to_owned()
}

/// The innermost package that holds a path.
fn installed_package(path: &str) -> Option<String> {
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    let folder = parts.iter().rposition(|part| matches!(*part, "node_modules" | "site-packages"))?;
    match parts[folder + 1..] {
        [scope, name, ..] if scope.starts_with('@') => Some(format!("{scope}/{name}")),
        [name, ..] if !name.starts_with('.') => Some(name.to_owned()),
        _ => None,
    }
}

/// The package in a runner's argument, such as `npm:@scope/name@1.2` or `name==1.2`.
fn requested_package(request: &str) -> Option<String> {
    let request = request.strip_prefix("npm:").unwrap_or(request);
    let version = request.char_indices().skip(1).find(|(_, next)| matches!(next, '@' | '=' | '['));
    let name = version.map_or(request, |(at, _)| &request[..at]);
    (name.starts_with('@') || !name.contains('/')).then(|| name.to_owned())
}

fn is_release_of(family: &str, path: &str, name: &str) -> bool {
    let is_version =
        |text: &str| text.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit());
    let suffix = name.strip_prefix(family).and_then(|rest| rest.strip_prefix(['-', '_']));
    let in_name =
        suffix.is_some_and(|rest| is_version(rest) || PLATFORMS.iter().any(|os| rest.starts_with(os)));
    in_name || (is_version(name) && path.rsplit('/').skip(1).take(2).eq(["versions", family]))
}
