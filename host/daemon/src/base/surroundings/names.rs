//! What kind of variable a name stands for.

use hive_catalog::manifest::Agent;

const HARMLESS: &str = "CARGO_HOME EDITOR GIT_AUTHOR_EMAIL GIT_AUTHOR_NAME GIT_COMMITTER_EMAIL GIT_COMMITTER_NAME \
    GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM GIT_CONFIG_SYSTEM GOPATH HIVE_HOME HIVE_TASK_ID HOME JAVA_HOME LANG \
    LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME LOGNAME NODE_EXTRA_CA_CERTS NO_COLOR PAGER \
    PATH RUSTUP_HOME SHELL SSL_CERT_DIR SSL_CERT_FILE TMPDIR TZ USER VIRTUAL_ENV VISUAL XDG_CACHE_HOME \
    XDG_CONFIG_DIRS XDG_CONFIG_HOME XDG_DATA_DIRS XDG_DATA_HOME XDG_STATE_HOME";
const LOGIN: &str = "DBUS_SESSION_BUS_ADDRESS DISPLAY KRB5CCNAME SSH_AGENT_PID SSH_AUTH_SOCK SSH_CLIENT \
    SSH_CONNECTION WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR XDG_SESSION_ID XDG_SESSION_TYPE";
/// A shell or hive sets these for each command.
const PASSING: &str = "_ OLDPWD PWD SHLVL HIVE_PANE_ID HIVE_PORT HIVE_PORT_LAST LUVUS_PANE_ID";
/// These choose where any agent's requests go, or how far its calls to hive reach.
const ROUTES: &str = "ALL_PROXY HTTPS_PROXY HTTP_PROXY all_proxy https_proxy http_proxy HIVE_TOKEN";
/// For an agent whose manifest names none.
const USUAL_ACCOUNT_ENDINGS: [&str; 4] = ["_API_BASE", "_API_KEY", "_AUTH_TOKEN", "_BASE_URL"];

fn is_among(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|known| known == name)
}

pub fn is_harmless(name: &str) -> bool {
    is_among(HARMLESS, name)
}

pub fn is_login(name: &str) -> bool {
    is_among(LOGIN, name)
}

pub fn is_passing(name: &str) -> bool {
    is_among(PASSING, name)
}

pub fn locates_files_of(agent: &Agent, name: &str) -> bool {
    let roots = agent.provider.iter().flat_map(|provider| &provider.grants.roots);
    let roots = roots.flat_map(|root| root.paths.iter().chain(root.databases.iter().map(|it| &it.file)));
    let mut paths = roots.chain(agent.confinement.homes.iter().flat_map(|home| &home.paths));
    paths.any(|path| path.strip_prefix('$').and_then(|path| path.split('/').next()) == Some(name))
}

pub fn chooses_account_of(agent: &Agent, name: &str) -> bool {
    let is_usual =
        || agent.account_env.is_empty() && USUAL_ACCOUNT_ENDINGS.iter().any(|end| name.ends_with(end));
    is_among(ROUTES, name) || agent.takes_account_from(name) || is_usual()
}
