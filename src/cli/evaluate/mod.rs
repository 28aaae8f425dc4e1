//! `gaitbooth evaluate`: the subcommands, and the arguments that they share.

mod age;
mod input;
mod output;
mod recognition;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

use super::{AppPaths, create_progress_bar};
use crate::research::ProgressReporter;

const SIMULATED_DATA_WARNING: &str = "These walkers are simulated. The figures say nothing about people.";

#[derive(clap::Args)]
pub struct EvaluateArgs {
    #[command(subcommand)]
    command: EvaluateCommand,
}

#[derive(clap::Subcommand)]
enum EvaluateCommand {
    /// Estimate ages, on OULP-Age, OU-MVLP, an export or the booth's records
    Age(age::EvaluateAgeArgs),
    /// Recognise people with belongings, on OULP-Bag, CASIA-B, a three-pass export or the booth's records
    Recognition(recognition::EvaluateRecognitionArgs),
    /// Tell where belongings are carried, on the same sets
    Carrying(recognition::EvaluateCarryingArgs),
}

impl EvaluateArgs {
    pub fn run_command(self, app_paths: &AppPaths) -> Result<()> {
        faer::set_global_parallelism(faer::Par::rayon(0));
        match self.command {
            EvaluateCommand::Age(args) => args.run_command(app_paths),
            EvaluateCommand::Recognition(args) => args.run_command(app_paths),
            EvaluateCommand::Carrying(args) => args.run_command(app_paths),
        }
    }
}

#[derive(clap::Args)]
struct CommonEvaluationArgs {
    /// A data set, an export, or a booth's data directory [default: this booth's records]
    #[arg(value_name = "DIR")]
    dataset_directory: Option<PathBuf>,
    /// Train on the first N training subjects
    #[arg(long = "train-limit", value_name = "N")]
    max_training_count: Option<usize>,
    /// Test on the first N test subjects
    #[arg(long = "limit", value_name = "N")]
    max_test_count: Option<usize>,
    /// Draws everything that is random, and the split where the set has no lists
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Passes over the training subjects, for a network [default: 40 for cnn, 24 for geinet, 20 for siamese]
    #[arg(long = "epochs", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    epoch_count: Option<usize>,
    /// Also run the paper's experiments, and write them as one page
    #[arg(long = "report", value_name = "FILE.html")]
    report_path: Option<PathBuf>,
    /// Print JSON
    #[arg(long = "json")]
    prints_json: bool,
}

/// The value of `--method`.
#[derive(Clone, Copy, PartialEq)]
enum MethodSelection<M> {
    Single(M),
    All,
}

impl<M: ValueEnum + Copy + Send + Sync + 'static> MethodSelection<M> {
    fn create_parser() -> impl TypedValueParser<Value = Self> {
        let possible_values = M::value_variants()
            .iter()
            .filter_map(M::to_possible_value)
            .chain([PossibleValue::new("all").help("Each of these, side by side")]);
        PossibleValuesParser::new(possible_values).map(|name| M::from_str(&name, true).map_or(Self::All, Self::Single))
    }

    fn list_methods(self) -> Vec<M> {
        match self {
            Self::Single(method) => vec![method],
            Self::All => M::value_variants().into(),
        }
    }
}

/// The progress bar is cleared when the reporter is dropped, which must happen before results are printed.
fn create_progress_reporter() -> ProgressReporter {
    ProgressReporter::new(create_progress_bar(""))
}
