//! The arguments that describe a file of keys.

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use gpusort_files::{Decimal, Format, ReadOptions};
use gpusort_keys::KeyType;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Reading a file")]
pub struct ReadArgs {
    /// The type of its keys; a .bin file needs it, and for text it is otherwise inferred
    #[arg(long = "type", value_name = "T")]
    key: Option<KeyType>,
    /// The column of a CSV or TSV: its name in any letter case, or its number from 1
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// A table's decimal mark, where its numbers leave doubt
    #[arg(long, value_enum)]
    decimal: Option<DecimalName>,
    /// The first number of the text is the count of the keys after it
    #[arg(long, conflicts_with_all = ["column", "decimal"])]
    count_first: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FormatName {
    Npy,
    Bin,
    Sosd,
    Text,
    #[value(alias = "tsv")]
    Csv,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum DecimalName {
    Point,
    Comma,
}

impl ReadArgs {
    pub fn any_given(&self) -> bool {
        *self != Self::default()
    }

    /// `format` is an argument of each command's own, since a sweep's also names the figures' formats.
    pub fn options(&self, format: Option<FormatName>) -> Result<ReadOptions> {
        ensure!(
            !(self.count_first && format.is_some()),
            "--count-first cannot be used with a file's --format"
        );
        let mut options = ReadOptions::default();
        (options.key, options.column) = (self.key, self.column.clone());
        options.format = format.map(|name| match name {
            FormatName::Npy => Format::Npy,
            FormatName::Bin => Format::Binary,
            FormatName::Sosd => Format::Sosd,
            FormatName::Text => Format::Text,
            FormatName::Csv => Format::Table,
        });
        options.format = self.count_first.then_some(Format::CountedText).or(options.format);
        options.decimal = self.decimal.map(|name| match name {
            DecimalName::Point => Decimal::Point,
            DecimalName::Comma => Decimal::Comma,
        });
        Ok(options)
    }
}
