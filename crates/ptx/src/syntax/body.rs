//! The statements of a function.

use super::lexer::{Lexer, Token};
use super::{Operand, Variable};
use crate::Result;

/// A file's number, a line and a column.
pub type Position = [u32; 3];

#[derive(Debug)]
pub enum Statement {
    /// `{`, which starts a scope for names.
    Open,
    Close,
    /// One register. With `is_numbered`, a family such as `%r0`, `%r1` and so on.
    Register {
        name: String,
        is_numbered: bool,
    },
    Variable(Variable),
    Label(String),
    /// The labels that a `brx.idx` chooses from.
    Targets(String, Vec<String>),
    /// The source of what follows, and the call that it was inlined at.
    Source(Position, Option<Position>),
    Instruction(Instruction),
}

#[derive(Debug)]
pub struct Instruction {
    /// `p` or `!p`, after an `@`.
    pub guard: Option<Operand>,
    /// With its modifiers.
    pub opcode: String,
    pub operands: Vec<Operand>,
}

/// Reads the body that starts, after its `{`, at `start`.
pub fn parse(text: &str, start: usize) -> Result<Vec<Statement>> {
    let (lexer, mut statements, mut depth) = (&mut Lexer::new(text, start), Vec::new(), 0usize);
    loop {
        let statement = match lexer.peek() {
            Token::Mark(b'}') if depth == 0 => return Ok(statements),
            Token::Mark(mark @ (b'{' | b'}')) => {
                lexer.take();
                depth = if mark == b'{' { depth + 1 } else { depth - 1 };
                if mark == b'{' { Statement::Open } else { Statement::Close }
            }
            Token::Mark(b';') => {
                lexer.take();
                continue;
            }
            Token::Word(".loc") => source(lexer)?,
            Token::Word(".pragma" | ".callprototype" | ".calltargets") => {
                lexer.skip_statement();
                continue;
            }
            Token::Word(word) if word.starts_with(".reg") => {
                statements.extend(registers(lexer)?);
                continue;
            }
            Token::Word(word) if word.starts_with('.') => {
                Statement::Variable(Variable::parse(lexer, false)?)
            }
            _ => label_or_instruction(lexer)?,
        };
        statements.push(statement);
    }
}

fn source(lexer: &mut Lexer) -> Result<Statement> {
    let position = |lexer: &mut Lexer| Result::Ok([lexer.count()?, lexer.count()?, lexer.count()?]);
    lexer.take();
    let (own, mut call) = (position(lexer)?, None);
    while lexer.eat(b',') {
        match lexer.word()? {
            "inlined_at" => call = Some(position(lexer)?),
            _ => drop(Operand::parse_simple(lexer)?),
        }
    }
    Ok(Statement::Source(own, call))
}

fn registers(lexer: &mut Lexer) -> Result<Vec<Statement>> {
    while matches!(lexer.peek(), Token::Word(word) if word.starts_with('.')) {
        lexer.take();
    }
    lexer.list(b';', |lexer| {
        let (name, is_numbered) = (lexer.word()?.into(), lexer.eat(b'<'));
        if is_numbered {
            lexer.list(b'>', Lexer::count)?;
        }
        Ok(Statement::Register { name, is_numbered })
    })
}

fn label_or_instruction(lexer: &mut Lexer) -> Result<Statement> {
    let guard = lexer.eat(b'@').then(|| Operand::parse_simple(lexer)).transpose()?;
    let word = lexer.word()?.to_owned();
    if !lexer.eat(b':') {
        let operands = lexer.list(b';', Operand::parse)?;
        return Ok(Statement::Instruction(Instruction { guard, opcode: word, operands }));
    }
    if lexer.peek() != Token::Word(".branchtargets") {
        return Ok(Statement::Label(word));
    }
    lexer.take();
    Ok(Statement::Targets(word, lexer.list(b';', |lexer| lexer.word().map(String::from))?))
}
