//! Putting another document in place of the open one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Session, file_name};
use crate::document::checker::Checker;
use crate::document::{Document, Inputs, Message, Recoverable, Tone, ToolUse, View};
use crate::files::{self, FileError, Format, Opened};
use crate::script::{OPENS_ALONE, Timing, importer};
use crate::terrain::Terrain;
use crate::text;

impl Inputs {
    pub(super) fn open(&self) -> Result<Opened, FileError> {
        let mut opened = files::open(&self.files, &self.context)?;
        self.bank.iter().try_for_each(|bank| opened.use_bank(bank)).map(|()| opened)
    }
}

impl Session {
    pub(super) fn open(&mut self, inputs: &Inputs) {
        let ops = self.host.ops();
        if let Some((file, (op, params))) =
            inputs.files.iter().find_map(|file| Some((file, importer(&ops, file)?)))
        {
            return match inputs.files.len() + inputs.context.len() {
                1 => self.import(ToolUse { op: op.name.clone(), params }),
                _ => self.say(Tone::Error, FileError::new(file, OPENS_ALONE).to_string()),
            };
        }
        let opened = match inputs.open() {
            Ok(opened) => opened,
            Err(error) => return self.say(Tone::Error, error.to_string()),
        };
        let title = match inputs.files.as_slice() {
            [] => "Untitled".to_owned(),
            [one] => file_name(one),
            all => text::count(all.len(), "file"),
        };
        let own_file = opened.files.first().filter(|file| {
            opened.files.len() + opened.context.len() == 1 && Format::of(file) == Ok(Format::Drum)
        });
        let patches = text::count(opened.terrain.patches.len(), "patch");
        let link_warning = opened.link_warning();
        self.replace(Document::new(opened.terrain, own_file.cloned()), &title);
        self.checker = Checker::new(opened.problems.iter().map(FileError::to_string).collect());
        inputs.files.iter().take(1).for_each(|first| self.note_place(first, inputs.files.len() == 1));
        match opened.problems.as_slice() {
            [] if let Some(warning) = link_warning => self.say(Tone::Warning, warning),
            [] => self.say(Tone::Plain, format!("Opened {title}: {patches}.")),
            [first, ..] => self.say(
                Tone::Warning,
                format!("Opened with {}. {first}", text::count(opened.problems.len(), "problem")),
            ),
        }
    }

    /// It is the first step of a new document, so that its params can still be changed. If it refuses,
    /// what was open stays, unless that is nothing.
    pub(super) fn import(&mut self, tool: ToolUse) {
        let mut document = Document::default();
        let (result, timing) = Timing::of(|| document.run(&self.host, &tool.op, &tool.params));
        if result.is_ok() || self.document.terrain().patches.is_empty() {
            let op = self.host.op(&tool.op).ok();
            let param = op.iter().flat_map(|op| &op.params).find(|param| param.kind.is_imported());
            let file = PathBuf::from(
                param
                    .and_then(|param| tool.params.get(&param.name))
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            );
            self.replace(document, &file_name(&file));
            self.note_place(&file, true);
            self.view.handed = Some(Arc::new(tool.clone()));
        }
        self.tell_of_op(&tool.op, result, "", timing);
    }

    pub(super) fn recover(&mut self, work: &Recoverable) {
        let opened = match files::open(&[work.file()], &[]) {
            Ok(opened) => opened,
            Err(error) => return self.say(Tone::Error, error.to_string()),
        };
        let warning = opened.link_warning();
        self.replace(Document::recovered(opened.terrain, &work.about), &work.about.title);
        work.about.path.iter().for_each(|path| self.note_place(path, false));
        self.autosave.iter().for_each(|autosave| autosave.inherit(work.folder.clone()));
        self.view.recoverable.retain(|other| other != work);
        self.say(
            Tone::Plain,
            format!("Recovered {}. It is not saved yet. {}", work.about.title, warning.unwrap_or_default()),
        );
    }

    pub(super) fn discard(&mut self, work: &Recoverable) {
        self.view.recoverable.retain(|other| other != work);
        if let Err(error) = std::fs::remove_dir_all(&work.folder) {
            self.say(Tone::Error, FileError::new(&work.folder, error).to_string());
        }
    }

    /// Where the file dialog starts, and what goes on the list of recent files.
    pub(super) fn note_place(&mut self, file: &Path, is_whole: bool) {
        self.view.folder = file.parent().map(Path::to_owned).unwrap_or_default();
        self.view.recent = std::path::absolute(file).ok().filter(|_| is_whole);
    }

    pub(super) fn replace(&mut self, document: Document, title: &str) {
        (self.document, self.checker, self.live) = (document, Checker::default(), None);
        self.view = View {
            title: title.to_owned(),
            generation: self.view.generation + 1,
            message: Message::default(),
            offer: None,
            live: None,
            findings: Arc::default(),
            ..self.view.clone()
        };
    }

    pub(super) fn replace_with(&mut self, mut terrain: Terrain, title: &str) {
        // No file keeps it, so a recording could not start from it.
        terrain.set_ghost(Default::default());
        self.replace(Document::new(terrain, None), title);
    }
}
