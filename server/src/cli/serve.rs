//! `leeway serve`.

use std::net::TcpListener;

use anyhow::{Context, Result, ensure};

use super::ModelOptions;
use super::machine::Machine;
use crate::engine::{Engine, read_profile};
use crate::http::{self, Served, Settings};
use crate::model::choice::ModelChoice;
use crate::site::assets::Assets;
use crate::urdf::RobotFlags;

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
    /// A site whose pages may use the API, such as https://example.org, or * for all. Repeat it for more
    #[arg(long, value_name = "ORIGIN", value_parser = http::origin, value_delimiter = ',', env = "LEEWAY_ALLOW_ORIGIN")]
    allow_origin: Vec<String>,
    #[command(flatten)]
    assets: Assets,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    robot: RobotFlags,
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

        let (first, built_in) = (self.robot.load()?, "built-in".to_owned());
        let robots = match self.robot.robot.as_deref().and_then(|path| path.file_name()) {
            Some(file) => vec![(file.to_string_lossy().into_owned(), first), (built_in, RobotFlags::default().load()?)],
            None => vec![(built_in, first)],
        };
        let given = self.model.profile.as_deref().map(|path| {
            read_profile(path)
                .map(|profile| (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), profile))
        });
        let (for_results, for_model) = match given.transpose()? {
            Some(given) if given.1.results.is_some() => (Some(given), None),
            given => (None, given),
        };
        let (name, profile) = for_model.unzip();
        let engine = Engine::load(&self.model.model, profile, &machine.weights()?, &machine.device)?;
        let is_built_in = name.is_none() && !matches!(self.model.model, ModelChoice::File(_));
        let mut models = vec![Served {
            name: self.model.model.name(),
            profile: name.unwrap_or("built-in".into()),
            engine,
            is_built_in,
        }];
        if !models[0].engine.finds_parts() || models[0].engine.profile.is_none() {
            let engine = Engine::load(&ModelChoice::Parts, None, &machine.weights()?, &machine.device)?;
            models.push(Served {
                name: ModelChoice::Parts.name(),
                profile: "built-in".into(),
                engine,
                is_built_in: true,
            });
        }
        let listener = listen()?;
        println!("Leeway is at http://{}", listener.local_addr()?);
        let (origins, assets) = (self.allow_origin, self.assets);
        http::serve(listener, models, Settings { for_results, robots, seed: machine.seed, origins, assets })
    }
}
