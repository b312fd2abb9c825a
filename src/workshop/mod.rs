//! What an op's author works with besides the editor: their folders, their text editor, and the reference.

mod folder;
mod home;
mod reference;
mod stubs;
mod text_editor;

pub use folder::{
    Template, editable_copy, init, new_op, op_name, preset_name, readable_copy, save_op, save_preset,
};
pub use home::Home;
pub use reference::{api_reference, ops_reference};
pub use text_editor::open_text;
