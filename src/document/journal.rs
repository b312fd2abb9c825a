//! The recorder: everything that was done to a document, as Lua that does it again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::script::{GizmoKind, OpInfo, Param, ParamKind, ParamValue, Params, literal};
use crate::terrain::{BankLink, Control, Id, Level, SelectMode, Terrain};

pub type Entries = Vec<Arc<Entry>>;

#[derive(Debug)]
pub struct Entry {
    pub lua: String,
    pub(super) kind: Kind,
}

#[derive(Debug)]
pub(super) enum Kind {
    Op(Arc<OpInfo>, Params),
    /// A selection by hand. A lone vertex leaves a trace that a later selection does not wipe.
    Pick {
        level: Level,
        replaces: bool,
        has_ids: bool,
        is_lone_vertex: bool,
    },
    Lua,
    /// The live script, in place of all before it, and the edits that were made again on its result.
    Script {
        file: PathBuf,
        values: Params,
        handwork: Entries,
    },
}

/// A step of the history.
#[derive(Debug)]
pub struct Recorded {
    pub label: String,
    /// What was no step of its own since the one before: selections, mostly.
    pub lead: Entries,
    pub entry: Arc<Entry>,
}

impl Entry {
    pub(super) fn new(lua: String, kind: Kind) -> Arc<Self> {
        Arc::new(Self { lua, kind })
    }

    pub(super) fn op(op: &Arc<OpInfo>, params: &Params) -> Arc<Self> {
        Self::new(literal::call(op, params), Kind::Op(op.clone(), params.clone()))
    }

    pub(super) fn script(file: &Path, values: Params, handwork: Entries) -> Arc<Self> {
        Self::new(
            script_call(&literal::string(&file.to_string_lossy()), &values),
            Kind::Script { file: file.to_owned(), values, handwork },
        )
    }

    /// Stops a replay on which ids would mean other elements than they do on this terrain.
    pub(super) fn guard(terrain: &Terrain) -> Arc<Self> {
        let lua = format!(
            "if terrain:count(\"patch\") ~= {} or terrain:count(\"edge\") ~= {} then\n  refuse(\"the patches are no longer those that you selected\")\nend",
            terrain.patches.len(),
            terrain.edges.len()
        );
        Self::new(lua, Kind::Lua)
    }

    pub(super) fn select(level: Level, numbers: &[u32], mode: SelectMode) -> Arc<Self> {
        let ending = if mode == SelectMode::Replace { String::new() } else { format!(", \"{mode}\"") };
        let lua =
            format!("terrain:select(\"{level}\", {}{ending})", literal::numbers(numbers.iter().copied()));
        let is_lone_vertex = level == Level::Vertex && numbers.len() == 1;
        Self::new(
            lua,
            Kind::Pick {
                level,
                replaces: mode == SelectMode::Replace,
                has_ids: !numbers.is_empty(),
                is_lone_vertex,
            },
        )
    }

    pub(super) fn select_all(level: Level) -> Arc<Self> {
        Self::new(
            format!("terrain:select_all(\"{level}\")"),
            Kind::Pick { level, replaces: true, has_ids: false, is_lone_vertex: false },
        )
    }

    pub(super) fn select_controls(controls: &[Control], mode: SelectMode) -> Arc<Self> {
        let numbers = literal::numbers(controls.iter().map(|control| control.number()));
        Self::new(format!("terrain:select_controls({numbers}, \"{mode}\")"), Kind::Lua)
    }

    /// Whether nothing is left of `earlier` after this.
    pub(super) fn wipes(&self, earlier: &Self) -> bool {
        matches!(
            (&self.kind, &earlier.kind),
            (Kind::Pick { level, replaces: true, is_lone_vertex, .. }, Kind::Pick { level: before, is_lone_vertex: was_lone, .. })
                if level == before && is_lone_vertex >= was_lone
        )
    }

    /// Then it means something else on other patches.
    pub(super) fn may_use_ids(&self) -> bool {
        match &self.kind {
            Kind::Op(op, _) => {
                op.gizmo.as_ref().is_some_and(|gizmo| matches!(gizmo.kind, GizmoKind::Edge | GizmoKind::Link))
            }
            Kind::Pick { has_ids, .. } => *has_ids,
            Kind::Lua | Kind::Script { .. } => true,
        }
    }
}

impl Recorded {
    pub(super) fn is_script(&self) -> bool {
        matches!(self.entry.kind, Kind::Script { .. })
    }
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.lead.iter().chain([&self.entry])
    }
}

/// What takes the selection and its companions from how they are in one snapshot to how they are in another.
pub(super) fn between(from: &Terrain, terrain: &Terrain) -> Entries {
    let (from, to, mut entries) = (&from.workspace, &terrain.workspace, Entries::new());
    if from == to {
        return entries;
    }
    let mut say = |lua: String| entries.push(Entry::new(lua, Kind::Lua));
    if from.hidden() != to.hidden() {
        say("terrain:set_hidden(terrain:hidden(), false)".to_owned());
        say(format!("terrain:set_hidden({}, true)", literal::numbers(to.hidden().iter())));
    }
    if from.lock_borders != to.lock_borders {
        say(format!("terrain:lock_borders({})", to.lock_borders));
    }
    if let Some(pivot) = to.pivot.filter(|_| from.pivot != to.pivot) {
        say(format!("terrain:user_pivot({})", literal::numbers(pivot.to_array())));
    }
    let picked = to
        .last_picked
        .filter(|&vertex| from.last_picked != Some(vertex) && terrain.vertices.contains(vertex));
    entries
        .extend(picked.map(|vertex| Entry::select(Level::Vertex, &[vertex.number()], SelectMode::Replace)));
    for level in Level::ALL.iter().copied().filter(|&level| level != to.level).chain([to.level]) {
        if from.selected(level) != to.selected(level)
            || level == to.level
            || level == Level::Vertex && picked.is_some()
        {
            let numbers: Vec<u32> = to.selected(level).iter().collect();
            let is_all = numbers.len() > 1
                && numbers.len() == terrain.count(level)
                && terrain.zones.iter().all(|(_, zone)| !zone.frozen);
            entries.push(if is_all {
                Entry::select_all(level)
            } else {
                Entry::select(level, &numbers, SelectMode::Replace)
            });
        }
    }
    let controls = terrain.selected_controls();
    entries.extend((!controls.is_empty()).then(|| Entry::select_controls(&controls, SelectMode::Replace)));
    entries
}

