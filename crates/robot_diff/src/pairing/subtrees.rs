//! How well each subtree of A fits each subtree of B, whatever carries them.
//!
//! Two hinged subtrees can be laid on each other without knowing their parents, so every pair at
//! one depth is fitted once, from the leaves inwards.

use std::collections::HashMap;
use std::f64::consts::PI;

use nalgebra::{Isometry3, Point3};

use super::assignment::Table;
use super::cost::{self, Cost, DISOBEDIENCE, RESOLUTION, TIE, UNPAIRED, loss};
use super::poses::{Both, Features, Line, turned};
use crate::mount::{Mount, child_at, parent_at, zeros_by_terms};
use crate::tree::{Node, Tree};

pub(super) const SIGNS: [f64; 2] = [1.0, -1.0];

/// How many joints further a pose is tried where their own fits disagree with it.
pub(super) const LOOKAHEAD: usize = 3;

/// Poses come from this many of a body's children, each with this many of its likeliest partners.
const WITNESSES: usize = 3;
const PARTNERS: usize = 6;

/// Two subtrees, laid on each other as well as they can be.
#[derive(Clone, Copy)]
struct Fit {
    /// Of the two joints alone.
    joints: Cost,
    /// Of all that they carry.
    carried: Cost,
    a_from_b: Isometry3<f64>,
    /// Whether no other turn about the joint fits as well.
    is_firm: bool,
}

/// Two bodies at one pose, with their children paired.
pub(super) struct Trial {
    pub cost: Cost,
    pub a_from_b: Isometry3<f64>,
    pub table: Table,
    /// For each child in A, the place of its partner among the children in B.
    pub chosen: Vec<Option<usize>>,
    /// The better sign for each cell of the table.
    pub signs: Vec<Vec<f64>>,
}

pub(super) struct Subtrees<'a> {
    pub trees: Both<&'a Tree<'a>>,
    /// By the two nodes, for each of the [`SIGNS`].
    fits: HashMap<Both<usize>, Both<Fit>>,
}

impl<'a> Subtrees<'a> {
    /// `forced` holds the mechanisms' joints.
    pub(super) fn fit(trees: Both<&'a Tree<'a>>, forced: &[Both<usize>]) -> Self {
        let [a, b] = trees.map(|tree| tree.nodes.iter().enumerate().skip(1));
        let level = |(own, node): (usize, &'a Node)| {
            b.clone().filter(|(_, it)| it.depth == node.depth).map(move |(other, _)| [own, other])
        };
        let mut subtrees = Self { trees, fits: HashMap::new() };
        for pair in a.rev().flat_map(level) {
            let nodes = subtrees.nodes(pair);
            let mut joints = cost::of_joints(nodes);
            for [own, other] in forced {
                if (*own == nodes[0].index()) != (*other == nodes[1].index()) {
                    joints.evidence += DISOBEDIENCE;
                }
            }
            let features = subtrees.features(pair);
            let fits = SIGNS.map(|sign| subtrees.fit_one(pair, sign, joints, &features));
            subtrees.fits.insert(pair, fits);
        }
        subtrees
    }

