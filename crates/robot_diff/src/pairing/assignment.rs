//! Gives each child of a body in A at most one child of that body in B.

use super::cost::{Cost, TIE};

/// The cost of each row with each column, and of leaving each without a partner.
pub(super) struct Table {
    pub rows: Vec<Vec<Cost>>,
    pub lone_rows: Vec<f64>,
    pub lone_columns: Vec<f64>,
}

impl Table {
    /// Each row's column. The pairs that save most come first, and then any swap that helps.
    pub(super) fn assign(&self) -> Vec<Option<usize>> {
        let columns = 0..self.lone_columns.len();
        let cells = (0..self.rows.len()).flat_map(|row| columns.clone().map(move |it| (row, it)));
        let mut cells: Vec<_> =
            cells.map(|(row, it)| (self.net(row, Some(it)).total(), row, it)).collect();
        cells.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        let (mut chosen, mut taken) = (vec![None; self.rows.len()], vec![false; columns.len()]);
        for (net, row, column) in cells {
            if net < 0.0 && chosen[row].is_none() && !taken[column] {
                (chosen[row], taken[column]) = (Some(column), true);
            }
        }
        for row in 0..chosen.len() {
            for other in 0..row {
                if self.swap(&chosen, row, other).total() < -1e-9 {
                    chosen.swap(row, other);
                }
            }
        }
        chosen
    }

    pub(super) fn cost(&self, chosen: &[Option<usize>]) -> Cost {
        let lone = Cost::of(self.lone_rows.iter().chain(&self.lone_columns).sum());
        chosen.iter().enumerate().fold(lone, |sum, (row, &column)| sum + self.net(row, column))
    }

    /// The other columns that a row could have as well.
    pub(super) fn rivals(&self, chosen: &[Option<usize>], row: usize) -> Vec<usize> {
        let is_rival = |&column: &usize| {
            let extra = match chosen.iter().position(|&it| it == Some(column)) {
                Some(other) => self.swap(chosen, row, other).evidence,
                None => self.net(row, Some(column)).evidence - self.net(row, chosen[row]).evidence,
            };
            chosen[row] != Some(column) && extra < TIE
        };
        (0..self.lone_columns.len()).filter(is_rival).collect()
    }

    /// What a pair costs beyond leaving both alone.
    fn net(&self, row: usize, column: Option<usize>) -> Cost {
        column.map_or(Cost::default(), |column| {
            self.rows[row][column] + Cost::of(-self.lone_rows[row] - self.lone_columns[column])
        })
    }

    /// What it adds if two rows exchange their columns.
    fn swap(&self, chosen: &[Option<usize>], row: usize, other: usize) -> Cost {
        let before = self.net(row, chosen[row]) + self.net(other, chosen[other]);
        let after = self.net(row, chosen[other]) + self.net(other, chosen[row]);
        Cost { evidence: after.evidence - before.evidence, habit: after.habit - before.habit }
    }
}
