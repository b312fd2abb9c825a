//! Modelling with the mouse, through the whole interface.

use drumlin::script::{Host, HostOptions, ParamValue};
use drumlin::terrain::{Control, Id, Level, Role, Terrain};
use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::kittest::Queryable;
use glam::{DVec3, dvec3};

use crate::editor::Artist;
use crate::support::assert_says;

const PLAIN: Modifiers = Modifiers::NONE;

impl Artist {
    fn anchor(&self) -> DVec3 {
        self.app().view().guide.anchor.unwrap().0
    }

    /// The point of the world that is `offset` gizmo lengths from the gizmo's middle.
    fn on_gizmo(&self, offset: DVec3) -> DVec3 {
        let (origin, right) = (self.anchor(), dvec3(0.35f64.cos(), 0.35f64.sin(), 0.0));
        origin + offset * 88.0 / f64::from(self.at(origin).distance(self.at(origin + right)))
    }

    fn drag_by(&mut self, modifiers: Modifiers, from: DVec3, delta: DVec3) {
        self.drag(PointerButton::Primary, modifiers, self.at(from), self.at(from + delta));
    }

    fn hold(&mut self, button: PointerButton, pos: Pos2, pressed: bool) {
        self.send(Event::PointerMoved(pos));
        self.send(Event::PointerButton { pos, button, pressed, modifiers: PLAIN });
    }

    fn middle_of(&self, patch: usize) -> DVec3 {
        self.terrain().shape().net(Id::at(patch)).point(0.5, 0.5)
    }

    fn vertex(&self, vertex: usize) -> DVec3 {
        self.terrain().shape().vertex(Id::at(vertex))
    }

    /// The right-click menu.
    fn open_menu(&mut self, group: &str) {
        let corner = Pos2::new(390.0, 60.0);
        self.drag(PointerButton::Secondary, PLAIN, corner, corner);
        self.harness.get_all_by_label_contains(group).last().unwrap().click();
        self.settle();
    }

    fn use_menu(&mut self, group: &str, label: &str) {
        self.open_menu(group);
        self.harness.get_all_by_label_contains(label).last().unwrap().click();
        self.settle();
    }
}

fn open_edges(terrain: &Terrain) -> usize {
    terrain.edges.iter().filter(|(_, edge)| edge.role() == Role::Open).count()
}

#[test]
fn two_mesas_with_a_ledge_and_a_bridge_are_modelled_by_mouse_alone() {
    let mut artist = Artist::new("ops.grid(terrain, { width = 5, depth = 3 })");
    for patch in [7, 9] {
        artist.click_on(PLAIN, artist.middle_of(patch));
        artist.find("Bevel");
        artist.drag_by(PLAIN, artist.on_gizmo(DVec3::Z * 0.6), DVec3::Z * 20.0);
        artist.drag_by(Modifiers::SHIFT, artist.middle_of(patch) + dvec3(7.0, -7.0, 0.0), DVec3::Z * 5.0);
        artist.find("Scale");
        let center = artist.at(artist.anchor());
        artist.drag(PointerButton::Primary, PLAIN, center, center + egui::vec2(40.0, 0.0));
        artist.drag_by(Modifiers::SHIFT, artist.on_gizmo(DVec3::Z * 0.7), DVec3::Z * 8.0);
    }
    assert!((artist.middle_of(7).z - 33.0).abs() < 0.3 && artist.terrain().patches.len() == 15 + 24);
    let faces_down = |&patch: &_| artist.terrain().shape().net(patch).normal(0.5, 0.5).z < -0.5;
    assert_eq!(artist.terrain().patches.ids().filter(faces_down).count(), 8);

    // The south faces of the two caps make way for a tube between them.
    let caps_south = |artist: &Artist, x: f64| {
        let patches = artist.terrain().patches.ids().map(|patch| artist.middle_of(patch.index()));
        patches
            .filter(|middle| (middle.z - 29.0).abs() < 1.0 && (middle.x - x).abs() < 1.0)
            .min_by(|a, b| a.y.total_cmp(&b.y))
            .unwrap()
    };
    let walls = [48.0, 112.0].map(|x| caps_south(&artist, x));
    artist.click_on(PLAIN, walls[0]);
    artist.click_on(Modifiers::SHIFT, walls[1]);
    artist.use_menu("Topology", "Delete");
    assert_eq!(open_edges(artist.terrain()), 16 + 8);
    artist.click("Edge");
    artist.click_on(PLAIN, walls[0] + DVec3::Z * 4.0);
    artist.click_on(Modifiers::SHIFT, walls[1] + DVec3::Z * 4.0);
    artist.find("select_rim");
    artist.find("Bridge");
    artist.click("Apply");
    assert_eq!((artist.terrain().patches.len(), open_edges(artist.terrain())), (41, 16));
    artist.terrain().check().unwrap();
}

