//! The real window: its events, and when it draws.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use egui::{Pos2, RawInput, Rect, Vec2, ViewportId};
use macroquad::miniquad::{self, EventHandler, KeyCode, KeyMods, MouseButton, window};

use super::App;
use super::gpu::Gpu;
use super::input::{self, Input};
use super::layout::Layout;
use crate::document::Command;
use crate::platform::Sleeper;
use crate::script::HostOptions;
use crate::workshop::Home;

/// Keeps a display with no vertical sync from being drawn to flat out.
const SHORTEST_FRAME: Duration = Duration::from_millis(7);

/// Returns when the window has closed.
pub fn run(options: HostOptions, home: Option<Home>, first: Command) -> Result<(), String> {
    if crate::platform::IS_X11 && std::env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
        return Err("the editor needs a display, and DISPLAY is not set; 'drumlin --help' lists the commands that need none".to_owned());
    }
    let size = Layout::read(home.as_ref().map(Home::window).as_ref()).size;
    let settings = miniquad::conf::Conf {
        window_title: "Drumlin".to_owned(),
        window_width: size[0] as i32,
        window_height: size[1] as i32,
        high_dpi: true,
        icon: None,
        platform: miniquad::conf::Platform { linux_wm_class: "drumlin", ..Default::default() },
        ..Default::default()
    };
    // miniquad panics when it cannot reach the display or get an OpenGL context.
    let (usual_hook, opened) = (std::panic::take_hook(), Rc::new(Cell::new(false)));
    std::panic::set_hook(Box::new(|_| {}));
    let has_opened = opened.clone();
    let start = move || {
        miniquad::start(settings, move || {
            std::panic::set_hook(usual_hook);
            has_opened.set(true);
            // X11 took the size for pixels, where the other systems take it for points.
            if crate::platform::IS_X11 && window::dpi_scale() != 1.0 {
                let [width, height] = size.map(|side| (side * window::dpi_scale()) as u32);
                window::set_window_size(width, height);
            }
            Box::new(Window::new(options, home, first).unwrap_or_else(|error| {
                eprintln!("error: cannot set up the window: {error}");
                std::process::exit(1)
            }))
        });
    };
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(start)) {
        Ok(()) => Ok(()),
        Err(panic) if opened.get() => std::panic::resume_unwind(panic),
        Err(_) => Err("cannot open a window: the display does not answer, or has no OpenGL".to_owned()),
    }
}

struct Window {
    app: App,
    context: egui::Context,
    gpu: Gpu,
    input: Input,
    sleeper: Sleeper,
    started: Instant,
    /// When the last frame began, and how long after it the next is wanted.
    schedule: (Instant, Duration),
    /// The sleep ended for input that only the next frame will have.
    is_early: bool,
    cursor: egui::CursorIcon,
}

impl Window {
    fn new(
        options: HostOptions,
        home: Option<Home>,
        first: Command,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let ((sleeper, wake), context) = (Sleeper::new(), egui::Context::default());
        let mut input = Input::default();
        input.scale = window::dpi_scale();
        Ok(Self {
            app: App::new(&context, options, home, first, wake),
            context,
            gpu: Gpu::new()?,
            input,
            sleeper,
            started: Instant::now(),
            schedule: (Instant::now(), Duration::ZERO),
            is_early: false,
            cursor: egui::CursorIcon::Default,
        })
    }

    fn run_interface(&mut self, size: Vec2) {
        let mut raw = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size / self.input.scale)),
            time: Some(self.started.elapsed().as_secs_f64()),
            events: self.input.take(),
            ..RawInput::default()
        };
        raw.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(window::dpi_scale());
        let began = Instant::now();
        let mut output = self.context.run_ui(raw, |ui| self.app.show(ui));
        self.schedule = (
            began,
            output
                .viewport_output
                .get(&ViewportId::ROOT)
                .map_or(Duration::MAX, |viewport| viewport.repaint_delay),
        );
        self.input.scale = output.pixels_per_point;
        for command in &output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                window::clipboard_set(text);
            }
        }
        if std::mem::replace(&mut self.cursor, output.platform_output.cursor_icon) != self.cursor {
            window::set_mouse_cursor(input::cursor(self.cursor));
        }
        let shapes = self.context.tessellate(output.shapes, output.pixels_per_point);
        self.gpu.prepare(&mut self.app.viewport, shapes, &mut output.textures_delta, output.pixels_per_point);
    }
}

impl EventHandler for Window {
    fn update(&mut self) {
        let (began, delay) = self.schedule;
        std::thread::sleep(SHORTEST_FRAME.saturating_sub(began.elapsed()));
        let was_early = std::mem::take(&mut self.is_early);
        if self.input.is_empty() && !was_early {
            self.is_early = self.sleeper.sleep(delay.saturating_sub(began.elapsed()));
        }
    }

    fn draw(&mut self) {
        let size = Vec2::from(window::screen_size());
        if !self.is_early {
            self.run_interface(size);
        }
        self.gpu.present(size);
        if self.app.has_quit() {
            window::order_quit();
        }
    }

    fn quit_requested_event(&mut self) {
        window::cancel_quit();
        self.app.request_quit();
        self.schedule.1 = Duration::ZERO;
    }

    fn resize_event(&mut self, _: f32, _: f32) {
        self.schedule.1 = Duration::ZERO;
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.input.pointer_moved(x, y);
    }

    fn mouse_wheel_event(&mut self, x: f32, y: f32) {
        self.input.wheel(x, y);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.input.button(button, x, y, true);
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.input.button(button, x, y, false);
    }

    fn char_event(&mut self, character: char, mods: KeyMods, _: bool) {
        self.input.character(character, mods);
    }

    fn key_down_event(&mut self, code: KeyCode, mods: KeyMods, repeat: bool) {
        self.input.key(code, mods, true, repeat);
    }

    fn key_up_event(&mut self, code: KeyCode, mods: KeyMods) {
        self.input.key(code, mods, false, false);
    }

    fn window_minimized_event(&mut self) {
        self.input.focus_lost();
    }
}
