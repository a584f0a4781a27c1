//! `leeway serve`.

use std::net::TcpListener;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::ModelOptions;
use super::machine::Machine;
use crate::engine::{Engine, ModelChoice};
use crate::http::{self, Served};

#[derive(Debug, clap::Parser)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1", env = "LEEWAY_HOST")]
    host: String,
    /// The port to listen on; 0 takes a free one
    #[arg(long, default_value_t = 8080, env = "LEEWAY_PORT")]
    port: u16,
    /// Allow an address that other machines can reach. Anyone who reaches it can use it
    #[arg(long)]
    public: bool,
    /// Serve a freshly built wasm bundle from this folder, as the tests do
    #[arg(long, hide = true, env = "LEEWAY_BUNDLE")]
    bundle: Option<PathBuf>,
    #[command(flatten)]
    model: ModelOptions,
}

impl Serve {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let listen = || {
            let advice =
                || format!("can't listen on {}:{}; `leeway serve --port N` takes another port", self.host, self.port);
            TcpListener::bind((self.host.as_str(), self.port)).with_context(advice)
        };
        // A taken port shows before the download, and the port stays shut until there is something to answer with.
        let address = listen()?.local_addr()?;
        ensure!(
            address.ip().is_loopback() || self.public,
            "other machines can reach {address}; add --public if they should"
        );

        let file = self.model.profile.as_ref().and_then(|path| path.file_name());
        let profile = file.map_or("built-in".into(), |name| name.to_string_lossy().into());
        let mut models = vec![Served { name: self.model.model.name(), profile, engine: self.model.load(machine)? }];
        if !models[0].engine.finds_parts() {
            let engine = Engine::load(&ModelChoice::Parts, None, &machine.weights()?, machine.device)?;
            models.push(Served { name: ModelChoice::Parts.name(), profile: "built-in".into(), engine });
        }
        let listener = listen()?;
        println!("Leeway is at http://{}", listener.local_addr()?);
        http::serve(listener, models, machine.seed, self.bundle)
    }
}
