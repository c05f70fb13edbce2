//! The input that cannot go to a pane as the user's terminal sent it.

use hive_term::InputModes;
use hive_term::lexer::{self, Sequence};
use ratatui::layout::Position;

use crate::key::{Mouse, MouseKind};

/// The report that the program asked for, if any, of `mouse` at its own `cell`.
pub fn mouse(mouse: Mouse, cell: Position, modes: &InputModes) -> Option<Vec<u8>> {
    const MOTION: u32 = 32;
    const NO_BUTTON: u32 = 3;
    let (is_release, is_motion) = (mouse.kind == MouseKind::Release, mouse.code & MOTION != 0);
    let is_wanted = match modes.mouse_tracking? {
        9 => !is_motion && !is_release,
        1000 => !is_motion,
        1002 => !is_motion || mouse.code & NO_BUTTON != NO_BUTTON,
        _ => true,
    };
    let (x, y) = (u32::from(cell.x) + 1, u32::from(cell.y) + 1);
    if !is_wanted {
        None
    } else if modes.sgr_mouse {
        Some(format!("\x1b[<{};{x};{y}{}", mouse.code, if is_release { 'm' } else { 'M' }).into_bytes())
    } else {
        let code = if is_release { mouse.code | NO_BUTTON } else { mouse.code };
        let byte = |value: u32| u8::try_from(value.checked_add(32)?).ok();
        Some(vec![0x1b, b'[', b'M', byte(code)?, byte(x)?, byte(y)?])
    }
}

pub fn paste(text: &str, modes: &InputModes) -> Vec<u8> {
    if modes.bracketed_paste { format!("\x1b[200~{text}\x1b[201~") } else { text.to_owned() }.into_bytes()
}

/// One of xterm's modified keys in kitty's form.
pub fn as_kitty(bytes: &[u8]) -> Option<Vec<u8>> {
    match lexer::sequence(bytes).filter(|_| bytes.starts_with(b"\x1b[27;"))?.0 {
        Sequence::Csi(csi) if csi.action == b'~' => {
            Some(format!("\x1b[{};{}u", csi.number(2), csi.number(1)).into_bytes())
        }
        _ => None,
    }
}
