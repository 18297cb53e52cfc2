//! How far an engine is from the truth in each joint, and in a free base's position and turn.

use results::record::{Check, CheckKind, Finding, Part, Quantity};
use results::{Table, Unit};

use crate::Tables;
use crate::view::{EngineView, MotionView, column_index};

const QUATERNION: [&str; 4] = ["base.qw", "base.qx", "base.qy", "base.qz"];

pub(crate) struct Gap<'a> {
    /// A joint's name, or a column's.
    pub(crate) name: &'a str,
    /// Of a plot of its coordinate.
    pub(crate) title: String,
    /// That coordinate's index.
    pub(crate) coordinate: usize,
    pub(crate) unit: &'static str,
    /// At each row, for as long as it is finite.
    pub(crate) errors: Vec<f64>,
    /// Up to the horizon.
    pub(crate) largest: f64,
    /// Of the findings on it.
    pub(crate) causes: Vec<&'static str>,
}

fn quaternion_columns(table: &Table) -> Option<[usize; 4]> {
    QUATERNION
        .iter()
        .map(|name| column_index(table, name))
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}

impl Tables {
    /// A quaternion and its negative are one turn, so each engine's is given the sign that lies
    /// nearer the truth. `motion_of` gives the index of a run's trace among the motions.
    pub(crate) fn align_quaternions(&mut self, motion_of: impl Fn(usize, usize) -> Option<usize>) {
        for (run, tables) in self.traces.iter_mut().enumerate() {
            for (trace, table) in tables.iter_mut().enumerate() {
                let truth = motion_of(run, trace).and_then(|motion| self.reference.get(motion));
                if let Some(aligned) = truth.and_then(|truth| aligned(table, truth)) {
                    *table = aligned;
                }
            }
        }
    }
}

fn aligned(table: &Table, truth: &Table) -> Option<Table> {
    let (own, true_columns) = (quaternion_columns(table)?, quaternion_columns(truth)?);
    let mut aligned = Table::new(table.columns()[1..].iter().cloned());
    for (row, true_row) in table.rows().zip(truth.rows()) {
        let mut row = row.to_vec();
        if own.iter().zip(true_columns).map(|(&a, b)| row[a] * true_row[b]).sum::<f64>() < 0.0 {
            own.iter().for_each(|&column| row[column] = -row[column]);
        }
        aligned.push(&row);
    }
    Some(aligned)
}

impl EngineView<'_> {
    /// The check of all positions in `rad` or `m`.
    pub(crate) fn position_check(&self, unit: &str) -> Option<&Check> {
        let kind = if unit == "m" { CheckKind::Length } else { CheckKind::Angle };
        self.checks.iter().copied().find(|check| check.kind == kind)
    }

    /// Where the comparison of its positions ends, in s.
    pub(crate) fn horizon(&self) -> Option<f64> {
        ["rad", "m"].iter().filter_map(|unit| self.position_check(unit)?.horizon).reduce(f64::min)
    }
}

impl<'a> MotionView<'a> {
    /// The joint that a finding is on, or that carries its link.
    pub(crate) fn joint_of(&self, finding: &'a Finding) -> Option<&'a str> {
        if finding.joint.is_some() {
            return finding.joint.as_deref();
        }
        let mut link = finding.link.as_deref()?;
        // Up through the welds, which have no column.
        for _ in &self.scenario.inputs {
            let body = self.scenario.figure.as_ref()?.bodies.iter().find(|body| body.name == link);
            if let Some(body) = body {
                return body.joint.as_ref()?.column.strip_suffix(".position");
            }
            link =
                self.scenario.inputs.keys().find_map(|key| match (key.part(), key.quantity()) {
                    (Part::Joint(_), Quantity::Origin { parent, child }) if child == link => {
                        Some(parent)
                    }
                    _ => None,
                })?;
        }
        None
    }

    /// One for each coordinate, but a single one for the four parts of a quaternion.
    pub(crate) fn gaps(&self, engine: &EngineView<'a>) -> Vec<Gap<'a>> {
        let horizon = engine.horizon().unwrap_or(f64::INFINITY);
        let compared = self.truth.rows().take_while(|row| row[0] <= horizon).count();
        let blamed: Vec<_> =
            engine.run.findings.iter().map(|it| (self.joint_of(it), it.cause.name())).collect();
        let rows = || self.truth.rows().zip(engine.table.rows());
        let gap = |(coordinate, about): (usize, &'a results::Coordinate)| {
            let column = about.position.as_str();
            let (name, title, unit, errors): (_, _, _, Vec<f64>) = if about.unit == Unit::Quaternion
            {
                let pairs = quaternion_columns(self.truth).zip(quaternion_columns(engine.table));
                let (a, b) = pairs.filter(|_| column == QUATERNION[0])?;
                let angle = |(truth, own): (&[f64], &[f64])| {
                    let chord: f64 =
                        a.iter().zip(b).map(|(&a, b)| (truth[a] - own[b]).powi(2)).sum();
                    4.0 * (chord.sqrt() / 2.0).clamp(0.0, 1.0).asin()
                };
                let title = "the base's quaternion, part w".to_owned();
                (
                    "base orientation",
                    title,
                    "rad",
                    rows().map(angle).take_while(|it| it.is_finite()).collect(),
                )
            } else {
                let (a, b) =
                    column_index(self.truth, column).zip(column_index(engine.table, column))?;
                let name = column.strip_suffix(".position").unwrap_or(column);
                let unit = if about.unit == Unit::M { "m" } else { "rad" };
                let errors = rows().map(|(truth, own)| (truth[a] - own[b]).abs());
                (
                    name,
                    format!("{name} ({unit})"),
                    unit,
                    errors.take_while(|it| it.is_finite()).collect(),
                )
            };
            let largest = errors.iter().take(compared).copied().fold(0.0, f64::max);
            let causes = crate::outcome::distinct(
                blamed.iter().filter(|it| it.0 == Some(name)).map(|it| it.1),
            );
            Some(Gap { name, title, coordinate, unit, errors, largest, causes })
        };
        self.motion.coordinates.iter().enumerate().filter_map(gap).collect()
    }
}
