//! Reading tasks from a Markdown checklist.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// Limit on tasks and schedules: bytes of a checklist. A longer one is refused.
pub const MAX_BYTES: u64 = 1 << 20;
/// Limit on tasks and schedules: levels of a checklist. More are refused.
const DEEPEST: usize = 16;

/// An item with a box. It comes after those that it waits for.
#[derive(Debug, Default, PartialEq)]
pub struct Item {
    pub line: usize,
    pub is_checked: bool,
    pub title: String,
    /// Its further lines, as they are written.
    pub details: String,
    pub gate: Option<String>,
    pub paths: Vec<String>,
    /// The places of earlier items.
    pub after: Vec<usize>,
    /// Titles or ids.
    pub after_named: Vec<String>,
}

/// An item whose end has yet to come.
struct Open {
    item: Item,
    /// Where its text goes on, after the box or after a box beneath it.
    from: usize,
    text: String,
    /// How many lists it is in.
    depth: usize,
}

pub fn parse(text: &str) -> Result<Vec<Item>, String> {
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    check_for_strays(text)?;
    let (mut items, mut open) = (Vec::<Item>::new(), Vec::<Open>::new());
    // For each list that is open: whether it is numbered, and the place of its last item.
    let mut lists: Vec<(bool, Option<usize>)> = Vec::new();
    let (mut item_start, mut line, mut counted) = (0, 1, 0);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TASKLISTS).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_)) if lists.len() == DEEPEST => {
                return Err(format!("lists nest {DEEPEST} deep at most"));
            }
            Event::Start(Tag::List(first)) => lists.push((first.is_some(), None)),
            Event::End(TagEnd::List(_)) => _ = lists.pop(),
            Event::Start(Tag::Item) => item_start = range.start,
            Event::TaskListMarker(is_checked) => {
                if let Some(outer) = open.last_mut() {
                    outer.text += &text[outer.from.min(item_start)..item_start];
                }
                (line, counted) = (line + text[counted..range.start].matches('\n').count(), range.start);
                let after = lists.last().and_then(|(is_numbered, last)| last.filter(|_| *is_numbered));
                let item = Item { line, is_checked, after: after.into_iter().collect(), ..Item::default() };
                open.push(Open { item, from: range.end, text: String::new(), depth: lists.len() });
            }
            Event::End(TagEnd::Item) => {
                let Some(ended) = open.pop_if(|it| it.depth == lists.len()) else { continue };
                lists.last_mut().into_iter().for_each(|(_, last)| *last = Some(items.len()));
                if let Some(outer) = open.last_mut() {
                    outer.item.after.push(items.len());
                    outer.from = range.end;
                }
                items.push(fill(ended.item, &(ended.text + &text[ended.from.min(range.end)..range.end]))?);
            }
            _ => {}
        }
    }
    Ok(items)
}

fn fill(mut item: Item, text: &str) -> Result<Item, String> {
    let mut lines = text.lines();
    lines.next().unwrap_or_default().trim().clone_into(&mut item.title);
    if item.title.is_empty() {
        return Err(format!("line {}: the box has no title beside it", item.line));
    }
    let (mut details, mut is_fenced) = (Vec::new(), false);
    for line in lines {
        is_fenced ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        let Some((name, value)) = field(line).filter(|_| !is_fenced) else {
            details.push(line);
            continue;
        };
        match name.as_str() {
            "gate" if item.gate.is_some() => {
                return Err(format!("line {}: {:?} has two gates", item.line, item.title));
            }
            "gate" => item.gate = Some(unquoted(value)),
            "paths" | "path" => item.paths.extend(value.split(',').map(unquoted)),
            "after" => item.after_named.push(unquoted(value)),
            _ => details.push(line),
        }
    }
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = details.iter().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let details: Vec<_> =
        details.iter().map(|line| line.get(margin..).unwrap_or_default().trim_end()).collect();
    details.join("\n").trim_matches('\n').clone_into(&mut item.details);
    Ok(item)
}

/// Its name in lower case and its value, of a line such as `gate: make` or `- **Gate:** make`.
fn field(line: &str) -> Option<(String, &str)> {
    let (name, value) = line.split_once(':')?;
    let opened = ["**", "__"].into_iter().find(|mark| name.matches(mark).count() == 1);
    let value = opened.and_then(|mark| value.strip_prefix(mark)).unwrap_or(value);
    Some((name.trim_matches([' ', '\t', '-', '*', '+', '_']).to_lowercase(), value))
}

