//! Takes times in a way that treats both sides alike.

use std::time::Instant;

use crate::Result;

/// Motions are compared after this many steps. Later, a humanoid's chaos magnifies round-off.
pub(crate) const COMPARED_STEP: usize = 200;

/// The wall time of some work, in s.
pub(crate) fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    std::hint::black_box(work()?);
    Ok(start.elapsed().as_secs_f64())
}

/// Runs two sides in turn, and gives the fastest time of each: other load only ever adds time.
pub(crate) fn race(
    rounds: usize,
    mut ours: impl FnMut() -> Result<f64>,
    mut theirs: impl FnMut() -> Result<f64>,
) -> Result<[f64; 2]> {
    (0..rounds).try_fold([f64::INFINITY; 2], |[a, b], _| Ok([a.min(ours()?), b.min(theirs()?)]))
}

/// The largest difference between two lists, relative to the second where that is above 1.
pub(crate) fn distance(ours: &[f64], theirs: &[f64]) -> f64 {
    if ours.is_empty() || ours.len() != theirs.len() {
        return f64::INFINITY;
    }
    let differences = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs() / b.abs().max(1.0));
    differences.map(|size| if size.is_nan() { f64::INFINITY } else { size }).fold(0.0, f64::max)
}

/// A ratio of times means nothing unless both sides computed the same thing.
pub(crate) fn require_agreement(what: &str, ours: &[f64], theirs: &[f64]) -> Result<()> {
    match distance(ours, theirs) {
        ..=1e-6 => Ok(()),
        size => Err(format!("the two sides differ by {size:.1e} in {what}").into()),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn sides_take_turns_and_keep_their_fastest() {
        let times = RefCell::new([3.0, 20.0, 1.0, 30.0, 2.0, 10.0].into_iter());
        let next = || Ok(times.borrow_mut().next().unwrap());
        assert_eq!(race(3, next, next).unwrap(), [1.0, 10.0]);
    }

    #[test]
    fn sides_that_compute_different_things_are_not_compared() {
        assert!(require_agreement("x", &[1.0, 1e3], &[1.0, 1e3 + 1e-4]).is_ok());
        for theirs in [&[1.0, 2.1][..], &[1.0, f64::NAN], &[1.0]] {
            assert!(require_agreement("x", &[1.0, 2.0], theirs).is_err());
        }
        assert!(require_agreement("x", &[], &[]).is_err());
    }
}
