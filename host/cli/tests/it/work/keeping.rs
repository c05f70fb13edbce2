//! No undo, redo or landing loses a byte that the user wrote, whatever came before.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{repository, turn, worker};
use crate::support::{Hive, sh};

const FILES: [&str; 5] = ["a.txt", "b.txt", "new.txt", "d/deep.txt", "ignored.log"];
const DEEDS: [&str; 8] = [
    "echo agent >> F",
    "sed -i '1i agent' F",
    "echo agent > F",
    "rm F",
    "mv F moved",
    "echo agent >> F; git add -A; git commit -qm work",
    "rm .gitignore",
    "git add -A; git commit -qm work; git merge --no-edit main || git merge --abort; echo agent >> F",
];

#[derive(Clone, Debug)]
enum Step {
    Edit { file: usize, is_in_checkout: bool, is_dos: bool },
    CommitCheckout,
    Turn { deed: usize, file: usize },
    Command(&'static str),
}

fn step() -> impl Strategy<Value = Step> {
    let commands = vec![
        "undo",
        "undo",
        "undo --turn 1",
        "undo --partial",
        "redo",
        "redo --partial",
        "land",
        "land --squash",
    ];
    prop_oneof![
        6 => (0..FILES.len(), prop::bool::weighted(0.3), any::<bool>())
            .prop_map(|(file, is_in_checkout, is_dos)| Step::Edit { file, is_in_checkout, is_dos }),
        2 => Just(Step::CommitCheckout),
        3 => (0..DEEDS.len(), 0..FILES.len()).prop_map(|(deed, file)| Step::Turn { deed, file }),
        5 => prop::sample::select(commands).prop_map(Step::Command),
    ]
}

fn contents(folder: &Path) -> BTreeMap<&'static str, Option<String>> {
    FILES
        .into_iter()
        .chain(["moved", ".gitignore"])
        .map(|name| (name, fs::read_to_string(folder.join(name)).ok()))
        .collect()
}

fn play(hive: &Hive, steps: &[Step]) {
    let (worktree, checkout) = (PathBuf::from(worker(hive, "rev")), hive.path("project"));
    // Each line that the user wrote and no agent has destroyed.
    let mut written: Vec<(PathBuf, String)> = Vec::new();
    // What an agent destroyed in its worktree may go from the checkout too, when that lands.
    let mut doomed = Vec::new();
    let stands =
        |(file, line): &(PathBuf, String)| fs::read_to_string(file).is_ok_and(|text| text.contains(line));
    for (number, step) in steps.iter().enumerate() {
        match step {
            Step::Edit { file, is_in_checkout, is_dos } => {
                let file = if *is_in_checkout { &checkout } else { &worktree }.join(FILES[*file]);
                let line = format!("user {number}.{}", if *is_dos { "\r\n" } else { "\n" });
                fs::create_dir_all(file.parent().unwrap()).unwrap();
                fs::File::options()
                    .append(true)
                    .create(true)
                    .open(&file)
                    .unwrap()
                    .write_all(line.as_bytes())
                    .unwrap();
                written.push((file, line));
            }
            Step::CommitCheckout => _ = sh(hive, "git add -A; git commit -q --allow-empty -m mine"),
            Step::Turn { deed, file } => {
                let in_worktree = |(file, line): &(PathBuf, String)| {
                    file.strip_prefix(&checkout)
                        .is_ok_and(|name| stands(&(worktree.join(name), line.clone())))
                };
                let exposed: Vec<_> = written.iter().filter(|it| in_worktree(it)).cloned().collect();
                turn(hive, "rev", &format!("mkdir -p d; {}; true", DEEDS[*deed].replace('F', FILES[*file])));
                doomed.extend(exposed.into_iter().filter(|it| !in_worktree(it)));
                written.retain(stands);
            }
            Step::Command(words) => {
                let (before, args) =
                    (contents(&worktree), words.split(' ').chain(["rev"]).collect::<Vec<_>>());
                let answer = hive.run(&args);
                assert!(
                    !["internal", "git_error"].iter().any(|code| answer.json["code"] == *code),
                    "step {number}: {}",
                    answer.json
                );
                if words.starts_with("undo") && answer.code == 0 {
                    hive.ok(&["redo", "rev"]);
                    assert_eq!(contents(&worktree), before, "step {number}: a redo takes the undo back");
                    hive.ok(&args);
                } else if answer.code != 0 && !words.starts_with("land") {
                    assert_eq!(contents(&worktree), before, "step {number}: a refusal changes nothing");
                }
                let follows_a_move = |line: &String| {
                    stands(&(checkout.join("moved"), line.clone()))
                        || stands(&(worktree.join("moved"), line.clone()))
                };
                written.retain(|it| {
                    stands(it)
                        || !words.starts_with("land")
                        || !(doomed.contains(it) || follows_a_move(&it.1))
                });
                let lost: Vec<_> = written.iter().filter(|it| !stands(it)).collect();
                assert!(lost.is_empty(), "step {number}: {words} lost {lost:?}");
            }
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 4, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_command_loses_what_the_user_wrote(steps in prop::collection::vec(step(), 30)) {
        let hive = repository();
        sh(&hive, "seq 9 > a.txt; seq 9 > b.txt; git add .; git commit -qm more");
        play(&hive, &steps);
    }
}
