//! Counts as messages and reports write them.

/// `1,640`.
pub fn count(number: u64) -> String {
    if number < 1_000 {
        number.to_string()
    } else {
        format!("{},{:03}", count(number / 1_000), number % 1_000)
    }
}

/// `1 task`, `1,640 tasks`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}
