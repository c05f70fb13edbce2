//! The `layout` namespace, and the methods of `pane` that concern a pane's place.

use hive_protocol::methods::*;
use hive_protocol::tree::MAX_DEPTH;
use hive_protocol::{Code, Error, Event, PaneId, PaneRef, Position};

use crate::base::invalid;
use crate::fleet::layout::{NOMINAL_TAB, Spot, Tab};
use crate::fleet::{NewPane, Placement};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

const MOST_CELLS: u32 = 1000;

fn find(call: &Call<'_>, wanted: Option<&PaneRef>) -> Result<(PaneId, Spot), Error> {
    let pane = call.fleet.find_or_focused(wanted)?.id;
    Ok((pane, call.fleet.layout().locate(pane)?))
}

fn nothing_there() -> Error {
    Code::NotFound.error("no pane lies in that direction")
}

fn too_deep() -> Error {
    Code::LimitExceeded.error(format!("splits nest {MAX_DEPTH} deep at most"))
}

impl Serve for PaneSplit {
    async fn serve(self, call: &Call<'_>) -> Result<PanePlace, Error> {
        let anchor = call.fleet.find_or_focused(self.pane.as_ref())?;
        let spot = call.fleet.layout().locate(anchor.id)?;
        let path = call.fleet.layout().tab(spot).tree.path_to(anchor.id);
        path.filter(|path| path.len() < MAX_DEPTH).ok_or_else(too_deep)?;
        let (cwd, placement) =
            (anchor.state().existing_folder(), Placement::Beside(anchor.id, self.direction));
        let pane = call.launch(NewPane::shell(cwd, placement, self.focus.unwrap_or(true))).await?.id;
        Ok(call.fleet.layout().locate(pane)?.of_pane(pane))
    }
}

impl Serve for PaneFocus {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        call.fleet.focus(find(call, self.pane.as_ref())?.0);
        Ok(Done {})
    }
}

impl Serve for PaneNeighbor {
    async fn serve(self, call: &Call<'_>) -> Result<Neighbor, Error> {
        let (pane, spot) = find(call, self.pane.as_ref())?;
        Ok(Neighbor { pane, neighbor: call.fleet.layout().tab(spot).tree.neighbor(pane, self.direction) })
    }
}

impl Serve for PaneFocusDirection {
    async fn serve(self, call: &Call<'_>) -> Result<ThePane, Error> {
        let found = PaneNeighbor { pane: self.pane, direction: self.direction }.serve(call).await?;
        let pane = found.neighbor.ok_or_else(nothing_there)?;
        call.fleet.focus(pane);
        Ok(ThePane { pane })
    }
}

impl Serve for PaneLayout {
    async fn serve(self, call: &Call<'_>) -> Result<PaneGeometry, Error> {
        let (pane, spot) = find(call, self.pane.as_ref())?;
        let tree = call.fleet.layout().tab(spot).tree.clone();
        Ok(PaneGeometry {
            place: spot.of_pane(pane),
            logical_size: LogicalSize { width: Rect::LOGICAL.width, height: Rect::LOGICAL.height },
            rect: tree.rect_of(pane, Rect::LOGICAL).expect("it was found in this tab"),
            tree,
        })
    }
}

impl Serve for PaneEdges {
    async fn serve(self, call: &Call<'_>) -> Result<TouchedEdges, Error> {
        let PaneGeometry { place, logical_size, rect, .. } =
            PaneLayout { pane: self.pane }.serve(call).await?;
        let (right, bottom) =
            (rect.x + rect.width == logical_size.width, rect.y + rect.height == logical_size.height);
        Ok(TouchedEdges {
            pane: place.pane,
            edges: Edges { left: rect.x == 0, right, top: rect.y == 0, bottom },
        })
    }
}

impl Serve for PaneResize {
    async fn serve(self, call: &Call<'_>) -> Result<ThePane, Error> {
        let cells = Some(self.cells.unwrap_or(1)).filter(|cells| (1..=MOST_CELLS).contains(cells));
        let cells = cells.ok_or_else(|| invalid("`cells` is 1 to 1000"))?;
        let (pane, spot) = find(call, self.pane.as_ref())?;
        call.fleet.rearrange(|layout| {
            layout
                .tab_mut(spot)
                .tree
                .push_border(pane, self.direction, cells, NOMINAL_TAB)
                .ok_or_else(nothing_there)
        })?;
        call.fleet.events.publish(Event::PaneResized { pane, cells });
        Ok(ThePane { pane })
    }
}

