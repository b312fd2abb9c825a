//! What the tags of GeoTIFF and GDAL say of spacing, units and voids. There is no table of
//! projections here: a projected metre is taken as a metre on the ground, except in Web Mercator.

use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::tiff::Decoder;
use super::{FormatError, LARGEST_VALUE, Raster, damaged};
use crate::refuse;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

const MODEL_TYPE_KEY: u16 = 1024;
const RASTER_TYPE_KEY: u16 = 1025;
const ANGULAR_UNIT_KEY: u16 = 2054;
const PROJECTED_SYSTEM_KEY: u16 = 3072;
const LINEAR_UNIT_KEY: u16 = 3076;
const VERTICAL_SYSTEM_KEY: u16 = 4096;
const VERTICAL_UNIT_KEY: u16 = 4099;

const GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const DEGREES: [u16; 2] = [9102, 9122];
const WEB_MERCATOR: u16 = 3857;
const NGVD29_IN_SURVEY_FEET: u16 = 5702;
const NAVD88_IN_SURVEY_FEET: u16 = 6360;
const NAVD88_IN_FEET: u16 = 8228;

const FOOT: f64 = 0.3048;
const SURVEY_FOOT: f64 = 1200.0 / 3937.0;
const WGS84_RADIUS: f64 = 6_378_137.0;
const WGS84_FLATTENING: f64 = 1.0 / 298.257_223_563;

pub struct Georeference {
    /// Whether the first column is the east one, and whether the first row is the south one.
    pub reversed: [bool; 2],
    spacing: Option<[f64; 2]>,
    /// Metres are the stored value times `scale`, plus `offset`.
    scale: f64,
    offset: f64,
}

impl Georeference {
    pub fn read(decoder: &mut Decoder, rows: usize) -> Result<Option<Self>, FormatError> {
        let mut doubles = |tag| decoder.find_tag(tag)?.map_or(Ok(Vec::new()), Value::into_f64_vec);
        let (scale, tie) = (doubles(Tag::ModelPixelScaleTag)?, doubles(Tag::ModelTiepointTag)?);
        // The steps east for a column and north for a row, and how far north the first row is.
        let (steps, first_north) = match (&scale[..], &tie[..], &doubles(Tag::ModelTransformationTag)?[..]) {
            (&[east, south, ..], &[_, row, _, _, north, ..], _) => ([east, -south], north + row * south),
            (_, _, &[east, east_by_row, _, _, north_by_column, north, _, first_north, ..]) => {
                if east_by_row.abs() + north_by_column.abs() > 1e-6 * (east.abs() + north.abs()) {
                    refuse!("its grid is rotated from north; resample it first, as with gdalwarp");
                }
                ([east, north], first_north)
            }
            (&[east, south, ..], ..) => ([east, -south], f64::NAN),
            (_, [_, ..], _) => ([f64::NAN; 2], f64::NAN),
            _ => return Ok(None),
        };
        let directory: Vec<u16> = decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
        let key = |wanted: u16| {
            let mut entries = directory.as_chunks().0.iter().skip(1);
            entries.find_map(|&[key, elsewhere, _, value]| (key == wanted && elsewhere == 0).then_some(value))
        };
        let spanned = rows - usize::from(key(RASTER_TYPE_KEY) == Some(PIXEL_IS_POINT));
        let middle = first_north + steps[1] * spanned as f64 / 2.0;
        let metres_per_unit = if key(MODEL_TYPE_KEY) == Some(GEOGRAPHIC) {
            let in_degrees = key(ANGULAR_UNIT_KEY).is_none_or(|unit| DEGREES.contains(&unit));
            (in_degrees && middle.abs() < 90.0)
                .then(|| metres_per_radian(middle.to_radians()).map(f64::to_radians))
        } else if key(PROJECTED_SYSTEM_KEY) == Some(WEB_MERCATOR) {
            let latitude = (middle / WGS84_RADIUS).sinh().atan();
            let [east, north] = metres_per_radian(latitude);
            Some([east / WGS84_RADIUS, north * latitude.cos() / WGS84_RADIUS])
        } else {
            let cited = cited_unit(&text(decoder, Tag::GeoAsciiParamsTag)?);
            key(LINEAR_UNIT_KEY).map_or(Some(cited), metres_in).map(|metres| [metres; 2])
        };
        let spacing = metres_per_unit.map(|metres| [0, 1].map(|axis| (steps[axis] * metres[axis]).abs()));

        let metadata = text(decoder, GDAL_METADATA)?;
        let item = |role: &str| {
            let (_, rest) = metadata.split_once(&format!("sample=\"0\" role=\"{role}\">"))?;
            Some(rest.split_once('<')?.0.trim())
        };
        let named_unit = match (key(VERTICAL_SYSTEM_KEY), item("unittype")) {
            (Some(NGVD29_IN_SURVEY_FEET | NAVD88_IN_SURVEY_FEET), _) | (_, Some("US survey foot")) => {
                SURVEY_FOOT
            }
            (Some(NAVD88_IN_FEET), _) | (_, Some("ft" | "foot" | "feet")) => FOOT,
            _ => 1.0,
        };
        let unit = key(VERTICAL_UNIT_KEY).and_then(metres_in).unwrap_or(named_unit);
        let number = |role: &str| item(role)?.parse::<f64>().ok();
        Ok(Some(Self {
            reversed: [steps[0] < 0.0, steps[1] > 0.0],
            spacing: spacing.filter(|spacing| spacing.iter().all(|metres| metres.is_normal())),
            scale: number("scale").unwrap_or(1.0) * unit,
            offset: number("offset").unwrap_or(0.0) * unit,
        }))
    }

