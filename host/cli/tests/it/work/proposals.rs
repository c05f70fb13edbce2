//! `hive land --pr`, against a bare remote and a stand-in for `gh` that follows its manual.

use super::{data, error, line, repository, turn, worker};
use crate::support::sh;

const GH: &str = r#"
url=https://forge.example/dev/project/pull/7
case "$1 $2" in
"pr create")
    [ -e ~/request ] && { echo "a pull request for branch already exists: $url" >&2; exit 1; }
    shift 2; printf '%s\n' "$@" > ~/request; echo "Creating pull request" >&2; echo $url;;
"pr view")
    [ "$4" = --json ] || exit 2
    echo '{"url": "'$url'", "state": "OPEN", "statusCheckRollup": ['"$(cat ~/checks)"']}';;
*) exit 2;;
esac"#;

#[test]
fn a_pull_request_is_opened_for_what_passed_and_its_checks_show_in_the_row() {
    let hive = repository();
    worker(&hive, "rev");
    turn(&hive, "rev", "touch work");
    hive.script("gh", GH);
    assert!(error(&hive, &["land", "rev", "--pr"], "merge_unavailable").contains("no remote"));
    sh(
        &hive,
        "git clone -q --bare . ../remote.git; git -C ../remote.git branch -qD rev; git remote add origin ../remote.git",
    );
    sh(&hive, "git remote set-url origin ~/remote.git; git fetch -q origin");
    sh(&hive, "touch unpublished; git add .; git commit -qm unpublished");
    let (main, pushed) = (sh(&hive, "git rev-parse main"), || {
        sh(&hive, "git -C ~/remote.git for-each-ref --format='%(subject)' refs/heads/rev")
    });
    error(&hive, &line("land rev --pr --message Work --gate false", &[]), "gate_failed");
    assert_eq!(pushed(), "");

    let status = r#"{"__typename": "StatusContext", "context": "lint", "state": "SUCCESS"}"#;
    let run = |conclusion: &str| {
        format!(r#"{status}, {{"__typename": "CheckRun", "name": "test", "conclusion": "{conclusion}"}}"#)
    };
    hive.write("checks", &run(""));
    let url = data(&hive, "land rev --pr --message Work")["url"].take();
    assert_eq!(url, "https://forge.example/dev/project/pull/7");
    assert_eq!((pushed(), sh(&hive, "git rev-parse main")), ("Work".into(), main));
    assert!(sh(&hive, "xargs < ~/request").starts_with("--base main --head rev --title Work --body"));
    hive.tile("rev", |tile| tile["landing"]["words"] == "checks: 1 pending, 1 passed");
    hive.kill_daemon();
    hive.write("checks", &run("FAILURE"));
    hive.tile("rev", |tile| {
        tile["landing"]["words"] == "checks: 1 failed, 1 passed" && tile["landing"]["url"] == url
    });

    turn(&hive, "rev", "touch mend");
    hive.write("checks", &run("SUCCESS"));
    assert_eq!((data(&hive, "land rev --pr --message Mend")["url"].take(), pushed()), (url, "Mend".into()));
    hive.tile("rev", |tile| tile["landing"]["stage"] == "succeeded");
}
