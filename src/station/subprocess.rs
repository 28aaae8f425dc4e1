//! Runs the system's programs for sound and printing.

use std::io::Write;
use std::process::{Command, Stdio};

const TIMEOUT_S: &str = "10";

/// Runs `command` with `input` for at most [`TIMEOUT_S`], and returns its standard output, which is in English.
pub fn run_program(command: &[&str], input: &[u8]) -> Result<String, String> {
    let run_to_completion = || {
        let mut child = Command::new("timeout")
            .arg(TIMEOUT_S)
            .args(command)
            .env("LC_ALL", "C")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        // A program that stops reading reports the cause when it exits.
        _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
        child.wait_with_output()
    };
    match run_to_completion() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => Err(format!(
            "{} failed: {}",
            command[0],
            String::from_utf8_lossy(&output.stderr).trim()
        )),
        Err(error) => Err(format!("{}: {error}", command[0])),
    }
}
