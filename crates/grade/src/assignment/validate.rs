//! Refusing an assignment that would grade wrongly.

use super::{Assignment, Number};

/// No limit is longer, and sums of limits stay far from overflow.
const DAY_SECONDS: f64 = 86_400.0;
const MOST_WEIGHT: f64 = 1e6;

fn require(holds: bool, rule: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule.into()) }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Assignment {
    pub(super) fn validate(&self) -> Result<(), String> {
        require(
            is_name(self.function()),
            format!("function {:?} is not a C++ name", self.function()),
        )?;
        for name in &self.banned {
            require(
                name.split("::").all(is_name),
                format!("banned {name:?} is not a name like thrust or std::sort"),
            )?;
        }
        let limits = &self.limits;
        let seconds = [limits.compile_seconds, limits.run_seconds, limits.small_run_seconds];
        require(
            seconds.iter().all(|&limit| limit > 0.0 && limit <= DAY_SECONDS),
            "a time limit is above 0 seconds, and at most a day",
        )?;
        require(
            limits.memory_mib >= 64 && limits.output_kib > 0,
            "memory_mib is at least 64, and output_kib at least 1",
        )?;
        self.validate_keys()?;
        self.validate_tests()?;
        self.validate_speed()
    }

    fn validate_keys(&self) -> Result<(), String> {
        let key = self.entry.key();
        require(
            !self.nans || (key.is_float() && self.key_range.is_none()),
            "nans needs float keys and no key_range",
        )?;
        let fits = match self.key_range {
            None => true,
            Some(ends) if key.is_float() => {
                ends.iter().all(|end| (end.real() as f32).is_finite())
                    && ends[0].real() <= ends[1].real()
            }
            Some([Number::Whole(low), Number::Whole(high)]) => low <= high && high <= key.mask(),
            Some(_) => false,
        };
        require(fits, format!("key_range is two finite {key} keys, the smaller first"))
    }

    fn validate_tests(&self) -> Result<(), String> {
        for (index, test) in self.tests.iter().enumerate() {
            let rule = |holds, rule: &str| require(holds, format!("test {:?} {rule}", test.name));
            rule((0.0..=MOST_WEIGHT).contains(&test.weight), "needs a weight from 0 to a million")?;
            rule(!test.sizes.0.is_empty(), "has no size that is a power of two")?;
            rule(!test.distributions.is_empty(), "has no distribution")?;
            rule(self.tests[..index].iter().all(|other| other.name != test.name), "appears twice")?;
        }
        require(self.tests.iter().any(|test| test.weight > 0.0), "no test has any weight")
    }

    fn validate_speed(&self) -> Result<(), String> {
        let Some(speed) = &self.speed else { return Ok(()) };
        require(
            (0.0..=MOST_WEIGHT).contains(&speed.weight),
            "speed needs a weight from 0 to a million",
        )?;
        require(speed.size.0.len() == 1, "speed is timed at one size")?;
        require(
            speed.size.0[0].is_power_of_two() || !self.powers_of_two,
            "the speed size is not a power of two",
        )?;
        require(
            0.0 < speed.full_marks_within
                && speed.full_marks_within < speed.no_marks_past
                && speed.no_marks_past.is_finite(),
            "full_marks_within lies between 0 and no_marks_past",
        )
    }
}
