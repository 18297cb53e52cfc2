//! Trajectory tables as CSV.

use std::io::{self, Write};
use std::path::Path;

use model::Diagnostic;
use results::Table;
use results::record::{Run, ScenarioRecord};

use crate::folder::{KEEP_TOGETHER, inside};
use crate::text::{is_unprintable, spell_out};

/// The trajectories of one scenario.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Tables {
    /// The truth, for each of the scenario's motions.
    pub reference: Vec<Table>,
    /// For each run, a table for each of its traces.
    pub traces: Vec<Vec<Table>>,
}

/// Streams a table as CSV, with numbers that read back to the same bits.
///
/// ```
/// let mut bytes = Vec::new();
/// let mut csv = report::CsvWriter::new(&mut bytes, ["time", "=A1.position"])?;
/// csv.row(&[0.0, 0.1 + 0.2])?;
/// csv.finish()?;
/// assert_eq!(bytes, b"time,'=A1.position\n0.0,0.30000000000000004\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct CsvWriter<W: Write> {
    out: io::BufWriter<W>,
}

impl<W: Write> CsvWriter<W> {
    /// Writes the header. A name that a spreadsheet would run as a formula gets a leading `'`.
    ///
    /// # Errors
    /// Those of `out`, here and in every method.
    pub fn new(out: W, columns: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<Self> {
        let mut out = io::BufWriter::with_capacity(1 << 16, out);
        let (cells, mut header) = (columns.into_iter().map(|it| to_cell(it.as_ref())), Vec::new());
        csv::Writer::from_writer(&mut header).write_record(cells)?;
        out.write_all(&header)?;
        Ok(Self { out })
    }

    /// Writes one row. Numbers need no quoting.
    pub fn row(&mut self, values: &[f64]) -> io::Result<()> {
        let mut digits = ryu::Buffer::new();
        for (index, &value) in values.iter().enumerate() {
            if index > 0 {
                self.out.write_all(b",")?;
            }
            self.out.write_all(digits.format(value).as_bytes())?;
        }
        self.out.write_all(b"\n")
    }

    /// Writes what is still buffered.
    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }
}

pub(crate) fn write_table(table: &Table, out: impl Write) -> io::Result<()> {
    let mut csv = CsvWriter::new(out, table.columns())?;
    table.rows().try_for_each(|row| csv.row(row))?;
    csv.finish()
}

/// A column's name as a header cell that [`from_cell`] undoes. Where the decimal mark is a comma,
/// spreadsheets start a new cell at a semicolon, so that is spelled out too.
fn to_cell(name: &str) -> String {
    let mut cell = spell_out(name, |c| is_unprintable(c) || matches!(c, '\\' | ';'));
    if cell.trim_start().starts_with(['=', '+', '-', '@', '\'']) {
        cell.insert(0, '\'');
    }
    cell
}

fn from_cell(cell: &str) -> String {
    let mut pieces = cell.strip_prefix('\'').unwrap_or(cell).split("\\u{");
    let mut name = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (code, rest) = piece.split_once('}').unwrap_or(("", piece));
        name.extend(u32::from_str_radix(code, 16).ok().and_then(char::from_u32));
        name.push_str(rest);
    }
    name
}

/// Reads back the tables of one scenario from the folder that holds its `results.json`.
///
/// # Errors
/// If a table is missing or damaged, or its path leads out of the folder.
pub fn read_tables(
    folder: &Path,
    scenario: &ScenarioRecord,
    runs: &[Run],
) -> Result<Tables, Diagnostic> {
    let load = |relative: &str| {
        let path = inside(folder, relative)?;
        read_table(&path).map_err(|fault| fault.in_file(path))
    };
    let load_run = |run: &Run| run.traces.iter().map(|trace| load(&trace.table)).collect();
    let reference = scenario.motions.iter().map(|motion| load(&motion.table));
    Ok(Tables {
        reference: reference.collect::<Result<_, _>>()?,
        traces: runs.iter().map(load_run).collect::<Result<_, _>>()?,
    })
}

fn read_table(path: &Path) -> Result<Table, Diagnostic> {
    let damaged = |problem: String| {
        Diagnostic::new(format!("cannot read this trajectory: {problem}"), KEEP_TOGETHER)
    };
    let unreadable = |error: csv::Error| damaged(error.to_string());
    if !path.is_file() {
        return Err(damaged("there is no such file".into()));
    }
    let mut reader = csv::Reader::from_path(path).map_err(unreadable)?;
    let header = reader.headers().map_err(unreadable)?;
    if header.get(0) != Some("time") {
        return Err(damaged("its first column is not `time`".into()).at_line(1));
    }
    let mut table = Table::new(header.iter().skip(1).map(from_cell));
    let (mut record, mut row) = (csv::StringRecord::new(), Vec::new());
    while reader.read_record(&mut record).map_err(unreadable)? {
        row.clear();
        for (column, cell) in (1..).zip(&record) {
            row.push(cell.parse().map_err(|_| {
                let line = record.position().and_then(|at| u32::try_from(at.line()).ok());
                damaged(format!("column {column} is not a number")).at_line(line)
            })?);
        }
        table.push(&row);
    }
    Ok(table)
}
