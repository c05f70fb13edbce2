mod bad_input;
mod detection;
mod example;
mod launch;
mod rules;
mod values;

use std::path::Path;

use hive_manifest::{Agent, Parsed, Problems, Trust, parse_agent};

const PLAIN: &str = "\
manifestVersion: 1
id: wren
label: Wren Coder
bin: wren-cli
enabled: true
caps:
  promptDelivery: typed
  turnSignal: false
  resume: none
  supervise: human
  blockedDetection: true
";

fn parse(text: &str, trust: Trust) -> Result<Parsed<Agent>, Problems> {
    parse_agent(text.as_bytes(), Path::new("agent.yaml"), trust)
}

/// The plain manifest with more keys, which must load without a warning.
#[track_caller]
fn agent(more: &str) -> Agent {
    let parsed = parse(&format!("{PLAIN}{more}"), Trust::Trusted)
        .unwrap_or_else(|all| panic!("{}", all.render(false)));
    assert!(parsed.warnings.is_empty(), "{}", parsed.warnings.render(false));
    parsed.value
}

#[track_caller]
fn refused(text: &str, trust: Trust, cause: &str) {
    let problems = parse(text, trust).expect_err(cause);
    assert!(problems.list[0].message.contains(cause), "wanted {cause:?} in:\n{}", problems.render(false));
}

#[track_caller]
fn refused_with(more: &str, cause: &str) {
    refused(&format!("{PLAIN}{more}"), Trust::Trusted, cause);
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}
