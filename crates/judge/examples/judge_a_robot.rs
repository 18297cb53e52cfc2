//! Judges Rapier, as a user gets it, on the pendulum.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../urdf/pendulum.urdf");
    let trial =
        judge::Trial::of_robot(model::RobotFile::read(file.as_ref())?, &Default::default())?;
    let rapier = std::sync::Arc::new(rapier_backend::Rapier);
    let run = trial.judge(&backend::Engine::new(rapier, "rapier:stock".parse()?)?).run;
    assert_eq!(run.findings[0].cause, backend::Cause::Damping);
    assert_eq!(run.findings[0].joint.as_deref(), Some("pivot"));
    Ok(())
}
