//! The files as the editor has them: its open texts, and the disk for the rest.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};
use tempfile::TempDir;

use super::places::Text;
use crate::disk::Disk;
use crate::load::{Content, Files, STANDARD_PREFIX};
use crate::standard;

#[derive(Default)]
pub struct Workspace {
    pub roots: BTreeSet<Url>,
    /// By [`key`].
    buffers: BTreeMap<String, Buffer>,
    /// Editors open only real files, so those of the standard library are copied here on demand.
    standard: OnceCell<Option<TempDir>>,
}

pub struct Buffer {
    pub uri: Url,
    pub version: i32,
    pub text: String,
}

/// The path of a file. A text that was never saved goes by its URI.
pub fn path_of(uri: &Url) -> String {
    match uri.to_file_path() {
        Ok(path) if uri.scheme() == "file" => path.to_string_lossy().into_owned(),
        _ => uri.to_string(),
    }
}

/// The same for every path to one file, even to one that is yet to be saved.
pub fn key(path: &str) -> String {
    let path = Path::new(path);
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let real = path.canonicalize().ok().or_else(in_real_folder);
    real.as_deref()
        .unwrap_or(path)
        .to_string_lossy()
        .into_owned()
}

impl Workspace {
    pub fn open(&mut self, item: TextDocumentItem) -> Url {
        let TextDocumentItem {
            uri, version, text, ..
        } = item;
        let buffer = Buffer {
            uri: uri.clone(),
            version,
            text,
        };
        self.buffers.insert(key(&path_of(&uri)), buffer);
        uri
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) -> Url {
        let document = params.text_document;
        if let Some(buffer) = self.buffers.get_mut(&key(&path_of(&document.uri))) {
            buffer.version = document.version;
            for change in params.content_changes {
                let range = change.range.map(|it| Text::new(&buffer.text).bytes(it));
                let range = range.unwrap_or(0..buffer.text.len());
                buffer.text.replace_range(range, &change.text);
            }
        }
        document.uri
    }

    pub fn close(&mut self, uri: Url) -> Url {
        self.buffers.retain(|_, buffer| buffer.uri != uri);
        uri
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.buffers.values()
    }

    pub fn buffer(&self, path: &str) -> Option<&Buffer> {
        self.buffers.get(&key(path))
    }

    /// The open text at a URI, if it is in the `.wf` language.
    pub fn wf_buffer(&self, uri: &Url) -> Option<&Buffer> {
        let path = path_of(uri);
        let is_wf = Content::of(&path, None) == Content::Wf;
        self.buffer(&path).filter(|_| is_wf)
    }

    pub fn view(&self) -> View<'_> {
        View {
            workspace: self,
            touched: RefCell::default(),
        }
    }

    /// What the core calls the file at a URI.
    pub fn name_of(&self, uri: &Url) -> String {
        let path = path_of(uri);
        let folder = self.standard.get().and_then(Option::as_ref);
        let is_copy = |name: &&str| {
            folder.is_some_and(|it| key(&it.path().join(name).to_string_lossy()) == key(&path))
        };
        let copied = standard::FILES.iter().map(|&(name, _)| name).find(is_copy);
        copied.map_or(path.clone(), |name| format!("{STANDARD_PREFIX}{name}"))
    }

    /// Where an editor finds what the core calls `name`.
    pub fn uri_of(&self, name: &str) -> Option<Url> {
        if let Some(name) = name.strip_prefix(STANDARD_PREFIX) {
            return self.copy_standard(name);
        }
        if let Some(buffer) = self.buffer(name) {
            return Some(buffer.uri.clone());
        }
        // Parsing removes `..`, which leads elsewhere after a symbolic link.
        let tidy = Url::parse(Url::from_file_path(name).ok()?.as_str()).ok()?;
        match key(&path_of(&tidy)) == key(name) {
            true => Some(tidy),
            false => Url::from_file_path(key(name)).ok(),
        }
    }

    fn copy_standard(&self, name: &str) -> Option<Url> {
        let (_, text) = standard::FILES.iter().find(|&&(path, _)| path == name)?;
        let create = || TempDir::with_prefix("flowlock-standard-").ok();
        let path = self
            .standard
            .get_or_init(create)
            .as_ref()?
            .path()
            .join(name);
        if !path.exists() {
            write_read_only(&path, text).ok()?;
        }
        Url::from_file_path(path).ok()
    }
}

fn write_read_only(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)?;
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions)
}

/// The workspace as the core reads it.
pub struct View<'a> {
    pub workspace: &'a Workspace,
    /// The keys of the files that were asked for, whether or not they exist.
    pub touched: RefCell<BTreeSet<String>>,
}

impl View<'_> {
    fn open_text(&self, path: &str) -> Option<&str> {
        let key = key(path);
        self.touched.borrow_mut().insert(key.clone());
        Some(&self.workspace.buffers.get(&key)?.text)
    }
}

impl Files for View<'_> {
    fn read(&self, path: &str, bytes_max: usize) -> io::Result<Vec<u8>> {
        if let Some(text) = self.open_text(path) {
            return Ok(text.into());
        }
        // Reading a pipe or a device could block for ever, or take the editor's own messages.
        let kind = fs::metadata(path)?.file_type();
        match kind.is_file() || kind.is_dir() {
            true => Disk.read(path, bytes_max),
            false => Err(io::Error::other("it is not an ordinary file")),
        }
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Disk.list(folder)
    }

    fn is_folder(&self, path: &str) -> bool {
        Disk.is_folder(path)
    }

    fn identity(&self, path: &str) -> Option<String> {
        let open = self.open_text(path).map(|_| key(path));
        open.or_else(|| Disk.identity(path))
    }
}
