//! The lattice, the ghost and the fit.

use std::sync::Arc;

use glam::DVec3;
use mlua::{Buffer, Lua, UserData, UserDataMethods, UserDataRef};
use rayon::prelude::*;

use super::Methods;
use crate::edit;
use crate::script::Vm;
use crate::script::buffers::{buffer_of, items};
use crate::script::convert::{Ids, List, Named, Point, Whole, numbers, record};
use crate::script::timing::Primitives;
use crate::surface::{Lattice, Plan, Step};
use crate::terrain::{Ghost, Id, PatchId, Sheet, Terrain, corner_count, sorted};

/// Its positions alone then take a fifth of what Lua may hold.
const MAX_POINTS: usize = 9_000_000;

pub(in crate::script) struct Points(pub Arc<Lattice>);

crate::named_enum! {
    Quantity { Positions = "positions", Ground = "ground", Normals = "normals", Ghost = "ghost", Flags = "flags", Colors = "colors", Slopes = "slopes", Heights = "heights" }
}

pub(super) fn metric(from_above: bool) -> DVec3 {
    DVec3::new(1.0, 1.0, if from_above { 0.0 } else { 1.0 })
}

impl UserData for Points {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("free", |_, points: mlua::AnyUserData| points.take::<Self>().map(drop));
        methods.add_primitive("prepare", |_, Self(lattice), ()| {
            // A pool of one would never get to it.
            if rayon::current_num_threads() > 1 {
                let lattice = lattice.clone();
                rayon::spawn(move || _ = (lattice.positions(), lattice.slopes()));
            }
            Ok(())
        });
        methods.add_primitive("count", |_, Self(lattice), ()| Ok(lattice.count()));
        methods.add_primitive("read", |lua, Self(lattice), Named(quantity)| match quantity {
            Quantity::Positions => buffer_of(lua, lattice.positions()),
            Quantity::Ground => buffer_of(lua, &lattice.ground()),
            Quantity::Normals => buffer_of(lua, &lattice.normals()),
            Quantity::Ghost => buffer_of(lua, &lattice.wanted()),
            Quantity::Colors => buffer_of(lua, &lattice.colors()),
            Quantity::Slopes => buffer_of(lua, lattice.slopes()),
            Quantity::Heights => {
                buffer_of(lua, &lattice.positions().iter().map(|point| point.z).collect::<Vec<_>>())
            }
            Quantity::Flags => buffer_of(lua, &lattice.flags()),
        });
        methods.add_primitive("attribute", |lua, Self(lattice), name: String| {
            buffer_of(lua, &lattice.attribute(&name))
        });
        methods.add_primitive(
            "noise",
            |lua, Self(lattice), (seed, frequency, weights): (f64, f64, Option<Buffer>)| {
                let noise = |points: &[DVec3]| crate::surface::noise_at_each(seed as i64, points, frequency);
                let Some(weights) = weights else { return buffer_of(lua, &noise(lattice.positions())) };
                let mut values: Vec<f64> = items(weights, lattice.count())?;
                let (positions, mut soft) = (lattice.positions(), Vec::new());
                for (point, value) in values.iter_mut().enumerate() {
                    if *value > 0.0 && *value < 1.0 {
                        soft.push(point);
                    }
                    *value = 0.0;
                }
                let found = noise(&soft.iter().map(|&point| positions[point]).collect::<Vec<_>>());
                soft.into_iter().zip(found).for_each(|(point, found)| values[point] = found);
                buffer_of(lua, &values)
            },
        );
        methods.add_primitive("links", |lua, Self(lattice), diagonals: bool| {
            let links = lattice.links(diagonals);
            Ok((buffer_of(lua, &links.starts)?, buffer_of(lua, &links.others)?))
        });
        methods.add_primitive("plan", |_, Self(lattice), ()| Ok(Plan::new(lattice.clone())));
        methods.add_primitive("points_of", |_, Self(lattice), Whole(patch)| {
            Ok(Id::new(patch).and_then(|patch| lattice.points_of(patch)).map(|points| List(points.to_vec())))
        });
        methods.add_primitive(
            "reach",
            |lua, Self(lattice), (runs, radius, from_above): (Vec<Vec<Point>>, f64, bool)| {
                let vm = Vm::of(lua);
                let mut index = vm.index.borrow_mut();
                index.update(lattice.terrain());
                let step = |(count, &Point(to)): (usize, &Point)| Step {
                    to,
                    under: index.nearest(to, radius, |patch| lattice.points_of(patch).is_some()),
                    is_first: count == 0,
                };
                let path: Vec<Step> = runs.iter().flat_map(|run| run.iter().enumerate()).map(step).collect();
                buffer_of(lua, &lattice.reach(&path, radius, metric(from_above)))
            },
        );
    }
}

