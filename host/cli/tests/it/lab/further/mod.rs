//! The nine agents of the bundled catalog that were run. Each is added because its program is found.

mod provided;
mod typing;

use typing::FirstRun;

use super::{Agent, Lab};

macro_rules! agents {
    ($($module:ident $id:literal $first_run:expr => $($scenario:ident)*;)*) => {$(
        mod $module {
            use super::{Agent, FirstRun, Lab, provided, typing};

            fn lab() -> Lab {
                Lab::new(Agent { id: $id, ..Agent::USUAL })
            }

            agents!(@test a_first_prompt_answers_no_dialog, typing::a_first_prompt_answers_no_dialog(lab(), &$first_run));
            agents!(@each typing: only_an_answer_approves_a_command_and_only_once prompts_arrive_whole_and_once);
            agents!(@each provided: each_turn_ends_as_it_did $($scenario)*);
        }
    )*};
    (@each $module:ident: $($name:ident)*) => {$(agents!(@test $name, $module::$name(&lab()));)*};
    (@test $name:ident, $body:expr) => {
        #[test]
        #[ignore = "needs the real CLI: cargo xtask lab"]
        fn $name() {
            $body;
        }
    };
}

agents! {
    aider "aider" FirstRun::Folder("main.py", "n,Enter") => each_level_holds two_in_one_file_take_no_reply_of_the_other resumes;
    cline "cline" FirstRun::Notice("CLINE_DISABLE_CLINE_PASS_NOTICE")
        => each_level_holds two_keep_their_sessions resumes speaks_acp a_tall_reply_is_work;
    continue_cli "continue" FirstRun::SignIn(".continue") => each_level_holds two_keep_their_sessions resumes forks;
    crush "crush" FirstRun::Folder("main.py", "n") => each_level_holds two_keep_their_sessions;
    grok "grok" FirstRun::Folder("AGENTS.md", "y")
        => each_level_holds two_keep_their_sessions resumes forks an_installed_hook_is_heard speaks_acp a_cut_dialog_gives_its_whole_command;
    hermes "hermes" FirstRun::SignIn(".hermes") => each_level_holds two_keep_their_sessions resumes an_installed_hook_is_heard speaks_acp;
    kilo "kilo" FirstRun::None => each_level_holds two_keep_their_sessions resumes forks an_installed_hook_is_heard speaks_acp;
    kimi "kimi" FirstRun::Folder("AGENTS.md", "Enter") => each_level_holds two_keep_their_sessions resumes an_installed_hook_is_heard speaks_acp;
    mistral_vibe "mistral-vibe" FirstRun::Folder("AGENTS.md", "Enter")
        => each_level_holds two_keep_their_sessions resumes an_installed_hook_is_heard speaks_acp a_first_prompt_outlasts_the_welcome;
}

/// Some of these agents take most of a minute to start.
fn await_status(lab: &Lab, status: &str) {
    lab.ok(&["ctl", "wait", "rev", "--until", status, "--timeout", "120000"]);
}

fn send(lab: &Lab, prompt: &str) {
    lab.ok(&["ctl", "send", "rev", "--timeout", "120000", "--", prompt]);
}
