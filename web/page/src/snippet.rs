//! The text that embeds the demo in another page.

/// The element's attributes, with the site that serves it.
pub struct Snippet<'a> {
    /// The site's address, which ends in a slash.
    pub site: &'a str,
    /// Where that site will be once it is published, with a slash at its end unless it is empty.
    pub published: &'a str,
    pub attributes: &'a [(&'static str, String)],
}

fn quoted(value: &str) -> String {
    format!("\"{}\"", value.replace('&', "&amp;").replace('"', "&quot;"))
}

impl Snippet<'_> {
    /// The attributes that have a value, with the site's own files under `folder`.
    fn given(&self, folder: &str) -> Vec<(&'static str, String)> {
        let moved = |(name, value): &(&'static str, String)| match value.strip_prefix(self.site) {
            Some(path) if *name != "api" => (*name, format!("{folder}{path}")),
            _ => (*name, value.clone()),
        };
        self.attributes.iter().filter(|(_, value)| !value.is_empty()).map(moved).collect()
    }

    pub fn element(&self) -> String {
        let attribute = |(name, value): (&str, String)| format!(" {name}={}", quoted(&value));
        let attributes = String::from_iter(self.given(self.published).into_iter().map(attribute));
        let script = quoted(&format!("{}leeway/leeway.js", self.published));
        format!("<script type=\"module\" src={script}></script>\n<leeway-demo{attributes}></leeway-demo>")
    }

    /// `with_query` adds parameters to an address. The frame's page lies in the site, and reads addresses from there.
    pub fn frame(&self, with_query: fn(&str, &[(&str, String)]) -> String) -> String {
        let address = quoted(&with_query(&format!("{}embed.html", self.published), &self.given("")));
        format!(
            "<iframe src={address} title=\"Leeway\" width=\"100%\" height=\"820\" allow=\"clipboard-write\" loading=\"lazy\" frameborder=\"0\"></iframe>"
        )
    }
}

/// An address that starts with a host, as people type it, gets its scheme. A path stays one.
pub fn with_scheme(typed: &str) -> String {
    let first = typed.split('/').next().unwrap_or_default();
    let is_host = first.trim_matches('.').contains('.');
    format!("{}{typed}", if is_host { "https://" } else { "" })
}

/// Whether a host is this machine or one beside it, which no visitor of a published page reaches.
pub fn is_private_host(host: &str) -> bool {
    let is_numeric = host.bytes().all(|letter| letter == b'.' || letter.is_ascii_digit());
    let is_private = match host.strip_prefix("172.").and_then(|rest| rest.split_once('.')) {
        Some((second, _)) => second.len() == 2 && ("16".."32").contains(&second),
        None => ["0.", "10.", "127.", "192.168."].iter().any(|start| host.starts_with(start)),
    };
    let is_named_so = [".localhost", ".local"].iter().any(|end| host.ends_with(end));
    is_numeric && is_private || is_named_so || ["localhost", "[::1]", "[::]"].contains(&host)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_host_gets_its_scheme_and_nothing_else_does() {
        assert_eq!(with_scheme("me.github.io/demo"), "https://me.github.io/demo");
        for typed in ["http://me.org/demo", "//me.org", "/demo.v2", "../demo", "demo/v1.2"] {
            assert_eq!(with_scheme(typed), typed);
        }
    }

    #[test]
    fn a_previews_addresses_become_those_of_the_published_site() {
        let attributes = [
            ("src", "http://localhost:8000/demo/photos/a.jpg".into()),
            ("profile", "https://example.org/p.json".into()),
            ("label", "\"a\" & b".into()),
            ("theme", String::new()),
        ];
        let snippet = Snippet { site: "http://localhost:8000/demo/", published: "demo/", attributes: &attributes };
        assert_eq!(
            snippet.element(),
            "<script type=\"module\" src=\"demo/leeway/leeway.js\"></script>\n<leeway-demo src=\"demo/photos/a.jpg\" \
             profile=\"https://example.org/p.json\" label=\"&quot;a&quot; &amp; b\"></leeway-demo>"
        );
        let frame = snippet.frame(|path, parameters| format!("{path}?src={}", parameters[0].1));
        assert!(frame.starts_with("<iframe src=\"demo/embed.html?src=photos/a.jpg\""), "{frame}");
    }

    #[test]
    fn the_hosts_that_file_servers_print_are_private() {
        for host in ["localhost", "0.0.0.0", "[::]", "127.0.0.1", "192.168.1.7", "172.20.0.2", "mine.local"] {
            assert!(is_private_host(host), "{host}");
        }
        for host in ["you.github.io", "10.example.org", "172.2.0.1", "172.200.0.1", "8.8.8.8"] {
            assert!(!is_private_host(host), "{host}");
        }
    }
}
