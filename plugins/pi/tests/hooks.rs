use hive_plugin_pi::Pi;
use hive_sdk::testing::Transcript;
use hive_sdk::{Answer, Hook, Hooks, Moment};

#[test]
fn a_prompt_takes_context_and_a_settled_turn_takes_the_next_prompt() {
    let (context, next) = (Answer::Context("text".into()), Answer::ContinueWith("text".into()));
    for (event, payload, moment, taken) in [
        ("session_start", "{}", Moment::Other, None),
        ("before_agent_start", r#"{"fresh":true}"#, Moment::FreshContext, Some(&context)),
        ("before_agent_start", "{}", Moment::Prompt, Some(&context)),
        ("agent_settled", "{}", Moment::Stopping, Some(&next)),
        ("agent_settled", r#"{"aborted":true}"#, Moment::Other, Some(&next)),
    ] {
        let hook = Hook { event: event.into(), payload: payload.into(), session: None };
        assert_eq!(Transcript::default().hear::<Pi>(&hook).unwrap().moment, moment);
        for answer in [&context, &next, &Answer::Allow] {
            assert_eq!(
                Pi::encode(&hook, answer).unwrap().as_deref(),
                (taken == Some(answer)).then_some("text")
            );
        }
    }
}
