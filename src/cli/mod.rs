//! The command line. Each command has a module that parses its arguments, calls the library and prints the result.

mod age_estimator;
mod analyze;
mod app_paths;
mod booth;
mod doctor;
mod estimate;
#[cfg(feature = "research")]
mod evaluate;
mod fetch_model;
mod packaging;
mod records;
mod refit;
mod rehearse;
mod setup;
mod stats;
mod status;
mod store_connection;

use std::io::{self, IsTerminal, Write};
use std::ops::RangeInclusive;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use app_paths::AppPaths;

/// A museum exhibit that guesses a visitor's age from their walk
#[derive(Parser)]
#[command(name = "gaitbooth", version)]
struct CliArgs {
    #[command(flatten)]
    paths: AppPaths,
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Open the whole booth on a simulated lane, with no hardware and no settings
    Demo(booth::DemoArgs),
    /// Open the booth on the configured camera and beams, or on a laptop's webcam if there is no settings file
    Run(booth::RunArgs),
    /// Measure every walk in a video or a directory of frames, and store nothing
    Analyze(analyze::AnalyzeArgs),
    /// Add ages to a table of heights, cadences, speeds or step lengths
    Estimate(estimate::EstimateArgs),
    /// Send simulated visitors through the real station and store, with no window
    Rehearse(rehearse::RehearseArgs),
    /// Work on the donated records, whether or not the booth is running
    Records(records::RecordsArgs),
    /// Print the visits by day, and write a report for a manager or a funder
    Stats(stats::StatsArgs),
    /// Run the papers' methods and experiments on a data set
    #[cfg(feature = "research")]
    Evaluate(evaluate::EvaluateArgs),
    /// Download the pose model, and verify its checksum
    FetchModel(fetch_model::FetchModelArgs),
    /// Set the staff PIN and issue the recovery key
    Setup(setup::SetupArgs),
    /// Open the guided calibration
    Calibrate,
    /// Test the camera, beams, disk, clock and keys, and say how to fix each
    Doctor(doctor::DoctorArgs),
    /// Report a running booth's health; exits with 0 if healthy, 1 on a warning, 2 on a fault
    Status(status::StatusArgs),
    /// Refit the built-in tables to a directory of public measurements
    Refit(refit::RefitArgs),
    /// Write the manual pages and shell completions
    #[command(hide = true)]
    Packaging(packaging::PackagingArgs),
}

impl CliCommand {
    /// Whether the command fits in memory without swap. Training on a large data set may not.
    fn is_memory_bounded(&self) -> bool {
        match self {
            #[cfg(feature = "research")]
            Self::Evaluate(_) => false,
            _ => true,
        }
    }
}

/// The definition of every command and flag.
pub fn build_command() -> clap::Command {
    CliArgs::command()
}

pub fn main() -> ExitCode {
    let CliArgs { paths, command } = CliArgs::parse();
    configure_libraries();
    if matches!(
        command,
        CliCommand::Run(_) | CliCommand::Demo(_) | CliCommand::Rehearse(_)
    ) {
        crate::io::heap::limit_retained_memory();
    }
    if matches!(command, CliCommand::Records(_)) {
        create_io_thread_pool();
    }
    if command.is_memory_bounded() {
        crate::io::memory_lock::lock_memory_if_unlimited();
    }
    match dispatch_command(command, &paths) {
        Ok(exit_code) => exit_code,
        // A consumer such as `head` has closed standard output, which is not a failure.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("gaitbooth: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch_command(command: CliCommand, paths: &AppPaths) -> Result<ExitCode> {
    match command {
        CliCommand::Demo(arguments) => arguments.run_command(paths)?,
        CliCommand::Run(arguments) => arguments.run_command(paths)?,
        CliCommand::Calibrate => booth::run_calibration(paths)?,
        CliCommand::Analyze(arguments) => arguments.run_command(paths)?,
        CliCommand::Estimate(arguments) => arguments.run_command(paths)?,
        CliCommand::Rehearse(arguments) => arguments.run_command(paths)?,
        CliCommand::Records(arguments) => arguments.run_command(paths)?,
        CliCommand::Stats(arguments) => arguments.run_command(paths)?,
        #[cfg(feature = "research")]
        CliCommand::Evaluate(arguments) => arguments.run_command(paths)?,
        CliCommand::FetchModel(arguments) => arguments.run_command(paths)?,
        CliCommand::Setup(arguments) => arguments.run_command(paths)?,
        CliCommand::Refit(arguments) => arguments.run_command()?,
        CliCommand::Packaging(arguments) => arguments.run_command()?,
        CliCommand::Doctor(arguments) => return arguments.run_command(paths),
        CliCommand::Status(arguments) => return arguments.run_command(paths),
    }
    Ok(ExitCode::SUCCESS)
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Sets up logging and thread counts. OpenCV and FFmpeg are silenced unless `RUST_LOG` is set, so that each error is
/// reported once.
fn configure_libraries() {
    if std::env::var_os("RUST_LOG").is_none() {
        ffmpeg_next::log::set_level(ffmpeg_next::log::Level::Quiet);
        _ = opencv::core::set_log_level(opencv::core::LogLevel::LOG_LEVEL_SILENT);
    }
    let filter = tracing_subscriber::EnvFilter::try_from_default_env().unwrap_or_else(|_| "gaitbooth=info".into());
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false)
        .without_time()
        .init();
    // Vision and the age model each use one thread, which leaves the other cores for the UI and for capture.
    _ = opencv::core::set_num_threads(0);
    faer::set_global_parallelism(faer::Par::Seq);
}

/// Returns a flag that the first SIGINT or SIGTERM sets. A second signal terminates the process immediately.
fn register_stop_signals() -> Result<Arc<AtomicBool>> {
    let stop_flag = Arc::new(AtomicBool::new(false));
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, stop_flag.clone())?;
        signal_hook::flag::register(signal, stop_flag.clone())?;
    }
    Ok(stop_flag)
}

/// Unlike `println!`, this returns an error instead of panicking when standard output is closed.
fn print_line(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// The bar is drawn on standard error, if that is a terminal.
fn create_progress_bar(message: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(0)
        .with_style(style)
        .with_message(message)
        .with_finish(ProgressFinish::AndClear)
}

/// A clap value parser for a date, `today` or `yesterday`.
fn parse_day(text: &str) -> Result<jiff::civil::Date, &'static str> {
    let today = jiff::ZonedDateTime::now().date();
    match &*text.trim().to_lowercase() {
        "today" => Ok(today),
        "yesterday" => Ok(today.saturating_sub(jiff::Span::new().days(1))),
        text => crate::io::text::parse_date(text),
    }
}

/// A clap value parser for a number in `range`.
fn create_range_parser(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        crate::io::table::parse_number(text)
            .filter(|number| range.contains(number))
            .ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

/// The `records` commands read and write many small files, so most of their threads wait for the disk.
fn create_io_thread_pool() {
    const THREADS_PER_CORE: usize = 4;
    const MAX_THREAD_COUNT: usize = 16;

    let core_count = std::thread::available_parallelism().map_or(1, usize::from);
    let thread_count = (THREADS_PER_CORE * core_count).min(MAX_THREAD_COUNT);
    _ = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build_global();
}
