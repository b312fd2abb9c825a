//! An op's typed parameters. The panel, the command line and calls from Lua all check here.

use std::collections::BTreeMap;
use std::fmt;

use glam::DVec3;

use super::falloff::{Falloff, NAMED_FALLOFFS};
use super::gizmo::Dial;
use super::path::{MAX_PATH_POINTS, Path, PathPoint};
use crate::text;

crate::named_enum! {
    ParamKind {
        Number = "number",
        /// Metres.
        Length = "length",
        /// Degrees.
        Angle = "angle",
        Integer = "integer",
        Seed = "seed",
        Toggle = "toggle",
        Choice = "choice",
        Text = "text",
        Vector = "vector",
        /// A place in the world. Given as two numbers, it is on the ground.
        Point = "point",
        /// A curve from x = 0 to 1, which the op calls as a function.
        Falloff = "falloff",
        /// Text that the panel offers a list for.
        Zone = "zone",
        Layer = "layer",
        Curve = "curve",
        Object = "object",
        /// For `drumlin.camera`. The panel can fill in the viewport's.
        Camera = "camera",
        /// A path that the op may read, or write to.
        File = "file",
        /// Paths that it may read.
        Image = "image",
        Mesh = "mesh",
Data = "data",
        /// An expression for `drumlin.mask`. A script may pass a function instead.
        Mask = "mask",
        Pair = "pair",
        Path = "path",
        /// Red, green and blue from 0 to 255.
        Color = "color",
        /// A set of the tile bank, by name or number.
        TileSet = "tile_set",
        /// A path that the op may use as the tile bank.
        Bank = "bank",
        /// Lines of text that hold masks.
        Rules = "rules",
    }
}

impl ParamKind {
    pub fn is_place(self) -> bool {
        matches!(self, Self::Point | Self::Path)
    }

    /// It can be the file that an op with extensions opens.
    pub fn is_imported(self) -> bool {
        matches!(self, Self::Image | Self::Mesh | Self::Data)
    }

    pub fn is_path(self) -> bool {
        self.is_imported() || matches!(self, Self::File | Self::Bank)
    }

    pub fn is_text(self) -> bool {
        let is_name = matches!(self, Self::Zone | Self::Layer | Self::Curve | Self::Object | Self::TileSet);
        is_name
            || self.is_path()
            || matches!(self, Self::Choice | Self::Text | Self::Camera | Self::Mask | Self::Rules)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParamValue {
    Number(f64),
    Toggle(bool),
    Text(String),
    Vector(DVec3),
    Pair([f64; 2]),
    Path(Path),
}

pub type Params = BTreeMap<String, ParamValue>;

/// Each is a flag of `drumlin op` itself, so it cannot also be an op's.
pub const RESERVED_NAMES: [&str; 10] =
    ["changed", "context", "help", "in_place", "ops", "output", "preset", "select", "threads", "timeout"];

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub kind: ParamKind,
    /// For the panel.
    pub label: String,
    pub doc: String,
    /// `None` makes it optional: the op then gets nil.
    pub default: Option<ParamValue>,
    /// What the panel starts an optional one at.
    pub suggested: Option<ParamValue>,
    /// For a vector, of each component.
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// The range of its slider. A value that is typed may lie outside it.
    pub soft: Option<[f64; 2]>,
    pub dial: Option<Dial>,
    pub choices: Vec<String>,
    /// The panel shows it only while each of these other params has one of these values.
    pub when: BTreeMap<String, Vec<ParamValue>>,
}

/// As the command line takes it.
impl fmt::Display for ParamValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Toggle(toggle) => toggle.fmt(out),
            Self::Text(text) => text.fmt(out),
            Self::Vector(DVec3 { x, y, z }) => write!(out, "{x},{y},{z}"),
            Self::Pair([first, second]) => write!(out, "{first},{second}"),
            Self::Path(path) => path.fmt(out),
        }
    }
}

impl Param {
    /// The plainest value that it accepts.
    pub fn neutral(&self) -> ParamValue {
        let zero = 0.0f64.max(self.min.unwrap_or(0.0)).min(self.max.unwrap_or(f64::MAX));
        match self.kind {
            ParamKind::Toggle => ParamValue::Toggle(false),
            kind if kind.is_text() => ParamValue::Text(self.choices.first().cloned().unwrap_or_default()),
            ParamKind::Pair => ParamValue::Pair([zero; 2]),
            ParamKind::Color => ParamValue::Vector(DVec3::splat(255.0)),
            ParamKind::Path => ParamValue::Path(Path::default()),
            ParamKind::Vector | ParamKind::Point => ParamValue::Vector(DVec3::splat(zero)),
            ParamKind::Falloff => ParamValue::Path(
                Falloff::named(NAMED_FALLOFFS[0].0).map(|curve| curve.to_path()).unwrap_or_default(),
            ),
            _ => ParamValue::Number(zero),
        }
    }

