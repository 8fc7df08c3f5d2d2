//! From what the file says to the assignment's parts and tests.

use super::refusal::{Checked, refusal, require};
use super::{Assignment, Declaration, ISOLATING_TESTS, Memory, PRESET_TESTS, Part, Program, Test};
use gpusort_foreign::Entry;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&'static str")]
pub enum EntryName {
    Preset(Entry),
    Program,
}

impl From<EntryName> for &str {
    fn from(name: EntryName) -> Self {
        match name {
            EntryName::Preset(entry) => entry.name(),
            EntryName::Program => "program",
        }
    }
}

impl TryFrom<String> for EntryName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let all = || Entry::ALL.iter().map(|&entry| Self::Preset(entry)).chain([Self::Program]);
        all().find(|&name| <&str>::from(name) == text).ok_or_else(|| {
            let names: Vec<&str> = all().map(Into::into).collect();
            format!(
                "unknown entry {text:?}; choose from {}, or give a `signature`",
                names.join(", ")
            )
        })
    }
}

#[derive(Deserialize)]
struct Tests {
    test: Vec<Test>,
}

impl Assignment {
    pub(super) fn resolve(&mut self) -> Checked {
        // People write these two with capitals, and the namespaces have none.
        let is_library =
            |name: &&mut String| ["thrust", "cub"].iter().any(|it| name.eq_ignore_ascii_case(it));
        self.banned.iter_mut().filter(is_library).for_each(|name| name.make_ascii_lowercase());
        self.parts = Vec::from_iter(self.sort()?);
        let has_sort = !self.parts.is_empty();
        require(
            has_sort || !self.steps.is_empty(),
            "version",
            "it needs an `entry`, a `signature` or a [[step]]",
        )?;
        require(
            has_sort || (self.tests.is_empty() && self.speed.is_none()),
            "test",
            "tests and speed are of a sort, so it needs an `entry` or a `signature`",
        )?;
        for (index, step) in self.steps.iter().enumerate() {
            let resolved = step.resolve(self, self.parts.len());
            let (part, test) =
                resolved.map_err(|refusal| refusal.within(&format!("step.{index}")))?;
            self.parts.push(part);
            self.step_tests.push(test);
        }

        let has_usual_tests = has_sort && self.tests.is_empty();
        if has_usual_tests {
            let text = if self.version == 1 { PRESET_TESTS } else { ISOLATING_TESTS };
            self.tests = toml::from_str::<Tests>(text).expect("our tests are well formed").test;
        }
        if self.powers_of_two {
            for test in self.tests.iter_mut().chain(&mut self.step_tests) {
                test.sizes.0.retain(|size| size.is_power_of_two());
            }
            // Nothing would be left of this one but the shortest inputs.
            self.tests.retain(|test| !has_usual_tests || test.name != "any length");
        }
        Ok(())
    }

    fn sort(&self) -> Checked<Option<Part>> {
        let mut declared = Declaration {
            memory: self.arrays,
            key: self.key,
            value: self.value,
            roles: self.roles.clone(),
            arguments: self.arguments.clone(),
            descending: self.descending.clone(),
            is_stable: self.stable.unwrap_or(self.entry == Some(EntryName::Preset(Entry::Pairs))),
            ..Declaration::default()
        };
        let of_programs = [
            ("input", self.input.is_some()),
            ("output", self.output.is_some()),
            ("input_file", self.input_file.is_some()),
            ("output_file", self.output_file.is_some()),
            ("command", !self.command.is_empty()),
        ];
        for (key, is_given) in of_programs {
            require(
                !is_given || self.entry == Some(EntryName::Program),
                key,
                format!("{key} is for `entry = \"program\"`"),
            )?;
        }
        require(
            self.function.is_none() || matches!(self.entry, Some(EntryName::Preset(_))),
            "function",
            "function renames a preset's entry point",
        )?;
        match (self.entry, &self.signature) {
            (None, None) => Ok(None),
            (Some(_), Some(_)) => {
                Err(refusal("signature", "give either an `entry` or a `signature`"))
            }
            (None, Some(text)) => Part::function(text, declared).map(Some),
            (Some(EntryName::Program), None) => {
                Part::program(Program::of(self)?, &declared).map(Some)
            }
            (Some(EntryName::Preset(entry)), None) => {
                let function = self.function.as_deref().unwrap_or(entry.function());
                require(
                    super::validate::is_name(function),
                    "function",
                    format!("function {function:?} is not a C++ name"),
                )?;
                declared.memory.get_or_insert(if entry == Entry::U64Host {
                    Memory::Host
                } else {
                    Memory::Device
                });
                Part::function(&entry.signature(function), declared).map(Some)
            }
        }
    }
}
