//! Choosing the rule that decides.

use std::collections::BTreeMap;

use super::view::{Lines, Page};
use super::{Dialog, Input, Reading, Rule, RuleSet, Rules, Scope, State, dialog};
use crate::Status;
use crate::screen::Screen;

impl Rules {
    pub fn read(&self, screen: &Screen) -> Reading {
        let lines = Lines::of(screen);
        let page = Page::new(&lines);
        let matches = self.sets.iter().filter_map(|set| set.first_match(&page));
        let winner = matches.reduce(|best, next| if next.1.priority > best.1.priority { next } else { best });
        let state = winner.map_or(self.default, |(_, rule)| rule.then);
        let mut rules = self.sets.iter().flat_map(|set| &set.rules);
        Reading {
            status: state.status(),
            rule: winner.map(|(index, rule)| rule.name.clone().unwrap_or_else(|| format!("#{}", index + 1))),
            title: winner.is_some_and(|(_, rule)| rule.scope == Scope::Title),
            menu: state == State::Menu,
            unknown: state == State::Unknown,
            idle_by_absence: !rules.any(Rule::says_idle),
            dialog: state.wait().map(|kind| {
                let rows = winner.and_then(|(_, rule)| {
                    rule.dialog.iter().chain([&rule.scope]).find_map(|scope| page.rows(scope))
                });
                match rows {
                    Some(rows) => dialog::read(kind, screen.rows[rows].iter().map(|row| row.text.as_str())),
                    None => Dialog { kind, text: String::new(), choices: Vec::new() },
                }
            }),
        }
    }

    /// Whether some screen would be read as `status`.
    pub fn can_read(&self, status: Status) -> bool {
        self.states().any(|state| !matches!(state, State::Unknown | State::Menu) && state.status() == status)
    }

    pub fn can_be_unknown(&self) -> bool {
        self.states().any(|state| state == State::Unknown)
    }

    fn states(&self) -> impl Iterator<Item = State> {
        self.sets.iter().flat_map(|set| &set.rules).map(|rule| rule.then).chain([self.default])
    }

    /// The input box of a screen, given what [`Rules::read`] made of that screen.
    pub fn input(&self, screen: &Screen, reading: &Reading) -> Input {
        if reading.menu || reading.status == Status::Blocked {
            return Input::Absent;
        }
        let lines = Lines::of(screen);
        self.input.as_ref().map_or(Input::Unknown, |rule| rule.read(screen, &Page::new(&lines)))
    }

    /// The value of each launch option that the screen tells, by the option's id.
    pub fn shown_options(&self, screen: &Screen) -> BTreeMap<String, String> {
        let lines = Lines::of(screen);
        let page = Page::new(&lines);
        let shown = self.options.iter().filter_map(|(id, values)| {
            let whole = page.view(&Scope::Screen)?;
            let (value, _) = values.iter().find(|(_, when)| when.holds(&whole, Some(&page)))?;
            Some((id.clone(), value.clone()))
        });
        shown.collect()
    }
}

impl RuleSet {
    fn first_match(&self, page: &Page) -> Option<(usize, &Rule)> {
        let mut matches = self.rules.iter().enumerate().filter(|(_, rule)| {
            page.view(&rule.scope).is_some_and(|view| rule.when.holds(&view, Some(page)))
        });
        let first = matches.next()?;
        // A plain title is no proof of idle, so unless it was given a priority it yields to later rules.
        let yields = |rule: &Rule| {
            rule.says_idle() && rule.scope == Scope::Title && rule.priority == rule.then.priority()
        };
        if yields(first.1) { matches.find(|(_, rule)| !yields(rule)).or(Some(first)) } else { Some(first) }
    }
}

impl Rule {
    fn says_idle(&self) -> bool {
        matches!(self.then, State::Idle | State::Done)
    }
}
