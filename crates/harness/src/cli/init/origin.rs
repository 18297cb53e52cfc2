//! Git addresses. The build script uses this too, so that no password gets into the program.

/// The address that needs no key and holds no password. A folder on this machine has none.
pub(super) fn public(url: &str) -> Option<String> {
    let url = url.split('?').next()?;
    let (host, path) = match url.split_once("://") {
        Some(("https" | "ssh", rest)) => rest.split_once('/')?,
        Some(_) => return None,
        None => url.split_once(':').filter(|(host, _)| host.contains('@'))?,
    };
    Some(format!("https://{}/{path}", host.rsplit('@').next()?))
}

#[cfg(test)]
mod tests {
    use super::public;

    #[test]
    fn an_address_loses_its_keys_and_passwords() {
        for url in [
            "https://example.com/a/b.git",
            "https://me:secret@example.com/a/b.git?branch=main",
            "git@example.com:a/b.git",
            "ssh://git@example.com/a/b.git",
        ] {
            assert_eq!(public(url).as_deref(), Some("https://example.com/a/b.git"));
        }
        for local in ["", "/home/me/b", "file:///home/me/b", "C:/b"] {
            assert_eq!(public(local), None);
        }
    }
}
