//! Why something cannot be done to a terrain, or what is wrong with one.

use super::Element;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub message: String,
    /// What the editor highlights.
    pub element: Option<Element>,
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self { message, element: None }
    }
}

/// Returns a [`Refusal`]: `refuse!("why")`, or `refuse!(at id, "why")` to name an element.
#[macro_export]
macro_rules! refuse {
    (at $id:expr, $($message:tt)+) => {
        return Err($crate::terrain::Refusal { message: format!($($message)+), element: Some($id.element()) }.into())
    };
    ($($message:tt)+) => {
        return Err($crate::terrain::Refusal::from(format!($($message)+)).into())
    };
}
