fn main() -> std::process::ExitCode {
    gaitbooth::cli::main()
}
