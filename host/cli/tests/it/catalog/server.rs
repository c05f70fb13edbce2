//! Serves a folder on the loopback interface. A file that holds `STALL` or `ENDLESS` is served that way.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start(folder: PathBuf) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Server { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = server.requests.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (folder, requests) = (folder.clone(), requests.clone());
                thread::spawn(move || answer(stream, &folder, &requests));
            }
        });
        server
    }

    /// Their first lines.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn answer(mut stream: TcpStream, folder: &Path, requests: &Mutex<Vec<String>>) -> io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().remove(0);
    let body = fs::read(folder.join(request.split(' ').nth(1).unwrap().trim_start_matches('/')));
    requests.lock().unwrap().push(request);
    let Ok(body) = body else {
        return stream.write_all(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
    };
    stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")?;
    match &body[..] {
        b"STALL" => io::copy(&mut stream, &mut io::sink()).map(drop),
        b"ENDLESS" => io::copy(&mut io::repeat(b' '), &mut stream).map(drop),
        body => stream.write_all(body),
    }
}
