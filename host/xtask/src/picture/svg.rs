//! A screen as SVG. Every character is placed by itself, so that any monospaced font keeps the grid.

use std::fmt::Write;

use hive_term::{Colour, Palette, Pen, Terminal};

const WIDTH: usize = 9;
const HEIGHT: usize = 19;
const MARGIN: usize = 12;
const FONTS: &str = "ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace";

pub fn render(screen: &Terminal, palette: &Palette) -> String {
    let hex = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}");
    let colours = |pen: Pen| {
        let of = |colour, default| match colour {
            Colour::Default => hex(default),
            Colour::Idx(index) => hex(palette.indexed(index)),
            Colour::Rgb(red, green, blue) => hex([red, green, blue]),
        };
        let (ink, paper) = (of(pen.foreground, palette.foreground), of(pen.background, palette.background));
        if pen.inverse { (paper, ink) } else { (ink, paper) }
    };
    let size = screen.size();
    let (width, height) =
        (usize::from(size.columns) * WIDTH + 2 * MARGIN, usize::from(size.rows) * HEIGHT + 2 * MARGIN);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-family=\"{FONTS}\" \
         font-size=\"15\">\n<rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"{}\"/>\n",
        hex(palette.background)
    );
    for row in 0..size.rows {
        let y = MARGIN + usize::from(row) * HEIGHT;
        let cells = Vec::from_iter((MARGIN..).step_by(WIDTH).zip(screen.cells(row)));
        for run in cells.chunk_by(|(_, one), (_, next)| one.1 == next.1) {
            let (x, (_, pen, _)) = run[0];
            let (ink, paper) = colours(pen);
            if paper != hex(palette.background) {
                let width = run.len() * WIDTH;
                let _ = write!(
                    svg,
                    r#"<rect x="{x}" y="{y}" width="{width}" height="{HEIGHT}" fill="{paper}" shape-rendering="crispEdges"/>"#
                );
            }
            let (mut places, mut text, mut path) = (Vec::new(), String::new(), String::new());
            for (x, (symbol, ..)) in run.iter().filter(|(_, cell)| !cell.0.trim().is_empty()) {
                match stroke(symbol) {
                    Some((left, top, width, height)) => {
                        let _ = write!(path, "M{} {}h{width}v{height}h-{width}z", x + left, y + top);
                    }
                    None => {
                        places.push(x.to_string());
                        text.push_str(&symbol.replace('&', "&amp;").replace('<', "&lt;"));
                    }
                }
            }
            let style = format!(r#"fill="{ink}"{}"#, if pen.dim { r#" opacity=".6""# } else { "" });
            if !path.is_empty() {
                let _ = write!(svg, r#"<path d="{path}" {style} shape-rendering="crispEdges"/>"#);
            }
            if !text.is_empty() {
                let weight = if pen.bold { r#" font-weight="bold""# } else { "" };
                let _ = write!(
                    svg,
                    r#"<text x="{}" y="{}" {style}{weight}>{text}</text>"#,
                    places.join(" "),
                    y + 14
                );
            }
        }
        svg.push('\n');
    }
    svg + "</svg>\n"
}

/// Lines are drawn as boxes within their cell, since a font's would leave gaps.
fn stroke(symbol: &str) -> Option<(usize, usize, usize, usize)> {
    match symbol {
        "│" => Some((4, 0, 1, HEIGHT)),
        "▎" => Some((0, 0, 3, HEIGHT)),
        "─" => Some((0, 9, WIDTH, 1)),
        "━" => Some((0, 9, WIDTH, 2)),
        _ => None,
    }
}
