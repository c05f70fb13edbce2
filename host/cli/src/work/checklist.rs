//! Reading tasks from a Markdown checklist.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

pub const MAX_BYTES: u64 = 1 << 20;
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
        let field = line.trim().trim_start_matches(['-', '*', '+']).split_once(':').filter(|_| !is_fenced);
        let Some((name, value)) = field else {
            details.push(line);
            continue;
        };
        match name.trim().to_lowercase().as_str() {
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
        for text in [PLAN.to_owned(), PLAN.replace('\n', "\r\n")] {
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
}
