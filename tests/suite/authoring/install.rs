//! Installs the command as its users do.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::support::{Folder, repository, run, succeed};

/// Outside the checkout, so that the dependencies are built once for all runs.
fn cache() -> PathBuf {
    let home = || env::home_dir().unwrap().join(".cache");
    let all = env::var_os("XDG_CACHE_HOME").map_or_else(home, PathBuf::from);
    all.join("flowlock/install")
}

fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", cache().join("target"));
    command.env("CARGO_INCREMENTAL", "0");
    command
}

/// A repository of the files as they are now, whatever has been committed.
fn snapshot() -> PathBuf {
    let copy = cache().join("repository");
    if copy.exists() {
        fs::remove_dir_all(&copy).unwrap();
    }
    let git = |folder: &Path, line: &str| {
        succeed(
            Command::new("git")
                .current_dir(folder)
                .args(line.split(' ')),
        )
    };
    for name in git(repository(), "ls-files -z").split_terminator('\0') {
        fs::create_dir_all(copy.join(name).parent().unwrap()).unwrap();
        fs::copy(repository().join(name), copy.join(name)).unwrap();
    }
    git(&copy, "init");
    git(&copy, "add --force .");
    git(
        &copy,
        "-c user.name=test -c user.email=test@example.invalid commit -m Snapshot",
    );
    copy
}

#[track_caller]
fn installs_and_runs(source: &[&str]) {
    let (root, empty) = (Folder::new(), Folder::new());
    let install = ["install", "--debug", "--locked", "--root", "."];
    succeed(cargo(root.path()).args(install).args(source));
    let mut flowlock = Command::new(root.path().join("bin/flowlock"));
    let report = succeed(
        flowlock
            .current_dir(empty.path())
            .args(["simulate", "dag-race"]),
    );
    assert!(report.contains("How exclusive-claim is violated"));
    assert_eq!(report, run("simulate dag-race").stdout);
}

#[test]
#[ignore = "needs git, tar and the registry, and builds everything twice"]
fn the_first_example_runs_once_installed_from_git_or_from_the_archive() {
    let copy = snapshot();
    // Cargo would reuse the build script's output from an earlier commit of the same repository.
    succeed(cargo(&copy).args([
        "clean",
        "--package",
        "flowlock",
        "--package",
        "flowlock-core",
    ]));
    installs_and_runs(&["--git", &format!("file://{}", copy.display())]);

    succeed(cargo(&copy).args(["package", "--locked", "--no-verify"]));
    let unpacked = Folder::new();
    let [package, core] = ["flowlock", "flowlock-core"].map(|name| {
        let name = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        // With the archive's own old dates, cargo would take an earlier build for this one.
        succeed(
            Command::new("tar")
                .current_dir(unpacked.path())
                .arg("-xmzf")
                .arg(cache().join(format!("target/package/{name}.crate"))),
        );
        unpacked.path().join(name)
    });
    for needless in ["benches", "fuzz", "tests", "tools", "wasm"] {
        assert!(!package.join(needless).exists(), "{needless}");
    }
    // The second archive stands in for the registry's copy.
    let patch = format!("patch.crates-io.flowlock-core.path={core:?}");
    installs_and_runs(&["--path", package.to_str().unwrap(), "--config", &patch]);
}
