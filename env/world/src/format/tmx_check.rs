//! Looks over a Tiled map before the `tiled` crate reads it.
//!
//! That crate trusts its input: it follows links, recurses, unpacks without bound, and indexes a layer that is
//! short of tiles. Whatever would lead to one of those is refused here, with its line.

use std::io::{self, Read};

use base64::Engine;
use flate2::read::{GzDecoder, ZlibDecoder};

use crate::{Grid, MapError};

pub(super) const RESAVE: &str = "open the map in Tiled and save it again, with CSV, gzip or zlib as its layer format";
/// How deep the file's elements may nest.
const MAX_DEPTH: usize = 64;
/// The most tiles in all layers together.
pub(super) const MAX_TILES: usize = 32 << 20;
/// The most elements, together with the points in their attributes.
const MAX_PARTS: usize = 500_000;

#[derive(Default)]
struct Check {
    depth: usize,
    tiles: usize,
    parts: usize,
    /// The number of tiles that the open layer has yet to give.
    owed: Option<usize>,
}

pub(super) fn check(text: &str) -> Result<(), MapError> {
    let (mut check, mut line, mut in_comment) = (Check::default(), 1, false);
    for piece in text.split('<') {
        in_comment |= piece.starts_with("!--");
        if !in_comment {
            let (tag, content) = piece.split_once('>').unwrap_or((piece, ""));
            check.tag(tag, content).map_err(|fault| fault.on(line))?;
        }
        in_comment &= !piece.contains("-->");
        line += piece.matches('\n').count();
    }
    Ok(())
}

impl Check {
    fn tag(&mut self, tag: &str, content: &str) -> Result<(), MapError> {
        let name = tag.split_whitespace().next().unwrap_or_default();
        let fault = |cause: &str, help: &str| Err(MapError::new(cause, help));
        match name.rsplit(':').next().unwrap_or(name).trim_end_matches('/') {
            "!ENTITY" => return fault("a Tiled map cannot define XML entities", RESAVE),
            "map" if attribute(tag, "infinite") == Some("1") => {
                return fault("this Tiled map is infinite", "in Tiled, untick Infinite in the map's properties");
            }
            "object" if attribute(tag, "template").is_some() => {
                return fault("this object comes from a template", "in Tiled, export the map with templates detached");
            }
            "layer" if !tag.ends_with('/') => {
                let [columns, rows] = ["width", "height"].map(|key| attribute(tag, key)?.parse().ok());
                let (columns, rows) = (columns.unwrap_or(0), rows.unwrap_or(0));
                Grid::check_size(columns, rows)?;
                (self.owed, self.tiles) = (Some(columns * rows), self.tiles + columns * rows);
            }
            "layer" | "/layer" if self.owed.is_some() || name != "/layer" => {
                return fault("this layer has no data", RESAVE);
            }
            "data" => {
                let owed = self.owed.take().unwrap_or(0);
                if count_tiles(tag, content, owed) != Some(owed) {
                    return fault(&format!("this layer's data is not {owed} tiles in a format that is read"), RESAVE);
                }
            }
            _ => {}
        }
        self.parts += 1 + tag.matches(',').count();
        if self.parts > MAX_PARTS {
            let cause = format!("this Tiled map has more than {MAX_PARTS} tags and points");
            return fault(&cause, "simplify it, or use a part of it");
        }
        match name.chars().next() {
            Some('/') => self.depth = self.depth.saturating_sub(1),
            Some(first) if first.is_alphabetic() && !tag.ends_with('/') => self.depth += 1,
            _ => {}
        }
        if self.depth > MAX_DEPTH || self.tiles > MAX_TILES { Err(too_many_layers()) } else { Ok(()) }
    }
}

pub(super) fn too_many_layers() -> MapError {
    let help = format!("keep to {MAX_DEPTH} levels of nesting, and {MAX_TILES} tiles in all");
    MapError::new("this Tiled map has too many layers", help)
}

fn attribute<'a>(tag: &'a str, key: &str) -> Option<&'a str> {
    let mut rest = tag;
    loop {
        let (before, after) = rest.split_once('=')?;
        let quote = after.trim_start().chars().next()?;
        let (value, after) = after.trim_start()[quote.len_utf8()..].split_once(quote)?;
        if before.split_whitespace().last() == Some(key) {
            return Some(value);
        }
        rest = after;
    }
}

/// The tiles in a `data` element, counted no further than just past `most`.
fn count_tiles(tag: &str, content: &str, most: usize) -> Option<usize> {
    if attribute(tag, "encoding")? == "csv" {
        return Some(content.split(',').filter(|tile| !tile.trim().is_empty()).count());
    }
    let packed = base64::engine::general_purpose::STANDARD.decode(content.trim()).ok()?;
    let bytes: Box<dyn Read> = match attribute(tag, "compression") {
        None => Box::new(&packed[..]),
        Some("zlib") => Box::new(ZlibDecoder::new(&packed[..])),
        Some("gzip") => Box::new(GzDecoder::new(&packed[..])),
        Some(_) => return None,
    };
    io::copy(&mut bytes.take(4 * most as u64 + 4), &mut io::sink()).ok().map(|bytes| bytes as usize / 4)
}
