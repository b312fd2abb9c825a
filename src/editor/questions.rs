//! Which dialog is open, and what its answer sets off.

use egui::{Context, RichText, Ui};

use super::actions::Action;
use super::app::App;
use super::dialogs::{self, Answer};
use super::file_dialog::{Chosen, FileDialog, FileJob};
use super::finder::{Finder, Found};
use super::prompt::Prompt;
use super::{key_sheet, theme};
use crate::document::{Authoring, Command, Recoverable};
use crate::script::ParamValue;
use crate::text;

pub enum Dialog {
    File(FileDialog),
    Prompt(Prompt),
    Palette(Finder),
    KeySheet,
    Folders,
    Unsaved,
    /// The document's file has changed on disk.
    Conflict,
    Recover(Recoverable),
    /// An op that asks first, with its question.
    Confirm(String, Command),
}

impl App {
    /// What it asks for goes into `actions`, which may open the next dialog.
    pub(super) fn show_dialog(&mut self, context: &Context, actions: &mut Vec<Action>) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let view = self.view.clone();
        let ask =
            |title, text: String, buttons| dialogs::modal(context, title, |ui| drop(ui.label(text)), buttons);
        let answer = match &mut dialog {
            Dialog::File(dialog) => {
                dialog.show(context, &view, &mut self.destinations).map(|chosen| match chosen {
                    Chosen::Command(open @ (Command::Open(_) | Command::Live(..))) => {
                        actions.push(Action::Leave(open))
                    }
                    Chosen::Command(write) => self.worker.send(write),
                    Chosen::Param(name, path) => {
                        let redo = self.tools.set(
                            &view,
                            &name,
                            ParamValue::Text(path.to_string_lossy().into_owned()),
                        );
                        actions.extend(redo.map(Action::Send));
                    }
                })
            }
            Dialog::Prompt(prompt) => {
                prompt.show(context, &view).map(|job| self.worker.send(Command::Author(job)))
            }
            Dialog::Palette(finder) => finder.show(context, &view, &self.keys).map(|found| match found {
                Found::Action(action) => actions.push(action),
                Found::Tool(name) => {
                    let op = view.ops.iter().find(|op| op.name == name);
                    actions.extend(op.and_then(|op| self.tools.pick(op)).map(Action::Send));
                }
            }),
            Dialog::KeySheet if key_sheet::show(context, &view, &self.keys, actions) => Answer::Waiting,
            Dialog::KeySheet => Answer::Given(()),
            Dialog::Folders => {
                let answer = dialogs::modal(
                    context,
                    "Folders of ops",
                    |ui| folders(ui, &view.added_folders, actions),
                    &["Add a folder…"],
                );
                answer.map(|_| actions.push(Action::Browse(FileJob::OpsFolder)))
            }
            Dialog::Confirm(question, command) => {
                ask("Are you sure?", question.clone(), &["Yes"]).map(|_| self.worker.send(command.clone()))
            }
            Dialog::Unsaved => {
                let text = format!("{} has changes that are not saved.", view.title);
                ask("Save your changes?", text, &["Save", "Don't save"]).map(|button| {
                    self.saving_first = button == 0;
                    if self.saving_first { actions.push(Action::Save) } else { self.go() }
                })
            }
            Dialog::Conflict => {
                let text = format!(
                    "{} has changed on disk since you opened or saved it. Replacing it would lose those changes.",
                    view.title
                );
                ask("Keep both?", text, &["Save as…", "Replace it"]).map(|button| {
                    match view.path.clone().filter(|_| button == 1) {
                        Some(path) => self.worker.send(Command::Save { path, replace: true }),
                        None => actions.push(Action::Browse(FileJob::Save)),
                    }
                })
            }
            Dialog::Recover(work) => {
                let text = format!(
                    "Drumlin did not close properly while {} had unsaved changes. They were last kept {}.\nCancel leaves them for later, in the File menu.",
                    work.about
                        .path
                        .as_ref()
                        .map_or(work.about.title.clone(), |path| path.display().to_string()),
                    age(work)
                );
                ask("Recover your work?", text, &["Recover", "Discard"]).map(|button| {
                    actions.push(if button == 0 {
                        Action::Leave(Command::Recover(work.clone()))
                    } else {
                        Action::Send(Command::Discard(work.clone()))
                    })
                })
            }
        };
        match answer {
            Answer::Waiting => return self.dialog = Some(dialog),
            Answer::Cancelled => self.exit = None,
            Answer::Given(()) => {}
        }
        context.memory_mut(egui::Memory::stop_text_input);
        context.request_repaint();
    }
}

pub fn age(work: &Recoverable) -> String {
    match work.written.elapsed().unwrap_or_default().as_secs() as usize / 60 {
        0 => "a moment ago".to_owned(),
        minutes @ ..120 => format!("{} ago", text::count(minutes, "minute")),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

fn folders(ui: &mut Ui, folders: &[std::path::PathBuf], actions: &mut Vec<Action>) {
    let hint = "The ops, modules and presets in these are used in the editor and in every command. Your own folder comes after them, so its ops replace theirs.";
    ui.label(RichText::new(hint).color(theme::FAINT));
    for folder in folders {
        ui.horizontal(|ui| {
            let remove = super::params::named(ui.button("Remove"), &format!("Remove {}", folder.display()));
            if remove.on_hover_text("Its files are left alone").clicked() {
                actions.push(Action::Send(Command::Author(Authoring::RemoveFolder(folder.clone()))));
            }
            ui.add(egui::Label::new(folder.to_string_lossy()).truncate());
        });
    }
    if folders.is_empty() {
        ui.label("None has been added yet.");
    }
}