    /// Whether its `when` holds. `values` may lack those that are at their defaults.
    pub fn is_shown(&self, declared: &[Param], values: &Params) -> bool {
        let value_of = |name: &str| {
            values.get(name).or_else(|| declared.iter().find(|param| param.name == name)?.default.as_ref())
        };
        self.when.iter().all(|(name, wanted)| value_of(name).is_some_and(|value| wanted.contains(value)))
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.kind, ParamKind::Integer | ParamKind::Seed)
    }

    /// Its doc, what it takes and its default.
    pub fn help(&self) -> String {
        let default = self.default.as_ref().map(ParamValue::to_string).filter(|default| !default.is_empty());
        let default = default.map(|default| format!("; default {default}")).unwrap_or_default();
        format!("{} [{}{default}]", self.doc, self.expects()).trim_start().to_owned()
    }

    pub fn flag(&self) -> String {
        format!("--{}", self.name.replace('_', "-"))
    }

    /// What it takes, to follow "must be".
    pub fn expects(&self) -> String {
        let what = match self.kind {
            ParamKind::Toggle => "true or false",
            ParamKind::Choice => return format!("one of {}", self.choices.join(", ")),
            ParamKind::Text => "text",
            ParamKind::Zone => "a zone's name",
            ParamKind::Layer => "a layer's name",
            ParamKind::File | ParamKind::Image => "a file's path",
            ParamKind::Curve => "a curve's name",
            ParamKind::Data => "the path of a .json or a .toml",
            ParamKind::Mesh => "the path of an .stl, .obj, .glb or .gltf",
            ParamKind::Object => "an object's name",
            ParamKind::Camera => {
                "auto, top, north, east, south, west, a saved view's name, or as in 'eye=0,-90,40 target=0,0,0 fov=40'"
            }
            ParamKind::Mask => "a mask, such as 'slope(0, 30) and not height(100, 200)'",
            ParamKind::Pair => "two numbers",
            ParamKind::Color => return "a colour, as in '#c08040' or 192,128,64".to_owned(),
            ParamKind::TileSet => "a tile set's name or number",
            ParamKind::Bank => "the path of a .bank or of a folder of images, or 'builtin'",
            ParamKind::Rules => "rules, such as 'grass; rock: slope(35)'",
            ParamKind::Path => {
                return format!("up to {MAX_PATH_POINTS} points, each X,Y or X,Y,Z, as in '0,0 40,25'");
            }
            ParamKind::Vector => "three numbers",
            ParamKind::Point => "X,Y,Z, or X,Y on the ground",
            ParamKind::Falloff => &format!(
                "{}, or points as in '0,1 0.3,0.8 1,0', with x rising from 0 to 1 and y",
                NAMED_FALLOFFS.map(|named| named.0).join(", ")
            ),
            _ if self.is_whole() => "a whole number",
            _ => "a number",
        };
        match (self.min, self.max) {
            (Some(min), Some(max)) => format!("{what} from {min} to {max}"),
            (Some(min), None) => format!("{what} of at least {min}"),
            (None, Some(max)) => format!("{what} of at most {max}"),
            (None, None) => what.to_owned(),
        }
    }

    /// The value as the op gets it. A vector may be given as the name of an axis, a path as a point, and
    /// the selection as a mask by `true`.
    pub fn check(&self, value: &ParamValue) -> Result<ParamValue, String> {
        if let (ParamKind::Vector, ParamValue::Text(name)) = (self.kind, value)
            && let Some(axis) = ["x", "y", "z"].iter().position(|axis| name.eq_ignore_ascii_case(axis))
        {
            return self.check(&ParamValue::Vector(DVec3::AXES[axis]));
        }
        let lone = |point: PathPoint| self.check(&ParamValue::Path(Path(vec![vec![point]])));
        match (self.kind, value) {
            (ParamKind::Path, &ParamValue::Vector(point)) => return lone(point.into()),
            (ParamKind::Path, &ParamValue::Pair(point)) => return lone(point.into()),
            (ParamKind::Point, ParamValue::Pair(plan)) if plan.iter().all(|number| number.is_finite()) => {
                return Ok(value.clone());
            }
            (ParamKind::Falloff, ParamValue::Text(name)) if let Some(curve) = Falloff::named(name) => {
                return self.check(&ParamValue::Path(curve.to_path()));
            }
            (ParamKind::Choice | ParamKind::TileSet, ParamValue::Number(number)) => {
                return self.check(&ParamValue::Text(number.to_string()));
            }
            (ParamKind::Mask, &ParamValue::Toggle(is_on)) => {
                return Ok(ParamValue::Text(if is_on { "selection" } else { "" }.to_owned()));
            }
            (ParamKind::Color, ParamValue::Text(typed)) if let Some(color) = hex_color(typed) => {
                return Ok(ParamValue::Vector(color));
            }
            (ParamKind::Color, ParamValue::Vector(color))
                if 0.0 < color.max_element() && color.max_element() <= 1.0 =>
            {
                return Err(format!(
                    "'{}' goes from 0 to 255, so {value} would be all but black; scale it by 255, or write it as '#c08040'",
                    self.name
                ));
            }
            // Text that a shell has read from a file.
            (_, ParamValue::Text(typed)) if typed.starts_with('\u{feff}') => {
                return self.check(&ParamValue::Text(typed.trim_start_matches('\u{feff}').to_owned()));
            }
            _ => {}
        }
        let in_range =
            |number: f64| (self.min.unwrap_or(f64::MIN)..=self.max.unwrap_or(f64::MAX)).contains(&number);
        let fits = match (value, self.neutral()) {
            (ParamValue::Number(number), ParamValue::Number(_)) => {
                in_range(*number) && (!self.is_whole() || number.fract() == 0.0)
            }
            (ParamValue::Vector(vector), ParamValue::Vector(_)) => {
                vector.to_array().into_iter().all(in_range)
            }
            (ParamValue::Text(text), ParamValue::Text(_)) => {
                self.kind != ParamKind::Choice || self.choices.contains(text)
            }
            (ParamValue::Toggle(_), ParamValue::Toggle(_)) => true,
            (ParamValue::Pair(pair), ParamValue::Pair(_)) => pair.iter().copied().all(in_range),
            (ParamValue::Path(path), _) if self.kind == ParamKind::Falloff => {
                Falloff::from_path(path).is_some_and(|curve| curve.0.iter().all(|point| in_range(point.y)))
            }
            (ParamValue::Path(path), ParamValue::Path(_)) => path.is_in_range(),
            _ => false,
        };
        if !fits {
            let (typed, expected) = (value.to_string(), self.expects());
            let hint = text::suggestion(&typed, &self.choices);
            return Err(format!("'{}' must be {expected}, not {}{hint}", self.name, text::quoted(&typed)));
        }
        Ok(value.clone())
    }

    /// From the command line.
    pub fn parse(&self, typed: &str) -> Result<ParamValue, String> {
        let value = match self.neutral() {
            ParamValue::Number(_) => typed.trim().parse().ok().map(ParamValue::Number),
            ParamValue::Toggle(_) => typed.parse().ok().map(ParamValue::Toggle),
            ParamValue::Text(_) => None,
            ParamValue::Pair(_) => text::numbers(&typed.replace(['x', 'X'], ",")).map(ParamValue::Pair),
            ParamValue::Path(_) => typed.parse().ok().map(ParamValue::Path),
            ParamValue::Vector(_) => {
                let in_space =
                    text::numbers(typed).map(|numbers: [f64; 3]| ParamValue::Vector(numbers.into()));
                in_space.or_else(|| text::numbers(typed).map(ParamValue::Pair))
            }
        };
        self.check(&value.unwrap_or_else(|| ParamValue::Text(typed.to_owned())))
    }
}

