//! What each key does: as the ops declare, then as the files of keys say.

use std::sync::Arc;

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

use super::actions::{self, Action, ENTRIES};
use crate::document::View;
use crate::script::{Binding, Failure, OpInfo, param};
use crate::text;

pub struct Bound {
    pub shortcut: KeyboardShortcut,
    /// The name of a command or an op.
    pub target: String,
    pub action: Action,
}

#[derive(Default)]
pub struct Keys {
    pub bound: Vec<Bound>,
    /// Each bad binding fails alone.
    pub failures: Vec<Failure>,
    made_from: (Arc<Vec<Binding>>, Vec<Arc<OpInfo>>),
}

impl Keys {
    pub fn follow(&mut self, view: &View) {
        let (bindings, ops) = &self.made_from;
        if Arc::ptr_eq(bindings, &view.bindings)
            && ops.iter().map(Arc::as_ptr).eq(view.ops.iter().map(Arc::as_ptr))
        {
            return;
        }
        *self = Self { made_from: (view.bindings.clone(), view.ops.clone()), ..Self::default() };
        // A user's op takes a key from a built-in one.
        let mut ops: Vec<&Arc<OpInfo>> = view.ops.iter().collect();
        ops.sort_by_key(|op| !op.is_built_in());
        for (op, keys) in ops.into_iter().filter_map(|op| Some((op, op.key.clone()?))) {
            let bound =
                self.bind(view, &Binding { keys, target: Some(op.name.clone()), params: None, place: None });
            self.failures.extend(
                bound.err().map(|cause| {
                    Failure::error(format!("'key': {cause}")).or_at(&op.file, None).with_excerpt()
                }),
            );
        }
        for binding in view.bindings.iter() {
            let bound = self.bind(view, binding);
            self.failures.extend(bound.err().map(|cause| {
                Failure { place: binding.place.clone(), ..Failure::error(cause) }.with_excerpt()
            }));
        }
    }

    fn bind(&mut self, view: &View, binding: &Binding) -> Result<(), String> {
        let shortcut = shortcut(&binding.keys)?;
        let action = |target: &String| match (
            actions::entry(target),
            view.ops.iter().find(|op| op.name == *target),
            &binding.params,
        ) {
            (Some(_), _, Some(_)) => Err(format!("'{target}' takes no params")),
            (Some(entry), ..) => Ok(entry.action.clone()),
            (_, Some(op), params) => Ok(Action::Op(
                target.clone(),
                params.as_ref().map(|given| param::checked(&op.params, given)).transpose()?,
            )),
            _ => {
                let names =
                    ENTRIES.iter().map(|entry| entry.name).chain(view.ops.iter().map(|op| op.name.as_str()));
                Err(format!(
                    "there is no op or command {}{}",
                    text::quoted(target),
                    text::suggestion(target, names)
                ))
            }
        };
        let action = binding.target.as_ref().map(action).transpose()?;
        self.bound.retain(|bound| bound.shortcut != shortcut);
        self.bound.extend(binding.target.clone().zip(action).map(|(target, action)| Bound {
            shortcut,
            target,
            action,
        }));
        Ok(())
    }

    /// The actions whose keys were pressed, in order, among the keys that are free.
    pub fn pressed(&self, context: &Context, is_free: impl Fn(Key, Modifiers) -> bool) -> Vec<Action> {
        let action = |event: &Event| {
            let Event::Key { key, pressed: true, modifiers, .. } = *event else { return None };
            let fits = |bound: &&Bound| {
                bound.shortcut.logical_key == key && modifiers.matches_exact(bound.shortcut.modifiers)
            };
            self.bound.iter().find(fits).filter(|_| is_free(key, modifiers)).map(|bound| bound.action.clone())
        };
        context.input(|input| input.events.iter().filter_map(action).collect())
    }

    /// The last key that was bound to it, or nothing.
    pub fn text(&self, target: &str) -> String {
        let is_plain =
            |bound: &&Bound| bound.target == target && !matches!(bound.action, Action::Op(_, Some(_)));
        self.bound.iter().rfind(is_plain).map(Bound::text).unwrap_or_default()
    }
}

impl Bound {
    pub fn text(&self) -> String {
        let KeyboardShortcut { modifiers, logical_key: key } = self.shortcut;
        let command = if crate::platform::IS_MAC { "Cmd+" } else { "Ctrl+" };
        let held = [(modifiers.command, command), (modifiers.alt, "Alt+"), (modifiers.shift, "Shift+")];
        let name = if key == Key::Minus {
            "-"
        } else {
            Some(key.symbol_or_name()).filter(|symbol| symbol.is_ascii()).unwrap_or(key.name())
        };
        held.into_iter().filter(|(is_held, _)| *is_held).map(|(_, word)| word).chain([name]).collect()
    }
}

fn shortcut(keys: &str) -> Result<KeyboardShortcut, String> {
    const HELD: [(&str, Modifiers); 4] = [
        ("Ctrl", Modifiers::COMMAND),
        ("Cmd", Modifiers::COMMAND),
        ("Shift", Modifiers::SHIFT),
        ("Alt", Modifiers::ALT),
    ];
    let mut words = keys.rsplit('+').map(str::trim);
    let name = words.next().unwrap_or_default();
    let key = Key::from_name(name)
        .or_else(|| Key::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(name)));
    let key = key.ok_or_else(|| {
        format!(
            "{} is no key{}",
            text::quoted(name),
            text::suggestion(name, Key::ALL.iter().map(|key| key.name()))
        )
    })?;
    let held = words.try_fold(Modifiers::NONE, |all, word| {
        match HELD.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
            Some((_, modifier)) => Ok(all | *modifier),
            None => Err(format!(
                "{} is not Ctrl, Shift or Alt{}",
                text::quoted(word),
                text::suggestion(word, HELD.map(|held| held.0))
            )),
        }
    })?;
    Ok(KeyboardShortcut::new(held, key))
}
