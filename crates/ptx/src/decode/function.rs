//! Building one function's basic blocks from its statements.

use super::names::{Meaning, Names};
use super::opcode::Opcode;
use super::{Decoder, reserve};
use crate::code::{Action, Call, Compute, Cost, Routine, SINK, Step, Value, ZERO, lanewise};
use crate::source::Lines;
use crate::syntax::{Function, Instruction, Operand, Statement};
use crate::types::{Space, Type};
use crate::{Line, Result, Stop};
use std::collections::HashMap;

/// Steps that run in a row. Only the last leads elsewhere, and its targets are the numbers of blocks.
pub type Block = Vec<Step>;

/// A method that decodes an instruction gives none if it does not know that form.
pub(super) struct Builder<'a, 'b> {
    pub decoder: &'a mut Decoder<'b>,
    pub unit: usize,
    pub function: &'b Function,
    pub names: Names,
    lines: Lines,
    blocks: Vec<Block>,
    /// The block that steps are added to.
    open: u32,
    /// Whether the instruction at hand has no counted step yet.
    is_uncounted: bool,
    /// Of that instruction.
    cost: Cost,
    /// An operand of that instruction which means nothing here.
    pub unknown_name: Option<String>,
    /// The loads that have no line yet, by the registers whose values come from them: each one's block and place.
    merged_loads: HashMap<u32, Vec<(usize, usize)>>,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(decoder: &'a mut Decoder<'b>, unit: usize, function: &'b Function) -> Self {
        let (names, lines) = Default::default();
        Self {
            decoder,
            unit,
            function,
            names,
            lines,
            blocks: vec![Vec::new()],
            open: 0,
            is_uncounted: false,
            cost: Cost::default(),
            unknown_name: None,
            merged_loads: HashMap::new(),
        }
    }

    /// The first block is the entry.
    pub fn build(mut self) -> Result<(Vec<Block>, Routine)> {
        let unit = &self.decoder.module.units[self.unit];
        let statements = unit.body(self.function)?;
        let (routine, scopes) = self.declare(&statements)?;
        for (statement, scope) in statements.iter().zip(scopes) {
            self.names.scope = scope;
            match statement {
                Statement::Source(own, call) => self.lines.enter(&unit.files, *own, *call),
                Statement::Label(name) => {
                    if let Some(&Meaning::Label(block)) = self.names.find(name) {
                        self.continue_in(block);
                    }
                }
                Statement::Instruction(instruction) => self.instruction(instruction),
                _ => {}
            }
        }
        for block in 0..self.blocks.len() {
            if !self.blocks[block].last().is_some_and(|last| last.action.ends_a_block()) {
                self.open = block as u32;
                self.emit(self.leaving(), &[], &[]);
            }
        }
        Ok((self.blocks, routine))
    }

