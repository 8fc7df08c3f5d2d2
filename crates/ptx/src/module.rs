//! PTX files, linked: their functions and variables by name.

use crate::syntax::{Function, Operand, Unit, Variable};
use crate::types::Space;
use crate::{BlockNeeds, Result};
use std::collections::HashMap;

/// Parsed PTX, which any number of machines can load.
#[derive(Debug)]
pub struct Module {
    pub(crate) units: Vec<Unit>,
    /// The unit of each function, and its place there. A function's number is its place here.
    functions: Vec<[usize; 2]>,
    /// The same for variables.
    variables: Vec<[usize; 2]>,
    /// Each definition of a name, with its unit. A `static` one may have several.
    names: HashMap<String, Vec<(usize, Symbol)>>,
    /// What ptxas gave each function, where that is known.
    pub(crate) needs: HashMap<String, BlockNeeds>,
}

/// A function or a variable, by its number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Symbol {
    Function(usize),
    Variable(usize),
}

impl Module {
    /// Parses and links the PTX of one program.
    pub fn parse<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let units = texts.into_iter().map(Unit::parse).collect::<Result<Vec<_>>>()?;
        let (mut functions, mut variables) = (Vec::new(), Vec::new());
        let mut names: HashMap<String, Vec<_>> = HashMap::new();
        for (number, unit) in units.iter().enumerate() {
            let mut define = |name: &str, symbol| {
                names.entry(name.into()).or_default().push((number, symbol));
            };
            for (place, function) in unit.functions.iter().enumerate() {
                define(&function.name, Symbol::Function(functions.len()));
                functions.push([number, place]);
            }
            for (place, variable) in unit.variables.iter().enumerate() {
                if !variable.is_extern || variable.space == Space::Shared {
                    define(&variable.name, Symbol::Variable(variables.len()));
                    variables.push([number, place]);
                }
            }
        }
        Ok(Self { units, functions, variables, names, needs: HashMap::new() })
    }

    /// Takes the kernels' registers and local memory from machine code that was made of the same PTX.
    pub fn add_machine_code(&mut self, cubin: &[u8]) {
        crate::cubin::read(cubin, &mut self.needs);
    }

    /// What `name` means in `unit`.
    pub(crate) fn find(&self, name: &str, unit: usize) -> Option<Symbol> {
        let definitions = self.names.get(name)?;
        definitions
            .iter()
            .find(|(home, _)| *home == unit)
            .or(definitions.first())
            .map(|found| found.1)
    }

    /// Every function, with its unit.
    pub(crate) fn functions(&self) -> impl Iterator<Item = (usize, &Function)> {
        (0..self.functions.len()).filter_map(|number| self.function(number))
    }

    pub(crate) fn function(&self, number: usize) -> Option<(usize, &Function)> {
        self.functions.get(number).map(|&[unit, place]| (unit, &self.units[unit].functions[place]))
    }

    /// Every variable, with its unit.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (usize, &Variable)> {
        (0..self.variables.len()).map(|number| self.variable(number))
    }

    pub(crate) fn variable(&self, number: usize) -> (usize, &Variable) {
        let [unit, place] = self.variables[number];
        (unit, &self.units[unit].variables[place])
    }

    /// The bytes that a variable of `unit` starts with, given the address of every variable.
    pub(crate) fn initial_bytes(
        &self,
        unit: usize,
        variable: &Variable,
        addresses: &[u64],
    ) -> Vec<u8> {
        let element = variable.element;
        let value = |operand: &Operand| match operand {
            Operand::Name(name, offset) => offset.wrapping_add(match self.find(name, unit) {
                Some(Symbol::Function(number)) => Space::FUNCTIONS + number as u64,
                Some(Symbol::Variable(number)) => addresses[number],
                None => 0,
            }),
            other => other.literal(element).unwrap_or(0),
        };
        let bytes = variable.initial.iter().flat_map(|initial| {
            let bits = (value(&initial.value) & initial.mask) >> initial.mask.trailing_zeros();
            u128::from(bits).to_le_bytes().into_iter().take(element.bytes() as usize)
        });
        bytes.collect()
    }
}
