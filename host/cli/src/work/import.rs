//! `hive task add --from`: adding the tasks of a checklist, all or none.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use hive_protocol::methods::{Task, TaskAdd, TaskDelete};
use serde_json::json;

use super::checklist::{self, Item, MAX_BYTES};
use super::task;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};

/// `common` has what the command line says of them all.
pub fn run(host: &Host, file: &Path, common: &TaskAdd, output: Output) -> Outcome {
    let refuse =
        |why: String| Failure::new("BAD_REQUEST", format!("{}: {why}; no task was added", file.display()));
    let items = read(file)
        .map_err(|error| error.to_string())
        .and_then(|text| checklist::parse(&text))
        .map_err(refuse)?;
    if items.is_empty() {
        return Err(refuse("it has no item with a box, such as `- [ ] Parse dates`".to_owned()));
    }
    let (mut known, mut added) = (task::all(host)?, Vec::new());
    known.retain(|task| project(&task.cwd) == project(&common.cwd));
    if let Err(why) = add_all(host, &items, common, &known, &mut added) {
        added.into_iter().rev().for_each(|task: Task| drop(host.call(&TaskDelete { id: task.id })));
        return Err(refuse(why));
    }
    if added.len() < items.len() {
        output
            .remark(&format!("left out, as checked or on the board already: {}", items.len() - added.len()));
    }
    output.result(json!({"tasks": added}), || task::table_of(&added))
}

/// The top of the repository around a folder, or else that folder.
fn project(folder: &Option<String>) -> Option<&Path> {
    let folder = Path::new(folder.as_ref()?);
    folder.ancestors().find(|it| it.join(".git").exists()).or(Some(folder))
}

fn read(file: &Path) -> io::Result<String> {
    let source: Box<dyn Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    if source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it is over {} MiB", MAX_BYTES >> 20)));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is not UTF-8")),
    }
}

fn add_all(
    host: &Host,
    items: &[Item],
    common: &TaskAdd,
    known: &[Task],
    added: &mut Vec<Task>,
) -> Result<(), String> {
    // For each item, the tasks that stand for it. A checked one hands on what it waited for.
    let mut ids: Vec<Vec<String>> = Vec::new();
    for (place, item) in items.iter().enumerate() {
        let fail = |why: String| format!("line {}: {why}", item.line);
        let mut deps: Vec<_> = item.after.iter().flat_map(|earlier| ids[*earlier].clone()).collect();
        for name in &item.after_named {
            let words = |title: &str| title.replace(['*', '`'], "").to_lowercase();
            let is_named = |title: &str| words(title) == words(name);
            let above: Vec<_> =
                items[..place].iter().zip(&ids).filter(|(it, _)| is_named(&it.title)).collect();
            match (&above[..], known.iter().rfind(|task| is_named(&task.id) || is_named(&task.title))) {
                ([(_, ids)], _) => deps.extend(ids.iter().cloned()),
                ([], Some(task)) => deps.push(task.id.clone()),
                ([], None) => {
                    return Err(fail(format!(
                        "no task above it or on the board is called {name:?}; each `after:` names one, so reword a sentence that starts so"
                    )));
                }
                _ => return Err(fail(format!("several tasks above it are called {name:?}"))),
            }
        }
        let prompt = (!item.details.is_empty()).then(|| format!("{}\n\n{}", item.title, item.details));
        if item.is_checked {
            ids.push(deps);
        } else if let Some(same) = known.iter().find(|task| task.title == item.title && task.prompt == prompt)
        {
            ids.push(vec![same.id.clone()]);
        } else {
            let request = TaskAdd {
                title: item.title.clone(),
                prompt,
                paths: [&item.paths[..], &common.paths].concat(),
                deps: [deps, common.deps.clone()].concat(),
                gate: item.gate.clone().or(common.gate.clone()),
                cwd: common.cwd.clone(),
            };
            let task = host.call(&request).map_err(|failure| fail(failure.message))?.task;
            ids.push(vec![task.id.clone()]);
            added.push(task);
        }
    }
    Ok(())
}
