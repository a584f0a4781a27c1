//! A hub on loopback that refuses, redirects, cuts and stalls as it is told.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use crate::support::{Scratch, command};

/// What it does with one request.
#[derive(Clone, Copy)]
pub enum Answer {
    /// The file, from where `Range` says.
    File,
    /// So many bytes of that, and then it closes.
    Cut(usize),
    /// So many, and then nothing.
    Stall(usize),
    /// So many from the file's start, whatever `Range` says.
    FromStart(usize),
    /// A status and any headers, with no body.
    Head(&'static str),
    /// It closes without a word.
    Drop,
    /// It never says a word.
    Silence,
}

pub struct MockHub {
    pub url: String,
    /// The head of each request, in lower case.
    asked: Arc<Mutex<Vec<String>>>,
}

impl MockHub {
    /// Gives each answer in turn, and then refuses connections.
    pub fn start(file: &'static [u8], answers: &[Answer]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Self { url: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default() };
        let (asked, answers) = (hub.asked.clone(), answers.to_vec());
        std::thread::spawn(move || {
            for answer in answers {
                let stream = listener.accept().unwrap().0;
                let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let head = Vec::from_iter(lines).join("\n").to_lowercase();
                let start = start_of(&head);
                asked.lock().unwrap().push(head);
                std::thread::spawn(move || answer.send(stream, file, start));
            }
        });
        hub
    }

    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }

    /// The first byte that each request asked for.
    pub fn starts(&self) -> Vec<usize> {
        self.asked().iter().map(|head| start_of(head)).collect()
    }
}

fn start_of(head: &str) -> usize {
    let range = head.lines().find_map(|line| line.strip_prefix("range: bytes="));
    range.map_or(0, |range| range.trim_end_matches('-').parse().unwrap())
}

impl Answer {
    fn send(self, mut stream: TcpStream, file: &[u8], start: usize) -> std::io::Result<()> {
        let length = file.len();
        let mut send_part = |start: usize, count: usize| {
            let status = match start {
                0 => "200 OK".to_owned(),
                _ => format!("206 Partial Content\r\nContent-Range: bytes {start}-{}/{length}", length - 1),
            };
            write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", length - start)?;
            stream.write_all(&file[start..start + count])
        };
        match self {
            Self::File => send_part(start, length - start)?,
            Self::Cut(count) | Self::Stall(count) => send_part(start, count)?,
            Self::FromStart(count) => send_part(0, count)?,
            Self::Head(head) => write!(stream, "HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")?,
            Self::Drop | Self::Silence => {}
        }
        if matches!(self, Self::Stall(_) | Self::Silence) {
            std::io::copy(&mut stream, &mut std::io::sink())?;
        }
        Ok(())
    }
}

/// The binary on its first run: with this hub, and with its cache and Hugging Face's in the scratch folder.
pub fn fetching(scratch: &Scratch, hub: &str) -> Command {
    let mut leeway = command();
    for variable in ["LEEWAY_WEIGHTS", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"] {
        leeway.env_remove(variable);
    }
    leeway.env("HF_ENDPOINT", hub).env("LEEWAY_CACHE", scratch.path("leeway")).env("HF_HOME", scratch.path("hf"));
    leeway
}
