//! Where each language's imports lead on disk.

pub mod go;
pub mod javascript;
pub mod python;
pub mod rust;
