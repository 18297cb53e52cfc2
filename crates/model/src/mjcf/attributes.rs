//! The values of attributes. Each reader writes over what a default class gave, and leaves that
//! alone where the attribute is absent.

use crate::diagnostic::{listed, quoted};
use crate::limits::MAX_MAGNITUDE;
use crate::xml::Element;
use crate::{Diagnostic, did_you_mean, numbers};

pub(super) const BOOLEAN: &[(&str, bool)] = &[("false", false), ("true", true)];
pub(super) const OR_AUTO: &[(&str, Option<bool>)] =
    &[("false", Some(false)), ("true", Some(true)), ("auto", None)];

#[derive(Clone, Copy)]
pub(super) struct Attributes<'a>(pub &'a Element);

impl<'a> Attributes<'a> {
    /// An empty attribute counts as absent.
    pub(super) fn text(self, name: &str) -> Option<&'a str> {
        self.0.get(name).filter(|text| !text.trim().is_empty())
    }

    pub(super) fn required(self, name: &str) -> Result<&'a str, Diagnostic> {
        let message = || format!("<{}> has no `{name}`", self.0.name);
        self.text(name).ok_or_else(|| self.0.fault(message(), format!("give it `{name}`")))
    }

    pub(super) fn invalid(self, name: &str, fix: impl Into<String>) -> Diagnostic {
        let value = quoted(self.0.get(name).unwrap_or_default());
        self.0.fault(format!("`{name}` of <{}> cannot be {value}", self.0.name), fix)
    }

    /// From `least` to `most` numbers, or none if it is absent.
    pub(super) fn list(
        self,
        name: &str,
        least: usize,
        most: usize,
    ) -> Result<Vec<f64>, Diagnostic> {
        let Some(text) = self.text(name) else { return Ok(Vec::new()) };
        if text.contains(',') {
            let fix = "write a decimal point, not a comma, and only spaces between numbers";
            return Err(self.invalid(name, fix));
        }
        let count = text.split_whitespace().take(most).count().max(least);
        let values = numbers::parse(text, count).map_err(|fix| self.invalid(name, fix))?;
        if !name.ends_with("range") && values.iter().any(|value| value.abs() > MAX_MAGNITUDE) {
            return Err(self.invalid(name, format!("keep it under the limit of {MAX_MAGNITUDE:e}")));
        }
        Ok(values)
    }

    pub(super) fn array<const N: usize>(self, name: &str) -> Result<Option<[f64; N]>, Diagnostic> {
        Ok(self.list(name, N, N)?.try_into().ok())
    }

    pub(super) fn number(self, name: &str) -> Result<Option<f64>, Diagnostic> {
        Ok(self.array(name)?.map(|[value]| value))
    }

    pub(super) fn read(self, name: &str, value: &mut f64) -> Result<(), Diagnostic> {
        self.read_all(name, std::slice::from_mut(value))
    }

    /// For a quantity that cannot be negative.
    pub(super) fn read_size(self, name: &str, value: &mut f64) -> Result<(), Diagnostic> {
        self.read(name, value)?;
        if *value < 0.0 { Err(self.invalid(name, "make it zero or more")) } else { Ok(()) }
    }

    pub(super) fn read_all(self, name: &str, values: &mut [f64]) -> Result<(), Diagnostic> {
        let given = self.list(name, values.len(), values.len())?;
        values[..given.len()].copy_from_slice(&given);
        Ok(())
    }

    /// For a list that may be short, and then inherits the rest.
    pub(super) fn read_first(self, name: &str, values: &mut [f64]) -> Result<(), Diagnostic> {
        let given = self.list(name, 1, values.len())?;
        values[..given.len()].copy_from_slice(&given);
        Ok(())
    }

    pub(super) fn read_word<T: Copy>(
        self,
        name: &str,
        words: &[(&str, T)],
        value: &mut T,
    ) -> Result<(), Diagnostic> {
        let Some(typed) = self.text(name).map(str::trim) else { return Ok(()) };
        let known = || words.iter().map(|word| word.0);
        let fix = || format!("{}choose from {}", did_you_mean(typed, known()), listed(known()));
        let found = words.iter().find(|word| word.0 == typed);
        *value = found.ok_or_else(|| self.invalid(name, fix()))?.1;
        Ok(())
    }

    /// Such as ``joint `knee` ``, or `this <tendon>` if it has no name.
    pub(super) fn label(self, kind: &str) -> String {
        let unnamed = || format!("this <{}>", self.0.name);
        self.text("name").map_or_else(unnamed, |name| format!("{kind} {}", quoted(name)))
    }

    /// The refusal of what moves the robot and is beyond us. `what` has its verb.
    pub(super) fn unsupported(self, kind: &str, what: &str, fix: &str) -> Diagnostic {
        self.0.fault(format!("{} {what}, which is not supported", self.label(kind)), fix)
    }
}

/// A range with its switch, such as `ctrlrange` with `ctrllimited`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Range {
    /// What stands before `range` and `limited` in the attributes' names.
    prefix: &'static str,
    limited: Option<bool>,
    pub bounds: [f64; 2],
}

impl Range {
    pub(super) fn new(prefix: &'static str) -> Self {
        Self { prefix, limited: None, bounds: [0.0; 2] }
    }

    pub(super) fn read(&mut self, given: Attributes<'_>) -> Result<(), Diagnostic> {
        given.read_word(&format!("{}limited", self.prefix), OR_AUTO, &mut self.limited)?;
        given.read_all(&format!("{}range", self.prefix), &mut self.bounds)
    }

    /// The bounds, if they apply to this element.
    pub(super) fn in_force(
        &self,
        element: &Element,
        autolimits: bool,
    ) -> Result<Option<[f64; 2]>, Diagnostic> {
        let Self { prefix, limited, bounds: [lower, upper] } = *self;
        let tag = &element.name;
        match limited {
            None if !autolimits && self.bounds != [0.0; 2] => Err(element.fault(
                format!("this <{tag}> has `{prefix}range` but no `{prefix}limited`"),
                "add it, or set `autolimits=\"true\"` in <compiler>",
            )),
            Some(true) if lower >= upper => Err(element.fault(
                format!("this <{tag}> is limited, but its `{prefix}range` is {lower} to {upper}"),
                format!("give the lower bound first, or set `{prefix}limited=\"false\"`"),
            )),
            _ => Ok((limited != Some(false) && lower < upper).then_some(self.bounds)),
        }
    }
}
