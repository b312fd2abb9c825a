//! Draws a scene, and the picture in the hands of a script.

use std::cell::OnceCell;
use std::sync::Arc;

use glam::{DVec2, DVec3, UVec2, Vec3};
use mlua::{Function, Lua, Table, UserData, UserDataFields, UserDataMethods};

use super::effects;
use super::reader::{Reader, Use};
use crate::picture::{Lighting, MAX_PIXELS, MAX_SIDE, Picture, SUN, Surfaces};
use crate::script::convert::{Fields, Named, Point, Whole, fail, record};
use crate::script::timing::{Primitives, primitive};
use crate::script::{ParamValue, Vm, param};
use crate::sort::{Draft, Item, Lens, Mode, Options, Projection, sort};
use crate::terrain::{Id, Refusal};

pub(in crate::script) struct Drawn {
    pub picture: Arc<Picture>,
    clicks: Vec<Function>,
    pixels: OnceCell<image::RgbaImage>,
}

pub(in crate::script) fn draw(lua: &Lua, (node, options): (Table, Table)) -> mlua::Result<Drawn> {
    let known = [
        "size",
        "camera",
        "mode",
        "epsilon",
        "occlusion",
        "background",
        "sun",
        "shadows",
        "exposure",
        "smooth",
    ];
    let (options, vm) = (Fields::new(&options, &known)?, Vm::of(lua));
    let lens = lens(&options)?;
    let sorting = Options {
        mode: options.get::<Named<Mode>>("mode")?.unwrap_or_default().0,
        epsilon: options.within("epsilon", 1e-12..=1e3)?.unwrap_or(Options::default().epsilon),
        occlusion: options.toggle("occlusion")?.unwrap_or(true),
    };
    let Some(sun) = options.get::<Point>("sun")?.map_or(SUN, |sun| sun.0.as_vec3()).try_normalize() else {
        return fail("'sun' must be a direction");
    };
    let color = |given: ParamValue| {
        Ok::<_, mlua::Error>(Vec3::from(param::rgb(&given).or_else(fail)?.map(f32::from)) / 255.0)
    };
    let background = options.get::<[ParamValue; 2]>("background")?;
    let background =
        background.map(|[top, bottom]| Ok::<_, mlua::Error>([color(top)?, color(bottom)?])).transpose()?;
    let exposure = options.within("exposure", 0.0..=100.0)?.unwrap_or(1.0) as f32;
    let lighting = Lighting { sun, has_shadows: options.toggle("shadows")?.unwrap_or_default(), exposure };
    let is_smooth = options.toggle("smooth")?.unwrap_or(true);

    let mut reader = Reader::new(Use::Picture(&lens));
    reader.read_all(&[node], "")?;
    let Reader { tree, grounds, effects, clicks, .. } = reader;
    let sorted = primitive(|| sort(&tree.sealed(), lens, sorting, None))
        .map_err(|error| Refusal::from(error.to_string()))?;
    let (mut draft, counts) = (Draft::from(&sorted), sorted.counts);
    drop(sorted);
    let surfaces = primitive(|| Surfaces::new(&mut draft, grounds, lighting));
    vm.watchdog.next_step();
    let failed_effects = effects::run(lua, &mut draft, &surfaces, &effects)?;
    let picture =
        Picture { list: primitive(|| draft.into()), surfaces, background, is_smooth, counts, failed_effects };
    Ok(Drawn { picture: Arc::new(picture), clicks, pixels: OnceCell::new() })
}

fn lens(options: &Fields) -> mlua::Result<Lens> {
    let size = UVec2::from(options.needed::<[Whole; 2]>("size")?.map(|side| side.0));
    if size.min_element() == 0
        || size.max_element() > MAX_SIDE
        || u64::from(size.x) * u64::from(size.y) > MAX_PIXELS
    {
        let limits =
            format!("1 to {MAX_SIDE} pixels a side, and at most {} million in all", MAX_PIXELS / 1_000_000);
        return Err(Refusal::from(format!("a picture has {limits}, not {} x {}", size.x, size.y)).into());
    }
    let camera = options.needed("camera")?;
    let camera = Fields::new(&camera, &["eye", "target", "up", "fov", "span", "near"])?;
    let (Point(eye), Point(target)) = (camera.needed("eye")?, camera.needed("target")?);
    let fov = camera.within("fov", 0.01..=179.0)?.unwrap_or(Lens::DEFAULT_FOV);
    let projection =
        camera.within("span", 1e-9..=1e15)?.map_or(Projection::Perspective(fov), Projection::Flat);
    let up = camera.get::<Point>("up")?.map_or(DVec3::Z, |up| up.0);
    let Some(mut lens) =
        Lens::new(eye, target - eye, up, projection, size).filter(|_| eye.abs().max_element() < 1e15)
    else {
        return Err(Refusal::from(
            "the camera's eye and its target must be two different, finite points".to_owned(),
        )
        .into());
    };
    lens.near = camera.within("near", 1e-12..=1e12)?.unwrap_or(lens.near);
    Ok(lens)
}

