//! Heightmaps, from files made here with known values.

use std::io::Cursor;

use drumlin::formats::raster::{Raster, read};
use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage, f16};
use png::{BitDepth, ColorType};
use tiff::encoder::colortype::{Gray8, Gray16, Gray32Float, Gray64Float, GrayI16, GrayI32, RGBA16};
use tiff::encoder::compression::{CompressionAlgorithm, Lzw};
use tiff::encoder::{Compression, DeflateLevel, Predictor, TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::support::assert_says;

fn grid<T>([width, height]: [usize; 2], value: impl Fn(f64, f64) -> T) -> Vec<T> {
    (0..width * height).map(|index| value((index % width) as f64, (index / width) as f64)).collect()
}

/// Between 0 and 1, with no symmetry.
fn hills(x: f64, y: f64) -> f64 {
    0.5 + 0.3 * (x / 9.0 + 1.0).sin() * (y / 13.0).cos() + 0.1 * ((x + 2.0 * y) / 17.0).sin()
}

fn words(size: [usize; 2]) -> Vec<u16> {
    grid(size, |x, y| (hills(x, y) * 65535.0) as u16)
}

fn floats<T: Copy + Into<f32>>(values: &[T]) -> Vec<f32> {
    values.iter().map(|&value| value.into()).collect()
}

fn bytes_of<T: Copy, const N: usize>(values: &[T], bytes: fn(T) -> [u8; N]) -> Vec<u8> {
    values.iter().flat_map(|&value| bytes(value)).collect()
}

#[track_caller]
fn open(bytes: &[u8], extension: &str) -> Raster {
    read(bytes, extension, None).unwrap()
}

#[track_caller]
fn assert_refused(bytes: &[u8], extension: &str, saying: &str) {
    assert_says(read(bytes, extension, None).map(drop).unwrap_err(), saying);
}

#[track_caller]
fn assert_near(found: [f64; 2], expected: [f64; 2], within: f64) {
    assert!((0..2).all(|axis| (found[axis] - expected[axis]).abs() <= within), "{found:?}, not {expected:?}");
}

fn from_floats(size: [usize; 2], values: &[f32]) -> Raster {
    read(&bytes_of(values, f32::to_le_bytes), "r32", Some(size)).unwrap()
}

fn png_file([width, height]: [usize; 2], colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_source_gamma(png::ScaledFloat::new(0.45455));
    if colour == ColorType::Indexed {
        encoder.set_palette(&[9, 9, 9, 10, 20, 60, 200, 200, 200]);
        encoder.set_trns(&[0]);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

fn png_of_words(size: [usize; 2], words: &[u16]) -> Vec<u8> {
    png_file(size, ColorType::Grayscale, BitDepth::Sixteen, &bytes_of(words, u16::to_be_bytes))
}

fn exr_file(size: [usize; 2], encoding: Encoding, channels: &[(&str, FlatSamples)]) -> Vec<u8> {
    let channels = channels.iter().map(|(name, samples)| AnyChannel::new(*name, samples.clone()));
    let image =
        Image::from_encoded_channels((size[0], size[1]), encoding, AnyChannels::sort(channels.collect()));
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn encoded_tiff<C: tiff::encoder::colortype::ColorType>(
    [width, height]: [usize; 2],
    (compression, predictor): (Compression, Predictor),
    samples: &[C::Inner],
) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder =
        TiffEncoder::new(&mut bytes).unwrap().with_compression(compression).with_predictor(predictor);
    let mut image = encoder.new_image::<C>(width as u32, height as u32).unwrap();
    image.rows_per_strip(7).unwrap();
    image.write_data(samples).unwrap();
    bytes.into_inner()
}

#[derive(Clone, Copy)]
enum Field<'a> {
    Shorts(&'a [u16]),
    Doubles(&'a [f64]),
    Text(&'a str),
}
use Field::{Doubles, Shorts, Text};

/// Big-endian, and 2 x 2 floats in one strip unless `tags` say otherwise. The encoder can write
/// neither this byte order, nor tiles, nor planes.
fn plain_tiff(chunks: &[Vec<u8>], tags: &[(Tag, Field)]) -> Vec<u8> {
    let mut bytes = b"MM\0*\0\0\0\0".to_vec();
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for chunk in chunks {
        offsets.push(bytes.len() as u16);
        lengths.push(chunk.len() as u16);
        bytes.extend(chunk);
    }
    let is_tiled = tags.iter().any(|(tag, _)| *tag == Tag::TileWidth);
    let usual = [
        (Tag::ImageWidth, Shorts(&[2])),
        (Tag::ImageLength, Shorts(&[2])),
        (Tag::BitsPerSample, Shorts(&[32])),
        (Tag::SampleFormat, Shorts(&[3])),
        (Tag::PhotometricInterpretation, Shorts(&[1])),
        (if is_tiled { Tag::TileOffsets } else { Tag::StripOffsets }, Shorts(&offsets)),
        (if is_tiled { Tag::TileByteCounts } else { Tag::StripByteCounts }, Shorts(&lengths)),
    ];
    let fields: std::collections::BTreeMap<u16, Field> =
        usual.iter().chain(tags).map(|(tag, field)| (tag.to_u16(), *field)).collect();
    let mut directory = (fields.len() as u16).to_be_bytes().to_vec();
    for (tag, field) in fields {
        let (kind, count, mut data) = match field {
            Shorts(values) => (3, values.len(), bytes_of(values, u16::to_be_bytes)),
            Doubles(values) => (12, values.len(), bytes_of(values, f64::to_be_bytes)),
            Text(text) => (2, text.len() + 1, format!("{text}\0").into_bytes()),
        };
        if data.len() > 4 {
            let offset = (bytes.len() as u32).to_be_bytes();
            bytes.append(&mut data);
            data.extend(offset);
        }
        data.resize(4, 0);
        directory.extend(bytes_of(&[tag, kind, 0, count as u16], u16::to_be_bytes).into_iter().chain(data));
    }
    let start = (bytes.len() as u32).to_be_bytes();
    bytes[4..8].copy_from_slice(&start);
    [bytes, directory, vec![0; 4]].concat()
}

fn float_tiff(values: [f32; 4], tags: &[(Tag, Field)]) -> Vec<u8> {
    plain_tiff(&[bytes_of(&values, f32::to_be_bytes)], tags)
}

/// The heights are 0, 0.25, 0.5 and 1.
fn geotiff(scale: f64, north: f64, keys: &[[u16; 2]], more: &[(Tag, Field)]) -> Vec<u8> {
    let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
    let keys: Vec<u16> = [1, 1, 0, keys.len() as u16].into_iter().chain(entries).collect();
    let (scale, tie) = ([scale, scale, 0.0], [0.0, 0.0, 0.0, 7.0, north, 0.0]);
    let tags = [
        (Tag::ModelPixelScaleTag, Doubles(&scale)),
        (Tag::ModelTiepointTag, Doubles(&tie)),
        (Tag::GeoKeyDirectoryTag, Shorts(&keys)),
    ];
    float_tiff([0.0, 0.25, 0.5, 1.0], &[&tags, more].concat())
}

#[test]
fn a_png_keeps_all_its_bits_with_the_top_row_first() {
    let words = words([40, 23]);
    let raster = open(&png_of_words([40, 23], &words), "PNG");
    assert_eq!((raster.width, raster.height, raster.white, raster.step), (40, 23, Some(65535.0), 1.0));
    assert_eq!(raster.range, [words.iter().min(), words.iter().max()].map(|end| f64::from(*end.unwrap())));
    assert_eq!((raster.values, raster.voids, raster.spacing), (floats(&words), vec![], None));
    assert_eq!(open(&png_of_words([2, 2], &[0, 257, 514, 65535]), "png").step, 257.0);
    assert_eq!(open(&png_of_words([2, 2], &[0, 256, 512, 65280]), "png").step, 256.0);
}

#[test]
fn png_colours_are_averaged_and_clear_pixels_are_voids() {
    let small = |colour, depth, data: &[u8]| open(&png_file([2, 2], colour, depth, data), "png");
    let rgb = small(ColorType::Rgb, BitDepth::Eight, &[0, 0, 3, 10, 20, 60, 7, 7, 7, 255, 255, 255]);
    assert_eq!((rgb.values, rgb.white), (vec![1.0, 30.0, 7.0, 255.0], Some(255.0)));
    let coarse = small(ColorType::Grayscale, BitDepth::Two, &[0b0001_0000, 0b1011_0000]);
    assert_eq!((coarse.values, coarse.step), (vec![0.0, 85.0, 170.0, 255.0], 85.0));
    for raster in [
        small(ColorType::Indexed, BitDepth::Four, &[0x01, 0x22]),
        small(ColorType::GrayscaleAlpha, BitDepth::Eight, &[9, 0, 30, 1, 200, 255, 200, 255]),
    ] {
        assert_eq!((raster.voids, raster.range), (vec![true, false, false, false], [30.0, 200.0]));
    }
}

#[test]
fn a_raw_file_shows_its_depth_and_byte_order() {
    for size in [[64, 64], [65, 65], [50, 31]] {
        let given = (size[0] != size[1]).then_some(size);
        let check = |bytes: &[u8], extension: &str, expected: &[f32], white: Option<f64>| {
            for extension in [extension, "raw"] {
                let raster = read(bytes, extension, given).unwrap();
                assert_eq!(([raster.width, raster.height], raster.white), (size, white));
                assert!(raster.values == expected, "{extension} at {size:?}");
            }
        };
        let bytes = grid(size, |x, y| (hills(x, y) * 255.0) as u8);
        check(&bytes, "r8", &floats(&bytes), Some(255.0));
        let low_relief = grid(size, |x, y| (3000.0 + hills(x, y) * 300.0) as u16);
        for words in [words(size), low_relief] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                check(&bytes_of(&words, order), "r16", &floats(&words), Some(65535.0));
            }
        }
        for factor in [256, 257] {
            let widened: Vec<u16> = bytes.iter().map(|&byte| u16::from(byte) * factor).collect();
            check(&bytes_of(&widened, u16::to_le_bytes), "r16", &floats(&widened), Some(65535.0));
        }
        let whole_metres = grid(size, |x, y| (hills(x, y) * 300.0 - 100.0).round() as f32);
        for (values, white) in [(grid(size, |x, y| hills(x, y) as f32), Some(1.0)), (whole_metres, None)] {
            for order in [f32::to_le_bytes, f32::to_be_bytes] {
                check(&bytes_of(&values, order), "r32", &values, white);
            }
        }
    }
}

#[test]
fn a_raw_file_of_unclear_size_says_how_to_give_it() {
    assert_refused(&[1; 1000], "r16", "its 1000 bytes make no square");
    assert_refused(&[1; 1000], "raw", "give `size` (--size WIDTH,HEIGHT)");
    assert_refused(&[0; 1024], "raw", "32 x 32 as 8-bit and 16 x 16 as 32-bit float");
    // Each of these has the length of a square of another depth.
    assert_refused(&bytes_of(&words([128, 64]), u16::to_le_bytes), "raw", "look like 16-bit samples");
    let wide = grid([128, 64], |x, y| hills(x, y) as f32);
    assert_refused(&bytes_of(&wide, f32::to_le_bytes), "raw", "look like 32-bit float samples");
    let wrong = read(&[1; 1000], "r16", Some([30, 20])).unwrap_err();
    assert_says(wrong, "30 x 20 samples need 1200 bytes as 16-bit, but it has 1000 bytes");
}

#[test]
fn tiffs_of_every_sample_type_and_compression_are_exact() {
    let size = [33, 20];
    let (words, metres) = (words(size), grid(size, |x, y| (hills(x, y) * 900.0 - 300.0) as f32));
    let signed: Vec<i16> = metres.iter().map(|&value| value as i16).collect();
    let check = |bytes: Vec<u8>, values: &[f32], white: Option<f64>, step: f64| {
        let raster = open(&bytes, "tiff");
        assert_eq!((raster.width, &raster.values[..], raster.white, raster.step), (33, values, white, step));
    };
    for compression in [Compression::Lzw, Compression::Deflate(DeflateLevel::Fast), Compression::Packbits] {
        let (plain, predicted) = ((compression, Predictor::None), (compression, Predictor::Horizontal));
        check(encoded_tiff::<Gray8>(size, predicted, &[7; 660]), &[7.0; 660], Some(255.0), 1.0);
        check(encoded_tiff::<Gray16>(size, predicted, &words), &floats(&words), Some(65535.0), 1.0);
        let rgba: Vec<u16> = words.iter().flat_map(|&word| [word - 2, word + 2, word, 9]).collect();
        check(encoded_tiff::<RGBA16>(size, predicted, &rgba), &floats(&words), Some(65535.0), 1.0);
        check(encoded_tiff::<GrayI16>(size, predicted, &signed), &floats(&signed), None, 1.0);
        let long: Vec<i32> = signed.iter().map(|&value| value.into()).collect();
        check(encoded_tiff::<GrayI32>(size, predicted, &long), &floats(&signed), None, 1.0);
        check(encoded_tiff::<Gray32Float>(size, plain, &metres), &metres, None, 0.0);
        let doubles: Vec<f64> = metres.iter().map(|&value| value.into()).collect();
        check(encoded_tiff::<Gray64Float>(size, plain, &doubles), &metres, None, 0.0);
    }
}

#[test]
fn tiles_are_trimmed_and_a_missing_one_is_void() {
    let value = |x: f64, y: f64| (x + 100.0 * y) as f32;
    let tile = |(left, top)| bytes_of(&grid([16, 16], |x, y| value(left + x, top + y)), f32::to_be_bytes);
    let mut tiles = [(0.0, 0.0), (16.0, 0.0), (0.0, 16.0), (16.0, 16.0)].map(tile);
    let tags = [
        (Tag::ImageWidth, Shorts(&[20])),
        (Tag::ImageLength, Shorts(&[18])),
        (Tag::TileWidth, Shorts(&[16])),
        (Tag::TileLength, Shorts(&[16])),
    ];
    assert_eq!(open(&plain_tiff(&tiles, &tags), "tif").values, grid([20, 18], value));
    tiles[1].clear();
    assert_eq!(open(&plain_tiff(&tiles, &tags), "tif").voids, grid([20, 18], |x, y| x >= 16.0 && y < 16.0));
}

#[test]
fn lzw_tiles_are_read_wherever_the_border_cuts_them() {
    // Noise fills the table of codes, so that at some widths it is cleared right at the border.
    let (mut noise, mut tile) = (vec![0; 128 * 256], Vec::new());
    fastrand::Rng::with_seed(1).fill(&mut noise);
    Lzw.write_to(&mut tile, &noise).unwrap();
    for width in 2..128 {
        let tags = [
            (Tag::ImageWidth, Shorts(&[width])),
            (Tag::ImageLength, Shorts(&[256])),
            (Tag::TileWidth, Shorts(&[128])),
            (Tag::TileLength, Shorts(&[256])),
            (Tag::BitsPerSample, Shorts(&[8])),
            (Tag::SampleFormat, Shorts(&[1])),
            (Tag::Compression, Shorts(&[5])),
        ];
        let raster = open(&plain_tiff(std::slice::from_ref(&tile), &tags), "tif");
        assert!(
            raster.values == grid([width.into(), 256], |x, y| f32::from(noise[(x + 128.0 * y) as usize]))
        );
    }
}

#[test]
fn tiff_bands_and_orientation_are_honoured() {
    let planes =
        [[1.0, 2.0, 3.0, 4.0], [2.0; 4], [6.0, 8.0, 10.0, 12.0]].map(|p| bytes_of(&p, f32::to_be_bytes));
    let mut tags = vec![
        (Tag::SamplesPerPixel, Shorts(&[3])),
        (Tag::PlanarConfiguration, Shorts(&[2])),
        (Tag::PhotometricInterpretation, Shorts(&[2])),
    ];
    assert_eq!(open(&plain_tiff(&planes, &tags), "tif").values, [3.0, 4.0, 5.0, 6.0]);
    tags.push((Tag::ModelPixelScaleTag, Doubles(&[1.0, 1.0, 0.0])));
    assert_eq!(open(&plain_tiff(&planes, &tags), "tif").values, [1.0, 2.0, 3.0, 4.0]);
    let with =
        |tag, value| open(&float_tiff([0.0, 0.25, 0.5, 1.0], &[(tag, Shorts(&[value]))]), "tif").values;
    assert_eq!(with(Tag::PhotometricInterpretation, 0), [1.0, 0.75, 0.5, 0.0]);
    assert_eq!(with(Tag::Orientation, 4), [0.5, 1.0, 0.0, 0.25]);
}

#[test]
fn geotiff_spacing_and_heights_become_metres() {
    let projected = open(&geotiff(30.0, 5e6, &[[1024, 1], [3076, 9001]], &[]), "tif");
    assert_eq!((projected.spacing, projected.white, projected.range), (Some([30.0; 2]), None, [0.0, 1.0]));
    let feet = open(&geotiff(10.0, 5e6, &[[1024, 1], [3076, 9002], [4099, 9002]], &[]), "tif");
    assert_near(feet.spacing.unwrap(), [3.048; 2], 1e-12);
    assert_eq!((feet.values[3], feet.range[1] as f32), (0.3048, 0.3048));
    for (name, metres) in [("Oregon North (ft) + height|", 3.048), ("UTM zone 10N + height (ft)|", 10.0)] {
        let cited = open(&geotiff(10.0, 5e6, &[[1024, 1]], &[(Tag::GeoAsciiParamsTag, Text(name))]), "tif");
        assert_near(cited.spacing.unwrap(), [metres; 2], 1e-12);
    }
    // The lengths of a degree at 60 degrees, as tables give them.
    let degrees = open(&geotiff(1.0, 61.0, &[[1024, 2]], &[]), "tif");
    assert_near(degrees.spacing.unwrap(), [55_800.0, 111_412.0], 1.0);
    let mercator = open(&geotiff(10.0, 8_399_748.0, &[[1024, 1], [3072, 3857]], &[]), "tif");
    assert_near(mercator.spacing.unwrap(), [5.0126, 5.0042], 1e-4);
    let items = r#"<Item name="OFFSET" sample="0" role="offset">-5</Item>
        <Item name="SCALE" sample="0" role="scale">8</Item>"#;
    let scaled = open(&geotiff(1.0, 0.0, &[], &[(Tag::Unknown(42112), Text(items))]), "tif");
    assert_eq!(scaled.values, [-5.0, -3.0, -1.0, 3.0]);
}

#[test]
fn a_geotiff_with_south_first_is_flipped_and_a_rotated_one_is_refused() {
    let transformed = |[a, b, c, d]: [f64; 4]| {
        let matrix = [a, b, 0.0, 0.0, c, d, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
        float_tiff([1.0, 2.0, 3.0, 4.0], &[(Tag::ModelTransformationTag, Doubles(&matrix))])
    };
    assert_eq!(open(&transformed([2.0, 0.0, 0.0, -3.0]), "tif").values, [1.0, 2.0, 3.0, 4.0]);
    let flipped = open(&transformed([2.0, 0.0, 0.0, 3.0]), "tif");
    assert_eq!((flipped.values, flipped.spacing), (vec![3.0, 4.0, 1.0, 2.0], Some([2.0, 3.0])));
    assert_refused(&transformed([2.0, 0.5, 0.5, -2.0]), "tif", "rotated");
}

#[test]
fn voids_are_never_read_as_heights() {
    let declared = |void, text| float_tiff([5.0, void, 7.0, 6.0], &[(Tag::GdalNodata, Text(text))]);
    for bytes in [
        declared(-9999.9, "-9999.9"),
        declared(0.0, "0"),
        float_tiff([5.0, -9999.0, 7.0, 6.0], &[]),
        declared(f32::MIN, "-3.40282e+38"),
        declared(f32::NAN, "nan"),
        float_tiff([5.0, f32::INFINITY, 7.0, 6.0], &[]),
        float_tiff([5.0, -1e38, 7.0, 6.0], &[]),
        encoded_tiff::<GrayI16>([2, 2], (Compression::Uncompressed, Predictor::None), &[5, i16::MIN, 7, 6]),
    ] {
        let raster = open(&bytes, "tif");
        assert_eq!((raster.voids, raster.range), (vec![false, true, false, false], [5.0, 7.0]));
        assert!((5.0..=6.0).contains(&raster.values[1]), "{}", raster.values[1]);
    }
}

#[test]
fn a_hole_in_a_slope_is_filled_close_to_the_slope() {
    let (size, slope) = ([201, 150], |x: f64, y: f64| (x + 0.5 * y) as f32);
    let in_hole = |x: f64, y: f64| (x - 90.0).hypot(y - 70.0) < 40.0;
    let raster = from_floats(size, &grid(size, |x, y| if in_hole(x, y) { f32::NAN } else { slope(x, y) }));
    assert_eq!(raster.voids, grid(size, in_hole));
    for ((found, expected), void) in raster.values.into_iter().zip(grid(size, slope)).zip(raster.voids) {
        assert!((found - expected).abs() <= if void { 1.5 } else { 0.0 }, "{found}, not {expected}");
    }
    let lone = grid([300, 2], |x, y| if x == 299.0 && y == 1.0 { 8.0 } else { f32::NAN });
    assert_eq!(from_floats([300, 2], &lone).values, [8.0; 600]);
}

#[test]
fn an_exr_is_read_whatever_its_channels_are_called() {
    let size = [70, 67];
    let metres = grid(size, |x, y| (hills(x, y) * 900.0) as f32);
    let (heights, flat) =
        (|| FlatSamples::F32(metres.clone()), |value| FlatSamples::F32(vec![value; 70 * 67]));
    let layouts = [
        vec![("Y", heights())],
        vec![("elevation", heights())],
        vec![("Z", heights()), ("A", flat(1.0))],
        vec![("height", heights()), ("mask", flat(0.5))],
        vec![("R", heights()), ("G", heights()), ("B", heights()), ("A", flat(1.0))],
        vec![("R", heights()), ("G", flat(0.0)), ("B", flat(0.0))],
        vec![("View.R", heights()), ("View.G", heights()), ("View.B", heights()), ("Depth.Z", flat(3.0))],
    ];
    for channels in layouts {
        for encoding in [Encoding::UNCOMPRESSED, Encoding::FAST_LOSSLESS, Encoding::SMALL_FAST_LOSSLESS] {
            let raster = open(&exr_file(size, encoding, &channels), "exr");
            assert_eq!((raster.width, raster.white, raster.step), (70, None, 0.0));
            assert!(raster.values == metres, "{}", channels[0].0);
        }
    }
    let unclear = exr_file(size, Encoding::UNCOMPRESSED, &[("flow", heights()), ("wear", heights())]);
    assert_refused(&unclear, "exr", "'flow' and 'wear'");
    let mut lossy = exr_file(size, Encoding::SMALL_FAST_LOSSLESS, &[("Y", heights())]);
    let attribute = b"compression\0compression\0\x01\0\0\0";
    let start = lossy.windows(attribute.len()).position(|window| window == attribute).unwrap();
    lossy[start + attribute.len()] = 8;
    assert_refused(&lossy, "exr", "DWA");
}

#[test]
fn half_floats_report_their_widest_step() {
    for (top, white, step) in [(1.0, Some(1.0), 1.0 / 2048.0), (1500.0, None, 1.0)] {
        let halves = FlatSamples::F16([0.0, 0.25, 0.5, top].map(f16::from_f32).to_vec());
        let raster = open(&exr_file([2, 2], Encoding::UNCOMPRESSED, &[("Y", halves)]), "exr");
        assert_eq!((raster.values, raster.white, raster.step), (vec![0.0, 0.25, 0.5, top], white, step));
    }
}

#[test]
fn sampling_is_exact_on_a_plane_and_clamps_to_the_image() {
    let plane = |x: f64, y: f64| 3.0 + 2.0 * x - 5.0 * y;
    for size in [[2, 2], [3, 6]] {
        let raster = from_floats(size, &grid(size, |x, y| plane(x, y) as f32));
        for (x, y) in grid([40, 40], |x, y| (x / 5.0 - 1.0, y / 5.0 - 1.0)) {
            let expected = plane(x.clamp(0.0, size[0] as f64 - 1.0), y.clamp(0.0, size[1] as f64 - 1.0));
            assert_near([raster.sample(x, y), raster.sample_linear(x, y)], [expected; 2], 1e-12);
        }
        let corner = plane(0.0, size[1] as f64 - 1.0);
        assert_eq!(
            [Raster::sample, Raster::sample_linear].map(|at| at(&raster, f64::NAN, 1e300)),
            [corner; 2]
        );
    }
}

#[test]
fn the_cubic_follows_a_bowl_and_only_the_cubic_overshoots() {
    let bowl = from_floats([6, 6], &grid([6, 6], |x, y| (x * x + x * y + 2.0 * y * y) as f32));
    assert_eq!(bowl.sample(2.25, 1.5), 2.25 * 2.25 + 2.25 * 1.5 + 4.5);
    let cliff = from_floats([5, 2], &grid([5, 2], |x, _| if x < 3.0 { 0.0 } else { 16.0 }));
    assert_eq!((cliff.sample(1.5, 0.5), cliff.sample_linear(1.5, 0.5)), (-1.0, 0.0));
}

#[test]
fn what_cannot_be_a_heightmap_is_refused_with_the_cause() {
    assert_refused(&[], "r16", "empty");
    assert_refused(b"GIF89a", "png", "not a PNG, TIFF or EXR");
    assert_refused(b"GIF89a", "gif", "the kinds are png, r16");
    assert_refused(&png_of_words([3, 1], &[1, 2, 3]), "png", "3 x 1 samples, but at least 2 x 2");
    assert_refused(&float_tiff([f32::NAN; 4], &[]), "tif", "holds no height");
    assert_refused(&float_tiff([0.0; 4], &[(Tag::Compression, Shorts(&[34887]))]), "tif", "cannot be read");
    let huge = [(Tag::ImageWidth, Shorts(&[8194])), (Tag::ImageLength, Shorts(&[8193]))];
    assert_refused(&float_tiff([0.0; 4], &huge), "tif", "limit of 8193 x 8193");
    assert_says(read(&[0; 8], "raw", Some([usize::MAX, 2])).unwrap_err(), "limit of 8193 x 8193");
}

#[test]
fn damage_gives_a_message_or_a_sound_raster() {
    let size = [12, 20];
    let heights = [("Y", FlatSamples::F32(floats(&words(size))))];
    let files = [
        ("png", png_of_words(size, &words(size))),
        ("tif", encoded_tiff::<Gray16>(size, (Compression::Lzw, Predictor::Horizontal), &words(size))),
        ("tif", geotiff(0.01, 50.0, &[[1024, 2]], &[(Tag::GdalNodata, Text("0.5"))])),
        ("exr", exr_file(size, Encoding::SMALL_LOSSLESS, &heights)),
        ("exr", exr_file(size, Encoding::FAST_LOSSLESS, &heights)),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (extension, whole) in files {
        assert_refused(&whole[..whole.len() / 2], extension, "cut off or damaged");
        for _ in 0..300 {
            let mut bytes = whole.clone();
            for _ in 0..random.usize(1..4) {
                bytes[random.usize(..whole.len())] = random.u8(..);
            }
            if let Ok(raster) = read(&bytes, extension, None) {
                assert_eq!(raster.values.len(), raster.width * raster.height);
                assert!(raster.values.iter().all(|value| value.is_finite()));
            }
        }
    }
}

mod corpus {
    use super::{assert_near, open};
    use crate::corpus::corpus;

    #[test]
    #[ignore = "needs the corpus"]
    fn real_heightmaps_have_their_published_values() {
        let file = |name: &str| std::fs::read(corpus("heightmaps").join(name)).unwrap();
        let cases = [
            ("height_0_0.png", 1024, Some(65535.0), [0.0, 65535.0, 16954.0, 15452.0, 9652.0], 0.0),
            ("heightmap_bowl.png", 129, Some(255.0), [0.0, 254.0, 0.0, 253.0, 254.0], 1.0),
            ("heightmap.r16", 256, Some(65535.0), [4500.0, 48308.0, 21914.0, 6834.0, 25215.0], 0.0),
            ("dem_squared.tif", 129, None, [65.358, 318.441, 215.823, 216.050, 142.227], 1e-3),
        ];
        for (name, side, white, [least, greatest, first, last, below], within) in cases {
            let raster = open(&file(name), name.split_once('.').unwrap().1);
            assert_eq!((raster.width, raster.height, raster.white), (side, side, white));
            assert_near(raster.range, [least, greatest], within);
            assert_near([raster.sample(0.0, 0.0), raster.sample(1e9, 0.0)], [first, last], within);
            assert!((raster.sample(0.0, 1e9) - below).abs() <= within, "{name}");
        }
        assert_near(open(&file("dem_squared.tif"), "tif").spacing.unwrap(), [24.40, 30.83], 0.02);
        assert!(open(&file("heightmap.r16"), "raw") == open(&file("heightmap.r16"), "r16"));
    }
}
