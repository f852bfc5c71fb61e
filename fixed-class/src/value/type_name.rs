//! The parser for the output of [`std::any::type_name`], and spellings of a type that do not depend
//! on its module or on the compiler's version.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A path such as `alloc::vec::Vec`, a keyword or a number.
    Word,
    Lifetime,
    /// A `char` argument, such as `'a'`.
    Character,
    /// `->`, or any other single character.
    Punctuation,
}

/// The tokens of a type's name. Their concatenation is the input, whatever that is.
pub(crate) struct Tokens<'a> {
    remaining: &'a str,
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(name: &'a str) -> Self {
        Self { remaining: name }
    }

    /// The text after the last token.
    pub(crate) fn as_str(&self) -> &'a str {
        self.remaining
    }

    /// Consumes the `<..>` that comes next and returns it, or returns `""` if there is none.
    pub(crate) fn take_arguments(&mut self) -> &'a str {
        let start = self.remaining;
        if start.starts_with('<') {
            let mut depth = 0_usize;
            self.find(|&(_, text)| {
                depth = depth + usize::from(text == "<") - usize::from(text == ">");
                depth == 0
            });
        }
        &start[..start.len() - self.remaining.len()]
    }

    /// Consumes `prefix` if the remaining text starts with it.
    fn skip_prefix(&mut self, prefix: &str) -> bool {
        let rest = self.remaining.strip_prefix(prefix);
        rest.inspect(|rest| self.remaining = rest).is_some()
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (TokenKind, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':' | '{' | '}' | '#');
        let text = self.remaining;
        let first = text.chars().next()?;
        let after_first = &text[first.len_utf8()..];
        let after_word = after_first.trim_start_matches(is_in_word);
        let (kind, rest) = match first {
            '\'' if after_word.len() < after_first.len() && !after_word.starts_with('\'') => {
                (TokenKind::Lifetime, after_word)
            }
            '\'' => {
                let content = after_first.strip_prefix(r"\'").unwrap_or(after_first);
                (
                    TokenKind::Character,
                    content.split_once('\'').map_or("", |(_, rest)| rest),
                )
            }
            '-' => (
                TokenKind::Punctuation,
                after_first.strip_prefix('>').unwrap_or(after_first),
            ),
            _ if is_in_word(first) => (TokenKind::Word, after_word),
            _ => (TokenKind::Punctuation, after_first),
        };
        self.remaining = rest;
        Some((kind, &text[..text.len() - rest.len()]))
    }
}

/// `modules::base<arguments>`. The modules keep their last `::`, and the arguments their brackets.
#[derive(Clone, Copy)]
pub(crate) struct TypePath<'a> {
    pub(crate) modules: &'a str,
    pub(crate) base: &'a str,
    pub(crate) arguments: &'a str,
}

impl<'a> TypePath<'a> {
    pub(crate) fn parse(name: &'a str) -> Self {
        // The modules have brackets too, if the type is declared within a method.
        let (mut tokens, mut arguments) = (Tokens::new(name), "");
        while name.ends_with('>') && !tokens.as_str().is_empty() {
            arguments = tokens.take_arguments();
            if arguments.is_empty() {
                tokens.next();
            }
        }
        let path = &name[..name.len() - arguments.len()];
        // `rfind` with a string pattern takes longer to set up than to search a path.
        let separator = path.as_bytes().windows(2).rposition(|pair| pair == b"::");
        let (modules, base) = path.split_at(separator.map_or(0, |index| index + 2));
        Self {
            modules,
            base,
            arguments,
        }
    }
}

/// `name` without modules: `Vec<String>`.
pub(crate) fn short_name(name: &str) -> String {
    Tokens::new(name)
        .map(|(_, text)| TypePath::parse(text).base)
        .collect()
}

/// `name` without modules, lifetimes or spaces, for comparing it with a stored or typed name.
pub(crate) fn normalize_type_name(name: &str) -> String {
    let name = short_name(&strip_lifetimes(name));
    let (mut normalized, mut tokens) = (String::new(), Tokens::new(&name));
    while let Some((_, text)) = tokens.next() {
        normalized.push_str(text.trim_matches(' '));
        // Later compilers make `AtomicU8` an alias of `Atomic<u8>`.
        if text == "Atomic" {
            let mut argument = tokens.take_arguments().trim_matches(['<', '>']).chars();
            normalized.extend(argument.next().map(|initial| initial.to_ascii_uppercase()));
            normalized.extend(argument.filter(|&c| c != ' '));
        }
    }
    normalized
}

/// Rust 1.88 writes `Cow<str>` where Rust 1.95 writes `Cow<'_, str>`. This returns the former.
pub(crate) fn strip_lifetimes(name: &str) -> String {
    let (mut stripped, mut tokens) = (String::with_capacity(name.len()), Tokens::new(name));
    while let Some((kind, text)) = tokens.next() {
        if kind != TokenKind::Lifetime {
            stripped.push_str(text);
        } else if stripped.ends_with(" + ") {
            stripped.truncate(stripped.len() - " + ".len());
        } else if stripped.ends_with("for<") && tokens.skip_prefix("> ") {
            stripped.truncate(stripped.len() - "for<".len());
        } else if stripped.ends_with('<') && tokens.skip_prefix(">") {
            stripped.pop();
        } else {
            tokens.skip_prefix(",");
            tokens.skip_prefix(" ");
        }
    }
    stripped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn type_path_parse_splits_at_the_last_arguments() {
        for (name, expected) in [
            ("Door", ["", "Door", ""]),
            ("a::B<c::D<u8>>", ["a::", "B", "<c::D<u8>>"]),
            ("a::B<fn() -> c::D>", ["a::", "B", "<fn() -> c::D>"]),
            ("a::Tag<'>', '<'>", ["a::", "Tag", "<'>', '<'>"]),
            ("a::B<u8>::f::C", ["a::B<u8>::f::", "C", ""]),
            (
                "<a::B as a::T<u8>>::f::C<i8>",
                ["<a::B as a::T<u8>>::f::", "C", "<i8>"],
            ),
            ("unbalanced>", ["", "unbalanced>", ""]),
        ] {
            let path = TypePath::parse(name);
            assert_eq!([path.modules, path.base, path.arguments], expected);
        }
    }

    #[test]
    fn strip_lifetimes_keeps_everything_else() {
        for (name, expected) in [
            ("a::Cow<'_, str>", "a::Cow<str>"),
            ("Pair<'_, '_, Ref<'_>, u8>", "Pair<Ref, u8>"),
            ("(&'static mut u8, &str)", "(&mut u8, &str)"),
            ("Box<dyn Send + '_>", "Box<dyn Send>"),
            ("for<'a, 'b> fn(&'a u8, &'b u8)", "fn(&u8, &u8)"),
            (
                r"Tag<'a', ',', '\'', '\\', Ref<'_>>",
                r"Tag<'a', ',', '\'', '\\', Ref>",
            ),
            ("unbalanced'", "unbalanced'"),
        ] {
            assert_eq!(strip_lifetimes(name), expected);
        }
    }

    #[test]
    fn normalize_type_name_is_equal_across_compilers() {
        assert_eq!(
            normalize_type_name("(core::sync::atomic::Atomic<u32>, alloc::borrow::Cow<'_, str>)"),
            "(AtomicU32,Cow<str>)"
        );
    }
}
