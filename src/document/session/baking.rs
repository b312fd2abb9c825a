//! Exports and their previews. They run on a snapshot, in a thread and a Lua state of their own, so editing goes on.

use std::path::PathBuf;
use std::sync::Arc;

use super::Session;
use crate::document::worker::Input;
use crate::document::{Tone, ToolUse};
use crate::files::{ExportOptions, Report};
use crate::script::{Failure, FailureKind, Host, HostOptions, Remote};
use crate::sort::Tree;
use crate::terrain::Terrain;

pub enum Done {
    Written(Report),
    Previewed(Option<Arc<Tree>>, Vec<String>),
}

pub(super) struct Baking {
    remote: Remote,
    thread: Option<std::thread::JoinHandle<()>>,
}

/// Waits, so that files that are being put in place all get there.
impl Drop for Baking {
    fn drop(&mut self) {
        while self.thread.as_ref().is_some_and(|thread| !thread.is_finished()) {
            self.remote.stop();
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
    }
}

impl Session {
    /// With no path it is a preview. With no tool, the path's format chooses.
    pub(super) fn start_baking(
        &mut self,
        tool: Option<ToolUse>,
        path: Option<PathBuf>,
        options: ExportOptions,
    ) {
        if self.baking.is_some() {
            return self
                .say(Tone::Warning, "Another export is still running. Stop it, or wait for it.".to_owned());
        }
        let op_folders = self
            .home
            .as_ref()
            .map_or(self.options.op_folders.clone(), |home| home.op_folders(&self.options.op_folders));
        let host_options = HostOptions {
            op_folders,
            keep_last_good: false,
            remote: Remote::default(),
            ..self.options.clone()
        };
        let (remote, terrain, inputs) =
            (host_options.remote.clone(), self.document.terrain().clone(), self.inputs.clone());
        let work = move || {
            let result = Host::new(&host_options).and_then(|host| match (tool, path) {
                (Some(tool), Some(path)) => {
                    host.export_with(&tool.op, &terrain, &path, &tool.params, &options).map(Done::Written)
                }
                (Some(tool), None) => host
                    .preview_export(&tool.op, &terrain, &tool.params)
                    .map(|(scene, said)| Done::Previewed(scene, said)),
                (None, path) => host
                    .export(&terrain, &path.unwrap_or_default(), &Default::default(), &options)
                    .map(Done::Written),
            });
            drop(inputs.send(Input::Baked(Box::new(result))));
        };
        match crate::threads::spawn("bake", work) {
            Ok(thread) => {
                (self.view.baking, self.baking) =
                    (Some(remote.clone()), Some(Baking { remote, thread: Some(thread) }))
            }
            Err(error) => self.say(Tone::Error, format!("cannot start a thread: {error}")),
        }
    }

    pub(super) fn end_baking(&mut self, result: Result<Done, Failure>) {
        (self.baking, self.view.baking) = (None, None);
        match result {
            Ok(Done::Written(report)) => self.tell_of_files(Ok(report)),
            Ok(Done::Previewed(scene, said)) => {
                (self.view.baked, self.baked_over) = (scene, self.document.terrain().clone());
                self.say(Tone::Plain, said.join(" "));
            }
            Err(failure) if failure.kind == FailureKind::Stopped => {
                self.say(Tone::Plain, "The export was stopped, and wrote nothing.".to_owned())
            }
            Err(failure) if failure.kind == FailureKind::Refused => self.say(Tone::Error, failure.message),
            Err(failure) => self.say_failure("", &failure),
        }
    }

    /// It stands in place of the ground, and would hide the next tool and its edits.
    pub(super) fn close_stale_bake(&mut self) {
        let has_other_tool =
            || self.view.ops.iter().any(|op| op.name == self.view.guide.op && op.exports.is_empty());
        if self.view.baked.is_some()
            && (self.preview.is_some()
                || has_other_tool()
                || !self.baked_over.same_data(self.document.terrain()))
        {
            (self.view.baked, self.baked_over) = (None, Terrain::default());
        }
    }
}
