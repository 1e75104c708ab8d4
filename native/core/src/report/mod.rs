//! What people read. Each view builds a [`Document`], which is laid out at whatever width it is shown.

pub mod detectors;
pub mod diff;
mod document;
pub mod findings;
mod layout;
pub mod promotion;
pub mod summary;
pub mod text;
pub mod timeline;

pub use document::{Align, Block, Cell, Document, Style};
pub use layout::{Line, plain_text};
