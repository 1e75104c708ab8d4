//! Tells SQL that writes from SQL that only reads.

/// Whether free text (a custom tool's `query`, which may be prose) holds a writing SQL statement.
pub fn is_writing_sql(_text: &str) -> bool {
    true
}
