//! Lists of names as messages give them.

/// How many names a message spells out.
const NAMES_MAX: usize = 6;

/// "`a`, `b` and `c`"
pub fn all_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    list(names, "and")
}

/// "`a`, `b` or `c`"
pub fn any_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    list(names, "or")
}

fn list<'a>(names: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(NAMES_MAX);
    let mut words: Vec<_> = shown.map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => {}
        more => words.push(format!("{more} more")),
    }
    match words.pop() {
        Some(last) if !words.is_empty() => format!("{} {conjunction} {last}", words.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// "`a` -> `b` -> `c`", without the middle if it is long.
pub fn route<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut words: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if words.len() > 2 * NAMES_MAX {
        let middle = NAMES_MAX / 2..words.len() - NAMES_MAX / 2;
        let gap = format!("({} more)", middle.len());
        words.splice(middle, [gap]);
    }
    words.join(" -> ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_stay_short() {
        assert_eq!(all_of(["a"]), "`a`");
        assert_eq!(any_of(["a", "b", "c"]), "`a`, `b` or `c`");
        assert_eq!(all_of(["a"; 9]), "`a`, `a`, `a`, `a`, `a`, `a` and 3 more");
        assert_eq!(
            route(["a"; 20]),
            "`a` -> `a` -> `a` -> (14 more) -> `a` -> `a` -> `a`"
        );
    }
}
