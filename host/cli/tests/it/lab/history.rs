//! Sessions that outlast their process.

use serde_json::Value;

use super::Lab;
use crate::restore::reboot;
use crate::support::eventually;

pub fn a_stored_session_resumes_and_forks(lab: &Lab) {
    let session = begin(lab);
    let (agent, id) = (lab.cli.id, session.as_str());
    let running = lab.ok(&["ps"])["data"].clone();
    let rows: Vec<_> =
        running.as_array().unwrap().iter().map(|row| (&row["agent"], &row["session"])).collect();
    assert_eq!(rows, [(&agent.into(), &id.into())], "{running:#}");
    lab.ok(&["ctl", "close", "rev"]);

    lab.ok(&["history", "resume", agent, id, "--name", "one", "--prompt", "say: pears"]);
    assert_eq!(lab.read("one"), "pears");
    assert_eq!(lab.session("one"), id);
    lab.heard_together(["say: apples", "say: pears"]);
    lab.ok(&["ctl", "close", "one"]);
    let both = ["say: apples", "apples", "say: pears", "pears"];
    let original = shows(lab, id, &both);

    let fork = ["history", "fork", agent, id, "--name", "two", "--prompt", "say: plums"];
    let mut sessions = vec![original];
    if lab.cli.forks {
        lab.ok(&fork);
        assert_eq!(lab.read("two"), "plums");
        let copy = lab.session("two");
        assert_ne!(copy, id);
        lab.heard_together(["say: pears", "say: plums"]);
        lab.ok(&["ctl", "close", "two"]);
        sessions.push(shows(lab, copy.as_str().unwrap(), &["say: plums", "plums"]));
        assert_eq!(shows(lab, id, &both)["usage"], sessions[0]["usage"]);
    } else {
        let answer = lab.run(&fork);
        assert!(answer.code == 1 && answer.json["error"].as_str().unwrap().contains("fork"), "{answer:?}");
    }

    let listed = lab.ok(&["history", "list"])["data"].clone();
    assert_eq!(listed.as_array().unwrap().len(), sessions.len(), "{listed:#}");
    let total = lab.ok(&["usage"])["data"]["total"].clone();
    for counter in ["input", "cached", "output"] {
        let shown = sessions.iter().filter_map(|session| session["usage"][counter].as_u64()).sum::<u64>();
        assert_eq!(total[counter], shown, "{counter} in {total:#}");
    }
    assert!(total["output"].as_u64() > Some(0), "{total:#}");
}

pub fn a_stored_session_comes_back_after_a_reboot(lab: &Lab) {
    let session = begin(lab);
    let pid = lab.explain("rev")["pid"].clone();
    reboot(lab, &[]);
    lab.converse("rev", "pears");
    lab.heard_together(["say: apples", "say: pears"]);
    assert_eq!(lab.session("rev"), session);
    assert_ne!(lab.explain("rev")["pid"], pid);
    shows(lab, &session, &["say: apples", "apples", "say: pears", "pears"]);
}

/// Gives the id of a session with one turn.
fn begin(lab: &Lab) -> String {
    lab.spawn("rev", &["--prompt", "say: apples"]);
    assert_eq!(lab.read("rev"), "apples");
    lab.session("rev").as_str().unwrap().to_owned()
}

/// Checks the prompts and replies that are stored for a session, and gives all that is shown of it.
#[track_caller]
fn shows(lab: &Lab, id: &str, expected: &[&str]) -> Value {
    eventually(|| {
        let shown = lab.ok(&["history", "show", lab.cli.id, id])["data"].clone();
        let messages = shown["messages"].as_array().unwrap().iter();
        let said = messages.filter(|message| message["role"] == "user" || message["role"] == "assistant");
        let is_expected = said.map(|message| message["text"].as_str().unwrap()).eq(expected.iter().copied());
        if is_expected { Ok(shown) } else { Err(format!("{shown:#}")) }
    })
}
