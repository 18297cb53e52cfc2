//! Which joint of B is which joint of A, and where each of B's bodies lies in A's.

mod assignment;
mod cost;
mod poses;
mod settle;
mod subtrees;

use std::collections::BTreeSet;

use model::RobotFile;
use nalgebra::Isometry3;
use results::diff::AmbiguityKind;

use crate::mount::Mount;
use crate::tree::{Node, Tree};
use cost::{DISOBEDIENCE, RESOLUTION, UNPAIRED};
use settle::Settled;
use subtrees::Subtrees;

/// How many joints are tried in each round of the search for one that only one file has.
const SUSPECTS: usize = 12;

/// One body in both files.
pub(crate) struct Match {
    pub nodes: [usize; 2],
    /// Takes coordinates in B's body to coordinates in A's.
    pub a_from_b: Isometry3<f64>,
    /// `None` for the base.
    pub mount: Option<Mount>,
}

/// A choice for one of A's nodes that the files leave open.
pub(crate) struct Doubt {
    pub node: usize,
    pub kind: AmbiguityKind,
    /// B's other nodes that fit.
    pub rivals: Vec<usize>,
}

pub(crate) struct Pairing<'a> {
    /// Every node of each has its partner: the joints that found none are welded.
    pub trees: [Tree<'a>; 2],
    /// In the order of A's nodes.
    pub matches: Vec<Match>,
    pub doubts: Vec<Doubt>,
    cost: f64,
}

type Welds = [BTreeSet<usize>; 2];

impl<'a> Pairing<'a> {
    /// `forced` holds the mechanisms' joints. Check the result: some pairs cannot be had.
    pub(crate) fn find(robots: [&'a RobotFile; 2], forced: &[[usize; 2]]) -> Self {
        let mut inner = Welds::default();
        let mut best = Self::completed(robots, inner.clone(), forced);
        // A joint that only one file has may carry others that both have.
        while best.trees.iter().any(|tree| !tree.welded.is_empty()) {
            let tried = best.suspects(&inner).into_iter().map(|(side, joint)| {
                let mut welds = inner.clone();
                welds[side].insert(joint);
                (Self::completed(robots, welds.clone(), forced), welds)
            });
            match tried.min_by(|one, other| one.0.cost.total_cmp(&other.0.cost)) {
                Some((better, welds)) if better.cost < best.cost - 0.1 => {
                    (best, inner) = (better, welds)
                }
                _ => break,
            }
        }
        best
    }

    pub(crate) fn nodes(&self, pair: &Match) -> [&Node; 2] {
        [0, 1].map(|side| &self.trees[side].nodes[pair.nodes[side]])
    }

    /// The joints that pair, in A's order.
    pub(crate) fn joints(&self) -> impl Iterator<Item = ([&Node; 2], &Mount)> {
        self.matches.iter().filter_map(|it| Some((self.nodes(it), it.mount.as_ref()?)))
    }

    /// Whether these two of the mechanisms' joints are a pair.
    pub(crate) fn has(&self, joints: [usize; 2]) -> bool {
        self.joints().any(|(nodes, _)| nodes.map(Node::index) == joints)
    }

    /// Pairs the robots with these joints welded, and with any other that then finds no partner.
    fn completed(robots: [&'a RobotFile; 2], mut welds: Welds, forced: &[[usize; 2]]) -> Self {
        loop {
            let trees = [0, 1].map(|side| Tree::new(robots[side], welds[side].clone()));
            let Settled { mut matches, doubts, cost } =
                settle::settle(&Subtrees::fit([&trees[0], &trees[1]], forced));
            if trees.iter().all(|tree| tree.nodes.len() == matches.len()) {
                matches.sort_by_key(|it| it.nodes[0]);
                let cost = cost + UNPAIRED * (welds[0].len() + welds[1].len()) as f64;
                let mut pairing = Self { trees, matches, doubts, cost };
                pairing.cost +=
                    DISOBEDIENCE * forced.iter().filter(|&&it| !pairing.has(it)).count() as f64;
                return pairing;
            }
            for (side, tree) in trees.iter().enumerate() {
                let paired: BTreeSet<usize> = matches.iter().map(|it| it.nodes[side]).collect();
                let lone = tree.nodes.iter().enumerate().filter(|(node, _)| !paired.contains(node));
                welds[side].extend(lone.map(|(_, node)| node.index()));
            }
        }
    }

    /// The joints, each with its side, whose welding may mend the pairing: those on the way to a
    /// joint without a partner, from just before the first place where the files disagree.
    fn suspects(&self, inner: &Welds) -> Vec<(usize, usize)> {
        let mut suspects = BTreeSet::new();
        for (side, tree) in self.trees.iter().enumerate() {
            let mechanism = &tree.robot.mechanism;
            let agrees = |&joint: &usize| {
                let pair =
                    self.matches[1..].iter().find(|it| self.nodes(it)[side].index() == joint);
                pair.is_some_and(|it| self.agrees(it))
            };
            for &lone in tree.welded.difference(&inner[side]) {
                let mut way: Vec<usize> = mechanism.carriers(lone + 1).collect();
                way.retain(|joint| !inner[side].contains(joint));
                way.reverse();
                let agreed = way.iter().take_while(|joint| agrees(joint)).count();
                let near = way.into_iter().skip(agreed.saturating_sub(1)).take(4).enumerate();
                suspects.extend(near.map(|(rank, joint)| (rank.abs_diff(1), side, joint)));
            }
        }
        let mut seen = BTreeSet::new();
        let suspects = suspects.into_iter().map(|(_, side, joint)| (side, joint));
        suspects.filter(|&suspect| seen.insert(suspect)).take(SUSPECTS).collect()
    }

    /// Whether a joint lies alike in both files.
    fn agrees(&self, pair: &Match) -> bool {
        pair.mount
            .as_ref()
            .is_none_or(|it| it.tilt() + it.gap() + it.axial_gap() < 100.0 * RESOLUTION)
    }
}
