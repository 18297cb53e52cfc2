use backend::{Cause, Description};

#[test]
fn every_cause_has_a_summary_details_and_a_fix() {
    for &cause in Cause::ALL {
        let explanation = diagnosis::explain(cause);
        assert!(explanation.summary.ends_with('.') && explanation.details.len() > 100, "{cause}");
        assert!(explanation.advice.ends_with('.') && !explanation.advice.contains('\n'), "{cause}");
    }
}

#[test]
fn the_docs_have_the_same_text() {
    let read = |path: &str| {
        std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    assert!(read("src/causes.md") == read("../../docs/causes.md"), "copy src/causes.md to docs/");
}

#[test]
fn the_backend_has_the_first_word() {
    let description =
        Description { advice: [(Cause::Sleep, "wake it".into())].into(), ..Description::default() };
    assert_eq!(diagnosis::advice(&description, Cause::Sleep), "wake it");
    assert_eq!(
        diagnosis::advice(&description, Cause::Gravity),
        diagnosis::explain(Cause::Gravity).advice
    );
}
