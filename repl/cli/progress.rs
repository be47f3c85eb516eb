//! The progress bar of long work.

use indicatif::{ProgressBar, ProgressStyle};

/// A bar with the time left, on standard error if that is a terminal. It is cleared when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// A bar for `total` of some `unit`, such as "runs".
    pub fn new(total: usize, unit: &str) -> Self {
        let style = ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{eta}} left"));
        Self(ProgressBar::new(total as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    /// A bar that never shows.
    pub fn hidden() -> Self {
        Self(ProgressBar::hidden())
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

impl mindfield_study::Progress for Progress {
    fn advance(&self) {
        self.0.inc(1);
    }
}
