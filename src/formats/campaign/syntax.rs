//! Parses single functions of the game's source. Anything outside the subset is an error, never skipped.

use std::sync::Arc;

use super::lexer::Token;
use crate::base::error::{Error, Result, bail};
use crate::base::files::Place;
use crate::base::limits;

#[derive(Debug, Clone)]
pub(super) enum Expression {
    Number(i32),
    Text(String),
    /// A variable with its members, such as `game.intimetrial`.
    Name(String),
    Index(String, Box<Expression>),
    Call(String, Vec<Expression>),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    Choice(Box<[Expression; 3]>),
}

#[derive(Debug, Clone)]
pub(super) enum Action {
    Block(Vec<Statement>),
    If(Expression, Box<Statement>, Option<Box<Statement>>),
    /// The body, and where each label points in it. `None` is `default`.
    Switch(Expression, Vec<Statement>, Vec<(Option<i32>, usize)>),
    While(Expression, Vec<Statement>),
    Assign(Expression, Expression),
    /// A name, its numbers, and its declared length.
    Table(String, Arc<[u16]>, Option<usize>),
    Evaluate(Expression),
    Break,
    Return,
}

#[derive(Debug, Clone)]
pub(super) struct Statement {
    pub line: usize,
    pub action: Action,
}

/// A function, and the file to name when it fails.
pub(super) struct Function {
    pub file: Place,
    pub body: Statement,
}

/// From loosest to tightest.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<", ">", "<=", ">="], &["+", "-"], &["*", "/", "%"]];
const TYPE_WORDS: [&str; 6] = ["static", "const", "short", "int", "bool", "unsigned"];

/// The number that the game's `rn` macro makes of a room.
pub(super) fn room_number(x: i32, y: i32) -> i32 {
    x.wrapping_add(y.wrapping_mul(100))
}

/// The body of the method `name`.
pub(super) fn function(tokens: &[(Token, usize)], name: &str) -> Result<Statement> {
    let is_head = |window: &[(Token, usize)]| window[0].0 == Token::Symbol("::") && window[1].0 == Token::Word(name);
    let last_line = tokens.last().map_or(1, |(_, line)| *line);
    let body = tokens
        .windows(2)
        .position(is_head)
        .and_then(|head| Some(head + tokens[head..].iter().position(|(token, _)| *token == Token::Symbol("{"))?));
    let Some(body) = body else {
        return Err(Error::new(format_args!("the file ends without the function `{name}`")).on_line(last_line));
    };
    statement(&tokens[body..])
}

/// The statement that `tokens` begin with.
pub(super) fn statement(tokens: &[(Token, usize)]) -> Result<Statement> {
    let mut parser = Parser { tokens, last_line: tokens.last().map_or(1, |(_, line)| *line), depth: 0 };
    parser.statement().map_err(|error| error.on_line(parser.line()))
}

