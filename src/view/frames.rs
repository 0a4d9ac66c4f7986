//! Decodes zstd. To set up a decoder costs more than to decode a small cell, so each thread keeps its last one.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use zstd::stream::raw::{Decoder, InBuffer, Operation, OutBuffer, WriteBuf};
use zstd::stream::zio;

/// One that has decoded more may hold as much memory, and is not kept.
const SMALL: usize = 1 << 20;

thread_local! {
    static SPARE: Cell<Option<Decoder<'static>>> = const { Cell::new(None) };
}

/// The text of every frame.
pub(super) fn text(input: impl BufRead) -> io::Result<impl Read> {
    let mut decoder = SPARE.take().map_or_else(Decoder::new, Ok)?;
    decoder.reinit()?;
    Ok(zio::Reader::new(input, Lent { decoder: Some(decoder), decoded: 0 }))
}

struct Lent {
    decoder: Option<Decoder<'static>>,
    decoded: usize,
}

impl Lent {
    fn decoder(&mut self) -> &mut Decoder<'static> {
        self.decoder.as_mut().expect("it is given back only at the end")
    }
}

impl Operation for Lent {
    fn run<C: WriteBuf + ?Sized>(
        &mut self,
        input: &mut InBuffer,
        output: &mut OutBuffer<C>,
    ) -> io::Result<usize> {
        let hint = self.decoder().run(input, output);
        self.decoded = self.decoded.saturating_add(output.pos());
        hint
    }

    fn reinit(&mut self) -> io::Result<()> {
        self.decoder().reinit()
    }

    fn finish<C: WriteBuf + ?Sized>(
        &mut self,
        output: &mut OutBuffer<C>,
        is_whole: bool,
    ) -> io::Result<usize> {
        self.decoder().finish(output, is_whole)
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        let _unless_the_thread_ends =
            SPARE.try_with(|it| it.set(self.decoder.take().filter(|_| self.decoded <= SMALL)));
    }
}