#[test]
fn what_is_dragged_is_what_is_committed_and_a_drag_can_be_cancelled() {
    let mut artist = Artist::new("terrain = gate.sculpted(3)");
    artist.click_on(PLAIN, artist.middle_of(5));
    artist.press(PLAIN, Key::W);
    let (start, grip) = (artist.terrain().clone(), artist.on_gizmo(dvec3(0.41, 0.41, 0.0)));
    let (from, to) = (artist.at(grip), artist.at(grip + dvec3(7.0, -5.0, 0.0)));
    for cancel in [
        Event::Key { key: Key::Escape, physical_key: None, pressed: true, repeat: false, modifiers: PLAIN },
        Event::PointerButton { pos: to, button: PointerButton::Secondary, pressed: true, modifiers: PLAIN },
    ] {
        artist.hold(PointerButton::Primary, from, true);
        artist.send(Event::PointerMoved(to));
        assert!(!artist.terrain().same_data(&start));
        artist.send(cancel);
        artist.hold(PointerButton::Secondary, to, false);
        artist.hold(PointerButton::Primary, to, false);
        assert!(artist.terrain().same_data(&start) && artist.app().view().undo.is_none());
        assert_eq!(artist.selected(), [5]);
    }

    artist.hold(PointerButton::Primary, from, true);
    (1..=20).for_each(|step| artist.send(Event::PointerMoved(from.lerp(to, step as f32 / 20.0))));
    let previewed = artist.terrain().clone();
    artist.hold(PointerButton::Primary, to, false);
    let params = [("delta".to_owned(), ParamValue::Vector(dvec3(7.0, -5.0, 0.0)))].into();
    let scripted =
        Host::new(&HostOptions::default()).unwrap().run_op("move", &start, &params).unwrap().terrain;
    assert!(artist.terrain().same_data(&previewed) && previewed.same_data(&scripted));

    artist.set("Delta z", "3");
    assert!((artist.vertex(6) - start.shape().vertex(Id::at(6))).abs_diff_eq(dvec3(7.0, -5.0, 3.0), 1e-9));
    artist.press(Modifiers::COMMAND, Key::Z);
    assert!(artist.terrain().same_data(&start));
}

#[test]
fn a_ring_turns_the_way_the_pointer_goes() {
    let mut artist = Artist::new("terrain = gate.grid(3)");
    artist.click_on(PLAIN, artist.middle_of(5));
    artist.press(PLAIN, Key::E);
    let [from, to] =
        [dvec3(0.636, -0.636, 0.0), dvec3(0.636, 0.636, 0.0)].map(|offset| artist.on_gizmo(offset));
    artist.drag_by(PLAIN, from, to - from);
    // Vertex 6 was south-west of the pivot.
    let turned = artist.vertex(6) - dvec3(48.0, 48.0, 0.0);
    assert!(
        turned.x > 5.0 && turned.z == 0.0 && (turned.length() - 16.0 * 2f64.sqrt()).abs() < 1e-9,
        "{turned}"
    );
}

