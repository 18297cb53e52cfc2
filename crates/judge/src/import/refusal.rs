//! The finding for a file that an importer refuses, or of which it drops a part.

use backend::{Cause, ImportFault};
use model::{Mend, RobotFile};
use results::record::Finding;

/// A fix spells out at most this many edits.
const MOST_EDITS: usize = 5;

/// `cleaned_loads` tells whether the edits that make the cleaned copy are enough.
pub(super) fn finding(fault: &ImportFault, robot: &RobotFile, cleaned_loads: bool) -> Finding {
    let own_lines = robot.verbatim().is_some_and(|file| !file.expanded);
    let line = fault.line.filter(|_| own_lines);
    let advised = advice(fault, robot);
    let mends = if cleaned_loads || advised.is_none() { robot.mends() } else { Vec::new() };
    let suspects = suspects(&mends, fault, line);
    if !suspects.is_empty() {
        return with_edits(&fault.message, &suspects);
    }
    let fix = advised.unwrap_or_else(|| {
        "Change what the importer names. `harness lint` lists what is doubtful in the file.".into()
    });
    let mut finding = Finding::new(Cause::Import, &fault.message, fix);
    (finding.joint, finding.link) = (fault.joint.clone(), fault.link.clone());
    finding.line = line.or_else(|| robot.line_of(fault.joint.as_deref(), fault.link.as_deref()));
    finding
}

/// A finding at the first of some edits, which are its fix.
pub(super) fn with_edits(message: &str, mends: &[&Mend]) -> Finding {
    let spelled = |mend: &&Mend| {
        let place = mend.line.map_or("In your file".into(), |line| format!("At line {line}"));
        let part = match (&mend.joint, &mend.link) {
            (Some(joint), _) => format!(", in joint `{joint}`"),
            (_, Some(link)) => format!(", in link `{link}`"),
            _ => String::new(),
        };
        let stop = if mend.fix.ends_with('?') { "" } else { "." };
        format!("{place}{part}: {}{stop}", mend.fix)
    };
    let mut sentences: Vec<String> = mends.iter().take(MOST_EDITS).map(spelled).collect();
    if let more @ 1.. = mends.len().saturating_sub(MOST_EDITS) {
        sentences.push(format!("Then check again, for {more} more."));
    }
    let mut finding = Finding::new(Cause::Import, message, sentences.join(" "));
    if let Some(first) = mends.first() {
        (finding.joint, finding.link, finding.line) =
            (first.joint.clone(), first.link.clone(), first.line);
    }
    finding
}

/// The edits at the place that the engine names, then any other that could matter: an importer
/// stops at its first fault.
fn suspects<'a>(mends: &'a [Mend], fault: &ImportFault, line: Option<u32>) -> Vec<&'a Mend> {
    let same = |a: &Option<String>, b: &Option<String>| a.is_some() && a == b;
    let on_the_line = |mend: &Mend| line.is_some() && mend.line == line;
    let in_the_part =
        |mend: &Mend| same(&mend.joint, &fault.joint) || same(&mend.link, &fault.link);
    let mut suspects: Vec<&Mend> = mends.iter().collect();
    suspects.sort_by_key(|mend| (!on_the_line(mend), !in_the_part(mend), mend.cosmetic));
    suspects
}

/// For a fault of what the file says, and not of how it is written.
fn advice(fault: &ImportFault, robot: &RobotFile) -> Option<String> {
    fault.fix.clone().or_else(|| {
        let links = robot.mechanism.parts().links();
        let link = links.iter().find(|link| Some(&link.name) == fault.link.as_ref())?;
        let doubt = robot.doubt_about_inertia(link)?;
        Some(format!("In your file, {}. To mend it, {}.", doubt.message, doubt.fix))
    })
}
