//! The loop. It sleeps until the user, the daemon or a deadline needs it.

mod daemon;
mod draw;
mod effects;
mod keyboard;
mod mouse;
mod sight;

use std::collections::VecDeque;
use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use hive_os::wait::{PollFd, PollFlags, Timespec, poll};
use hive_protocol::PaneId;
use hive_term::Palette;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};

use crate::chrome::Chrome;
use crate::hosts::Afar;
use crate::keymap::Keymap;
use crate::link::Jobs;
use crate::model::Model;
use crate::pane::{Mirror, Start};
use crate::screen::Places;
use crate::theme::Theme;
use crate::tty::input::{Input, Reader};
use crate::tty::painter::Painter;
use crate::tty::{self, Modes};
use crate::{Ending, Options};

/// How long keys wait for a daemon that does not answer.
const LONGEST_HOLD: Duration = Duration::from_secs(5);

pub struct App {
    options: Options,
    model: Model,
    keymap: Keymap,
    /// What a layer chose in place of the terminal's own colours.
    chosen_theme: Option<Theme>,
    palette: Option<Palette>,
    palette_is_news: bool,
    chrome: Chrome,
    places: Places,
    screens: effects::Screens,
    mirrors: Vec<Mirror>,
    link: daemon::Link,
    jobs: Jobs<daemon::Finished>,

    reader: Reader,
    last_read: Instant,
    inputs: VecDeque<Input>,
    /// Since when input waits for what earlier input does.
    held_since: Option<Instant>,
    keys: keyboard::Keys,
    sight: sight::Sight,
    grab: Option<mouse::Grab>,
    clicks: crate::key::Clicks,
    /// The pane whose scrollback is on its way.
    recalling: Option<(PaneId, Start)>,
    /// The saved host's pane that is about to get the terminal.
    attaching: Option<Afar>,
    has_focus: bool,
    last_pane: Option<PaneId>,

    painter: Painter,
    modes: Modes,
    out: String,
    frames: draw::Frames,
    toast: Option<(String, bool, Instant)>,
    ending: Option<Ending>,
}

impl App {
    pub fn new(options: Options) -> io::Result<App> {
        Ok(App {
            model: Model { client: options.origin.clone(), ..Model::default() },
            options,
            keymap: Keymap::default(),
            chosen_theme: None,
            palette: None,
            palette_is_news: false,
            chrome: Chrome::default(),
            places: Places::default(),
            screens: effects::Screens::new(),
            mirrors: Vec::new(),
            link: daemon::Link::default(),
            jobs: Jobs::new()?,
            reader: Reader::default(),
            last_read: Instant::now(),
            inputs: VecDeque::new(),
            held_since: None,
            keys: keyboard::Keys::default(),
            sight: sight::Sight::default(),
            grab: None,
            clicks: Default::default(),
            recalling: None,
            attaching: None,
            has_focus: true,
            last_pane: None,
            painter: Painter::new(tty::area()),
            modes: Modes::default(),
            out: String::new(),
            frames: draw::Frames::default(),
            toast: None,
            ending: None,
        })
    }

