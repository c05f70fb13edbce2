//! How the panes of a tab are split, and where that puts each. Clients draw with the same arithmetic.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::PaneId;

/// Limit on panes: levels of nested splits. More are refused.
///
/// Nesting beyond this would not fit a terminal, nor a JSON reader's limit.
pub const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Tree {
    Leaf(u32),
    /// `ratio` is the share of `a`, which is on the left or on top.
    Split {
        axis: Axis,
        ratio: f64,
        a: Box<Tree>,
        b: Box<Tree>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "u8", into = "u8")]
#[schemars(extend("enum" = [0, 1]))]
pub enum Axis {
    /// 0 on the wire.
    SideBySide,
    /// 1 on the wire.
    Stacked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Branch {
    A,
    B,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl TryFrom<u8> for Axis {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Axis, Self::Error> {
        [Axis::SideBySide, Axis::Stacked].get(usize::from(number)).copied().ok_or("an axis is 0 or 1")
    }
}

impl From<Axis> for u8 {
    fn from(axis: Axis) -> u8 {
        axis as u8
    }
}

impl Direction {
    pub fn axis(self) -> Axis {
        match self {
            Direction::Left | Direction::Right => Axis::SideBySide,
            Direction::Up | Direction::Down => Axis::Stacked,
        }
    }

    /// The half of a split that has a border on this side.
    fn facing_half(self) -> Branch {
        match self {
            Direction::Right | Direction::Down => Branch::A,
            Direction::Left | Direction::Up => Branch::B,
        }
    }
}

impl Rect {
    /// The area in which UHP gives rectangles.
    pub const LOGICAL: Rect = Rect { x: 0, y: 0, width: 10_000, height: 10_000 };

    pub fn halves(self, axis: Axis, ratio: f64) -> (Rect, Rect) {
        let length = self.span(axis).1 - self.span(axis).0;
        let first = ((f64::from(length) * ratio).round() as u32).min(length);
        match axis {
            Axis::SideBySide => {
                (Rect { width: first, ..self }, Rect { x: self.x + first, width: length - first, ..self })
            }
            Axis::Stacked => {
                (Rect { height: first, ..self }, Rect { y: self.y + first, height: length - first, ..self })
            }
        }
    }

    fn span(self, axis: Axis) -> (u32, u32) {
        match axis {
            Axis::SideBySide => (self.x, self.x + self.width),
            Axis::Stacked => (self.y, self.y + self.height),
        }
    }
}

impl Tree {
    /// From the top left to the bottom right.
    pub fn panes(&self) -> Vec<PaneId> {
        self.rects(Rect::LOGICAL).into_iter().map(|(pane, _)| pane).collect()
    }

    pub fn contains(&self, pane: PaneId) -> bool {
        match self {
            Tree::Leaf(id) => *id == pane.0,
            Tree::Split { a, b, .. } => a.contains(pane) || b.contains(pane),
        }
    }

    pub fn rects(&self, area: Rect) -> Vec<(PaneId, Rect)> {
        match self {
            Tree::Leaf(id) => vec![(PaneId(*id), area)],
            Tree::Split { axis, ratio, a, b } => {
                let (first, second) = area.halves(*axis, *ratio);
                [a.rects(first), b.rects(second)].concat()
            }
        }
    }

    pub fn rect_of(&self, pane: PaneId, area: Rect) -> Option<Rect> {
        self.rects(area).into_iter().find(|(other, _)| *other == pane).map(|(_, rect)| rect)
    }

    pub fn depth(&self) -> usize {
        match self {
            Tree::Leaf(_) => 0,
            Tree::Split { a, b, .. } => 1 + a.depth().max(b.depth()),
        }
    }

    pub fn has_valid_ratios(&self) -> bool {
        match self {
            Tree::Leaf(_) => true,
            Tree::Split { ratio, a, b, .. } => {
                (0.0..=1.0).contains(ratio) && a.has_valid_ratios() && b.has_valid_ratios()
            }
        }
    }

    pub fn path_to(&self, pane: PaneId) -> Option<Vec<Branch>> {
        match self {
            Tree::Leaf(id) => (*id == pane.0).then(Vec::new),
            Tree::Split { a, b, .. } => [(Branch::A, a), (Branch::B, b)]
                .into_iter()
                .find_map(|(branch, half)| Some([vec![branch], half.path_to(pane)?].concat())),
        }
    }

    pub fn at_mut(&mut self, path: &[Branch]) -> Option<&mut Tree> {
        path.iter().try_fold(self, |tree, branch| match tree {
            Tree::Leaf(_) => None,
            Tree::Split { a, b, .. } => Some(&mut **if *branch == Branch::A { a } else { b }),
        })
    }

    /// Gives the second half of `pane`'s place to `new`. None if it is not here or lies too deep.
    pub fn split(&mut self, pane: PaneId, axis: Axis, new: PaneId) -> Option<()> {
        let path = self.path_to(pane).filter(|path| path.len() < MAX_DEPTH)?;
        let [a, b] = [pane, new].map(|pane| Box::new(Tree::Leaf(pane.0)));
        *self.at_mut(&path)? = Tree::Split { axis, ratio: 0.5, a, b };
        Some(())
    }

    /// Gives `pane`'s place to the other half of its split, and names a pane there. None if it is not in a split.
    pub fn remove(&mut self, pane: PaneId) -> Option<PaneId> {
        let mut path = self.path_to(pane)?;
        let last = path.pop()?;
        let split = self.at_mut(&path)?;
        *split = split.at_mut(&[if last == Branch::A { Branch::B } else { Branch::A }])?.clone();
        split.panes().first().copied()
    }

    pub fn swap(&mut self, one: PaneId, other: PaneId) -> Option<()> {
        let (first, second) = (self.path_to(one)?, self.path_to(other)?);
        *self.at_mut(&first)? = Tree::Leaf(other.0);
        *self.at_mut(&second)? = Tree::Leaf(one.0);
        Some(())
    }

    /// Of the panes across a border, the one that shares most of it.
    pub fn neighbor(&self, pane: PaneId, direction: Direction) -> Option<PaneId> {
        let own = self.rect_of(pane, Rect::LOGICAL)?;
        let along = direction.axis();
        let across = if along == Axis::Stacked { Axis::SideBySide } else { Axis::Stacked };
        let touches = |rect: &Rect| match direction.facing_half() {
            Branch::A => rect.span(along).0 == own.span(along).1,
            Branch::B => rect.span(along).1 == own.span(along).0,
        };
        let shared = |rect: Rect| {
            let (theirs, ours) = (rect.span(across), own.span(across));
            theirs.1.min(ours.1).saturating_sub(theirs.0.max(ours.0))
        };
        let rects = self.rects(Rect::LOGICAL).into_iter().rev();
        let adjacent = rects.filter(|(other, rect)| *other != pane && touches(rect) && shared(*rect) > 0);
        adjacent.max_by_key(|(_, rect)| shared(*rect)).map(|(other, _)| other)
    }

    /// Pushes `pane`'s border on one side outwards by `distance` within `area`. None at the tab's edge.
    pub fn push_border(
        &mut self,
        pane: PaneId,
        direction: Direction,
        distance: u32,
        area: Rect,
    ) -> Option<()> {
        const LEAST_SHARE: f64 = 0.05;
        let Tree::Split { axis, ratio, a, b } = self else { return None };
        let (first, second) = area.halves(*axis, *ratio);
        let (branch, half, rect) =
            if a.contains(pane) { (Branch::A, a, first) } else { (Branch::B, b, second) };
        if half.push_border(pane, direction, distance, rect).is_some() {
            return Some(());
        }
        (half.contains(pane) && *axis == direction.axis() && branch == direction.facing_half()).then(|| {
            let (start, end) = area.span(*axis);
            let step = f64::from(distance) / f64::from((end - start).max(1));
            *ratio = (*ratio + if branch == Branch::A { step } else { -step })
                .clamp(LEAST_SHARE, 1.0 - LEAST_SHARE);
        })
    }
}
