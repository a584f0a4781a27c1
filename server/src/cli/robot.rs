//! `leeway robot`.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use image::ImageFormat;
use leeway_engine::files::write_together;
use leeway_engine::urdf::Closing;
use leeway_shared::core::message::Skin;
use leeway_shared::report::robot::describe;

use super::log::printable;
use crate::flags::robot::RobotFlags;

#[derive(Debug, clap::Args)]
#[command(mut_arg("robot", |file| file.long(None).required(true).help_heading(None)))]
pub struct RobotCommand {
    /// Where to save the prepared robot [default: NAME.robot.json, here]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Where to write the picture, a PNG [default: beside the prepared robot]
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Robot")]
    robot: RobotFlags,
}

impl RobotCommand {
    pub fn run(self) -> Result<()> {
        let reading = self.robot.options().read()?;
        let stem = self.robot.robot.as_deref().and_then(|file| file.file_stem()).unwrap_or_default().to_string_lossy();
        let is_saved = reading.is_from_urdf() || self.out.is_some();
        let is_drawn = is_saved || self.picture.is_some();
        let out = self.out.unwrap_or_else(|| format!("{stem}.robot.json").into());
        let picture = self.picture.unwrap_or_else(|| out.with_extension("png"));
        let mut rows = describe(&reading.robot, Skin::Command);
        let after_gripper = rows.iter().take_while(|(heading, _)| *heading != "gripper").count() + 1;
        rows.splice(after_gripper..after_gripper, reading.closing.map(|it| ("closing", closing(it))));
        let mut files = Vec::new();
        if is_drawn {
            let mut png = Cursor::new(Vec::new());
            reading.picture().write_to(&mut png, ImageFormat::Png)?;
            files.push((picture.as_path(), png.into_inner()));
            rows.push((
                "picture",
                format!("{}, with the tool's x in red, y in green and z in blue", picture.display()),
            ));
        }
        if is_saved {
            files
                .push((out.as_path(), reading.robot.to_json().context("the built-in robot has no file")?.into_bytes()));
            rows.push(("saved", format!("{}, which `leeway plan --robot` takes", out.display())));
        }
        write_together(&Vec::from_iter(files.iter().map(|(path, bytes)| (*path, &bytes[..]))))?;
        for (heading, sentence) in rows {
            writeln!(std::io::stdout(), "{heading:<12}{}", printable(&sentence))?;
        }
        Ok(())
    }
}

fn closing(closing: Closing) -> String {
    match closing {
        Closing::Assumed => "the file doesn't move the fingers; they are assumed to close on a handle".into(),
        Closing::Measured(gap) => {
            let doubt =
                if closing.needs_pads() { ", so they hold a 12 mm bar only with pads that the file lacks" } else { "" };
            format!("the fingers close to a gap of {:.0} mm{doubt}", gap * 1e3)
        }
    }
}