struct Parser<'a> {
    tokens: &'a [(Token<'a>, usize)],
    last_line: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn line(&self) -> usize {
        self.tokens.first().map_or(self.last_line, |(_, line)| *line)
    }

    fn peek(&self) -> Option<&'a Token<'a>> {
        self.tokens.first().map(|(token, _)| token)
    }

    fn advance(&mut self) {
        self.tokens = self.tokens.get(1..).unwrap_or_default();
    }

    /// Takes the next token if it is this word or symbol.
    fn eat(&mut self, text: &str) -> bool {
        let matches = matches!(self.peek(), Some(&(Token::Word(found) | Token::Symbol(found))) if found == text);
        if matches {
            self.advance();
        }
        matches
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        match self.peek() {
            None => bail!("the file ends where {wanted} belongs"),
            Some(&(Token::Word(found) | Token::Symbol(found))) => bail!("expected {wanted}, found `{found}`"),
            Some(Token::Other(found)) => bail!("expected {wanted}, found `{found}`"),
            Some(_) => bail!("expected {wanted}, found a literal"),
        }
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { self.unexpected(&format!("`{symbol}`")) }
    }

    fn word(&mut self) -> Result<&'a str> {
        let Some(&Token::Word(word)) = self.peek() else { return self.unexpected("a name") };
        self.advance();
        Ok(word)
    }

    /// Counts one level of the tree, so that evaluating it cannot overflow the stack.
    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            bail!("the code nests deeper than the limit of {}", limits::NESTING);
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.descend()?;
        let parsed = parse(self)?;
        self.depth = depth;
        Ok(parsed)
    }

    fn statement(&mut self) -> Result<Statement> {
        let line = self.line();
        Ok(Statement { line, action: self.nested(Self::action)? })
    }

    fn action(&mut self) -> Result<Action> {
        if self.eat("{") {
            let mut body = Vec::new();
            while !self.eat("}") {
                body.push(self.statement()?);
            }
            Ok(Action::Block(body))
        } else if self.eat("if") {
            let (condition, then) = (self.in_brackets()?, Box::new(self.statement()?));
            Ok(Action::If(condition, then, self.eat("else").then(|| self.statement().map(Box::new)).transpose()?))
        } else if self.eat("switch") {
            self.switch()
        } else if self.eat("for") {
            self.expect("(")?;
            let (first, condition) = (self.statement()?, self.expression()?);
            self.expect(";")?;
            let next = Statement { line: self.line(), action: self.simple()? };
            self.expect(")")?;
            let repeat =
                Statement { line: first.line, action: Action::While(condition, vec![self.statement()?, next]) };
            Ok(Action::Block(vec![first, repeat]))
        } else {
            let action = self.simple()?;
            self.expect(";").map(|()| action)
        }
    }

    fn switch(&mut self) -> Result<Action> {
        let subject = self.in_brackets()?;
        self.expect("{")?;
        let (mut body, mut labels) = (Vec::new(), Vec::new());
        while !self.eat("}") {
            if self.eat("case") {
                let label = self.binary(0)?;
                labels.push((Some(constant(&label)?), body.len()));
            } else if self.eat("default") {
                labels.push((None, body.len()));
            } else {
                body.push(self.statement()?);
                continue;
            }
            self.expect(":")?;
        }
        Ok(Action::Switch(subject, body, labels))
    }

    /// A statement without a body or its semicolon.
    fn simple(&mut self) -> Result<Action> {
        if self.peek() == Some(&Token::Symbol(";")) {
            return Ok(Action::Block(Vec::new()));
        }
        if self.eat("break") {
            return Ok(Action::Break);
        }
        if self.eat("return") {
            return if self.peek() == Some(&Token::Symbol(";")) {
                Ok(Action::Return)
            } else {
                self.expression().map(|_| Action::Return)
            };
        }
        if matches!(self.peek(), Some(Token::Word(word)) if TYPE_WORDS.contains(word)) {
            return self.declaration();
        }
        let target = self.expression()?;
        let update = |operator, by| Expression::Binary(operator, Box::new([target.clone(), by]));
        let value = match ["=", "+=", "-=", "++", "--"].into_iter().find(|operator| self.eat(operator)) {
            None => return Ok(Action::Evaluate(target)),
            Some("=") => self.expression()?,
            Some(operator @ ("++" | "--")) => update(&operator[..1], Expression::Number(1)),
            Some(operator) => update(&operator[..1], self.expression()?),
        };
        Ok(Action::Assign(target, value))
    }

    fn declaration(&mut self) -> Result<Action> {
        while TYPE_WORDS.iter().any(|word| self.eat(word)) || self.eat("*") {}
        let name = self.word()?.to_owned();
        if !self.eat("[") {
            let value = if self.eat("=") { self.expression()? } else { Expression::Number(0) };
            return Ok(Action::Assign(Expression::Name(name), value));
        }
        let length = if self.eat("]") {
            None
        } else {
            Some(constant(&self.expression()?).and_then(|n| self.expect("]").map(|()| n as usize))?)
        };
        self.expect("=")?;
        let Some(Token::Table(numbers)) = self.peek() else {
            // Walk to the flaw, so that the error names its line.
            self.expect("{")?;
            while matches!(self.peek(), Some(Token::Number(0..=0xffff))) {
                self.advance();
                self.expect(",")?;
            }
            return self.unexpected("a tile number");
        };
        self.advance();
        Ok(Action::Table(name, numbers[..].into(), length))
    }

    fn in_brackets(&mut self) -> Result<Expression> {
        self.expect("(")?;
        let inner = self.expression()?;
        self.expect(")").map(|()| inner)
    }

    fn expression(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            let condition = parser.binary(0)?;
            if !parser.eat("?") {
                return Ok(condition);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            Ok(Expression::Choice(Box::new([condition, then, parser.expression()?])))
        })
    }

    fn binary(&mut self, tightness: usize) -> Result<Expression> {
        let Some(operators) = OPERATORS.get(tightness) else { return self.operand() };
        let mut left = self.binary(tightness + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            self.descend()?;
            left = Expression::Binary(operator, Box::new([left, self.binary(tightness + 1)?]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        if let Some(operator) = ["-", "+", "!"].into_iter().find(|operator| self.eat(operator)) {
            return Ok(Expression::Unary(operator, Box::new(self.nested(Self::operand)?)));
        }
        let literal = match self.peek() {
            Some(Token::Number(number)) => Expression::Number(*number),
            Some(Token::Text(text)) => Expression::Text(text.clone()),
            Some(Token::Word(_)) => return self.reference(),
            Some(Token::Symbol("(")) if self.tokens.get(1).is_some_and(|(token, _)| *token == Token::Word("int")) => {
                ["(", "int", ")"].into_iter().try_for_each(|part| self.expect(part))?;
                return self.nested(Self::operand);
            }
            Some(Token::Symbol("(")) => return self.in_brackets(),
            _ => return self.unexpected("a value"),
        };
        self.advance();
        Ok(literal)
    }

    fn reference(&mut self) -> Result<Expression> {
        let mut name = self.word()?.to_owned();
        let mut index = None;
        loop {
            if self.eat(".") {
                name = format!("{name}.{}", self.word()?);
            } else if index.is_none() && self.eat("[") {
                index = Some(Box::new(self.expression()?));
                self.expect("]")?;
            } else if self.eat("(") {
                let mut arguments = Vec::new();
                while !self.eat(")") {
                    if !arguments.is_empty() {
                        self.expect(",")?;
                    }
                    arguments.push(self.expression()?);
                }
                return Ok(Expression::Call(name, arguments));
            } else {
                return Ok(match index {
                    Some(index) => Expression::Index(name, index),
                    None => Expression::Name(name),
                });
            }
            if name.len() > 200 {
                bail!("this name is too long");
            }
        }
    }
}

pub(super) fn apply(operator: &str, left: i32, right: i32) -> Result<i32> {
    let result = match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        "%" => left.checked_rem(right),
        "==" => Some((left == right).into()),
        "!=" => Some((left != right).into()),
        "<" => Some((left < right).into()),
        ">" => Some((left > right).into()),
        "<=" => Some((left <= right).into()),
        ">=" => Some((left >= right).into()),
        "&&" => Some((left != 0 && right != 0).into()),
        _ => Some((left != 0 || right != 0).into()),
    };
    result.ok_or_else(|| Error::new(format_args!("`{left} {operator} {right}` has no value")))
}

fn constant(expression: &Expression) -> Result<i32> {
    match expression {
        Expression::Number(number) => Ok(*number),
        Expression::Unary("-", inner) => apply("-", 0, constant(inner)?),
        Expression::Binary(operator, sides) => apply(operator, constant(&sides[0])?, constant(&sides[1])?),
        Expression::Call(name, pair) if name == "rn" && pair.len() == 2 => {
            Ok(room_number(constant(&pair[0])?, constant(&pair[1])?))
        }
        _ => bail!("expected a constant"),
    }
}
