//! What an adapter answers. Nothing in it is trusted.

use std::fmt;
use std::time::Duration;

use backend::{Advice, Description, Fixed, ImportFault, Setup};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use model::States;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::VERSION;
use crate::tail::excerpt;

/// A reply that is not the result asked for.
#[derive(Debug, PartialEq)]
pub(crate) enum BadReply {
    /// The adapter says why there is none.
    Refused(Refusal, String),
    /// What the user has given does not fit, and the adapter says what to do.
    Misused { message: String, fix: String },
    /// The importer does not take the file.
    Import(Box<ImportFault>),
    /// It breaks the protocol. The text completes "the adapter answered with".
    Invalid(String),
}

#[derive(Debug, PartialEq, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Refusal {
    Unsupported,
    Options,
    Import,
    #[default]
    Failed,
}

/// The reply to `describe`.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Greeting {
    #[serde(flatten)]
    pub(crate) description: Description,
    /// Whether it takes the `probe` request.
    #[serde(default)]
    pub(crate) probe: bool,
    /// By name. One that this version does not know is never needed.
    #[serde(default)]
    pub(crate) features: Vec<String>,
    /// That its stock profile imports, by name in lower case. Without the key, URDF alone.
    pub(crate) formats: Option<Vec<String>>,
    /// Whether its stock profile takes the user's file as written.
    #[serde(default)]
    pub(crate) as_written: bool,
    #[serde(default)]
    pub(crate) fixed: Fixed,
    /// How long it may take over one reply, unless the user says otherwise.
    pub(crate) timeout: Option<Seconds>,
    /// How long it may take to exit, once its input has ended.
    pub(crate) exit_timeout: Option<Seconds>,
}

/// A time that an adapter asks for.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Seconds(pub(crate) Duration);

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        match (0.01..=86_400.0).contains(&seconds) {
            true => Ok(Self(Duration::from_secs_f64(seconds))),
            false => Err(format!("a time-out of {seconds} s, outside 0.01 to 86400")),
        }
    }
}

/// What an adapter says that it is doing, if this line is that and not yet its reply.
pub(crate) fn parse_progress(line: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Busy {
        progress: String,
    }
    let is_object = line.trim_ascii_start().starts_with(b"{");
    let busy: Busy = is_object.then(|| serde_json::from_slice(line).ok())??;
    Some(excerpt(&busy.progress, 200))
}

/// The reply to `load`.
#[derive(Debug, Default, Deserialize)]
pub(crate) struct Loaded {
    #[serde(flatten)]
    pub(crate) setup: Setup,
    #[serde(default)]
    pub(crate) advice: Vec<Advice>,
}

/// Reads a reply that may be an error instead.
pub(crate) fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, BadReply> {
    #[derive(Deserialize)]
    struct Outcome {
        error: Option<String>,
        #[serde(default)]
        kind: Refusal,
        #[serde(default)]
        fix: Value,
    }
    match parse_object(line)? {
        Outcome { error: Some(text), kind: Refusal::Options, fix: Value::String(fix) } => {
            Err(BadReply::Misused { message: excerpt(&text, 2000), fix: excerpt(&fix, 2000) })
        }
        Outcome { error: Some(text), kind: Refusal::Import, .. } => {
            let mut fault: Box<ImportFault> = parse_object(line)?;
            fault.message = excerpt(&text, 2000);
            Err(BadReply::Import(fault))
        }
        Outcome { error: Some(text), kind, .. } => {
            Err(BadReply::Refused(kind, excerpt(&text, 2000)))
        }
        Outcome { error: None, .. } => parse_object(line),
    }
}

fn parse_object<T: DeserializeOwned>(line: &[u8]) -> Result<T, BadReply> {
    let start = || excerpt(&String::from_utf8_lossy(&line[..line.len().min(400)]), 80);
    if !line.trim_ascii_start().starts_with(b"{") {
        return Err(BadReply::Invalid(format!(
            "`{}`, which is not a JSON object; an engine's own printing belongs on standard error",
            start()
        )));
    }
    let strict = serde_json::from_slice(line);
    strict.or_else(|_| serde_json::from_slice(&quote_non_finite(line))).map_err(|error| {
        let problem = if error.is_data() { "a reply of the wrong form" } else { "broken JSON" };
        let reason = excerpt(&error.to_string(), 300);
        BadReply::Invalid(format!("{problem} ({reason}): `{}`", start()))
    })
}

