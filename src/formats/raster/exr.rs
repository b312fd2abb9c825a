//! OpenEXR: the data window of the first part, at its largest level.

use std::io::Cursor;

use exr::block::UncompressedBlock;
use exr::error::Error;
use exr::meta::attribute::{ChannelList, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Compression, Vec2, f16};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Band, FormatError, Number, Raster, damaged, sample_count, unsupported};
use crate::{refuse, text};

/// Enough to keep the threads busy, without a second copy of the image.
const BLOCKS_AT_ONCE: usize = 16;

pub fn read(bytes: &[u8]) -> Result<Raster, FormatError> {
    let meta = exr::block::read(Cursor::new(bytes), false).map_err(explain)?.into_meta_data();
    let size = |part: &Header| [part.layer_size.width(), part.layer_size.height()];
    for part in &meta.headers {
        sample_count(size(part))?;
    }
    let header = meta.headers.first().ok_or_else(|| damaged("it has no part"))?;
    // The decoder's heights differ from those of OpenEXR's own, and damage makes it abort.
    if matches!(header.compression, Compression::DWAA(_) | Compression::DWAB(_)) {
        refuse!("its DWA compression is lossy and cannot be read; save it with ZIP or PIZ");
    }
    let (colours, alpha) = choose_channels(&header.channels)?;
    let (mut values, lit) = decode(bytes, &colours, alpha)?;
    // A texture with one channel is often saved as red, with black in the others.
    if let [only] = lit[..]
        && colours.len() > 1
    {
        drop(values);
        values = decode(bytes, &[only], alpha)?.0;
    }
    let number = match header.channels.list[colours[0]].sample_type {
        SampleType::F16 => Number::Half,
        SampleType::F32 => Number::Float,
        SampleType::U32 => Number::Unsigned { bits: 32 },
    };
    Raster::new(size(header), values, number)
}

fn explain(error: Error) -> FormatError {
    match error {
        Error::NotSupported(what) => unsupported(what),
        other => damaged(other),
    }
}

/// The channels whose mean is the height, in the file's order, and their alpha.
fn choose_channels(channels: &ChannelList) -> Result<(Vec<usize>, Option<usize>), FormatError> {
    let names: Vec<String> = channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let find = |name: &str| names.iter().position(|known| known.eq_ignore_ascii_case(name));
    // A layer's channels are named as in "ViewLayer.Combined.R".
    let layers = names.iter().filter_map(|name| Some(&name[..=name.rfind('.')?]));
    for layer in std::iter::once("").chain(layers) {
        let find = |name: &&str| find(&format!("{layer}{name}"));
        for set in [&["height"][..], &["B", "G", "R"], &["Y"], &["R"]] {
            if let Some(mut colours) = set.iter().map(find).collect::<Option<Vec<usize>>>() {
                colours.sort_unstable();
                return Ok((colours, find(&"A")));
            }
        }
    }
    match (names.len(), find("A")) {
        (1, _) => Ok((vec![0], None)),
        (2, Some(alpha)) => Ok((vec![1 - alpha], Some(alpha))),
        _ => refuse!(
            "it is not clear which of its channels, {}, is the height; save that one alone",
            text::list(names.iter().map(|name| text::quoted(name)))
        ),
    }
}

/// Also returns those of `colours` that are not black all over.
fn decode(
    bytes: &[u8],
    colours: &[usize],
    alpha: Option<usize>,
) -> Result<(Vec<f32>, Vec<usize>), FormatError> {
    let reader = exr::block::read(Cursor::new(bytes), false).map_err(explain)?;
    let meta = reader.meta_data().clone();
    let header = &meta.headers[0];
    let is_wanted = |layer: usize, level: Vec2<usize>| layer == 0 && level == Vec2(0, 0);
    let mut chunks =
        reader.filter_chunks(false, |_, _, block| is_wanted(block.layer, block.level)).map_err(explain)?;
    let (mut values, mut lit, mut placed) =
        (vec![0.0; header.layer_size.area()], Vec::new(), FxHashSet::default());
    while chunks.len() > 0 {
        let batch: Vec<_> = chunks.by_ref().take(BLOCKS_AT_ONCE).collect();
        let blocks =
            batch.into_par_iter().map(|chunk| UncompressedBlock::decompress_chunk(chunk?, &meta, false));
        for block in blocks.collect::<Vec<_>>() {
            let block = block.map_err(explain)?;
            if !is_wanted(block.index.layer, block.index.level) || !placed.insert(block.index.pixel_position)
            {
                return Err(damaged("a block is out of place"));
            }
            for line in block.lines(&header.channels) {
                let (channel, Vec2(column, row)) = (line.location.channel, line.location.position);
                let band = match colours.iter().position(|&colour| colour == channel) {
                    Some(nth) => Band::Colour(nth as u8),
                    None if alpha == Some(channel) => Band::Alpha,
                    None => continue,
                };
                if alpha != Some(channel)
                    && !lit.contains(&channel)
                    && line.value.iter().any(|&byte| byte != 0)
                {
                    lit.push(channel);
                }
                let greys = &mut values[row * header.layer_size.width() + column..];
                let (halves, words) = (line.value.as_chunks().0.iter(), line.value.as_chunks().0.iter());
                match header.channels.list[channel].sample_type {
                    SampleType::F16 => band.blend(greys, halves.map(|&half| f16::from_ne_bytes(half).into())),
                    SampleType::F32 => band.blend(greys, words.map(|&word| f32::from_ne_bytes(word))),
                    SampleType::U32 => band.blend(greys, words.map(|&word| u32::from_ne_bytes(word) as f32)),
                }
            }
        }
    }
    Ok((values, lit))
}
