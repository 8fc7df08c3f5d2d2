//! Refusing an assignment that would grade wrongly.

use super::refusal::{Checked, refusal, require};
use super::{Assignment, FORMAT_VERSION, Test};
use crate::keys;
use toml::{Table, Value};

/// No limit is longer, and sums of limits stay far from overflow.
const DAY_SECONDS: f64 = 86_400.0;
const MOST_WEIGHT: f64 = 1e6;

/// The keys of a file of version 1.
const FIRST_KEYS: &str =
    "version name entry function powers_of_two key_range nans banned headers limits test speed";

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub fn version(file: &Table) -> Checked {
    let unsaid =
        || refusal("", format!("it needs the line `version = {FORMAT_VERSION}` at its top"));
    match file.get("version").ok_or_else(unsaid)?.as_integer() {
        Some(1) => {
            // A misspelt key is left to the parser, which lists the right ones.
            let is_parsed = Value::Table(file.clone()).try_into::<Assignment>().is_ok();
            let newer = file.iter().find(|(key, value)| {
                FIRST_KEYS.split(' ').all(|first| first != *key)
                    || (*key == "entry" && value.as_str() == Some("program"))
            });
            newer.filter(|_| is_parsed).map_or(Ok(()), |(key, _)| {
                Err(refusal(key, format!("this {key} needs `version = 2`")))
            })
        }
        Some(version) if version != i64::from(FORMAT_VERSION) => Err(refusal(
            "version",
            format!(
                "it has format version {version}, and this release reads versions 1 to {FORMAT_VERSION}"
            ),
        )),
        _ => Ok(()),
    }
}

impl Assignment {
    pub(super) fn validate(&self) -> Checked {
        for name in &self.banned {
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
            self.standard.is_none_or(|year| [11, 14, 17, 20].contains(&year)),
            "standard",
            "the standard is 11, 14, 17 or 20",
        )?;
        require(
            self.flags.iter().all(|flag| flag.starts_with('-')),
            "flags",
            "each flag is one word that starts with -, such as \"-DBLOCK=256\"",
        )?;
        self.validate_keys()?;
        for (table, tests) in [("step", &self.step_tests), ("test", &self.tests)] {
            for (index, test) in tests.iter().enumerate() {
                self.validate_test(test)
                    .map_err(|refusal| refusal.within(&format!("{table}.{index}")))?;
            }
        }
        require(self.all_tests().any(|test| test.weight > 0.0), "test", "no test has any weight")?;
        self.validate_speed()
    }

    fn validate_keys(&self) -> Checked {
        let key = self.parts[0].key;
        let is_text =
            self.parts[0].as_program().is_some_and(|it| it.input.is_text() || it.output.is_text());
        require(
            !self.nans || (key.is_float() && self.key_range.is_none() && !is_text),
            "nans",
            "nans needs float keys that are not written as text, and no key_range",
        )?;
        let fits = self.key_range.is_none_or(|ends| keys::range_of(key, ends).is_some());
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
        rule(!test.sizes.0.is_empty(), "sizes", "has no size that is a power of two")?;
        rule(!test.distributions.is_empty(), "distributions", "has no distribution")?;
        rule(
            test.key_bits.is_none_or(|bits| (2..=64).contains(&bits)),
            "key_bits",
            "needs key_bits from 2 to 64",
        )?;
        let namesakes = self.all_tests().take_while(|other| !std::ptr::eq(*other, test));
        rule(namesakes.into_iter().all(|other| other.name != test.name), "name", "appears twice")?;
        let mut sizes = self
            .all_tests()
            .filter(|other| other.part == test.part)
            .flat_map(|other| &other.sizes.0);
        let is_fair =
            self.parts[test.part].is_told_length() || sizes.all(|&size| size == test.sizes.0[0]);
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
        require(speed.size.0.len() == 1, "speed.size", "speed is timed at one size")?;
        require(
            speed.size.0[0].is_power_of_two() || !self.powers_of_two,
            "speed.size",
            "the speed size is not a power of two",
        )?;
        require(
            self.parts[0].is_told_length() || speed.size == self.tests[0].sizes,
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
