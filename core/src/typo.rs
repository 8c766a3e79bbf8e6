//! Misspelt words, and how sure one can be of what was meant.

/// How many of the words that may have been meant are offered.
const OFFERED_MAX: usize = 3;
/// A shorter word is one edit away from too many others.
const EVIDENT_LENGTH_MIN: usize = 4;
/// Longer names are not compared, because comparing is quadratic in the length.
const LENGTH_MAX: usize = 100;

/// A word within a finding's span that should be another. Only `check` sees how it is written
/// there, in quotes or as part of a key, and turns the typo into fixes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typo {
    pub written: String,
    /// The likeliest first.
    pub meant: Vec<String>,
    /// There is no real doubt about the first.
    pub is_evident: bool,
}

impl Typo {
    /// The typo that `written` is, if any of the candidates is close to it.
    pub fn among<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut close = Vec::new();
        for candidate in close_to(written, candidates) {
            if close.len() < OFFERED_MAX && !close.contains(&candidate) {
                close.push(candidate);
            }
        }
        let (&(edits, best), others) = close.split_first()?;
        let has_rival = others.iter().any(|&(more, _)| more <= edits + 1);
        Some(Self {
            written: written.to_owned(),
            meant: close.iter().map(|&(_, word)| word.to_owned()).collect(),
            is_evident: !has_rival && is_one_typo_apart(written, best),
        })
    }

    /// Like [`Self::among`], for names that the author chose. Such names often come in series, so
    /// an unknown one may be a member that is yet to be declared.
    pub fn among_names<'a>(
        written: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<Self> {
        let typo = Self::among(written, names)?;
        let is_sure = !could_be_siblings(written, typo.meant.first()?);
        Some(typo.evident_if(is_sure))
    }

    pub fn evident(written: &str, meant: &str) -> Self {
        Self {
            written: written.to_owned(),
            meant: vec![meant.to_owned()],
            is_evident: true,
        }
    }

    /// Unless `is_sure`, the fix is only suggested.
    pub fn evident_if(mut self, is_sure: bool) -> Self {
        self.is_evident &= is_sure;
        self
    }
}

/// The candidates that `name` may be a misspelling of, each after its number of edits, the
/// closest first.
pub fn close_to<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Vec<(usize, &'a str)> {
    rank(name, &mut candidates.into_iter())
}

/// Is not generic, since each of some fifty callers has another kind of list.
fn rank<'a>(name: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Vec<(usize, &'a str)> {
    let name = name.to_lowercase();
    let length = name.chars().count();
    if length > LENGTH_MAX {
        return Vec::new();
    }
    let edits_max = (length / 3).max(1);
    let mut close: Vec<_> = candidates
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= edits_max)
        .map(|it| (strsim::osa_distance(&name, &it.to_lowercase()), it))
        .filter(|&(edits, _)| edits <= edits_max)
        .collect();
    close.sort_by_key(|&(edits, _)| edits);
    close
}

/// Two edits can turn a word into its opposite, as in `inactive`, and `step-2` is not `step-1`.
fn is_one_typo_apart(written: &str, meant: &str) -> bool {
    let [written, meant] = [written, meant].map(|word| word.to_lowercase().replace('_', "-"));
    let digits = |word: &str| word.matches(char::is_numeric).collect::<String>();
    let length = written.chars().count().max(meant.chars().count());
    written == meant
        || length >= EVIDENT_LENGTH_MIN
            && digits(&written) == digits(&meant)
            && strsim::osa_distance(&written, &meant) == 1
}

/// Whether two names that should be equal or unrelated differ by what is probably a typo.
pub fn looks_misspelt(one: &str, other: &str) -> bool {
    one.chars().count().abs_diff(other.chars().count()) <= 1
        && one.len() <= LENGTH_MAX
        && is_one_typo_apart(one, other)
        && !differing_words(one, other).is_some_and(|(one, other)| are_short(&one, &other))
}

/// Whether two close names could be members of one series: `part-a` and `part-b`, `dbRead` and
/// `fsRead`, or `xaxis` and `yaxis`.
fn could_be_siblings(one: &str, other: &str) -> bool {
    let Some((one, other)) = differing_words(one, other) else {
        return false;
    };
    let [ours, theirs] = [&one, &other].map(|word| word.chars().collect::<Vec<_>>());
    let changed: Vec<_> = (0..ours.len().min(theirs.len()))
        .filter(|&at| ours[at] != theirs[at])
        .collect();
    let is_serial_letter = |at: usize| {
        let is_at_an_end = at == 0 || at + 1 == ours.len();
        let is_missed_accent = ours[at].is_ascii() != theirs[at].is_ascii();
        // In a script without case, such as Chinese, one character can be a whole word.
        let is_caseless = !ours[at].is_lowercase();
        !is_missed_accent && (is_at_an_end || is_caseless)
    };
    are_short(&one, &other)
        || ours.len() == theirs.len() && matches!(changed[..], [at] if is_serial_letter(at))
}

fn are_short(one: &str, other: &str) -> bool {
    one.chars().count().max(other.chars().count()) < EVIDENT_LENGTH_MIN
}

/// The first words in which two names differ, unless they differ only in case and separators.
fn differing_words(one: &str, other: &str) -> Option<(String, String)> {
    let (one, other) = (words(one), words(other));
    if one.concat() == other.concat() {
        return None;
    }
    let word = |words: &[String], at: usize| words.get(at).cloned().unwrap_or_default();
    let mut pairs = (0..one.len().max(other.len())).map(|at| (word(&one, at), word(&other, at)));
    pairs.find(|(one, other)| one != other)
}

/// The lowercase words of a name. A word ends at a separator, or before a capital in `camelCase`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    let words = spaced.split(|it: char| it.is_ascii_punctuation() || it.is_whitespace());
    (words.filter(|it| !it.is_empty()).map(str::to_lowercase)).collect()
}
