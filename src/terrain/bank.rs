//! Which bank a terrain's tile numbers belong to.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Refusal, Terrain};
use crate::bank::{self, Bank};
use crate::refuse;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum BankLink {
    #[default]
    BuiltIn,
    /// The tiles came from zone files, which do not name their bank.
    Unknown,
    File(Arc<BankFile>),
}

/// A NeL bank, or a folder of materials.
#[derive(Clone, Debug)]
pub struct BankFile {
    /// Absolute, except inside a document's file.
    pub path: PathBuf,
    /// The names of its sets, so that a folder's keep their numbers when pictures come and go.
    pub sets: Vec<String>,
    /// `None` if it could not be read.
    pub loaded: Option<Arc<Bank>>,
}

impl PartialEq for BankFile {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, &self.sets) == (&other.path, &other.sets)
    }
}

impl BankLink {
    /// Stands for the built-in bank where a path is expected.
    pub const BUILT_IN: &str = "builtin";

    pub fn loaded(&self) -> Option<&Arc<Bank>> {
        match self {
            Self::BuiltIn => Some(bank::built_in()),
            Self::Unknown => None,
            Self::File(file) => file.loaded.as_ref(),
        }
    }

    pub fn needed(&self) -> Result<&Arc<Bank>, Refusal> {
        const HOW: &str = "choose it with the Tile bank tool, or with --bank";
        match (self.loaded(), self) {
            (Some(bank), _) => Ok(bank),
            (None, Self::File(file)) => refuse!("the tile bank {} is missing: {HOW}", file.path.display()),
            (None, _) => refuse!("there is no tile bank, since zone files do not name theirs: {HOW}"),
        }
    }
}

impl Terrain {
    pub fn has_paint(&self) -> bool {
        self.paint.iter().next().is_some()
    }

    /// Whether any tile has a layer.
    pub fn has_tiles(&self) -> bool {
        self.paint.iter().filter_map(|(_, paint)| paint.as_ref()).any(|paint| paint.has_tiles())
    }
}