/// The last run of the live script, if there is one, and all that was done by hand and still counts.
pub(super) fn split<'a>(entries: impl IntoIterator<Item = &'a Arc<Entry>>) -> (Option<Arc<Entry>>, Entries) {
    let (mut script, mut handwork) = (None, Entries::new());
    for entry in entries {
        match &entry.kind {
            Kind::Script { handwork: again, .. } => (script, handwork) = (Some(entry.clone()), again.clone()),
            _ => handwork.push(entry.clone()),
        }
    }
    (script, handwork)
}

pub fn lua<'a>(entries: impl IntoIterator<Item = &'a Arc<Entry>>) -> String {
    entries.into_iter().map(|entry| format!("{}\n", entry.lua)).collect()
}

/// Selected ground is tinted, which would hide what the script has painted.
fn script_call(file: &str, values: &Params) -> String {
    format!(
        "terrain = files.run({file}, terrain, {})\nterrain:select(\"patch\", {{}})",
        literal::params(values)
    )
}

fn file_in(param: &Param, value: &ParamValue) -> Option<PathBuf> {
    let is_path = param.kind.is_path();
    std::path::absolute(Some(value.to_string()).filter(|path| is_path && path != BankLink::BUILT_IN)?).ok()
}

/// As `lua`, for a script in `folder`. It finds its files from there, wherever it is run from.
pub(super) fn lua_in<'a>(folder: &Path, entries: impl IntoIterator<Item = &'a Arc<Entry>>) -> String {
    let beside = |file: &Path| {
        let path = pathdiff::diff_paths(file, folder).unwrap_or(file.to_owned());
        format!("files.beside({})", literal::string(&path.to_string_lossy()))
    };
    let field = |(param, value): (&Param, &ParamValue)| {
        literal::field(
            &param.name,
            &file_in(param, value).map_or(literal::value(value), |file| beside(&file)),
        )
    };
    let line = |entry: &Arc<Entry>| match &entry.kind {
        Kind::Op(op, given) => literal::call_with(&op.name, op.unusual(given).map(field).collect()),
        Kind::Script { file, values, .. } => script_call(&beside(file), values),
        _ => entry.lua.clone(),
    };
    entries.into_iter().map(|entry| line(entry) + "\n").collect()
}

/// An op that takes these steps, starting on whatever is selected.
pub(super) fn as_op(label: &str, steps: &[Arc<Recorded>]) -> String {
    let (mut params, mut body) = (Vec::new(), Vec::new());
    for (index, step) in steps.iter().enumerate() {
        // Between ops that are not nested, the host does this itself.
        body.extend((index > 0).then(|| "terrain:settle()".to_owned()));
        for entry in step.entries().skip(if index == 0 { step.lead.len() } else { 0 }) {
            let Kind::Op(op, given) = &entry.kind else {
                body.push(entry.lua.clone());
                continue;
            };
            let field = |(param, value): (&Param, &ParamValue)| {
                // An op reaches only the files that its own params name.
                let has_image = matches!(param.kind, ParamKind::Mask | ParamKind::Rules)
                    && value.to_string().contains("image");
                let file = file_in(param, value).map(|file| file.to_string_lossy().into_owned());
                let Some(default) =
                    file.or(has_image.then(|| value.to_string())).map(|text| (param.kind, text))
                else {
                    return literal::field(&param.name, &literal::value(value));
                };
                let number = params.iter().position(|known| *known == default).unwrap_or(params.len());
                params.extend((number == params.len()).then_some(default));
                literal::field(&param.name, &format!("p.{}_{}", param.kind, number + 1))
            };
            body.push(literal::call_with(&op.name, op.unusual(given).map(field).collect()));
        }
    }
    let declare = |((kind, default), number): (&(ParamKind, String), usize)| {
        format!("param.{kind}(\"{kind}_{number}\", {{ default = {} }}),", literal::string(default))
    };
    let params: Vec<String> = params.iter().zip(1..).map(declare).collect();
    let doc = format!("Does {}.", crate::text::list(steps.iter().map(|step| &step.label)));
    let (head, declared, arguments) = match params.as_slice() {
        [] => ("", String::new(), "terrain"),
        _ => (
            "local param = require(\"drumlin.param\")\n\n",
            format!("params = {{\n{}}},\n", literal::indented(&params.join("\n"))),
            "terrain, p",
        ),
    };
    let fields = format!(
        "label = {},\ndoc = {},\n{declared}run = function({arguments})\n{}end,",
        literal::string(label),
        literal::string(&doc),
        literal::indented(&body.join("\n"))
    );
    format!("{head}return {{\n{}}}\n", literal::indented(&fields))
}
