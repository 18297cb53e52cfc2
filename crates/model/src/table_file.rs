//! A lookup table in a CSV file, as people and spreadsheets save it.

use std::io::{Cursor, SeekFrom};

use crate::Diagnostic;
use crate::diagnostic::{listed, quoted};
use crate::limits::MAX_MAGNITUDE;
use crate::table_header::{Heading, Quantity};

/// The rows of a file, with the line of each.
#[derive(Debug, Default)]
pub(crate) struct TableFile {
    pub rows: Vec<[f64; 2]>,
    pub lines: Vec<u32>,
    pub warnings: Vec<Diagnostic>,
}

/// Cells past this many in a row are not looked at.
const MOST_COLUMNS: usize = 256;

/// Reads a column of angles and one of values. Empty rows, `#` comments, columns of text, and any
/// titles above the header are passed over. Among several columns of values, that one is taken
/// whose header names the quantity.
pub(crate) fn parse(text: &str, quantity: Quantity) -> Result<TableFile, Diagnostic> {
    let lines = || text.lines().zip(1..).filter(|(line, _)| !line.trim_start().starts_with('#'));
    let delimiter = delimiter_of(lines().map(|(line, _)| line));
    let mut cells_of = splitter(delimiter);
    let rule = lines().find(|(line, _)| is_rule(line)).map(|(_, line)| line);
    // The titles of an XFOIL polar begin with numbers too. Its header stands on a rule of dashes.
    let polar = rule
        .and_then(|rule| lines().find(|it| it.1 + 1 == rule))
        .filter(|(line, _)| line.trim_start().starts_with("alpha"));
    let mut rows = lines()
        .filter(|&(text, line)| !is_rule(text) && polar.is_none_or(|header| line >= header.1))
        .map(|(text, line)| Row { cells: cells_of(text), line })
        .filter(|row| !row.cells.is_empty())
        .peekable();
    let mut header = Row::default();
    while let Some(row) = rows.next_if(|row| !row.is_data_below(&header)) {
        header = row;
    }
    let mut table = TableFile { warnings: Vec::from_iter(header.doubt()), ..TableFile::default() };
    let Some(first) = rows.peek() else { return Ok(table) };
    if polar.is_some() {
        // XFLR5 has columns without a name.
        header.cells.resize(header.cells.len().max(first.cells.len()), String::new());
    }
    let columns = choose_columns(&header, first, quantity)?;
    let mut marks = DecimalMarks::default();
    let width = header.cells.len().max(first.cells.len());
    for row in rows {
        if row.cells.len() > width {
            return Err(row.fault("this row has more cells than those above", COLUMNS_FIX));
        }
        table.rows.push([row.number(columns[0])?, row.number(columns[1])?]);
        table.lines.push(row.line);
        columns.iter().for_each(|&column| marks.see(&row.cells[column], row.line));
    }
    marks.check(delimiter)?;
    Ok(if polar.is_some() { table.in_rising_order() } else { table })
}

fn is_rule(line: &str) -> bool {
    line.contains("---") && line.chars().all(|it| it == '-' || it.is_whitespace())
}

impl TableFile {
    /// XFOIL writes its points as it computes them, often from zero up and then from zero down.
    fn in_rising_order(mut self) -> Self {
        let mut rows: Vec<_> = self.rows.into_iter().zip(self.lines).collect();
        rows.sort_by(|a, b| (a.0[0] + 0.0).total_cmp(&(b.0[0] + 0.0)));
        rows.dedup_by(|([angle, value], line), ([first_angle, first_value], first_line)| {
            if angle == first_angle && value != first_value {
                let message =
                    format!("the polar has {angle}° twice, and line {first_line} is taken");
                let fix = "remove the row that did not converge";
                self.warnings.push(Diagnostic::new(message, fix).at_line(*line));
            }
            angle == first_angle
        });
        (self.rows, self.lines) = rows.into_iter().unzip();
        self
    }
}

const COLUMNS_FIX: &str = "give two columns, the angle in degrees and the value; with decimal commas, put `;` between them";

/// The column of the angles and that of the values.
fn choose_columns(header: &Row, first: &Row, quantity: Quantity) -> Result<[usize; 2], Diagnostic> {
    let filled: Vec<usize> = first.columns(|cell| !cell.is_empty());
    let numeric = first.columns(|cell| parse_number(cell).is_some());
    // Numbers beyond the header's end are likely the halves of numbers with decimal commas.
    let fits = numeric.last().is_none_or(|&last| last < header.cells.len());
    let named = [Quantity::Angle, quantity].map(|it| header.only_column_of(it).filter(|_| fits));
    let unclear = |row: &Row, problem: &str| {
        let names = listed(header.cells.iter().map(String::as_str).filter(|it| !it.is_empty()));
        let names = if names.is_empty() { names } else { format!(". The columns are {names}") };
        let fix =
            format!("{COLUMNS_FIX}; or name the columns `angle` and `{}`", quantity.heading());
        row.fault(format!("{problem}{names}"), fix)
    };
    let columns = match (named, &numeric[..], &filled[..]) {
        ([Some(angle), Some(value)], ..) => [angle, value],
        ([angle, value], &[one, other], _) if angle == Some(other) || value == Some(one) => {
            [other, one]
        }
        (_, &[angle, value], _) | (_, _, &[angle, value]) => [angle, value],
        (_, [] | [_], _) => return Err(first.fault("this row has only one number", COLUMNS_FIX)),
        _ => {
            let problem = format!(
                "this row has more than two numbers, and no header says which are the angle and {quantity}"
            );
            return Err(unclear(first, &problem));
        }
    };
    let [angle, value] = columns.map(|column| header.cells.get(column).map_or("", String::as_str));
    if Heading::of(angle).is_in_radians() {
        return Err(header.fault("the angles are in radians", "give them in degrees"));
    }
    // Between spaces, a name of several words falls into several cells.
    let spills = header.cells.len() > first.cells.len() && named[1].is_some() && filled.len() == 2;
    let value = if spills { &header.cells[columns[1]..].join(" ") } else { value };
    if Heading::of(value).rules_out(quantity) {
        return Err(unclear(header, &format!("{} is not {quantity}", quoted(value))));
    }
    Ok(columns)
}

