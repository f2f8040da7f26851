//! From text to steps in postfix order, by precedence climbing.

use super::Comparison::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
use super::{Binary, Step, Unary};
use crate::{Error, Result, limits};

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 7;

/// Each with its precedence; a longer symbol comes before its prefix.
const OPERATORS: [(&str, Binary, u8); 14] = [
    ("||", Binary::Or, 1),
    ("&&", Binary::And, 2),
    ("<=", Binary::Compare(AtMost), COMPARISON),
    (">=", Binary::Compare(AtLeast), COMPARISON),
    ("==", Binary::Compare(Equal), COMPARISON),
    ("!=", Binary::Compare(Unequal), COMPARISON),
    ("<", Binary::Compare(Less), COMPARISON),
    (">", Binary::Compare(Greater), COMPARISON),
    ("+", Binary::Add, 5),
    ("-", Binary::Subtract, 5),
    ("**", Binary::Power, 8),
    ("^", Binary::Power, 8),
    ("*", Binary::Multiply, 6),
    ("/", Binary::Divide, 6),
];

const FUNCTIONS: [(&str, Unary); 7] = [
    ("log10", Unary::Log10),
    ("ln", Unary::Ln),
    ("exp", Unary::Exp),
    ("sqrt", Unary::Sqrt),
    ("abs", Unary::Abs),
    ("floor", Unary::Floor),
    ("missing", Unary::Missing),
];

pub(super) fn parse(text: &str) -> Result<Vec<Step<String>>> {
    let mut parser = Parser { text, rest: text, steps: Vec::new(), depth: 0 };
    if text.len() > limits::EXPRESSION_BYTES {
        return Err(
            parser.error(format!("it exceeds the limit of {} bytes", limits::EXPRESSION_BYTES))
        );
    }
    parser.expression(0)?;
    if parser.rest.is_empty() { Ok(parser.steps) } else { Err(parser.expected_operator()) }
}

