//! Expressions over columns. The language is set out in `docs/expressions.md`.

mod evaluate;
mod parse;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(crate) use self::evaluate::{Inputs, Program};
use crate::{Error, Result};

/// A parsed expression, such as `g - r` or `z > 0.4 && class == 'GALAXY'`. It is stored as its text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Expression {
    text: String,
    steps: Vec<Step<String>>,
}

/// One step of a stack machine. `C` identifies a column.
#[derive(Debug, Clone, PartialEq)]
enum Step<C> {
    Constant(f64),
    Column(C),
    /// Whether a text column equals `text`.
    IsText {
        column: C,
        text: String,
        double_quoted: bool,
    },
    Unary(Unary),
    Binary(Binary),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Unary {
    Negate,
    Not,
    Log10,
    Ln,
    Exp,
    Sqrt,
    Abs,
    Floor,
    Missing,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Compare(Comparison),
    And,
    Or,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Expression {
    /// Parses the text. Names are resolved later, against a catalogue.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { text: text.trim().to_owned(), steps: parse::parse(text.trim())? })
    }

    /// The expression that is just this column, however odd its name.
    pub fn column(name: &str) -> Self {
        let steps = vec![Step::Column(name.to_owned())];
        let plain = parse::parse(name).is_ok_and(|parsed| parsed == steps);
        Self {
            text: if plain { name.to_owned() } else { format!("`{}`", name.replace('`', "``")) },
            steps,
        }
    }

    /// The text that it was parsed from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names of the columns used, as they are spelled here, each once.
    pub fn columns(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for step in &self.steps {
            if let Step::Column(name) | Step::IsText { column: name, .. } = step
                && !names.contains(&name.as_str())
            {
                names.push(name.as_str());
            }
        }
        names
    }

    /// The column's name, if the expression is nothing more.
    pub fn as_column(&self) -> Option<&str> {
        match &self.steps[..] {
            [Step::Column(name)] => Some(name),
            _ => None,
        }
    }
}

impl FromStr for Expression {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

impl TryFrom<String> for Expression {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

impl From<Expression> for String {
    fn from(expression: Expression) -> Self {
        expression.text
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}
