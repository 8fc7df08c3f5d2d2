//! How each built-in algorithm works, in two sentences.

use gpusort_core::Info;

/// A line is an algorithm's name, a colon and its text. `*` in a name stands for anything.
const METHODS: &str = include_str!("methods.txt");

/// A sort from elsewhere is described by its own summary.
pub fn of(sort: &Info) -> String {
    let suits = |name: &str| match name.split_once('*') {
        Some((start, end)) => sort.name.starts_with(start) && sort.name.ends_with(end),
        None => sort.name == name,
    };
    let mut methods = METHODS.lines().filter_map(|line| line.split_once(": "));
    methods.find(|(name, _)| suits(name)).map_or(&*sort.summary, |(_, text)| text).into()
}
