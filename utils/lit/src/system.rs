//! What lit asks of the operating system.

use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Component, Path, PathBuf};

use rustix::process::{self, Pid, Signal, WaitOptions};

pub(crate) fn name() -> String {
    rustix::system::uname().sysname().to_string_lossy().into_owned()
}

pub(crate) fn machine() -> String {
    rustix::system::uname().machine().to_string_lossy().into_owned()
}

pub(crate) fn release() -> String {
    rustix::system::uname().release().to_string_lossy().into_owned()
}

pub(crate) fn processors() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Where a path in a config leads. A fuzzer's configs reach nothing outside `cwd`.
pub(crate) fn locate(path: impl AsRef<Path>, cwd: &Path) -> PathBuf {
    if cfg!(fuzzing) {
        let names = path.as_ref().components().filter(|part| matches!(part, Component::Normal(_)));
        return cwd.join(PathBuf::from_iter(names));
    }
    cwd.join(path)
}

/// Finds an executable as a shell does, in the folders of `path` unless its name has a slash.
pub(crate) fn find_program(name: &str, path: &str, cwd: &Path) -> Option<PathBuf> {
    let executable =
        |file: &PathBuf| file.metadata().is_ok_and(|about| about.is_file() && about.mode() & 0o111 != 0);
    if name.contains('/') {
        return Some(locate(name, cwd)).filter(executable);
    }
    path.split(':')
        .filter(|folder| !folder.is_empty())
        .map(|folder| locate(folder, cwd).join(name))
        .find(executable)
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().map(|about| (about.dev(), about.ino())).ok();
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

/// Makes `folder` anew, with a link to `target` under each name.
pub(crate) fn fresh_links<'a>(
    folder: &Path,
    target: &Path,
    mut names: impl Iterator<Item = &'a str>,
) -> io::Result<()> {
    let _ = fs::remove_dir_all(folder);
    fs::create_dir_all(folder)?;
    names.try_for_each(|name| symlink(target, folder.join(name)))
}

/// Makes this process, on Linux, the heir of its descendants' orphans.
pub(crate) fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    let _ = process::set_child_subreaper(Some(process::getpid()));
}

/// Kills every descendant. Each one's own children come to us as it dies.
pub(crate) fn kill_descendants() {
    while process::wait(WaitOptions::NOHANG).is_ok() {
        let tasks = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        let lists: String =
            tasks.filter_map(|task| fs::read_to_string(task.path().join("children")).ok()).collect();
        let children = lists.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?));
        let killed: Vec<_> =
            children.filter(|&child| process::kill_process(child, Signal::KILL).is_ok()).collect();
        if killed.is_empty() {
            return;
        }
        for child in killed {
            let _ = process::waitpid(Some(child), WaitOptions::empty());
        }
    }
}

/// Kills the process group that `leader` heads.
pub(crate) fn kill_group(leader: Pid) {
    let _ = process::kill_process_group(leader, Signal::KILL);
}
