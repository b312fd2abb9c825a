//! The dialog that asks for a file.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use egui::{Context, Id, RichText, ScrollArea, TextEdit, Ui};

use super::dialogs::{Answer, modal};
use super::theme;
use crate::document::{Authoring, Command, Inputs, View};
use crate::files::{self, Format};
use crate::formats::{meshes, raster};
use crate::script::{OpInfo, ParamKind, ParamValue, exporter, importer, sources};
use crate::terrain::BankLink;
use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub enum FileJob {
    Live,
    Recording,
    OpsFolder,
    Open,
    Save,
    Export,
    /// For a param of the chosen tool.
    Choose {
        param: String,
        kind: ParamKind,
    },
    /// A mesh for `add_reference`, with the name to give it.
    Reference(String),
    Picture,
    /// Where an op with `exports` is to write.
    Bake(crate::document::ToolUse),
    /// A tile bank, for the op `use_bank`.
    Bank,
}

pub enum Chosen {
    Command(Command),
    Param(String, PathBuf),
}

/// A job, and the path that it suggests for the document.
type Errand = (Discriminant<FileJob>, PathBuf);

/// Where each last wrote, since an export or a bake is usually done many times.
pub type Destinations = HashMap<Errand, PathBuf>;

/// A folder to click through, and a name in it. A whole path can be typed as the name.
pub struct FileDialog {
    job: FileJob,
    errand: Errand,
    folder: PathBuf,
    ops: Vec<Arc<OpInfo>>,
    /// Folders among them end in a separator.
    entries: Vec<String>,
    name: String,
    complaint: String,
    /// What the user has been warned that they would replace.
    replacing: Option<PathBuf>,
    selects_name: bool,
    only_changed: bool,
}

impl FileDialog {
    pub fn new(job: FileJob, view: &View, destinations: &Destinations) -> Self {
        let stem = Path::new(&view.title).file_stem().unwrap_or_default().to_string_lossy();
        let name = match job {
            FileJob::Recording => format!("{stem} recording.lua"),
            FileJob::Save => format!("{stem}.drum"),
            FileJob::Export => format!("{stem}.glb"),
            FileJob::Bake(ref tool) => {
                let first = view.ops.iter().find(|op| op.name == tool.op).and_then(|op| {
                    let chosen = op
                        .exports_for
                        .iter()
                        .find_map(|(name, own)| own.get(&tool.params.get(name)?.to_string()));
                    chosen.or(op.exports.first())
                });
                format!("{stem}.{}", first.map_or("", String::as_str))
            }
            FileJob::Picture => format!("{stem} picture.png"),
            _ => String::new(),
        };
        let (folder, entries, complaint) = Default::default();
        let mut dialog = Self {
            errand: (discriminant(&job), view.folder.join(&name)),
            job,
            ops: view.ops.clone(),
            folder,
            entries,
            name,
            complaint,
            replacing: None,
            selects_name: true,
            only_changed: false,
        };
        match destinations.get(&dialog.errand).and_then(|last| last.parent().zip(last.file_name())) {
            Some((folder, name)) if folder.is_dir() => {
                dialog.name = name.to_string_lossy().into_owned();
                dialog.enter(folder);
            }
            _ => dialog.enter(&view.folder.join(".")),
        }
        dialog
    }

    pub fn show(
        &mut self,
        context: &Context,
        view: &View,
        destinations: &mut Destinations,
    ) -> Answer<Chosen> {
        let (title, hint) = match self.job {
            FileJob::Open => (
                "Open",
                "A .drum, .bpt, zone file, heightmap, mesh, or tile landscape or scene. With no name, all the zones in this folder open as one world.",
            ),
            FileJob::Live => {
                ("Open", "A Lua script. Its result is shown, and made again whenever it is saved.")
            }
            FileJob::Recording => (
                "Save",
                "A Lua script that does all of it again, for 'drumlin run'. The terrain that it starts from is written beside it.",
            ),
            FileJob::Bake(_) => (
                "Write",
                "The extension picks the format. Other files go beside it, under names that start with this one.",
            ),
            FileJob::OpsFolder => ("Add", "With no name, this folder is added."),
            FileJob::Picture => ("Save", "The extension picks the format: .png or .svg."),
            FileJob::Reference(_) | FileJob::Choose { kind: ParamKind::Mesh, .. } => {
                ("Choose", "A mesh: STL, OBJ, GLB or glTF.")
            }
            FileJob::Choose { kind: ParamKind::Data, .. } => ("Choose", "A JSON or TOML file."),
            FileJob::Choose { kind: ParamKind::File, .. } => {
                ("Choose", "A file for the tool to read, or the name of one for it to write.")
            }
            FileJob::Choose { .. } => ("Choose", "A grey image or a heightmap: PNG, TIFF, EXR or RAW."),
            FileJob::Bank => (
                "Use bank",
                "A NeL .bank, or 'builtin'. With no name, the images in this folder become the materials.",
            ),
            FileJob::Save => ("Save", "A .drum keeps everything. For other formats, use Export."),
            FileJob::Export => (
                "Export",
                "The extension picks the format: a mesh (.glb, .obj, .stl), a heightmap (.png, .r16, .exr), .bpt, .zone, .zonew, .bank or .json. Put {zone} in the name for a file per zone.",
            ),
        };
        let hint = match &self.job {
            FileJob::Reference(name)
                if let Some(mesh) = view
                    .terrain
                    .objects()
                    .iter()
                    .find(|object| object.name == *name)
                    .and_then(|object| object.mesh.as_ref()) =>
            {
                &format!("Where is the mesh of '{name}' now? It was {}.", mesh.path.display())
            }
            _ => hint,
        };
        let button = if self.replacing.is_some() { "Replace" } else { title };
        let body = |ui: &mut Ui| {
            ui.add(egui::Label::new(self.folder.to_string_lossy()).truncate());
            self.listing(ui);
            let label = ui.label(RichText::new(hint).color(theme::FAINT));
            self.name_field(ui, label.id);
            if self.job == FileJob::Export && self.is_zones() {
                ui.checkbox(&mut self.only_changed, "Only the zones that changed");
            }
            ui.label(RichText::new(&self.complaint).color(theme::WARNING));
        };
        match modal(context, title, body, &[button]) {
            Answer::Given(_) => self.accept(view, destinations).map_or_else(
                |complaint| {
                    self.complaint = complaint;
                    Answer::Waiting
                },
                Answer::Given,
            ),
            Answer::Waiting => Answer::Waiting,
            Answer::Cancelled => Answer::Cancelled,
        }
    }