    /// Gives every name its meaning, and lays out the frame. Also gives the scope of each statement.
    fn declare(&mut self, statements: &[Statement]) -> Result<(Routine, Vec<usize>)> {
        let (mut frame_bytes, mut parameter_bytes, mut slots) = (0, 0, Call::default());
        let own = [
            (&self.function.parameters, &mut slots.arguments),
            (&self.function.results, &mut slots.results),
        ];
        for (variables, slots) in own {
            for variable in variables {
                let (used, meaning): (_, fn(_) -> _) = match self.function.is_kernel {
                    true => (&mut parameter_bytes, |slot: crate::code::Slot| {
                        Meaning::Address(Space::PARAMETERS + slot.start as u64)
                    }),
                    false => (&mut frame_bytes, Meaning::InFrame),
                };
                let slot = reserve(used, variable);
                self.names.declare(&variable.name, meaning(slot.clone()));
                slots.push(slot);
            }
        }
        let mut scopes = Vec::new();
        for statement in statements {
            let declared = match statement {
                Statement::Register { name, is_numbered: false } => Some((name, Meaning::Register)),
                Statement::Register { name, .. } => Some((name, Meaning::NumberedRegisters)),
                Statement::Label(name) => Some((name, Meaning::Label(self.new_block()))),
                Statement::Targets(name, labels) => Some((name, Meaning::Targets(labels.clone()))),
                Statement::Variable(variable) if variable.space == Space::Shared => {
                    Some((&variable.name, Meaning::Address(self.decoder.share(variable))))
                }
                Statement::Variable(variable) => {
                    Some((&variable.name, Meaning::InFrame(reserve(&mut frame_bytes, variable))))
                }
                _ => None,
            };
            match (statement, declared) {
                (Statement::Open, _) => self.names.open_scope(),
                (Statement::Close, _) => self.names.close_scope(),
                (_, Some((name, meaning))) => self.names.declare(name, meaning),
                _ => {}
            }
            scopes.push(self.names.scope);
        }
        // These are CUDA's limits.
        if frame_bytes > 512 << 10 || parameter_bytes > 32 << 10 {
            let name = &self.function.name;
            return Err(Stop::Unsupported(format!(
                "{name} has too many local variables or parameters"
            )));
        }
        Ok((
            Routine { frame_bytes: frame_bytes.next_multiple_of(16), slots, ..Routine::default() },
            scopes,
        ))
    }

    fn instruction(&mut self, instruction: &Instruction) {
        (self.is_uncounted, self.unknown_name) = (true, None);
        self.cost = Opcode::new(&instruction.opcode).cost();
        if self.guarded(instruction).is_none() {
            let lack = self.unknown_name.take().unwrap_or_else(|| instruction.opcode.clone());
            self.emit(Action::Unknown(format!("`{lack}`")), &[], &[]);
        }
        self.is_uncounted = false;
    }

    /// Under a guard, any instruction but a branch gets a branch around it.
    fn guarded(&mut self, Instruction { guard, opcode, operands }: &Instruction) -> Option<()> {
        let Some(guard) = guard else { return self.unguarded(opcode, operands) };
        let (predicate, is_negated) = match guard {
            Operand::Not(name) => (Value::Register(self.names.register(name)?), true),
            other => (self.value(other, Type::U32)?, false),
        };
        let is_branch = opcode.split('.').next() == Some("bra");
        let inside = if is_branch { self.label(operands.first()?)? } else { self.new_block() };
        let after = self.new_block();
        self.is_uncounted = is_branch;
        self.branch(predicate, if is_negated { [after, inside] } else { [inside, after] });
        if !is_branch {
            (self.open, self.is_uncounted) = (inside, true);
            self.instruction(&Instruction {
                guard: None,
                opcode: opcode.clone(),
                operands: operands.clone(),
            });
        }
        self.continue_in(after);
        Some(())
    }

    fn unguarded(&mut self, opcode: &str, operands: &[Operand]) -> Option<()> {
        let (block, start) = (self.open, self.blocks[self.open as usize].len());
        let opcode = &mut Opcode::new(opcode);
        let is_float = opcode.types.first().is_some_and(|of| of.format.is_some());
        let decoded = match opcode.name {
            "mov" | "cvta" | "cvt" | "isspacep" => self.convert(opcode, operands),
            "setp" | "set" | "selp" | "slct" | "testp" => self.compare(opcode, operands),
            "ld" | "ldu" | "st" | "atom" | "red" => self.memory(opcode, operands),
            "cp" | "mbarrier" => self.asynchronous(opcode, operands),
            "shfl" | "vote" | "match" | "redux" | "elect" | "activemask" | "bar" | "barrier" => {
                self.collective(opcode, operands)
            }
            "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "brkpt" | "membar" | "fence"
            | "nanosleep" | "griddepcontrol" | "prefetch" | "prefetchu" | "applypriority"
            | "discard" | "alloca" | "stacksave" | "stackrestore" | "createpolicy" => {
                self.control(opcode, operands)
            }
            "and" | "or" | "xor" | "not" | "cnot" | "lop3" | "shl" | "shr" | "shf" | "popc"
            | "clz" | "bfind" | "fns" | "brev" | "bfe" | "bfi" | "bmsk" | "szext" | "prmt" => {
                self.bits(opcode, operands)
            }
            name if name.starts_with('v') || opcode.types.is_empty() => {
                self.packed(opcode, operands)
            }
            _ if is_float => self.float(opcode, operands),
            _ => self.arithmetic(opcode, operands),
        };
        if decoded.is_none() || !opcode.is_understood() {
            self.blocks[block as usize].truncate(start);
            self.open = block;
            return None;
        }
        Some(())
    }

