//! A comparison as Markdown.

use results::diff::Diff;

use super::{Account, DIFFERENCES, Entry};
use crate::ci::markup::{mark, plain, prose, section, table};
use crate::outcome::Standing;
use crate::text;

/// Among a project's verdicts, a pair shows no more than this.
const MOST_ENTRIES: usize = 5;

/// All of [`diff_summary`](crate::diff_summary), small enough for a comment on a pull request.
pub fn diff_markdown(diff: &Diff) -> String {
    let account = Account::of(diff);
    let standing = if diff.same { Standing::Pass } else { Standing::Fail };
    let file = |(letter, file, held): (_, _, String)| {
        format!("- {letter}: {} ({})\n", plain(file), plain(&held))
    };
    let mut page = format!("## {} A and B are {}\n\n", mark(standing), account.verdict());
    page += &account.files().map(file).concat();
    let details =
        |entry: &Entry| entry.details().into_iter().map(|it| format!("  - {}\n", prose(&it)));
    let entries = account
        .entries
        .iter()
        .map(|it| format!("- {}\n{}", entry(it), details(it).collect::<String>()));
    page += &section(DIFFERENCES, "", entries.collect());
    for (heading, sentences) in &account.sections {
        page += &section(
            heading,
            "",
            sentences.iter().map(|it| format!("- {}\n", prose(it))).collect(),
        );
    }
    for mapping in &account.mappings {
        page += &table(mapping.title, &mapping.headings.map(String::from), &mapping.rows);
    }
    page
}

pub(crate) fn pair_markdown(diff: &Diff, standing: Standing) -> String {
    let (account, name) = (Account::of(diff), plain(&text::name(&diff.name)));
    let mut item =
        format!("- {} {} **{name}**: {}\n", mark(standing), standing.word(), account.verdict());
    if standing == Standing::Fail {
        item.extend(
            account.entries.iter().take(MOST_ENTRIES).map(|it| format!("  - {}\n", entry(it))),
        );
        if let more @ 1.. = account.entries.len().saturating_sub(MOST_ENTRIES) {
            item += &format!("  - And {more} more.\n");
        }
    }
    item
}

fn entry(entry: &Entry) -> String {
    format!("{}: **{}**", prose(&entry.subject), plain(&entry.change))
}
