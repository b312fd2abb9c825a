//! Carries out the window's actions, and leaves a document only when its work is dealt with.

use egui::Context;

use super::actions::Action;
use super::app::{App, Exit};
use super::file_dialog::{FileDialog, FileJob};
use super::prompt::{Naming, Prompt};
use super::questions::Dialog;
use crate::document::{Authoring, Command, ToolUse};
use crate::script::{ParamValue, Purpose, literal};
use crate::terrain::SelectMode;

impl App {
    pub(super) fn act(&mut self, action: Action, context: &Context) {
        let view = self.view.clone();
        let select = |level, mode| Command::Select { level, numbers: Vec::new(), mode };
        let mut command = None;
        match action {
            Action::Send(given) => command = Some(given),
            Action::Leave(next) => self.leave(Exit::For(next)),
            Action::Quit => self.leave(Exit::Quit),
            Action::Browse(job) => {
                self.dialog = Some(Dialog::File(FileDialog::new(job, &view, &self.destinations)))
            }
            Action::Ask(naming) => {
                let typed = self
                    .home
                    .as_ref()
                    .filter(|_| naming == Naming::TextEditor)
                    .and_then(|home| home.text_editor());
                self.dialog = Some(Dialog::Prompt(Prompt { naming, typed: typed.unwrap_or_default() }));
            }
            Action::FromHere(name) => {
                command = view.ops.iter().find(|op| op.name == name).map(|op| {
                    let (mut tool, camera) = (self.tools.with(op, []), &self.viewport.camera);
                    tool.params.insert("camera".to_owned(), ParamValue::Text(camera.pose().to_string()));
                    if op.purpose == Purpose::Picture {
                        let height = if let Some(ParamValue::Pair([_, height])) = tool.params.get("size") {
                            *height
                        } else {
                            1000.0
                        };
                        let width = (height * f64::from(camera.rect.aspect_ratio())).round().max(1.0);
                        tool.params.insert("size".to_owned(), ParamValue::Pair([width, height]));
                        self.tools.take_up(&view, tool.clone());
                    }
                    tool.into()
                })
            }
            Action::Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Action::KeySheet => self.dialog = Some(Dialog::KeySheet),
            Action::Folders => self.dialog = Some(Dialog::Folders),
            Action::Save => match view.path.clone() {
                Some(path) => command = Some(Command::Save { path, replace: false }),
                None => self.act(Action::Browse(FileJob::Save), context),
            },
            Action::Apply => command = self.tools.apply(&view),
            Action::SelectNone => command = Some(select(view.terrain.workspace.level, SelectMode::Replace)),
            Action::SetLevel(level) => command = Some(select(level, SelectMode::Add)),
            Action::ScaleBrush(factor) => drop(self.tools.scale_brush(&view, factor)),
            Action::ScaleInterface(step) => {
                self.layout.zoom = step
                    .map_or(1.0, |step| ((self.layout.zoom + step) * 10.0).round() / 10.0)
                    .clamp(0.5, 3.0);
                context.set_zoom_factor(self.layout.zoom);
            }
            Action::Look(look) => command = self.viewport.look(look, &view.terrain),
            Action::Dock(dock) => {
                self.layout.dock = Some(dock).filter(|&dock| self.layout.dock != Some(dock));
                self.console.wants_focus = true;
            }
            Action::EditTool => {
                command =
                    self.tools.chosen(&view).map(|op| Command::Author(Authoring::EditOp(op.name.clone())))
            }
            Action::CopyTool { as_lua } => {
                self.copied_tool(as_lua).into_iter().for_each(|text| context.copy_text(text))
            }
            Action::Op(op, Some(params)) => command = Some(Command::Run { op, params }),
            Action::Op(name, None) => {
                command = view.ops.iter().find(|op| op.name == name).and_then(|op| self.tools.invoke(op))
            }
        }
        command.into_iter().for_each(|command| self.send(command));
        context.request_repaint();
    }

    /// With the panel's values, and the last stroke or click if the tool made the last step.
    fn copied_tool(&self, as_lua: bool) -> Option<String> {
        let (view, op) = (&self.view, self.tools.chosen(&self.view)?);
        let mut tool = view
            .adjustable
            .clone()
            .filter(|last| last.op == op.name)
            .unwrap_or(ToolUse { op: op.name.clone(), params: Default::default() });
        tool.params.retain(|name, _| super::tools::pointed_params(&op).contains(name));
        tool.params.extend(self.tools.with(&op, []).params);
        if as_lua {
            return Some(literal::call(&op, &tool.params));
        }
        let text = |path: &std::path::Path| {
            std::path::absolute(path).unwrap_or(path.to_owned()).to_string_lossy().into_owned()
        };
        let mut others = vec![
            view.path.as_deref().map_or("in.drum".to_owned(), text),
            "-o".to_owned(),
            if op.purpose == Purpose::Picture { "out.png" } else { "out.drum" }.to_owned(),
        ];
        others.extend(view.given_folders.iter().flat_map(|folder| ["--ops".to_owned(), text(folder)]));
        let level = view.terrain.workspace.level;
        let ids: Vec<String> =
            view.terrain.workspace.selected(level).iter().map(|id| id.to_string()).collect();
        if !ids.is_empty() {
            let which = if ids.len() == view.terrain.count(level) {
                level.to_string()
            } else {
                format!("{level}:{}", ids.join(","))
            };
            others.extend(["--select".to_owned(), which]);
        }
        let warning =
            if view.unsaved && view.path.is_some() { " # the file lacks your unsaved changes" } else { "" };
        Some(tool.command_line(&op, others) + warning)
    }

    pub(super) fn send(&mut self, command: Command) {
        let question = match &command {
            Command::Run { op, .. } => {
                self.view.ops.iter().find(|known| known.name == *op).and_then(|op| op.confirm.clone())
            }
            Command::Author(Authoring::DeletePreset(file)) => {
                Some(format!("This deletes {}.", file.display()))
            }
            _ => None,
        };
        match question {
            Some(question) => self.dialog = Some(Dialog::Confirm(question, command)),
            None => self.worker.send(command),
        }
    }

    pub(super) fn leave(&mut self, exit: Exit) {
        self.worker.cancel();
        (self.exit, self.saving_first) = (Some(exit), false);
    }

    pub(super) fn try_to_leave(&mut self) {
        match self.view.unsaved {
            _ if self.exit.is_none() || self.dialog.is_some() || self.is_busy() => {}
            false => self.go(),
            true if self.saving_first => self.exit = None,
            true => self.dialog = Some(Dialog::Unsaved),
        }
    }

    pub(super) fn go(&mut self) {
        match self.exit.take() {
            Some(Exit::For(command)) => self.worker.send(command),
            Some(Exit::Quit) => {
                self.worker.send(Command::Close);
                self.has_quit = true;
            }
            None => {}
        }
    }
}