    pub fn apply(&self, raster: &mut Raster) -> Result<(), FormatError> {
        let metres = |value: f64| (value * self.scale + self.offset) as f32;
        let [first, second] = raster.range.map(metres);
        if !(first.abs() <= LARGEST_VALUE && second.abs() <= LARGEST_VALUE) {
            return Err(damaged("its scale or offset is out of range"));
        }
        raster.values.iter_mut().for_each(|value| *value = metres((*value).into()));
        raster.range = [first.min(second).into(), first.max(second).into()];
        raster.step *= self.scale.abs();
        (raster.white, raster.spacing) = (None, self.spacing);
        Ok(())
    }
}

/// The value that marks a void, rounded as the samples are.
pub fn no_data(decoder: &mut Decoder) -> Result<Option<f32>, FormatError> {
    Ok(text(decoder, Tag::GdalNodata)?.trim().parse::<f64>().ok().map(|value| value as f32))
}

fn text(decoder: &mut Decoder, tag: Tag) -> Result<String, FormatError> {
    Ok(decoder.find_tag(tag)?.and_then(|value| value.into_string().ok()).unwrap_or_default())
}

/// GeoTIFF 1.1 leaves the unit to the system's code, but cites its name, as in
/// "NAD83 / California zone 3 (ftUS) + NAVD88 height (ftUS)".
fn cited_unit(citation: &str) -> f64 {
    match citation.split(['+', '|']).next() {
        Some(horizontal) if horizontal.contains("(ftUS)") => SURVEY_FOOT,
        Some(horizontal) if horizontal.contains("(ft)") => FOOT,
        _ => 1.0,
    }
}

/// By the unit's EPSG code.
fn metres_in(unit: u16) -> Option<f64> {
    match unit {
        9001 => Some(1.0),
        9002 => Some(FOOT),
        9003 => Some(SURVEY_FOOT),
        9036 => Some(1000.0),
        _ => None,
    }
}

/// Of longitude and of latitude.
fn metres_per_radian(latitude: f64) -> [f64; 2] {
    let eccentricity_squared = WGS84_FLATTENING * (2.0 - WGS84_FLATTENING);
    let shrink = 1.0 - eccentricity_squared * latitude.sin().powi(2);
    let prime_vertical = WGS84_RADIUS / shrink.sqrt();
    [prime_vertical * latitude.cos(), prime_vertical * (1.0 - eccentricity_squared) / shrink]
}
