#[path = "../../../fixtures/hooks/recorded.rs"]
mod payloads;

use hive_plugin_opencode::OpenCode;
use hive_sdk::testing::Transcript;
use hive_sdk::{Answer, Hook, Moment, WaitKind};
use payloads::{printed, recorded};
use serde_json::json;

fn hook(name: &str) -> Hook {
    recorded(include_str!("../../../fixtures/hooks/opencode.json"), name)
}

fn moment(transcript: &mut Transcript, name: &str) -> Moment {
    transcript.hear::<OpenCode>(&hook(name)).unwrap().moment
}

#[test]
fn a_permission_and_a_question_are_structured_and_answered() {
    let mut transcript = Transcript::default();
    for name in ["permission.asked", "question.asked"] {
        assert!(matches!(moment(&mut transcript, name), Moment::Asking { holds_dialog: false, .. }));
    }
    assert_eq!(transcript.tools()[0].input, r#"{"command":"sleep 6; touch built.txt"}"#);
    assert_eq!(
        (transcript.waits[1].kind, transcript.waits[1].choices.join("/")),
        (WaitKind::Question, "Red/Blue".into())
    );
    let body = |name, answer| printed::<OpenCode>(&hook(name), answer)["body"].take();
    assert_eq!(body("permission.asked", Answer::Allow), json!({"reply": "once"}));
    assert_eq!(
        body("permission.asked", Answer::Deny("no".into())),
        json!({"reply": "reject", "message": "no"})
    );
    assert_eq!(body("question.asked", Answer::Choose(vec!["Blue".into()])), json!({"answers": [["Blue"]]}));
    assert!(body("question.asked", Answer::Allow).is_null());
}

#[test]
fn an_idle_session_takes_the_next_prompt() {
    assert_eq!(moment(&mut Transcript::default(), "session.status"), Moment::Stopping);
    assert_eq!(
        printed::<OpenCode>(&hook("session.status"), Answer::ContinueWith("next".into())),
        json!({"prompt": "next"})
    );
}

#[test]
fn a_turn_that_was_cut_short_takes_no_prompt() {
    let payload = json!({"cut": true, "properties": {"status": {"type": "idle"}}}).to_string().into();
    let heard = Transcript::default().hear::<OpenCode>(&Hook { payload, ..hook("session.status") });
    assert_eq!(heard.unwrap().moment, Moment::Other);
}
