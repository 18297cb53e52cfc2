//! Adapters that compile before they step, and save what they compiled when they exit.

use crate::failures::assert_none_survive;
use crate::support::{Frozen, load};

#[test]
fn an_adapters_own_timeout_holds_unless_the_user_gives_one() {
    let frozen = Frozen::new("impatient");
    let engine = frozen.engine("frozen").unwrap();
    assert!(engine.description().options[0].help.ends_with("0.5 by default"));
    let message = load(&engine).err().unwrap().to_string();
    assert!(message.contains("within 0.5 s") && message.contains("warming up"), "{message}");
    load(&frozen.engine("frozen:timeout=60").unwrap()).unwrap();
}

#[test]
fn a_timeout_that_is_no_time_is_refused() {
    let message = Frozen::new("timeless").engine("frozen").err().unwrap().to_string();
    assert!(message.contains("a time-out of -1 s"), "{message}");
}

#[test]
fn an_adapter_gets_a_moment_to_exit_or_as_long_as_it_asks_for() {
    for fault in ["saves", "saves-slowly"] {
        let frozen = Frozen::new(fault);
        drop(frozen.engine("frozen").unwrap());
        assert!(frozen.has_saved(), "{fault}");
        assert_none_survive(&frozen);
    }
}

#[test]
fn one_that_does_not_exit_is_killed() {
    let frozen = Frozen::new("lingers");
    drop(frozen.engine("frozen").unwrap());
    assert_none_survive(&frozen);
}
