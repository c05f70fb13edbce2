#[path = "../../../fixtures/hooks/recorded.rs"]
mod payloads;

use hive_plugin_copilot::Copilot;
use hive_sdk::testing::Transcript;
use hive_sdk::{Answer, Hook, Moment, Outcome};
use payloads::{printed, recorded};
use serde_json::json;

fn hook(name: &str) -> Hook {
    let hook = recorded(include_str!("../../../fixtures/hooks/copilot.json"), name);
    let session = hook.json::<serde_json::Value>().unwrap()["sessionId"].as_str().map(Into::into);
    Hook { session, ..hook }
}

fn moment(transcript: &mut Transcript, name: &str) -> Moment {
    transcript.hear::<Copilot>(&hook(name)).unwrap().moment
}

#[test]
fn a_turn_takes_context_and_a_next_prompt() {
    let mut transcript = Transcript::default();
    assert_eq!(moment(&mut transcript, "sessionStart-new"), Moment::FreshContext);
    assert_eq!(moment(&mut transcript, "userPromptSubmitted"), Moment::Prompt);
    assert_eq!(moment(&mut transcript, "agentStop"), Moment::Stopping);
    assert_eq!(transcript.outcomes(), [Some(Outcome::Finished)]);
    moment(&mut transcript, "preCompact-manual");
    assert_eq!(moment(&mut transcript, "userPromptSubmitted"), Moment::FreshContext);
    let context = printed::<Copilot>(&hook("userPromptSubmitted"), Answer::Context("map".into()));
    assert_eq!(context, json!({"additionalContext": "map"}));
    let stop = printed::<Copilot>(&hook("agentStop"), Answer::ContinueWith("next".into()));
    assert_eq!(stop, json!({"decision": "block", "reason": "next"}));
}

#[test]
fn a_sub_agents_stop_ends_no_turn() {
    let mut transcript = Transcript::default();
    moment(&mut transcript, "userPromptSubmitted");
    let stop = Hook { session: Some("the parent".into()), ..hook("agentStop") };
    assert_eq!(transcript.hear::<Copilot>(&stop).unwrap(), Default::default());
    assert_eq!(transcript.outcomes(), [None]);
}

#[test]
fn a_request_is_a_wait_only_once_its_dialog_is_announced() {
    let mut transcript = Transcript::default();
    assert_eq!(moment(&mut transcript, "permissionRequest-bash"), Moment::Other);
    assert!(transcript.waits.is_empty());
    assert!(matches!(moment(&mut transcript, "notification-permission_prompt"), Moment::Asking { .. }));
    assert_eq!(transcript.waits[0].text, "Run command: sleep 6; touch built.txt");
    assert_eq!(transcript.tools()[0].input, r#"{"command":"sleep 6; touch built.txt"}"#);
}