impl Serve for PaneMove {
    async fn serve(self, call: &Call<'_>) -> Result<PanePlace, Error> {
        let (pane, from) = find(call, self.pane.as_ref())?;
        let beside = self.beside.as_ref().map(|other| find(call, Some(other))).transpose()?;
        let place = call.fleet.rearrange(|layout| {
            let had_focus = layout.focused() == Some(pane);
            let workspace = &mut layout.workspaces[from.workspace];
            match (self.tab, self.new_tab, beside) {
                (None, true, None) => workspace.tabs.push(Tab::of(pane)),
                _ if self.tab == Some(Position(from.tab + 1))
                    || beside.is_some_and(|(_, spot)| spot == from) =>
                {
                    return Err(invalid("it is in that tab already"));
                }
                (None, false, Some((other, spot))) => {
                    layout.tab_mut(spot).split(other, SplitDirection::Auto, pane).ok_or_else(too_deep)?;
                }
                (Some(Position(number)), false, None) => {
                    let target = number.checked_sub(1).and_then(|index| workspace.tabs.get_mut(index));
                    let target = target.ok_or_else(|| Code::NotFound.error("there is no such tab"))?;
                    target.split(target.focus, SplitDirection::Auto, pane).ok_or_else(too_deep)?;
                }
                _ => return Err(invalid("give one of `tab`, `new_tab` and `beside`")),
            }
            layout.take_out(from, pane);
            if had_focus {
                layout.focus(pane);
            }
            Ok(layout.locate(pane)?.of_pane(pane))
        })?;
        call.fleet.events.publish(Event::PaneMoved(place.clone()));
        if let Some(moved) = call.fleet.pane(pane) {
            moved.announce(&moved.state(), Event::TerminalMoved);
        }
        Ok(place)
    }
}

impl Serve for PaneSwap {
    async fn serve(self, call: &Call<'_>) -> Result<PanesSwapped, Error> {
        let ((pane, spot), with) = (find(call, self.pane.as_ref())?, call.fleet.find(&self.with)?.id);
        call.fleet.rearrange(|layout| {
            layout.tab_mut(spot).tree.swap(pane, with).ok_or_else(|| invalid("the panes are not in one tab"))
        })?;
        let swapped = PanesSwapped { pane, with };
        call.fleet.events.publish(Event::PaneSwapped(swapped.clone()));
        Ok(swapped)
    }
}

impl Serve for PaneZoom {
    async fn serve(self, call: &Call<'_>) -> Result<Zoom, Error> {
        call.fleet.zoom(find(call, self.pane.as_ref())?.0, self.enabled)
    }
}

impl Serve for AttachPane {
    async fn serve(self, call: &Call<'_>) -> Result<ThePane, Error> {
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?.id;
        call.fleet.focus(pane);
        call.fleet.zoom(pane, Some(true))?;
        Ok(ThePane { pane })
    }
}

impl Serve for LayoutExport {
    async fn serve(self, call: &Call<'_>) -> Result<TabLayout, Error> {
        let layout = call.fleet.layout();
        let spot = layout.select_tab(&self.which)?;
        Ok(TabLayout {
            place: spot.on_wire(),
            focus: layout.tab(spot).focus,
            tree: layout.tab(spot).tree.clone(),
        })
    }
}

impl Serve for LayoutApply {
    async fn serve(self, call: &Call<'_>) -> Result<TabPlace, Error> {
        if self.tree.depth() > MAX_DEPTH {
            return Err(too_deep());
        }
        let sorted_panes = |tree: &Tree| {
            let mut panes = tree.panes();
            panes.sort_unstable();
            panes
        };
        let place = call.fleet.rearrange(|layout| {
            let spot = layout.select_tab(&self.which)?;
            let tab = layout.tab_mut(spot);
            if sorted_panes(&self.tree) != sorted_panes(&tab.tree) || !self.tree.has_valid_ratios() {
                return Err(invalid("the tree must name each pane of the tab once, with ratios from 0 to 1"));
            }
            (tab.focus, tab.tree) = (self.focus.unwrap_or(tab.focus), self.tree);
            tab.tree
                .contains(tab.focus)
                .then(|| spot.on_wire())
                .ok_or_else(|| invalid("`focus` is not in the tree"))
        })?;
        call.fleet.events.publish(Event::LayoutApplied(place.clone()));
        Ok(place)
    }
}

impl Serve for LayoutSetSplitRatio {
    async fn serve(self, call: &Call<'_>) -> Result<SplitRatio, Error> {
        if !(0.0..=1.0).contains(&self.ratio) {
            return Err(invalid("`ratio` is from 0 to 1"));
        }
        let place = call.fleet.rearrange(|layout| {
            let spot = layout.select_tab(&self.which)?;
            let Some(Tree::Split { ratio, .. }) = layout.tab_mut(spot).tree.at_mut(&self.path) else {
                return Err(Code::NotFound.error("there is no split at that path"));
            };
            *ratio = self.ratio;
            Ok(spot.on_wire())
        })?;
        call.fleet.events.publish(Event::LayoutRatioChanged {
            workspace: place.workspace,
            tab: place.tab,
            path: self.path,
            ratio: self.ratio,
        });
        Ok(SplitRatio { place, ratio: self.ratio })
    }
}