struct Parser<'a> {
    text: &'a str,
    /// What is still to be read. It never starts with a space.
    rest: &'a str,
    steps: Vec<Step<String>>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn error(&self, problem: impl Into<String>) -> Error {
        let position = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        Error::Expression {
            text: self.text.chars().take(200).collect(),
            position,
            problem: problem.into(),
        }
    }

    fn expected_operator(&self) -> Error {
        let word =
            self.rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
        self.error(match (self.rest.chars().next(), word.as_str()) {
            (None, _) => "a bracket is not closed",
            (Some(')'), _) => "this bracket was never opened",
            (Some('='), _) => "write == to compare",
            (Some('&'), _) | (_, "and") => "write && for \"and\"",
            (Some('|'), _) | (_, "or") => "write || for \"or\"",
            (Some(','), _) => "a comma has no meaning here; give each expression on its own, and write decimals with a point",
            _ => "an operator is expected; put a name with spaces or signs in `backticks`",
        })
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.starts_with(symbol) && !self.take(symbol.len()).is_empty()
    }

    /// An operand, and all the operators after it that bind tighter than `floor`.
    fn expression(&mut self, floor: u8) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::EXPRESSION_DEPTH {
            return Err(self.error(format!(
                "it exceeds the limit of {} levels of nesting",
                limits::EXPRESSION_DEPTH
            )));
        }
        let start = self.steps.len();
        self.operand()?;
        let mut compared = false;
        while let Some(&(symbol, operator, precedence)) = OPERATORS
            .iter()
            .find(|operator| self.rest.starts_with(operator.0))
            .filter(|operator| operator.2 > floor)
        {
            if std::mem::replace(&mut compared, precedence == COMPARISON) && compared {
                return Err(self.error("comparisons cannot be chained; write a < b && b < c"));
            }
            self.take(symbol.len());
            if let (Binary::Compare(test @ (Equal | Unequal)), [Step::Column(column)]) =
                (operator, &self.steps[start..])
                && self.rest.starts_with(['\'', '"'])
            {
                let (column, double_quoted) = (column.clone(), self.rest.starts_with('"'));
                self.steps[start] = Step::IsText { column, text: self.quoted()?, double_quoted };
                self.steps.extend((test == Unequal).then_some(Step::Unary(Unary::Not)));
                if self.rest.starts_with(['+', '-', '*', '/', '^']) {
                    return Err(
                        self.error("text takes no arithmetic; put a column's name in `backticks`")
                    );
                }
                continue;
            }
            // Powers group to the right.
            self.expression(precedence - u8::from(operator == Binary::Power))?;
            self.steps.push(Step::Binary(operator));
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result<()> {
        if self.eat("-") {
            self.expression(SIGN)?;
            match self.steps.last_mut() {
                Some(Step::Constant(value)) => *value = -*value,
                _ => self.steps.push(Step::Unary(Unary::Negate)),
            }
            return Ok(());
        }
        if self.eat("+") {
            return self.expression(SIGN);
        }
        if self.eat("!") {
            self.expression(NOT)?;
            self.steps.push(Step::Unary(Unary::Not));
            return Ok(());
        }
        if self.eat("(") {
            return self.bracketed();
        }
        match self.rest.chars().next() {
            Some('0'..='9' | '.') => {
                let (value, length) = fast_float2::parse_partial(self.rest)
                    .map_err(|_| self.error("this is not a number"))?;
                self.take(length);
                self.steps.push(Step::Constant(value));
                Ok(())
            }
            Some('`' | '"') => self.quoted().and_then(|name| self.column(name)),
            Some('\'') => Err(self.error(
                "text can only follow a column and == or !=; put a column's name in `backticks`",
            )),
            Some(first) if first.is_alphabetic() || first == '_' => {
                let length = self
                    .rest
                    .find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.')
                    .unwrap_or(self.rest.len());
                if self.rest[length..].trim_start().starts_with('(') {
                    return self.call(length);
                }
                let name = self.take(length);
                self.column(name.to_owned())
            }
            _ => Err(self.error("a number, a column or a bracket is expected")),
        }
    }

    fn bracketed(&mut self) -> Result<()> {
        self.expression(0)?;
        if self.eat(")") { Ok(()) } else { Err(self.expected_operator()) }
    }

    fn call(&mut self, name_length: usize) -> Result<()> {
        let name = self.rest[..name_length].to_lowercase();
        let Some(&(_, function)) = FUNCTIONS.iter().find(|function| function.0 == name) else {
            return Err(self.error(match name.as_str() {
                "log" => "log is ambiguous; write log10 or ln".to_owned(),
                _ => format!(
                    "there is no function {name}; there are {}",
                    FUNCTIONS.map(|function| function.0).join(", ")
                ),
            }));
        };
        self.take(name_length);
        self.eat("(");
        self.bracketed()?;
        self.steps.push(Step::Unary(function));
        Ok(())
    }

    fn column(&mut self, mut name: String) -> Result<()> {
        if self.eat("[") {
            let digits = self.take(self.rest.bytes().take_while(u8::is_ascii_digit).count());
            match digits.parse::<usize>() {
                Ok(index) if self.eat("]") => name += &format!("[{index}]"),
                _ => return Err(self.error("an element is written NAME[0], counting from 0")),
            }
        }
        self.steps.push(Step::Column(name));
        Ok(())
    }

    /// The text between a pair of quotes, in which a doubled quote stands for one.
    fn quoted(&mut self) -> Result<String> {
        let quote = &self.rest[..1];
        let mut end = 0;
        while self.rest[end..].starts_with(quote) {
            end += 2 + self.rest[end + 1..]
                .find(quote)
                .ok_or_else(|| self.error("this quote is not closed"))?;
        }
        Ok(self.take(end)[1..end - 1].replace(&quote.repeat(2), quote))
    }
}
