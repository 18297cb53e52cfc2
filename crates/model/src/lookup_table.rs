//! A coefficient or an area against the angle of attack.

/// Why rows do not make a [`LookupTable`]. Rows count from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    /// There are no rows.
    #[error("the table has no rows")]
    Empty,
    /// This row holds a NaN or an infinity.
    #[error("row {} holds a number that is not finite", .0 + 1)]
    NotFinite(usize),
    /// This row's angle is no larger than the one before.
    #[error("the angle of row {} is not larger than the one before it", .0 + 1)]
    Unsorted(usize),
}

/// Rows of `[angle_deg, value]`, joined by straight lines.
#[derive(Debug, Clone, PartialEq)]
pub struct LookupTable {
    rows: Vec<[f64; 2]>,
}

impl LookupTable {
    /// From rows of `[angle_deg, value]`.
    ///
    /// # Errors
    /// Unless there is a row, every number is finite and the angles rise.
    pub fn new(rows: impl Into<Vec<[f64; 2]>>) -> Result<Self, TableError> {
        let rows = rows.into();
        if rows.is_empty() {
            return Err(TableError::Empty);
        }
        if let Some(row) = rows.iter().position(|row| !row.iter().all(|value| value.is_finite())) {
            return Err(TableError::NotFinite(row));
        }
        match rows.windows(2).position(|pair| pair[0][0] >= pair[1][0]) {
            Some(before) => Err(TableError::Unsorted(before + 1)),
            None => Ok(Self { rows }),
        }
    }

    /// The rows, by rising angle.
    pub fn rows(&self) -> &[[f64; 2]] {
        &self.rows
    }

    /// Whether it describes a symmetric foil, by having no negative angle.
    pub fn is_symmetric(&self) -> bool {
        self.rows[0][0] >= 0.0
    }

    /// The value of a quantity that is even in the angle on a symmetric foil: drag or area.
    pub fn even(&self, angle_deg: f64) -> f64 {
        self.interpolate(self.fold(angle_deg))
    }

    /// The value of a quantity that is odd in the angle on a symmetric foil: lift.
    pub fn odd(&self, angle_deg: f64) -> f64 {
        let value = self.even(angle_deg);
        match (self.is_symmetric(), angle_deg) {
            (true, 0.0) => 0.0,
            (true, ..0.0) => -value,
            _ => value,
        }
    }

    /// Whether an angle lies within the rows. Beyond them the table holds its end value.
    pub fn covers(&self, angle_deg: f64) -> bool {
        (self.rows[0][0]..=self.rows[self.rows.len() - 1][0]).contains(&self.fold(angle_deg))
    }

    fn fold(&self, angle_deg: f64) -> f64 {
        if self.is_symmetric() { angle_deg.abs() } else { angle_deg }
    }

    fn interpolate(&self, angle_deg: f64) -> f64 {
        let above = self.rows.partition_point(|row| row[0] <= angle_deg);
        let [low_deg, low] = self.rows[above.saturating_sub(1)];
        match self.rows.get(above) {
            Some(&[high_deg, high]) if above > 0 => {
                low + (high - low) * (angle_deg - low_deg) / (high_deg - low_deg)
            }
            _ => low,
        }
    }
}
