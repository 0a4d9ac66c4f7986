//! Reads a large document member by member, through a window that stays in the processor's cache.

use std::io::{self, Read, Take};

use super::{Layout, Malformed, Value};

const WINDOW: u64 = 512 << 10;

/// The top level of a document.
pub(crate) struct Members<T> {
    pub is_array: bool,
    pub names: Vec<String>,
    pub values: Vec<T>,
    pub layout: Layout,
}

/// `read` gets each member's name and value, and gives what it makes of them and the value's end.
/// It gets a member again if the window's edge cut that short.
pub(crate) fn read_members<T>(
    input: Take<impl Read>,
    read: impl FnMut(&str, Value) -> Result<(T, usize), Malformed>,
) -> io::Result<Result<Members<T>, Malformed>> {
    match Window::new(input, WINDOW).members(read) {
        Ok(members) => Ok(Ok(members)),
        Err(error) => error.downcast().map(Err),
    }
}

struct Window<R> {
    input: Take<R>,
    size: u64,
    bytes: Vec<u8>,
    /// Where `bytes` starts in the document.
    offset: usize,
    /// How much of `bytes` is done with.
    done: usize,
}

impl<R: Read> Window<R> {
    fn new(input: Take<R>, size: u64) -> Self {
        Self { input, size, bytes: Vec::new(), offset: 0, done: 0 }
    }

    fn members<T>(
        mut self,
        mut read: impl FnMut(&str, Value) -> Result<(T, usize), Malformed>,
    ) -> io::Result<Members<T>> {
        let open = self.step(|start| Value::first(start.bytes).mark(b"{["))?;
        let (is_array, inside_start) = (open == b'[', self.position());
        let close = if is_array { b']' } else { b'}' };
        let (mut names, mut values, mut children) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_closed = self.step(|next| match next.mark(&[close]) {
            Ok((_, end)) => Ok((true, end)),
            Err(error) if next.rest().is_empty() => Err(error),
            Err(_) => Ok((false, next.start)),
        })?;
        while !is_closed {
            let (name, value, span, mark) = self.step(|next| {
                let (name, value) = if is_array { ("".into(), next) } else { next.member()? };
                let (value, end) = read(&name, value)?;
                // Only the mark after it shows that a number is whole.
                let (mark, past_mark) = Value::after_space(next.bytes, end).mark(&[b',', close])?;
                Ok(((name.into_owned(), value, next.start..end, mark), past_mark))
            })?;
            names.push(name);
            values.push(value);
            children.push(self.offset + span.start..self.offset + span.end);
            is_closed = mark == close;
        }
        let inside = inside_start..self.position() - 1;
        self.slide(u64::MAX)?;
        self.step(
            |next| if next.rest().is_empty() { Ok(((), next.start)) } else { Err(Malformed(next.start)) },
        )?;
        Ok(Members { is_array, names, values, layout: Layout { inside, children } })
    }

    fn position(&self) -> usize {
        self.offset + self.done
    }

    /// Gives `parse` what comes next, with more of the input each time that it fails. It says how far it got.
    fn step<T>(&mut self, mut parse: impl FnMut(Value) -> Result<(T, usize), Malformed>) -> io::Result<T> {
        loop {
            match parse(Value::after_space(&self.bytes, self.done)) {
                Ok((parsed, end)) => {
                    self.done = end;
                    return Ok(parsed);
                }
                Err(Malformed(at)) if self.input.limit() == 0 => {
                    return Err(io::Error::other(Malformed(self.offset + at)));
                }
                // A member that outgrows the window may be most of the document, so no third try is risked.
                Err(_) if self.done == 0 && !self.bytes.is_empty() => self.slide(u64::MAX)?,
                Err(_) => self.slide(self.size)?,
            }
        }
    }

    /// Drops what is done with, and reads up to `wanted` more bytes.
    fn slide(&mut self, wanted: u64) -> io::Result<()> {
        self.bytes.drain(..self.done);
        (self.offset, self.done) = (self.position(), 0);
        let wanted = wanted.min(self.input.limit());
        self.bytes.try_reserve_exact(wanted as usize)?;
        if self.input.by_ref().take(wanted).read_to_end(&mut self.bytes)? < wanted as usize {
            self.input.set_limit(0);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::Container;
    use super::*;

    /// Each start of a document stands for one that is cut short.
    #[test]
    fn agrees_with_reading_it_whole_wherever_the_window_ends() {
        let documents = [
            "\u{feff} {\"a\" : 12345 ,\r\n\"é\\n\":{\"c\":[1,\"},\"]},\"d\":true,\"a\":-1e10 } \n x",
            "[ 100, [], \"a\" ] ",
            " {   } ",
            r#"{"a":1,}"#,
            r#"{"a":1 "b":2}"#,
            r#"{"a":1]"#,
            "{,}",
            "7",
        ];
        for document in documents.map(str::as_bytes) {
            for (len, size) in (0..=document.len()).flat_map(|len| (1..=len + 1).map(move |size| (len, size)))
            {
                let bytes = &document[..len];
                let streamed = Window::new(bytes.take(len as u64), size as u64)
                    .members(|_, value| Ok((value.number(), value.end()?)))
                    .map(|it| (it.is_array, it.names, it.values, it.layout));
                let whole = Container::document(bytes).map(|it| {
                    let (names, values) =
                        it.members().map(|(name, value)| (name.into(), value.number())).unzip();
                    (it.bytes[it.inside.end] == b']', names, values, it.layout())
                });
                assert_eq!(streamed.ok(), whole.ok(), "{:?} by {size}", String::from_utf8_lossy(bytes));
            }
        }
    }

    #[test]
    fn tells_a_failed_read_from_a_malformed_document() {
        struct Failing;
        impl Read for Failing {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(io::Error::other("the disk failed"))
            }
        }
        let read = |input: &mut dyn Read| read_members(input.take(9), |_, value| Ok(((), value.end()?)));
        assert!(read(&mut b"{".chain(Failing)).is_err());
        assert!(read(&mut &b"{"[..]).unwrap().is_err());
    }
}
