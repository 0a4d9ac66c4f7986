//! A file that is read and written a page at a time, mostly in order, with one system call for many pages.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

const RUN: usize = 256 << 10;

pub(super) struct BufferedFile {
    file: File,
    /// The bytes from `start` on.
    run: Vec<u8>,
    start: u64,
    is_unwritten: bool,
}

impl BufferedFile {
    pub(super) fn new(file: File) -> Self {
        Self { file, run: Vec::with_capacity(RUN), start: 0, is_unwritten: false }
    }

    fn end(&self) -> u64 {
        self.start + self.run.len() as u64
    }

    /// The file, with all that was written so far.
    pub(super) fn settled(&mut self) -> io::Result<&File> {
        if self.is_unwritten {
            self.file.seek(SeekFrom::Start(self.start))?;
            self.file.write_all(&self.run)?;
            self.is_unwritten = false;
        }
        self.run.clear();
        Ok(&self.file)
    }

    pub(super) fn write(&mut self, bytes: &[u8], at: u64) -> io::Result<()> {
        if !(self.is_unwritten && at == self.end() && self.run.len() + bytes.len() <= RUN) {
            self.settled()?;
            (self.start, self.is_unwritten) = (at, true);
        }
        self.run.extend_from_slice(bytes);
        Ok(())
    }

    /// Fewer than `len` only at the end of the file.
    pub(super) fn read(&mut self, len: usize, at: u64) -> io::Result<&[u8]> {
        if at < self.start || at + len as u64 > self.end() {
            let is_in_order = (self.start..self.end() + RUN as u64).contains(&at);
            self.settled()?.seek(SeekFrom::Start(at))?;
            self.start = at;
            (&self.file)
                .take(if is_in_order { RUN.max(len) } else { len } as u64)
                .read_to_end(&mut self.run)?;
        }
        let rest = &self.run[(at - self.start) as usize..];
        Ok(&rest[..len.min(rest.len())])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_what_was_written_in_any_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut file, mut expected) = (BufferedFile::new(tempfile::tempfile().unwrap()), Vec::new());
        let (mut at, mut writes) = (0, true);
        for step in 0..5000 {
            if random.u8(..60) == 0 {
                (at, writes) = (random.usize(..expected.len() + 9000), random.bool());
            }
            let len = random.usize(1..9000);
            if step % 1000 == 999 {
                expected.truncate(expected.len() / 2);
                file.settled().unwrap().set_len(expected.len() as u64).unwrap();
            } else if writes {
                let bytes = vec![random.u8(1..); len];
                expected.resize(expected.len().max(at + len), 0);
                expected[at..at + len].copy_from_slice(&bytes);
                file.write(&bytes, at as u64).unwrap();
            } else {
                let wanted = &expected[at.min(expected.len())..(at + len).min(expected.len())];
                assert!(file.read(len, at as u64).unwrap() == wanted, "step {step}");
            }
            at += len;
        }
        assert_eq!(file.settled().unwrap().metadata().unwrap().len(), expected.len() as u64);
    }
}
