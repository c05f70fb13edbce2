use hive_plugin_codex::Codex;
use hive_sdk::{
    Bond,
    testing::{FakeAgent, Home},
};
use serde_json::json;

use crate::{
    ROOT, home,
    journal::{event, header, rollout},
};

/// One Codex, and the files that it opens.
struct Running {
    home: Home,
    agent: FakeAgent,
}

impl Running {
    fn new(agent: FakeAgent) -> Self {
        Self { home: home(), agent }
    }

    fn open(&mut self, path: &str, text: &str) -> &mut Self {
        self.home.append(ROOT, path, text);
        let pid = self.agent.processes.last().unwrap().pid;
        if self.agent.open.iter().all(|(_, place)| place.path != path) {
            self.agent = self.agent.clone().holding(pid, ROOT, path);
        }
        self
    }

    fn lock(&mut self, id: &str) -> &mut Self {
        self.open(&format!("thread-writer-locks/{id}.lock"), "")
    }

    fn record(&mut self, id: &str, text: &str) -> &mut Self {
        self.open(&rollout(id), text)
    }

    fn bond(&self) -> Bond {
        self.home.bind::<Codex>(&self.agent).unwrap().0
    }

    fn session(&self) -> String {
        match self.bond() {
            Bond::Exact { session, .. } => session,
            other => panic!("{other:?}"),
        }
    }
}

fn alone() -> Running {
    Running::new(FakeAgent::new(7, &["/bin/codex", "--no-daemon"]))
}

#[test]
fn the_session_follows_new_and_resume_before_any_prompt() {
    let mut codex = alone();
    assert_eq!(codex.bond(), Bond::NotBound("Codex has not opened a session yet".into()));
    assert!(codex.home.watches(ROOT, "thread-writer-locks/a.lock"));
    assert_eq!(codex.lock("a").session(), "a");
    codex.record("a", &header(json!({"id": "a"}))).record("a", &event("task_complete", json!({})));
    assert_eq!(codex.lock("b").session(), "b");
    assert_eq!(codex.lock("a").record("b", &header(json!({"id": "b"}))).session(), "a");
}

#[test]
fn a_sub_agent_never_takes_the_pane_even_before_its_rollout_exists() {
    let mut codex = alone();
    codex.lock("a").record("a", &header(json!({"id": "a"}))).record("a", &event("task_started", json!({})));
    assert_eq!(codex.lock("b").session(), "a");
    assert!(codex.home.watches(ROOT, &rollout("b")));
    codex.record("b", &header(json!({"id": "b", "parent_thread_id": "a"})));
    assert_eq!(codex.record("a", &event("task_complete", json!({}))).session(), "a");
}

#[test]
fn a_client_is_not_bound_to_the_sessions_of_the_daemon_it_started() {
    let agent = FakeAgent::new(7, &["codex"]).child(7, 8, &["codex", "app-server", "--managed-daemon"]);
    let mut codex = Running::new(FakeAgent { announced_session: Some("a".into()), ..agent });
    assert!(matches!(codex.lock("a").bond(), Bond::NotBound(why) if why.contains("shared Codex daemon")));
}

#[test]
fn the_binary_beneath_the_node_launcher_is_the_agent() {
    let agent = FakeAgent::new(7, &["node", "/lib/codex.js"]).child(7, 8, &["/lib/bin/codex", "--no-daemon"]);
    assert_eq!(Running::new(agent).lock("a").session(), "a");
}

#[test]
fn without_locks_one_open_rollout_is_exact_and_two_are_a_guess() {
    let mut codex = alone();
    assert_eq!(codex.record("a", &header(json!({"id": "a"}))).session(), "a");
    let bond = codex.record("b", &header(json!({"id": "b"}))).bond();
    assert!(matches!(bond, Bond::Guess { session, .. } if session == "b"));
}