impl Drawn {
    fn describe(&self, lua: &Lua, item: &Item) -> mlua::Result<Table> {
        let (list, look) = (&self.picture.list, item.look());
        let (kind, on_screen): (_, Vec<DVec3>) = match item {
            Item::Polygon(polygon) => ("polygon", polygon.outline.iter().map(|corner| corner.at).collect()),
            Item::Line(line) => ("line", line.points.clone()),
            Item::Label(label, _) => ("label", list.lens.project(label.at).into_iter().collect()),
        };
        let table = record!(lua, {
            "kind" = kind,
            "key" = &*look.key,
            "color" = Point(look.color.truncate().as_dvec3() * 255.0),
            "opacity" = look.color.w,
            "pixels" = on_screen.iter().map(|at| [at.x, at.y]).collect::<Vec<_>>(),
            "points" = on_screen.iter().map(|&at| Point(list.lens.world(at))).collect::<Vec<_>>(),
        })?;
        match item {
            Item::Polygon(polygon) => {
                table.raw_set("normal", Point(polygon.normal(&list.tree, &list.lens)))?;
                table.raw_set("triangle", polygon.source.map(|source| source[1] + 1))?;
            }
            Item::Label(label, _) => table.raw_set("text", &*label.text)?,
            Item::Line(line) => table.raw_set("width", line.width)?,
        }
        Ok(table)
    }

    fn click(&self, lua: &Lua, pixel: DVec2) -> mlua::Result<Option<Table>> {
        let Picture { list, surfaces, .. } = &*self.picture;
        let Some(click) = list.click(pixel) else { return Ok(None) };
        let look = click.item.look();
        let hit =
            record!(lua, { "key" = &*look.key, "pixel" = pixel.to_array(), "point" = Point(click.point) })?;
        if let Item::Polygon(polygon) = click.item {
            hit.raw_set("triangle", polygon.source.map(|source| source[1] + 1))?;
            if let Some(spot) = surfaces.spot(polygon, &list.tree, click.point) {
                hit.raw_set("patch", spot.patch.number())?;
                ["s", "t"]
                    .into_iter()
                    .zip(spot.place.to_array())
                    .try_for_each(|(name, at)| hit.raw_set(name, at.clamp(0.0, 1.0)))?;
            }
        }
        if let Some(callback) = look.click {
            Vm::of(lua).sandbox().call(lua, &self.clicks[callback as usize], &hit)?;
        }
        Ok(Some(hit))
    }
}

impl UserData for Drawn {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("width", |_, drawn| Ok(drawn.picture.list.lens.size.x));
        fields.add_field_method_get("height", |_, drawn| Ok(drawn.picture.list.lens.size.y));
        fields.add_field_method_get("counts", |lua, drawn| {
            let Picture { counts, list, .. } = &*drawn.picture;
            record!(lua, {
                "triangles" = counts.triangles,
                "polygons" = list.items.iter().filter(|item| matches!(item, Item::Polygon(_))).count(),
                "comparisons" = counts.comparisons,
                "in_cycles" = counts.in_cycles,
                "dropped" = counts.dropped,
            })
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("click", |lua, drawn, (x, y): (f64, f64)| drawn.click(lua, DVec2::new(x, y)));
        methods.add_primitive("items", |lua, drawn, ()| {
            drawn
                .picture
                .list
                .items
                .iter()
                .map(|item| drawn.describe(lua, item))
                .collect::<mlua::Result<Vec<_>>>()
        });
        methods.add_method("project", |_, drawn, Point(point)| {
            let at = drawn.picture.list.lens.project(point);
            Ok((at.map(|at| at.x), at.map(|at| at.y)))
        });
        methods.add_primitive("pixel", |_, drawn, (x, y): (f64, f64)| {
            let image = drawn.pixels.get_or_init(|| drawn.picture.pixels());
            match image.get_pixel_checked(x as u32, y as u32).filter(|_| x >= 0.0 && y >= 0.0) {
                Some(pixel) => Ok(pixel.0),
                None => fail(format!(
                    "{x},{y} is outside the picture, which is {} x {}",
                    image.width(),
                    image.height()
                )),
            }
        });
        methods.add_primitive("svg", |_, drawn, ()| Ok(drawn.picture.svg()));
    }
}
