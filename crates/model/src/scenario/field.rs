//! A value of a scenario file that remembers its place, and the checks that give it a meaning.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};
use toml::Spanned;

use crate::Schedule;
use crate::diagnostic::quoted;
use crate::limits::MAX_MAGNITUDE;

/// What is wrong with a value. The reader puts the value's key in front of `predicate`.
#[derive(Debug)]
pub(super) struct Fault {
    pub offset: usize,
    pub predicate: String,
    pub fix: String,
}

/// Any value but a table. `Form` is what it should be, as the schema tells editors.
pub(super) struct Field<Form = ()> {
    offset: usize,
    pub value: Value,
    form: PhantomData<Form>,
}

pub(super) enum Value {
    Number(f64),
    Text(String),
    Boolean(bool),
    List(Vec<Field>),
}

impl<Form> Field<Form> {
    pub(super) fn fault(&self, predicate: impl Into<String>, fix: impl Into<String>) -> Fault {
        Fault { offset: self.offset, predicate: predicate.into(), fix: fix.into() }
    }

    /// The fault of having another form than the one that `fix` asks for.
    pub(super) fn unfit(&self, fix: impl Into<String>) -> Fault {
        let found = match &self.value {
            Value::Number(number) => format!("the number {number:?}"),
            Value::Text(text) => format!("the text {}", quoted(text)),
            Value::Boolean(boolean) => format!("`{boolean}`"),
            Value::List(items) => format!("a list of {}", items.len()),
        };
        self.fault(format!("cannot take {found}"), fix)
    }

    pub(super) fn text(&self) -> Result<&str, Fault> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.unfit("write text in \"quotes\"")),
        }
    }

    pub(super) fn boolean(&self) -> Result<bool, Fault> {
        match self.value {
            Value::Boolean(boolean) => Ok(boolean),
            _ => Err(self.unfit("write true or false, without quotes")),
        }
    }

    pub(super) fn number(&self) -> Result<f64, Fault> {
        match self.value {
            Value::Number(number) if number.abs() <= MAX_MAGNITUDE => Ok(number),
            Value::Number(_) => {
                Err(self.unfit(format!("write a finite number, at most {MAX_MAGNITUDE:e} in size")))
            }
            _ => Err(self.unfit("write a number, without quotes")),
        }
    }

    pub(super) fn positive(&self) -> Result<f64, Fault> {
        match self.number()? {
            number @ ..=0.0 => Err(self.fault(
                format!("must be positive, but is {number:?}"),
                "write a number above zero",
            )),
            number => Ok(number),
        }
    }

    pub(super) fn not_negative(&self) -> Result<f64, Fault> {
        match self.number()? {
            number @ ..0.0 => {
                Err(self.fault(format!("is negative: {number:?}"), "write zero or more"))
            }
            number => Ok(number),
        }
    }

    /// A number if `N` is 1, and otherwise a list of `N`.
    pub(super) fn numbers<const N: usize>(&self) -> Result<[f64; N], Fault> {
        match &self.value {
            _ if N == 1 => Ok([self.number()?; N]),
            Value::List(items) if items.len() == N => each_number(items),
            _ => Err(self.unfit(format!("write a list of {N} numbers"))),
        }
    }

    /// The rows, if this is a list of lists.
    pub(super) fn rows(&self) -> Option<&[Field]> {
        let Value::List(items) = &self.value else { return None };
        matches!(items.first()?.value, Value::List(_)).then_some(items)
    }

    /// A constant of `N` numbers, or rows of a time and `N` numbers.
    fn schedule<const N: usize>(&self) -> Result<Schedule<[f64; N]>, Fault> {
        let (constant, columns) = match N {
            1 => ("a number", "value"),
            2 => ("[x, y]", "x, y"),
            _ => ("[x, y, z]", "x, y, z"),
        };
        let fix = format!("write {constant}, or rows as [[time, {columns}], ...]");
        let Some(rows) = self.rows() else {
            return match &self.value {
                Value::List(items) if N == 1 || items.len() != N => Err(self.unfit(fix)),
                _ => self.numbers().map(Schedule::constant),
            };
        };
        let mut held: Vec<(f64, [f64; N])> = Vec::with_capacity(rows.len());
        for (row, count) in rows.iter().zip(1..) {
            let (time, values) = match &row.value {
                Value::List(cells) if cells.len() == N + 1 => (cells[0].number()?, &cells[1..]),
                _ => return Err(row.unfit(fix)),
            };
            if let Some((before, _)) = held.last().filter(|before| before.0 >= time) {
                return Err(row.fault(
                    format!("is not sorted: row {count} has the time {time}, after {before}"),
                    "sort the rows by rising time, with no time twice",
                ));
            }
            held.push((time, each_number(values)?));
        }
        Schedule::from_rows(held).ok_or_else(|| {
            rows[0].fault("does not begin at time 0", "make the first row one for time 0")
        })
    }
}

