//! The frame of every dialog.

use egui::{Button, Context, Id, Key, Modal, Ui};

use super::theme;

pub enum Answer<T> {
    Waiting,
    Cancelled,
    Given(T),
}

impl<T> Answer<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        match self {
            Self::Waiting => Answer::Waiting,
            Self::Cancelled => Answer::Cancelled,
            Self::Given(answer) => Answer::Given(change(answer)),
        }
    }
}

/// Gives the index of the button that was chosen. Enter chooses the first.
pub fn modal(context: &Context, title: &str, body: impl FnOnce(&mut Ui), buttons: &[&str]) -> Answer<usize> {
    let shown = Modal::new(Id::unique("dialog")).show(context, |ui| {
        ui.set_width(500.0);
        theme::heading(ui, title);
        ui.add_space(4.0);
        body(ui);
        ui.add_space(8.0);
        let mut answer = Answer::Waiting;
        ui.horizontal(|ui| {
            for (index, &label) in buttons.iter().enumerate() {
                if ui.add(if index == 0 { theme::main_button(label) } else { Button::new(label) }).clicked() {
                    answer = Answer::Given(index);
                }
            }
            if ui.button("Cancel").clicked() {
                answer = Answer::Cancelled;
            }
        });
        answer
    });
    let pressed = |key| context.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
    match shown.inner {
        Answer::Waiting if pressed(Key::Escape) => Answer::Cancelled,
        Answer::Waiting if pressed(Key::Enter) => Answer::Given(0),
        answer => answer,
    }
}
