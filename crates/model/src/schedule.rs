//! A value that changes in jumps.

/// Values over time, each held until the next one begins. The first begins at time zero.
#[derive(Debug, Clone, PartialEq)]
pub struct Schedule<T> {
    rows: Vec<(f64, T)>,
}

impl<T> Schedule<T> {
    /// One value for all time.
    pub fn constant(value: T) -> Self {
        Self { rows: vec![(0.0, value)] }
    }

    /// From rows of a time in s and a value. `None` unless the times start at zero and rise.
    pub fn from_rows(rows: Vec<(f64, T)>) -> Option<Self> {
        let valid = rows.first()?.0 == 0.0 && rows.is_sorted_by(|early, late| early.0 < late.0);
        valid.then_some(Self { rows })
    }

    /// Each value, with the time at which it begins.
    pub fn rows(&self) -> &[(f64, T)] {
        &self.rows
    }

    /// The value in force at a time.
    pub fn at(&self, time: f64) -> &T {
        &self.rows[self.begun_by(time).saturating_sub(1)].1
    }

    /// When the value next changes after a time.
    pub fn next_change(&self, time: f64) -> Option<f64> {
        self.rows.get(self.begun_by(time)).map(|row| row.0)
    }

    /// What is left of it from a time on, as a schedule that starts at zero.
    #[must_use]
    pub fn since(&self, time: f64) -> Self
    where
        T: Clone,
    {
        let left = &self.rows[self.begun_by(time).saturating_sub(1)..];
        let mut rows: Vec<_> =
            left.iter().map(|(at, value)| ((at - time).max(0.0), value.clone())).collect();
        rows.dedup_by_key(|row| row.0);
        Self { rows }
    }

    /// Some numbers of each value, after its time, in a row wherever they change.
    pub fn changes<Part: AsRef<[f64]>>(&self, part: impl Fn(&T) -> Part) -> Vec<Vec<f64>> {
        let mut rows: Vec<_> =
            self.rows.iter().map(|(time, all)| [&[*time], part(all).as_ref()].concat()).collect();
        rows.dedup_by(|later, earlier| later[1..] == earlier[1..]);
        rows
    }

    /// Another value at each of its times.
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Schedule<U> {
        Schedule { rows: self.rows.iter().map(|(time, value)| (*time, convert(value))).collect() }
    }

    fn begun_by(&self, time: f64) -> usize {
        self.rows.partition_point(|row| row.0 <= time)
    }
}
