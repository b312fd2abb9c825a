//! Tile banks: NeL files, folders of materials, and the built-in one.
