//! Which files bear on the one that a request is about.

use lsp_types::{TextDocumentPositionParams, Url};
use walkdir::{DirEntry, WalkDir};

use super::places::Places;
use super::workspace::{View, path_of};
use crate::assist::{Context, Index, SERVER_FOLDERS, definitions_beside, has_definitions};
use crate::load::is_passed_over;
use crate::syntax::editing::Mention;

/// How far to look for files that bear on one, beyond those that it uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Its folder, and the open files.
    Near,
    Everywhere,
}

/// The file at a URI, with the files with definitions that are within reach of it.
pub fn context<'a>(view: &'a View, uri: &Url, reach: Reach) -> Context<'a> {
    let workspace = view.workspace;
    let path = workspace.name_of(uri);
    let open = workspace.buffers().map(|it| workspace.name_of(&it.uri));
    let roots = workspace.roots.iter();
    let below_roots = roots
        .filter(|_| reach == Reach::Everywhere)
        .flat_map(|root| {
            let entries = WalkDir::new(path_of(root)).into_iter();
            entries.filter_entry(is_searched).flatten()
        })
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(|entry| entry.path().to_str().map(str::to_owned));
    let mut others = definitions_beside(view, &path);
    others.extend((open.chain(below_roots)).filter(|path| has_definitions(view, path)));
    Context {
        files: view,
        path,
        others,
    }
}

/// The index around a place, and the place's offset. There is none in a file that is not flowlock's.
pub fn index_at<'a>(
    view: &'a View,
    place: &TextDocumentPositionParams,
    reach: Reach,
) -> Option<(Index<'a>, u32)> {
    let index = Index::new(&context(view, &place.text_document.uri, reach))?;
    let offset = Places::of(view.workspace, &index).offset(index.file, place.position);
    Some((index, offset))
}

/// The index around a place, and the name that is written there.
pub fn mention_at<'a>(
    view: &'a View,
    place: &TextDocumentPositionParams,
    reach: Reach,
) -> Option<(Index<'a>, Mention)> {
    let (index, offset) = index_at(view, place, reach)?;
    let mention = index.mention_at(offset)?.clone();
    Some((index, mention))
}

fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || SERVER_FOLDERS.contains(&&*name) || !is_passed_over(&name)
}
