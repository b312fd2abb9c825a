//! The depth sort, against a z-buffer and against rays.

mod reference;

use std::sync::Arc;

use drumlin::picture::{Lighting, Picture, Surfaces};
use drumlin::script::{Host, Params};
use drumlin::sort::*;
use drumlin::terrain::Terrain;
use glam::{DAffine3, DVec2, DVec3, Vec3, Vec4, dvec3};

use self::reference::{Camera, EPSILON, hills, overview, random_triangles, wrong_pixels, z_buffer};
use crate::support::Folder;

const STICKS: &str = "local all = {} for turn = 0, 2 do
    all[turn + 1] = scene.group({ scene.box({ 10, 1, 0.4 }, { translate = { 0, 1.8, 0 }, rotate = { 0, 10, 0 }, sort = SORT }) }, { rotate = { 0, 0, 120 * turn } })
    end return scene.group(all)";
const BOXES: &str = "return scene.group({ scene.box({ 4, 4, 4 }, { sort = SORT }), scene.box({ 7, 2, 3 }, { rotate = { 20, 30, 40 }, translate = { 1, 0, 1 }, sort = SORT }) })";
const ARCH: &str = "ops.grid(terrain, { width = 4, depth = 4, size = 8 }) ops.noise(terrain, { amplitude = 4, scale = 12 })
    local path = {} for step = 0, 12 do path[step + 1] = { 16 + 9 * math.cos(step / 3.6), 16, 11 * math.sin(step / 3.6) - 2 } end
    return scene.group({ scene.terrain(terrain, { detail = 40 }), scene.tube(path, 2, 8),
    scene.polygon(4, 25, { translate = { 16, 16, 0.3 }, opacity = 0.5, two_sided = true }) })";
