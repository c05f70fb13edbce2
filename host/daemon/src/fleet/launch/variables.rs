//! What a pane's variables say of where it runs.

use hive_protocol::PaneId;

use crate::base::Environment;
use crate::fleet::Fleet;

/// What the caller's own terminal says about itself, which is untrue in a pane.
pub const OUTER_TERMINAL: [&str; 15] = [
    "COLUMNS",
    "HIVE_SESSION",
    "ITERM_SESSION_ID",
    "KITTY_WINDOW_ID",
    "LC_TERMINAL",
    "LINES",
    "LUVUS_SESSION",
    "STY",
    "TERM_PROGRAM_VERSION",
    "TERM_SESSION_ID",
    "TMUX",
    "TMUX_PANE",
    "VTE_VERSION",
    "WEZTERM_PANE",
    "ZELLIJ",
];

pub fn add_own(env: &mut Environment, fleet: &Fleet, id: PaneId, cwd: &str) {
    let ours = [
        ("TERM", "xterm-256color".to_owned()),
        ("COLORTERM", "truecolor".to_owned()),
        ("TERM_PROGRAM", "hive".to_owned()),
        ("PWD", cwd.to_owned()),
        ("HIVE_PANE_HOME", env.get("HIVE_HOME").cloned().unwrap_or_default()),
        ("HIVE_PANE_SESSION", fleet.places.session.clone()),
        ("HIVE_PANE_ID", id.to_string()),
        ("HIVE_SOCKET_PATH", fleet.places.socket.display().to_string()),
        ("HIVE_BIN_PATH", fleet.program.path.display().to_string()),
        // What existing UHP clients read.
        ("LUVUS_ENV", "1".to_owned()),
        ("LUVUS_PANE_ID", id.to_string()),
        ("LUVUS_SOCKET_PATH", fleet.places.socket.display().to_string()),
        ("LUVUS_API_ADDRESS", fleet.places.socket.display().to_string()),
        ("LUVUS_BIN_PATH", fleet.program.path.display().to_string()),
    ];
    env.extend(ours.map(|(name, value)| (name.to_owned(), value)));
    if fleet.places.session != "default" {
        env.extend(
            ["HIVE_SESSION", "LUVUS_SESSION"].map(|name| (name.to_owned(), fleet.places.session.clone())),
        );
    }
}
