//! Random mutation of a token stream.

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// Whitespace-separated token fragments that the samples do not contain.
const EXTRA_FRAGMENTS: &str = r##"_ __ self Self super crate dyn impl async unsafe const extern enum union mut
    ref move where as in r#fn r#loop é_ß 漢 new class set_id id_mut __ 'static '_ 'r#fn 0 -1 1.5 1e999 0xff 7u8
    65535 4294967296 18446744073709551615 999999999999999999999999999999999999999999 'c' b'c' b"b" c"c" ""
    "_" "é" "::" "a::" "1" "(" "r#" "a,b;c" "\0" "x"y ! ? $ @ # ~ * & .. ..= ... :: -> => <> <T> <'a> ::<T>
    <T>::U () [] {} (,) &self &&T *const !() m!() #[cfg] #[cfg()] #![inner] #[doc] #[doc(hidden)] #[slot]
    #[slot=1] #[fixed_index] #[fixed_index(..)] #[derive] #[derive()] #[serde] #[generic] #[method] #[methods]"##;

const DELIMITERS: [Delimiter; 4] = [
    Delimiter::Parenthesis,
    Delimiter::Brace,
    Delimiter::Bracket,
    // How `macro_rules` passes on a fragment.
    Delimiter::None,
];

pub struct Mutator {
    pub random: Rng,
    extra_fragments: Vec<Vec<TokenTree>>,
    /// The contents of each group in the samples.
    sequences: Vec<Vec<TokenTree>>,
}

fn count_positions(tokens: &[TokenTree]) -> usize {
    let inner = |token: &TokenTree| match token {
        TokenTree::Group(group) => count_positions(&Vec::from_iter(group.stream())),
        _ => 0,
    };
    1 + tokens.len() + tokens.iter().map(inner).sum::<usize>()
}

fn collect_sequences(stream: TokenStream, sequences: &mut Vec<Vec<TokenTree>>) {
    let tokens = Vec::from_iter(stream);
    for token in &tokens {
        if let TokenTree::Group(group) = token {
            collect_sequences(group.stream(), sequences);
        }
    }
    sequences.extend((!tokens.is_empty()).then_some(tokens));
}

impl Mutator {
    pub fn new(samples: TokenStream) -> Self {
        let lex = |fragment: &str| Vec::from_iter(fragment.parse::<TokenStream>().expect(fragment));
        let mut sequences = Vec::new();
        collect_sequences(samples, &mut sequences);
        Self {
            random: Rng::with_seed(0),
            extra_fragments: EXTRA_FRAGMENTS.split_whitespace().map(lex).collect(),
            sequences,
        }
    }

    /// Makes one change, equally likely at any position of any depth.
    pub fn mutate(&mut self, stream: TokenStream) -> TokenStream {
        let mut tokens = Vec::from_iter(stream);
        let mut position = self.random.usize(..count_positions(&tokens));
        for token in &mut tokens {
            let TokenTree::Group(group) = token else {
                continue;
            };
            let position_count = count_positions(&Vec::from_iter(group.stream()));
            if position < position_count {
                *group = Group::new(group.delimiter(), self.mutate(group.stream()));
                return tokens.into_iter().collect();
            }
            position -= position_count;
        }
        self.apply_mutation(&mut tokens, position);
        tokens.into_iter().collect()
    }

    fn apply_mutation(&mut self, tokens: &mut Vec<TokenTree>, start: usize) {
        let end = tokens.len().min(start + self.choose_length());
        let (old, delimiter) = (
            tokens[start..end].to_vec(),
            self.random.choice(DELIMITERS).unwrap(),
        );
        let new = match self.random.u8(..9) {
            0 => Vec::new(),
            1 => return tokens.truncate(start),
            2 => [&old[..], &old[..]].concat(),
            3 => old.into_iter().rev().collect(),
            4 => vec![Group::new(delimiter, old.into_iter().collect()).into()],
            5 => [self.choose_fragment(), old].concat(),
            6 => match &old[..] {
                [TokenTree::Group(group)] => vec![Group::new(delimiter, group.stream()).into()],
                _ => vec![Group::new(Delimiter::None, old.into_iter().collect()).into()],
            },
            _ => self.choose_fragment(),
        };
        tokens.splice(start..end, new);
    }

    /// Mostly one token, since what still parses exercises the most macro code.
    fn choose_length(&mut self) -> usize {
        if self.random.u8(..3) == 0 {
            self.random.usize(2..9)
        } else {
            1
        }
    }

    fn choose_fragment(&mut self) -> Vec<TokenTree> {
        if self.random.bool() {
            return self.random.choice(&self.extra_fragments).unwrap().clone();
        }
        let length = self.choose_length();
        let sequence = self.random.choice(&self.sequences).unwrap();
        sequence[self.random.usize(..sequence.len())..]
            .iter()
            .take(length)
            .cloned()
            .collect()
    }
}
