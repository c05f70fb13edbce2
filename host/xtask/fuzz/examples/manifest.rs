//! An `agent.yaml`, and the commands and rules of one that is accepted.
#![cfg_attr(feature = "libfuzzer", no_main)]

use hive_fuzz::rules;
use hive_manifest::{Access, Launch, Trust, parse_agent};

hive_fuzz::fuzz_target!(|data: &[u8]| {
    let parsed = match parse_agent(data, "agent.yaml".as_ref(), Trust::Trusted) {
        Ok(parsed) => parsed,
        Err(problems) => {
            assert!(!problems.is_empty());
            return rules::show(&problems);
        }
    };
    rules::show(&parsed.warnings);
    let agent = parsed.value;
    agent.rules.iter().for_each(|it| rules::apply(it, data));

    let launch = Launch { unattended: true, prompt: Some("hello".into()), ..Launch::default() };
    let started = agent.launch(&launch);
    let earlier = started.as_ref().map(|it| it.argv.clone()).unwrap_or_default();
    let (resumed, forked) = (agent.resume("s1", &earlier), agent.fork("s1", &earlier));
    for command in [started, resumed, forked, agent.one_shot(Access::ReadOnly, "hello", "s1"), agent.acp()] {
        assert!(command.ok().is_none_or(|it| it.argv[0] == agent.bin));
    }
});