/// Refuses what was meant as a box or a gate, but which Markdown does not take for one.
fn check_for_strays(text: &str) -> Result<(), String> {
    let (mut code, mut boxes, mut items, mut item) = (Vec::new(), Vec::new(), Vec::new(), 0..0);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TASKLISTS).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)) | Tag::HtmlBlock) => code.push(range),
            Event::Start(Tag::Item) => item = range,
            Event::TaskListMarker(_) => {
                boxes.push(range.start);
                items.push(item.clone());
            }
            _ => {}
        }
    }
    let (mut end, mut is_in_item, mut is_code) = (0, covers(items), covers(code));
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let start = end;
        end += line.len();
        let last = start + line.trim_end().len().saturating_sub(1);
        let has_box = boxes.get(boxes.partition_point(|at| *at < start)).is_some_and(|at| *at < end);
        let inside =
            line.trim_start().strip_prefix(['-', '*', '+']).and_then(|it| it.trim_start().strip_prefix('['));
        let is_like_a_box = inside
            .and_then(|it| it.split_once(']'))
            .is_some_and(|(mark, rest)| mark.trim().is_empty() && !rest.starts_with('('));
        match () {
            () if is_code(last) || has_box => {}
            () if is_like_a_box => return Err(format!("line {number}: write its box as `- [ ] Title`")),
            () if field(line).is_some_and(|(name, _)| name == "gate") && !is_in_item(last) => {
                return Err(format!("line {number}: this gate belongs to no item; indent it beneath one"));
            }
            () => {}
        }
    }
    Ok(())
}

/// Whether any of the ranges holds a place. Ranges and places come in order.
fn covers(ranges: Vec<Range<usize>>) -> impl FnMut(usize) -> bool {
    let mut ranges = ranges.into_iter().peekable();
    move |at| {
        while ranges.next_if(|range| range.end <= at).is_some() {}
        ranges.peek().is_some_and(|range| range.contains(&at))
    }
}

fn unquoted(value: &str) -> String {
    let value = value.trim();
    value
        .strip_prefix('`')
        .and_then(|it| it.strip_suffix('`'))
        .filter(|it| !it.contains('`'))
        .unwrap_or(value)
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: &str = "\
# Plan

- [ ] Ship it
  Mind the changelog.
  - [x] Done before
  - [ ] Parse dates
    - Gate: `cargo test dates`
    - paths: src/date/**, `tests`

  And the docs.

```
- [ ] Only an example
```

1. [ ] First
2. No box
3. [X] Second
4. [ ] Third
   after: Parse dates
";

    #[test]
    fn an_item_waits_for_those_beneath_it_and_for_the_number_before() {
        for text in [
            PLAN.to_owned(),
            PLAN.replace('\n', "\r\n"),
            PLAN.replace('\n', "\r"),
            PLAN.replace("Gate:", "**Gate:**"),
        ] {
            let items = parse(&text).unwrap();
            let outline: Vec<_> =
                items.iter().map(|it| (it.title.as_str(), it.is_checked, &it.after[..])).collect();
            let expected: [(_, _, &[usize]); 6] = [
                ("Done before", true, &[]),
                ("Parse dates", false, &[]),
                ("Ship it", false, &[0, 1]),
                ("First", false, &[]),
                ("Second", true, &[3]),
                ("Third", false, &[4]),
            ];
            assert_eq!(outline, expected);
            assert_eq!((items[1].gate.as_deref(), items[1].line), (Some("cargo test dates"), 6));
            assert_eq!(items[1].paths, ["src/date/**", "tests"]);
            assert_eq!(
                items[2].details.split_whitespace().collect::<Vec<_>>().join(" "),
                "Mind the changelog. And the docs."
            );
            assert_eq!(items[5].after_named, ["Parse dates"]);
        }
    }

    #[test]
    fn what_only_looks_like_a_box_or_a_gate_is_named() {
        for stray in ["- [] Two", "-[ ] Two", "gate: make"] {
            assert!(parse(&format!("- [ ] One\n\n{stray}\n")).unwrap_err().starts_with("line 3"), "{stray}");
            assert_eq!(parse(&format!("- [ ] One\n\n```\n{stray}\n```\n")).unwrap().len(), 1);
        }
    }
}
