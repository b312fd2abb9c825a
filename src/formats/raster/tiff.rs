//! The first image of a TIFF, a strip or a tile at a time.

use std::io::Cursor;

use rayon::prelude::*;
use tiff::decoder::{ChunkType, DecodingResult, DecodingSampleType, Limits};
use tiff::tags::{SampleFormat, Tag};
use tiff::{ColorType, TiffError};

use super::geotiff::{self, Georeference};
use super::{Band, FormatError, MOST_SAMPLES, Number, Raster, damaged, sample_count, unsupported};

pub type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

/// The largest image as one strip of float RGBA.
const MOST_CHUNK_BYTES: usize = MOST_SAMPLES * 16;
const MOST_SHARES: usize = 32;

impl From<TiffError> for FormatError {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(what) => unsupported(what),
            TiffError::FormatError(what) => damaged(what),
            other => damaged(other),
        }
    }
}

pub fn read(bytes: &[u8]) -> Result<Raster, FormatError> {
    let decoder = &mut open(bytes)?;
    let size = <[u32; 2]>::from(decoder.dimensions()?).map(|count| count as usize);
    sample_count(size)?;
    let georeference = Georeference::read(decoder, size[1])?;
    let [east_first, south_first] = match (&georeference, decoder.find_tag_unsigned(Tag::Orientation)?) {
        (Some(georeference), _) => georeference.reversed,
        (None, Some(orientation @ 2..=4)) => [orientation != 4, orientation != 2],
        (None, Some(5..=8_u16)) => return Err(unsupported("it is stored on its side")),
        _ => [false; 2],
    };
    let (bits, layout) = (decoder.colortype()?.bit_depth(), decoder.image_buffer_layout()?);
    let number = match (layout.sample_format, bits) {
        (SampleFormat::Uint, 8 | 16 | 32 | 64) => Number::Unsigned { bits },
        (SampleFormat::Int, 8 | 16 | 32 | 64) => Number::Signed,
        (SampleFormat::IEEEFP, 16) => Number::Half,
        (SampleFormat::IEEEFP, 32 | 64) => Number::Float,
        _ => return Err(unsupported(format!("{bits}-bit samples"))),
    };
    let bands = bands(decoder, georeference.is_some())?;
    let mut values = decode(bytes, size, &bands, layout.planes)?;

    let customary = (layout.sample_type == Some(DecodingSampleType::I16)).then_some(i16::MIN.into());
    for void in [geotiff::no_data(decoder)?, customary].into_iter().flatten() {
        values.iter_mut().filter(|value| **value == void).for_each(|value| *value = f32::NAN);
    }
    if south_first {
        values.reverse();
    }
    if east_first != south_first {
        values.chunks_mut(size[0]).for_each(<[f32]>::reverse);
    }
    let mut raster = Raster::new(size, values, number)?;
    if let Some(georeference) = georeference {
        georeference.apply(&mut raster)?;
    }
    Ok(raster)
}

fn open(bytes: &[u8]) -> Result<Decoder<'_>, FormatError> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_CHUNK_BYTES, MOST_CHUNK_BYTES);
    Ok(Decoder::new(Cursor::new(bytes))?.with_limits(limits))
}

fn bands(decoder: &mut Decoder, is_georeferenced: bool) -> Result<Vec<(usize, Band)>, FormatError> {
    let colour = decoder.colortype()?;
    let colours = match colour {
        ColorType::Gray(_) | ColorType::Multiband { .. } => 1,
        ColorType::RGB(_) | ColorType::RGBA(_) if is_georeferenced => 1,
        ColorType::RGB(_) | ColorType::RGBA(_) => 3,
        _ => return Err(unsupported("its colours are neither grey nor RGB")),
    };
    let mut tag = |tag| decoder.find_tag_unsigned(tag).map(|value| value.unwrap_or(1_u16));
    let stored = tag(Tag::SamplesPerPixel)?;
    // The decoder drops spare channels before it undoes a predictor, which garbles the rest.
    if stored != colour.num_samples() && tag(Tag::Predictor)? != 1 && tag(Tag::PlanarConfiguration)? == 1 {
        return Err(unsupported("compressed RGB with spare channels"));
    }
    let extras: Vec<u16> = decoder.find_tag_unsigned_vec(Tag::ExtraSamples)?.unwrap_or_default();
    let alpha = matches!(extras[..], [1 | 2, ..]).then(|| usize::from(stored) - extras.len());
    Ok(Band::places(colours, alpha))
}

