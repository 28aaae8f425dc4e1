//! `gaitbooth refit`: fits the built-in age norms and joint curves to public measurements.

use std::path::PathBuf;

use anyhow::Result;

use super::print_line;
use crate::age::fit_norms;
use crate::gait::JointCurves;
use crate::io::files::PathContext;

#[derive(clap::Args)]
pub struct RefitArgs {
    /// The directory of measurements, with the layout that docs/age.md describes
    #[arg(value_name = "DIR")]
    input_directory: PathBuf,
    /// The directory for norms.toml and stride.toml. They take effect with the next build
    #[arg(long = "out", value_name = "DIR", default_value = "assets")]
    output_directory: PathBuf,
}

impl RefitArgs {
    pub fn run_command(self) -> Result<()> {
        let norms = fit_norms(&self.input_directory)?;
        let curves = JointCurves::fit(&self.input_directory.join("mocap/sagittal_curves.csv"))?;
        std::fs::create_dir_all(&self.output_directory).with_path(&self.output_directory)?;
        for (file_name, text) in [("norms.toml", norms.to_toml()?), ("stride.toml", curves.to_toml()?)] {
            let path = self.output_directory.join(file_name);
            std::fs::write(&path, text).with_path(&path)?;
            print_line(format!("Wrote {}", path.display()))?;
        }
        Ok(())
    }
}
