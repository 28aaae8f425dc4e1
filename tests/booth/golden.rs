//! Pins the names that scripts, settings files, dashboards and translations depend on.
//!
//! `UPDATE_EXPECT=1 make test` rewrites the files in `tests/golden`. A removed or changed line breaks users.

use std::collections::BTreeSet;
use std::path::Path;

use gaitbooth::capture::LaneSide;
use serde_json::Value;

use crate::harness::{
    TestBooth, TestDirectory, create_crossing, expect_string, generate_person, list_files_recursively, wait_until,
};

/// Objects of `stats --json` whose keys depend on the visits.
const DATA_DEPENDENT_FIELDS: [&str; 4] = [".downtime_s", ".outcomes", ".languages", ".accuracy"];

fn assert_golden(file_name: &str, lines: impl IntoIterator<Item = String>) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/golden")
        .join(file_name);
    let actual: String = lines.into_iter().map(|line| line + "\n").collect();
    expect_test::expect_file![path].assert_eq(&actual);
}

fn describe_argument(argument: &clap::Arg) -> String {
    let mut parts = vec![
        argument
            .get_long()
            .map_or("positional".into(), |name| format!("--{name}")),
    ];
    parts.extend(argument.get_short().map(|letter| format!("-{letter}")));
    if argument.get_action().takes_values() {
        parts.extend(
            argument
                .get_value_names()
                .into_iter()
                .flatten()
                .map(|name| format!("<{name}>")),
        );
        parts.extend(argument.get_num_args().map(|count| format!("values={count}")));
        parts.extend(
            argument
                .get_default_values()
                .iter()
                .map(|value| format!("default={}", value.display())),
        );
        parts.extend(
            argument
                .get_possible_values()
                .iter()
                .map(|value| format!("|{}", value.get_name())),
        );
    }
    parts.extend(argument.is_required_set().then(|| "required".into()));
    parts.join(" ")
}

fn describe_command(command: &clap::Command, lines: &mut Vec<String>) {
    lines.push(command.get_bin_name().unwrap_or(command.get_name()).into());
    lines.extend(
        command
            .get_arguments()
            .map(|argument| format!("    {}", describe_argument(argument))),
    );
    for subcommand in command
        .get_subcommands()
        .filter(|subcommand| subcommand.get_name() != "help")
    {
        describe_command(subcommand, lines);
    }
}

#[test]
fn commands_and_flags_match_golden_file() {
    let mut command = gaitbooth::cli::build_command();
    command.build();
    let mut lines = Vec::new();
    describe_command(&command, &mut lines);
    assert_golden("commands.txt", lines);
}

/// Collects the path of every leaf. Array elements share one path.
fn collect_json_paths(path: &str, value: &Value, paths: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (name, field) in fields {
                collect_json_paths(&format!("{path}.{name}"), field, paths);
            }
        }
        Value::Array(elements) => {
            paths.insert(format!("{path}[]"));
            for element in elements {
                collect_json_paths(&format!("{path}[]"), element, paths);
            }
        }
        _ => _ = paths.insert(path.into()),
    }
}

/// The field paths of a sequence of JSON documents, each prefixed with `label`.
fn list_json_fields(label: &str, text: &str) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for document in serde_json::Deserializer::from_str(text).into_iter() {
        collect_json_paths(&format!("{label}: "), &document.unwrap(), &mut paths);
    }
    assert!(!paths.is_empty(), "{label} printed no JSON");
    paths
}

fn list_output_fields(directory: &TestDirectory, arguments: &str) -> BTreeSet<String> {
    let output = directory.run_command(&format!("{arguments} --json"));
    let label = arguments
        .split(' ')
        .take_while(|word| !word.starts_with(|first: char| first.is_ascii_digit()));
    list_json_fields(
        &label.collect::<Vec<_>>().join(" "),
        &String::from_utf8(output.stdout).unwrap(),
    )
}

#[test]
fn record_json_fields_match_golden_file() {
    let directory = TestDirectory::new();
    let mut fields = list_output_fields(&directory, "rehearse --faults --seed 3 --visits 60");
    let number = expect_string(&directory.run_for_json("records find today")[0]["number"]);
    for arguments in [
        "count",
        "verify",
        &format!("show {number}"),
        "find today",
        "export out",
        "import out",
        "backup backups",
        "prune backups",
        "restore backups",
        &format!("erase {number}"),
        "withdrawn",
        "scrub",
        "exchange stick",
    ] {
        fields.extend(list_output_fields(&directory, &format!("records {arguments}")));
    }
    fields.extend(
        list_output_fields(&directory, "stats")
            .into_iter()
            .filter(|field| !DATA_DEPENDENT_FIELDS.iter().any(|name| field.contains(name))),
    );
    for name in [
        "audit.log",
        "pin.json",
        "backup-folders.json",
        "counts.json",
        "landmarks.json",
    ] {
        fields.extend(list_json_fields(name, &directory.read_file(&format!("data/{name}"))));
    }
    assert_golden("json-records.txt", fields);
}

#[test]
fn measurement_json_fields_match_golden_file() {
    let directory = TestDirectory::new();
    directory.write_video(
        "walk.avi",
        vec![create_crossing(generate_person(30.0, 1), LaneSide::Left, 2.0)],
        7.0,
    );
    directory.write_file("table.csv", "height_m\n1.2\n");
    directory.write_file("video.toml", "[camera]\nfile = 'walk.avi'");
    let commands = [
        "analyze walk.avi",
        "estimate table.csv",
        "doctor --config video.toml --watch 12",
    ];
    let mut fields: BTreeSet<String> = commands
        .into_iter()
        .flat_map(|arguments| list_output_fields(&directory, arguments))
        .collect();
    fields.insert(format!(
        "estimate table.csv: {}",
        directory.run_for_stdout("estimate table.csv").lines().next().unwrap()
    ));
    assert_golden("json-measurement.txt", fields);
}

