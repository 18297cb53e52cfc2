//! What is said about a file that can still be read.

use std::collections::HashSet;

use crate::Diagnostic;

/// A list stops growing here, so that a file of nothing but faults takes little memory.
const MOST_NOTES: usize = 1000;

#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub warnings: Vec<Diagnostic>,
    pub remarks: Vec<Diagnostic>,
    pub notices: Vec<Diagnostic>,
    remarked_on: HashSet<String>,
    /// The last misspelt or misplaced element that a file cannot do without.
    pub lost_element: Option<Diagnostic>,
}

impl Notes {
    /// Something that may change the physics.
    pub(crate) fn warn(&mut self, warning: Diagnostic) {
        push(&mut self.warnings, warning);
    }

    /// Something that cannot. Each remark is made once, where it first applies.
    pub(crate) fn remark(&mut self, remark: Diagnostic) {
        if self.remarks.len() <= MOST_NOTES && self.remarked_on.insert(remark.message.clone()) {
            push(&mut self.remarks, remark);
        }
    }

    /// Adds to a refusal the slip that may have caused it.
    pub(crate) fn explain(&self, mut refusal: Diagnostic) -> Diagnostic {
        if let Some(Diagnostic { line: Some(line), message, fix, .. }) = &self.lost_element {
            refusal.fix += &format!("\n  see also line {line}: {message}; {fix}");
        }
        refusal
    }
}

fn push(list: &mut Vec<Diagnostic>, note: Diagnostic) {
    match list.len() {
        ..MOST_NOTES => list.push(note),
        MOST_NOTES => list.push(Diagnostic::new(
            format!("there is more to say than these {MOST_NOTES} messages"),
            "fix them to see the rest",
        )),
        _ => {}
    }
}
