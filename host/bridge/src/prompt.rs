//! From the text of a prompt to ACP's content blocks.

use std::path::Path;

use agent_client_protocol::v1::schema::{ContentBlock, ImageContent, TextContent};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Limit on ACP: bytes of a picture. A larger one is not attached.
const MAX_PICTURE_BYTES: u64 = 10 * 1024 * 1024;
/// Limit on ACP: pictures of a prompt. More are not attached.
const MOST_PICTURES: usize = 8;

/// A line that is only the absolute path of a picture attaches it, as dropping a file on a terminal does.
pub fn blocks(text: &str, takes_pictures: bool) -> Vec<ContentBlock> {
    let pictures = text.lines().filter(|_| takes_pictures).filter_map(picture).take(MOST_PICTURES);
    [ContentBlock::Text(TextContent::new(text))].into_iter().chain(pictures).collect()
}

fn picture(line: &str) -> Option<ContentBlock> {
    let path = Some(Path::new(line.trim())).filter(|path| path.is_absolute())?;
    let kind = match path.extension()?.to_str()?.to_lowercase().as_str() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        _ => return None,
    };
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_PICTURE_BYTES)?;
    Some(ContentBlock::Image(ImageContent::new(STANDARD.encode(std::fs::read(path).ok()?), kind)))
}
