//! What the tests and the benchmark share: files, outside tools, the binary and its server.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use leeway_engine::model::hub::Hub;
use leeway_engine::model::weights::WeightSource;
use serde_json::Value;

pub const INTRINSICS: &str = "560,560,399.5,299.5";

/// A file of this repository.
pub fn own(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The folder of the wasm bundle that the server sends.
pub fn bundle() -> String {
    std::env::var("LEEWAY_BUNDLE").unwrap_or_else(|_| own("static/leeway/pkg"))
}

/// A file of the npm packages that the tests use.
pub fn node_module(path: &str) -> Option<String> {
    let folder = std::env::var("LEEWAY_NODE_MODULES").ok();
    folder
        .map(|folder| format!("{folder}/{path}"))
        .or_else(|| skipped("the npm packages that `cargo xtask test` sets up"))
}

/// A file of the reference data. Without that data, says that the test is skipped.
pub fn reference(path: &str) -> Option<String> {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(std::env::var("LEEWAY_REFERENCE").unwrap_or("../shared".into()));
    folder
        .is_dir()
        .then(|| folder.join(path).to_str().unwrap().to_owned())
        .or_else(|| skipped("the reference data (LEEWAY_REFERENCE)"))
}

/// A Python with the packages of the independent programs that Leeway is compared with.
pub fn python() -> Option<Command> {
    std::env::var("LEEWAY_PYTHON")
        .ok()
        .map(Command::new)
        .or_else(|| skipped("the Python that `cargo xtask test` sets up"))
}

/// Where the binary downloads weights to.
pub fn weights() -> PathBuf {
    dirs::cache_dir().unwrap().join("leeway/weights")
}

/// The weights, as the binary finds them.
pub fn source() -> WeightSource {
    let endpoint = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    WeightSource::Hub(Hub::new(endpoint.into(), weights()).with_variables())
}

/// ONNX Runtime's shared library, which its Python package holds.
pub fn onnxruntime() -> Option<PathBuf> {
    let script = "import onnxruntime, glob; print(*glob.glob(onnxruntime.__path__[0] + '/capi/libonnxruntime.*'))";
    Some(Ran::of(python()?.args(["-c", script])).out.trim().into())
}

/// A program of `examples/`, which `cargo test` builds unless it is told which targets to test.
#[allow(dead_code, reason = "the benchmark runs no example")]
pub fn example(name: &str) -> Option<Command> {
    let program = Path::new(env!("CARGO_BIN_EXE_leeway")).with_file_name("examples").join(name);
    program.exists().then(|| Command::new(program)).or_else(|| skipped("the examples that `cargo xtask test` builds"))
}

/// Says that the test is skipped, in a way that a passing run shows. With `LEEWAY_STRICT=1` the test fails instead.
#[expect(clippy::explicit_write, reason = "the harness captures `eprintln!`")]
pub fn skipped<T>(needs: &str) -> Option<T> {
    let is_strict = std::env::var_os("LEEWAY_STRICT").is_some_and(|value| value == "1");
    assert!(!is_strict, "LEEWAY_STRICT lets no test be skipped, and this one needs {needs}");
    writeln!(std::io::stderr(), "SKIPPED {}: it needs {needs}", std::thread::current().name().unwrap()).unwrap();
    None
}

/// Whether it comes to hold, within minutes.
pub fn eventually(holds: impl Fn() -> bool) -> bool {
    (0..3600).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        holds()
    })
}

pub fn json_file(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// Without the sentences of this field, which each skin words its own way. Their codes stay.
pub fn unworded(mut value: Value, field: &str) -> Value {
    assert!(value[field].take().is_array(), "{value} has no {field}");
    value
}

pub fn numbers(value: &Value) -> Vec<f64> {
    items(value).iter().map(number).collect()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no array"))
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        let path = PathBuf::from(self.path(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self.path(name)
    }
}

pub fn command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_leeway"))
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.code, 0, "{}", self.err);
        serde_json::from_str(&self.out).unwrap()
    }

    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn refused(&self, code: i32, cause: &str) {
        assert!(self.code == code && self.err.contains(cause) && self.out.is_empty(), "{self:?}");
    }
}

pub fn leeway(arguments: &[&str]) -> Ran {
    Ran::of(command().args(arguments))
}

/// A process that ends with its test.
pub struct Process(pub Child);

impl Process {
    /// Starts it, and gives what follows `marker` in its standard output.
    pub fn start(command: &mut Command, marker: &str) -> (Self, String) {
        Self::try_start(command, marker).expect("it ended before it was ready")
    }

    /// The same; `None` if it ends first.
    pub fn try_start(command: &mut Command, marker: &str) -> Option<(Self, String)> {
        let mut child = Self(command.stdout(Stdio::piped()).spawn().unwrap_or_else(|why| panic!("{command:?}: {why}")));
        let lines = BufReader::new(child.0.stdout.as_mut().unwrap()).lines();
        let rest = lines.map(Result::unwrap).find_map(|line| Some(line.split_once(marker)?.1.to_owned()));
        Some((child, rest?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// The answer to a request on loopback.
pub fn response(method: &str, url: &str, headers: &[(&str, &str)], body: &[u8]) -> ureq::http::Response<ureq::Body> {
    let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
    let request =
        headers.iter().fold(ureq::http::Request::builder().method(method).uri(url), |request, (name, value)| {
            request.header(*name, *value)
        });
    agent.run(request.body(body).unwrap()).unwrap()
}

/// Its status and JSON.
pub fn request(method: &str, url: &str, headers: &[(&str, &str)], body: &[u8]) -> (u16, Value) {
    let response = response(method, url, headers, body);
    (response.status().as_u16(), serde_json::from_reader(BufReader::new(response.into_body().into_reader())).unwrap())
}

pub struct Server {
    pub url: String,
    #[allow(dead_code, reason = "it stops the server when dropped, and only the benchmark reads it")]
    pub process: Process,
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Self {
        let (process, url) =
            Process::start(command().args(["serve", "--port", "0"]).args(flags).stderr(Stdio::null()), "Leeway is at ");
        Self { url, process }
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> (u16, Value) {
        request("GET", &format!("{}{path}", self.url), headers, b"")
    }

    pub fn post(&self, path: &str, body: &[u8]) -> (u16, Value) {
        request("POST", &format!("{}{path}", self.url), &[], body)
    }

    pub fn post_form(&self, path: &str, fields: &[(&str, &[u8])]) -> (u16, Value) {
        let mut body = Vec::new();
        for (name, bytes) in fields {
            write!(body, "--fence\r\nContent-Disposition: form-data; name=\"{name}\"; filename=\"{name}.bin\"\r\n\r\n")
                .unwrap();
            body.extend([bytes, b"\r\n".as_slice()].concat());
        }
        body.extend(b"--fence--\r\n");
        request(
            "POST",
            &format!("{}{path}", self.url),
            &[("content-type", "multipart/form-data; boundary=fence")],
            &body,
        )
    }
}
