//! The rules that every op must keep, checked on one call of it.

use crate::bezier;
use crate::document::Document;
use crate::edit;
use crate::formats::drum;
use crate::script::{FailureKind, Host, HostOptions, OpCall, Purpose};
use crate::terrain::{MeshFile, PatchId, Role, Terrain};

/// In metres.
const TOLERANCE: f64 = 1e-6;

type Verdict = Result<(), String>;

fn require(holds: bool, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

/// `used` is a host that has run other calls before; `options` make a fresh one.
pub(super) fn check(call: &OpCall, used: &Host, options: &HostOptions) -> Verdict {
    let checked = || {
        if call.result.as_ref().is_err_and(|failure| failure.kind == FailureKind::Stopped) {
            return Ok(());
        }
        let fresh = Host::new(options).map_err(|failure| failure.to_string())?;
        let bytes = drum::write(call.result.as_ref().map_or(&call.before, |outcome| &outcome.terrain));
        // The second run in one host shows up whatever the first left behind.
        for host in [&fresh, &fresh, used].into_iter().filter(|_| !call.had_functions) {
            replay(call, host, &bytes)?;
        }
        let Ok(outcome) = &call.result else { return Ok(()) };
        let setting = (&call.before, &call.params);
        if let Some(failure) = used.guide(&call.op.name, setting, Some(setting), true).failures.first() {
            return Err(format!("its anchor, overlay and panel must work too, but {}", failure.detailed()));
        }
        require(
            call.op.purpose == Purpose::Edit || !outcome.changed,
            "it declares that it does not edit, but it did",
        )?;
        outcome.terrain.check().map_err(|problem| format!("the mesh must be valid, but {problem}"))?;
        survives_saving(&outcome.terrain, &bytes)?;
        seams_are_closed(&outcome.terrain)?;
        if !call.op.opens_seams {
            opens_no_seam(&call.before, &outcome.terrain)?;
        }
        works_in_a_layer(call, &outcome.terrain, used)
    };
    checked().map_err(|rule| format!("'{}' breaks a rule: {rule}", call.op.name))
}

fn replay(call: &OpCall, host: &Host, expected: &[u8]) -> Verdict {
    let mut document = Document::new(call.before.clone(), None);
    let result = document.run_with(host, &call.op.name, &call.params, |_| Ok(()));
    let bytes = |document: &Document| drum::write(document.terrain());
    let is_as_before = |document: &Document| {
        bytes(document) == drum::write(&call.before) && document.terrain().workspace == call.before.workspace
    };
    require(
        result.is_ok() == call.result.is_ok(),
        "the same input must give the same result, but it failed in only one of two runs",
    )?;
    let (Ok(outcome), Ok(first)) = (result, &call.result) else {
        return require(
            is_as_before(&document) && document.undo().is_none(),
            "a refusal must change nothing",
        );
    };
    require(
        bytes(&document) == expected && outcome.terrain.workspace == first.terrain.workspace,
        "the same input must give the same bytes, but two runs differ; does it keep state between runs?",
    )?;
    if outcome.changed {
        require(
            document.undo().is_some() && is_as_before(&document),
            "undo must bring back the bytes and the selection from before",
        )?;
        require(
            document.redo().is_some() && bytes(&document) == expected,
            "redo must bring back the bytes from after",
        )?;
        document.undo();
    }
    require(document.undo().is_none(), "it must make one undo step, and none if it changes nothing")
}

fn survives_saving(terrain: &Terrain, bytes: &[u8]) -> Verdict {
    let mut reloaded = Terrain::default();
    drum::read(bytes, &mut reloaded).map_err(|error| format!("its result must open again, but {error}"))?;
    // A file has only their paths.
    let mut meshes = terrain.objects().iter().flat_map(|object| &object.mesh);
    reloaded.relink_meshes(0, |stored| MeshFile {
        loaded: meshes.next().and_then(|mesh| mesh.loaded.clone()),
        ..stored.clone()
    });
    require(
        reloaded.same_data(terrain) && drum::write(&reloaded) == bytes,
        "its result must be the same after save and reload",
    )
}

/// Both sides of each seam, each from its own patch's 16 controls.
fn seams_are_closed(terrain: &Terrain) -> Verdict {
    for (patch, side) in terrain.patches.ids().flat_map(|patch| (0..4).map(move |side| (patch, side))) {
        let edge = terrain.patches[patch].edges()[side];
        let others = terrain.across(patch, edge);
        let Some(&(other, other_edge)) = others.first().filter(|_| terrain.edges[edge].role() != Role::Host)
        else {
            continue;
        };
        let other_side = terrain.patches[other].side_of(other_edge).expect("a patch is on its own edges");
        let [ours, theirs] = [(patch, side), (other, other_side)].map(|(patch, side)| {
            (terrain.shape().net(patch).side(side), terrain.carrier(patch, side).1.map(f64::from))
        });
        for u in (0..=16).map(|step| f64::from(step) / 16.0) {
            let there = (ours.1[0] + (ours.1[1] - ours.1[0]) * u - theirs.1[0]) / (theirs.1[1] - theirs.1[0]);
            let gap = bezier::point(ours.0, u).distance(bezier::point(theirs.0, there));
            require(gap <= TOLERANCE, &format!("seams must be closed, but {edge} gapes by {gap} m"))?;
        }
    }
    Ok(())
}

fn opens_no_seam(before: &Terrain, after: &Terrain) -> Verdict {
    let was_seam = |edge| before.edges.get(edge).is_some_and(|edge| edge.role() != Role::Open);
    match after.edges.iter().find(|&(id, edge)| edge.role() == Role::Open && was_seam(id)) {
        Some((edge, _)) => Err(format!(
            "seams must stay closed, but it opened {edge}; if it means to, it declares opens_seams = true"
        )),
        None => Ok(()),
    }
}

/// Writing to a layer must give the ground that writing to the base does.
fn works_in_a_layer(call: &OpCall, expected: &Terrain, host: &Host) -> Verdict {
    if call.had_functions || !call.before.layers().is_empty() || !expected.layers().is_empty() {
        return Ok(());
    }
    let mut layered = call.before.clone();
    let layer = edit::add_layer(&mut layered, "gate".to_owned()).map_err(|refusal| refusal.message)?;
    (layered.layers_mut()[layer].weight, layered.active_layer) = (0.5, Some(layer));
    layered.set_ghost(call.before.ghost());
    let outcome = host.run_op(&call.op.name, &layered, &call.params);
    let layered =
        outcome.map_err(|failure| format!("it must work with a layer active, but {failure}"))?.terrain;
    let same = |patch: PatchId| {
        let (ours, theirs) = (layered.shape().net(patch), expected.shape().net(patch));
        ours.controls()
            .iter()
            .zip(theirs.controls())
            .all(|(ours, theirs)| ours.abs_diff_eq(*theirs, TOLERANCE))
    };
    let same_ground = layered.patches.ids().eq(expected.patches.ids()) && expected.patches.ids().all(same);
    require(same_ground, "it must give the same ground with a layer active")
}
