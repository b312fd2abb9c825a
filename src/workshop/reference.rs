//! The reference, as Markdown: ops from their declarations, and the rest from its annotations.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use crate::script::OpInfo;
use crate::script::api::{API, ApiItem};
use crate::text;

pub fn ops_reference(ops: &[Arc<OpInfo>]) -> String {
    let mut page = "# Reference: ops\n\n`drumlin reference ops` makes this page from the ops' declarations. Each op is\n\
        `ops.NAME(terrain, { param = value })` in Lua, and `drumlin op NAME --param VALUE` on the command line.\n"
        .to_owned();
    let mut groups = BTreeMap::<&str, Vec<&OpInfo>>::new();
    ops.iter().for_each(|op| groups.entry(&op.group).or_default().push(op));
    for (group, ops) in groups {
        let _ = writeln!(page, "\n## {}", text::title(group));
        for op in ops {
            let key = op.key.as_ref().map(|key| format!(" ({key})")).unwrap_or_default();
            let _ =
                writeln!(page, "\n### `{}`\n\n**{}**{key}. {}", op.name, plain(&op.label), plain(&op.doc));
            if !op.params.is_empty() {
                page += "\n| Param | Kind | Meaning |\n|---|---|---|\n";
            }
            for param in &op.params {
                let _ = writeln!(page, "| `{}` | {} | {} |", param.name, param.kind, plain(&param.help()));
            }
        }
    }
    page
}

pub fn api_reference() -> String {
    let mut page = "# Reference: Lua\n\n`drumlin reference api` makes this page from the annotations that give Lua editors their\n\
        completion. `Terrain:pick` is called as `terrain:pick`, and `?` marks what may be nil.\n\
        [Writing ops](../scripting.md#the-terrain) says which module is for what; many serve just one built-in op.\n"
        .to_owned();
    for file in API.iter().filter(|file| !file.items.is_empty()) {
        let title = match file.name.split_once('/') {
            Some(("types", name)) => format!("Native: {name}"),
            _ => format!("`{}`", file.name.replace('/', ".")),
        };
        let _ = writeln!(page, "\n## {title}\n\n{}\n", file.doc);
        let (types, functions): (Vec<&ApiItem>, Vec<&ApiItem>) =
            file.items.iter().partition(|item| item.is_type);
        for ApiItem { name, signature, doc, notes, is_type } in functions.into_iter().chain(types) {
            let line = format!("- {}`{name}{signature}` {doc}", if *is_type { "Type " } else { "" });
            let _ = writeln!(page, "{}", line.trim_end());
            notes.iter().for_each(|note| _ = writeln!(page, "  - {note}"));
        }
    }
    page.replace("\n\n\n\n", "\n\n")
}

fn plain(text: &str) -> String {
    text.replace('|', "\\|").replace('<', "\\<").replace('\n', "; ")
}
