//! Fetching the survey files that `datasets/manifest.tsv` lists.
//!
//! `curl` does the fetching: it knows the machine's proxies and certificates, and spares everyone who
//! builds the workspace a TLS library.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use crate::places;

/// One line of the manifest.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) path: String,
    bytes: u64,
    sha256: String,
    url: String,
}

pub(crate) fn manifest() -> Result<Vec<Entry>> {
    parse(&fs::read_to_string(places::root().join("datasets/manifest.tsv"))?)
}

fn parse(manifest: &str) -> Result<Vec<Entry>> {
    let entry = |line: &str| {
        let [path, bytes, sha256, url] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("the manifest's line {line:?} is not a path, a size, a hash and an address");
        };
        Ok(Entry {
            path: path.into(),
            bytes: bytes.parse()?,
            sha256: sha256.into(),
            url: url.into(),
        })
    };
    manifest.lines().skip(1).map(entry).collect()
}

pub(crate) fn run() -> Result<()> {
    let (entries, folder) = (manifest()?, places::data());
    let fetched = fetch_all(&entries, &folder, &[])?;
    println!(
        "{} files in {} have the right hashes; {fetched} were fetched",
        entries.len(),
        folder.display()
    );
    Ok(())
}

/// Fetches the files that are not there yet, and returns their number. One failure does not stop the rest.
/// `options` go to `curl`.
fn fetch_all(entries: &[Entry], folder: &Path, options: &[&str]) -> Result<usize> {
    let (mut fetched, mut failures) = (0, Vec::new());
    for entry in entries {
        match entry.fetch(folder, options) {
            Ok(is_new) => fetched += usize::from(is_new),
            Err(error) => failures.push(format!("{}: {error:#}", entry.path)),
        }
    }
    ensure!(
        failures.is_empty(),
        "{}\n{} of {} files failed; run this again to fetch only those",
        failures.join("\n"),
        failures.len(),
        entries.len()
    );
    Ok(fetched)
}

impl Entry {
    fn is(&self, contents: &[u8]) -> bool {
        contents.len() as u64 == self.bytes
            && format!("{:x}", Sha256::digest(contents)) == self.sha256
    }

    fn fetch(&self, folder: &Path, options: &[&str]) -> Result<bool> {
        let path = folder.join(&self.path);
        if path.exists() {
            // It may be someone's own edit, so it is not replaced.
            ensure!(
                self.is(&fs::read(&path)?),
                "the file that is there has another hash; move it away"
            );
            return Ok(false);
        }
        eprintln!("fetching {}", self.path);
        let answer = Command::new("curl")
            .args(["--fail", "--location", "--silent", "--show-error", "--max-time", "600"])
            .args(options)
            .args(["--url", &self.url])
            .output()
            .context("cannot run curl; install it")?;
        let (contents, complaint) = (answer.stdout, String::from_utf8_lossy(&answer.stderr));
        ensure!(answer.status.success(), "cannot fetch {}: {}", self.url, complaint.trim());
        ensure!(
            self.is(&contents),
            "{} sent {} bytes with the wrong hash",
            self.url,
            contents.len()
        );
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let partial = path.with_added_extension("partial");
        fs::write(&partial, contents)?;
        fs::rename(partial, path)?;
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// The SHA-256 of "abc", from FIPS 180-2.
    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    /// Answers requests with these statuses and bodies, in order, each time promising three bytes.
    fn serve(answers: &'static [(u16, &str)]) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for ((status, body), stream) in answers.iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
                write!(
                    stream,
                    "HTTP/1.1 {status} X\r\nContent-Length: 3\r\nConnection: close\r\n\r\n{body}"
                )
                .unwrap();
            }
        });
        address
    }

    #[test]
    fn broken_downloads_leave_no_file_and_a_second_run_fetches_only_those() {
        let address = serve(&[
            (200, "ab"),
            (200, "abd"),
            (404, "no!"),
            (200, "abc"),
            (200, "abc"),
            (200, "abc"),
            (200, "abc"),
        ]);
        let lines = ["cut", "wrong", "gone", "good"]
            .map(|name| format!("\nsub/{name}\t3\t{ABC}\t{address}/{name}"));
        let entries = parse(&format!("header{}", lines.concat())).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let (fetch, sub) =
            (|| fetch_all(&entries, folder.path(), &["--noproxy", "*"]), folder.path().join("sub"));

        let message = fetch().unwrap_err().to_string();
        for words in
            ["sub/cut: cannot fetch", "3 bytes with the wrong hash", "404", "3 of 4 files failed"]
        {
            assert!(message.contains(words), "{message}");
        }
        assert_eq!(
            fs::read_dir(&sub).unwrap().map(|file| file.unwrap().file_name()).collect::<Vec<_>>(),
            ["good"]
        );
        assert_eq!((fetch().unwrap(), fetch().unwrap()), (3, 0));

        fs::write(sub.join("good"), "mine").unwrap();
        assert!(fetch().unwrap_err().to_string().contains("another hash"));
        assert_eq!(fs::read(sub.join("good")).unwrap(), b"mine");
    }

    #[test]
    fn the_manifest_pins_every_file() {
        let entries = manifest().unwrap();
        assert!(entries.len() > 250);
        assert!(
            entries
                .iter()
                .all(|entry| entry.sha256.len() == 64 && entry.url.starts_with("https://"))
        );
    }
}
