//! What the story needs of the source beyond its rooms: the scripts, the towers' tiles and the teleporters.

use super::lexer::Token::{self, Number, Symbol, Text, Word};
use super::syntax::{self, Action};
use crate::base::error::{Error, Result};
use crate::base::geometry::RoomPos;
use crate::game::level::room::COLUMNS;
use crate::game::level::script::{Language, Script};

type Tokens<'a> = [(Token<'a>, usize)];

/// Each index at which these tokens stand in a row.
pub(super) fn find_all<'a>(tokens: &'a Tokens, wanted: &'a [Token]) -> impl DoubleEndedIterator<Item = usize> + 'a {
    let matches = move |window: &Tokens| window.iter().map(|(token, _)| token).eq(wanted);
    tokens.windows(wanted.len()).enumerate().filter(move |(_, window)| matches(window)).map(|(index, _)| index)
}

/// The game compares a name with each script's in turn, and then lists that script's lines.
pub(super) fn scripts(tokens: &Tokens) -> Result<Vec<Script>> {
    const HEAD: [Token; 4] = [Word("SDL_strcmp"), Symbol("("), Word("t"), Symbol(",")];
    const LIST: [Token; 5] = [Word("lines"), Symbol("["), Symbol("]"), Symbol("="), Symbol("{")];
    let starts: Vec<usize> = find_all(tokens, &HEAD).map(|head| head + HEAD.len()).chain([tokens.len()]).collect();
    if starts.len() == 1 {
        return Err(Error::new("the file ends without a script").on_line(tokens.last().map_or(1, |(_, line)| *line)));
    }
    let read = |body: &Tokens| {
        let fail = |cause: &str, at: usize| {
            Error::new(cause).on_line(body.get(at).or(body.last()).map_or(1, |(_, line)| *line))
        };
        let Some((Text(name), _)) = body.first() else { return Err(fail("expected a script's name in quotes", 0)) };
        let list = find_all(body, &LIST).next().ok_or_else(|| fail("this script has no list of `lines`", 0))?;
        let (mut lines, mut is_open) = (Vec::<String>::new(), false);
        for at in list + LIST.len().. {
            match (body.get(at).map(|(token, _)| token), lines.last_mut()) {
                (Some(Text(more)), Some(line)) if is_open => *line += more,
                (Some(Text(line)), _) => lines.push(line.clone()),
                (Some(Symbol(",")), _) if is_open => {}
                (Some(Symbol("}")), _) => break,
                _ => return Err(fail("expected a line of script in quotes", at)),
            }
            is_open = matches!(body[at].0, Text(_));
        }
        Ok(Script { name: name.clone(), language: Language::Internal, lines })
    };
    starts.windows(2).map(|span| read(&tokens[span[0]..span[1]])).collect()
}

/// The table in the function that loads one tower.
pub(super) fn tower_tiles(tokens: &Tokens, function: &str, rows: usize) -> Result<Vec<u16>> {
    let body = syntax::function(tokens, function)?;
    let statements = if let Action::Block(statements) = &body.action { &statements[..] } else { &[] };
    let table = statements.iter().find_map(|statement| match &statement.action {
        Action::Table(_, numbers, _) => Some((numbers, statement.line)),
        _ => None,
    });
    match table {
        Some((numbers, _)) if numbers.len() == rows * COLUMNS => Ok(numbers.to_vec()),
        Some((numbers, line)) => {
            Err(Error::new(format_args!("this tower has {} tiles, and needs {}", numbers.len(), rows * COLUMNS))
                .on_line(line))
        }
        None => Err(Error::new(format_args!("`{function}` holds no table of tiles")).on_line(body.line)),
    }
}

/// The statements that make a tower's entities. They follow the one that gives its name.
pub(super) fn tower_entities(tokens: &Tokens, name: &str) -> Result<Vec<syntax::Statement>> {
    let Some(start) = find_all(tokens, &[Word("setroomname"), Symbol("("), Text(name.into())]).next() else {
        let last_line = tokens.last().map_or(1, |(_, line)| *line);
        return Err(Error::new(format_args!("the file ends without loading {name}")).on_line(last_line));
    };
    let rest = &tokens[start..];
    let case = &rest[..rest.iter().position(|(token, _)| *token == Word("break")).unwrap_or(rest.len())];
    find_all(case, &[Word("obj"), Symbol("."), Word("createentity")]).map(|at| syntax::statement(&rest[at..])).collect()
}

/// The statement that puts the rescued crew aboard the ship and around the map.
pub(super) fn crew_placement(tokens: &Tokens) -> Result<Option<syntax::Statement>> {
    let head = [Word("if"), Symbol("("), Symbol("!"), Word("finalmode"), Symbol("&&"), Symbol("!"), Word("custommode")];
    find_all(tokens, &head).next_back().map(|at| syntax::statement(&tokens[at..])).transpose()
}

pub(super) fn teleporters(tokens: &Tokens) -> Vec<RoomPos> {
    let room = |at: usize| match tokens.get(at + 2..at + 5)? {
        [(Number(x), _), (Symbol(","), _), (Number(y), _)] => Some(RoomPos::new(*x, *y)),
        _ => None,
    };
    find_all(tokens, &[Word("setteleporter"), Symbol("(")]).filter_map(room).take(u8::MAX.into()).collect()
}
