//! A lookup table in a CSV file, as people and spreadsheets save it.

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

/// Reads two columns of numbers. Empty rows and columns, `#` comments, and any titles and header
/// above the numbers are passed over.
pub(crate) fn parse(text: &str) -> Result<TableFile, Diagnostic> {
    let lines = || {
        let numbered = text.lines().map(str::trim).zip(1..);
        numbered.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
    };
    let mut splitter = Splitter::for_lines(lines().map(|(line, _)| line));
    let mut table = TableFile::default();
    let mut marks = DecimalMarks::default();
    let mut heading: Option<(Vec<String>, u32)> = None;
    for (line, number) in lines() {
        let cells = splitter.cells(line);
        let Some(first) = cells.first() else { continue };
        if table.rows.is_empty() && parse_number(first).is_none() {
            heading = Some((cells, number));
            continue;
        }
        let row = parse_row(&cells).map_err(|fault| fault.at_line(number))?;
        cells.iter().for_each(|cell| marks.see(cell, number));
        table.rows.push(row);
        table.lines.push(number);
    }
    if let Some((cells, number)) = heading.filter(|_| !table.rows.is_empty()) {
        let doubt = check_heading(&cells).map_err(|fault| fault.at_line(number))?;
        table.warnings.extend(doubt.map(|doubt| doubt.at_line(number)));
    }
    marks.check(splitter.delimiter)?;
    Ok(table)
}

struct Splitter {
    delimiter: u8,
    reader: csv_core::Reader,
}

impl Splitter {
    /// Takes the delimiter from the last line with a digit, since titles may hold anything.
    fn for_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let sample = lines.filter(|line| line.contains(|it: char| it.is_ascii_digit())).last();
        let unquoted: String = sample.unwrap_or_default().split('"').step_by(2).collect();
        let delimiter = b";\t|,".iter().copied().find(|&it| unquoted.contains(char::from(it)));
        let delimiter = delimiter.unwrap_or(b' ');
        Self { delimiter, reader: csv_core::ReaderBuilder::new().delimiter(delimiter).build() }
    }

    /// The first few cells of a line that are not empty.
    fn cells(&mut self, line: &str) -> Vec<String> {
        self.reader.reset();
        let (mut rest, mut cells) = (line.as_bytes(), Vec::new());
        let (mut buffer, mut filled) = (vec![0; line.len() + 1], 0);
        while cells.len() < 8 {
            let (result, read, written) = self.reader.read_field(rest, &mut buffer[filled..]);
            (rest, filled) = (&rest[read..], filled + written);
            match result {
                csv_core::ReadFieldResult::InputEmpty => continue,
                csv_core::ReadFieldResult::Field { .. } => {}
                _ => break,
            }
            let cell = String::from_utf8_lossy(&buffer[..std::mem::take(&mut filled)]);
            let cell = cell.trim().trim_matches('"').trim();
            cells.extend((!cell.is_empty()).then(|| cell.to_owned()));
        }
        cells
    }
}

fn parse_number(cell: &str) -> Option<f64> {
    cell.trim_end_matches('°').trim_end().replace(',', ".").replace('−', "-").parse().ok()
}

fn parse_row(cells: &[String]) -> Result<[f64; 2], Diagnostic> {
    let number = |cell: &String| {
        parse_number(cell).filter(|value| value.abs() <= MAX_MAGNITUDE).ok_or_else(|| {
            Diagnostic::new(
                format!("{} is not a finite number", quoted(cell)),
                "keep only numbers below the header, without units or thousands separators",
            )
        })
    };
    match cells {
        [angle, value] => Ok([number(angle)?, number(value)?]),
        [only] => Err(Diagnostic::new(
            format!("this row has only one cell, {}", quoted(only)),
            "give an angle and a value, with the same separator as in the other rows",
        )),
        _ => Err(Diagnostic::new(
            "this row has more than two cells",
            "keep two columns, the angle in degrees and the value; \
             with decimal commas, separate them with `;`",
        )),
    }
}

/// Looks at the row just above the numbers for a sign that they are not what they are taken for.
fn check_heading(cells: &[String]) -> Result<Option<Diagnostic>, Diagnostic> {
    let [first, second] = cells else { return Ok(None) };
    let mentions = |cell: &str, words: &[&str]| {
        cell.to_lowercase().split(|it: char| !it.is_alphabetic()).any(|word| words.contains(&word))
    };
    let is_angle = |cell| mentions(cell, &["angle", "alpha", "α", "aoa", "deg", "degrees"]);
    if mentions(first, &["rad", "radian", "radians"]) {
        let message = format!("the column {} is in radians", quoted(first));
        return Err(Diagnostic::new(message, "give the angles in degrees"));
    }
    if is_angle(second) && !is_angle(first) {
        let message = format!("the angle, {}, is the second column", quoted(second));
        return Err(Diagnostic::new(message, "put the angle first and the value second"));
    }
    Ok(parse_number(second).map(|_| {
        let message = format!("this row is taken for a title: {} is not a number", quoted(first));
        Diagnostic::new(message, "correct it, or start it with `#` if it is a title")
    }))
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
