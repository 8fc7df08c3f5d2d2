//! Logic, shifts and bit fields.

use super::function::Builder;
use super::opcode::Opcode;
use crate::code::{Compute, lanewise};
use crate::syntax::Operand;
use crate::types::{Type, low_bits};

impl Builder<'_, '_> {
    pub fn bits(&mut self, opcode: &mut Opcode, operands: &[Operand]) -> Option<()> {
        let of = opcode.main_type()?;
        let (width, mask) = (u64::from(of.bits), of.mask());
        let (count, compute) = match opcode.name {
            "and" => (2, lanewise(|[a, b, ..]| a & b)),
            "or" => (2, lanewise(|[a, b, ..]| a | b)),
            "xor" => (2, lanewise(|[a, b, ..]| a ^ b)),
            "not" => (1, lanewise(|[a, ..]| !a)),
            "cnot" => (1, lanewise(move |[a, ..]| (a & mask == 0).into())),
            "lop3" => (4, truth_table(operands.get(4)?.literal(of)?)),
            // A shift by the whole width or more leaves no bit, where a CPU would shift by less.
            "shl" => (2, lanewise(|[a, by, ..]| a.unbounded_shl(by as u32))),
            "shr" if of.is_signed => (
                2,
                lanewise(move |[a, by, ..]| (of.extend(a) as i64).unbounded_shr(by as u32) as u64),
            ),
            "shr" => (2, lanewise(move |[a, by, ..]| (a & mask).unbounded_shr(by as u32))),
            "shf" => {
                let (is_left, amount) = (opcode.one_of("l r")? == "l", amount(opcode)?);
                let compute = lanewise(move |[low, high, by, _]| {
                    (high << 32 | low & mask) >> if is_left { 32 - amount(by) } else { amount(by) }
                });
                (3, compute)
            }
            "popc" => (1, lanewise(move |[a, ..]| (a & mask).count_ones().into())),
            "clz" => {
                (1, lanewise(move |[a, ..]| u64::from((a & mask).leading_zeros()) + width - 64))
            }
            "brev" => (1, lanewise(move |[a, ..]| a.reverse_bits() >> (64 - width))),
            "bfind" => (1, find_top_bit(of, opcode.has("shiftamt"))),
            "fns" => (
                3,
                lanewise(|[bits, base, offset, _]| find_nth_bit(bits, base as u32, offset as i32)),
            ),
            "bfe" => {
                let amount = field_amount(of);
                (3, lanewise(move |[a, start, len, _]| extract(of, a, amount(start), amount(len))))
            }
            "bfi" => {
                let amount = field_amount(of);
                let compute = lanewise(move |[field, into, start, len]| {
                    let start = amount(start) as u32;
                    let place = low_bits(amount(len)).unbounded_shl(start);
                    field.unbounded_shl(start) & place | into & !place
                });
                (4, compute)
            }
            "bmsk" => {
                let amount = amount(opcode)?;
                (2, lanewise(move |[start, len, ..]| low_bits(amount(len)) << amount(start)))
            }
            "szext" => {
                let amount = amount(opcode)?;
                (2, lanewise(move |[a, len, ..]| extract(of, a, 0, amount(len))))
            }
            "prmt" => (3, permute(opcode.one_of("f4e b4e rc8 ecl ecr rc16"))),
            _ => return None,
        };
        self.apply(operands, of, count, compute)
    }
}

/// How an amount of bits is brought within 0 to 32.
fn amount(opcode: &mut Opcode) -> Option<fn(u64) -> u64> {
    Some(match opcode.one_of("clamp wrap")? {
        "clamp" => |amount| (amount as u32).min(32).into(),
        _ => |amount| amount % 32,
    })
}

/// How a field's start or length is brought within 0 to 255. The manual allows no more, and a GPU treats more
/// differently by width.
fn field_amount(of: Type) -> fn(u64) -> u64 {
    if of.bits == 64 { |amount| (amount as u32).min(0xff).into() } else { |amount| amount & 0xff }
}

/// Bit `4a + 2b + c` of `table` is the result for those three bits.
fn truth_table(table: u64) -> Compute {
    let rows: [u64; 8] = std::array::from_fn(|row| (table >> row & 1).wrapping_neg());
    lanewise(move |[a, b, c, _]| {
        let choose = |by: u64, no: u64, yes: u64| by & yes | !by & no;
        let half = |at: usize| {
            choose(b, choose(c, rows[at], rows[at + 1]), choose(c, rows[at + 2], rows[at + 3]))
        };
        choose(a, half(0), half(4))
    })
}

/// The highest bit that differs from the sign, or how far it is below the top.
fn find_top_bit(of: Type, counts_from_top: bool) -> Compute {
    lanewise(move |[a, ..]| {
        let bits = if of.integer(a) < 0 { !a } else { a } & of.mask();
        let place = |bit| if counts_from_top { of.bits - 1 - bit } else { bit };
        bits.checked_ilog2().map_or(u32::MAX, place).into()
    })
}

/// The `offset`th set bit from `base` on, upwards or downwards.
fn find_nth_bit(bits: u64, base: u32, offset: i32) -> u64 {
    let places =
        std::iter::successors(Some(base), |place| place.checked_add_signed(offset.signum()));
    let mut set =
        places.take(32).take_while(|&place| place < 32).filter(|place| bits >> place & 1 == 1);
    set.nth(offset.unsigned_abs().saturating_sub(1) as usize).unwrap_or(u32::MAX).into()
}

fn extract(of: Type, from: u64, start: u64, len: u64) -> u64 {
    let shifted = of.integer(from).unbounded_shr(start as u32) as u64;
    if len == 0 { 0 } else { Type { bits: len.min(64) as u32, ..of }.extend(shifted) }
}

/// Picks four of the eight bytes of two words.
fn permute(mode: Option<&str>) -> Compute {
    // Each mode has four fixed selectors.
    let selectors: Option<[u64; 4]> = mode.map(|mode| match mode {
        "f4e" => [0x3210, 0x4321, 0x5432, 0x6543],
        "b4e" => [0x5670, 0x6701, 0x7012, 0x0123],
        "rc8" => [0x0000, 0x1111, 0x2222, 0x3333],
        "ecl" => [0x3210, 0x3211, 0x3222, 0x3333],
        "ecr" => [0x0000, 0x1110, 0x2210, 0x3210],
        _ => [0x1010, 0x3232, 0x1010, 0x3232],
    });
    lanewise(move |[low, high, choice, _]| {
        let bytes = (high << 32 | low & low_bits(32)).to_le_bytes();
        let selector = selectors.map_or(choice, |fixed| fixed[choice as usize % 4]);
        let picked = [0, 4, 8, 12].map(|shift| {
            let byte = bytes[(selector >> shift) as usize % 8];
            // The top bit of a selector asks for the byte's sign in all its bits.
            if selector >> shift & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
        });
        u32::from_le_bytes(picked).into()
    })
}
