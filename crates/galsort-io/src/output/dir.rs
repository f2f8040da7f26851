use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use super::{Inputs, sync_if_replacing};
use crate::{Error, Result};

/// Lists the files that galsort wrote in the folder.
const MANIFEST: &str = ".galsort-files.json";
/// Holds a run's lock, its staged files and its scratch files.
const WORK: &str = ".galsort-work";

/// A file's length and hash, which tell whether someone has changed it. A CRC would not: it is the
/// same for all files of one length that end in their own CRC, as model files do.
type Fingerprint = (u64, u64);
/// The versions of each file that are ours: one, or two if a run was killed as it committed.
type Manifest = BTreeMap<String, Vec<Fingerprint>>;

fn fingerprint(path: &Path) -> io::Result<Fingerprint> {
    let mut reader = BufReader::with_capacity(1 << 18, File::open(path)?);
    let (mut length, mut hasher) = (0, twox_hash::XxHash64::default());
    while let bytes @ [_, ..] = reader.fill_buf()? {
        let count = bytes.len();
        hasher.write(bytes);
        length += count as u64;
        reader.consume(count);
    }
    Ok((length, hasher.finish()))
}

fn stays_inside(name: &str) -> bool {
    !name.is_empty()
        && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

/// The files of one run, which are staged out of sight and appear together on [`commit`](Self::commit).
///
/// It replaces only files that an earlier run wrote and nobody has changed since, and never an input.
/// Dropped without a commit, it leaves the folder as it was.
#[derive(Debug)]
pub struct OutputDir {
    dir: PathBuf,
    /// The folders that had to be made, innermost first.
    made: Vec<PathBuf>,
    inputs: Inputs,
    earlier: Manifest,
    staged: BTreeSet<String>,
    scratch: PathBuf,
    _lock: File,
}

impl OutputDir {
    /// Starts a run in `dir`, which is made if need be, and clears what a killed run left there.
    pub fn begin(dir: &Path, inputs: &[impl AsRef<Path>]) -> Result<Self> {
        let made =
            dir.ancestors().take_while(|folder| !folder.exists()).map(Path::to_owned).collect();
        let work = dir.join(WORK);
        let lock = fs::create_dir_all(&work)
            .and_then(|()| File::create(work.join("lock")))
            .map_err(Error::writing(dir))?;
        // Some network file systems have no locks; that is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::Busy { path: dir.to_owned() });
        }
        // Without a readable manifest nothing counts as ours, which is the safe side.
        let manifest = fs::read(dir.join(MANIFEST)).unwrap_or_default();
        let mut earlier: Manifest = serde_json::from_slice(&manifest).unwrap_or_default();
        earlier.retain(|name, _| stays_inside(name));
        let (inputs, scratch) = (Inputs::new(inputs), work.join("scratch"));
        let output = Self {
            dir: dir.to_owned(),
            made,
            inputs,
            earlier,
            staged: BTreeSet::new(),
            scratch,
            _lock: lock,
        };
        for folder in ["new", "old", "scratch"].map(|name| work.join(name)) {
            if folder.exists() {
                fs::remove_dir_all(&folder).map_err(Error::writing(&folder))?;
            }
            fs::create_dir(&folder).map_err(Error::writing(&folder))?;
        }
        Ok(output)
    }

    /// The folder that the files will appear in.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// A folder for spill files, on the same disk. It is removed when the run ends.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// The path to write `name` to, such as `labels.csv` or `figures/map.svg`.
    ///
    /// It fails if someone else's file has that name, so ask early, before a long fit.
    /// A name that is staged but never written is left out.
    pub fn stage(&mut self, name: &str) -> Result<PathBuf> {
        let (target, staged) = (self.dir.join(name), self.work("new", name));
        if !stays_inside(name) {
            return Err(Error::writing(&target)(io::Error::other(
                "it lies outside the output folder",
            )));
        }
        // An input is judged at the commit, since a recipe that is run again comes out the same.
        if target.symlink_metadata().is_ok()
            && !self.inputs.contains(&target)
            && !self.is_ours(name)
        {
            return Err(Error::ForeignFile { path: target });
        }
        fs::create_dir_all(staged.parent().unwrap_or(&self.dir))
            .map_err(Error::writing(&target))?;
        self.staged.insert(name.to_owned());
        Ok(staged)
    }

    /// Stages `name` with these contents.
    pub fn write(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        fs::write(self.stage(name)?, contents).map_err(Error::writing(&self.dir.join(name)))
    }

    /// Moves the staged files into place, and removes those of the earlier run that this one did not write.
    pub fn commit(self) -> Result<()> {
        // All that takes time or space, or may be refused, comes before the first file moves.
        let (mut manifest, mut moves) = (Manifest::new(), Vec::new());
        for name in self.staged.iter().filter(|name| self.work("new", name).exists()) {
            let (target, staged) = (self.dir.join(name), self.work("new", name));
            let new = fingerprint(&staged).map_err(Error::writing(&target))?;
            if self.inputs.contains(&target) {
                if fingerprint(&target).ok() != Some(new) {
                    return Err(Error::OutputIsInput { path: target });
                }
                manifest.extend(self.is_ours(name).then(|| (name.clone(), vec![new])));
                continue;
            }
            if target.symlink_metadata().is_ok() && !self.is_ours(name) {
                return Err(Error::ForeignFile { path: target });
            }
            sync_if_replacing(&staged, &target).map_err(Error::writing(&target))?;
            // A second link, where there are links, puts off freeing a large file until all have moved.
            let _ = fs::hard_link(&target, self.work("old", &moves.len().to_string()));
            manifest.insert(name.clone(), vec![new]);
            moves.push((staged, target));
        }
        let mut stale = Vec::new();
        for (name, versions) in &self.earlier {
            if !manifest.contains_key(name) && self.is_ours(name) {
                match self.inputs.contains(&self.dir.join(name)) {
                    true => manifest.extend([(name.clone(), versions.clone())]),
                    false => stale.push(Path::new(name)),
                }
            }
        }
        let mut both = self.earlier.clone();
        manifest
            .iter()
            .for_each(|(name, versions)| both.entry(name.clone()).or_default().extend(versions));
        let (during, after) =
            (self.stage_manifest("during", &both)?, self.stage_manifest("after", &manifest)?);

        // Only now, so that a refusal leaves no empty folder behind.
        for (_, target) in &moves {
            fs::create_dir_all(target.parent().unwrap_or(&self.dir))
                .map_err(Error::writing(target))?;
        }
        let listing = self.dir.join(MANIFEST);
        for (staged, target) in [(during, listing.clone())].into_iter().chain(moves) {
            fs::rename(staged, &target).map_err(Error::writing(&target))?;
        }
        for name in stale {
            fs::remove_file(self.dir.join(name)).map_err(Error::writing(&self.dir.join(name)))?;
            for folder in name.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()) {
                // This fails, as it should, unless the folder is empty.
                let _ = fs::remove_dir(self.dir.join(folder));
            }
        }
        fs::rename(after, &listing).map_err(Error::writing(&listing))
    }

    fn work(&self, folder: &str, name: &str) -> PathBuf {
        self.dir.join(WORK).join(folder).join(name)
    }

    fn is_ours(&self, name: &str) -> bool {
        let path = self.dir.join(name);
        let plain = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        plain
            && self.earlier.get(name).is_some_and(|versions| {
                fingerprint(&path).is_ok_and(|found| versions.contains(&found))
            })
    }

    fn stage_manifest(&self, name: &str, manifest: &Manifest) -> Result<PathBuf> {
        let (staged, target) = (self.work("old", name), self.dir.join(MANIFEST));
        let write = || {
            fs::write(&staged, serde_json::to_vec(manifest)?)
                .and_then(|()| sync_if_replacing(&staged, &target))
        };
        write().map_err(Error::writing(&target))?;
        Ok(staged)
    }
}

impl Drop for OutputDir {
    fn drop(&mut self) {
        // The next run clears whatever cannot be removed now. Folders go only if they are empty.
        let _ = fs::remove_dir_all(self.dir.join(WORK));
        for folder in &self.made {
            let _ = fs::remove_dir(folder);
        }
    }
}
