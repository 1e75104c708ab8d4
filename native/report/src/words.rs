//! The raw text that a view may show beside a trace. It comes from the user's own log and is never stored.

/// What a log says of a task in its own words.
#[derive(Default)]
pub struct Words<'a> {
    pub project: Option<&'a str>,
    pub prompt: Option<&'a str>,
    /// Each call's command, path or description, in order of sequence from 1.
    pub labels: Vec<&'a str>,
}

impl Words<'_> {
    /// A call's label as seen from the project's folder, whose path would otherwise begin most of them.
    pub(crate) fn label(&self, sequence: u64) -> Option<&str> {
        let label = *self.labels.get(sequence.checked_sub(1)? as usize)?;
        let inside = |project: &str| {
            let path = label.strip_prefix(project).and_then(|rest| rest.strip_prefix(['/', '\\']));
            path.or_else(|| label.strip_prefix("cd ")?.strip_prefix(project)?.strip_prefix(" && "))
        };
        Some(self.project.and_then(inside).unwrap_or(label))
    }
}
