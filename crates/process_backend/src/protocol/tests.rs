//! Replies as adapters write them, and as they garble them.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use model::{State, States};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

fn states(line: &[u8], count: usize) -> Result<Vec<f64>, BadReply> {
    let mut states = States::of(
        &State { base: None, positions: vec![0.0], velocities: vec![0.0] }.coordinates(),
    );
    let parsed = parse_states(line, count, &mut states);
    assert_eq!(states.len(), if parsed.is_ok() { count } else { 0 });
    parsed.map(|()| states.rows().flatten().copied().collect())
}

#[test]
fn every_spelling_of_a_number_that_is_not_finite() {
    let line = br#"{"states":[[NaN,null],["nan","NaN"],[Infinity,"inf"],[-Infinity,"-inf"]]}"#;
    let values = states(line, 4).unwrap();
    assert!(values[..4].iter().all(|value| value.is_nan()));
    assert_eq!(values[4..], [1.0, 1.0, -1.0, -1.0].map(|sign| sign * f64::INFINITY));
}

#[test]
fn text_that_mentions_nan_is_left_alone() {
    let refused = states(br#"{"error":"a \"NaN\" \\","energy":NaN}"#, 1);
    assert_eq!(refused, Err(BadReply::Refused(Refusal::Failed, r#"a "NaN" \"#.into())));
}

#[test]
fn each_wrong_form_is_named() {
    let deep = format!(r#"{{"states":{}"#, "[".repeat(200_000));
    for (line, words) in [
        ("[[1,2]]", "not a JSON object"),
        ("{}", "neither"),
        (r#"{"states":[[1,2]],"packed":""}"#, "both"),
        (r#"{"states":[["1",2]]}"#, "expected a number"),
        (r#"{"states":[1,2]}"#, "wrong form"),
        (r#"{"packed":"!"}"#, "not base64"),
        (r#"{"packed":"AAAA"}"#, "3 packed bytes"),
        (r#"{"packed":"AAAAAAAAAAA="}"#, "1 packed numbers, where 1 states of 2 make 2"),
        (r#"{"error":"x","kind":"odd"}"#, "unknown variant"),
        (&deep, "broken JSON"),
    ] {
        let Err(BadReply::Invalid(problem)) = states(line.as_bytes(), 1) else { panic!("{line}") };
        assert!(problem.contains(words), "{problem}");
    }
}

const SEEDS: [&str; 5] = [
    r#"{"states":[[0.1,-2e-7],[NaN,"inf"]]}"#,
    r#"{"packed":"AAAAAAAA8D8AAAAAAAAAQAAAAAAAAAhAAAAAAAAAEEA="}"#,
    r#"{"error":"no \"hinges\" \u001b[2J","kind":"unsupported"}"#,
    r#"{"protocol":1,"version":"1","options":[{"name":"a"}],"advice":{"sleep":"b"},"probe":true}"#,
    r#"{"overrides":[{"setting":"a","default":"b","value":"c","reason":"d"}],"notes":["é"]}"#,
];
const TOKENS: [&str; 14] =
    ["", "\"", "\\", "[", "]", "{", "}", ",", "-Infinity", "NaN", "1e999", "null", "\u{1b}", "é"];

proptest! {
    // PROPTEST_CASES raises the count, for a longer fuzz.
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_doubles_survive_both_encodings(rows in prop::collection::vec(any::<[u64; 2]>(), 0..20)) {
        let bits = |line: String| {
            let values = states(line.as_bytes(), rows.len()).unwrap();
            values.into_iter().map(f64::to_bits).collect::<Vec<_>>()
        };
        let bytes: Vec<u8> = rows.iter().flatten().flat_map(|bits| bits.to_le_bytes()).collect();
        let packed = bits(format!(r#"{{"packed":"{}"}}"#, BASE64_STANDARD.encode(bytes)));
        prop_assert_eq!(packed, rows.concat());

        let numbers: Vec<[f64; 2]> = rows.iter().map(|row| row.map(f64::from_bits)).collect();
        let written = numbers.concat().into_iter().map(|x| if x.is_finite() { x } else { f64::NAN });
        let plain = bits(serde_json::json!({ "states": numbers }).to_string());
        prop_assert_eq!(plain, written.map(f64::to_bits).collect::<Vec<_>>());
    }

    #[test]
    fn a_garbled_reply_is_read_whole_or_refused_in_plain_words(
        seed in select(&SEEDS[..]),
        edits in prop::collection::vec(
            (any::<Index>(), 0..4_usize, select(&TOKENS[..]), any::<Option<u8>>()), 0..4),
    ) {
        let mut line = seed.as_bytes().to_vec();
        for (place, removed, token, byte) in edits {
            let start = place.index(line.len());
            line.splice(start..line.len().min(start + removed), token.bytes().chain(byte));
        }
        let setup = parse::<backend::Setup>(&line);
        for refused in [states(&line, 2).err(), parse_greeting(&line).err(), setup.err()] {
            if let Some(BadReply::Invalid(text) | BadReply::Refused(_, text)) = refused {
                prop_assert!(text.len() < 1000 && !text.contains(char::is_control), "{}", text);
            }
        }
    }
}
