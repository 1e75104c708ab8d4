//! A pipe, or a file that `cat` has joined, can hold the logs of several agents. Each line goes to its own reader.

use super::{Format, Line, LogFormat, LogReader, ReplayOptions, Replayed};

/// The readers of one input.
pub struct MixedLogs<'a> {
    readers: Vec<(&'static LogFormat, Box<dyn LogReader + 'a>)>,
    /// The index of the one that took the last line.
    current: usize,
    options: &'a ReplayOptions,
}

impl<'a> MixedLogs<'a> {
    pub fn new(first: &'static LogFormat, options: &'a ReplayOptions) -> Self {
        Self { readers: vec![(first, (first.reader)(options))], current: 0, options }
    }
}

impl LogReader for MixedLogs<'_> {
    fn add_line(&mut self, line: &str) -> Line {
        let verdict = self.readers[self.current].1.add_line(line);
        let Some(Format::Log(format)) = (verdict == Line::Foreign).then(|| Format::shown_by(line)).flatten()
        else {
            return verdict;
        };
        let known = self.readers.iter().position(|(other, _)| other.agent.source == format.agent.source);
        self.current = known.unwrap_or_else(|| {
            self.readers.push((format, (format.reader)(self.options)));
            self.readers.len() - 1
        });
        self.readers[self.current].1.add_line(line)
    }

    fn add_damage(&mut self) {
        self.readers[self.current].1.add_damage();
    }

    fn take_surplus(&mut self) -> Vec<Replayed> {
        self.readers.iter_mut().flat_map(|(_, reader)| reader.take_surplus()).collect()
    }

    fn omission(&self) -> Option<&'static str> {
        self.readers.iter().find_map(|(_, reader)| reader.omission())
    }

    fn finish(self: Box<Self>) -> Vec<Replayed> {
        self.readers.into_iter().flat_map(|(_, reader)| reader.finish()).collect()
    }
}
