//! Everything that a key or the palette can do. A row here is also a line of the help screen.

use hive_protocol::PaneId;
use hive_protocol::methods::Direction::{Down, Left, Right, Up};
use hive_protocol::methods::{Sideways, SplitDirection, View};

use crate::help::Help;
use crate::{agents, arrange, palette};

use crate::screen::{Command, Context};
use crate::surround::themes::ThemePicker;
use crate::views::{self, Ledger};

pub struct Action {
    /// What the settings call it.
    pub name: &'static str,
    /// The default keys after the prefix, with spaces between them.
    pub keys: &'static str,
    pub title: &'static str,
    pub run: fn(&mut Context),
}

const fn action(
    name: &'static str,
    keys: &'static str,
    title: &'static str,
    run: fn(&mut Context),
) -> Action {
    Action { name, keys, title, run }
}

#[rustfmt::skip]
pub const GROUPS: &[(&str, &[Action])] = &[
    ("Agents", &[
        action("next-waiting", "space", "Go to who needs you", arrange::next_waiting),
        action("new-agent", "a", "Start an agent", |it| it.open(agents::NewAgent::default())),
        action("history", "h", "Resume or fork a session", |it| it.open(agents::History::default())),
        action("why", "w", "Why it has this status", agents::why),
        action("resume-queue", "C", "Let a held queue go on", arrange::resume_queue),
        action("sleep", "Z", "Put it to sleep", arrange::sleep),
        action("hand-over", "T", "Hand its work to another", agents::hand_over),
        action("standing", "A", "Standing answers", |it| it.open(agents::Standing::default())),
        action("usage", "u", "Usage: tokens by day", |it| it.open(agents::Usage::default())),
        action("settings", "s", "Settings for agents", |it| it.open(agents::Settings::default())),
        action("go-to", "g", "Go to any agent or pane", |it| it.open(palette::go_to(it.model))),
        action("next-agent", "j", "Next in the sidebar", |it| arrange::step_in_sidebar(it, 1)),
        action("previous-agent", "k", "Previous in the sidebar", |it| arrange::step_in_sidebar(it, -1)),
        action("last-pane", ";", "Back to the last pane", |it| it.command(Command::LastPane)),
    ]),
    ("Work", &[
        action("review", "e", "Review what it changed", |it| with_pane(it, |it, pane| views::open_work(it, pane, None))),
        action("turns", "U", "Its turns, and undo", |it| with_pane(it, views::open_turns)),
        action("land", "l", "Land its work", |it| with_pane(it, |it, pane| it.open(views::Landing::of(pane)))),
        action("approvals", "y", "Requests that wait", |it| it.open(Ledger::of(views::Approvals))),
        action("queue", "Q", "Queued prompts", |it| it.open(Ledger::of(views::Queue))),
        action("tasks", "B", "Board of tasks", |it| it.open(Ledger::of(views::Tasks))),
        action("schedules", "S", "Schedules", |it| it.open(Ledger::of(views::Schedules))),
    ]),
    ("Panes", &[
        action("split-right", "v | %", "Split to the right", |it| arrange::split(it, SplitDirection::Right)),
        action("split-down", "- \"", "Split downwards", |it| arrange::split(it, SplitDirection::Down)),
        action("zoom", "z", "Zoom or unzoom the pane", arrange::zoom),
        action("scrollback", "[ pageup", "Scroll back and copy", |it| it.command(Command::Scrollback)),
        action("search", "/", "Search the scrollback", |it| it.command(Command::Search)),
        action("next-pane", "o", "Next pane of the tab", arrange::next_pane),
        action("focus-left", "left", "Pane to the left", |it| arrange::focus_towards(it, Left)),
        action("focus-right", "right", "Pane to the right", |it| arrange::focus_towards(it, Right)),
        action("focus-up", "up", "Pane above", |it| arrange::focus_towards(it, Up)),
        action("focus-down", "down", "Pane below", |it| arrange::focus_towards(it, Down)),
        action("resize-left", "H", "Move the border left", |it| arrange::resize(it, Left)),
        action("resize-down", "J", "Move the border down", |it| arrange::resize(it, Down)),
        action("resize-up", "K", "Move the border up", |it| arrange::resize(it, Up)),
        action("resize-right", "L", "Move the border right", |it| arrange::resize(it, Right)),
        action("join-pane", "m", "Bring a pane into this tab", |it| it.open(palette::join(it.model))),
        action("break-pane", "!", "Move the pane to a new tab", arrange::break_pane),
        action("rename-pane", "r", "Rename the pane", arrange::rename_pane),
        action("restart-pane", "R", "Restart an ended pane", arrange::restart_pane),
        action("close-pane", "x", "Close the pane", arrange::close_pane),
    ]),
    ("Tabs and workspaces", &[
        action("new-tab", "c", "New tab with a shell", arrange::new_tab),
        action("next-tab", "n", "Next tab", |it| arrange::step_tab(it, 1)),
        action("previous-tab", "p", "Previous tab", |it| arrange::step_tab(it, -1)),
        action("move-tab-left", "<", "Move the tab left", |it| arrange::move_tab(it, Sideways::Left)),
        action("move-tab-right", ">", "Move the tab right", |it| arrange::move_tab(it, Sideways::Right)),
        action("rename-tab", ",", "Rename the tab", arrange::rename_tab),
        action("close-tab", "&", "Close the tab", arrange::close_tab),
        action("open-workspace", "O", "Open a folder as a workspace", arrange::open_workspace),
        action("next-workspace", "tab", "Next workspace", arrange::next_workspace),
        action("rename-workspace", "$", "Rename the workspace", arrange::rename_workspace),
        action("pin-workspace", "", "Pin or unpin the workspace", arrange::pin_workspace),
        action("close-workspace", "", "Close the workspace", arrange::close_workspace),
    ]),
    ("Views", &[
        action("files", "f", "Files", |it| views::open(it, View::Files)),
        action("diff", "D", "Changes and notes", |it| views::open(it, View::Diff)),
        action("git", "G", "Branches and commits", |it| views::open(it, View::Git)),
        action("mission", "M", "Cost of running agents", |it| views::open(it, View::Mission)),
    ]),
    ("hive", &[
        action("palette", ": enter", "Command palette", |it| it.command(Command::Palette)),
        action("sidebar", "b", "Show or hide the sidebar", |it| it.command(Command::ToggleSidebar)),
        action("theme", "t", "Choose a theme", |it| it.open(ThemePicker::default())),
        action("help", "?", "Show the keys", |it| it.open(Help::default())),
        action("demo", "", "Leave and watch the demo", |it| it.command(Command::Demo)),
        action("quit", "q d", "Leave; panes keep running", |it| it.command(Command::Quit)),
    ]),
];

fn with_pane(context: &mut Context, run: fn(&mut Context, PaneId)) {
    arrange::current(context).into_iter().for_each(|summary| run(context, summary.pane));
}

pub fn all() -> impl Iterator<Item = &'static Action> {
    GROUPS.iter().flat_map(|(_, actions)| *actions)
}

pub fn named(name: &str) -> Option<&'static Action> {
    all().find(|action| action.name == name)
}
