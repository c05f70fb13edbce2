//! The service as a systemd user unit.

use std::path::{Path, PathBuf};

use super::{Job, MARK, Service, ask, user};

/// So that a removal leaves lingering on only if it was on before.
const TURNED_LINGERING_ON: &str = "# It turned lingering on.\n";

pub struct Unit {
    name: String,
    folder: PathBuf,
}

impl Unit {
    pub fn new(name: &str, home: &Path) -> Unit {
        let config = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        Unit {
            name: format!("{name}.service"),
            folder: config.unwrap_or(home.join(".config")).join("systemd/user"),
        }
    }

    fn systemctl(&self, arguments: &[&str]) -> Result<(), String> {
        ask("systemctl", &[&["--user"], arguments, &[&self.name]].concat()).map(drop)
    }
}

fn reload() -> Result<(), String> {
    ask("systemctl", &["--user", "daemon-reload"]).map(drop)
}

/// Whether the user's services run from boot to shutdown, and not just during a login.
fn lingers() -> bool {
    ask("loginctl", &["show-user", &user(), "--property=Linger", "--value"])
        .is_ok_and(|answer| answer == "yes")
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"))
}

impl Service for Unit {
    fn file(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    fn text(&self, job: &Job, earlier: Option<&str>) -> String {
        let turns_lingering_on = earlier.is_some_and(|text| text.contains(TURNED_LINGERING_ON)) || !lingers();
        let lingering = if turns_lingering_on { TURNED_LINGERING_ON } else { "" };
        let command = Vec::from_iter(job.argv.iter().map(|word| quoted(word))).join(" ");
        let variables = job.env.iter().map(|(name, value)| quoted(&format!("{name}={value}")));
        let environment = String::from_iter(variables.map(|variable| format!("Environment={variable}\n")));
        // The colon keeps `$` from being expanded.
        format!(
            "# {MARK}\n{lingering}\
             [Unit]\n\
             Description=hive: the daemon and the web page\n\
             StartLimitIntervalSec=0\n\n\
             [Service]\n\
             ExecStart=:{command}\n\
             {environment}\
             Restart=always\n\
             RestartSec=5\n\
             # Agents run in this unit's control group, and must outlive it.\n\
             KillMode=process\n\
             OOMPolicy=continue\n\n\
             [Install]\n\
             WantedBy=default.target\n"
        )
    }

    fn start(&self) -> Result<(), String> {
        reload()?;
        self.systemctl(&["enable"])?;
        self.systemctl(&["restart"])
    }

    fn outlive_logout(&self) -> Result<(), String> {
        if lingers() { Ok(()) } else { ask("loginctl", &["enable-linger", &user()]).map(drop) }
    }

    fn stop(&self, earlier: &str) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.systemctl(&["disable", "--now"]).err());
        if earlier.contains(TURNED_LINGERING_ON) && lingers() {
            let has_others = std::fs::read_dir(self.folder.join("default.target.wants"))
                .is_ok_and(|mut enabled| enabled.next().is_some());
            warnings.extend(match has_others {
                true => Some("lingering stays on, since other units of yours may count on it".to_owned()),
                false => ask("loginctl", &["disable-linger", &user()]).err(),
            });
        }
        warnings
    }

    fn forget(&self) {
        let _ = reload();
    }
}
