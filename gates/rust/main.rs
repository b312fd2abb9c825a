//! Tests of the library, the binary and the window. Those marked ignored need the corpus of real
//! files in `DRUMLIN_CORPUS`, a display, others' readers in `DRUMLIN_READERS`, or Godot.

mod authoring;
mod baking;
mod banks;
mod breaking;
mod commands;
mod corpus;
mod diff;
mod editor;
mod engine;
mod formats;
mod godot;
mod host;
mod manual;
mod meshes;
mod modelling;
mod painting;
mod pictures;
mod plugins;
mod project;
mod random_edits;
mod rasters;
mod readers;
mod recorder;
mod reload;
mod sculpting;
mod sorting;
mod support;
mod tessellation;
mod tiles;
mod window;
mod workshop;
mod zones;
