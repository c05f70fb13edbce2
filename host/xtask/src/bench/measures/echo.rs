//! From a key to its echo, through hive's interface and through tmux, and what an idle interface writes.

use std::ffi::OsStr;
use std::time::{Duration, Instant};

use anyhow::Result;
use hive_term::Size;

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::samples::{Samples, show};
use super::support::table::Row;
use super::support::tmux::Tmux;
use super::support::wait;
use crate::pty::UserTerminal;

const SIZE: Size = Size::new(160, 48);
const FLOOD: &str = "yes 0123456789 0123456789 0123456789 0123456789\r";
/// The keys of one line, after which it is cleared.
const KEYS: usize = 20;

struct Client {
    terminal: UserTerminal,
    split: &'static str,
    other_pane: &'static str,
}

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let hive = Hive::start(run.program, Provider::With)?;
    let tmux = Tmux::new(&hive)?;
    let start = |argv: &[&OsStr]| {
        let mut terminal = UserTerminal::run(argv, hive.env(), &hive.path("project"), SIZE)?;
        terminal.see("ready>").map(|_| terminal)
    };
    hive.shell()?;
    let ours = start(&[run.program.canonicalize()?.as_os_str()])?;
    let attach = tmux.command(&["new", "sh -i"]);
    let theirs = start(&[attach.get_program()].into_iter().chain(attach.get_args()).collect::<Vec<_>>())?;
    let mut clients = [
        Client { terminal: ours, split: "\x1dv", other_pane: "\x1do" },
        Client { terminal: theirs, split: "\x02v", other_pane: "\x02o" },
    ];
    for client in &mut clients {
        client.terminal.press(client.split)?;
        client.terminal.until(|screen| screen.snapshot().text().matches("ready>").count() == 2)?;
    }

    let seconds = run.full_or_quick(20, 3);
    wait::pause(Duration::from_secs(1))?;
    clients[0].terminal.catch_up()?;
    wait::pause(Duration::from_secs(seconds))?;
    let written = clients[0].terminal.catch_up()?;
    let idle = Row::new("Output of an idle interface", format!("{written} bytes in {seconds} s"));
    let mut rows = vec![idle.goal("0", written == 0)];

    for (floods, name) in [(false, "Key to echo"), (true, "Key to echo beside a flood")] {
        let mut samples = <[Samples; 2]>::default();
        // In turns, so that a change in the machine's load hits both.
        for _ in 0..run.full_or_quick(15, 3) {
            for (client, samples) in clients.iter_mut().zip(&mut samples) {
                client.type_line(floods, samples)?;
            }
        }
        let [ours, theirs] = samples.each_ref().map(|samples| samples.percentile(50));
        let goal = format!("p50 at most tmux's, {}", show(theirs));
        rows.push(samples[0].row(name, None).goal(goal, ours <= theirs));
        rows.push(samples[1].row(format!("{name}, in tmux"), None));
    }
    drop((clients, tmux));
    hive.stop().map(|()| rows)
}

impl Client {
    fn press_in_other_pane(&mut self, keys: &str) -> Result<()> {
        for keys in [self.other_pane, keys, self.other_pane] {
            self.terminal.press(keys)?;
            wait::pause(Duration::from_millis(100))?;
        }
        Ok(())
    }

    fn type_line(&mut self, floods: bool, samples: &mut Samples) -> Result<()> {
        let count = |screen: &hive_term::Terminal| {
            (0..3).flat_map(|row| screen.cells(row)).filter(|(text, ..)| *text == "Q").count()
        };
        if floods {
            self.press_in_other_pane(FLOOD)?;
        }
        for typed in 1..=KEYS {
            wait::stagger(typed as u64)?;
            self.terminal.catch_up()?;
            let pressed = Instant::now();
            self.terminal.press("Q")?;
            samples.push(self.terminal.until(|screen| count(screen) == typed)? - pressed);
        }
        if floods {
            self.press_in_other_pane("\x03")?;
        }
        self.terminal.press("\x15")?;
        self.terminal.until(|screen| count(screen) == 0).map(drop)
    }
}
