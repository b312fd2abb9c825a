//! PNG of any colour type and depth. Gamma and colour profiles are ignored, since heights are not
//! light.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Transformations};

use super::{Band, FormatError, Number, Raster, damaged, sample_count};

pub fn read(bytes: &[u8]) -> Result<Raster, FormatError> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?.clone();
    let size @ [width, _] = [header.width as usize, header.height as usize];
    let mut values = vec![0.0; sample_count(size)?];
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (colour, depth) = reader.output_color_type();
    let channels = colour.samples();
    let bands =
        Band::places(if channels < 3 { 1 } else { 3 }, matches!(channels, 2 | 4).then(|| channels - 1));
    let blend = |greys: &mut [f32], line: &[u8]| {
        for &(place, band) in &bands {
            if depth == BitDepth::Sixteen {
                let pixels = line.as_chunks().0.chunks_exact(channels);
                band.blend(greys, pixels.map(|pixel| u16::from_be_bytes(pixel[place]).into()));
            } else {
                band.blend(greys, line.chunks_exact(channels).map(|pixel| pixel[place].into()));
            }
        }
    };
    if header.interlaced {
        let mut frame = vec![0; reader.output_buffer_size().ok_or_else(|| damaged("its size"))?];
        let line_size = reader.next_frame(&mut frame).map_err(damaged)?.line_size;
        values.chunks_mut(width).zip(frame.chunks(line_size)).for_each(|(greys, line)| blend(greys, line));
    } else {
        for greys in values.chunks_mut(width) {
            let line = reader.next_row().map_err(damaged)?.ok_or_else(|| damaged("rows are missing"))?;
            blend(greys, line.data());
        }
    }
    // The last checksum comes after the last row.
    reader.finish().map_err(damaged)?;
    let mut raster = Raster::new(size, values, Number::Unsigned { bits: depth as u8 })?;
    if let (ColorType::Grayscale, bits @ ..8) = (header.color_type, header.bit_depth as u8) {
        raster.step = f64::from(255 / ((1 << bits) - 1));
    }
    Ok(raster)
}
