//! How projects lie on disk: their roots, their manifests, where imports lead, and what is installed.

pub mod go;
pub mod installed;
pub mod javascript;
pub mod paths;
pub mod python;
pub mod root;
pub mod rust;
pub mod stylesheet;
pub mod vfs;

pub mod layout;
