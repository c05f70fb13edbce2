//! The service as a launchd agent. It runs in the user's background session, which no logout ends.

use std::path::{Path, PathBuf};

use super::{Job, MARK, Service, ask, user};

pub struct Agent {
    label: String,
    home: PathBuf,
}

impl Agent {
    pub fn new(name: &str, home: &Path) -> Agent {
        Agent { label: format!("local.{name}"), home: home.to_owned() }
    }

    fn unload(&self) -> Result<String, String> {
        ask("launchctl", &["bootout", &format!("user/{}/{}", user(), self.label)])
    }
}

fn string(text: &str) -> String {
    format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
}

impl Service for Agent {
    fn file(&self) -> PathBuf {
        self.home.join(format!("Library/LaunchAgents/{}.plist", self.label))
    }

    fn text(&self, job: &Job, _: Option<&str>) -> String {
        let log = self.home.join(format!("Library/Logs/{}.log", self.label));
        let [label, home, log] =
            [&self.label, &*self.home.to_string_lossy(), &log.to_string_lossy()].map(string);
        let argv = String::from_iter(job.argv.iter().map(|word| format!("\n    {}", string(word))));
        let env = job.env.iter().map(|(name, value)| format!("\n    <key>{name}</key>{}", string(value)));
        let env = String::from_iter(env);
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- {MARK} -->
<plist version="1.0">
<dict>
  <key>Label</key>{label}
  <key>ProgramArguments</key>
  <array>{argv}
  </array>
  <key>EnvironmentVariables</key>
  <dict>{env}
  </dict>
  <key>WorkingDirectory</key>{home}
  <key>StandardErrorPath</key>{log}
  <key>LimitLoadToSessionType</key><string>Background</string>
  <key>ProcessType</key><string>Interactive</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
"#
        )
    }

    fn start(&self) -> Result<(), String> {
        // This fails unless an earlier one is loaded.
        let _ = self.unload();
        ask("launchctl", &["bootstrap", &format!("user/{}", user()), &self.file().to_string_lossy()])
            .map(drop)
    }

    fn stop(&self, _: &str) -> Vec<String> {
        Vec::from_iter(self.unload().err())
    }
}
