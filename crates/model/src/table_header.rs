//! What the header of a lookup table's column says that it holds.

use std::fmt;

/// What a column holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quantity {
    Angle,
    Lift,
    Drag,
    Area,
}

/// Words that leave a name's meaning as it is.
const QUALIFIERS: &str = "the of at in sail main mainsail jib wing wingsail foil airfoil rudder keel \
    coefficient coefficients coeff coeffs coef value values total mean avg measured exp cfd sim re d";

/// Words that make another quantity of a coefficient.
const OTHER_THAN_COEFFICIENT: &str =
    "n kn newton newtons lb lbf kgf force ratio over per slope moment cm ld";

/// Units of area other than m².
const OTHER_THAN_METRES: &str = "mm cm dm ft feet sqft inch inches";

impl Quantity {
    fn names(self) -> &'static str {
        match self {
            Self::Angle => "angle angles alpha α aoa deg degrees",
            Self::Lift => "lift cl",
            Self::Drag => "drag cd",
            Self::Area => "area areas",
        }
    }

    /// Its own qualifiers.
    fn details(self) -> &'static str {
        match self {
            Self::Angle => "attack degree rad radian radians",
            Self::Lift | Self::Drag => "",
            Self::Area => "m sq sqm projected planform",
        }
    }

    /// The plainest header for it.
    pub(crate) fn heading(self) -> &'static str {
        self.names().split(' ').next().unwrap_or_default()
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Angle => "the angle of attack",
            Self::Lift => "the lift coefficient",
            Self::Drag => "the drag coefficient",
            Self::Area => "the area in m²",
        })
    }
}

/// One cell of a header.
pub(crate) struct Heading {
    words: Vec<String>,
    is_ratio: bool,
}

fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

impl Heading {
    pub(crate) fn of(cell: &str) -> Self {
        let cell = cell.to_lowercase();
        let mut words: Vec<String> = Vec::new();
        for word in cell.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty()) {
            match words.last_mut() {
                // As in `C_L` and `C_{D}`.
                Some(last) if last == "c" => last.push_str(word),
                _ => words.push(word.into()),
            }
        }
        // A slash can also set off a unit, as in `alpha / deg`.
        let is_divisor =
            |it: &str| it.trim_start().starts_with(['c', 'd', 'l']) && !it.contains("deg");
        Self { words, is_ratio: cell.split('/').skip(1).any(is_divisor) }
    }

    fn has(&self, words: &str) -> bool {
        self.words.iter().any(|word| is_among(word, words))
    }

    /// Whether it names the quantity, and says nothing more that could matter.
    pub(crate) fn names(&self, quantity: Quantity) -> bool {
        let known = [quantity.names(), quantity.details(), QUALIFIERS];
        self.has(quantity.names())
            && !self.is_ratio
            && self.words.iter().all(|word| known.iter().any(|words| is_among(word, words)))
    }

    /// Whether it plainly stands for something else. A word in another language does not.
    pub(crate) fn rules_out(&self, quantity: Quantity) -> bool {
        let others = [Quantity::Lift, Quantity::Drag, Quantity::Area].into_iter();
        self.is_ratio
            || others.filter(|&other| other != quantity).any(|other| self.has(other.names()))
            || self.has(if quantity == Quantity::Area {
                OTHER_THAN_METRES
            } else {
                OTHER_THAN_COEFFICIENT
            })
    }

    pub(crate) fn is_in_radians(&self) -> bool {
        self.has("rad radian radians")
    }
}
