//! A lookup table in a CSV file, as people and spreadsheets save it.

use std::io::{Cursor, SeekFrom};

use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::limits::MAX_MAGNITUDE;

/// The rows of a file, with the line of each.
#[derive(Debug, Default)]
pub(crate) struct TableFile {
    pub rows: Vec<[f64; 2]>,
    pub lines: Vec<u32>,
    pub warnings: Vec<Diagnostic>,
}

/// Cells past this many in a row are not looked at.
const MOST_COLUMNS: usize = 256;

/// The words by which a header names the angle of attack.
const ANGLE_WORDS: &[&str] = &["angle", "alpha", "α", "aoa", "deg", "degrees"];

/// Reads a column of angles and one of values. Empty rows, `#` comments, columns of text, and any
/// titles above the header are passed over. Among several columns of values, that one is taken
/// whose header has one of `value_words`.
pub(crate) fn parse(text: &str, value_words: &[&str]) -> Result<TableFile, Diagnostic> {
    let lines = || text.lines().zip(1..).filter(|(line, _)| !line.trim_start().starts_with('#'));
    let delimiter = delimiter_of(lines().map(|(line, _)| line));
    let mut cells_of = splitter(delimiter);
    let mut rows = lines()
        .map(|(text, line)| Row { cells: cells_of(text), line })
        .filter(|row| !row.cells.is_empty())
        .peekable();
    let mut header = Row::default();
    while let Some(row) = rows.next_if(|row| !row.is_data_below(&header)) {
        header = row;
    }
    let mut table = TableFile { warnings: Vec::from_iter(header.doubt()), ..TableFile::default() };
    let Some(first) = rows.peek() else { return Ok(table) };
    let columns = choose_columns(&header, first, value_words)?;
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
    Ok(table)
}

const COLUMNS_FIX: &str = "give two columns, the angle in degrees and the value; with decimal commas, put `;` between them";

/// The column of the angles and that of the values.
fn choose_columns(
    header: &Row,
    first: &Row,
    value_words: &[&str],
) -> Result<[usize; 2], Diagnostic> {
    let filled: Vec<usize> = first.columns(|cell| !cell.is_empty());
    let numeric = first.columns(|cell| parse_number(cell).is_some());
    // Numbers beyond the header's end are likely the halves of numbers with decimal commas.
    let fits = numeric.last().is_none_or(|&last| last < header.cells.len());
    let named =
        [ANGLE_WORDS, value_words].map(|words| header.only_column_with(words).filter(|_| fits));
    let columns = match (named, &numeric[..], &filled[..]) {
        ([Some(angle), Some(value)], ..) if angle != value => [angle, value],
        ([Some(angle), _], &[value, second], _) if angle == second => [angle, value],
        (_, &[angle, value], _) | (_, _, &[angle, value]) => [angle, value],
        (_, [] | [_], _) => return Err(first.fault("this row has only one number", COLUMNS_FIX)),
        _ => {
            let fix =
                format!("{COLUMNS_FIX}; or name the columns `angle` and `{}`", value_words[0]);
            return Err(first.fault("this row has more than two numbers", fix));
        }
    };
    if header.cells.get(columns[0]).is_some_and(|it| mentions(it, &["rad", "radian", "radians"])) {
        return Err(header.fault("the angles are in radians", "give them in degrees"));
    }
    Ok(columns)
}

fn mentions(cell: &str, words: &[&str]) -> bool {
    cell.to_lowercase().split(|it: char| !it.is_alphabetic()).any(|word| words.contains(&word))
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

    fn only_column_with(&self, words: &[&str]) -> Option<usize> {
        <[usize; 1]>::try_from(self.columns(|cell| mentions(cell, words))).ok().map(|[only]| only)
    }

    fn is_data_below(&self, above: &Self) -> bool {
        let leading = self.cells.iter().find(|cell| !cell.is_empty());
        let angle = above.only_column_with(ANGLE_WORDS).and_then(|column| self.cells.get(column));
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
