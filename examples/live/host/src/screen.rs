//! Draws the tank and the latest news.
//!
//! No mode of the terminal outlasts a frame, so there is nothing to restore, however the program
//! ends. Without a terminal, each piece of news is printed once, with a picture of the tank.

use std::io::{self, Write};
use std::sync::mpsc::Receiver;
use std::thread::{self, JoinHandle};

use shared::{DEPTH, WIDTH};
use terminal_size::{Height, Width, terminal_size_of};

use crate::News;

const HELP: &str = "Edit examples/live/plugin/src/lib.rs and save it. Enter quits.";
const WATER: u8 = 31;
const SAND: u8 = 180;

/// A column, a row, and a text with its colour.
pub type Sprite = (f32, f32, (String, u8));

/// A character and its colour.
type Cell = (char, u8);

pub struct Screen {
    /// Ends with a line of input, or with the input.
    keyboard: JoinHandle<()>,
    message: (String, u8),
    was_answered: bool,
    is_blank: bool,
}

impl Screen {
    pub fn new() -> Self {
        Self {
            keyboard: thread::spawn(|| drop(io::stdin().lines().next())),
            message: (String::new(), 0),
            was_answered: false,
            is_blank: true,
        }
    }

    /// It stays open until the first build has had its say.
    pub fn is_open(&self) -> bool {
        !self.keyboard.is_finished() || !self.was_answered
    }

    pub fn draw(&mut self, sprites: &[Sprite], news: &Receiver<News>) -> io::Result<()> {
        let tank = paint(sprites);
        let size = terminal_size_of(io::stdout());
        let (mut out, mut is_answered) = (String::new(), false);
        for news in news.try_iter() {
            is_answered |= !matches!(news, News::Building);
            let message = match news {
                News::Building => ("building...".to_owned(), 3),
                News::Good(text) => (text, 2),
                News::Bad(text) => (text, 1),
            };
            if size.is_none() {
                out += &format!("{}\n", message.0);
            }
            self.message = message;
        }
        self.was_answered |= is_answered;
        if let Some((Width(columns), Height(rows))) = size {
            out = self.frame(&tank, columns.into(), rows.into());
        } else if is_answered {
            for row in &tank {
                out.extend(row.iter().map(|cell| cell.0).chain(['\n']));
            }
        }
        io::stdout().write_all(out.as_bytes())?;
        io::stdout().flush()
    }

    fn frame(&mut self, tank: &[Vec<Cell>], columns: usize, rows: usize) -> String {
        let coloured = |text: &str, colour: u8| format!("\x1b[38;5;{colour}m{text}\x1b[m");
        let tank = tank.iter().map(|row| {
            let cells = row.iter().take(columns - 1);
            String::from_iter(cells.map(|&(c, colour)| coloured(&c.to_string(), colour)))
        });
        let text = [(HELP, 245), (&self.message.0, self.message.1)];
        let text = text.into_iter().flat_map(|(text, colour)| {
            let lines = textwrap::wrap(text, columns - 1).into_iter();
            lines.map(move |line| coloured(&line, colour))
        });
        // In a low window, the tank gives way to the text.
        let text = Vec::from_iter(text.take(rows - 1));
        let lines = tank.take(rows - 1 - text.len()).chain(text);
        let lines = String::from_iter(lines.map(|line| line + "\x1b[K\n"));
        // The first frame scrolls away what was there, so that it stays in the history.
        let scroll = "\n".repeat(if self.is_blank { rows - 1 } else { 0 });
        self.is_blank = false;
        format!("{scroll}\x1b[?25l\x1b[H{lines}\x1b[J\x1b[?25h")
    }
}

fn paint(sprites: &[Sprite]) -> Vec<Vec<Cell>> {
    let row = |pattern: &str, colour| {
        let cells = pattern.chars().cycle().map(|c| (c, colour));
        Vec::from_iter(cells.take(WIDTH as usize))
    };
    let mut rows = vec![row(" ", WATER); DEPTH as usize];
    for &(x, y, (ref text, colour)) in sprites {
        let cells = rows.get_mut(y as usize).into_iter().flatten();
        let x = x.min(WIDTH - text.chars().count() as f32);
        for (cell, c) in cells.skip(x as usize).zip(text.chars()) {
            *cell = (c, colour);
        }
    }
    rows.insert(0, row("~~-~~~^", WATER));
    rows.push(row("._.,:._..;,", SAND));
    rows
}
