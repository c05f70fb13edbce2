//! Real agent CLIs against a scripted model. `cargo xtask lab` runs these tests; see docs/contributing.md.

mod acp;
mod callers;
mod conversation;
mod exec;
mod further;
mod handoff;
mod harness;
mod history;
mod hooks;
mod limits;
mod night;
mod prompts;
mod sessions;
mod setups;
mod sleep;
mod together;
mod turns;
mod web;

use harness::{Agent, Lab};

/// Makes a test of each scenario for one agent, given where it differs from [`Agent::USUAL`].
macro_rules! agent {
    ($id:ident $(, $field:ident: $value:expr)*) => {
        mod $id {
            const AGENT: super::Agent =
                super::Agent { id: stringify!($id), $($field: $value,)* ..super::Agent::USUAL };

            scenarios! {
                turns::a_dialog_outlives_the_daemon_and_a_person_answers_it,
                turns::a_quoted_dialog_reads_idle,
                conversation::a_chat_reads_sends_stops_and_continues,
                conversation::a_chat_uses_a_skill_a_picture_a_model_and_the_rewind_screen,
                turns::escape_interrupts_a_reply,
                turns::escape_interrupts_a_command,
                turns::a_denial_ends_the_turn,
                turns::an_api_error_fails_the_turn,
                prompts::instant_replies_in_a_row_are_all_collected,
                prompts::a_first_prompt_waits_behind_a_trust_dialog,
                prompts::prompts_queue_behind_a_slow_turn,
                prompts::long_prompts_arrive_whole,
                prompts::a_draft_is_never_merged,
                prompts::no_prompt_answers_a_dialog,
                prompts::prefixes_and_endings_reach_the_model_as_text,
                prompts::each_queued_prompt_has_its_own_reply,
                sessions::two_spawned_in_one_folder_keep_their_sessions,
                sessions::two_typed_in_one_folder_keep_their_sessions,
                sessions::a_new_conversation_rebinds,
                history::a_stored_session_resumes_and_forks,
                history::a_stored_session_comes_back_after_a_reboot,
                sleep::a_prompt_or_a_key_wakes_it_in_its_session,
            }
        }
    };
}

macro_rules! scenarios {
    ($($module:ident::$name:ident,)*) => {$(
        #[test]
        #[ignore = "needs the real CLI: cargo xtask lab"]
        fn $name() {
            super::$module::$name(&super::Lab::new(AGENT));
        }
    )*};
}

agent!(claude, new_conversation: "/clear", trust: &["Down", "Enter"]);
agent!(codex, by_hand: "--no-daemon");
agent!(opencode, trust: &[], approval: "Allow once", interrupt: "Escape,Escape");
agent!(gemini, approval: "Allow once", by_hand: "--session-id $(cat /proc/sys/kernel/random/uuid)", forks: false, new_conversation: "/clear");
agent!(qwen, new_conversation: "/clear");
agent!(copilot, forks: false, interrupt: "Escape,Escape");

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn codex_on_its_shared_server_has_a_status_and_says_why_it_is_unbound() {
    let lab = Lab::new(Agent { id: "codex", ..Agent::USUAL });
    lab.type_into_shell("sh");
    lab.send("sh", "run: touch a.txt");
    lab.wait("sh", "blocked");
    lab.keys("sh", "Enter");
    lab.wait("sh", "idle");
    assert!(lab.path("project/a.txt").exists());
    let explanation = lab.explain("sh");
    assert!(explanation["session"].is_null(), "{explanation:#}");
    assert!(explanation["binding"].as_str().unwrap().contains("--no-daemon"), "{explanation:#}");
    assert!(lab.run(&["ctl", "read", "sh"]).json["message"].as_str().unwrap().contains("--no-daemon"));
}

/// Three scenarios do not apply. pi asks no permission by itself, and goes on when the lab's extension denies
/// a tool. It asks for trust only in a folder with pi settings. And nothing names the session of a pi that a
/// person started.
mod pi {
    const AGENT: super::Agent = super::Agent { id: "pi", approval: "Yes", ..super::Agent::USUAL };

    scenarios! {
        turns::a_dialog_outlives_the_daemon_and_a_person_answers_it,
        turns::a_quoted_dialog_reads_idle,
        conversation::a_chat_reads_sends_stops_and_continues,
        conversation::a_chat_uses_a_skill_a_picture_a_model_and_the_rewind_screen,
        turns::escape_interrupts_a_reply,
        turns::escape_interrupts_a_command,
        turns::an_api_error_fails_the_turn,
        prompts::instant_replies_in_a_row_are_all_collected,
        prompts::prompts_queue_behind_a_slow_turn,
        prompts::long_prompts_arrive_whole,
        prompts::a_draft_is_never_merged,
        prompts::no_prompt_answers_a_dialog,
        prompts::prefixes_and_endings_reach_the_model_as_text,
        prompts::each_queued_prompt_has_its_own_reply,
        sessions::two_spawned_in_one_folder_keep_their_sessions,
        sessions::a_new_conversation_rebinds,
        history::a_stored_session_resumes_and_forks,
        history::a_stored_session_comes_back_after_a_reboot,
        sleep::a_prompt_or_a_key_wakes_it_in_its_session,
    }
}
