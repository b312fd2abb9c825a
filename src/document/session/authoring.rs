//! What the worker does for someone who writes ops: the console, recordings, new files and folders.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::{Session, file_name, new_host};
use crate::document::journal::{self, Entry, Kind};
use crate::document::{Authoring, Tone, ToolUse};
use crate::files::{self, ExportOptions, FileError};
use crate::script::{Console, Params, Timing, literal, sources};
use crate::terrain::{Level, Terrain};
use crate::workshop::{self, Home};

impl Session {
    pub(super) fn type_line(&mut self, line: &str) {
        self.view.log.add(Tone::Typed, &format!("> {line}"), None);
        let (result, timing) = Timing::of(|| self.console.run(&self.host, line, self.document.terrain()));
        self.view.words = Arc::new(self.console.words(&self.host));
        let typed = match result {
            Ok(typed) => typed,
            Err(failure) => return self.complain("", &failure),
        };
        if !typed.results.is_empty() {
            self.view.log.add(Tone::Printed, &typed.results.join(", "), None);
        }
        let label = line.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(48).collect();
        if self.document.put_line(label, Entry::new(typed.replay, Kind::Lua), typed.terrain) {
            self.say(Tone::Plain, format!("The line took {timing}."));
        } else {
            self.show(Tone::Plain, String::new());
        }
    }

    /// It is then replayed, so that the user hears if an op has changed since a step was taken.
    pub(super) fn save_recording(&mut self, path: &Path) -> Result<(), FileError> {
        let (start, start_file) = (self.document.start(), path.with_extension("start.drum"));
        let mut script = "-- Recorded in Drumlin. To replay it: drumlin run THIS_FILE -o OUT\n".to_owned();
        let mut as_opened = Terrain::default();
        if !start.same_data(&as_opened) {
            files::export(start, &start_file, &ExportOptions::default())?;
            script += &format!(
                "if terrain:count(\"patch\") == 0 then\n  terrain = files.open(files.beside({}))\nend\n",
                literal::string(&file_name(&start_file))
            );
            as_opened = start.clone();
            as_opened.workspace = Default::default();
            as_opened.select_all(Level::Patch);
        }
        let folder = std::path::absolute(path)
            .ok()
            .and_then(|whole| Some(whole.parent()?.to_owned()))
            .unwrap_or_default();
        script += &journal::lua_in(
            &folder,
            journal::between(&as_opened, start).iter().chain(&self.document.recording()),
        );
        files::store(&[(path.to_owned(), script.clone().into())])?;
        self.is_quiet.set(true);
        let replayed =
            self.host.rehearse(|| self.host.run_text(&path.to_string_lossy(), &script, &Terrain::default()));
        self.is_quiet.set(false);
        let name = file_name(path);
        match replayed {
            Ok(terrain) if terrain.same_data(self.document.terrain()) => self.say(Tone::Plain, format!("Wrote {name}. It replays to the same bytes.")),
            Ok(_) => self.say(Tone::Warning, format!("Wrote {name}, but it replays to other ground. Has an op or a file changed since it was used?")),
            Err(failure) => self.say_failure(&format!("Wrote {name}, but its replay ended: "), &failure),
        }
        Ok(())
    }

    pub(super) fn author(&mut self, job: Authoring) {
        let Some(home) = self.home.clone() else {
            return self
                .say(Tone::Error, "This user has no configuration folder to keep that in.".to_owned());
        };
        if let Err(error) = self.author_at(&home, job) {
            self.say(Tone::Error, error.to_string());
        }
    }

    fn author_at(&mut self, home: &Home, job: Authoring) -> Result<(), FileError> {
        let (folder, ops) = (home.ops(), self.host.ops());
        match job {
            Authoring::NewOp { name, template } => {
                let file = workshop::new_op(&folder, &name, template, &ops)?;
                self.take_up(&file);
                self.open_text(home, &file, 1)
            }
            Authoring::SaveSteps { name, steps } => {
                let recorded = self.document.steps().0;
                let steps = recorded.get(steps).filter(|steps| !steps.iter().any(|step| step.is_script()));
                let steps = steps.ok_or_else(|| {
                    FileError::new(&folder, "a run of a live script cannot be part of an op")
                })?;
                let file = workshop::save_op(&folder, &name, &ops, |label| journal::as_op(label, steps))?;
                self.take_up(&file);
                self.say(Tone::Plain, format!("Wrote {}.", file.display()));
                Ok(())
            }
            Authoring::EditOp(name) => {
                let Some(op) = ops.iter().find(|op| op.name == name) else { return Ok(()) };
                let file = workshop::editable_copy(&folder, op, &ops)?;
                self.reload(&BTreeSet::new());
                self.open_text(home, &file, 1)
            }
            Authoring::Reveal(place) => {
                let file = workshop::readable_copy(&folder, place.file.as_ref(), &ops)?;
                self.open_text(home, &file, place.line.unwrap_or(1))
            }
            Authoring::EditKeys => {
                if !home.keys().exists() {
                    let usual = sources::read(&sources::built_in("lua/keys.lua")).unwrap_or_default();
                    let line = |line: &str| {
                        if line.starts_with("bind") { format!("-- {line}\n") } else { format!("{line}\n") }
                    };
                    files::store(&[(home.keys(), usual.lines().map(line).collect::<String>().into())])?;
                }
                self.open_text(home, &home.keys(), 1)
            }
            Authoring::SavePreset { name, tool } => {
                let op = self.host.op(&tool.op).map_err(|failure| FileError::new(&folder, failure))?;
                let file = workshop::save_preset(&folder, &op, &name, &tool.params)?;
                self.reload(&BTreeSet::new());
                self.say(Tone::Plain, format!("Wrote {}.", file.display()));
                Ok(())
            }
            Authoring::DeletePreset(file) => {
                std::fs::remove_file(&file).map_err(|error| FileError::new(&file, error))?;
                self.reload(&BTreeSet::new());
                Ok(())
            }
            Authoring::SetTextEditor(command) => home.set_text_editor(&command),
            Authoring::AddFolder(added) => home.add_folder(&added).map(|_| self.change_folders()),
            Authoring::RemoveFolder(added) => home.remove_folder(&added).map(|()| self.change_folders()),
        }
    }

    fn take_up(&mut self, file: &Path) {
        self.reload(&BTreeSet::new());
        let op = self.view.ops.iter().find(|op| op.file == file);
        self.view.handed = op.map(|op| Arc::new(ToolUse { op: op.name.clone(), params: Params::new() }));
    }

    fn open_text(&mut self, home: &Home, file: &Path, line: usize) -> Result<(), FileError> {
        workshop::open_text(home.text_editor().as_deref(), file, line)?;
        self.say(
            Tone::Plain,
            format!("Opened {} in your text editor. It reloads when you save it.", file.display()),
        );
        Ok(())
    }

    fn change_folders(&mut self) {
        let made = new_host(&self.options, self.home.as_ref(), &self.view.log, &self.is_quiet);
        match made.and_then(|host| Ok((Console::new(&host)?, host))) {
            Ok((console, host)) => (self.console, self.host) = (console, host),
            Err(failure) => return self.say_failure("", &failure),
        }
        self.view.added_folders = self.home.iter().flat_map(Home::added_folders).collect();
        self.say(Tone::Plain, format!("There are {} now.", crate::text::count(self.host.ops().len(), "op")));
        self.checker.start_again();
        self.reload(&BTreeSet::new());
        // The new host has not read it, and so would not watch it.
        self.run_live(None);
        self.reload(&BTreeSet::new());
    }
}
