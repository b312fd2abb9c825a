//! Zones made for the engine.
