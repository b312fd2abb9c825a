//! How the pointer sets an op's params: by the op's one gizmo, and by a dial on any param.

use mlua::Table;

use super::convert::{Fields, Named, fail};
use super::param::{Param, ParamKind};
use crate::text;

crate::named_enum! {
    /// How the pointer sets an op's params.
    GizmoKind {
        /// Arrows and planes, for a vector.
        Move = "move",
        /// Rings, for an angle and an axis.
        Rotate = "rotate",
        /// For a vector of factors.
        Scale = "scale",
        /// One arrow, for a length.
        Height = "height",
        /// The edge under the pointer. Hovering previews and a click applies.
        Edge = "edge",
        /// One vertex, dragged onto another.
        Link = "link",
        /// A brush: a path over the ground, whether Ctrl is held, and the radius and hardness of its ring.
        Stroke = "stroke",
        /// The same, but the path is from a point on the ground to one in the plane of the screen.
        Pull = "pull",
        /// A brush that goes by tiles: a path, and optionally whether Ctrl is held, and its size in steps. Its
        /// overlay gets the place under the pointer as the path.
        Tiles = "tiles",
        /// The same with no size, on the plane through its anchor and not on the ground.
        Plane = "plane",
        /// A place on the ground and, optionally, whether Ctrl is held and whether Shift is. Any further params are
        /// those that the handles of its overlay set.
        Point = "point",
        /// A path of two points on the ground: where a drag began, and where it is.
        Drag = "drag",
        /// A path of the points that are clicked, until Enter or a double click.
        Clicks = "clicks",
    }
}

impl GizmoKind {
    /// It acts on the elements under the pointer, where the others stand at an anchor.
    pub fn follows_pointer(self) -> bool {
        !matches!(self, Self::Move | Self::Rotate | Self::Scale | Self::Height)
    }

    pub fn is_brush(self) -> bool {
        matches!(self, Self::Stroke | Self::Pull | Self::Tiles | Self::Plane)
    }
    /// It has nothing to do without the pointer.
    pub fn is_drawn(self) -> bool {
        self.is_brush() || matches!(self, Self::Point | Self::Drag | Self::Clicks)
    }

    fn params(self) -> &'static [ParamKind] {
        match self {
            Self::Move | Self::Scale => &[ParamKind::Vector],
            Self::Rotate => &[ParamKind::Angle, ParamKind::Vector],
            Self::Height => &[ParamKind::Length],
            Self::Edge => &[ParamKind::Integer],
            Self::Link => &[ParamKind::Integer; 2],
            Self::Drag | Self::Clicks => &[ParamKind::Path],
            Self::Stroke | Self::Pull => {
                &[ParamKind::Path, ParamKind::Toggle, ParamKind::Length, ParamKind::Number]
            }
            Self::Tiles => &[ParamKind::Path, ParamKind::Toggle, ParamKind::Integer],
            Self::Plane => &[ParamKind::Path, ParamKind::Toggle],
            Self::Point => &[ParamKind::Vector, ParamKind::Toggle, ParamKind::Toggle],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gizmo {
    pub kind: GizmoKind,
    /// The names of the params that it sets.
    pub params: Vec<String>,
    /// With Shift held, it takes over a drag of the selection from any tool.
    pub on_shift_drag: bool,
    /// The brush that stands in for this one while Shift is held.
    pub shift: Option<String>,
}

impl Gizmo {
    /// The param that says how far a brush reaches.
    pub fn size(&self) -> Option<&String> {
        self.params.get(2).filter(|_| self.kind.is_brush())
    }

    /// Those of its params that only the pointer sets.
    pub fn pointed(&self) -> &[String] {
        match self.kind {
            kind if kind.is_brush() => &self.params[..self.params.len().min(2)],
            kind if kind.follows_pointer() => &self.params,
            _ => &[],
        }
    }
}

pub(super) fn read_gizmo(table: &Table, declared: &[Param]) -> mlua::Result<Gizmo> {
    let fields = Fields::new(table, &["kind", "params", "on_shift_drag", "shift"])?;
    let Some(Named::<GizmoKind>(kind)) = fields.get("kind")? else { return fail("a gizmo needs a 'kind'") };
    let params: Vec<String> = fields.get("params")?.unwrap_or_default();
    let names = || declared.iter().map(|param| &param.name);
    if let Some(unknown) = params.iter().find(|&name| !names().any(|known| known == name)) {
        return fail(format!(
            "the gizmo names '{unknown}', which is no param{}",
            text::suggestion(unknown, names())
        ));
    }
    let plain = |kind| if kind == ParamKind::Point { ParamKind::Vector } else { kind };
    let kinds = params
        .iter()
        .map(|name| declared.iter().find(|param| param.name == *name).map(|param| plain(param.kind)));
    let checked = if kind == GizmoKind::Point { kind.params().len() } else { usize::MAX };
    let needed = if matches!(kind, GizmoKind::Tiles | GizmoKind::Plane | GizmoKind::Point) {
        params.len().max(1)
    } else {
        usize::MAX
    };
    if !kinds.take(checked).eq(kind.params().iter().copied().map(Some).take(needed)) {
        return fail(format!(
            "the 'params' of a {kind} gizmo must name the op's params of these kinds: {}",
            text::list(kind.params().iter().map(|kind| kind.name()))
        ));
    }
    let on_shift_drag = fields.toggle("on_shift_drag")?.unwrap_or_default();
    if on_shift_drag && kind != GizmoKind::Height {
        return fail("only a height gizmo can be driven by Shift and a drag");
    }
    Ok(Gizmo { kind, params, on_shift_drag, shift: fields.get("shift")? })
}

crate::named_enum! {
    /// The `gizmo` of a single param. The first four show its value in the world; the others make the op a
    /// tool that takes the pointer.
    DialKind { Radius = "radius", Height = "height", Angle = "angle", Move = "move", Click = "click", Drag = "drag", Clicks = "clicks" }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dial {
    pub kind: DialKind,
    /// The param whose place it stands at.
    pub at: Option<String>,
}

impl DialKind {
    pub(super) fn suits(self) -> &'static [ParamKind] {
        match self {
            Self::Radius | Self::Height => &[ParamKind::Length],
            Self::Angle => &[ParamKind::Angle],
            Self::Move => &[ParamKind::Point, ParamKind::Vector],
            Self::Click => &[ParamKind::Point],
            Self::Drag | Self::Clicks => &[ParamKind::Path],
        }
    }

    pub(super) fn as_gizmo(self) -> Option<GizmoKind> {
        match self {
            Self::Click => Some(GizmoKind::Point),
            Self::Drag => Some(GizmoKind::Drag),
            Self::Clicks => Some(GizmoKind::Clicks),
            _ => None,
        }
    }
}

/// The gizmo that is declared, by the op or by one of its params.
pub(super) fn only_gizmo(own: Option<Gizmo>, declared: &[Param]) -> mlua::Result<Option<Gizmo>> {
    let of_param = |param: &Param| {
        let kind = param.dial.as_ref()?.kind.as_gizmo()?;
        Some(Gizmo { kind, params: vec![param.name.clone()], on_shift_drag: false, shift: None })
    };
    let mut gizmos = own.into_iter().chain(declared.iter().filter_map(of_param));
    match (gizmos.next(), gizmos.next()) {
        (_, Some(second)) => {
            fail(format!("'{}' cannot take the pointer: this op has a gizmo that does", second.params[0]))
        }
        (first, None) => Ok(first),
    }
}
