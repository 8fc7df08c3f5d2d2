//! Declarations of variables and parameters.

use super::Operand;
use super::lexer::{Lexer, Token};
use crate::Result;
use crate::types::{Space, Type};

/// No variable is larger, so that sums of sizes cannot overflow.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Debug, Clone)]
pub struct Variable {
    pub name: String,
    pub space: Space,
    pub element: Type,
    pub align: u32,
    /// 0 for an array whose size is given elsewhere, such as dynamic shared memory.
    pub bytes: u32,
    pub is_extern: bool,
    pub is_managed: bool,
    pub initial: Vec<Initial>,
}

/// One element of an initialiser.
#[derive(Debug, Clone)]
pub struct Initial {
    pub value: Operand,
    /// The bits of the value that are meant. An array of bytes holds an address as `0xFF00(name)` and so on.
    pub mask: u64,
}

impl Variable {
    /// Reads from the first directive to the end of any initialiser.
    pub fn parse(lexer: &mut Lexer, is_extern: bool) -> Result<Self> {
        let (mut space, mut element, mut align, mut len) = (None, None, 1, 1u64);
        let (mut is_managed, mut is_pointer) = (false, false);
        let name = loop {
            let word = lexer.word()?;
            let Some(directives) = word.strip_prefix('.') else { break word.to_owned() };
            for directive in directives.split('.') {
                match directive {
                    // After `.ptr`, the space and the alignment are those of what is pointed to.
                    "ptr" => is_pointer = true,
                    "align" if is_pointer => drop(lexer.count()?),
                    "align" => align = lexer.count()?,
                    "v2" => len = 2,
                    "v4" => len = 4,
                    "attribute" => {
                        lexer.expect(b'(')?;
                        is_managed = lexer.list(b')', Lexer::word)?.contains(&".managed");
                    }
                    _ => {
                        space = space.or(Space::named(directive));
                        element = element.or(Type::named(directive));
                    }
                }
            }
        };
        let (Some(space), Some(element)) = (space, element) else {
            return Err(lexer.wanted("a variable with a space and a type"));
        };
        while lexer.eat(b'[') {
            len = len.saturating_mul(lexer.list(b']', Lexer::count)?.pop().unwrap_or(0).into());
        }
        let initial = if lexer.eat(b'=') { initialiser(lexer)? } else { Vec::new() };
        let bytes = len.max(initial.len() as u64).saturating_mul(element.bytes().into());
        if bytes > MOST_BYTES || !align.is_power_of_two() || align > 1 << 16 {
            return Err(lexer.wanted("a variable of at most 1 GiB, aligned to a power of two,"));
        }
        let (align, bytes) = (align.max(element.bytes()), bytes as u32);
        Ok(Self { name, space, element, align, bytes, is_extern, is_managed, initial })
    }
}

/// The elements in order, however they are nested.
fn initialiser(lexer: &mut Lexer) -> Result<Vec<Initial>> {
    let mut elements = Vec::new();
    loop {
        match lexer.peek() {
            Token::Mark(b';') => return Ok(elements),
            Token::Mark(b'{' | b'}' | b',') => drop(lexer.take()),
            _ => elements.push(element(lexer)?),
        }
    }
}

/// A number or an address, which may be wrapped in `generic()` and in a mask.
fn element(lexer: &mut Lexer) -> Result<Initial> {
    let (mut value, mut mask, mut depth) = (Operand::parse_simple(lexer)?, u64::MAX, 0usize);
    while lexer.eat(b'(') {
        if let Operand::Bits(bits @ 1..) = value {
            mask = bits;
        }
        (value, depth) = (Operand::parse_simple(lexer)?, depth + 1);
    }
    for _ in 0..depth {
        lexer.expect(b')')?;
        if let (Operand::Name(_, offset), true) = (&mut value, lexer.eat(b'+')) {
            *offset = lexer.count()?.into();
        }
    }
    Ok(Initial { value, mask })
}