fn each_number<const N: usize>(items: &[Field]) -> Result<[f64; N], Fault> {
    let mut numbers = [0.0; N];
    for (number, item) in numbers.iter_mut().zip(items) {
        *number = item.number()?;
    }
    Ok(numbers)
}

/// The numbers of a key, which are zero if it is absent.
pub(super) fn or_zero<Form, const N: usize>(
    field: &Option<Field<Form>>,
) -> Result<[f64; N], Fault> {
    field.as_ref().map_or(Ok([0.0; N]), Field::numbers)
}

/// Angles in radians, from a key or from its `_deg` twin.
pub(super) fn angles<Form, const N: usize>(
    radians: &Option<Field<Form>>,
    degrees: &Option<Field<Form>>,
) -> Result<[f64; N], Fault> {
    match (radians, degrees) {
        (Some(_), Some(twin)) => Err(twin.fault("is given in radians too", "keep one of the two")),
        (None, Some(degrees)) => Ok(degrees.numbers()?.map(f64::to_radians)),
        (_, None) => or_zero(radians),
    }
}

/// An input over time, which is `default` throughout if its key is absent.
pub(super) fn held<Form, const N: usize>(
    field: &Option<Field<Form>>,
    default: f64,
) -> Result<Schedule<[f64; N]>, Fault> {
    field.as_ref().map_or(Ok(Schedule::constant([default; N])), Field::schedule)
}

/// Angles over time in radians, from a key or from its `_deg` twin.
pub(super) fn held_angle<Form>(
    radians: &Option<Field<Form>>,
    degrees: &Option<Field<Form>>,
) -> Result<Schedule<[f64; 1]>, Fault> {
    match (radians, degrees) {
        (Some(_), Some(twin)) => Err(twin.fault("is given in radians too", "keep one of the two")),
        (None, Some(degrees)) => Ok(degrees.schedule()?.map(|angle| angle.map(f64::to_radians))),
        (_, None) => held(radians, 0.0),
    }
}

impl<'de, Form> Deserialize<'de> for Field<Form> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Value>::deserialize(deserializer)?;
        Ok(Self { offset: spanned.span().start, value: spanned.into_inner(), form: PhantomData })
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number, text or a list")
    }

    fn visit_bool<E>(self, boolean: bool) -> Result<Value, E> {
        Ok(Value::Boolean(boolean))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.collect::<Result<_, _>>().map(Value::List)
    }
}

/// The form of a number above zero.
pub(super) struct Positive;

/// The form of a number that is zero or more.
pub(super) struct NotNegative;

/// One form or another.
pub(super) struct Either<A, B>(PhantomData<(A, B)>);

/// Gives a type a schema that is written out wherever the type is used.
macro_rules! inline_schema {
    ($name:ident $(<$($part:ident),+>)?, |$generator:pat_param| $schema:expr) => {
        impl$(<$($part: JsonSchema),+>)? JsonSchema for $name$(<$($part),+>)? {
            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!(Field<Form>, |generator| generator.subschema_for::<Form>());
inline_schema!(Positive, |_| json_schema!({ "type": "number", "exclusiveMinimum": 0 }));
inline_schema!(NotNegative, |_| json_schema!({ "type": "number", "minimum": 0 }));
inline_schema!(Either<A, B>, |generator| json_schema!({
    "anyOf": [generator.subschema_for::<A>(), generator.subschema_for::<B>()]
}));
