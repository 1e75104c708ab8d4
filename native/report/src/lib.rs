//! What people read of Pi Tooltime. The figures come from `tooltime-core`; this crate does no I/O.
//!
//! Each view in [`text`] builds a [`Document`], which [`Document::lay_out`] fits to whatever width it is
//! shown at. [`page`] writes the web page, and [`overview`] and [`format`] hold what the two share.

pub mod comparison_words;
pub mod csv;
mod document;
pub mod format;
mod layout;
pub mod overview;
pub mod page;
pub mod perfetto;
pub mod text;

use std::sync::Arc;

use jiff::tz::TimeZone;
use tooltime_core::coach::Thresholds;
use tooltime_core::detect::Catalog;
use tooltime_core::prices::{ModelWindow, PriceList};

pub use document::{Align, Block, Cell, Document, Style};
pub use layout::{Line, plain_text};

/// What a view needs besides its figures.
#[derive(Clone)]
pub struct Context {
    /// It gives each code its title and advice.
    pub catalog: Catalog,
    /// Dates and times are shown in this zone.
    pub zone: TimeZone,
    /// They tell which rules Coach Mode would give.
    pub thresholds: Thresholds,
    /// The models' context windows. It may read files, and is only asked where there is a setting to advise.
    pub model_windows: Arc<dyn Fn() -> Vec<ModelWindow> + Send + Sync>,
}

impl Context {
    /// For a program, which has no zone, config or Pi of its own.
    pub fn plain(catalog: &Catalog) -> Self {
        Self {
            catalog: catalog.clone(),
            zone: TimeZone::UTC,
            thresholds: Thresholds::default(),
            model_windows: Arc::new(PriceList::windows),
        }
    }

    /// A few plain words for a code.
    pub fn title<'a>(&'a self, code: &'a str) -> &'a str {
        self.catalog.detector(code).map_or(code, |detector| &detector.title)
    }

    /// What to do about a code's findings.
    pub fn advice(&self, code: &str) -> &str {
        self.catalog.detector(code).map_or("", |detector| &detector.rule.text)
    }
}
