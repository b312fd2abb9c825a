//! What is shown besides the ground: objects, clicks on them, and the picture that an op has drawn.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::Session;
use crate::document::{Rendered, ToolUse};
use crate::files::{self, ExportOptions};
use crate::picture::Picture;
use crate::script::Purpose;

/// Every graphics card takes a texture of this size.
const PREVIEW_SIDE: u32 = 2048;

impl Session {
    /// Placing what stands on the ground takes too long to hold an edit up, so that waits for a pause.
    pub(super) fn is_scenery_behind(&self) -> bool {
        self.scenery_follows_ground
            && self.scenery_of.as_ref().is_some_and(|before| !before.same_data(self.document.terrain()))
    }

    pub(super) fn update_scenery(&mut self) {
        let terrain = self.preview.as_ref().unwrap_or(self.document.terrain());
        if self.scenery_of.as_ref().is_some_and(|before| Arc::ptr_eq(before.objects(), terrain.objects())) {
            return;
        }
        self.scenery_of = Some(terrain.clone());
        let scenery =
            if terrain.objects().is_empty() { Ok(Default::default()) } else { self.host.scenery(terrain) };
        (self.view.scenery, self.scenery_follows_ground) = scenery.unwrap_or_else(|failure| {
            self.say_failure("The objects cannot be drawn: ", &failure);
            (Arc::default(), true)
        });
    }

    pub(super) fn click(&mut self, key: &str, point: DVec3) {
        match self.host.click(key, point) {
            Ok(tool) => tool.into_iter().for_each(|(op, params)| self.pick_up(ToolUse { op, params })),
            Err(failure) => self.say_failure("", &failure),
        }
    }

    pub(super) fn pick_up(&mut self, tool: ToolUse) {
        // Changing its params must not redo what it last did to something else.
        self.document.seal();
        self.view.handed = Some(Arc::new(tool));
    }

    pub(super) fn show_picture(&mut self, picture: Arc<Picture>) {
        let whole = image::DynamicImage::from(picture.pixels());
        let is_large = whole.width().max(whole.height()) > PREVIEW_SIDE;
        let preview = if is_large { whole.thumbnail(PREVIEW_SIDE, PREVIEW_SIDE) } else { whole }.into_rgba8();
        self.view.rendered = Some(Arc::new(Rendered { picture, preview }));
    }

    /// It would hide whatever has been done since.
    pub(super) fn close_stale_picture(&mut self) {
        let is_current = self.document.adjustable().is_some_and(|run| run.op.purpose == Purpose::Picture);
        self.view.rendered.take_if(|_| !is_current);
    }

    pub(super) fn save_picture(&mut self, path: &Path) {
        if let Some(rendered) = self.view.rendered.clone() {
            self.tell_of_files(files::save_picture(&rendered.picture, path, &ExportOptions::default()));
        }
    }
}
