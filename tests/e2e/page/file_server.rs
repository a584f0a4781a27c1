//! A plain file server on loopback, which lets a browser keep each file for ten minutes, as GitHub Pages does. It sends
//! no other header but a file's type and length. Pages aren't kept, since tests write one after another at one address.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

pub struct FileServer {
    pub url: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl FileServer {
    /// It lasts as long as the tests' process.
    pub fn start(folder: &str) -> Self {
        let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Path>::from(Path::new(folder)));
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default() };
        let asked = server.asked.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (folder, asked) = (folder.clone(), asked.clone());
                std::thread::spawn(move || answer(stream, &folder, &asked));
            }
        });
        server
    }

    /// The paths that were asked for and hold `part`.
    pub fn asked(&self, part: &str) -> Vec<String> {
        self.asked.lock().unwrap().iter().filter(|path| path.contains(part)).cloned().collect()
    }
}

fn answer(mut stream: TcpStream, folder: &Path, asked: &Mutex<Vec<String>>) -> Option<()> {
    let head: Vec<String> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let path = head.first()?.split([' ', '?']).nth(1)?;
    asked.lock().unwrap().push(path.into());
    let file = folder.join(&path[1..]);
    let file = if file.is_dir() { file.join("index.html") } else { file };
    let missing = if path == "/favicon.ico" { "204 No Content" } else { "404 Not Found" };
    let (status, body) = std::fs::read(&file).map_or((missing, Vec::new()), |body| ("200 OK", body));
    let kind = mime_guess::from_path(&file).first_or_octet_stream();
    let seconds = if kind == "text/html" { 0 } else { 600 };
    let headers = format!("Content-Type: {kind}\r\nContent-Length: {}\r\nCache-Control: max-age={seconds}", body.len());
    write!(stream, "HTTP/1.0 {status}\r\n{headers}\r\n\r\n").ok()?;
    stream.write_all(&body).ok()
}
