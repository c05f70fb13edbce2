//! Widgets in the free part of a line.

use hive_protocol::methods::{BarWidget, Click, Segment, SegmentShape, SegmentValue, Tone};
use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{Button, invocation, style_of};
use crate::screen::Canvas;
use crate::text::safe;

/// Each segment is followed by a space, and each widget by one more.
fn width_of(segments: &[Segment]) -> usize {
    segments.iter().map(|segment| safe(&segment.text()).width() + 1).sum::<usize>() + 1
}

pub(super) fn draw(canvas: &mut Canvas, room: Rect, mut widgets: Vec<&BarWidget>) -> Vec<Button> {
    widgets.sort_by_key(|widget| std::cmp::Reverse(widget.priority));
    let mut shown = Vec::from_iter(widgets.iter().map(|widget| &widget.content[..]));
    let hidden = |shown: &[&[Segment]]| match widgets.len() - shown.len() {
        0 => String::new(),
        count => format!("+{count} "),
    };
    let width =
        |shown: &[&[Segment]]| shown.iter().map(|it| width_of(it)).sum::<usize>() + hidden(shown).len();
    // The least important give way first: to their compact form, and then altogether.
    for (index, widget) in widgets.iter().enumerate().rev() {
        if width(&shown) > usize::from(room.width) && !widget.compact_content.is_empty() {
            shown[index] = &widget.compact_content;
        }
    }
    while width(&shown) > usize::from(room.width) {
        if shown.pop().is_none() {
            return Vec::new();
        }
    }
    let (mut x, mut buttons) = (room.right() - width(&shown) as u16, Vec::new());
    for (widget, segments) in widgets.iter().zip(&shown) {
        x += 1;
        for (index, segment) in segments.iter().enumerate() {
            let text = safe(&segment.text());
            let area = Rect { x, width: text.width() as u16, ..room };
            x = area.right() + 1;
            canvas.render(Span::styled(text, style_of(canvas.theme, tone_of(segment))), area);
            let value =
                if let Some(SegmentValue::Text(text)) = &segment.value { Some(text.clone()) } else { None };
            let click = Click::Bar { id: widget.id.clone(), segment: index, value };
            let action = invocation(Some(&widget.owner), segment.action.as_ref(), click);
            buttons.extend(action.map(|action| Button { area, action }));
        }
    }
    canvas.render(
        Span::styled(hidden(&shown), canvas.theme.muted),
        Rect { x, width: room.right() - x, ..room },
    );
    buttons
}

fn tone_of(segment: &Segment) -> Tone {
    segment.tone.unwrap_or(match &segment.shape {
        SegmentShape::State { state, .. } if state == "blocked" => Tone::Error,
        SegmentShape::State { state, .. } if state == "working" => Tone::Warning,
        SegmentShape::State { state, .. } if state == "done" => Tone::Success,
        SegmentShape::Separator => Tone::Muted,
        _ => Tone::Normal,
    })
}
