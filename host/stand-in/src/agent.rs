//! The conversation: how keys and the passing of time move it on.

use std::collections::VecDeque;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use crate::hooks::{Answer, Hook};
use crate::input::{Draft, Key};
use crate::options::{Knobs, Options};
use crate::process::Process;
use crate::store::{Outcome, Record, Store, new_id};
use crate::turn::{self, Dialog, Phase, Task, Work};

pub const SPINNER_STEP: Duration = Duration::from_millis(100);

pub struct Agent {
    pub knobs: Knobs,
    pub store: Store,
    pub phase: Phase,
    pub keys: VecDeque<Key>,
    pub draft: Draft,
    pub queue: VecDeque<String>,
    pub yes_selected: bool,
    /// Until this time it shows nothing new and leaves keys waiting.
    pub lagging: Option<Instant>,
    pub exit: Option<ExitCode>,
    /// The hook that may answer the dialog, and that dialog if it is kept back meanwhile.
    consulting: Option<(Hook, Option<Dialog>)>,
    pasted_at: Option<Instant>,
    /// When a slow `/clear` ends, and drops whatever was typed during it.
    clearing: Option<Instant>,
}

impl Agent {
    pub fn new(options: Options, knobs: Knobs) -> Result<Self> {
        let mut agent = Self {
            store: Store::open(knobs.home.clone(), &options)?,
            phase: Phase::Splash(Instant::now() + knobs.splash),
            knobs,
            keys: VecDeque::new(),
            draft: Draft::default(),
            queue: options.prompt.into_iter().filter(|prompt| !prompt.trim().is_empty()).collect(),
            yes_selected: true,
            lagging: None,
            exit: None,
            consulting: None,
            pasted_at: None,
            clearing: None,
        };
        if agent.knobs.splash.is_zero() {
            agent.leave_splash();
            agent.start_queued()?;
        }
        Ok(agent)
    }

    /// When `advance` must next be called even if nothing arrives.
    pub fn deadline(&self) -> Option<Instant> {
        let next_step = Instant::now() + SPINNER_STEP;
        self.lagging.or(self.clearing).or(match &self.phase {
            Phase::Splash(until) => Some(*until),
            Phase::Ready(_) | Phase::Asking(_) => None,
            Phase::Working(Work { task: Task::Reply { over, .. }, since }) => {
                Some(next_step.min(*since + *over))
            }
            Phase::Working(Work { task: Task::Fail(_), since }) => Some(*since),
            Phase::Working(_) => self.knobs.spinner.then_some(next_step),
        })
    }

    pub fn advance(&mut self) -> Result<()> {
        self.lagging.take_if(|until| *until <= Instant::now());
        // Work moves on before keys do, so that a turn is drawn at least once before it ends.
        if self.lagging.is_none() {
            self.work()?;
            self.obey_hook()?;
        }
        while self.lagging.is_none() && self.exit.is_none() {
            self.start_queued()?;
            let Some(key) = self.keys.pop_front() else { break };
            self.press(key)?;
        }
        Ok(())
    }

    fn leave_splash(&mut self) {
        let trust = self.knobs.trust.then(|| Dialog::Trust { folder: self.store.cwd.clone() });
        self.phase = trust.map_or(Phase::Ready(None), Phase::Asking);
    }

    fn work(&mut self) -> Result<()> {
        match &mut self.phase {
            Phase::Splash(until) if *until <= Instant::now() => {
                self.keys.clear();
                self.leave_splash();
            }
            Phase::Working(Work { task: Task::Reply { text, over }, since }) if since.elapsed() >= *over => {
                let text = std::mem::take(text);
                let (input_tokens, output_tokens) = (self.store.tokens(), text.len().div_ceil(4));
                self.store.append(Record::Reply { id: new_id(), text, input_tokens, output_tokens })?;
                self.end(Outcome::Finished)?;
            }
            Phase::Working(Work { task: Task::Run { id, process }, .. }) => {
                if let Some((ok, output)) = process.result()? {
                    self.store.append(Record::Result { id: id.clone(), ok, output })?;
                    self.phase =
                        Task::reply(if ok { "The command succeeded." } else { "The command failed." })
                            .start();
                }
            }
            Phase::Working(Work { task: Task::Fail(_), .. }) => self.end(Outcome::Failed)?,
            _ => {}
        }
        Ok(())
    }

    fn consult_hook(&mut self) -> Result<()> {
        let Phase::Asking(dialog) = &self.phase else { return Ok(()) };
        let holds = self.knobs.hook_holds;
        let payload = match dialog {
            Dialog::Permission { id, command } => {
                json!({"type": "permission", "id": id, "text": command, "holds": holds})
            }
            Dialog::Question(text) => {
                json!({"type": "question", "id": new_id(), "text": text, "holds": holds})
            }
            Dialog::Trust { .. } => return Ok(()),
        };
        let Some(hook) = self.store.start_hook(payload)? else { return Ok(()) };
        self.consulting = Some((hook, holds.then(|| dialog.clone())));
        if holds {
            self.phase = Task::Hang.start();
        }
        Ok(())
    }

    /// Ends the hook that could answer the dialog, and shows the dialog if it was kept back.
    fn stop_consulting(&mut self) {
        if let Some((_, Some(dialog))) = self.consulting.take() {
            self.phase = Phase::Asking(dialog);
        }
    }

