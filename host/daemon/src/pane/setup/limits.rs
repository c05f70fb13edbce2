//! What an agent's settings keep it from doing.

use hive_catalog::manifest::Agent;

use super::{Found, Site, Source, find};
use crate::pane::approvals::limits_of_rules;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// It must ask first.
    Asks,
    /// It may not change something, which a read-only access level also sees to.
    Changes,
    /// It may not use something, and nothing else sees to that.
    Tools,
}

pub struct Limit {
    pub reach: Reach,
    /// The same for one limit in two agents' settings.
    pub what: String,
    pub why: String,
}

pub struct Limits {
    all: Vec<Limit>,
    /// A setting that lifts its permission prompts.
    pub lifted: Option<Found>,
}

impl Limit {
    pub fn unreadable(source: &Source) -> Limit {
        Limit { reach: Reach::Tools, what: source.to_string(), why: format!("{source} cannot be read") }
    }
}

impl Limits {
    pub fn of(agent: &Agent, site: &Site) -> Limits {
        let (settings, sources) = (&agent.settings, site.settings_of(agent));
        let limit = |reach, found: Found| Limit {
            reach,
            what: format!("{}={}", found.key, found.value),
            why: found.to_string(),
        };
        let mut all: Vec<_> =
            find(&settings.restricting, &sources).into_iter().map(|it| limit(Reach::Changes, it)).collect();
        for denial in find(&settings.denying, &sources).into_iter().map(|it| limit(Reach::Tools, it)) {
            if all.iter().all(|known| known.what != denial.what) {
                all.push(denial);
            }
        }
        all.extend(limits_of_rules(&agent.dialog, site));
        Limits { all, lifted: find(&settings.lifting, &sources).pop() }
    }

    /// One of this reach that `other` does not have.
    pub fn beyond(&self, other: &Limits, reach: Reach) -> Option<&Limit> {
        let is_shared = |limit: &Limit| other.all.iter().any(|it| it.reach == reach && it.what == limit.what);
        self.all.iter().find(|limit| limit.reach == reach && !is_shared(limit))
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}
