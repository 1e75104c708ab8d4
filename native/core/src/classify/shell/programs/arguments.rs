//! Reads a program's arguments the way its own option parser would.

/// A set of words, compiled to a `match`.
pub type Words = fn(&str) -> bool;

/// Makes a [`Words`]; `words![word in "a" "b"]` tests one word.
macro_rules! words {
    () => { |_: &str| false };
    ($($word:literal)+) => { |word: &str| matches!(word, $($word)|+) };
    ($subject:ident in $($word:literal)+) => { matches!($subject, $($word)|+) };
}
pub(crate) use words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument<'a> {
    /// A flag and its value, which is empty if it has none.
    Flag(&'a str, &'a str),
    Operand(&'a str),
    /// The first `--`.
    Separator,
}

pub struct Arguments<'a, F> {
    /// The words that have not been read.
    pub rest: &'a [&'a str],
    takes_value: F,
    has_clusters: bool,
    /// What is left of a word such as `-rnA3`.
    cluster: &'a str,
    is_past_separator: bool,
}

impl<'a, F: Fn(&str) -> bool> Arguments<'a, F> {
    /// As `getopt` reads them: `-abc` is three flags, and all that follows `--` is an operand.
    pub fn clustered(words: &'a [&'a str], takes_value: F) -> Self {
        Self { rest: words, takes_value, has_clusters: true, cluster: "", is_past_separator: false }
    }

    /// `-abc` is one flag, and flags go on after `--`, which hands them to another program.
    pub fn whole(words: &'a [&'a str], takes_value: F) -> Self {
        Self { has_clusters: false, ..Self::clustered(words, takes_value) }
    }

    pub fn has_flag(mut self, wanted: Words) -> bool {
        self.any(|argument| matches!(argument, Argument::Flag(flag, _) if wanted(flag)))
    }

    pub fn operands(self) -> impl Iterator<Item = &'a str> {
        self.filter_map(
            |argument| if let Argument::Operand(operand) = argument { Some(operand) } else { None },
        )
    }

    /// The words from the first operand on, such as a subcommand with its own arguments.
    pub fn after_flags(mut self, mut on_flag: impl FnMut(&'a str, &'a str)) -> &'a [&'a str] {
        loop {
            let rest = self.rest;
            match self.next() {
                Some(Argument::Flag(flag, value)) => on_flag(flag, value),
                Some(Argument::Operand(_)) => return rest,
                Some(Argument::Separator) | None => return self.rest,
            }
        }
    }

    fn value_of(&mut self, flag: &str) -> &'a str {
        if (self.takes_value)(flag) { self.rest.split_off_first().copied().unwrap_or("") } else { "" }
    }

    fn next_in_cluster(&mut self) -> Option<Argument<'a>> {
        let mut letters = self.cluster.chars();
        let flag = short_flag(letters.next()?);
        self.cluster = letters.as_str();
        let value = match self.cluster {
            "" => self.value_of(flag),
            _ if (self.takes_value)(flag) => std::mem::take(&mut self.cluster),
            _ => "",
        };
        Some(Argument::Flag(flag, value))
    }
}

impl<'a, F: Fn(&str) -> bool> Iterator for Arguments<'a, F> {
    type Item = Argument<'a>;

    fn next(&mut self) -> Option<Argument<'a>> {
        if !self.cluster.is_empty() {
            return self.next_in_cluster();
        }
        let word = *self.rest.split_off_first()?;
        Some(match word.as_bytes() {
            _ if self.is_past_separator => Argument::Operand(word),
            b"--" => {
                self.is_past_separator = self.has_clusters;
                Argument::Separator
            }
            [b'-', second, ..] if self.has_clusters && *second != b'-' => {
                self.cluster = &word[1..];
                return self.next_in_cluster();
            }
            [b'-', _, ..] => match word.bytes().position(|byte| byte == b'=') {
                Some(at) => Argument::Flag(&word[..at], &word[at + 1..]),
                None => Argument::Flag(word, self.value_of(word)),
            },
            _ => Argument::Operand(word),
        })
    }
}

/// The words from the first operand on, for a program whose own flags do not matter.
pub fn skip_flags<'a>(words: &'a [&'a str], takes_value: Words) -> &'a [&'a str] {
    Arguments::clustered(words, takes_value).after_flags(|_, _| {})
}

/// The words after a marker such as `--`, if it is there.
pub fn words_after<'a>(words: &'a [&'a str], is_marker: Words) -> Option<&'a [&'a str]> {
    words.iter().position(|word| is_marker(word)).map(|at| &words[at + 1..])
}

/// Whether any word is one of these flags, with or without `=value`.
pub fn has_flag(words: &[&str], wanted: Words) -> bool {
    Arguments::whole(words, words![]).has_flag(wanted)
}

/// The first two operands, which name what most tools with subcommands are to do.
pub fn subcommands<'a>(words: &'a [&'a str], takes_value: Words) -> (&'a str, &'a str) {
    let mut operands = Arguments::whole(words, takes_value).operands();
    (operands.next().unwrap_or(""), operands.next().unwrap_or(""))
}

fn short_flag(letter: char) -> &'static str {
    const UPPER: &str = "-A-B-C-D-E-F-G-H-I-J-K-L-M-N-O-P-Q-R-S-T-U-V-W-X-Y-Z";
    const LOWER: &str = "-a-b-c-d-e-f-g-h-i-j-k-l-m-n-o-p-q-r-s-t-u-v-w-x-y-z";
    let (flags, first) = match letter {
        'A'..='Z' => (UPPER, 'A'),
        'a'..='z' => (LOWER, 'a'),
        _ => return "-",
    };
    &flags[2 * (letter as usize - first as usize)..][..2]
}
