//! Icons are built from shapes, so that nothing in a manifest can become markup.

use std::fmt::Write;

pub(crate) type Attributes = Vec<(&'static str, String)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Icon {
    pub(crate) attributes: Attributes,
    pub(crate) shapes: Vec<(&'static str, Attributes)>,
}

impl Icon {
    pub(crate) fn generic() -> Icon {
        let owned = |pairs: &[(&'static str, &str)]| {
            pairs.iter().map(|(name, value)| (*name, (*value).to_owned())).collect()
        };
        Icon {
            attributes: owned(&[
                ("viewBox", "0 0 24 24"),
                ("fill", "none"),
                ("stroke", "currentColor"),
                ("stroke-width", "2"),
            ]),
            shapes: vec![("path", owned(&[("d", "M12 2l9 5v10l-9 5-9-5V7z")]))],
        }
    }

    pub fn svg(&self) -> String {
        let mut svg = format!("<svg xmlns=\"http://www.w3.org/2000/svg\"{}>", markup(&self.attributes));
        for (shape, attributes) in &self.shapes {
            let _ = write!(svg, "<{shape}{}/>", markup(attributes));
        }
        svg + "</svg>"
    }
}

fn markup(attributes: &Attributes) -> String {
    let escapes = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    let escaped =
        |value: &String| escapes.iter().fold(value.clone(), |value, (from, to)| value.replace(*from, to));
    attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", escaped(value))).collect()
}
