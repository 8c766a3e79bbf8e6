//! Small pieces of HTML.

/// Makes text safe between tags and inside a quoted attribute.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            '\'' => safe.push_str("&#39;"),
            _ => safe.push(character),
        }
    }
    safe
}

/// One of our own sentences, with what it has in backticks set as code.
pub fn sentence(text: &str) -> String {
    // A backtick without a partner is part of somebody's name.
    if text.matches('`').count() % 2 == 1 {
        return escape(text);
    }
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => escape(part),
        _ => format!("<code>{}</code>", escape(part)),
    };
    text.split('`').enumerate().map(part).collect()
}

/// The markup of each item, on a line of its own.
pub fn each<T>(items: impl IntoIterator<Item = T>, mut markup: impl FnMut(T) -> String) -> String {
    let lines = items.into_iter().map(|item| markup(item) + "\n");
    lines.collect()
}

/// Lets wide content scroll by itself, by keyboard too, so that the page keeps the screen's width.
pub fn scrolling(label: &str, markup: &str) -> String {
    let label = escape(label);
    format!(
        "<div class=\"scroll\" role=\"group\" aria-label=\"{label}\" tabindex=\"0\">{markup}</div>\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(
            escape("<a b=\"c\" d='e'>&amp;"),
            "&lt;a b=&quot;c&quot; d=&#39;e&#39;&gt;&amp;amp;"
        );
        assert_eq!(sentence("a `<b>` c"), "a <code>&lt;b&gt;</code> c");
        assert_eq!(sentence("a`<b>"), "a`&lt;b&gt;");
    }
}
