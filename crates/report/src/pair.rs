//! How each of a project's pairs of files stands once the baseline is counted.

use results::Effect;
use results::diff::Diff;
use results::record::{Change, ChangeKind, Results};

use crate::outcome::Standing;
use crate::text::counted;

pub(crate) struct PairOutcome<'a> {
    pub(crate) diff: &'a Diff,
    /// The changes that turn the gate red.
    pub(crate) regressions: Vec<&'a Change>,
    pub(crate) standing: Standing,
}

impl<'a> PairOutcome<'a> {
    pub(crate) fn all(results: &'a Results) -> Vec<Self> {
        let outcome = |diff: &'a Diff| {
            let with = |effect| {
                let changes = results.gate.iter().flat_map(|gate| &gate.changes);
                changes.filter(move |it| {
                    it.kind == ChangeKind::Pair && it.scenario == diff.name && it.effect == effect
                })
            };
            let regressions: Vec<_> = with(Effect::Worse).collect();
            let standing = match with(Effect::Known).next() {
                _ if !regressions.is_empty() => Standing::Worse,
                _ if diff.same => Standing::Pass,
                Some(_) => Standing::Known,
                None => Standing::Fail,
            };
            Self { diff, regressions, standing }
        };
        results.diffs.iter().map(outcome).collect()
    }
}

/// Such as `2 pairs: 1 the same, 1 different`.
pub(crate) fn count_line(pairs: &[PairOutcome]) -> String {
    let words = [
        (Standing::Pass, "the same"),
        (Standing::Known, "with known differences"),
        (Standing::Fail, "different"),
        (Standing::Worse, "worse than the baseline"),
    ];
    let parts = words.iter().filter_map(|(standing, words)| {
        let count = pairs.iter().filter(|pair| pair.standing == *standing).count();
        (count > 0).then(|| format!("{count} {words}"))
    });
    format!("{}: {}", counted(pairs.len(), "pair"), parts.collect::<Vec<_>>().join(", "))
}
