//! Task graphs of any size, in each format that can express their shape.

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::create;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Wf,
    Snapshot,
    Beads,
    Taskmaster,
    ClaudeCode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each task waits for the one before.
    Chain,
    /// The last task waits for all the others.
    FanIn,
    /// A chain of parents, each with nine children.
    Hierarchy,
    /// Ten chains, whose tasks change a hundred files between them.
    SharedFiles,
}

const FAMILY: usize = 10;

pub fn cases() -> impl Iterator<Item = (Format, Shape)> {
    use Format::{Beads, ClaudeCode, Snapshot, Taskmaster, Wf};
    use Shape::{Chain, FanIn, Hierarchy, SharedFiles};
    let formats = [Wf, Snapshot, Beads, Taskmaster, ClaudeCode].into_iter();
    formats
        .flat_map(|format| [Chain, FanIn, Hierarchy, SharedFiles].map(|shape| (format, shape)))
        .filter(|&case| case != (ClaudeCode, Hierarchy))
        .filter(|&(format, shape)| shape != SharedFiles || format == Wf)
}

pub fn write(folder: &Path, format: Format, shape: Shape, size: usize) -> io::Result<PathBuf> {
    let graph = Graph { shape, size };
    match format {
        Format::Wf => create(folder.join("plan.wf"), |file| graph.wf(file)),
        Format::Snapshot => create(folder.join("export.json"), |file| graph.snapshot(file)),
        Format::Beads => create(folder.join("issues.jsonl"), |file| graph.beads(file)),
        Format::Taskmaster => create(folder.join("tasks.json"), |file| graph.taskmaster(file)),
        Format::ClaudeCode => graph.claude_code(folder).map(|()| folder.to_owned()),
    }
}

/// Its tasks are numbered from 0.
struct Graph {
    shape: Shape,
    size: usize,
}

impl Graph {
    fn blockers(&self, task: usize) -> Range<usize> {
        let back = |steps| task.checked_sub(steps).map_or(0..0, |it| it..it + 1);
        match self.shape {
            Shape::Chain => back(1),
            Shape::FanIn if task + 1 == self.size => 0..task,
            Shape::Hierarchy | Shape::SharedFiles if self.parent(task).is_none() => back(FAMILY),
            _ => 0..0,
        }
    }

    fn parent(&self, task: usize) -> Option<usize> {
        let eldest = task - task % FAMILY;
        (self.shape == Shape::Hierarchy && eldest != task).then_some(eldest)
    }

    fn children(&self, task: usize) -> impl Iterator<Item = usize> {
        (task + 1..task + FAMILY).filter(move |&child| self.parent(child) == Some(task))
    }

    fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.size).filter(|&task| self.parent(task).is_none())
    }

    /// Each with the other end, and the format's word for a blocker or for a parent.
    fn edges<'a>(
        &self,
        task: usize,
        words: [&'a str; 2],
    ) -> impl Iterator<Item = (usize, &'a str)> {
        let blockers = self.blockers(task).map(move |other| (other, words[0]));
        blockers.chain(self.parent(task).map(|parent| (parent, words[1])))
    }

    fn wf(&self, file: &mut dyn Write) -> io::Result<()> {
        writeln!(file, "tasks plan {{")?;
        for task in self.roots() {
            write!(file, "task t{task} {{")?;
            for blocker in self.blockers(task) {
                write!(file, " after t{blocker};")?;
            }
            for child in self.children(task) {
                write!(file, " task t{child};")?;
            }
            if self.shape == Shape::SharedFiles {
                write!(file, r#" files "src/{}.rs""#, task * 37 / FAMILY % 100)?;
            }
            writeln!(file, " }}")?;
        }
        writeln!(file, "}}")
    }

    fn snapshot(&self, file: &mut dyn Write) -> io::Result<()> {
        write!(file, r#"{{"schema_version":3,"tables":{{"tasks":"#)?;
        list(file, 0..self.size, |file, task| {
            writeln!(
                file,
                r#"{{"id":"t{task}","title":"Task {task}","status":"pending"}}"#
            )
        })?;
        write!(file, r#","dependencies":"#)?;
        let edges = |task| {
            self.edges(task, ["blocks", "contains"])
                .map(move |it| (task, it))
        };
        list(
            file,
            (0..self.size).flat_map(edges),
            |file, (to, (from, kind))| {
                writeln!(
                    file,
                    r#"{{"from_task_id":"t{from}","to_task_id":"t{to}","dep_type":"{kind}"}}"#
                )
            },
        )?;
        writeln!(file, "}}}}")
    }

    fn beads(&self, file: &mut dyn Write) -> io::Result<()> {
        for task in 0..self.size {
            write!(
                file,
                r#"{{"id":"t{task}","title":"Task {task}","status":"open","dependencies":"#
            )?;
            let edges = self.edges(task, ["blocks", "parent-child"]);
            list(file, edges, |file, (other, kind)| {
                write!(
                    file,
                    r#"{{"issue_id":"t{task}","depends_on_id":"t{other}","type":"{kind}"}}"#
                )
            })?;
            writeln!(file, "}}")?;
        }
        Ok(())
    }

    fn taskmaster(&self, file: &mut dyn Write) -> io::Result<()> {
        write!(file, r#"{{"master":{{"tasks":"#)?;
        list(file, self.roots(), |file, task| {
            write!(
                file,
                r#"{{"id":{task},"title":"Task {task}","status":"pending","dependencies":"#
            )?;
            list(file, self.blockers(task), |file, id| write!(file, "{id}"))?;
            write!(file, r#","subtasks":"#)?;
            list(file, self.children(task), |file, child| {
                write!(file, r#"{{"id":{},"status":"pending"}}"#, child - task)
            })?;
            writeln!(file, "}}")
        })?;
        writeln!(file, "}}}}")
    }

    fn claude_code(&self, folder: &Path) -> io::Result<()> {
        for task in 0..self.size {
            create(folder.join(format!("{task}.json")), |file| {
                write!(
                    file,
                    r#"{{"id":"{task}","subject":"Task {task}","description":"","#
                )?;
                write!(file, r#""status":"pending","blocks":[],"blockedBy":"#)?;
                list(file, self.blockers(task), |file, id| {
                    write!(file, r#""{id}""#)
                })?;
                writeln!(file, "}}")
            })?;
        }
        Ok(())
    }
}

/// Writes a JSON list.
fn list<T>(
    file: &mut dyn Write,
    items: impl Iterator<Item = T>,
    write_item: impl Fn(&mut dyn Write, T) -> io::Result<()>,
) -> io::Result<()> {
    write!(file, "[")?;
    for (index, item) in items.enumerate() {
        if index > 0 {
            write!(file, ",")?;
        }
        write_item(file, item)?;
    }
    write!(file, "]")
}
