//! Runs a parsed function. It knows variables and control flow; its host knows the game.

use rustc_hash::FxHashMap;

use super::syntax::{Action, Expression, Statement, apply, room_number};
use crate::base::error::{Result, bail};
use crate::game::level::room::TILES;

/// What the code can ask of the game. Each answer is `None` for a name that the host does not know.
pub(super) trait Host {
    fn read(&mut self, name: &str, index: Option<i32>) -> Option<i32>;
    /// Whether a write to this member of the game is understood.
    fn write(&mut self, name: &str, index: Option<i32>, value: &Value) -> bool;
    fn call(&mut self, name: &str, arguments: &[i32]) -> Result<Option<i32>>;
}

#[derive(Debug, Clone)]
pub(super) enum Value {
    Number(i32),
    Text(String),
    Table(Vec<u16>),
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Return,
}

pub(super) struct Machine<'a> {
    host: &'a mut dyn Host,
    variables: FxHashMap<&'a str, Value>,
    steps_left: u32,
    /// Whether a switch fell to its default, which is how the source says that a room does not exist.
    pub took_default: bool,
    /// The line of the last statement run in a switch.
    pub line: usize,
}

impl<'a> Machine<'a> {
    pub fn new(host: &'a mut dyn Host, variables: &[(&'a str, i32)]) -> Self {
        let variables = variables.iter().map(|&(name, number)| (name, Value::Number(number))).collect();
        Self { host, variables, steps_left: 10_000, took_default: false, line: 0 }
    }

    pub fn run(&mut self, function: &'a Statement) -> Result<()> {
        self.execute(function).map(drop)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.variables.get(name)
    }

    pub fn number(&self, name: &str) -> i32 {
        if let Some(Value::Number(number)) = self.get(name) { *number } else { 0 }
    }

    pub fn text(&self, name: &str) -> String {
        if let Some(Value::Text(text)) = self.get(name) { text.clone() } else { String::new() }
    }

    fn execute(&mut self, statement: &'a Statement) -> Result<Flow> {
        self.act(statement).map_err(|error| error.on_line(statement.line))
    }

    fn execute_all(&mut self, body: &'a [Statement]) -> Result<Flow> {
        for statement in body {
            match self.execute(statement)? {
                Flow::Next => {}
                other => return Ok(other),
            }
        }
        Ok(Flow::Next)
    }

    fn act(&mut self, statement: &'a Statement) -> Result<Flow> {
        let Some(steps_left) = self.steps_left.checked_sub(1) else { bail!("this code does not come to an end") };
        self.steps_left = steps_left;
        let after_break = |flow| if flow == Flow::Return { Flow::Return } else { Flow::Next };
        match &statement.action {
            Action::Block(body) => return self.execute_all(body),
            Action::If(condition, then, _) if self.integer(condition)? != 0 => return self.execute(then),
            Action::If(_, _, Some(otherwise)) => return self.execute(otherwise),
            Action::If(..) => {}
            Action::Switch(subject, body, labels) => {
                let subject = self.integer(subject)?;
                let find = |wanted| labels.iter().find(|(label, _)| *label == wanted);
                self.took_default = find(Some(subject)).is_none();
                let first = find(Some(subject)).or_else(|| find(None)).map_or(body.len(), |(_, first)| *first);
                self.line = body.get(first).unwrap_or(statement).line;
                return self.execute_all(&body[first..]).map(after_break);
            }
            Action::While(condition, body) => {
                while self.integer(condition)? != 0 {
                    match self.execute_all(body)? {
                        Flow::Next => {}
                        other => return Ok(after_break(other)),
                    }
                }
            }
            Action::Assign(target, value) => {
                let value = self.evaluate(value)?;
                self.assign(target, value)?;
            }
            Action::Table(name, numbers, length) => {
                let length = length.unwrap_or(numbers.len());
                if length > TILES || numbers.len() > length {
                    bail!("this table has {} tiles, and a room has {TILES}", length.max(numbers.len()));
                }
                let mut numbers = numbers.to_vec();
                numbers.resize(length, 0);
                self.variables.insert(name, Value::Table(numbers));
            }
            Action::Evaluate(call @ Expression::Call(..)) => drop(self.evaluate(call)?),
            Action::Evaluate(_) => bail!("this statement does nothing that v6hit understands"),
            Action::Break => return Ok(Flow::Break),
            Action::Return => return Ok(Flow::Return),
        }
        Ok(Flow::Next)
    }

    fn assign(&mut self, target: &'a Expression, value: Value) -> Result<()> {
        match (target, value) {
            (Expression::Name(name) | Expression::Index(name, _), value) if name.contains('.') => {
                let index = if let Expression::Index(_, index) = target { Some(self.integer(index)?) } else { None };
                if !self.host.write(name, index, &value) {
                    bail!("v6hit does not know what setting `{name}` does");
                }
            }
            (Expression::Name(name), value) => drop(self.variables.insert(name, value)),
            (Expression::Index(name, index), Value::Number(number)) => {
                let index = self.integer(index)? as usize;
                match (self.variables.get_mut(name.as_str()), u16::try_from(number)) {
                    (Some(Value::Table(table)), Ok(tile)) if index < table.len() => table[index] = tile,
                    _ => bail!("`{name}[{index}]` is not a tile that can be set to {number}"),
                }
            }
            _ => bail!("this cannot be assigned to"),
        }
        Ok(())
    }

    fn integer(&mut self, expression: &Expression) -> Result<i32> {
        let Value::Number(number) = self.evaluate(expression)? else { bail!("expected a number") };
        Ok(number)
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<Value> {
        let (name, number) = match expression {
            Expression::Number(number) => return Ok(Value::Number(*number)),
            Expression::Text(text) => return Ok(Value::Text(text.clone())),
            Expression::Unary("!", inner) => return Ok(Value::Number((self.integer(inner)? == 0).into())),
            Expression::Unary(operator, inner) => return apply(operator, 0, self.integer(inner)?).map(Value::Number),
            Expression::Binary(operator, sides) => {
                return apply(operator, self.integer(&sides[0])?, self.integer(&sides[1])?).map(Value::Number);
            }
            Expression::Choice(parts) => {
                let chosen = if self.integer(&parts[0])? != 0 { 1 } else { 2 };
                return self.evaluate(&parts[chosen]);
            }
            Expression::Name(name) if let Some(value) = self.get(name) => return Ok(value.clone()),
            Expression::Name(name) if name == "true" || name == "false" => (name, Some((name == "true").into())),
            Expression::Name(name) => (name, self.host.read(name, None)),
            Expression::Index(name, index) => {
                let index = self.integer(index)?;
                (name, self.host.read(name, Some(index)))
            }
            // A bounds check on a crewmate who has just been made.
            Expression::Call(name, _) if name == "INBOUNDS_VEC" => (name, Some(1)),
            Expression::Call(name, arguments) => {
                let arguments: Vec<i32> =
                    arguments.iter().map(|argument| self.integer(argument)).collect::<Result<_>>()?;
                match (name.as_str(), &arguments[..]) {
                    ("rn", &[x, y]) => (name, Some(room_number(x, y))),
                    _ => (name, self.host.call(name, &arguments)?),
                }
            }
        };
        let Some(number) = number else { bail!("v6hit does not know what `{name}` means") };
        Ok(Value::Number(number))
    }
}
