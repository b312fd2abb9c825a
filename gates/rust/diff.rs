//! `drumlin diff`.