fn hex_color(typed: &str) -> Option<DVec3> {
    let digits = Some(typed.trim().trim_start_matches('#'))
        .filter(|digits| digits.len() == 6 && !digits.starts_with('+'))?;
    let [_, channels @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(channels.map(f64::from).into())
}

/// A colour in any form that a `color` param takes.
pub fn rgb(value: &ParamValue) -> Result<[u8; 3], String> {
    let channels = match value {
        ParamValue::Text(typed) => hex_color(typed),
        ParamValue::Vector(channels) => {
            Some(*channels).filter(|all| all.max_element() > 1.0 || *all == DVec3::ZERO)
        }
        _ => None,
    };
    let wrong = || {
        format!(
            "a colour is '#c08040' or three numbers from 0 to 255, not {}",
            text::quoted(&value.to_string())
        )
    };
    channels.map(|all| all.to_array().map(|channel| channel.round() as u8)).ok_or_else(wrong)
}

/// Checks what was given, and adds nothing.
pub fn checked(declared: &[Param], given: &Params) -> Result<Params, String> {
    let mut params = complete(declared, given)?;
    params.retain(|name, _| given.contains_key(name));
    Ok(params)
}

/// Checks what was given, and fills in the defaults.
pub fn complete(declared: &[Param], given: &Params) -> Result<Params, String> {
    let names = || declared.iter().map(|param| &param.name);
    if let Some(unknown) = given.keys().find(|&key| !names().any(|name| name == key)) {
        return Err(format!(
            "there is no param '{unknown}'{}; it has {}",
            text::suggestion(unknown, names()),
            text::list(names())
        ));
    }
    let mut params = Params::new();
    for param in declared {
        if let Some(value) = given.get(&param.name).or(param.default.as_ref()) {
            params.insert(param.name.clone(), param.check(value)?);
        }
    }
    Ok(params)
}

/// The values that still suit an op whose declaration has changed.
pub fn still_valid(declared: &[Param], values: &Params) -> Params {
    let suits = |name: &str, value: &ParamValue| {
        declared.iter().any(|param| param.name == name && param.check(value).is_ok())
    };
    values
        .iter()
        .filter(|(name, value)| suits(name, value))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}