#[test]
fn evaluation_json_fields_match_golden_file() {
    let age_set = TestDirectory::with_age_dataset(120);
    let bag_set = TestDirectory::with_bag_dataset(84);
    let mut fields = BTreeSet::new();
    for arguments in [
        "age set",
        "age set --method all --epochs 1 --repeats 2 --report out.html --predictions out.csv",
    ] {
        fields.extend(list_output_fields(&age_set, &format!("evaluate {arguments}")));
    }
    fields.insert(format!(
        "predictions: {}",
        age_set.read_file("out.csv").lines().next().unwrap()
    ));
    for task in ["recognition", "carrying"] {
        fields.extend(list_output_fields(
            &bag_set,
            &format!("evaluate {task} set --method dm --report out.html"),
        ));
    }
    assert_golden("json-evaluation.txt", fields);
}

#[test]
fn status_fields_and_metrics_match_golden_file() {
    let mut booth = TestBooth::start_with_defaults();
    booth.wait_for_status("0 stored");
    let mut metrics = String::new();
    wait_until("the booth reports its metrics", || {
        metrics = booth.directory.capture_stdout("status --prometheus");
        metrics.contains("gaitbooth_up 1")
    });
    let metric_lines = metrics.lines().filter(|line| !line.starts_with("# HELP"));
    let metric_names =
        metric_lines.map(|line| line.trim_end_matches(|last: char| !last.is_alphabetic() && last != '}'));
    let fields = list_output_fields(&booth.directory, "status");
    assert_golden("status.txt", fields.into_iter().chain(metric_names.map(String::from)));
}

#[test]
fn settings_keys_match_golden_file() {
    let directory = TestDirectory::new();
    // The message for an unknown key or variant lists the known ones in backticks.
    let list_expected_names = |settings: String| -> Vec<String> {
        directory.write_file("booth.toml", settings);
        let message = directory.capture_stderr("records count");
        let (_, expected) = message.split_once("expected").unwrap_or_else(|| panic!("{message}"));
        expected.split('`').skip(1).step_by(2).map(String::from).collect()
    };
    let mut lines = Vec::new();
    for table in list_expected_names("[zzz]".into()) {
        let keys = list_expected_names(format!("[{table}]\nzzz = 1"));
        lines.extend(keys.into_iter().map(|key| format!("{table}.{key}")));
    }
    for key in [
        "scene.backdrop",
        "camera.format",
        "beams.driver",
        "beams.broken_when",
        "exhibit.mode",
        "exhibit.lane_screen",
    ] {
        lines.push(format!(
            "{key} = {}",
            list_expected_names(format!("{key} = 'zzz'")).join(" | ")
        ));
    }
    lines.push(format!(
        "hours.closed_on = {}",
        list_expected_names("hours.closed_on = ['zzz']".into()).join(" | ")
    ));
    assert_golden("settings.txt", lines);
}

#[test]
fn fluent_ids_and_variables_match_golden_file() {
    let source = include_str!("../../assets/languages/en.ftl").replace("\n ", " ");
    let messages = source.lines().filter_map(|line| line.split_once(" ="));
    let lines = messages.map(|(id, pattern)| {
        let mut variables: Vec<&str> = pattern
            .split_whitespace()
            .filter(|word| word.starts_with('$'))
            .collect();
        variables.dedup();
        [id].into_iter().chain(variables).collect::<Vec<_>>().join(" ")
    });
    assert_golden("fluent-ids.txt", lines.collect::<BTreeSet<_>>());
}

/// Lists each file under `subdirectory`, with record and frame numbers masked and with a table's header rows.
fn describe_directory(directory: &TestDirectory, subdirectory: &str) -> BTreeSet<String> {
    let mask_number = |part: &str| match part.trim_end_matches(['/', '.']).parse::<u32>() {
        Ok(_) if part.len() > 4 => part.replace(|symbol: char| symbol.is_ascii_digit(), "#"),
        _ => part.into(),
    };
    let mut lines = BTreeSet::new();
    for path in list_files_recursively(&directory.resolve_path(subdirectory)) {
        let name = path.strip_prefix(directory.resolve_path("")).unwrap().to_str().unwrap();
        let masked_name: String = name.split_inclusive(['/', '.', '-']).map(mask_number).collect();
        if name.ends_with(".csv") {
            let table = directory.read_file(name);
            let header_rows = table
                .lines()
                .take_while(|row| !row.starts_with(|first: char| first.is_ascii_digit()));
            lines.extend(header_rows.map(|row| format!("{masked_name}: {row}")));
        } else if name.ends_with(".json") {
            lines.extend(list_json_fields(&masked_name, &directory.read_file(name)));
        } else {
            lines.insert(masked_name);
        }
    }
    lines
}

#[test]
fn export_layouts_match_golden_file() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 10");
    let mut lines = Vec::new();
    for layout in ["oulp-age", "oulp-bag", "opengait"] {
        directory.run_for_stdout(&format!("records export {layout} --layout {layout}"));
        lines.extend(describe_directory(&directory, layout));
    }
    directory.run_for_stdout(&format!("records show {} --out donor-copy", receipts[0]));
    lines.extend(describe_directory(&directory, "donor-copy"));
    assert_golden("export-layouts.txt", lines);
}
