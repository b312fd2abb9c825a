//! Turns the window system's events into egui's.

use std::collections::VecDeque;

use egui::{CursorIcon, Event, Key, Modifiers, PointerButton, Pos2, Vec2};
use macroquad::miniquad::{self, KeyCode, KeyMods, MouseButton, window};

#[derive(Default)]
pub struct Input {
    events: VecDeque<Event>,
    modifiers: Modifiers,
    /// Frames to go before the next event.
    settling: u8,
    /// Physical pixels to one of egui's points.
    pub scale: f32,
}

impl Input {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// The events for one frame. An immediate-mode interface sees only the state at a frame's end,
    /// so quick clicks and keys that piled up behind a slow frame each get a frame of their own.
    pub fn take(&mut self) -> Vec<Event> {
        if self.settling > 0 {
            self.settling -= 1;
            return Vec::new();
        }
        let is_turning_point = |event: &Event| match event {
            Event::Key { key, pressed, modifiers, .. } => {
                *pressed && (key.name().len() > 1 || modifiers.command)
            }
            other => matches!(other, Event::PointerButton { .. }),
        };
        let count =
            self.events.iter().position(is_turning_point).map_or(self.events.len(), |first| first.max(1));
        let events: Vec<Event> = self.events.drain(..count).collect();
        // A dialog takes two frames to get the keyboard, and what is typed ahead must reach it.
        let may_open_one = |event: &Event| matches!(event, Event::Key { key, modifiers, .. } if is_turning_point(event) && (modifiers.command || *key == Key::Enter || key.name().starts_with('F')));
        self.settling = if events.iter().any(may_open_one) { 2 } else { 0 };
        events
    }

    fn position(&self, x: f32, y: f32) -> Pos2 {
        Pos2::new(x, y) / self.scale
    }

    pub fn pointer_moved(&mut self, x: f32, y: f32) {
        self.events.push_back(Event::PointerMoved(self.position(x, y)));
    }

    pub fn button(&mut self, button: MouseButton, x: f32, y: f32, pressed: bool) {
        let button = match button {
            MouseButton::Left => PointerButton::Primary,
            MouseButton::Right => PointerButton::Secondary,
            MouseButton::Middle => PointerButton::Middle,
            MouseButton::Unknown => return,
        };
        self.events.push_back(Event::PointerButton {
            pos: self.position(x, y),
            button,
            pressed,
            modifiers: self.modifiers,
        });
    }

    pub fn wheel(&mut self, x: f32, y: f32) {
        self.events.push_back(Event::MouseWheel {
            unit: egui::MouseWheelUnit::Line,
            delta: Vec2::new(x, y) / crate::platform::WHEEL_NOTCH,
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Unknown,
            modifiers: self.modifiers,
        });
    }

    pub fn character(&mut self, character: char, mods: KeyMods) {
        // AltGr arrives as Ctrl with Alt.
        if !character.is_control() && (mods.alt || !mods.ctrl) && !mods.logo {
            self.events.push_back(Event::Text(character.into()));
        }
    }

    pub fn key(&mut self, code: KeyCode, mut mods: KeyMods, pressed: bool, repeat: bool) {
        // X11 gives the modifiers from before the event.
        match code {
            KeyCode::LeftShift | KeyCode::RightShift => mods.shift = pressed,
            KeyCode::LeftControl | KeyCode::RightControl => mods.ctrl = pressed,
            KeyCode::LeftAlt | KeyCode::RightAlt => mods.alt = pressed,
            KeyCode::LeftSuper | KeyCode::RightSuper => mods.logo = pressed,
            _ => {}
        }
        let mac_cmd = crate::platform::IS_MAC && mods.logo;
        let command = if crate::platform::IS_MAC { mods.logo } else { mods.ctrl };
        self.set_modifiers(Modifiers { alt: mods.alt, ctrl: mods.ctrl, shift: mods.shift, mac_cmd, command });
        let name = match code {
            KeyCode::LeftBracket => "[".to_owned(),
            KeyCode::RightBracket => "]".to_owned(),
            KeyCode::GraveAccent => "`".to_owned(),
            KeyCode::Apostrophe => "'".to_owned(),
            other => format!("{other:?}"),
        };
        let Some(key) = Key::from_name(name.trim_start_matches("Key").trim_start_matches("Kp")) else {
            return;
        };
        self.events.extend(match key {
            _ if !pressed || !command => None,
            Key::C => Some(Event::Copy),
            Key::X => Some(Event::Cut),
            Key::V => window::clipboard_get().map(Event::Paste),
            _ => None,
        });
        self.events.push_back(Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat,
            modifiers: self.modifiers,
        });
    }

    /// The release of a key that was held, such as the Alt of Alt+Tab, goes to another window.
    pub fn focus_lost(&mut self) {
        self.events.extend([Event::WindowFocused(false), Event::WindowFocused(true)]);
        self.set_modifiers(Modifiers::NONE);
    }

    fn set_modifiers(&mut self, modifiers: Modifiers) {
        if std::mem::replace(&mut self.modifiers, modifiers) != modifiers {
            self.events.push_back(Event::ModifiersChanged(modifiers));
        }
    }
}

pub fn cursor(icon: CursorIcon) -> miniquad::CursorIcon {
    use CursorIcon::{PointingHand, ResizeColumn, ResizeEast, ResizeHorizontal, ResizeWest, Text};
    match icon {
        Text => miniquad::CursorIcon::Text,
        PointingHand => miniquad::CursorIcon::Pointer,
        ResizeHorizontal | ResizeColumn | ResizeEast | ResizeWest => miniquad::CursorIcon::EWResize,
        _ => miniquad::CursorIcon::Default,
    }
}
