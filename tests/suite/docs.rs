//! Runs the examples in the README and the manual.
//!
//! `TRYCMD=overwrite cargo test docs::` rewrites the output in the `console` blocks.
//!
//! A block marked `LANGUAGE,file=PATH` makes its page a walkthrough: the page is followed from the
//! top in an empty folder, where such a block writes that file. Other pages run in the repository.

use std::ops::Range;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::support::{Folder, repository};

fn pages_in(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(repository().join(folder)).unwrap();
    let mut pages: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.sort();
    pages
}

fn pages() -> Vec<PathBuf> {
    let readme = vec![repository().join("README.md")];
    [pages_in("docs"), pages_in("docs/models"), readme].concat()
}

struct Block {
    /// The page and the line of the opening fence.
    place: String,
    language: String,
    code: String,
    /// Its bytes in the page, with the fences.
    range: Range<usize>,
}

impl Block {
    fn file(&self) -> Option<&str> {
        Some(self.language.split_once(",file=")?.1)
    }
}

fn blocks(page: &Path) -> Vec<Block> {
    let text = std::fs::read_to_string(page).unwrap();
    let (mut blocks, mut open) = (Vec::new(), None);
    for (event, range) in Parser::new(&text).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _) => {
                let line = text[..range.start].matches('\n').count() + 1;
                open = Some(Block {
                    place: format!("{}:{line}", page.display()),
                    language: language.into_string(),
                    code: String::new(),
                    range,
                });
            }
            (Event::Text(code), Some(block)) => block.code.push_str(&code),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

fn links(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let target = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.into_string())
        }
        _ => None,
    };
    Parser::new(&text).filter_map(target).collect()
}

#[test]
fn wf_blocks_pass_or_fail_as_marked() {
    let (mut checked, mut failures) = (0, Vec::new());
    for block in pages().iter().flat_map(|page| blocks(page)) {
        let expected = match block.language.as_str() {
            "wf" => 0,
            "wf,fails" => 1,
            "wf,fragment" => continue,
            _ if block.file().is_some() => continue,
            other if other.starts_with("wf") => panic!("{}: unknown mark `{other}`", block.place),
            _ => continue,
        };
        let folder = Folder::new().with("example.wf", &block.code);
        let output = folder.run("check example.wf");
        checked += 1;
        if output.status != expected {
            failures.push(format!(
                "{}: exit status {}, not {expected}\n{}{}",
                block.place, output.status, output.stdout, output.stderr
            ));
        }
    }
    assert!(checked > 0);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn is_walkthrough(page: &Path) -> bool {
    blocks(page).iter().any(|block| block.file().is_some())
}

fn run_transcripts(files: impl IntoIterator<Item = PathBuf>) {
    let cases = trycmd::TestCases::new();
    cases.register_bin("flowlock", Path::new(env!("CARGO_BIN_EXE_flowlock")));
    for file in files {
        cases.case(file);
    }
    // They run when `cases` is dropped.
}

#[test]
fn console_blocks_show_the_real_output() {
    run_transcripts(pages().into_iter().filter(|page| !is_walkthrough(page)));
}

/// Gives the page as trycmd leaves it, which differs only if it was asked to overwrite.
fn walk_through(page: &Path, text: &str) -> String {
    // trycmd runs `step.md` in the folder `step.in`.
    let mut folder = Folder::new();
    std::fs::create_dir(folder.path().join("step.in")).unwrap();
    let (mut rewritten, mut end) = (String::new(), 0);
    for block in blocks(page) {
        if let Some(file) = block.file() {
            folder = folder.with(&format!("step.in/{file}"), &block.code);
        } else if block.language == "console" {
            println!("{}", block.place);
            folder = folder.with("step.md", format!("{}\n", &text[block.range.clone()]));
            run_transcripts([folder.path().join("step.md")]);
            rewritten += &text[end..block.range.start];
            rewritten += folder.read("step.md").trim_end();
            end = block.range.end;
        }
    }
    rewritten + &text[end..]
}

#[test]
fn walkthroughs_can_be_followed_in_an_empty_folder() {
    let mut pages = pages();
    pages.retain(|page| is_walkthrough(page));
    assert!(pages.iter().any(|page| page.ends_with("tutorial.md")));
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        let rewritten = walk_through(&page, &text);
        if !rewritten.lines().eq(text.lines()) {
            std::fs::write(&page, rewritten).unwrap();
        }
    }
}

#[test]
fn the_tutorial_shows_the_workflow_that_init_writes() {
    let blocks = blocks(&repository().join("docs/tutorial.md"));
    let shown = blocks.iter().find(|block| block.language == "wf").unwrap();
    let folder = Folder::new().with("shown.wf", &shown.code);
    assert_eq!(folder.run("init").status, 0);
    let diagram = |file| folder.run(&format!("compile {file} --emit mermaid"));
    assert_eq!(diagram("shown.wf"), diagram("team.wf"));
}

/// trycmd passes over a command that it does not know.
#[test]
fn console_blocks_run_only_flowlock() {
    let blocks = pages().into_iter().flat_map(|page| blocks(&page));
    for block in blocks.filter(|block| block.language == "console") {
        for command in block.code.lines().filter(|line| line.starts_with("$ ")) {
            assert!(
                command.starts_with("$ flowlock"),
                "{}: {command}",
                block.place
            );
        }
    }
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let (mut anchors, mut open) = (Vec::new(), None);
    for event in Parser::new(&text) {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { .. }), _) => open = Some(String::new()),
            (Event::Text(words) | Event::Code(words), Some(anchor)) => {
                anchor.push_str(&words.to_lowercase().replace(' ', "-"));
                anchor.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
            }
            (Event::End(TagEnd::Heading(_)), _) => anchors.extend(open.take()),
            _ => {}
        }
    }
    anchors
}

#[test]
fn links_lead_to_files_and_headings_that_exist() {
    for page in pages() {
        for link in links(&page).iter().filter(|link| !link.contains("://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match path {
                "" => page.clone(),
                _ => page.parent().unwrap().join(path),
            };
            let exists = match anchor {
                "" => target.exists(),
                _ => target.exists() && anchors(&target).iter().any(|it| it == anchor),
            };
            assert!(exists, "{}: {link}", page.display());
        }
    }
}

#[track_caller]
fn assert_lists(index: &str, folder: &str) {
    let index = repository().join(index);
    let target = |link| index.parent().unwrap().join(link);
    let linked: Vec<_> = links(&index).into_iter().map(target).collect();
    for page in pages_in(folder) {
        assert!(linked.contains(&page), "{} is not listed", page.display());
    }
}

#[test]
fn the_readme_links_to_every_page() {
    assert_lists("README.md", "docs");
}

#[test]
fn the_standard_library_links_to_every_model() {
    assert_lists("docs/standard-library.md", "docs/models");
}
