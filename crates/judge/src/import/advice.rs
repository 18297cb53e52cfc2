//! Fits a finding's advice to the robot: the backend's own for it, and what is doubtful in the file.

use backend::{Advice, Cause, Description};
use model::RobotFile;
use model::mechanism::Link;
use results::record::Finding;

/// Only the engine's general advice is replaced. What the diagnosis has written itself stays,
/// behind any advice for that very link or joint.
pub(super) fn fit(
    finding: &mut Finding,
    advice: &[Advice],
    description: &Description,
    robot: &RobotFile,
) {
    let links = suspect_links(finding, robot);
    let names_it = |advice: &Advice| {
        links.iter().any(|link| advice.links.contains(&link.name))
            || finding.joint.as_ref().is_some_and(|joint| advice.joints.contains(joint))
    };
    let general = diagnosis::advice(description, finding.cause);
    let is_general = !general.is_empty() && finding.fix.contains(&general);
    let fits = |advice: &&Advice| {
        let for_all = advice.links.is_empty() && advice.joints.is_empty();
        advice.cause == finding.cause && (names_it(advice) || for_all && is_general)
    };
    let fitting: Vec<&str> = advice.iter().filter(fits).map(|advice| &*advice.text).collect();
    finding.fix = match fitting.join(" ") {
        fitting if fitting.is_empty() => finding.fix.clone(),
        fitting if is_general => finding.fix.replacen(&general, &fitting, 1),
        fitting => format!("{fitting} {}", finding.fix),
    };
    let doubt = || links.iter().find_map(|link| robot.doubt_about_inertia(link));
    if finding.cause == Cause::Inertia
        && let Some(doubt) = doubt()
    {
        let line = doubt.line.map_or(String::new(), |line| format!("at line {line}, "));
        finding.fix = format!(
            "Your file is the likelier culprit: {line}{}. So first {}. If you do mean it: {}",
            doubt.message, doubt.fix, finding.fix
        );
    }
}

/// The finding's link first, then those welded to it, since motion cannot tell them apart.
fn suspect_links<'a>(finding: &Finding, robot: &'a RobotFile) -> Vec<&'a Link> {
    let (mechanism, links) = (&robot.mechanism, robot.mechanism.parts().links());
    let Some(own) = links.iter().position(|link| Some(&link.name) == finding.link.as_ref()) else {
        return Vec::new();
    };
    let welded =
        mechanism.bodies()[mechanism.placement(own).0].links.iter().filter(|&&it| it != own);
    [&own].into_iter().chain(welded).map(|&link| &links[link]).collect()
}