    pub(super) fn nodes(&self, pair: Both<usize>) -> Both<&'a Node> {
        [0, 1].map(|side| &self.trees[side].nodes[pair[side]])
    }

    fn fit_one(&self, pair: Both<usize>, sign: f64, joints: Cost, features: &Features) -> Fit {
        let poses = self.on_own_axis(pair, sign, features);
        let best = self.best(pair, &poses, |_| Cost::default()).swap_remove(0);
        let bound = best.cost.evidence + TIE;
        let fits_too = |angle| {
            let pose = turned(&best.a_from_b, &self.nodes(pair)[0].joint.axis, angle);
            self.try_pose(pair, &pose, LOOKAHEAD, bound).is_some()
        };
        let is_firm = self.nodes(pair)[0].slides() || !(fits_too(1.0) || fits_too(PI));
        Fit { joints, carried: best.cost, a_from_b: best.a_from_b, is_firm }
    }

    /// The poses that lay two bodies' own joints on each other.
    pub(super) fn on_own_axis(
        &self,
        pair: Both<usize>,
        sign: f64,
        features: &Features,
    ) -> Vec<Isometry3<f64>> {
        let [a, b] = self.nodes(pair);
        let own = Line {
            points: [Point3::origin(); 2],
            directions: [*a.joint.axis, sign * *b.joint.axis],
        };
        if a.slides() || b.slides() { features.along(own) } else { features.about(own) }
    }

    /// What two bodies' masses and their likeliest children say of the pose.
    pub(super) fn features(&self, pair: Both<usize>) -> Features {
        let [a, b] = self.nodes(pair);
        let mut features = Features::of_masses([a, b]);
        let mut witnesses = a.children.clone();
        witnesses
            .sort_by_key(|&child| std::cmp::Reverse(self.trees[0].nodes[child].joints_carried));
        for &own in witnesses.iter().take(WITNESSES) {
            let doubt = |&other: &usize| {
                let [one, two] = self.nodes([own, other]).map(|node| node.eccentricity);
                let fits = self.fits[&[own, other]].map(|it| (it.joints + it.carried).total());
                (fits[0].min(fits[1]) + loss((one - two).abs() / a.length), other)
            };
            let mut partners: Vec<(f64, usize)> = b.children.iter().map(doubt).collect();
            partners.sort_by(|one, other| one.0.total_cmp(&other.0));
            let worst = partners.first().map_or(0.0, |best| best.0 + UNPAIRED);
            for &(_, other) in partners.iter().take(PARTNERS).filter(|it| it.0 <= worst) {
                let children @ [one, two] = self.nodes([own, other]);
                for (sign, fit) in SIGNS.into_iter().zip(&self.fits[&[own, other]]) {
                    let anchor = two.joint.parent_from_joint * fit.a_from_b.inverse();
                    features.lines.push(Line {
                        points: [one.joint.parent_from_joint, anchor]
                            .map(|it| it * Point3::origin()),
                        directions: [one.direction(), sign * two.direction()],
                    });
                    let zeros = zeros_by_terms(children, sign).take(1).chain([0.0]);
                    features
                        .poses
                        .extend(zeros.map(|zero| parent_at(children, &fit.a_from_b, zero)));
                }
            }
        }
        features
    }

    /// The cheapest of some poses, and after it those that fit as well. `extra` adds to each cost.
    pub(super) fn best(
        &self,
        pair: Both<usize>,
        poses: &[Isometry3<f64>],
        extra: impl Fn(&Isometry3<f64>) -> Cost,
    ) -> Vec<Trial> {
        let mut trials: Vec<Trial> = Vec::new();
        let mut least = f64::INFINITY;
        for pose in poses {
            let extra = extra(pose);
            let bound = least + TIE - extra.evidence;
            if let Some(mut trial) = self.try_pose(pair, pose, LOOKAHEAD, bound) {
                trial.cost += extra;
                least = least.min(trial.cost.total());
                trials.retain(|earlier| earlier.cost.evidence < least + TIE);
                trials.push(trial);
            }
        }
        trials.sort_by(|one, other| one.cost.total().total_cmp(&other.cost.total()));
        let bound = trials[0].cost.evidence + TIE;
        trials.retain(|trial| trial.cost.evidence <= bound);
        trials
    }

    /// `None` if its evidence is over the bound.
    pub(super) fn try_pose(
        &self,
        pair: Both<usize>,
        a_from_b: &Isometry3<f64>,
        lookahead: usize,
        bound: f64,
    ) -> Option<Trial> {
        let [a, b] = self.nodes(pair);
        let weighs = pair[0] > 0 || self.trees.iter().all(|tree| tree.weighs_its_base());
        let masses = if weighs { cost::of_masses([a, b], a_from_b) } else { Cost::default() };
        let lone = |side: usize, children: &[usize]| {
            let carried = children.iter().map(|&it| self.trees[side].nodes[it].joints_carried);
            carried.map(|joints| UNPAIRED * joints as f64).collect()
        };
        let (lone_rows, lone_columns) = (lone(0, &a.children), lone(1, &b.children));
        let mut table = Table { rows: Vec::new(), lone_rows, lone_columns };
        let (mut signs, mut at_least) = (Vec::new(), masses.evidence);
        for (&own, &alone) in a.children.iter().zip(&table.lone_rows) {
            if at_least > bound {
                return None;
            }
            let joined =
                |&other| self.joined([own, other], a_from_b, a.length.max(b.length), lookahead);
            let (row, row_signs): (Vec<Cost>, _) = b.children.iter().map(joined).unzip();
            at_least += row.iter().map(|cost| cost.evidence).fold(alone, f64::min);
            table.rows.push(row);
            signs.push(row_signs);
        }
        let chosen = table.assign();
        let cost = masses + table.cost(&chosen);
        let is_over = cost.evidence > bound;
        (!is_over).then_some(Trial { cost, a_from_b: *a_from_b, table, chosen, signs })
    }

    /// The cost of two subtrees on parents at this pose, with the sign that goes with it.
    fn joined(
        &self,
        pair: Both<usize>,
        parent: &Isometry3<f64>,
        length: f64,
        lookahead: usize,
    ) -> (Cost, f64) {
        let nodes @ [a, b] = self.nodes(pair);
        let side = usize::from(a.direction().dot(&(parent * b.direction())) < -RESOLUTION);
        let (sign, fit) = (SIGNS[side], &self.fits[&pair][side]);
        let mount = Mount::of(nodes, sign, parent, &fit.a_from_b, length);
        let mut carried = cost::of_axes(&mount) + fit.carried;
        // The fit chose for itself what the joint cannot move. The parent's choice may be as good.
        let unmoved = if a.slides() { mount.gap() + mount.twist.abs() } else { mount.axial_gap() };
        let is_in_line = mount.tilt() < 0.1 && (a.slides() || mount.gap() < 10.0 * RESOLUTION);
        if lookahead > 0 && unmoved > RESOLUTION && is_in_line {
            let pose = child_at(nodes, parent, mount.zero);
            let axes = cost::of_axes(&Mount::of(nodes, sign, parent, &pose, length));
            let bound = carried.evidence - axes.evidence;
            carried = self
                .try_pose(pair, &pose, lookahead - 1, bound)
                .map_or(carried, |it| it.cost + axes);
        }
        if fit.is_firm {
            let Cost { evidence, habit } = cost::of_zero(nodes, &mount);
            carried += Cost { evidence: evidence / 2.0, habit: habit / 4.0 };
        }
        (fit.joints + carried, sign)
    }
}