fn decode(
    bytes: &[u8],
    [width, height]: [usize; 2],
    bands: &[(usize, Band)],
    planes: usize,
) -> Result<Vec<f32>, FormatError> {
    let mut decoder = open(bytes)?;
    let [chunk_width, chunk_height] =
        <[u32; 2]>::from(decoder.chunk_dimensions()).map(|count| count as usize);
    let channels = usize::from(decoder.colortype()?.num_samples()) / planes;
    if chunk_width.saturating_mul(decoder.find_tag_unsigned(Tag::SamplesPerPixel)?.unwrap_or(1))
        > MOST_SAMPLES
    {
        return Err(damaged("its strips or tiles are too wide"));
    }
    let lengths = decoder.get_tag_u64_vec(match decoder.get_chunk_type() {
        ChunkType::Strip => Tag::StripByteCounts,
        ChunkType::Tile => Tag::TileByteCounts,
    })?;
    let padded_row_bytes = chunk_width * channels * usize::from(decoder.colortype()?.bit_depth() / 8);
    let across = width.div_ceil(chunk_width);
    let in_plane = across * height.div_ceil(chunk_height);
    let decode_rows = |decoder: &mut Decoder, chunk_row: usize, rows: &mut [f32]| {
        for (plane, chunk_column) in
            (0..planes).flat_map(|plane| (0..across).map(move |column| (plane, column)))
        {
            let in_chunk = || bands.iter().filter(|(place, _)| place / channels == plane);
            if in_chunk().next().is_none() {
                continue;
            }
            let index = plane * in_plane + chunk_row * across + chunk_column;
            let left = chunk_column * chunk_width;
            let columns = chunk_width.min(width - left);
            let lines = rows.chunks_mut(width).map(|line| &mut line[left..left + columns]);
            // A sparse file leaves out the chunks that hold no data.
            if lengths[index] == 0 {
                lines.for_each(|greys| greys.fill(f32::NAN));
                continue;
            }
            // Asked for a tile without its padding, the decoder fails on some sound LZW streams.
            let mut chunk = DecodingResult::U8(Vec::new());
            decoder.read_chunk_to_buffer(&mut chunk, index as u32, padded_row_bytes)?;
            for (row, greys) in lines.enumerate() {
                for &(place, band) in in_chunk() {
                    blend(band, greys, &chunk, row * chunk_width * channels + place % channels, channels);
                }
            }
        }
        Ok(())
    };
    let mut values = vec![0.0; width * height];
    // Each share of the work opens a decoder, which reads the table of chunks again.
    let chunk_rows = values.par_chunks_mut(width * chunk_height.min(height)).enumerate();
    let outcomes = chunk_rows.with_min_len((height / chunk_height / MOST_SHARES).max(1)).map_init(
        || open(bytes),
        |decoder, (chunk_row, rows)| {
            decode_rows(decoder.as_mut().map_err(|error| error.clone())?, chunk_row, rows)
        },
    );
    outcomes.find_map_first(Result::err).map_or(Ok(values), Err)
}

fn blend(band: Band, greys: &mut [f32], chunk: &DecodingResult, first: usize, stride: usize) {
    macro_rules! blend_as_f32 {
        ($($kind:ident)+) => {
            match chunk {
                $(DecodingResult::$kind(samples) => {
                    band.blend(greys, samples[first..].iter().step_by(stride).map(|&sample| sample as f32))
                })+
                DecodingResult::F16(samples) => {
                    band.blend(greys, samples[first..].iter().step_by(stride).map(|sample| sample.to_f32()))
                }
            }
        };
    }
    blend_as_f32!(U8 U16 U32 U64 I8 I16 I32 I64 F32 F64);
}
