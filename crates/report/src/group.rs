//! The cells that belong in one table or plot.

use gpusort_core::{Family, Info};
use gpusort_keys::ValueType;
use gpusort_measure::{Cell, Results};

/// Speed is measured against the first of these that has a time.
const BASELINES: [&str; 2] = ["cub-radix", "cpu-std"];

/// The cells of one key type, value type and distribution. There is at least one.
pub struct Group<'a> {
    pub results: &'a Results,
    pub cells: Vec<&'a Cell>,
}

impl<'a> Group<'a> {
    /// In the order of their first cells.
    pub fn all(results: &'a Results) -> Vec<Self> {
        let input = |cell: &'a Cell| (cell.key, cell.value, &cell.distribution);
        let mut groups: Vec<Self> = Vec::new();
        for cell in &results.cells {
            match groups.iter_mut().rfind(|group| input(group.cells[0]) == input(cell)) {
                Some(group) => group.cells.push(cell),
                None => groups.push(Self { results, cells: vec![cell] }),
            }
        }
        groups
    }

    pub fn title(&self) -> String {
        describe(self.cells[0])
    }

    /// Such as `u32-u32-uniform`, safe in a file name.
    pub fn slug(&self) -> String {
        let Cell { key, value, distribution, .. } = self.cells[0];
        let values = if *value == ValueType::None { String::new() } else { format!("-{value}") };
        format!("{key}{values}-{}", distribution.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
    }

    /// The length and median of each of a sort's `ok` cells.
    pub fn medians(&self, algorithm: &str) -> impl Iterator<Item = (usize, f64)> {
        let own = self.cells.iter().filter(move |cell| cell.algorithm == algorithm);
        own.filter_map(|cell| Some((cell.n, cell.time()?.median)))
    }

    pub fn median(&self, algorithm: &str, n: usize) -> Option<f64> {
        self.medians(algorithm).find(|point| point.0 == n).map(|point| point.1)
    }

    pub fn baseline(&self) -> Option<&'static str> {
        BASELINES.into_iter().find(|name| self.medians(name).next().is_some())
    }

    pub fn floor(&self) -> Option<&'a Info> {
        self.results
            .algorithms
            .iter()
            .find(|sort| sort.family == Family::Floor && self.medians(&sort.name).next().is_some())
    }
}

/// Such as `uniform u32 keys with u32 values`.
pub fn describe(cell: &Cell) -> String {
    let Cell { key, value, distribution, .. } = cell;
    let values =
        if *value == ValueType::None { String::new() } else { format!(" with {value} values") };
    format!("{distribution} {key} keys{values}")
}
