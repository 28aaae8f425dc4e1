//! `gaitbooth packaging`: generates the manual pages and shell completions.

use std::path::PathBuf;

use anyhow::Result;
use clap_complete::Shell;

use super::build_command;
use crate::io::files::PathContext;

#[derive(clap::Args)]
pub struct PackagingArgs {
    #[arg(value_name = "DIR")]
    output_directory: PathBuf,
}

impl PackagingArgs {
    pub fn run_command(self) -> Result<()> {
        let manual_directory = self.output_directory.join("man");
        std::fs::create_dir_all(&manual_directory).with_path(&manual_directory)?;
        clap_mangen::generate_to(build_command(), &manual_directory).with_path(&manual_directory)?;
        for shell in [Shell::Bash, Shell::Fish, Shell::Zsh] {
            clap_complete::generate_to(shell, &mut build_command(), "gaitbooth", &self.output_directory)
                .with_path(&self.output_directory)?;
        }
        Ok(())
    }
}
