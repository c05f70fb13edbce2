//! The screens that are always there. They are drawn in this order, over the panes and beneath overlays.

use crate::screen::Screen;
use crate::surround::Surround;

pub fn all() -> Vec<Box<dyn Screen>> {
    vec![Box::new(Surround::default())]
}
