//! How a whole program is given its keys, and gives them back.

use super::Assignment;
use super::refusal::{Checked, refusal, require};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// The number of keys, and then the keys, as text.
    CountFirst,
    Text,
    /// In the machine's own form.
    Binary,
    /// The same, after their number as a 32-bit integer.
    CountFirstBinary,
}

impl Encoding {
    pub fn is_text(self) -> bool {
        matches!(self, Self::CountFirst | Self::Text)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    pub input: Encoding,
    pub output: Encoding,
    /// None for standard input and output.
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// Its arguments, in which `{n}` and the like are filled in.
    pub command: Vec<String>,
}

impl Program {
    pub fn of(assignment: &Assignment) -> Checked<Self> {
        let unsaid = || {
            refusal(
                "entry",
                "a program needs `input`, which is \"count-first\", \"text\", \"binary\" or \"count-first-binary\"",
            )
        };
        let input = assignment.input.ok_or_else(unsaid)?;
        for (key, name) in
            [("input_file", &assignment.input_file), ("output_file", &assignment.output_file)]
        {
            let is_plain = |name: &String| {
                !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\0'])
            };
            require(
                name.as_ref().is_none_or(is_plain),
                key,
                "it is a file's name, with no folder",
            )?;
        }
        let command = assignment.command.clone();
        let blanks = command
            .iter()
            .flat_map(|word| word.split('{').skip(1))
            .filter_map(|rest| rest.split_once('}'));
        for (name, _) in blanks {
            require(
                name == "n" || assignment.arguments.contains_key(name),
                "command",
                format!("{{{name}}} is neither n nor one of the arguments"),
            )?;
        }
        for name in assignment.arguments.keys() {
            let blank = format!("{{{name}}}");
            require(
                command.iter().any(|word| word.contains(&blank)),
                "arguments",
                format!("say where {name} goes, as in `command = [\"{blank}\"]`"),
            )?;
        }
        Ok(Self {
            input,
            output: assignment.output.unwrap_or(if input.is_text() {
                Encoding::Text
            } else {
                Encoding::Binary
            }),
            input_file: assignment.input_file.clone(),
            output_file: assignment.output_file.clone(),
            command,
        })
    }
}
