use super::*;

fn read(text: &str, rate: Rate, clip: Clip) -> Result<String> {
    read_inputs(text, Some(rate), &clip).map(|(inputs, _)| inputs.to_string())
}

fn read_plain(text: &str) -> Result<String> {
    read(text, Rate(1000, 34), Clip::default())
}

#[test]
fn both_line_forms_and_every_bound_key_are_read() {
    let lines = [
        ("|Kff51|", "1L"),
        ("|K61:64|M10:20:A:.....:0|", "1LR"),
        ("|ff53:20|0:0:.....|", "1RFS"),
        ("|61:64:76|0:0:12345|", "1LRF"),
        ("||5:5:.....|", "1"),
        ("|", "1"),
        ("|K|", "1"),
        ("|K72|", "1K"),
        ("|Kff0d|", "1E"),
        ("|Kff8d:ff52|", "1FES"),
        ("|Kff54|", "1FS"),
        ("|C10:0:0:0:0:0:...Y......]....|", "1EB"),
        ("|Kffe1:41|", "1L"),
        ("|E0:65361:1|E0:118:1|E0:118:0|", "1L"),
        ("|C132767:0:0:0:0:0:A..............|", "1RF"),
        ("||0:0:0:0:0:0:.............l.|", "1L"),
    ];
    for (line, expected) in lines {
        assert_eq!(read_plain(line).unwrap(), expected, "{line}");
    }
    for flip in ["7a", "76", "77", "73"] {
        assert_eq!(read_plain(&format!("|K{flip}|")).unwrap(), "1F");
    }
}

/// By libTAS's `generateInputEvents`, in src/library/inputs/inputevents.cpp.
#[test]
fn a_line_of_events_changes_only_the_keys_that_it_names() {
    let movies = [
        ("|Kff53| |E0:118:1| |Kff53| |", "1R 1RF 1R 1"),
        ("|Kff53| |E5:0:1| |E0:65363:0| |", "2R 2"),
        ("|E0:65361:1| |E0:118:1| |E0:65361:0|E0:118:0|", "1L 1LF 1"),
        ("|C132767:0:0:0:0:0:...............| |E5:0:1| |C1-32768:0:0:0:0:0:...............| |", "2R 1L 1"),
        // libTAS forgets that right was down, so it sends no release until it has sent another press.
        ("|Kff53| |E0:118:1| | |Kff53| |", "1R 1RF 2R 1"),
    ];
    for (lines, expected) in movies {
        assert_eq!(read_plain(&lines.replace(' ', "\n")).unwrap(), expected, "{lines}");
    }
    let from_the_third = Clip { range: "2..".parse().unwrap(), ..Clip::default() };
    let (inputs, warnings) = read_inputs("|FR|\n|Kff53|\n|E5:0:1|\n|", Some(Rate(1000, 34)), &from_the_third).unwrap();
    assert_eq!(inputs.to_string(), "2R");
    assert!(warnings[0].contains("never released"));
}

#[test]
fn what_is_not_modelled_is_named_with_its_line() {
    for (line, cause) in
        [("|Kff1b|", "Escape"), ("|FR|", "restarts"), ("|T60:1|", "rate changes"), ("|Kxyz|", "key code")]
    {
        let error = read_plain(&format!("|\n{line}")).unwrap_err().to_string();
        assert!(error.starts_with("line 2: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn two_lines_a_frame_must_agree_or_be_chosen() {
    let (text, double) = ("|\n|Kff51|\n|Kff51|\n|Kff53|\n|Kff53|\n", Rate(1000, 17));
    assert!(read(text, double, Clip::default()).unwrap_err().to_string().contains("different keys"));
    assert_eq!(read(text, double, Clip { range: "1..".parse().unwrap(), ..Clip::default() }).unwrap(), "1L 1R");
    assert_eq!(read(text, double, Clip { read_line: Some(2), ..Clip::default() }).unwrap(), "1L 1R");
}

#[test]
fn a_rate_that_does_not_map_is_refused() {
    for rate in [Rate(30, 1), Rate(60, 1), Rate(0, 1), Rate(1, 0)] {
        assert!(read("|", rate, Clip::default()).unwrap_err().to_string().contains("does not map"));
    }
}

#[test]
fn written_movies_read_back() {
    let inputs: Inputs = "3R 1LRF 2 1K 2E 1RFS".parse().unwrap();
    for lines in [1, 2] {
        let (read, warnings) = read_movie(&write_movie(&inputs, lines).unwrap(), &Clip::default()).unwrap();
        assert_eq!((read, warnings), (inputs.clone(), Vec::new()));
    }
}