#[test]
fn filters_decide_whether_a_click_takes_a_vertex_or_a_handle() {
    let mut artist = Artist::new("terrain = gate.grid(2)");
    artist.press(PLAIN, Key::Num1);
    artist.click_on(PLAIN, artist.vertex(5));
    let handle = artist.vertex(5) + DVec3::X * 32.0 / 3.0;
    artist.click_on(PLAIN, handle);
    assert!(matches!(artist.terrain().selected_controls()[..], [Control::Handle(..)]));
    artist.press(PLAIN, Key::W);
    artist.drag_by(PLAIN, artist.on_gizmo(DVec3::Z * 0.6), DVec3::Z * 4.0);
    assert!(artist.vertex(5).z == 0.0 && artist.terrain().shape().net(Id::at(1)).point(0.7, 0.0).z < -0.5);

    let toggle = |artist: &mut Artist, label: &str| {
        artist.harness.get_by_role_and_label(egui::Role::CheckBox, label).click();
        artist.settle();
    };
    toggle(&mut artist, "Vertices");
    toggle(&mut artist, "Handles");
    artist.harness.get_by_label("One of the two must stay on.");
    artist.click_on(PLAIN, artist.vertex(1));
    assert_eq!(artist.selected(), [0u32; 0]);
    toggle(&mut artist, "Vertices");
    toggle(&mut artist, "Handles");
    artist.click_on(PLAIN, artist.vertex(5));
    artist.click_on(PLAIN, artist.vertex(5) + DVec3::Y * 32.0 / 3.0);
    assert_eq!(artist.terrain().selected_controls(), []);
}

#[test]
fn loop_split_previews_under_the_pointer_and_says_why_it_would_refuse() {
    let mut artist = Artist::new("terrain = gate.grid(3) terrain:set('patch', 9, { order_t = 2 })");
    artist.press(PLAIN, Key::K);
    artist.send(Event::PointerMoved(artist.at(dvec3(34.0, 80.0, 0.0))));
    assert_says(artist.app().view().objection.as_ref().unwrap(), "only 2 tiles");
    artist.click_on(PLAIN, dvec3(34.0, 80.0, 0.0));
    assert_eq!(artist.app().view().message.element.unwrap().to_string(), "patch 9");
    artist.send(Event::PointerMoved(artist.at(dvec3(34.0, 48.0, 0.0))));
    let view = artist.app().view();
    assert!(
        view.objection.is_none()
            && view.guide.overlay.lines.len() == 3
            && view.guide.overlay.lines[0].points.iter().all(|point| (point.y - 48.0).abs() < 1e-9)
    );
    artist.click_on(PLAIN, dvec3(34.0, 48.0, 0.0));
    assert_eq!(artist.terrain().patches.len(), 12);
}

#[test]
fn a_vertex_is_dragged_onto_another_and_a_click_passes_through_what_is_hidden() {
    let mut artist = Artist::new(
        "terrain = gate.grid(1) ops.grid(terrain, { width = 1, depth = 1, origin = { 50, 0, 0 } })
        ops.grid(terrain, { width = 1, depth = 1, size = 60, origin = { -9, -9, -2 } })",
    );
    artist.click_on(PLAIN, artist.middle_of(1));
    artist.press(PLAIN, Key::H);
    artist.click_on(PLAIN, artist.middle_of(1));
    assert_eq!(artist.selected(), [3]);
    artist.click("Unhide 1 patch");
    artist.press(PLAIN, Key::Num1);
    artist.press(PLAIN, Key::T);
    artist.drag_by(PLAIN, artist.vertex(2), artist.vertex(5) - artist.vertex(2));
    assert_eq!((artist.terrain().vertices.len(), artist.selected()), (11, vec![5]));
}

#[test]
fn the_panels_run_the_layer_and_zone_ops_and_offer_what_suits_the_level() {
    let mut artist =
        Artist::new("terrain = gate.grid(2) terrain:set('patch', 4, { zone = terrain:add_zone('north') })");
    artist.open_menu("Topology");
    assert!(!artist.sees("Bridge") && artist.sees("Bevel"));
    artist.press(PLAIN, Key::Escape);
    artist.click("Add layer");
    artist.click("north");
    assert_eq!((artist.terrain().workspace.level, artist.selected()), (Level::Zone, vec![2]));
    artist.press(PLAIN, Key::W);
    artist.set("Delta z", "8");
    artist.press(PLAIN, Key::Enter);
    artist.set("Weight of Layer 1", "0.25");
    assert_eq!(artist.vertex(9).z, 2.0);
    artist.click("Mute");
    assert_eq!(artist.vertex(9).z, 0.0);
    artist.click("More for Layer 1");
    artist.click("Rename");
    artist.enter("b");
    assert_eq!(artist.terrain().layers()[0].name, "Layer 1b");
    artist.harness.get_by_label("Freeze north").click();
    artist.settle();
    artist.click("Mute");
    assert_says(&artist.app().view().message.text, "zone 'north' is frozen");
}
