//! PTX text as tokens.

use crate::{Result, Stop};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Token<'a> {
    /// A name, a directive or an opcode with all its modifiers: `%tid.x`, `.reg`, `ld.global.u32`.
    Word(&'a str),
    Number(&'a str),
    /// Without its quotes.
    Text(&'a str),
    Mark(u8),
    End,
}

/// Reads tokens one ahead.
pub struct Lexer<'a> {
    text: &'a str,
    /// Where `next` starts, and where the text after it does.
    start: usize,
    rest: usize,
    next: Token<'a>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        let mut lexer = Self { text, start, rest: start, next: Token::End };
        lexer.take();
        lexer
    }

    pub fn peek(&self) -> Token<'a> {
        self.next
    }

    /// Where the next token starts.
    pub fn position(&self) -> usize {
        self.start
    }

    pub fn take(&mut self) -> Token<'a> {
        self.start = self.skip_blanks();
        let (token, len) = first_token(&self.text[self.start..]);
        self.rest = self.start + len;
        std::mem::replace(&mut self.next, token)
    }

    fn skip_blanks(&self) -> usize {
        let mut rest = &self.text[self.rest..];
        loop {
            rest = rest.trim_ascii_start();
            let end = match rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return self.text.len() - rest.len(),
            };
            rest = rest[2..].split_once(end).map_or("", |(_, after)| after);
        }
    }

    /// Takes the next token if it is this punctuation mark.
    pub fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.next == Token::Mark(mark);
        if is_next {
            self.take();
        }
        is_next
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.wanted(&format!("`{}`", mark as char))) }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let Token::Word(word) = self.next else { return Err(self.wanted("a name")) };
        self.take();
        Ok(word)
    }

    /// A count or a size, which is never large.
    pub fn count(&mut self) -> Result<u32> {
        let count = if let Token::Number(digits) = self.next { integer(digits) } else { None };
        let count = count.and_then(|count| count.try_into().ok());
        let count = count.ok_or_else(|| self.wanted("a number below 2^32"))?;
        self.take();
        Ok(count)
    }

    /// Items with commas between them, up to and including the mark `end`.
    pub fn list<T>(
        &mut self,
        end: u8,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            if !items.is_empty() {
                self.expect(b',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Skips to just after the `}` that matches a `{` which has been taken.
    pub fn skip_braces(&mut self) -> Result<()> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.take() {
                Token::Mark(b'{') => depth += 1,
                Token::Mark(b'}') => depth -= 1,
                Token::End => return Err(self.wanted("`}`")),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn skip_statement(&mut self) {
        while !matches!(self.take(), Token::Mark(b';') | Token::End) {}
    }

    /// Skips the tokens that are on the same line as the one at `position`.
    pub fn skip_line(&mut self, position: usize) {
        let end = self.text[position..].find('\n').map_or(self.text.len(), |len| position + len);
        while self.start < end {
            self.take();
        }
    }

    pub fn wanted(&self, what: &str) -> Stop {
        let line = 1 + self.text[..self.start].matches('\n').count();
        let found: String = self.text[self.start..self.rest].chars().take(40).collect();
        Stop::Unsupported(format!("line {line} of the PTX has {found:?} where {what} should be"))
    }
}

/// The token that `text` starts with, and its length.
fn first_token(text: &str) -> (Token<'_>, usize) {
    let bytes = text.as_bytes();
    let in_word = |at: usize| match bytes[at] {
        // One colon ends a label. Two are part of a modifier, as in `.shared::cta`.
        b':' => bytes.get(at + 1) == Some(&b':') || (at > 0 && bytes[at - 1] == b':'),
        b'%' => at == 0,
        b'+' | b'-' => at > 0 && is_before_exponent(&text[..at]),
        byte => byte.is_ascii_alphanumeric() || b"_$.".contains(&byte),
    };
    let len = (0..bytes.len()).take_while(|&at| in_word(at)).count();
    match text.chars().next() {
        None => (Token::End, 0),
        Some('"') => {
            let inside = text[1..].split('"').next().unwrap_or_default();
            (Token::Text(inside), text.len().min(inside.len() + 2))
        }
        Some('0'..='9') => (Token::Number(&text[..len]), len),
        Some(_) if len > 0 => (Token::Word(&text[..len]), len),
        Some(other) => (Token::Mark(bytes[0]), other.len_utf8()),
    }
}

/// Whether this is the start of a decimal number, such as the `1.5e` of `1.5e-3`.
fn is_before_exponent(start: &str) -> bool {
    start.strip_suffix(['e', 'E']).is_some_and(|digits| digits.parse::<f64>().is_ok())
}

pub fn integer(digits: &str) -> Option<u64> {
    let digits = digits.strip_suffix('U').unwrap_or(digits);
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    u64::from_str_radix(digits, radix).ok()
}
