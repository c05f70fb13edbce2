//! What tasks and automations share: a project's folder, a pane that works there, and a gate.

pub mod gate;
pub mod shift;

use std::path::Path;
use std::rc::Rc;

use hive_catalog::Wish;
use hive_core::Millis;
use hive_protocol::Error;
use hive_protocol::methods::{AccessLevel, Exit, Origin, WhichWorkspace};
use hive_term::{CaptureRange, CaptureRequest};

use super::launch::advise;
use super::one_shot::OneShot;
use super::worktrees::{Site, setup};
use super::{Fleet, Label, NewPane};
use crate::base::{Job, invalid};
use crate::git::worktree::Start;
use crate::pane::{Confined, Pane, PaneState};

/// Limit on tasks and schedules: bytes of a title. A longer one is refused.
pub const MAX_TITLE_BYTES: usize = 256;
/// Limit on tasks and schedules: bytes of a task's or a schedule's prompt. A longer one is refused.
pub const MAX_PROMPT_BYTES: usize = 32 * 1024;
/// Limit on tasks and schedules: bytes of a gate's command. A longer one is refused.
pub const MAX_GATE_BYTES: usize = 4096;
const KEPT_OUTPUT_BYTES: usize = 2048;
const CLOSED: &str = "the worker's pane was closed";

/// The real path of `cwd`, or else of that workspace's folder, or else of the active one's.
pub fn project_folder(fleet: &Fleet, cwd: Option<&str>, workspace_id: Option<&str>) -> Result<String, Error> {
    let which = WhichWorkspace { workspace: None, workspace_id: workspace_id.map(str::to_owned) };
    let folder = &cwd.map_or_else(|| fleet.folder_of(&which), |cwd| Ok(cwd.to_owned()))?;
    let real = Some(Path::new(folder)).filter(|it| it.is_absolute() && it.is_dir());
    real.and_then(|it| it.canonicalize().ok()?.into_os_string().into_string().ok())
        .ok_or_else(|| invalid(format!("{folder:?} is not the absolute path of a folder")))
}

pub fn plan(
    fleet: &Fleet,
    cwd: &str,
    agent: &str,
    level: AccessLevel,
    prompt: &str,
) -> Result<OneShot, Error> {
    let wish = Wish { agent: Some(agent), ..Wish::default() };
    OneShot::plan(&fleet.fresh_registry_in(cwd), &wish, level, prompt)
}

/// Gets the worktree of `branch` ready, if there is one. A new branch starts at the project's head.
pub async fn prepare<'a>(fleet: &'a Fleet, origin: Origin, branch: Option<&str>) -> Result<Site<'a>, Error> {
    prepare_at(fleet, origin, branch, "HEAD").await
}

pub async fn prepare_at<'a>(
    fleet: &'a Fleet,
    origin: Origin,
    branch: Option<&str>,
    base: &str,
) -> Result<Site<'a>, Error> {
    let site = Site::enter_from(fleet, origin, branch, Start::Otherwise(base)).await?;
    site.or_undo(site.set_up(None).await).await?;
    Ok(site)
}

pub async fn launch(
    fleet: &Rc<Fleet>,
    run: OneShot,
    title: String,
    key: Option<String>,
    origin: Origin,
) -> Result<Rc<Pane>, Error> {
    let advice = run.advice.clone();
    let pane = NewPane { title: Some(title), key, ..new_pane(run, origin) };
    fleet.launch(pane).await.map_err(|error| advise(error, &advice))
}

fn new_pane(run: OneShot, origin: Origin) -> NewPane {
    NewPane {
        argv: run.invocation.argv,
        env: run.invocation.env,
        launch_session: run.invocation.session,
        prompt_argument: Some(run.prompt),
        confined: Confined::at(Some(run.level), &run.agent, &origin.cwd),
        one_shot_of: Some(run.agent.clone()),
        label: Label::Given(run.agent),
        origin,
        ..NewPane::default()
    }
}

/// Waits for the pane's program to end. The error says how it failed.
pub async fn outcome(pane: &Pane) -> Result<(), String> {
    match pane.until(None, |state| state.exit()).await {
        Ok(Some(Exit { code: Some(0), .. })) => Ok(()),
        Ok(Some(Exit { code: Some(code), .. })) => Err(format!("the worker exited with {code}")),
        Ok(Some(Exit { signal: Some(signal), .. })) => {
            Err(format!("the worker was ended by signal {signal}"))
        }
        Ok(_) => Err("the worker was lost, as in a reboot".to_owned()),
        Err(_) => Err(CLOSED.to_owned()),
    }
}

/// Waits for `work`, and meanwhile shows each change of the time at which a live agent goes on by itself.
pub async fn showing_resets<T>(
    pane: &Pane,
    work: impl Future<Output = T>,
    mut show: impl FnMut(Option<Millis>),
) -> T {
    let (mut work, mut shown) = (std::pin::pin!(work), None);
    loop {
        let news = move |state: &PaneState| Some(state.resumes_at()).filter(|at| shown != Some(*at));
        tokio::select! {
            biased;
            result = &mut work => return result,
            Ok(Some(at)) = pane.until(None, news) => show(*shown.insert(at)),
        }
    }
}

pub async fn last_output(pane: &Pane) -> Option<String> {
    if pane.state().is_closed() {
        return None;
    }
    let (_, capture) =
        pane.capture(CaptureRequest { range: CaptureRange::Recent, lines: 40, styled: false }).await.ok()?;
    Some(end_of(&capture.text)).filter(|text| !text.is_empty())
}

fn end_of(text: &str) -> String {
    text[text.floor_char_boundary(text.len().saturating_sub(KEPT_OUTPUT_BYTES))..].trim().to_owned()
}

/// Ends the gates and the setup commands that run.
pub async fn stop_commands(fleet: &Fleet) {
    for job in [gate::JOB_PREFIX, setup::JOB_PREFIX].iter().flat_map(|it| Job::all(&fleet.places, it)) {
        job.stop();
        job.ending().await;
    }
}