#[derive(Default)]
struct Row {
    /// Up to the last that is not empty.
    cells: Vec<String>,
    line: u32,
}

impl Row {
    fn fault(&self, message: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message, fix).at_line(self.line)
    }

    fn columns(&self, test: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.cells.len()).filter(|&column| test(&self.cells[column])).collect()
    }

    fn only_column_of(&self, quantity: Quantity) -> Option<usize> {
        let columns = self.columns(|cell| Heading::of(cell).names(quantity));
        <[usize; 1]>::try_from(columns).ok().map(|[only]| only)
    }

    fn is_data_below(&self, above: &Self) -> bool {
        let leading = self.cells.iter().find(|cell| !cell.is_empty());
        let angle = above.only_column_of(Quantity::Angle).and_then(|column| self.cells.get(column));
        leading.into_iter().chain(angle).any(|cell| parse_number(cell).is_some())
    }

    /// A header with a number in it may be a first row with a typing error.
    fn doubt(&self) -> Option<Diagnostic> {
        self.cells.iter().any(|cell| parse_number(cell).is_some()).then(|| {
            let message = "this row is taken for a title, since it does not begin with a number";
            self.fault(message, "correct it, or start it with `#` if it is a title")
        })
    }

    fn number(&self, column: usize) -> Result<f64, Diagnostic> {
        let Some(cell) = self.cells.get(column).filter(|cell| !cell.is_empty()) else {
            let message = format!("this row has nothing in column {}", column + 1);
            return Err(self.fault(message, "give an angle and a value, or remove the row"));
        };
        parse_number(cell).filter(|value| value.abs() <= MAX_MAGNITUDE).ok_or_else(|| {
            self.fault(
                format!("{} is not a finite number", quoted(cell)),
                "keep only numbers below the header, without units or thousands separators",
            )
        })
    }
}

/// The delimiter of the last line with a digit, since titles may hold anything.
fn delimiter_of<'a>(lines: impl Iterator<Item = &'a str>) -> u8 {
    let sample = lines.filter(|line| line.contains(|it: char| it.is_ascii_digit())).last();
    let unquoted: String = sample.unwrap_or_default().trim().split('"').step_by(2).collect();
    b";\t|,".iter().copied().find(|&it| unquoted.contains(char::from(it))).unwrap_or(b' ')
}

/// Gives the cells of one line at a time, so that a stray quote cannot swallow the rows below.
fn splitter<'a>(delimiter: u8) -> impl FnMut(&'a str) -> Vec<String> {
    let mut format = csv::ReaderBuilder::new();
    let mut reader = format.delimiter(delimiter).flexible(true).from_reader(Cursor::new(""));
    move |line| {
        // A reader is slow to build, so one serves for every line.
        *reader.get_mut() = Cursor::new(line);
        reader.seek_raw(SeekFrom::Start(0), csv::Position::new()).expect("the line is in memory");
        let record = reader.records().flatten().next().unwrap_or_default();
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"').trim());
        // Spaces that align columns make no empty cells.
        let cells = cells.filter(|cell| !cell.is_empty() || delimiter != b' ');
        let mut cells: Vec<String> = cells.take(MOST_COLUMNS).map(String::from).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }
}

fn parse_number(cell: &str) -> Option<f64> {
    cell.trim_end_matches('°').trim_end().replace(',', ".").replace('−', "-").parse().ok()
}

/// Tells a decimal comma from a thousands separator, by the file as a whole.
#[derive(Default)]
struct DecimalMarks {
    first_comma: Option<(String, u32)>,
    has_point: bool,
    comma_is_decimal: bool,
}

impl DecimalMarks {
    fn see(&mut self, cell: &str, line: u32) {
        self.has_point |= cell.contains('.');
        if let Some((whole, fraction)) = cell.trim_start_matches(['-', '+', '−']).split_once(',')
        {
            let groups = (1..=3).contains(&whole.len()) && whole != "0" && fraction.len() == 3;
            self.comma_is_decimal |= !groups;
            self.first_comma.get_or_insert_with(|| (quoted(cell), line));
        }
    }

    fn check(self, delimiter: u8) -> Result<(), Diagnostic> {
        let Some((cell, line)) = self.first_comma else { return Ok(()) };
        let message = if self.has_point {
            format!("{cell} has a comma, while other numbers have a decimal point")
        } else if !self.comma_is_decimal && delimiter != b';' {
            format!("the comma in {cell} could be a decimal comma or a thousands separator")
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(message, "write decimal points, and no commas in numbers")
            .at_line(line))
    }
}
