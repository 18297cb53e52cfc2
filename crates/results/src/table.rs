//! A trajectory as named columns of numbers.

/// Named columns of numbers. The first is `time`.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    columns: Vec<String>,
    values: Vec<f64>,
}

impl Table {
    /// A table with these columns after `time`, and no rows.
    pub fn new(columns: impl IntoIterator<Item = String>) -> Self {
        let columns = std::iter::once("time".to_owned()).chain(columns).collect();
        Self { columns, values: Vec::new() }
    }

    /// The names of the columns, `time` first.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Appends a row, `time` first.
    ///
    /// # Panics
    /// Unless it has one value for each column.
    pub fn push(&mut self, row: &[f64]) {
        assert_eq!(row.len(), self.columns.len(), "a row of the wrong length");
        self.values.extend_from_slice(row);
    }

    /// Every row, in order.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns.len())
    }

    /// The values of the column with this name.
    pub fn column(
        &self,
        name: &str,
    ) -> Option<impl ExactSizeIterator<Item = f64> + Clone + use<'_>> {
        let index = self.columns.iter().position(|column| column == name)?;
        Some(self.rows().map(move |row| row[index]))
    }
}
