//! Turning a kernel's PTX into [`Code`], once.
//!
//! Each instruction becomes one step or a few. Then each function's steps are put in an order in which
//! diverged lanes meet again, and its thousands of virtual registers are packed into a few rows.

mod arithmetic;
mod asynchronous;
mod bits;
mod compare;
mod control;
mod convert;
mod float;
mod flow;
mod function;
mod memory;
mod names;
mod opcode;
mod operands;
mod packed;
mod registers;
mod warp;

use crate::code::{Action, Code, LANES, Routine, Value};
use crate::module::Module;
use crate::source::plain_name;
use crate::syntax::Variable;
use crate::types::Space;
use crate::{Result, Stop};
use function::Builder;
use std::collections::HashMap;

/// CUDA's limit on a block.
const MOST_THREADS: u32 = 1024;

/// What the functions of one kernel share while they are decoded.
struct Decoder<'a> {
    module: &'a Module,
    /// Of the module's variables.
    addresses: &'a [u64],
    code: Code,
    constants: HashMap<u64, u32>,
    /// The addresses given to the module's shared variables.
    shared: HashMap<usize, u64>,
    /// Functions that may be called.
    wanted: Vec<usize>,
}

/// Decodes the function numbered `kernel`. `addresses` are those of the module's variables.
pub fn decode(module: &Module, addresses: &[u64], kernel: usize) -> Result<Code> {
    let (code, constants, shared, wanted) = Default::default();
    let mut decoder = Decoder { module, addresses, code, constants, shared, wanted };
    decoder.constant(0);
    decoder.code.entry = decoder.routine(kernel)?;
    while let Some(number) = decoder.wanted.pop() {
        let address = Space::FUNCTIONS + number as u64;
        if !decoder.code.functions.contains_key(&address) {
            let routine = decoder.routine(number)?;
            decoder.code.functions.insert(address, routine);
        }
    }
    let function = module.function(kernel).map(|(_, function)| function);
    let name = function.map_or("", |function| plain_name(&function.name)).into();
    let bound = function.and_then(|function| function.most_threads);
    let most_threads = bound.unwrap_or(MOST_THREADS).min(MOST_THREADS);
    let needs = function.and_then(|function| module.needs.get(&function.name).copied());
    Ok(Code { name, most_threads, needs: needs.unwrap_or_default(), ..decoder.code })
}

impl Decoder<'_> {
    fn routine(&mut self, number: usize) -> Result<Routine> {
        let (unit, function) =
            self.module.function(number).ok_or(Stop::Unsupported("a missing function".into()))?;
        let (blocks, routine) = Builder::new(self, unit, function).build()?;
        let mut steps = flow::lay_out(blocks)?;
        let registers = registers::allocate(&mut steps);
        let start = self.code.steps.len() as u32;
        for step in &mut steps {
            step.action.targets_mut().iter_mut().for_each(|target| *target += start);
        }
        self.code.steps.extend(steps);
        Ok(Routine { start, registers, ..routine })
    }

    fn constant(&mut self, bits: u64) -> Value {
        Value::Constant(*self.constants.entry(bits).or_insert_with(|| {
            self.code.constants.push([bits; LANES]);
            self.code.constants.len() as u32 - 1
        }))
    }

    /// Gives a variable its address in the block's shared memory.
    fn share(&mut self, variable: &Variable) -> u64 {
        Space::FIRST_SHARED + reserve(&mut self.code.static_shared_bytes, variable).start as u64
    }
}

/// Takes the next bytes for `variable`, of memory that has `used` bytes so far.
fn reserve(used: &mut usize, variable: &Variable) -> std::ops::Range<usize> {
    let start = used.next_multiple_of(variable.align as usize);
    *used = start + variable.bytes as usize;
    start..*used
}

impl Action {
    fn targets(&self) -> &[u32] {
        match self {
            Self::Branch(targets) => targets,
            Self::Jump(target) => std::slice::from_ref(target),
            _ => &[],
        }
    }

    fn targets_mut(&mut self) -> &mut [u32] {
        match self {
            Self::Branch(targets) => targets,
            Self::Jump(target) => std::slice::from_mut(target),
            _ => &mut [],
        }
    }

    fn ends_a_block(&self) -> bool {
        matches!(self, Self::Branch(_) | Self::Jump(_) | Self::Return | Self::Exit)
    }
}
