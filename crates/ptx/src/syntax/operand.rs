//! The operands of an instruction, as they are written.

use super::lexer::{Lexer, Token, integer};
use crate::Result;
use crate::real::{Exact, Format, Rounding};
use crate::types::Type;

#[derive(Debug, Clone, PartialEq)]
pub enum Operand {
    /// A register, a variable, a function or a label, plus a constant.
    Name(String, u64),
    /// `!p`
    Not(String),
    /// An integer, or the bits of a float in the form `0f3F800000`.
    Bits(u64),
    /// A decimal float, or one in the form `0d3FF0000000000000`.
    Real(f64),
    /// What stands between brackets, braces or parentheses, or on each side of a `|`. The instruction
    /// says whether it is an address, a vector, a list of arguments or a pair of results.
    Group(Vec<Operand>),
}

impl Operand {
    pub fn parse(lexer: &mut Lexer) -> Result<Self> {
        for (open, close) in [(b'[', b']'), (b'{', b'}'), (b'(', b')')] {
            if lexer.eat(open) {
                return lexer.list(close, Self::parse_simple).map(Self::Group);
            }
        }
        let first = Self::parse_simple(lexer)?;
        Ok(if lexer.eat(b'|') {
            Self::Group(vec![first, Self::parse_simple(lexer)?])
        } else {
            first
        })
    }

    /// Anything but a group.
    pub fn parse_simple(lexer: &mut Lexer) -> Result<Self> {
        if lexer.eat(b'!') {
            return Ok(Self::Not(lexer.word()?.into()));
        }
        let mut operand = match lexer.peek() {
            Token::Word(_) => Self::Name(lexer.word()?.into(), 0),
            _ => number(lexer)?,
        };
        while let (Self::Name(_, sum) | Self::Bits(sum), Token::Mark(b'+' | b'-')) =
            (&mut operand, lexer.peek())
        {
            lexer.eat(b'+');
            let Self::Bits(term) = number(lexer)? else { return Err(lexer.wanted("an integer")) };
            *sum = sum.wrapping_add(term);
        }
        Ok(operand)
    }

    /// Its bits as this type, if it is a number.
    pub fn literal(&self, of: Type) -> Option<u64> {
        match *self {
            Self::Bits(bits) => Some(bits),
            Self::Real(real) => {
                Some(of.format.unwrap_or(Format::F64).round(Exact::of(real), Rounding::Nearest))
            }
            _ => None,
        }
    }

    /// The members of a group, or else the operand alone.
    pub fn members(&self) -> &[Self] {
        if let Self::Group(members) = self { members } else { std::slice::from_ref(self) }
    }
}

fn number(lexer: &mut Lexer) -> Result<Operand> {
    let is_negative = lexer.eat(b'-');
    let Token::Number(digits) = lexer.peek() else { return Err(lexer.wanted("an operand")) };
    let real = |real: f64| Operand::Real(if is_negative { -real } else { real });
    let hexadecimal = || u64::from_str_radix(&digits[2..], 16).ok();
    let operand = match (digits.as_bytes(), integer(digits)) {
        ([b'0', b'f' | b'F', ..], _) => {
            hexadecimal().map(|bits| Operand::Bits(bits ^ u64::from(is_negative) << 31))
        }
        ([b'0', b'd' | b'D', ..], _) => hexadecimal().map(f64::from_bits).map(real),
        (_, Some(bits)) => {
            Some(Operand::Bits(if is_negative { bits.wrapping_neg() } else { bits }))
        }
        (_, None) => digits.parse().ok().map(real),
    };
    let operand = operand.ok_or_else(|| lexer.wanted("a number"))?;
    lexer.take();
    Ok(operand)
}
