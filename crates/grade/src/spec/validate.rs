//! Refusing an assignment that would grade wrongly.

use super::Task;
use super::assignment::Assignment;
use super::file::Test;
use super::keys;
use super::refusal::{Checked, require};
use crate::{Error, Result};
use gpusort_core::{Family, Info};

/// No limit is longer, and sums of limits stay far from overflow.
const DAY_SECONDS: f64 = 86_400.0;
const MOST_WEIGHT: f64 = 1e6;

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Assignment {
    /// Refuses a reference for speed that is none of the `sorts`.
    pub(crate) fn check_reference(&self, sorts: &[Info]) -> Result<()> {
        let names: Vec<&str> = sorts
            .iter()
            .filter(|sort| sort.family != Family::Floor)
            .map(|sort| &*sort.name)
            .collect();
        match self.speed.as_ref().filter(|speed| !names.contains(&&*speed.reference)) {
            Some(speed) => Err(Error::Invalid(format!(
                "unknown reference sort {:?}; choose from {}",
                speed.reference,
                names.join(", ")
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn validate(&self) -> Checked {
        for name in &self.code.banned {
            require(
                name.split("::").all(is_name),
                "banned",
                format!("banned {name:?} is not a name like thrust or std::sort"),
            )?;
        }
        let limits = &self.limits;
        let seconds = [
            ("compile_seconds", limits.compile_seconds),
            ("run_seconds", limits.run_seconds),
            ("small_run_seconds", limits.small_run_seconds),
        ];
        for (key, limit) in seconds {
            require(
                limit > 0.0 && limit <= DAY_SECONDS,
                format!("limits.{key}"),
                "a time limit is above 0 seconds, and at most a day",
            )?;
        }
        require(limits.memory_mib >= 64, "limits.memory_mib", "memory_mib is at least 64")?;
        require(limits.output_kib > 0, "limits.output_kib", "output_kib is at least 1")?;
        require(
            self.code.standard.is_none_or(|year| [11, 14, 17, 20].contains(&year)),
            "standard",
            "the standard is 11, 14, 17 or 20",
        )?;
        require(
            self.code.flags.iter().all(|flag| flag.starts_with('-')),
            "flags",
            "each flag is one word that starts with -, such as \"-DBLOCK=256\"",
        )?;
        require(
            (0.0..=1.0).contains(&self.follow_through),
            "follow_through",
            "follow_through is a percentage, from 0 to 100",
        )?;
        let can_follow = self.solution.is_some()
            && self.parts.len() > self.file.steps.len()
            && !self.file.steps.is_empty();
        require(
            self.follow_through == 0.0 || can_follow,
            "follow_through",
            "follow_through needs a sort, a [[step]] and a model `solution`",
        )?;
        self.validate_keys()?;
        let (of_steps, of_sort) = self.tests.split_at(self.file.steps.len());
        for (table, tests) in [("step", of_steps), ("test", of_sort)] {
            for (index, test) in tests.iter().enumerate() {
                self.validate_test(test)
                    .map_err(|refusal| refusal.within(&format!("{table}.{index}")))?;
            }
        }
        require(self.tests.iter().any(|test| test.weight > 0.0), "test", "no test has any weight")?;
        self.validate_speed()
    }

    fn validate_keys(&self) -> Checked {
        let key = self.parts[0].key;
        let is_text =
            self.parts[0].as_program().is_some_and(|it| it.input.is_text() || it.output.is_text());
        require(
            !self.keys.nans || (key.is_float() && self.keys.range.is_none() && !is_text),
            "nans",
            "nans needs float keys that are not written as text, and no key_range",
        )?;
        let fits = self.keys.range.is_none_or(|ends| keys::range_of(key, ends).is_some());
        require(fits, "key_range", format!("key_range is two finite {key} keys, the smaller first"))
    }

    fn validate_test(&self, test: &Test) -> Checked {
        let rule =
            |holds, key, rule: &str| require(holds, key, format!("test {:?} {rule}", test.name));
        rule(
            (0.0..=MOST_WEIGHT).contains(&test.weight),
            "weight",
            "needs a weight from 0 to a million",
        )?;
        let lack = if self.keys.powers_of_two {
            "has no size that is a power of two"
        } else {
            "needs `sizes` or `inputs`"
        };
        rule(test.lengths().next().is_some(), "sizes", lack)?;
        let key = self.parts[test.part].key;
        let are_keys = test.inputs.iter().flatten().all(|&it| keys::of_number(key, it).is_some());
        rule(are_keys, "inputs", &format!("has an input with a number that is no {key} key"))?;
        let range = self.keys.range.filter(|_| self.parts[test.part].task == Task::Sort);
        let mut literals = test.inputs.iter().flatten().filter_map(|&it| keys::of_number(key, it));
        let are_promised = (range.and_then(|ends| keys::range_of(key, ends)))
            .is_none_or(|ends| literals.all(|bits| keys::is_within(key, bits, ends)));
        rule(are_promised, "inputs", "has an input with a key outside key_range")?;
        let are_powers = test.inputs.iter().all(|it| it.is_empty() || it.len().is_power_of_two());
        rule(
            are_powers || !self.keys.powers_of_two,
            "inputs",
            "has an input whose length is no power of two",
        )?;
        rule(!test.distributions.is_empty(), "distributions", "has no distribution")?;
        rule(
            test.key_bits.is_none_or(|bits| (2..=64).contains(&bits)),
            "key_bits",
            "needs key_bits from 2 to 64",
        )?;
        let namesakes = self.tests.iter().take_while(|other| !std::ptr::eq(*other, test));
        rule(namesakes.into_iter().all(|other| other.name != test.name), "name", "appears twice")?;
        let fixed = self.fixed_size(test.part);
        let is_fair = fixed.is_none_or(|only| test.lengths().all(|len| len == only));
        rule(
            is_fair,
            "sizes",
            "calls a function that is not told the number of keys, so every test must have the same one size",
        )
    }

    fn validate_speed(&self) -> Checked {
        let Some(speed) = &self.speed else { return Ok(()) };
        require(
            (0.0..=MOST_WEIGHT).contains(&speed.weight),
            "speed.weight",
            "speed needs a weight from 0 to a million",
        )?;
        require(
            matches!(speed.size.0[..], [size] if size > 0),
            "speed.size",
            "speed is timed at one size",
        )?;
        require(
            speed.size.0[0].is_power_of_two() || !self.keys.powers_of_two,
            "speed.size",
            "the speed size is not a power of two",
        )?;
        require(
            self.fixed_size(0).is_none_or(|only| speed.size.0 == [only]),
            "speed.size",
            "the function is not told the number of keys, so speed has the tests' size",
        )?;
        require(
            0.0 < speed.full_marks_within
                && speed.full_marks_within < speed.no_marks_past
                && speed.no_marks_past.is_finite(),
            "speed.full_marks_within",
            "full_marks_within lies between 0 and no_marks_past",
        )
    }
}
