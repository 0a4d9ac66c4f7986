//! A real terminal: a pty, and an emulator that says what is on its screen.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::support::Home;

pub const QUESTION: &str = "(y/N)";
pub const PICKER: &str = "esc quits";
pub const CTRL_C: &str = "\x03";
pub const ESCAPE: &str = "\x1b";

const PATIENCE: Duration = Duration::from_secs(120);
/// Tall enough that nothing scrolls away.
const ROWS: u16 = 200;

pub fn on_terminal(homes: &[&Home], args: &[&str]) -> Terminal {
    Terminal::start(&super::command(homes, args), 100)
}

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    /// Every byte so far, including what was later erased.
    pub written: Vec<u8>,
    _pty: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn start(command: &Command, columns: u16) -> Self {
        Self::sized(command, columns, ROWS)
    }

    pub fn sized(command: &Command, columns: u16, rows: u16) -> Self {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap());
        builder.env("TERM", "xterm-256color");
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => builder.env(name, value),
                None => builder.env_remove(name),
            }
        }
        let size = PtySize { rows, cols: columns, ..Default::default() };
        let pty = portable_pty::native_pty_system().openpty(size).unwrap();
        let child = pty.slave.spawn_command(builder).unwrap();

        let mut reader = pty.master.try_clone_reader().unwrap();
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                _ = sender.send(buffer[..length].to_vec());
            }
        });
        Self {
            child,
            keyboard: pty.master.take_writer().unwrap(),
            output,
            emulator: vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0),
            written: Vec::new(),
            _pty: pty.master,
        }
    }

    /// A line that the terminal wrapped is one line here.
    pub fn screen(&self) -> String {
        self.emulator.screen().contents()
    }

    pub fn cells(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    pub fn has_colour(&self) -> bool {
        let screen = self.emulator.screen();
        let mut cells =
            (0..ROWS).flat_map(|row| (0..screen.size().1.get()).filter_map(move |at| screen.cell(row, at)));
        cells.any(|cell| cell.fgcolor() != vt100::Color::Default)
    }

    /// Reads until the screen is `ready`. False if the program ended first.
    #[track_caller]
    pub fn read_until(&mut self, ready: impl Fn(&str) -> bool) -> bool {
        while !ready(&self.screen()) {
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => {
                    self.emulator.process(&bytes);
                    self.written.extend(bytes);
                }
                Err(RecvTimeoutError::Disconnected) => return false,
                Err(RecvTimeoutError::Timeout) => panic!("it is stuck at:\n{}", self.screen()),
            }
        }
        true
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        assert!(self.read_until(|screen| screen.contains(text)), "no {text:?} in:\n{}", self.screen());
        self
    }

    pub fn types(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn exits(&mut self, code: u32) -> &mut Self {
        self.read_until(|_| false);
        assert_eq!(self.child.wait().unwrap().exit_code(), code, "\n{}", self.screen());
        assert!(!self.emulator.screen().hide_cursor(), "the cursor is left hidden");
        assert!(!self.emulator.screen().alternate_screen(), "the picker's screen is left open");
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            _ = self.child.kill();
        }
    }
}
