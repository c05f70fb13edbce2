//! Screens whose output repeats itself, which a holder sends seldom unless it is asked.

use crate::support::{Hive, eventually};

#[test]
fn a_read_gives_the_counter_as_it_is_now() {
    let hive = Hive::empty();
    hive.write("project/step", "0");
    hive.script(
        "count",
        r"while :; do n=$((n + 1)) step=$(cat step); printf '\rstep 0%s, tick %s' $step $n; touch drawn-$step; sleep 0.05; done",
    );
    hive.ok(&["ctl", "run", "--name", "a", "count"]);
    for step in 1..=5 {
        std::fs::rename(hive.write("project/next", &step.to_string()), hive.path("project/step")).unwrap();
        eventually(|| {
            hive.path(&format!("project/drawn-{step}")).exists().then_some(()).ok_or("no frame".into())
        });
        let screen = hive.screen("a");
        assert!(screen.contains(&format!("step 0{step}")), "{screen}");
    }
}

#[test]
fn an_agent_without_input_rules_gets_no_prompt_while_its_counter_runs() {
    let is_left_alone = |_| {
        let hive = Hive::empty();
        hive.script(
            "slowpoke",
            r"stty -echo -icanon min 0; printf '\033[?2004h'
              for n in $(seq 10 60); do printf '\rLoading %s%%' $n; sleep 0.05; done
              early=$(cat); stty sane; printf '\nearly: [%s]\n' $early; exec cat",
        );
        hive.write(
            "hive/config/agents/slowpoke/agent.yaml",
            "manifestVersion: 1\nid: slowpoke\nlabel: Slowpoke\nbin: slowpoke\nenabled: true\ncaps: {promptDelivery: typed, \
             turnSignal: false, resume: none, supervise: human, blockedDetection: false}\n",
        );
        let mut spawn =
            hive.start(&["ctl", "spawn", "--agent", "slowpoke", "--name", "a", "--prompt", "hello"]);
        eventually(|| (hive.tiles().len() == 1).then_some(()).ok_or("no pane".into()));
        let screen = hive.see("a", "early: ");
        let _ = spawn.kill();
        spawn.wait().unwrap();
        screen.contains("early: []") && hive.see("a", "hello").contains("Loading 60%")
    };
    // A machine that stalls stops the counter, and then the prompt is rightly typed.
    assert!((0..3).any(is_left_alone));
}
