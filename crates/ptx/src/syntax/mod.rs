//! Parsing PTX. Nothing here recurses, so no text can overflow the stack.

mod body;
mod lexer;
mod operand;
mod variable;

pub use body::{Instruction, Position, Statement};
pub use operand::Operand;
pub use variable::Variable;

use crate::Result;
use lexer::{Lexer, Token};
use std::collections::HashMap;

/// One PTX file. A library's has many kernels that never run, so a body is parsed only when needed.
#[derive(Debug, Default)]
pub struct Unit {
    text: String,
    /// The paths of its source files, by number.
    pub files: HashMap<u32, String>,
    pub variables: Vec<Variable>,
    /// Those that it defines.
    pub functions: Vec<Function>,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub results: Vec<Variable>,
    pub parameters: Vec<Variable>,
    /// From `__launch_bounds__`.
    pub most_threads: Option<u32>,
    /// Where it starts in the text.
    body: usize,
}

impl Unit {
    pub fn parse(text: &str) -> Result<Self> {
        let mut unit = Self { text: text.into(), ..Self::default() };
        let (lexer, mut is_extern) = (&mut Lexer::new(text, 0), false);
        loop {
            let start = lexer.position();
            match lexer.peek() {
                Token::End => return Ok(unit),
                Token::Word(linkage @ (".extern" | ".visible" | ".weak" | ".common")) => {
                    is_extern = linkage == ".extern";
                    lexer.take();
                    continue;
                }
                Token::Word(".version" | ".target" | ".address_size") => lexer.skip_line(start),
                Token::Word(".file") => {
                    lexer.take();
                    if let (number, Token::Text(path)) = (lexer.count()?, lexer.peek()) {
                        unit.files.insert(number, path.into());
                    }
                    lexer.skip_line(start);
                }
                Token::Word(".section") => {
                    while !matches!(lexer.take(), Token::Mark(b'{') | Token::End) {}
                    lexer.skip_braces()?;
                }
                Token::Word(".pragma" | ".alias") | Token::Mark(b';') => lexer.skip_statement(),
                Token::Word(".entry" | ".func") => unit.functions.extend(function(lexer)?),
                _ => unit.variables.push(Variable::parse(lexer, is_extern)?),
            }
            is_extern = false;
        }
    }

    pub fn body(&self, function: &Function) -> Result<Vec<Statement>> {
        body::parse(&self.text, function.body)
    }
}

/// None for a mere declaration.
fn function(lexer: &mut Lexer) -> Result<Option<Function>> {
    let variables = |lexer: &mut Lexer| match lexer.eat(b'(') {
        true => lexer.list(b')', |lexer| Variable::parse(lexer, false)),
        false => Ok(Vec::new()),
    };
    let is_kernel = lexer.word()? == ".entry";
    let (results, name, parameters) = (variables(lexer)?, lexer.word()?.into(), variables(lexer)?);
    let mut most_threads = None;
    loop {
        match lexer.take() {
            Token::Mark(b'{') => break,
            Token::Mark(b';') | Token::End => return Ok(None),
            Token::Word(".pragma") => lexer.skip_statement(),
            Token::Word(".maxntid" | ".reqntid") => {
                let mut threads = lexer.count()?;
                while lexer.eat(b',') {
                    threads = threads.saturating_mul(lexer.count()?);
                }
                most_threads = Some(threads);
            }
            _ => {}
        }
    }
    let body = lexer.position();
    lexer.skip_braces()?;
    Ok(Some(Function { name, is_kernel, results, parameters, most_threads, body }))
}
