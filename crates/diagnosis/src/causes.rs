//! What each cause means, from the same text as the page of causes.

use backend::{Cause, Description};

/// A section for each cause: a summary, details, and last a paragraph that starts with [`FIX`].
const PAGE: &str = include_str!("causes.md");
const FIX: &str = "**Fix.** ";

/// What a cause means and what to do about it, in Markdown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// What it is, in a sentence.
    pub summary: &'static str,
    /// Where it comes from and how it is recognised, in a few paragraphs.
    pub details: &'static str,
    /// What to do about it in any engine.
    pub advice: &'static str,
}

/// What a cause means and what to do about it.
pub fn explain(cause: Cause) -> Explanation {
    let section = PAGE
        .split("\n## ")
        .find_map(|section| section.strip_prefix(cause.name())?.strip_prefix("\n\n"));
    let (summary, rest) = section.unwrap_or_default().split_once("\n\n").unwrap_or_default();
    let (details, advice) = rest.split_once(FIX).unwrap_or_default();
    Explanation { summary, details: details.trim(), advice: advice.trim() }
}

/// What to do about a cause: the backend's own advice, or else what holds for any engine.
pub fn advice(description: &Description, cause: Cause) -> String {
    description.advice.get(&cause).cloned().unwrap_or_else(|| explain(cause).advice.to_owned())
}