    fn obey_hook(&mut self) -> Result<()> {
        let Some((hook, _)) = &mut self.consulting else { return Ok(()) };
        let Some(answer) = hook.ending()? else { return Ok(()) };
        self.stop_consulting();
        match (answer, &self.phase) {
            (Some(Answer::Allow(true)), _) => self.answer(true)?,
            (Some(Answer::Deny(reason)), Phase::Asking(dialog)) => {
                if let Dialog::Permission { id, .. } = dialog {
                    self.store.append(Record::Result {
                        id: id.clone(),
                        ok: false,
                        output: reason.clone(),
                    })?;
                }
                self.phase = Task::reply(format!("Denied: {reason}")).start();
            }
            (Some(Answer::Choose(words)), _) => {
                self.phase = Task::reply(format!("You chose {}.", words.join(", "))).start()
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, outcome: Outcome) -> Result<()> {
        self.stop_consulting();
        if let Phase::Asking(Dialog::Permission { id, .. })
        | Phase::Working(Work { task: Task::Run { id, .. }, .. }) = &self.phase
        {
            self.store.append(Record::Result {
                id: id.clone(),
                ok: false,
                output: "Stopped by the user.".into(),
            })?;
        }
        let error = self.phase.error().filter(|_| matches!(outcome, Outcome::Failed));
        self.phase = Phase::Ready(Some(outcome));
        self.store.append_end(outcome, error)?;
        if let Some(text) = self.store.continuation.take() {
            self.queue.push_front(text);
        }
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        self.phase = Phase::Ready(None);
        self.store.clear()
    }

    fn start_queued(&mut self) -> Result<()> {
        if self.clearing.take_if(|until| *until <= Instant::now()).is_some() {
            self.draft.take();
            self.queue.clear();
            self.clear()?;
        }
        while let Some(text) =
            self.queue.pop_front_if(|_| self.clearing.is_none() && matches!(self.phase, Phase::Ready(_)))
        {
            match text.trim() {
                "/exit" => self.exit = Some(ExitCode::SUCCESS),
                "/clear" if self.knobs.clear.is_zero() => self.clear()?,
                "/clear" => self.clearing = Some(Instant::now() + self.knobs.clear),
                _ => {
                    self.phase = turn::plan(&text, &self.knobs);
                    self.store.append_prompt(text)?;
                    if let Phase::Asking(Dialog::Permission { id, command }) = &self.phase {
                        self.store.append(Record::Tool { id: id.clone(), command: command.clone() })?;
                    }
                    self.consult_hook()?;
                }
            }
        }
        Ok(())
    }

    fn press(&mut self, key: Key) -> Result<()> {
        match (&self.phase, key) {
            (Phase::Splash(_), _) => {}
            (_, Key::Paste(_)) if !self.knobs.reload.is_zero() => {
                self.phase = Phase::Splash(Instant::now() + std::mem::take(&mut self.knobs.reload));
            }
            (Phase::Asking(_), Key::Character(digit @ ('1' | '2'))) => self.answer(digit == '1')?,
            (Phase::Asking(_), Key::Enter) => self.answer(self.yes_selected)?,
            (Phase::Asking(Dialog::Question(_)) | Phase::Working(_), Key::Escape | Key::Interrupt) => {
                self.yes_selected = true;
                self.end(Outcome::Interrupted)?;
            }
            (Phase::Asking(_), Key::Escape | Key::Interrupt) => self.answer(false)?,
            (Phase::Asking(_), key @ (Key::Up | Key::Down)) => self.yes_selected = matches!(key, Key::Up),
            (Phase::Asking(_), _) => {}
            (_, Key::Interrupt | Key::EndOfInput) if self.draft.is_empty() => {
                self.exit = Some(ExitCode::SUCCESS)
            }
            (_, Key::Enter) if self.pasted_at.is_some_and(|at| at.elapsed() < self.knobs.fold_enter) => {
                self.draft.before.push('\n');
            }
            (_, Key::Enter) => {
                let text = self.draft.take();
                if !text.trim().is_empty() {
                    self.queue.push_back(text.trim_end_matches('\n').into());
                    self.lagging = (!self.knobs.lag.is_zero()).then(|| Instant::now() + self.knobs.lag);
                }
            }
            (_, key) => {
                if matches!(key, Key::Paste(_)) {
                    self.pasted_at = Some(Instant::now());
                }
                self.draft.edit(key);
            }
        }
        Ok(())
    }

    fn answer(&mut self, yes: bool) -> Result<()> {
        self.stop_consulting();
        self.yes_selected = true;
        let Phase::Asking(dialog) = &self.phase else { return Ok(()) };
        match dialog {
            Dialog::Trust { .. } if yes => self.phase = Phase::Ready(None),
            Dialog::Trust { .. } => self.exit = Some(ExitCode::FAILURE),
            Dialog::Permission { id, command } if yes => {
                self.phase = Task::Run { id: id.clone(), process: Process::spawn(command)? }.start();
            }
            Dialog::Permission { .. } => self.end(Outcome::Interrupted)?,
            Dialog::Question(_) => {
                self.phase = Task::reply(if yes { "You chose Yes." } else { "You chose No." }).start()
            }
        }
        Ok(())
    }
}
