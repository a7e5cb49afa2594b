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
        ("|Kff8d:ff52|", "1FESU"),
        ("|Kff54|", "1FSD"),
        ("|K77:7a:ff1b|", "1FXUZ"),
        ("|K73|", "1FD"),
        ("|C10:0:0:0:0:0:...Y......]....|", "1EB"),
        ("|Kffe1:41|", "1L"),
        ("|E0:65361:1|E0:118:1|E0:118:0|", "1L"),
        ("|C132767:0:0:0:0:0:A..............|", "1RF"),
        ("||0:0:0:0:0:0:.............l.|", "1L"),
    ];
    for (line, expected) in lines {
        assert_eq!(read_plain(line).unwrap(), expected, "{line}");
    }
    for flip in ["7a", "76"] {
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
    for (line, cause) in [
        ("|C10:0:0:0:0:0:.B.............|", "pause button"),
        ("|FR|", "restarts"),
        ("|T60:1|", "rate changes"),
        ("|Kxyz|", "key code"),
    ] {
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
    let inputs: Inputs = "3R 1LRF 2 1K 2E 1RFS 1X 1FU 1FSD 1FUZ 1FSUDZ".parse().unwrap();
    for lines in [1, 2] {
        let (read, warnings) = read_movie(&write_movie(&inputs, lines).unwrap(), &Clip::default()).unwrap();
        assert_eq!((read, warnings), (inputs.clone(), Vec::new()));
    }
}

#[test]
fn toggling_full_screen_drops_the_keys_until_they_are_pressed_again() {
    let movies = [
        ("|Kff53| |Kff53:ffe9:ff0d| |Kff53| |K| |Kff53|", "1R 3 1R"),
        ("|Kff53:ffea| |Kff53:ffea:66| |Kff53:76|", "1R 1 1F"),
        ("|Kff53| |Kff53:ffc8| |Kff53|", "1R 2"),
        ("|E0:65513:1|E0:65293:1|", "1"),
        // Alt must be down first.
        ("|Kff0d:ffe9| |K66|", "1E 1"),
    ];
    for (lines, expected) in movies {
        assert_eq!(read_plain(&lines.replace(' ', "\n")).unwrap(), expected, "{lines}");
    }
}

fn file_in(movie: &[u8], name: &str) -> String {
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(movie));
    let mut entries = archive.entries().unwrap().map(|entry| entry.unwrap());
    std::io::read_to_string(entries.find(|entry| entry.path().unwrap().ends_with(name)).unwrap()).unwrap()
}

#[test]
fn a_written_movie_suits_old_versions_of_libtas() {
    let movie = write_movie(&"1 1B 1L".parse().unwrap(), 1).unwrap();
    assert!(file_in(&movie, "inputs").lines().all(|line| line.starts_with("|K")));
    assert!(file_in(&movie, "config.ini").contains("\nkeyboard_support=true\n"));
}

#[test]
fn a_splice_moves_marks_with_their_lines_and_keeps_the_length_true() {
    let lines = write_inputs(&"2 4R 2F 2L".parse().unwrap(), 1);
    let config =
        "[General]\nframe_count=10\nframerate_den=34\nframerate_num=1000\nlength_nsec=340000000\nlength_sec=0\n";
    let editor = |[a, b, c]: [u32; 3], lag: &str| {
        format!(
            "[markers]\n1\\frame={a}\n1\\text=start\n2\\frame={b}\n2\\text=walk\n3\\frame={c}\n3\\text=flip\nsize=3\n\n\
             [nondraw_frames]\n{lag}\n\n"
        )
    };
    let old_editor = editor([1, 3, 7], "1\\frame=4\n2\\frame=9\nsize=2");
    let movie = pack(&[("inputs", &lines), ("config.ini", config), ("editor.ini", &old_editor)]).unwrap();
    let clip = Clip { range: "2..7".parse().unwrap(), ..Clip::default() };
    for (new, total, markers) in [("2L 2F", 8, [1, 3, 5]), ("7L 2F", 13, [1, 3, 10])] {
        let spliced = splice::in_movie(&movie, &clip, &new.parse().unwrap()).unwrap();
        assert_eq!(file_in(&spliced, "editor.ini"), editor(markers, &format!("1\\frame={}\nsize=1", total - 1)));
        assert_eq!(file_in(&spliced, "inputs").lines().count(), total);
        let config = file_in(&spliced, "config.ini");
        assert!(config.contains(&format!("frame_count={total}\n")), "{config}");
        assert!(config.contains(&format!("length_nsec={}\n", total * 34_000_000)), "{config}");
    }
}
