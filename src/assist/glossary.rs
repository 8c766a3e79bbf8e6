//! The glossary's entries, as a hover shows them.

use crate::glossary::{self, Form};
use crate::model::{Fault, Keyword, Metric, Property};
use crate::syntax::editing::{KeywordUse, Sort};

pub fn explain(sort: Sort, name: &str) -> Option<String> {
    let property = Property::from_name(name).map(|it| ("Property", glossary::property(it)));
    let metric = Metric::from_name(name).map(|it| ("Metric", it.meaning()));
    let (noun, meaning) = match sort {
        Sort::Property => property.or(metric)?,
        Sort::Fault => ("Fault", glossary::fault(Fault::from_name(name)?)),
        Sort::Variable if matches!(name, "me" | "owner" | "nobody") => ("Agent", meaning(name)?),
        Sort::Role if name == "nobody" => ("Giver", meaning("by nobody")?),
        _ => return None,
    };
    Some(format!("{noun} `{name}`: {meaning}."))
}

fn meaning(syntax: &str) -> Option<&'static str> {
    let mut forms = glossary::forms().iter();
    Some(forms.find(|form| form.syntax == syntax)?.meaning)
}

/// The forms that a keyword can be a part of in its block.
pub fn keyword(keyword: &KeywordUse) -> Option<String> {
    let fits = |form: &&Form| form.has(&keyword.phrase) && form.fits(keyword.block);
    let forms = glossary::forms().iter().filter(fits);
    let lines = forms.map(|form| format!("`{}`: {}.", form.syntax, form.meaning));
    let lines: Vec<_> = lines.collect();
    (!lines.is_empty()).then(|| lines.join("\n\n"))
}
