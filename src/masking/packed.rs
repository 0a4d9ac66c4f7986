//! Copies a file with its edits made, compressed as it was.

use std::io::{self, BufRead, Read, Write};

use super::Edit;
use crate::view::{GZIP_MAGIC, ZSTD_MAGIC};

/// `source` reads the file from a position on.
pub(crate) fn write_masked<R: BufRead>(
    source: impl Fn(u64) -> io::Result<R>,
    edits: &[Edit],
    mut out: &mut dyn Write,
) -> io::Result<()> {
    let mut whole = source(0)?;
    match whole.fill_buf()? {
        start if start.starts_with(&ZSTD_MAGIC) => write_frames(source, edits, out),
        start if start.starts_with(&GZIP_MAGIC) => {
            let mut packed = flate2::write::GzEncoder::new(out, flate2::Compression::default());
            copy_edited(flate2::bufread::MultiGzDecoder::new(whole), 0, edits, &mut packed)?;
            packed.finish().map(drop)
        }
        _ => copy_edited(whole, 0, edits, &mut out),
    }
}

/// Each frame keeps its text, because a host may expect a header in a frame of its own. One with no edit keeps its
/// bytes, and so does a torn end, which the host cuts off itself.
fn write_frames<R: BufRead>(
    source: impl Fn(u64) -> io::Result<R>,
    mut edits: &[Edit],
    mut out: &mut dyn Write,
) -> io::Result<()> {
    let (mut packed_at, mut text_at) = (0, 0);
    while let Some(first) = edits.first() {
        let mut frame = zstd::Decoder::with_buffer(source(packed_at)?.take(u64::MAX))?.single_frame();
        let Ok(text_len) = io::copy(&mut frame, &mut io::sink()) else { break };
        let (packed_len, text_end) = (u64::MAX - frame.finish().limit(), text_at + text_len as usize);
        if packed_len == 0 {
            break;
        }
        if first.at < text_end {
            let mut packed = zstd::Encoder::new(&mut out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            packed.include_checksum(true)?;
            packed.set_pledged_src_size(Some(text_len))?;
            let text = zstd::Decoder::with_buffer(source(packed_at)?)?.single_frame();
            copy_edited(text, text_at, edits, &mut packed)?;
            packed.finish()?;
        } else {
            io::copy(&mut source(packed_at)?.take(packed_len), out)?;
        }
        (packed_at, text_at, edits) = (packed_at + packed_len, text_end, unfinished(edits, text_end));
    }
    io::copy(&mut source(packed_at)?, out).map(drop)
}

fn unfinished(edits: &[Edit], at: usize) -> &[Edit] {
    &edits[edits.iter().take_while(|edit| edit.at + edit.bytes.len() <= at).count()..]
}

/// `text` is what comes from `at` on.
fn copy_edited(
    mut text: impl Read,
    mut at: usize,
    mut edits: &[Edit],
    out: &mut impl Write,
) -> io::Result<()> {
    let mut piece = Vec::with_capacity(256 << 10);
    while text.by_ref().take(256 << 10).read_to_end(&mut piece)? > 0 {
        let end = at + piece.len();
        for edit in edits.iter().take_while(|edit| edit.at < end) {
            let (from, to) = (edit.at.max(at), end.min(edit.at + edit.bytes.len()));
            if from < to {
                piece[from - at..to - at].copy_from_slice(&edit.bytes[from - edit.at..to - edit.at]);
            }
        }
        out.write_all(&piece)?;
        (at, edits) = (end, unfinished(edits, end));
        piece.clear();
    }
    Ok(())
}