    fn writes(&self) -> bool {
        matches!(
            self.job,
            FileJob::Save | FileJob::Export | FileJob::Recording | FileJob::Picture | FileJob::Bake(_)
        )
    }

    fn is_zones(&self) -> bool {
        Format::of(Path::new(self.name.trim().trim_matches('"'))) == Ok(Format::Nel)
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        self.entries = self.read_folder(folder);
    }

    fn name_field(&mut self, ui: &mut Ui, label: Id) {
        let id = Id::unique("file name");
        if std::mem::take(&mut self.selects_name) {
            let mut state = egui::text_edit::TextEditState::default();
            let [from, to] = [0, self.name.chars().count()].map(egui::text::CCursor::new);
            state.cursor.set_char_range(Some(egui::text::CCursorRange::two(from, to)));
            state.store(ui.ctx(), id);
        }
        if ui.memory(|memory| memory.focused().is_none()) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        if ui
            .add(TextEdit::singleline(&mut self.name).id(id).desired_width(f32::INFINITY))
            .labelled_by(label)
            .changed()
        {
            (self.replacing, self.complaint) = (None, String::new());
        }
    }

    fn listing(&mut self, ui: &mut Ui) {
        let mut chosen = None;
        let rows = |ui: &mut Ui, rows: std::ops::Range<usize>| {
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
                for entry in &self.entries[rows] {
                    if ui.selectable_label(self.name == *entry, entry).clicked() {
                        chosen = Some(entry.clone());
                    }
                }
            });
        };
        egui::Frame::new().fill(ui.visuals().extreme_bg_color).inner_margin(4.0).corner_radius(3.0).show(
            ui,
            |ui| {
                ui.set_height(240.0);
                ScrollArea::vertical().auto_shrink(false).show_rows(
                    ui,
                    ui.spacing().interact_size.y + 3.0,
                    self.entries.len(),
                    rows,
                );
            },
        );
        let Some(entry) = chosen else { return };
        (self.replacing, self.complaint, self.selects_name) = (None, String::new(), true);
        if entry.ends_with(MAIN_SEPARATOR) {
            self.enter(&self.folder.join(entry));
            if !self.writes() {
                self.name.clear();
            }
        } else {
            self.name = entry;
        }
    }

    fn read_folder(&self, folder: &Path) -> Vec<String> {
        let suits = |path: &Path| match (&self.job, Format::of(path)) {
            (FileJob::Live | FileJob::Recording | FileJob::OpsFolder, _) => sources::is_lua(path),
            (FileJob::Choose { kind: ParamKind::File, .. }, _) => true,
            (FileJob::Choose { kind: ParamKind::Data, .. }, _) => has_extension(path, &["json", "toml"]),
            (FileJob::Bake(tool), _) => self.ops.iter().any(|op| op.name == tool.op && op.writes(path)),
            (FileJob::Export, Err(_)) => exporter(|| self.ops.clone(), path).is_ok(),
            (FileJob::Picture, _) => has_extension(path, &files::PICTURE_EXTENSIONS),
            (FileJob::Reference(_) | FileJob::Choose { kind: ParamKind::Mesh, .. }, _) => {
                has_extension(path, &meshes::EXTENSIONS)
            }
            (FileJob::Choose { .. }, _) => has_extension(path, raster::EXTENSIONS),
            (FileJob::Bank, format) => format == Ok(Format::Bank) || files::is_material(path),
            (FileJob::Open, format) => {
                format.is_ok_and(Format::can_open) || importer(&self.ops, path).is_some()
            }
            (_, Err(_)) => false,
            (job, Ok(format)) => (*job == FileJob::Save) == (format == Format::Drum),
        };
        let entry = |entry: std::fs::DirEntry| {
            let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
            if entry.path().is_dir() {
                Some((false, format!("{name}{MAIN_SEPARATOR}")))
            } else {
                suits(&entry.path()).then_some((true, name))
            }
        };
        let entries = crate::terrain::sorted(
            std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(entry),
        );
        [format!("..{MAIN_SEPARATOR}")].into_iter().chain(entries.into_iter().map(|(_, name)| name)).collect()
    }

    fn accept(&mut self, view: &View, destinations: &mut Destinations) -> Result<Chosen, String> {
        // Explorer's "Copy as path" adds the quotes.
        let mut path = self.folder.join(self.name.trim().trim_matches('"'));
        let openable = files::expand(std::slice::from_ref(&path)).is_ok_and(|files| files[0].is_file());
        if self.job == FileJob::Open && openable {
            return Ok(Chosen::Command(Command::Open(Inputs { files: vec![path], ..Inputs::default() })));
        }
        if self.job == FileJob::Live && path.is_file() {
            return Ok(Chosen::Command(Command::Live(path, Inputs::default())));
        }
        if self.job == FileJob::OpsFolder && path.exists() {
            let folder = if path.is_dir() { path } else { self.folder.clone() };
            return Ok(Chosen::Command(Command::Author(Authoring::AddFolder(folder))));
        }
        let is_built_in = self.name.trim() == BankLink::BUILT_IN;
        if self.job == FileJob::Bank && (path.exists() || is_built_in) {
            if files::is_material(&path) {
                path.pop();
            }
            let path =
                if is_built_in { BankLink::BUILT_IN.into() } else { path.to_string_lossy().into_owned() };
            return Ok(Chosen::Command(Command::Run {
                op: "use_bank".to_owned(),
                params: [("bank".to_owned(), ParamValue::Text(path))].into(),
            }));
        }
        if let FileJob::Reference(name) = &self.job
            && path.is_file()
        {
            let params = [("file", path.to_string_lossy().into_owned()), ("name", name.clone())];
            let params = params.map(|(param, text)| (param.to_owned(), ParamValue::Text(text))).into();
            return Ok(Chosen::Command(Command::Run { op: "add_reference".to_owned(), params }));
        }
        if let FileJob::Choose { param, kind } = &self.job
            && (path.is_file() || *kind == ParamKind::File && !path.exists())
        {
            return Ok(Chosen::Param(param.clone(), path));
        }
        if path.is_dir() {
            self.enter(&path);
            self.name.clear();
            return Err("Choose a file, or type its name.".to_owned());
        }
        if !self.writes() {
            return Err("There is no such file.".to_owned());
        }
        if self.job == FileJob::Save {
            match Format::of(&path) {
                Ok(Format::Drum) => {}
                Ok(_) => return Err("Save writes only .drum files. Use Export for that format.".to_owned()),
                Err(_) => drop(path.add_extension("drum")),
            }
        }
        if self.job == FileJob::Recording && !sources::is_lua(&path) {
            path.add_extension("lua");
        }
        let targets = match self.job {
            FileJob::Bake(ref tool) => {
                match self.ops.iter().find(|op| op.name == tool.op && !op.writes(&path)) {
                    Some(op) => {
                        return Err(format!(
                            "{} writes {}.",
                            op.label,
                            text::list(op.exports.iter().map(|own| format!(".{own}")))
                        ));
                    }
                    None => vec![path.clone(), path.with_extension("manifest.json")],
                }
            }
            FileJob::Recording => vec![path.clone(), path.with_extension("start.drum")],
            FileJob::Picture => {
                files::is_svg(&path).map(|_| vec![path.clone()]).map_err(|error| error.cause)?
            }
            _ if exporter(|| self.ops.clone(), &path).map_err(|error| error.cause)?.is_some() => {
                vec![path.clone()]
            }
            _ => files::targets(&view.terrain, &path).map_err(|error| error.cause)?,
        };
        let existing: Vec<_> = targets
            .iter()
            .filter(|file| file.exists())
            .filter_map(|file| file.file_name()?.to_str())
            .collect();
        if !existing.is_empty() && self.replacing.replace(path.clone()).as_ref() != Some(&path) {
            return Err(format!("This would replace {}.", text::list(existing)));
        }
        if self.job != FileJob::Save {
            destinations.insert(self.errand.clone(), path.clone());
        }
        Ok(Chosen::Command(match self.job {
            FileJob::Save => Command::Save { path, replace: true },
            FileJob::Recording => Command::SaveRecording(path),
            FileJob::Picture => Command::SavePicture(path),
            FileJob::Bake(ref tool) => Command::Bake(tool.clone(), path),
            _ => Command::Export { path, only_changed: self.only_changed && self.is_zones() },
        }))
    }
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|found| known.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
