//! The canonical text of a command, and the output filters that it leaves out.

use super::syntax::{Shape, Word};

#[derive(Default)]
pub struct Work {
    text: String,
    filters: String,
    /// Pipelines since the last one with filters. A line for each says which one the next belong to.
    unfiltered: usize,
    is_muted: bool,
    /// Logs, and the looks at them, are left out too.
    is_bare: bool,
    /// The log that was last left out, as it was written.
    log: Option<String>,
}

impl Work {
    pub fn for_command(command: &str) -> Self {
        Self { text: String::with_capacity(command.len() + 8), ..Self::default() }
    }

    /// For text that the enclosing command's own words already hold.
    pub fn muted() -> Self {
        Self { is_muted: true, ..Self::default() }
    }

    pub fn bare() -> Self {
        Self { is_bare: true, ..Self::default() }
    }

    /// Notes that output goes to a log, and says whether that is to be left out.
    pub fn leaves_out_log(&mut self, target: &Word) -> bool {
        if self.is_bare {
            let name =
                if target.shape == Shape::Expanding { target.source.trim_matches('"') } else { &target.text };
            self.log = Some(name.to_owned());
        }
        self.is_bare
    }

    /// Drops the pipeline from `start` on, which changes nothing, if it shows the log or the exit status.
    pub fn drop_look_at_log(&mut self, start: usize) {
        let Some(log) = &self.log else { return };
        let look = self.text[start..].trim_start();
        let only_reports = matches!(look.split(' ').next(), Some("echo" | "printf" | "exit" | "true"));
        if only_reports || look.contains("$?") || look.contains(log.as_str()) {
            self.rewind(start);
        }
    }

    pub fn set_muted(&mut self, is_muted: bool) -> bool {
        std::mem::replace(&mut self.is_muted, is_muted)
    }

    pub fn mark(&self) -> usize {
        self.text.len()
    }

    pub fn rewind(&mut self, mark: usize) {
        self.text.truncate(mark);
    }

    pub fn push(&mut self, text: &str) {
        if self.is_muted {
            return;
        }
        if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.push_str(text);
    }

    /// Quotes that change nothing are dropped, and the rest are written one way.
    pub fn push_word(&mut self, word: &Word) {
        let needs_no_quotes = |text: &str| {
            !text.is_empty()
                && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:=,@+".contains(&byte))
        };
        match word.shape {
            _ if self.is_muted => {}
            Shape::Quoted if needs_no_quotes(&word.text) => self.push(&word.text),
            Shape::Quoted if !word.text.contains('\'') => {
                self.push("'");
                self.text.push_str(&word.text);
                self.text.push('\'');
            }
            _ => self.push(word.source),
        }
    }

    /// Ends a pipeline, whose stages from `filters_start` on only filter its output.
    pub fn end_pipeline(&mut self, filters_start: usize) {
        if self.is_muted {
            return;
        }
        if filters_start < self.text.len() {
            self.filters.extend(std::iter::repeat_n('\n', std::mem::take(&mut self.unfiltered)));
            self.filters.push_str(self.text[filters_start..].trim_start());
            self.text.truncate(filters_start);
        }
        self.unfiltered += 1;
    }

    pub fn finish(self) -> (String, String) {
        (self.text, self.filters)
    }
}
