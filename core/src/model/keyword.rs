//! Closed sets of words, spelt the same in files, flags and reports.

use crate::diagnostic::nearest;
use crate::typo::Typo;

pub trait Keyword: Copy + 'static {
    /// What one of them is called in a message, such as "fault".
    const NOUN: &'static str;
    const ALL: &'static [Self];

    fn name(self) -> &'static str;

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|word| word.name() == name)
    }

    fn typo(name: &str) -> Option<Typo> {
        Typo::among(name, Self::ALL.iter().map(|word| word.name()))
    }

    /// Advice for someone who wrote `name`, which is none of the words.
    fn advice(name: &str) -> String {
        let names = Self::ALL.iter().map(|word| word.name());
        match nearest(name, names.clone()) {
            Some(close) => format!("did you mean `{close}`?"),
            None => format!("use one of `{}`", names.collect::<Vec<_>>().join("`, `")),
        }
    }
}

/// Declares an enum that is a [`Keyword`], and that parses, prints and serialises as its word.
#[macro_export]
macro_rules! define_keywords {
    (
        $(#[$attribute:meta])*
        $name:ident as $noun:literal { $($(#[$note:meta])* $variant:ident = $word:literal,)+ }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$note])* #[serde(rename = $word)] $variant,)+
        }

        impl $crate::model::Keyword for $name {
            const NOUN: &'static str = $noun;
            const ALL: &'static [Self] = &[$(Self::$variant,)+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad($crate::model::Keyword::name(*self))
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                use $crate::model::Keyword;
                Self::from_name(name).ok_or_else(|| {
                    format!("there is no {} `{name}`: {}", Self::NOUN, Self::advice(name))
                })
            }
        }
    };
}
pub use define_keywords;
