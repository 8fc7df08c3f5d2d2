//! A step of a sort that has marks of its own, as the file gives it.

use super::arrays::Role;
use super::refusal::{Checked, refusal};
use super::{Assignment, Declaration, Memory, Part, Pattern, Sizes, Task, Test};
use gpusort_keys::{Distribution, KeyType};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use toml::{Table, Value};

const USUAL_SIZES: [usize; 8] = [2, 7, 32, 256, 257, 1000, 2048, 5000];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    name: String,
    check: Task,
    weight: f64,
    signature: String,
    arrays: Option<Memory>,
    key: Option<KeyType>,
    value: Option<KeyType>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    roles: BTreeMap<String, Role>,
    #[serde(default, skip_serializing_if = "Table::is_empty")]
    arguments: Table,
    shift: Option<Value>,
    bits: Option<Value>,
    tile: Option<Value>,
    run: Option<Value>,
    sizes: Option<Sizes>,
    distributions: Option<Vec<Pattern>>,
}

impl Step {
    /// Its part, which will have this `index` in the assignment, and its test.
    pub fn resolve(&self, assignment: &Assignment, index: usize) -> Checked<(Part, Test)> {
        let declared = Declaration {
            task: self.check,
            memory: self.arrays.or(assignment.arrays),
            key: self.key,
            value: self.value,
            roles: self.roles.clone(),
            arguments: self.arguments.clone(),
            settings: [&self.shift, &self.bits, &self.tile, &self.run].map(Clone::clone),
            ..Declaration::default()
        };
        let part = Part::function(&self.signature, declared)?;
        if part.function_name() == "main" {
            return Err(refusal("signature", "a step is a function of its own"));
        }
        let usual = || [Distribution::Bits, Distribution::Few].map(Pattern::Drawn).into();
        let test = Test {
            name: self.name.clone(),
            weight: self.weight,
            sizes: self.sizes.clone().unwrap_or(Sizes(USUAL_SIZES.into())),
            distributions: self.distributions.clone().unwrap_or_else(usual),
            hidden: false,
            seed: 0,
            key_bits: None,
            distinct: false,
            part: index,
        };
        Ok((part, test))
    }
}
