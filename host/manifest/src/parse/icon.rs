use crate::Icon;
use crate::icon::Attributes;
use crate::keys::Shape::{self, List, Map, Text};
use crate::keys::{Block, blocks};
use crate::tree::{Item, Value};

blocks! {
    ICON "icon" Ignored {
        "viewBox"! Text, "As in SVG.";
        "attrs"? Map(&ICON_ATTRIBUTES), "Attributes of the whole icon.";
        "shapes"! List(&Map(&SHAPE)), "Drawn in order.";
    }
    SHAPE "shape" Refused {
        "path"? Map(&SHAPE_ATTRIBUTES), "An SVG path.";
        "rect"? Map(&SHAPE_ATTRIBUTES), "A rectangle.";
        "circle"? Map(&SHAPE_ATTRIBUTES), "A circle.";
        "ellipse"? Map(&SHAPE_ATTRIBUTES), "An ellipse.";
    }
}

macro_rules! svg_attributes {
    ($block:ident $name:literal: $($key:literal)*) => {
        blocks! { $block $name Refused { $($key? Shape::TextOrNumber, "As in SVG.";)* } }
    };
}

svg_attributes! { ICON_ATTRIBUTES "iconAttributes":
    "fill" "stroke" "opacity" "fill-rule" "clip-rule" "stroke-width" "stroke-linecap" "stroke-linejoin"
    "fillRule" "clipRule" "strokeWidth" "strokeLinecap" "strokeLinejoin"
}

svg_attributes! { SHAPE_ATTRIBUTES "shapeAttributes":
    "d" "x" "y" "width" "height" "rx" "ry" "cx" "cy" "r" "fill" "stroke" "stroke-width" "stroke-linecap"
    "stroke-linejoin" "fill-rule" "clip-rule" "opacity" "transform"
}

pub(super) fn icon(item: Item<'_>) -> Option<Icon> {
    let fields = item.fields(&ICON)?;
    let view_box = fields.read("viewBox", value);
    let mut attributes = fields.read("attrs", |item| attributes(item, &ICON_ATTRIBUTES)).unwrap_or_default();
    let shapes = fields.list("shapes", shape);
    attributes.insert(0, ("viewBox", view_box?));
    Some(Icon { attributes, shapes })
}

fn shape(item: Item<'_>) -> Option<(&'static str, Attributes)> {
    let (kind, item) = item.fields(&SHAPE)?.choice(&[])?;
    Some((kind, attributes(item, &SHAPE_ATTRIBUTES)?))
}

fn attributes(item: Item<'_>, block: &'static Block) -> Option<Attributes> {
    let mut attributes = Attributes::new();
    for (name, item) in item.fields(block)?.all() {
        // SVG knows only the dashed spelling, which each block lists first.
        let is_same = |dashed: &&str| dashed.replace('-', "").eq_ignore_ascii_case(name);
        let name = block.keys.iter().map(|key| key.name).find(is_same).unwrap_or(name);
        attributes.retain(|(earlier, _)| *earlier != name);
        attributes.extend(value(item).map(|value| (name, value)));
    }
    Some(attributes)
}

fn value(item: Item<'_>) -> Option<String> {
    if let Value::Float(number) = item.value() {
        return Some(number.to_string());
    }
    let text = crate::printable(&item.any_text()?);
    // A paint can name an address, which a browser would fetch. A backslash could spell one in disguise.
    let is_self_contained = !text.to_lowercase().contains("url(") && !text.contains('\\');
    item.require(is_self_contained, || format!("`{}` cannot refer to anything outside the icon", item.name))?;
    Some(text)
}
