//! A recursive-descent JSON parser. It does not support escaped surrogate pairs.

/// Creates the values of a document, children first.
pub trait ValueFactory {
    type Value;

    fn create_null(&mut self) -> Self::Value;
    fn create_boolean(&mut self, value: bool) -> Self::Value;
    fn create_number(&mut self, value: f64) -> Self::Value;
    fn create_string(&mut self, text: String) -> Self::Value;
    fn create_array(&mut self, elements: Vec<Self::Value>) -> Self::Value;
    fn create_object(&mut self, members: Vec<(String, Self::Value)>) -> Self::Value;
}

/// Returns the root value of `text`, or `None` if it has a syntax error.
pub fn parse_text<F: ValueFactory>(text: &str, factory: &mut F) -> Option<F::Value> {
    let mut parser = Parser {
        text,
        offset: 0,
        factory,
    };
    let root = parser.parse_value()?;
    parser.peek_token().is_none().then_some(root)
}

struct Parser<'a, F> {
    text: &'a str,
    offset: usize,
    factory: &'a mut F,
}

impl<'a, F: ValueFactory> Parser<'a, F> {
    fn peek_byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    fn consume_while(&mut self, predicate: impl Fn(u8) -> bool) -> &'a str {
        let start_offset = self.offset;
        while self.peek_byte().is_some_and(&predicate) {
            self.offset += 1;
        }
        &self.text[start_offset..self.offset]
    }

    /// Skips whitespace, and returns the first byte of the next token.
    fn peek_token(&mut self) -> Option<u8> {
        while matches!(self.peek_byte()?, b' ' | b'\t' | b'\n' | b'\r') {
            self.offset += 1;
        }
        self.peek_byte()
    }

    fn consume_punctuation(&mut self, expected: u8) -> Option<()> {
        (self.peek_token()? == expected).then(|| self.offset += 1)
    }

    fn consume_keyword(&mut self, expected: &str) -> Option<()> {
        self.text[self.offset..]
            .starts_with(expected)
            .then(|| self.offset += expected.len())
    }

    fn parse_value(&mut self) -> Option<F::Value> {
        match self.peek_token()? {
            b'n' => self
                .consume_keyword("null")
                .map(|()| self.factory.create_null()),
            b't' => self
                .consume_keyword("true")
                .map(|()| self.factory.create_boolean(true)),
            b'f' => self
                .consume_keyword("false")
                .map(|()| self.factory.create_boolean(false)),
            b'"' => self
                .parse_string()
                .map(|text| self.factory.create_string(text)),
            b'[' => {
                let elements = self.parse_list(b']', Self::parse_value)?;
                Some(self.factory.create_array(elements))
            }
            b'{' => {
                let members = self.parse_list(b'}', Self::parse_member)?;
                Some(self.factory.create_object(members))
            }
            _ => {
                let digits = self.consume_while(|byte| {
                    matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')
                });
                Some(self.factory.create_number(digits.parse().ok()?))
            }
        }
    }

    /// Parses an opening bracket, comma-separated items and `terminator`.
    fn parse_list<T>(
        &mut self,
        terminator: u8,
        parse_item: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        self.offset += 1;
        let mut items = Vec::new();
        while self.consume_punctuation(terminator).is_none() {
            if !items.is_empty() {
                self.consume_punctuation(b',')?;
            }
            items.push(parse_item(self)?);
        }
        Some(items)
    }

    fn parse_member(&mut self) -> Option<(String, F::Value)> {
        let name = self.parse_string()?;
        self.consume_punctuation(b':')?;
        Some((name, self.parse_value()?))
    }

    fn parse_string(&mut self) -> Option<String> {
        let is_unescaped = |byte| !matches!(byte, b'"' | b'\\' | ..0x20);
        self.consume_punctuation(b'"')?;
        let mut text = self.consume_while(is_unescaped).to_owned();
        while self.consume_keyword("\\").is_some() {
            text.push(self.parse_escape()?);
            text.push_str(self.consume_while(is_unescaped));
        }
        self.consume_keyword("\"").map(|()| text)
    }

    fn parse_escape(&mut self) -> Option<char> {
        let code = self.peek_byte()?;
        self.offset += 1;
        match code {
            b'"' | b'\\' | b'/' => Some(code.into()),
            b'b' => Some('\u{8}'),
            b'f' => Some('\u{c}'),
            b'n' => Some('\n'),
            b'r' => Some('\r'),
            b't' => Some('\t'),
            b'u' => {
                let digits = self.text.get(self.offset..self.offset + 4)?;
                self.offset += 4;
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)
            }
            _ => None,
        }
    }
}