    pub fn new_block(&mut self) -> u32 {
        self.blocks.push(Vec::new());
        self.blocks.len() as u32 - 1
    }

    /// Ends the open block with a jump to `block`, and opens that.
    pub fn continue_in(&mut self, block: u32) {
        self.emit(Action::Jump(block), &[], &[]);
        self.open = block;
    }

    pub fn branch(&mut self, predicate: Value, targets: [u32; 2]) {
        self.emit(Action::Branch(targets), &[], &[predicate]);
    }

    /// What `ret` does in this function.
    pub fn leaving(&self) -> Action {
        if self.function.is_kernel { Action::Exit } else { Action::Return }
    }

    pub fn emit(&mut self, action: Action, to: &[u32], from: &[Value]) {
        let ends_a_block = action.ends_a_block();
        self.place_merged_loads(&action, to, from);
        let block = &mut self.blocks[self.open as usize];
        // Nothing leads here, if a label is defined twice.
        if block.last().is_some_and(|last| last.action.ends_a_block()) {
            return;
        }
        block.push(Step {
            action,
            to: std::array::from_fn(|place| to.get(place).copied().unwrap_or(SINK)),
            from: std::array::from_fn(|place| from.get(place).copied().unwrap_or(ZERO)),
            line: self.lines.current.clone(),
            cost: if self.is_uncounted { self.cost } else { Cost::default() },
            is_counted: std::mem::take(&mut self.is_uncounted),
        });
        if ends_a_block {
            self.open = self.new_block();
        }
    }

    /// A load that the compiler has hoisted out of several lines has none. It gets the first that uses its value.
    fn place_merged_loads(&mut self, action: &Action, to: &[u32], from: &[Value]) {
        let mut loads = Vec::new();
        for value in from {
            if let Value::Register(register) = value {
                loads.extend(self.merged_loads.remove(register).unwrap_or_default());
            }
        }
        if !self.lines.is_merged {
            for (block, place) in loads {
                if let Some(load) = self.blocks[block].get_mut(place) {
                    load.line = Line {
                        is_in_library: load.line.is_in_library,
                        ..self.lines.current.clone()
                    };
                }
            }
        } else if let Some(&register) = to.first() {
            let open = self.open as usize;
            loads
                .extend(matches!(action, Action::Load(_)).then(|| (open, self.blocks[open].len())));
            self.merged_loads.insert(register, loads);
        }
    }

    /// Emits `action` with a new register for its result.
    pub fn result_of(&mut self, action: Action, from: &[Value]) -> Value {
        let register = self.names.temporary();
        self.emit(action, &[register], from);
        Value::Register(register)
    }

    pub fn computed(&mut self, from: &[Value], compute: Compute) -> Value {
        self.result_of(Action::Compute(compute), from)
    }

    pub fn assign(&mut self, to: u32, from: Value) {
        self.emit(Action::Compute(lanewise(|[a, ..]| a)), &[to], &[from]);
    }

    /// Emits the usual form of instruction: one result, and then `count` operands of the type `of`.
    pub fn apply(
        &mut self,
        operands: &[Operand],
        of: Type,
        count: usize,
        compute: Compute,
    ) -> Option<()> {
        let (to, from) = operands.split_first().filter(|(_, from)| from.len() == count)?;
        let (to, from) = (self.target(to)?, self.values(from, of)?);
        self.emit(Action::Compute(compute), &[to], &from);
        Some(())
    }
}
