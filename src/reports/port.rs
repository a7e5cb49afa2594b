//! `port` as text.

use super::solve::{stop_reason, verdict};
use super::terminal::{Terminal, plain};
use crate::base::words::{count, list};
use crate::tools::port::{Action, Edit, Port};
use crate::tools::solve::solution::Verdict;

fn describe(Edit { frame, action, keys }: &Edit) -> String {
    let keys = if keys.is_empty() { "no key" } else { keys };
    match action {
        Action::Change => format!("on frame {frame}, hold {keys}"),
        Action::Add => format!("before frame {frame}, add a frame of {keys}"),
        Action::Remove => format!("leave out frame {frame}"),
    }
}

pub(crate) fn text(port: &Port) -> Terminal {
    let (mut out, targets) = (Terminal::default(), list(&port.targets));
    out.provenance(&port.provenance);
    out.fact("Goal", &port.success);
    out.gap();
    let mut answer = match (port.verdict, port.stopped_by) {
        _ if port.fails_on.is_empty() => format!("the strat already works on {targets}"),
        (Verdict::Optimal, _) => {
            format!("it works on {targets} with {}, and with no fewer", count(port.edits.len(), "edit"))
        }
        (_, Some(stop)) => {
            format!("at least {} would be needed; {}", count(port.lower_bound, "edit"), stop_reason(stop))
        }
        (_, None) => format!("no strat within {} of this one works on {targets}", count(port.max_edits, "edit")),
    };
    if !port.assumes.is_empty() {
        answer += &format!(", among those that avoid {}", list(&port.assumes));
    }
    out.table(&[], [vec![verdict(port.verdict), plain(answer)]]);
    if let Some(inputs) = port.inputs.as_ref().filter(|_| !port.edits.is_empty()) {
        out.heading(format!("To make it work on {}", list(&port.fails_on)));
        port.edits.iter().for_each(|edit| out.say(2, describe(edit)));
        out.heading("Inputs");
        out.say(2, inputs);
    }
    out.notes(&port.provenance);
    out
}
