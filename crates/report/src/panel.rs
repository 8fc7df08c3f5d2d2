//! All that a report knows of one input.

use crate::Report;
use crate::forecast::Forecast;
use crate::group::{Group, describe};
use crate::lists::grouped;
use gpusort_measure::Cell;

/// The times and the estimates of one [input](Cell::input), from every sweep that has it.
pub struct Panel<'a> {
    /// Only its input matters.
    pub like: Cell,
    pub groups: Vec<Group<'a>>,
    pub forecasts: Vec<Forecast<'a>>,
    /// Whether the first group has the CPU's times for all.
    pub shares_cpu: bool,
}

impl<'a> Panel<'a> {
    /// Those with estimates come first, since they have the user's own sorts, and those with nothing to show last.
    pub fn all(report: &'a Report<'a>) -> Vec<Self> {
        let lists = grouped(Group::of_runs(&report.runs), |group| group.cells[0].input());
        let panel = |groups: Vec<Group<'a>>| {
            let shares_cpu = report.shares_cpu && std::ptr::eq(groups[0].run, &report.runs[0]);
            Self { like: groups[0].cells[0].clone(), groups, forecasts: Vec::new(), shares_cpu }
        };
        let mut panels: Vec<Self> = lists.into_iter().map(panel).collect();
        for forecast in Forecast::of_runs(&report.runs) {
            let like = forecast.last().cell();
            match panels.iter_mut().find(|panel| panel.like.input() == like.input()) {
                Some(panel) => panel.forecasts.push(forecast),
                None => panels.push(Self {
                    like,
                    groups: Vec::new(),
                    forecasts: vec![forecast],
                    shares_cpu: false,
                }),
            }
        }
        panels.sort_by_key(|panel| (panel.forecasts.is_empty(), panel.timed().is_empty()));
        panels
    }

    /// The groups that have any time, those of a GPU first.
    pub fn timed(&self) -> Vec<&Group<'a>> {
        let mut groups = Vec::from_iter(self.groups.iter().filter(|group| !group.lines.is_empty()));
        groups.sort_by_key(|group| group.run.results.machine.gpu.is_none());
        groups
    }

    /// The group whose CPU sorts those of `group` are compared with.
    pub fn cpu_for<'p>(&'p self, group: &'p Group<'a>) -> &'p Group<'a> {
        if self.shares_cpu { &self.groups[0] } else { group }
    }

    pub fn title(&self) -> String {
        describe(&self.like)
    }
}

/// The groups of each sweep and kind of key: one for each distribution.
pub fn by_types<'p, 'a>(panels: &'p [Panel<'a>]) -> Vec<Vec<&'p Group<'a>>> {
    let groups = panels.iter().flat_map(Panel::timed);
    grouped(groups, |group| (&group.run.origin, group.cells[0].kind()))
}
