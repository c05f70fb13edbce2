//! Reading tasks from a Markdown checklist.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::checklist_fields::{field, indent, paths, unquoted, whole_value};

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
                let beside = text[range.start..].lines().next().and_then(|it| it.split_once(']'));
                if beside.is_none_or(|(_, title)| title.trim().is_empty()) {
                    return Err(format!("line {line}: the box has no title beside it"));
                }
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
    let mut lines = text.lines().peekable();
    lines.next().unwrap_or_default().trim().clone_into(&mut item.title);
    let at = item.line;
    let refuse = |why: String| format!("line {at}: {why}");
    let (mut details, mut is_fenced) = (Vec::new(), false);
    while let Some(line) = lines.next() {
        is_fenced ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        let Some((name, value)) = field(line).filter(|_| !is_fenced) else {
            details.push(line);
            continue;
        };
        let value = whole_value(line, value, &mut lines).ok_or_else(|| {
            refuse(format!("write all of `{name}:` on its own line, or end that line with a backslash"))
        })?;
        match name.as_str() {
            "gate" if item.gate.is_some() => return Err(refuse(format!("{:?} has two gates", item.title))),
            "gate" => item.gate = Some(unquoted(&value).to_owned()),
            "after" => item.after_named.push(unquoted(&value).to_owned()),
            _ => item.paths.extend(paths(&value).map_err(refuse)?),
        }
    }
    let margin =
        details.iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line)).min().unwrap_or(0);
    let details: Vec<_> =
        details.iter().map(|line| line.get(margin..).unwrap_or_default().trim_end()).collect();
    details.join("\n").trim_matches('\n').clone_into(&mut item.details);
    Ok(item)
}

/// Refuses what was meant as a box or a field, but which Markdown does not take for one.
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
    let mut follows_item = false;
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
        let is_inside = is_in_item(last);
        // Elsewhere, the names of the other fields may open a sentence.
        let stray = field(line).filter(|(name, _)| !is_inside && (name == "gate" || follows_item));
        match stray {
            _ if is_code(last) || has_box => {}
            _ if is_like_a_box => return Err(format!("line {number}: write its box as `- [ ] Title`")),
            Some((name, _)) => {
                return Err(format!(
                    "line {number}: this `{name}:` belongs to no item; indent it beneath one"
                ));
            }
            None => {}
        }
        if !line.trim().is_empty() {
            follows_item = is_inside;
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
    fn a_field_is_read_whole_or_refused() {
        let read = |lines: &str| parse(&format!("- [ ] One\n  {lines}\n")).map(|mut items| items.remove(0));
        for gate in ["gate: make \\\n    && make test", "gate: \"make && make test\""] {
            let item = read(gate).unwrap();
            assert_eq!((item.gate.as_deref(), &*item.details), (Some("make && make test"), ""));
        }
        assert_eq!(read("gate: 'a' && 'b'").unwrap().gate.unwrap(), "'a' && 'b'");
        for paths in ["\"a b\", src/*.{c,h}", "['a b', 'src/*.{c,h}']", "`a b`, `src/*.{c,h}`,"] {
            assert_eq!(read(&format!("paths: {paths}")).unwrap().paths, ["a b", "src/*.{c,h}"], "{paths}");
        }
        assert!(read("paths: a b").unwrap_err().contains("commas"));
        for (paths, expected) in [("`a, b`", ["a", "b"]), ("[ab].c, [d]", ["[ab].c", "[d]"])] {
            assert_eq!(read(&format!("paths: {paths}")).unwrap().paths, expected, "{paths}");
        }
        for cut in ["gate: make\n    test", "gate: make\n  && make test", "gate: make \\", "paths:\n  - src"]
        {
            assert!(read(cut).unwrap_err().contains("on its own line"), "{cut}");
        }
    }

    #[test]
    fn what_only_looks_like_a_box_or_a_gate_is_named() {
        for stray in ["- [] Two", "-[ ] Two", "gate: make", "paths: src", "After: One"] {
            assert!(parse(&format!("- [ ] One\n\n{stray}\n")).unwrap_err().starts_with("line 3"), "{stray}");
            assert_eq!(parse(&format!("- [ ] One\n\n```\n{stray}\n```\n")).unwrap().len(), 1);
        }
    }

    #[test]
    fn a_bare_box_takes_no_title_from_beneath_its_child() {
        let refusal = super::parse("- [ ]\n\t- [ ] Child\n\n  Later words\n").unwrap_err();
        assert_eq!(refusal, "line 1: the box has no title beside it");
    }
}
