//! `gaitbooth fetch-model`: downloads and verifies the pose model.

use std::path::PathBuf;

use anyhow::Result;

use super::{AppPaths, print_line};
use crate::vision::pose::{MODEL_PACKAGE_URL, fetch_model};

#[derive(clap::Args)]
pub struct FetchModelArgs {
    /// Where to write the model [default: [vision] model_dir if it is set, else ~/.local/share/gaitbooth-models]
    #[arg(long = "dir", value_name = "DIR")]
    model_directory: Option<PathBuf>,
    /// The model's npm package: a URL, or a local copy for a machine with no network
    #[arg(long = "from", value_name = "URL_OR_FILE", default_value = MODEL_PACKAGE_URL)]
    package_location: String,
}

impl FetchModelArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<()> {
        let model_directory = match self.model_directory {
            Some(directory) => directory,
            None => paths.load_settings()?.vision.resolve_download_directory(),
        };
        let model_path = fetch_model(&self.package_location, &model_directory)?;
        Ok(print_line(format!("The pose model is in {}", model_path.display()))?)
    }
}