impl UserData for Plan {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_primitive("areas", |lua, plan, ()| buffer_of(lua, &plan.areas));
        methods.add_primitive("descents", |lua, plan, (heights, Whole(seed))| {
            buffer_of(lua, &plan.descents(&items(heights, plan.areas.len())?, seed.into()))
        });
        methods.add_primitive("undercut", |lua, plan, (levels, slope)| {
            buffer_of(lua, &plan.undercut(&items(levels, plan.areas.len())?, slope))
        });
        methods.add_primitive("slide", |lua, plan, (levels, weights, slope)| {
            let count = plan.areas.len();
            buffer_of(lua, &plan.slide(&items(levels, count)?, &items(weights, count)?, slope))
        });
    }
}

pub(super) fn add(methods: &mut Methods) {
    methods.query("lattice_points", |_, terrain, patches: Ids| {
        let patches: Vec<PatchId> = patches.checked(terrain)?;
        let count: usize = patches.iter().map(|&patch| corner_count(terrain.patches[patch].style.orders)).sum();
        if count > MAX_POINTS {
            crate::refuse!("these patches have {count} tile corners, and one lattice holds at most {MAX_POINTS}: take a part at a time");
        }
        Ok(Points(Arc::new(Lattice::new(terrain, patches))))
    });
    methods.edit("push_ghost", |_, terrain, (points, moves): (UserDataRef<Points>, Buffer)| {
        Ok(numbers(edit::push_ghost(terrain, &points.0, items(moves, points.0.count())?)?))
    });
    methods.edit("fit_solve", |lua, terrain, (touched, passive): (Ids, Option<Ids>)| {
        let passive = passive.map_or(Ok(Vec::new()), |ids| ids.checked(terrain))?;
        let (vm, region) =
            (Vm::of(lua), edit::Region { touched: sorted(touched.checked(terrain)?), passive });
        let watchdog = &vm.watchdog;
        let fitted = vm.fitter.borrow_mut().fit(terrain, &region, &|| watchdog.goes_on())?;
        // A job that is told to stop ends at its next line.
        Ok(fitted.map_or((List(Vec::new()), 0), |fitted| (numbers(fitted.patches), fitted.unknowns)))
    });
    methods.query("residuals", residuals);
    methods.edit("drop_ghost", |_, terrain, ()| {
        terrain.set_ghost(Ghost::default());
        Ok(())
    });
    methods.atomic(
        "set_lattice_attribute",
        |_, terrain, (points, name, values): (UserDataRef<Points>, String, Buffer)| {
            Ok(edit::set_lattice_attribute(terrain, &points.0, &name, &items(values, points.0.count())?)?)
        },
    );
    methods.query("patches_near", |lua, terrain, (points, radius, from_above): (Vec<Point>, f64, bool)| {
        let (vm, mut found) = (Vm::of(lua), crate::terrain::NumberSet::default());
        vm.index.borrow_mut().update(terrain);
        for Point(point) in points {
            let is_near =
                |bounds: crate::bounds::Bounds| (bounds.gap(point) * metric(from_above)).length() <= radius;
            vm.index
                .borrow()
                .visit(is_near, |patch, _| found.set(patch.number(), !terrain.is_hidden(patch.element())));
        }
        Ok(List(found.iter().collect()))
    });
}

fn residuals(lua: &Lua, terrain: &Terrain, patches: Option<Ids>) -> mlua::Result<mlua::Table> {
    let ghost = terrain.ghost();
    let patches: Vec<PatchId> =
        patches.map_or_else(|| Ok(ghost.patches().collect()), |ids| ids.checked(terrain))?;
    let longest = |sheet: &Sheet<DVec3>| {
        sheet.values().iter().map(|value| value.length_squared()).fold(0.0, f64::max).sqrt()
    };
    let measure = |&patch: &PatchId| match ghost.get(patch) {
        Some(_) => {
            (longest(&edit::residual(terrain, &ghost, patch)), ghost.wanted(patch).map_or(0.0, longest))
        }
        None => (0.0, 0.0),
    };
    let (misses, wanted): (Vec<f64>, Vec<f64>) = patches.par_iter().with_min_len(128).map(measure).unzip();
    record!(lua, {
        "patches" = numbers(patches),
        "worst" = misses.iter().copied().fold(0.0, f64::max),
        "misses" = misses,
        "wanted" = wanted.into_iter().fold(0.0, f64::max),
    })
}