    pub fn run(mut self) -> io::Result<Ending> {
        let mut resized = tty::signal_pipe(&[SIGWINCH])?;
        let told_to_end = tty::signal_pipe(&[SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let mut told_to_stop = tty::signal_pipe(&[SIGTSTP])?;
        let mut terminal = tty::take()?;
        self.painter = Painter::new(tty::area());
        self.connect();
        self.follow_hosts();
        loop {
            let ready = self.wait([&told_to_end, &told_to_stop, &resized])?;
            let [ends, stops, resizes, keys, jobs, streams @ ..] = &ready[..] else { continue };
            if *ends || *keys && !self.read_keys() {
                return Ok(Ending::Left);
            }
            // Before anything else, since an echo waits for it.
            let (panes, events) = streams.split_at(streams.len() - usize::from(self.link.events.is_some()));
            let attached = self.mirrors.iter_mut().filter(|mirror| mirror.stream.is_some());
            let mut is_lost = false;
            for (mirror, _) in attached.zip(panes).filter(|(_, is_ready)| **is_ready) {
                mirror.receive();
                is_lost |= mirror.stream.is_none();
            }
            if is_lost {
                self.lose_pane();
            }
            if events == [true] {
                self.receive_events();
            }
            if *jobs {
                self.jobs.take().into_iter().for_each(|finished| self.finish(finished));
            }
            if *resizes && resized.read(&mut [0; 64])? > 0 {
                self.painter = Painter::new(tty::area());
                self.frames.is_due = true;
            }
            if *stops && told_to_stop.read(&mut [0; 64])? > 0 {
                self.look_away();
                drop(terminal);
                if !tty::suspend(&told_to_end)? {
                    return Ok(Ending::Left);
                }
                terminal = tty::take()?;
                self.draw_anew();
            }
            self.meet_deadlines();
            self.handle_inputs();
            if let Some(ending) = self.ending {
                return Ok(ending);
            }
            if let Some(Afar { host, pane }) = self.attaching.take() {
                self.look_away();
                drop(terminal);
                let daemon = self.options.hosts.daemon(&host).map_err(io::Error::other);
                let attached = daemon.and_then(|daemon| (self.options.attach)(&daemon.socket, pane));
                terminal = tty::take()?;
                self.draw_anew();
                attached.unwrap_or_else(|error| self.show_toast(error.to_string(), true));
            }
            self.draw();
            self.note_target();
            tty::write(self.out.as_bytes())?;
            self.out.clear();
        }
    }

    /// Whether each is ready: the three signals, the keyboard, jobs, every attached pane, and last any events.
    fn wait(&self, signals: [&UnixStream; 3]) -> io::Result<Vec<bool>> {
        let stdin = rustix::stdio::stdin();
        let mut sources = Vec::from(signals.map(|signal| PollFd::new(signal, PollFlags::IN)));
        sources.extend([PollFd::new(&stdin, PollFlags::IN), PollFd::new(&self.jobs.finished, PollFlags::IN)]);
        let streams = self.mirrors.iter().flat_map(|mirror| &mirror.stream).chain(&self.link.events);
        sources.extend(streams.map(|stream| stream.interest()));
        let deadlines = [
            self.reader.patience().map(|patience| self.last_read + patience),
            self.held_since.map(|since| since + LONGEST_HOLD),
            self.toast.as_ref().map(|toast| toast.2),
            self.link.retry_at,
            self.screens.deadline(),
            self.next_draw(),
        ];
        let timeout =
            deadlines.into_iter().flatten().min().map(|due| due.saturating_duration_since(Instant::now()));
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        rustix::io::retry_on_intr(|| poll(&mut sources, timeout.as_ref()))?;
        Ok(sources.iter().map(|source| !source.revents().is_empty()).collect())
    }

    /// False if the terminal has closed.
    fn read_keys(&mut self) -> bool {
        let mut buffer = [0; 4096];
        let read = rustix::io::retry_on_intr(|| rustix::io::read(rustix::stdio::stdin(), &mut buffer));
        let Ok(length @ 1..) = read else { return false };
        self.last_read = Instant::now();
        self.inputs.extend(self.reader.feed(&buffer[..length]));
        true
    }

    fn meet_deadlines(&mut self) {
        let now = Instant::now();
        if self.reader.patience().is_some_and(|patience| self.last_read + patience <= now) {
            self.inputs.extend(self.reader.flush());
        }
        self.frames.is_due |= self.toast.take_if(|toast| toast.2 <= now).is_some();
        if self.link.retry_at.take_if(|at| *at <= now).is_some() {
            self.retry();
        }
        self.wake_screens(now);
    }

    /// What follows a key that moves the focus must reach the new pane, however fast it is typed.
    fn handle_inputs(&mut self) {
        self.open_scrollback();
        while !self.inputs.is_empty() && self.ending.is_none() {
            let is_held = self.link.is_behind() || self.recalling.is_some();
            if is_held && self.held_since.get_or_insert_with(Instant::now).elapsed() < LONGEST_HOLD {
                return;
            }
            self.recalling = None;
            if self.waits_for_screen() {
                break;
            }
            // Mouse targets and mirrors come from the last frame.
            if self.frames.is_due && self.screens.overlay().is_none() {
                self.draw();
            }
            self.note_target();
            if let Some(input) = self.inputs.pop_front() {
                self.sight.next_input();
                self.handle(input);
            }
        }
        self.held_since = None;
    }

    fn mirror(&mut self, pane: PaneId) -> Option<&mut Mirror> {
        self.mirrors.iter_mut().find(|mirror| mirror.id == pane)
    }

    fn focused_mirror(&mut self) -> Option<&mut Mirror> {
        self.mirror(self.model.focused()?)
    }
}
