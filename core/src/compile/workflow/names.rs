//! The names of one kind of item, with the errors for unknown and repeated ones.

use std::collections::BTreeMap;

use super::Layer;
use crate::compile::OverlayId;
use crate::diagnostic::{ADVISED_MAX, Diagnostic, Severity, advice, nearest};
use crate::model::Mode;
use crate::source::{Name, Span};
use crate::typo::Typo;

#[derive(Default)]
pub struct Log {
    pub diagnostics: Vec<Diagnostic>,
}

impl Log {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub fn invalid(&mut self, subject: &str, span: Span, message: String, help: &str) {
        let error = Diagnostic::error("invalid-definition", span, message);
        self.push(error.subject(subject).help(help));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfUnknown {
    Refuse,
    Warn,
    Ignore,
}

pub struct Names<I> {
    noun: &'static str,
    entries: BTreeMap<String, Entry<I>>,
}

struct Entry<I> {
    id: I,
    span: Span,
    overlay: Option<OverlayId>,
    /// The number of the layer that declared it.
    layer: usize,
    declaration: Declaration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Declaration {
    /// Only mentioned, by YAML. A declaration takes its place.
    Implied,
    Declared,
    /// Declared again after `from`, so that what earlier layers said about it is void.
    Redeclared,
}

impl<I: Copy> Names<I> {
    pub fn new(noun: &'static str) -> Self {
        let entries = BTreeMap::new();
        Self { noun, entries }
    }

    pub fn get(&self, name: &str) -> Option<I> {
        self.entries.get(name).map(|entry| entry.id)
    }

    /// Enters a name that is new under the id `next`, and says whether it was new.
    pub fn imply(&mut self, name: &Name, layer: Layer, next: I) -> bool {
        let is_new = !self.entries.contains_key(&name.value);
        if is_new {
            let entry = Entry {
                id: next,
                span: name.span,
                overlay: layer.overlay,
                layer: layer.number,
                declaration: Declaration::Implied,
            };
            self.entries.insert(name.value.clone(), entry);
        }
        is_new
    }

    /// The id at which the caller must store a blank item: `next` for a new name, or the id of the
    /// item that this one replaces. There is none if it adds to an item that exists.
    pub fn declare(
        &mut self,
        name: &Name,
        mode: Mode,
        layer: Layer,
        next: I,
        log: &mut Log,
    ) -> Option<I> {
        if mode == Mode::Extend {
            return None;
        }
        self.imply(name, layer, next);
        let entry = self.entries.get_mut(&name.value)?;
        let declaration = match (entry.declaration, mode) {
            (Declaration::Implied, _) => Declaration::Declared,
            (_, Mode::Merge) => return None,
            _ if entry.overlay == layer.overlay && entry.layer < layer.number => {
                Declaration::Redeclared
            }
            _ => {
                let (noun, value) = (self.noun, &name.value);
                let message = format!("{noun} `{value}` is declared twice");
                let help = match noun {
                    "variable" | "action" => "rename one of them".to_owned(),
                    _ => format!("rename it, or add to the first with `extend {noun} {value}`"),
                };
                let error = Diagnostic::error("duplicate-name", name.span, message);
                let error = error.subject(value).help(help);
                log.push(error.related(entry.span, "first declared here"));
                return None;
            }
        };
        entry.declaration = declaration;
        entry.span = name.span;
        entry.overlay = layer.overlay;
        entry.layer = layer.number;
        Some(entry.id)
    }

    /// Whether this layer made the declaration of the name that is in force.
    pub fn is_declared_by(&self, name: &str, layer: Layer) -> bool {
        let entry = self.entries.get(name);
        entry.is_some_and(|entry| entry.layer == layer.number)
    }

    /// Whether a later layer replaces what this one says about the name.
    pub fn is_replaced(&self, name: &str, layer: Layer) -> bool {
        self.entries.get(name).is_some_and(|entry| {
            entry.declaration == Declaration::Redeclared && entry.layer > layer.number
        })
    }

    /// The item that a layer declares or extends, unless a later layer replaces it.
    pub fn target(&self, name: &Name, layer: Layer, log: &mut Log) -> Option<I> {
        if self.is_replaced(&name.value, layer) {
            return None;
        }
        if layer.is_yaml() {
            return self.get(&name.value);
        }
        self.resolve(name, IfUnknown::Refuse, log)
    }

    /// Looks a name up. After an error it goes on with the nearest name, if there is one, so that
    /// one typo does not also make a state unreachable.
    pub fn resolve(&self, name: &Name, if_unknown: IfUnknown, log: &mut Log) -> Option<I> {
        let id = self.get(&name.value);
        if id.is_some() || if_unknown == IfUnknown::Ignore {
            return id;
        }
        let is_advised = log.diagnostics.len() < ADVISED_MAX;
        let known = self.entries.keys().map(String::as_str);
        let known = known.take_while(|_| is_advised);
        let message = format!("there is no {} `{}`", self.noun, name.value);
        let help = advice(&name.value, known.clone());
        let help = help.unwrap_or_else(|| format!("declare the {}", self.noun));
        let unknown = Diagnostic::error("unknown-name", name.span, message);
        let unknown = unknown.subject(&name.value).help(help);
        let unknown = unknown.typo(Typo::among_names(&name.value, known.clone()));
        if if_unknown == IfUnknown::Warn {
            let unknown = unknown.severity(Severity::Warning);
            log.push(unknown.label("the server accepts this, and it has no effect"));
            return None;
        }
        log.push(unknown);
        self.get(nearest(&name.value, known)?)
    }

    pub fn resolve_all(&self, names: &[Name], if_unknown: IfUnknown, log: &mut Log) -> Vec<I> {
        let ids = names.iter().map(|name| self.resolve(name, if_unknown, log));
        ids.flatten().collect()
    }

    pub fn typo_of_declared(&self, name: &str) -> Option<Typo> {
        let entries = self.entries.iter();
        let declared = entries.filter(|(_, entry)| entry.declaration != Declaration::Implied);
        Typo::among_names(name, declared.map(|(name, _)| name.as_str()))
    }
}