const MAZE: &str = "local all = { scene.polygon(4, 30) } for x = -4, 4 do for y = -4, 4 do
    all[#all + 1] = scene.box({ 2.1, 0.2, 2 }, { translate = { 2 * x, 2 * y, 0.9 }, rotate = { 0, 0, 90 * math.random(0, 1) }, sort = SORT })
    end end return scene.group(all)";

/// The sort tree of the node that this Lua returns. `SORT` is the kind of its groups.
fn scene(source: &str, sort: &str) -> Arc<Tree> {
    let (folder, source) = (Folder::new(), source.replace("SORT", sort));
    folder.write(
        "ops/draw.lua",
        format!(
            "local scene = require('drumlin.scene') local function make(terrain) {source} end
            return {{ purpose = 'picture', run = function(terrain) local root = make(terrain:snapshot())
            return scene.draw(root, {{ size = {{ 600, 600 }}, camera = require('drumlin.camera').framing(root, {{ 600, 600 }}, {{ 0, 60 }}) }}) end }}"
        ),
    );
    let outcome =
        Host::new(&folder.host_options()).unwrap().run_op("draw", &Terrain::default(), &Params::new());
    outcome.unwrap_or_else(|failure| panic!("{failure}")).picture.unwrap().list.tree.clone()
}

fn part(key: &str, triangles: &[[DVec3; 3]]) -> Part {
    Part { is_two_sided: true, ..Part::new(Arc::new(Shape::from_soup(triangles)), Look::new(key, Vec4::ONE)) }
}

fn tree(parts: impl IntoIterator<Item = Part>) -> Arc<Tree> {
    Tree { parts: parts.into_iter().collect(), ..Tree::default() }.sealed()
}

/// Every triangle with its front anticlockwise, and where each part's start.
fn soup(tree: &Tree) -> (Vec<([DVec3; 3], bool)>, Vec<usize>) {
    let (mut all, mut starts) = (Vec::new(), Vec::new());
    for part in &tree.parts {
        starts.push(all.len());
        let is_turned = (part.transform.matrix3.determinant() < 0.0) != part.is_flipped;
        let own = (0..part.shape.triangles.len() as u32).map(|triangle| part.corners(triangle));
        all.extend(own.map(|[a, b, c]| (if is_turned { [a, c, b] } else { [a, b, c] }, part.is_two_sided)));
    }
    (all, starts)
}

/// Every third one stands inside the scene, and every fourth has no perspective.
fn cameras(tree: &Tree) -> impl Iterator<Item = Camera> + use<> {
    let (bounds, mut random) = (tree.bounds(), fastrand::Rng::with_seed(7));
    (0..20).map(move |number| {
        let size = bounds.size().length();
        let target = bounds.min
            + bounds.size() * dvec3(random.f64(), random.f64(), random.f64()).lerp(DVec3::splat(0.5), 0.6);
        let projection =
            if number % 4 == 1 { Projection::Flat(0.8 * size) } else { Projection::Perspective(60.0) };
        let (distance, rise) = if number % 3 == 0 { (0.06, 20.0) } else { (0.8, 160.0) };
        Camera::orbit(
            target,
            [360.0 * random.f64(), rise * (random.f64() - 0.5)],
            distance * size,
            projection,
        )
    })
}

fn listed(sorted: &Sorted) -> Vec<(u32, u32, Outline)> {
    sorted.pieces().map(|piece| (piece.part, piece.triangle, piece.outline)).collect()
}

fn sorted(tree: &Arc<Tree>, camera: Camera, mode: Mode) -> Sorted {
    sort(tree, camera.lens(), Options { mode, ..Options::default() }, None).unwrap()
}

/// Returns how many triangles lay in cycles, how many occlusion dropped, and how many pixels `fast` got wrong.
pub fn assert_equals_the_z_buffer(name: &str, tree: &Arc<Tree>) -> [usize; 3] {
    let (triangles, starts) = soup(tree);
    let (mut totals, mut unjudged, mut covered) = ([0; 3], 0, 0);
    let opaque = |part: &Part| Part { look: Look { color: Vec4::ONE, ..part.look.clone() }, ..part.clone() };
    let tree = &Arc::new(Tree { parts: tree.parts.iter().map(opaque).collect(), ..Tree::clone(tree) });
    for camera in cameras(tree) {
        let pixels = z_buffer(&triangles, camera);
        let judge = |sorted: &Sorted| {
            let polygon = |piece: Piece| {
                (
                    piece.outline.iter().map(|at| at.at.truncate()).collect(),
                    starts[piece.part as usize] + piece.triangle as usize,
                )
            };
            wrong_pixels(sorted.pieces().map(polygon), &pixels, camera.size)
        };
        let (exact, fast) = (sorted(tree, camera, Mode::Exact), sorted(tree, camera, Mode::Fast));
        let culled =
            sort(tree, camera.lens(), Options { occlusion: true, ..Options::default() }, None).unwrap();
        assert_eq!(
            [judge(&exact)[0], judge(&culled)[0], exact.counts.dropped],
            [0; 3],
            "{name}, from {camera:?}"
        );
        assert_eq!(fast.pieces().len(), fast.counts.triangles);
        assert_eq!(fast.counts.dropped == 0, exact.counts.in_cycles == 0);
        assert!(exact.counts.in_cycles > 0 || listed(&fast) == listed(&exact));
        let found =
            [exact.counts.in_cycles, exact.counts.triangles - culled.counts.triangles, judge(&fast)[0]];
        totals = [0, 1, 2].map(|which| totals[which] + found[which]);
        (unjudged, covered) =
            (unjudged + judge(&exact)[1], covered + pixels.iter().filter(|own| !own.hits.is_empty()).count());
    }
    let share = |pixels: usize| 100.0 * pixels as f64 / covered as f64;
    println!(
        "{name}: {:.2} % of covered pixels not judged; fast gets {:.2} % wrong",
        share(unjudged),
        share(totals[2])
    );
    assert!(covered > 30_000 && share(unjudged) < 12.0, "{name}: {unjudged} of {covered}");
    totals
}

#[test]
fn an_exact_sort_equals_the_z_buffer_with_and_without_groups() {
    for (name, source) in [("sticks", STICKS), ("boxes", BOXES), ("maze", MAZE)] {
        for kind in ["nil", "'general'", "'convex'"] {
            let tree = scene(source, kind);
            assert!(assert_equals_the_z_buffer(name, &tree)[0] > 0);
            let parts = tree.parts.iter().map(|part| Part { is_two_sided: true, ..part.clone() }).collect();
            assert_equals_the_z_buffer(name, &Arc::new(Tree { parts, ..Tree::clone(&tree) }));
        }
    }
    let [in_cycles, hidden, _] = assert_equals_the_z_buffer("arch", &scene(ARCH, "nil"));
    assert!(in_cycles > 0 && hidden > 300, "{in_cycles} {hidden}");
    let [in_cycles, _, wrong_if_fast] =
        assert_equals_the_z_buffer("random", &tree([part("", &random_triangles(500, 40.0, 3))]));
    assert!(in_cycles > 1000 && wrong_if_fast > 1000);
}

fn picture(draft: Draft) -> Picture {
    let (mut draft, lighting) = (draft, Lighting { sun: Vec3::Z, has_shadows: false, exposure: 1.0 });
    let surfaces = Surfaces::new(&mut draft, Vec::new(), lighting);
    Picture {
        failed_effects: 0,
        list: draft.into(),
        surfaces,
        background: Some([Vec3::ZERO; 2]),
        is_smooth: false,
        counts: Counts::default(),
    }
}

#[test]
fn glass_blends_as_if_every_fragment_of_every_pixel_were_sorted() {
    let plain = |part: &Part| Part { is_two_sided: true, is_lit: false, ground: None, ..part.clone() };
    let color = |index: usize| Vec3::from([37, 101, 173].map(|step| (index * step % 256) as f32 / 255.0));
    let scenes = [
        scene(BOXES, "'convex'"),
        scene(STICKS, "'convex'"),
        scene(ARCH, "nil"),
        tree([part("", &random_triangles(200, 50.0, 4))]),
    ];
    for tree in scenes
        .map(|tree| Arc::new(Tree { parts: tree.parts.iter().map(plain).collect(), ..Tree::clone(&tree) }))
    {
        let ((triangles, starts), mut deepest) = (soup(&tree), 0);
        for camera in cameras(&tree).take(8) {
            let mut draft = Draft::from(&sorted(&tree, camera, Mode::Exact));
            for polygon in &mut draft.polygons {
                let [part, triangle] = polygon.source.unwrap().map(|index| index as usize);
                polygon.look.color = color(starts[part] + triangle).extend(0.4);
            }
            let painted = picture(draft).pixels();
            for (pixel, painted) in
                z_buffer(&triangles, camera).iter().zip(painted.pixels()).filter(|own| own.0.is_clear(99))
            {
                let expected =
                    pixel.hits.iter().rev().fold(Vec3::ZERO, |behind, hit| behind.lerp(color(hit.1), 0.4));
                assert!(
                    Vec4::from(painted.0.map(f32::from)).truncate().abs_diff_eq(expected * 255.0, 1.0),
                    "{camera:?}"
                );
                deepest = deepest.max(pixel.hits.len());
            }
        }
        assert!(deepest >= 4);
    }
}

#[test]
fn the_order_of_a_pair_is_that_of_rays_through_their_overlap() {
    let camera = Camera {
        size: glam::UVec2::splat(24),
        ..Camera::orbit(dvec3(50.0, 50.0, 0.0), [20.0, 30.0], 260.0, Projection::Perspective(40.0))
    };
    let (lens, all, mut seen) = (camera.lens(), random_triangles(200_000, 130.0, 5), [0; 4]);
    for pair in all.as_chunks::<2>().0 {
        let [a, b] = pair.map(|corners| (corners.map(|corner| lens.project(corner).unwrap()), 0));
        let (forth, back) = (relation(&lens, EPSILON, [a, b]), relation(&lens, EPSILON, [b, a]));
        let mirrored = match forth {
            Relation::Behind => Relation::InFront,
            Relation::InFront => Relation::Behind,
            same => same,
        };
        assert_eq!(back, mirrored);
        seen[forth as usize] += 1;
        for pixel in z_buffer(&pair.map(|corners| (corners, true)), camera)
            .iter()
            .filter(|own| own.hits.len() == 2 && own.is_clear(1))
        {
            let by_ray = if pixel.hits[0].1 == 0 { Relation::InFront } else { Relation::Behind };
            assert!(forth == by_ray || forth == Relation::Crossing, "{pair:?}");
        }
        // Two triangles cross just if a side of one goes through the other.
        let pierces = |own: [DVec3; 3], [p, q, r]: [DVec3; 3]| {
            let volume = |a: DVec3, b: DVec3, c: DVec3, d: DVec3| (b - a).cross(c - a).dot(d - a) > 0.0;
            [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (own[from], own[to])).iter().any(|&(a, b)| {
                volume(p, q, r, a) != volume(p, q, r, b)
                    && volume(a, b, p, q) == volume(a, b, q, r)
                    && volume(a, b, q, r) == volume(a, b, r, p)
            })
        };
        assert!(forth != Relation::Crossing || pierces(pair[0], pair[1]) || pierces(pair[1], pair[0]));
    }
    assert!(seen.iter().all(|&count| count > 2000), "{seen:?}");
}

#[test]
fn neighbours_slivers_and_coplanar_pairs_have_the_orders_that_they_should() {
    let lens = overview(0.0).lens();
    let base = [dvec3(0.0, 0.0, 5.0), dvec3(10.0, 0.0, 5.0), dvec3(0.0, 10.0, 5.0)];
    let to = |other: [DVec3; 3], layer| relation(&lens, EPSILON, [(base, 0), (other, layer)]);
    let moved = |by: DVec3| base.map(|corner| corner + by);
    assert_eq!(to([base[1], base[2], dvec3(10.0, 10.0, 1.0)], 0), Relation::NoOrder, "a shared edge");
    assert_eq!(
        to([base[1], dvec3(20.0, 0.0, 1.0), dvec3(20.0, 9.0, 9.0)], 0),
        Relation::NoOrder,
        "a shared corner"
    );
    assert_eq!(to([base[1], base[2], dvec3(1.0, 1.0, 4.0)], 0), Relation::Behind, "a fold");
    assert_eq!(to(moved(dvec3(9.9995, 0.0, -3.0)), 0), Relation::NoOrder, "an overlap that is too thin");
    assert_eq!(to(moved(dvec3(9.99, 0.0, -3.0)), 0), Relation::Behind, "one that is not");
    assert_eq!(
        to([dvec3(-5.0, 1.0, 6.0), dvec3(15.0, 1.0, 6.0), dvec3(15.0, 1.01, 6.0)], 0),
        Relation::InFront,
        "a sliver"
    );
    assert_eq!(to(moved(dvec3(1.0, 1.0, 0.002)), 5), Relation::InFront, "parallel, whatever the layer");
    for (layer, expected) in [(0, Relation::NoOrder), (1, Relation::Behind), (-1, Relation::InFront)] {
        assert_eq!(to(moved(dvec3(1.0, 1.0, 0.0005)), layer), expected, "coplanar");
    }
    assert_eq!(to([dvec3(1.0, 1.0, 4.0), dvec3(5.0, 1.0, 6.0), dvec3(1.0, 5.0, 6.0)], 0), Relation::Crossing);
}

#[test]
fn only_what_lies_in_a_cycle_is_split() {
    let camera = overview(33.0);
    let [small, large] = [40, 80].map(|cells| sorted(&tree([part("", &hills(cells))]), camera, Mode::Exact));
    assert_eq!((large.counts.in_cycles, large.pieces().len()), (0, large.counts.triangles));
    assert!(large.counts.triangles > 12_700 && large.counts.comparisons <= 6 * small.counts.comparisons);

    let water = [[dvec3(-100.0, -10.0, 0.1), dvec3(200.0, -10.0, 0.1), dvec3(50.0, 250.0, 0.1)]];
    let (ground, mut pieces) = (hills(80), vec![0; 12_800]);
    let flooded = sorted(&tree([part("a", &ground), part("b", &water)]), camera, Mode::Exact);
    flooded.pieces().filter(|piece| piece.part == 0).for_each(|piece| pieces[piece.triangle as usize] += 1);
    let is_on_shore =
        |corners: &[DVec3; 3]| corners.iter().any(|at| at.z < 0.1) && corners.iter().any(|at| at.z > 0.1);
    assert!(
        ground.iter().zip(&pieces).all(|(corners, &pieces)| pieces <= 1 + usize::from(is_on_shore(corners)))
    );
    assert!(pieces.iter().filter(|&&count| count == 2).count() > 500);
}

#[test]
fn the_order_of_the_input_has_no_effect_and_ties_go_by_key() {
    let triangles = random_triangles(300, 30.0, 6);
    let mut parts: Vec<Part> =
        triangles.iter().enumerate().map(|(index, &own)| part(&format!("{index:03}"), &[own])).collect();
    for mode in [Mode::Exact, Mode::Fast] {
        let svg =
            |parts: &[Part]| picture(Draft::from(&sorted(&tree(parts.to_vec()), overview(10.0), mode))).svg();
        let first = svg(&parts);
        fastrand::Rng::with_seed(1).shuffle(&mut parts);
        assert!(first == svg(&parts));
    }
    let flat: Vec<[DVec3; 3]> =
        hills(20).iter().map(|corners| corners.map(|corner| corner.with_z(0.0))).collect();
    assert!(
        sorted(&tree([part("", &flat)]), overview(10.0), Mode::Exact)
            .pieces()
            .map(|piece| piece.triangle)
            .eq(0..800)
    );
}

#[test]
fn the_previous_frame_saves_comparisons_and_changes_nothing() {
    let (fixed, moving) = (part("a", &random_triangles(700, 35.0, 8)), part("b", &hills(12)));
    let (mut previous, mut scene, mut full) = (None, Arc::default(), [0; 2]);
    for frame in 0..100 {
        if frame % 10 == 0 {
            let transform = DAffine3::from_translation(DVec3::Z * f64::from(frame) / 5.0);
            scene = tree(
                [fixed.clone(), Part { transform, ..moving.clone() }]
                    .into_iter()
                    .skip(usize::from(frame == 50)),
            );
        }
        let camera = Camera::orbit(
            dvec3(50.0, 50.0, 0.0),
            [f64::from(frame), 25.0],
            150.0,
            Projection::Perspective(50.0),
        );
        let (cold, warm) = (
            sorted(&scene, camera, Mode::Exact),
            sort(&scene, camera.lens(), Options::default(), previous).unwrap(),
        );
        assert!(listed(&cold) == listed(&warm), "frame {frame}");
        full = [full[0] + cold.counts.full_comparisons, full[1] + warm.counts.full_comparisons];
        let again = sort(&scene, camera.lens(), Options::default(), Some(warm)).unwrap();
        assert!(again.counts.comparisons == 0 && listed(&again) == listed(&cold));
        previous = Some(again);
    }
    assert!(full[1] < full[0] * 9 / 10, "{full:?}");
}

#[test]
fn a_group_takes_one_place_and_a_convex_one_needs_no_comparisons() {
    let camera = Camera::orbit(DVec3::ZERO, [20.0, 30.0], 20.0, Projection::Perspective(50.0));
    let prism = |kind| {
        sorted(
            &scene("return scene.prism(40, 3, 4, { two_sided = true, sort = SORT })", kind),
            camera,
            Mode::Exact,
        )
    };
    assert!(prism("'convex'").counts.comparisons == 0 && prism("'general'").counts.comparisons > 100);
    assert!(prism("'convex'").pieces().map(|piece| !piece.is_back).is_sorted());
    let runs = |source, kind| {
        let parts: Vec<u32> =
            sorted(&scene(source, kind), camera, Mode::Exact).pieces().map(|piece| piece.part).collect();
        parts.chunk_by(|a, b| a == b).count()
    };
    let apart = "return scene.group({ scene.box({ 4, 4, 4 }, { sort = SORT }), scene.box({ 1, 3, 3 }, { translate = { -3, -3, 0 }, sort = SORT }) })";
    assert_eq!([runs(apart, "'general'"), runs(BOXES, "'atomic'"), runs(STICKS, "'atomic'")], [2, 2, 3]);
    let in_cycles = |kind| sorted(&scene(STICKS, kind), camera, Mode::Exact).counts.in_cycles;
    assert!(in_cycles("'general'") > 0 && in_cycles("'atomic'") == 0);
}

#[test]
fn a_camera_inside_a_mesh_or_on_it_gives_a_finite_list() {
    let tree = scene("return scene.box({ 2, 2, 2 }, { two_sided = true })", "nil");
    for eye in [DVec3::ZERO, DVec3::ONE, DVec3::X, dvec3(1.0, 1.0, 0.0), DVec3::X * 1.05] {
        let camera = Camera {
            eye,
            ..Camera::orbit(dvec3(-1.0, -0.4, 0.2), [0.0; 2], 1.0, Projection::Perspective(120.0))
        };
        let drawn = picture(Draft::from(&sorted(&tree, camera, Mode::Exact)));
        assert!(!drawn.svg().contains("NaN") && !drawn.svg().contains("inf"));
        assert_eq!(drawn.pixels()[(100, 75)].0, [255; 4]);
    }
}

#[test]
fn clicks_find_what_a_ray_finds_on_fragments_too() {
    let tree = tree([part("a", &random_triangles(150, 50.0, 9)), part("b", &hills(10))]);
    let camera = Camera::orbit(dvec3(50.0, 50.0, 0.0), [70.0, 35.0], 170.0, Projection::Perspective(50.0));
    let ((triangles, starts), sorted) = (soup(&tree), sorted(&tree, camera, Mode::Exact));
    assert!(sorted.pieces().len() > 2 * sorted.counts.triangles);
    let (list, pixels, mut counts) =
        (RenderList::from(Draft::from(&sorted)), z_buffer(&triangles, camera), [0; 2]);
    for (index, pixel) in pixels.iter().enumerate().step_by(7).filter(|(_, pixel)| pixel.is_clear(1)) {
        let at = DVec2::new((index % 200) as f64, (index / 200) as f64) + 0.5;
        let ((origin, direction), click) = (camera.ray(at), list.click(at));
        assert_eq!(click.is_some(), !pixel.hits.is_empty());
        counts[usize::from(click.is_some())] += 1;
        if let Some((Click { item: Item::Polygon(polygon), point }, &(metres, triangle))) =
            click.zip(pixel.hits.first())
        {
            assert_eq!(
                polygon.source.map(|[part, own]| starts[part as usize] + own as usize),
                Some(triangle)
            );
            assert!(point.distance(origin + direction.normalize() * metres) < 1e-6);
            assert!(
                (tree.cast(origin, direction.normalize(), |_| true).unwrap().distance - metres).abs() < 1e-6
            );
        }
    }
    assert!(counts.iter().all(|&count| count > 1000), "{counts:?}");
}

pub mod corpus {
    use super::*;
    use crate::corpus::corpus;

    #[test]
    #[ignore = "needs the corpus"]
    fn the_teapot_and_real_meshes_equal_the_z_buffer() {
        for name in ["stl/HalfDonut.stl", "stl/angle_block.STL"] {
            let model = drumlin::files::open_mesh(&corpus(name)).unwrap().loaded.unwrap();
            let shape = model.shapes[0].0.clone();
            assert_equals_the_z_buffer(name, &tree([Part { shape, ..part("", &[]) }]));
        }
        let teapot = crate::corpus::open(&[corpus("bpt/teapot.bpt")]);
        let lens = Camera::orbit(DVec3::Z, [0.0; 2], 12.0, Projection::Perspective(50.0)).lens();
        let shape = drumlin::picture::Ground::new(&teapot, &lens, &DAffine3::IDENTITY, 4.0, false).shape;
        assert!(assert_equals_the_z_buffer("teapot", &tree([Part { shape, ..part("", &[]) }]))[0] > 0);
    }
}
