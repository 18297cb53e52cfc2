//! Lays B on A body by body, from the base outwards.

use std::collections::BTreeSet;

use nalgebra::Isometry3;
use results::diff::AmbiguityKind;

use super::cost::{self, Cost, TIE, loss};
use super::poses::{Both, turned};
use super::subtrees::{LOOKAHEAD, Subtrees, Trial};
use super::{Doubt, Match};
use crate::mount::{Mount, child_at, zeros_by_terms};

/// How much it counts that both bases stand the same way up, and that they share a frame.
const UPRIGHT: f64 = 0.1;
const SAME_FRAME: f64 = 0.02;

/// The bodies that pair, from the bases on, with the cost of it all.
pub(super) struct Settled {
    pub matches: Vec<Match>,
    pub doubts: Vec<Doubt>,
    pub cost: f64,
}

pub(super) fn settle(subtrees: &Subtrees<'_>) -> Settled {
    let bases = bases(subtrees);
    let mut settled =
        Settled { matches: Vec::new(), doubts: Vec::new(), cost: bases[0].cost.total() };
    let mut pending = vec![([0, 0], None, bases)];
    while let Some((pair, mount, trials)) = pending.pop() {
        let ([a, b], best) = (subtrees.nodes(pair), &trials[0]);
        let length = a.length.max(b.length);
        for (row, &own) in a.children.iter().enumerate().rev() {
            let Some(column) = best.chosen[row] else { continue };
            let (children, sign) = ([own, b.children[column]], best.signs[row][column]);
            let nodes = subtrees.nodes(children);
            let mount_at = |pose: &_| Mount::of(nodes, sign, &best.a_from_b, pose, length);
            let (fitting, is_loose) = child(subtrees, children, sign, &best.a_from_b, &mount_at);
            settled.doubts.extend(doubt(&trials, row, own, &b.children));
            if is_loose {
                settled.doubts.push(Doubt {
                    node: own,
                    kind: AmbiguityKind::Offset,
                    rivals: Vec::new(),
                });
            }
            pending.push((children, Some(mount_at(&fitting[0].a_from_b)), fitting));
        }
        settled.matches.push(Match { nodes: pair, a_from_b: best.a_from_b, mount });
    }
    settled.doubts.sort_by_key(|doubt| doubt.node);
    settled
}

fn bases(subtrees: &Subtrees<'_>) -> Vec<Trial> {
    let (ups, length) = (subtrees.trees.map(|tree| tree.up()), subtrees.nodes([0, 0])[0].length);
    let mut features = subtrees.features([0, 0]);
    features.directions.push(ups);
    features.poses.insert(0, Isometry3::identity());
    subtrees.best([0, 0], &features.anywhere(24), |pose| {
        let moved = loss(pose.rotation.angle()) + loss(pose.translation.vector.norm() / length);
        Cost {
            evidence: UPRIGHT * loss((ups[0] - pose * ups[1]).norm()),
            habit: SAME_FRAME * moved,
        }
    })
}

/// The best poses of a child whose parent is settled, and whether its zero could be anywhere.
fn child(
    subtrees: &Subtrees<'_>,
    pair: Both<usize>,
    sign: f64,
    parent: &Isometry3<f64>,
    mount_at: &dyn Fn(&Isometry3<f64>) -> Mount,
) -> (Vec<Trial>, bool) {
    let nodes = subtrees.nodes(pair);
    let own_cost = |pose: &_| {
        let mount = mount_at(pose);
        cost::of_axes(&mount) + cost::of_zero(nodes, &mount)
    };
    let mut features = subtrees.features(pair);
    let zeros = [0.0].into_iter().chain(zeros_by_terms(nodes, sign));
    features.poses.splice(..0, zeros.map(|zero| child_at(nodes, parent, zero)));
    let own = subtrees.on_own_axis(pair, sign, &features);
    let inherited = own.iter().map(|pose| child_at(nodes, parent, mount_at(pose).zero));
    // Where the axis itself has changed, the body fits best off it.
    let poses: Vec<_> = inherited.chain(own.iter().copied()).chain(features.anywhere(2)).collect();
    let trials = subtrees.best(pair, &poses, own_cost);

    let best = &trials[0];
    let other = match nodes[0].slides() {
        true => child_at(nodes, parent, mount_at(&best.a_from_b).zero + nodes[0].length),
        false => turned(&best.a_from_b, &nodes[0].joint.axis, 1.0),
    };
    let bound = best.cost.evidence + TIE - own_cost(&other).evidence;
    let is_loose = subtrees.try_pose(pair, &other, LOOKAHEAD, bound).is_some();
    (trials, is_loose)
}

/// What else fits one child as well: at the best pose, or at another that is as good.
fn doubt(trials: &[Trial], row: usize, node: usize, columns: &[usize]) -> Option<Doubt> {
    let (best, column) = (&trials[0], trials[0].chosen[row]?);
    let elsewhere = trials.iter().filter_map(|trial| trial.chosen[row]).filter(|&it| it != column);
    let rivals: BTreeSet<usize> = elsewhere.chain(best.table.rivals(&best.chosen, row)).collect();
    let is_flipped = trials.iter().any(|trial| trial.signs[row][column] != best.signs[row][column]);
    let kind = match rivals.first() {
        Some(_) => AmbiguityKind::Partner,
        None => is_flipped.then_some(AmbiguityKind::Sign)?,
    };
    Some(Doubt { node, kind, rivals: rivals.into_iter().map(|it| columns[it]).collect() })
}