/// Quotes the bare `NaN` and `Infinity` that several languages write, though JSON has neither.
fn quote_non_finite(mut rest: &[u8]) -> Vec<u8> {
    const WORDS: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];
    let mut quoted = Vec::with_capacity(rest.len());
    let (mut in_string, mut escaped) = (false, false);
    while let [byte, after @ ..] = rest {
        if !in_string && let Some(word) = WORDS.iter().find(|word| rest.starts_with(word)) {
            quoted.extend([b"\"", *word, b"\""].concat());
            rest = &rest[word.len()..];
            continue;
        }
        in_string ^= *byte == b'"' && !escaped;
        escaped = *byte == b'\\' && !escaped;
        quoted.push(*byte);
        rest = after;
    }
    quoted
}

/// The version is read first and alone, as another version may mean anything by the rest.
pub(crate) fn parse_greeting(line: &[u8]) -> Result<Greeting, BadReply> {
    #[derive(Deserialize)]
    struct Versioned {
        protocol: u64,
    }
    match parse(line)? {
        Versioned { protocol: VERSION } => parse_object(line).and_then(with_a_usable_step),
        Versioned { protocol } => Err(BadReply::Invalid(format!(
            "protocol version {protocol}, and this harness speaks version {VERSION}"
        ))),
    }
}

fn with_a_usable_step(greeting: Greeting) -> Result<Greeting, BadReply> {
    match greeting.fixed.timestep.filter(|step| !(1e-9..=1.0).contains(step)) {
        Some(step) => {
            Err(BadReply::Invalid(format!("a fixed step of {step} s, outside 1e-9 to 1")))
        }
        None => Ok(greeting),
    }
}

/// Appends exactly `count` states, or none.
pub(crate) fn parse_states(line: &[u8], count: usize, states: &mut States) -> Result<(), BadReply> {
    #[derive(Deserialize)]
    struct Stepped {
        states: Option<Vec<Vec<Number>>>,
        packed: Option<String>,
    }
    let width = states.coordinates().width();
    // Base64 needs no escapes, so the usual reply is read without two passes of the JSON parser.
    let plain = line.trim_ascii_end().strip_prefix(br#"{"packed":""#);
    let plain = plain.and_then(|rest| unpack(rest.strip_suffix(br#""}"#)?, count, width).ok());
    let values = match plain {
        Some(values) => Ok(values),
        None => match parse(line)? {
            Stepped { states: Some(rows), packed: None } => flatten(&rows, count, width),
            Stepped { states: None, packed: Some(text) } => unpack(text.as_bytes(), count, width),
            Stepped { states: None, packed: None } => Err("neither `states` nor `packed`".into()),
            Stepped { .. } => Err("both `states` and `packed`".into()),
        },
    };
    let values = values.map_err(BadReply::Invalid)?;
    (0..count).for_each(|row| states.push_row(values[row * width..][..width].iter().copied()));
    Ok(())
}

fn flatten(rows: &[Vec<Number>], count: usize, width: usize) -> Result<Vec<f64>, String> {
    if rows.len() != count {
        return Err(format!("{} states for {count} steps; each step gives one", rows.len()));
    }
    match rows.iter().find(|row| row.len() != width) {
        Some(row) => {
            Err(format!("a state of {} numbers, where this robot's has {width}", row.len()))
        }
        None => Ok(rows.iter().flatten().map(|number| number.0).collect()),
    }
}

fn unpack(text: &[u8], count: usize, width: usize) -> Result<Vec<f64>, String> {
    let bytes = BASE64_STANDARD.decode(text);
    let bytes = bytes.map_err(|error| format!("`packed` states that are not base64 ({error})"))?;
    match bytes.as_chunks() {
        (doubles, []) if doubles.len() == count * width => {
            Ok(doubles.iter().copied().map(f64::from_le_bytes).collect())
        }
        (doubles, []) => Err(format!(
            "{} packed numbers, where {count} states of {width} make {}",
            doubles.len(),
            count * width
        )),
        _ => Err(format!("{} packed bytes, which is no whole number of doubles", bytes.len())),
    }
}

/// A number, or one of the ways to write that it is not finite.
struct Number(f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(NumberVisitor).map(Self)
    }
}

struct NumberVisitor;

impl de::Visitor<'_> for NumberVisitor {
    type Value = f64;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number")
    }

    fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_unit<E>(self) -> Result<f64, E> {
        Ok(f64::NAN)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        let value = text.parse().ok().filter(|value: &f64| !value.is_finite());
        value.ok_or_else(|| E::invalid_type(de::Unexpected::Str(text), &self))
    }
}
