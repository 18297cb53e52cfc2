//! Joints that move together. Which of them a file calls the leader is no difference.

use std::collections::HashMap;

use results::diff::{Aspect, Quantity};

use super::{Findings, Measured, unit};
use crate::mount::span;

/// A joint's position as `multiplier` · q + `offset`, where q is that of another of A's nodes.
#[derive(Clone, Copy)]
struct Tie {
    to: usize,
    multiplier: f64,
    offset: f64,
}

impl Findings<'_> {
    pub(super) fn couplings(&mut self) {
        let (pairing, ties) = (self.pairing, [0, 1].map(|side| self.ties(side)));
        for (index, pair) in pairing.matches.iter().enumerate().skip(1) {
            let (nodes, ties) = (pairing.nodes(pair), [0, 1].map(|side| ties[side].get(&index)));
            let leaders =
                ties.map(|tie| tie.map(|tie| &*pairing.trees[0].nodes[tie.to].joint.name));
            let unlike =
                self.add_to_joint(nodes, Measured::kinds(Quantity::Coupling, leaders, 1.0));
            let (None, [Some(own), Some(other)]) = (unlike, ties) else { continue };
            let (multipliers, span) = ([own.multiplier, other.multiplier], span(nodes[0]));
            let ratio = Measured::amounts(Quantity::Coupling, multipliers, "", 1.0);
            let is_unlike = self.add_to_joint(nodes, ratio.of(Aspect::Multiplier)).is_some();
            // Another multiplier moves the offset too, wherever the leader's zero is not the same.
            let zero = pairing.matches[own.to].mount.as_ref().map_or(0.0, |mount| mount.zero);
            let apart = |at: f64| {
                (own.offset - other.offset + at * (multipliers[0] - multipliers[1])).abs()
            };
            let apart = if is_unlike { apart(0.0).min(apart(zero)) } else { apart(0.0) };
            let offsets = [own.offset, other.offset];
            let offset = Measured::amounts(
                Quantity::Coupling,
                offsets,
                unit(nodes[0], "rad", "m"),
                1.0 / span,
            );
            self.add_to_joint(
                nodes,
                Measured { relative: apart / span, ..offset }.of(Aspect::Offset),
            );
        }
    }

    /// One file's couplings in A's terms, each to the first of the joints that move together.
    fn ties(&self, side: usize) -> HashMap<usize, Tie> {
        // For each leader in the file: the nodes that move with it, as A counts their positions.
        let mut groups: HashMap<usize, Vec<Tie>> = HashMap::new();
        for (to, pair) in self.pairing.matches.iter().enumerate() {
            let (Some(mount), node) = (&pair.mount, self.pairing.nodes(pair)[side]) else {
                continue;
            };
            let (leader, multiplier, offset) = node
                .joint
                .coupling
                .map_or((node.index(), 1.0, 0.0), |it| (it.leader, it.multiplier, it.offset));
            let (multiplier, offset) = if side == 0 {
                (multiplier, offset)
            } else {
                (mount.sign * multiplier, mount.in_a(offset))
            };
            groups.entry(leader).or_default().push(Tie { to, multiplier, offset });
        }
        let mut ties = HashMap::new();
        for group in groups.values() {
            let Some(first) = group.iter().find(|member| member.multiplier != 0.0) else {
                continue;
            };
            for member in group.iter().filter(|member| member.to != first.to) {
                let multiplier = member.multiplier / first.multiplier;
                let offset = member.offset - multiplier * first.offset;
                ties.insert(member.to, Tie { to: first.to, multiplier, offset });
            }
        }
        ties
    }
}
