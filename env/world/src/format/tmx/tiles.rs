//! The tiles of a tile layer, in each of Tiled's encodings.

use std::io::Read;

use base64::Engine;
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::xml::{Element, too_many};
use crate::{Grid, MapError};

/// The most tiles in all layers together.
pub(super) const MAX_TILES: usize = 32 << 20;

/// A tile's number among all of a map's tilesets, without the bits that flip or turn it. 0 is no tile.
pub(super) fn unflipped(id: u32) -> u32 {
    id & 0x0fff_ffff
}

/// A rectangle of tiles: a whole layer, or a piece of an infinite one.
pub(super) struct Chunk {
    /// The column and the row of its top left tile.
    corner: [i32; 2],
    columns: usize,
    ids: Vec<u32>,
}

impl Chunk {
    /// The column, row and number of each tile that is there.
    pub fn tiles(&self) -> impl Iterator<Item = ([i64; 2], u32)> {
        let [left, top] = self.corner.map(i64::from);
        let place = move |index: usize| [left + (index % self.columns) as i64, top + (index / self.columns) as i64];
        self.ids.iter().enumerate().filter(|(_, id)| **id != 0).map(move |(index, id)| (place(index), *id))
    }
}

/// Reads a layer, and adds its size to `count`.
pub(super) fn read(layer: Element, is_infinite: bool, count: &mut usize) -> Result<Vec<Chunk>, MapError> {
    let data = layer.child("data").ok_or_else(|| layer.fault("this layer has no data"))?;
    let mut chunk = |sized: Element, holder: Element, corner| {
        let (columns, rows) = (sized.required("width")?, sized.required("height")?);
        Grid::check_size(columns, rows).map_err(|fault| sized.placed(fault))?;
        *count += columns * rows;
        if *count > MAX_TILES {
            return Err(sized.placed(too_many(MAX_TILES, "tiles in all its layers")));
        }
        let ids = decode(data, holder, columns * rows).filter(|ids| ids.len() == columns * rows);
        let cause = || format!("this layer's data is not {columns} by {rows} tiles in a format that Tiled writes");
        let ids = ids.ok_or_else(|| holder.fault(cause()))?;
        Ok(Chunk { corner, columns, ids: ids.into_iter().map(unflipped).collect() })
    };
    if data.child("chunk").is_some()
        || (is_infinite && data.content().trim().is_empty() && data.child("tile").is_none())
    {
        return data.all("chunk").map(|one| chunk(one, one, [one.required("x")?, one.required("y")?])).collect();
    }
    Ok(vec![chunk(layer, data, [0, 0])?])
}

/// The numbers in `holder`, encoded as `data` says. No more than one past `expected` are unpacked.
fn decode(data: Element, holder: Element, expected: usize) -> Option<Vec<u32>> {
    let mut text = holder.content();
    match data.text("encoding") {
        None => holder.all("tile").map(|tile| tile.text("gid").map_or(Some(0), |id| id.parse().ok())).collect(),
        Some("csv") => {
            let cells = text.trim_end().trim_end_matches(',').split(',');
            cells.take(expected + 1).map(|id| id.trim().parse().ok()).collect()
        }
        Some("base64") => {
            text.retain(|letter| !letter.is_whitespace());
            let packed = base64::engine::general_purpose::STANDARD.decode(text).ok()?;
            let unpacked: Box<dyn Read> = match data.text("compression").unwrap_or_default() {
                "" => Box::new(&packed[..]),
                "zlib" => Box::new(ZlibDecoder::new(&packed[..])),
                "gzip" => Box::new(GzDecoder::new(&packed[..])),
                "zstd" => Box::new(StreamingDecoder::new(&packed[..]).ok()?),
                _ => return None,
            };
            let mut bytes = Vec::new();
            unpacked.take(4 * (expected as u64 + 1)).read_to_end(&mut bytes).ok()?;
            Some(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
        }
        Some(_) => None,
    }
}
