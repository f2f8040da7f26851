//! Running an expression over whole columns. A missing value is NaN; true and false are 1 and 0.

use std::borrow::Cow;
use std::f64::consts::LN_10;

use arrow_array::StringArray;

use super::{Binary, Comparison, Expression, Step, Unary};
use crate::column::Columns;
use crate::{Error, Kind, Result};

/// The columns of one batch, by their index in the table.
pub(crate) trait Inputs {
    fn rows(&self) -> usize;
    fn numbers(&self, column: usize) -> &[f64];
    fn texts(&self, column: usize) -> &StringArray;
}

/// An expression whose names have been found in a table.
#[derive(Debug, Clone)]
pub(crate) struct Program(Vec<Step<usize>>);

/// Values and, where they are not all zero, their derivatives with respect to one column.
struct Operand<'a> {
    values: Cow<'a, [f64]>,
    slopes: Option<Vec<f64>>,
}

impl Program {
    pub(crate) fn bind(expression: &Expression, columns: &Columns) -> Result<Self> {
        let bind = |step: &Step<String>| {
            Ok(match step {
                Step::Constant(value) => Step::Constant(*value),
                Step::Column(name) => Step::Column(columns.find(name)?),
                Step::IsText { column: name, text, double_quoted } => {
                    let column = columns.find(name)?;
                    let reason = if columns.list[column].kind.is_some_and(|kind| kind != Kind::Text)
                    {
                        format!("it is compared with the text {text:?}, but holds no text")
                    } else if *double_quoted
                        && columns.list.iter().any(|column| column.name == *text)
                    {
                        format!(
                            "{text:?} may be text or a column; write '{text}' for the text or `{text}` for the column"
                        )
                    } else {
                        return Ok(Step::IsText {
                            column,
                            text: text.clone(),
                            double_quoted: false,
                        });
                    };
                    return Err(Error::UnusableColumn { name: name.clone(), reason });
                }
                Step::Unary(function) => Step::Unary(*function),
                Step::Binary(operator) => Step::Binary(*operator),
            })
        };
        let mut steps: Vec<_> = expression.steps.iter().map(bind).collect::<Result<_>>()?;
        // `flag == 3.4` must hold where a single-precision column says 3.4.
        for i in 2..steps.len() {
            if let [Step::Column(column), Step::Constant(value), Step::Binary(Binary::Compare(_))]
            | [Step::Constant(value), Step::Column(column), Step::Binary(Binary::Compare(_))] =
                &mut steps[i - 2..=i]
                && columns.list[*column].kind == Some(Kind::Float32)
                && (*value as f32).is_normal()
            {
                *value = f64::from(*value as f32);
            }
        }
        Ok(Self(steps))
    }

    pub(crate) fn number_columns(&self) -> impl Iterator<Item = usize> {
        self.0
            .iter()
            .filter_map(|step| if let Step::Column(column) = step { Some(*column) } else { None })
    }

    pub(crate) fn text_columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|step| {
            if let Step::IsText { column, .. } = step { Some(*column) } else { None }
        })
    }

    pub(crate) fn as_column(&self) -> Option<usize> {
        if let [Step::Column(column)] = self.0[..] { Some(column) } else { None }
    }

    pub(crate) fn evaluate(&self, inputs: &impl Inputs) -> Vec<f64> {
        self.run(inputs, None).values.into_owned()
    }

    /// The 1-sigma error to first order, from independent errors of columns: the root of the sum of
    /// (df/dx sigma_x)^2. It is missing where the value or an error is, or where an error is negative.
    pub(crate) fn error(
        &self,
        inputs: &impl Inputs,
        values: &[f64],
        sigmas: &[(usize, Vec<f64>)],
    ) -> Vec<f64> {
        let mut variances: Vec<f64> =
            values.iter().map(|value| if value.is_nan() { f64::NAN } else { 0.0 }).collect();
        for (column, sigmas) in
            sigmas.iter().filter(|sigma| self.number_columns().any(|column| column == sigma.0))
        {
            let slopes = self.run(inputs, Some(*column)).slopes.unwrap_or_default();
            for ((variance, slope), &sigma) in variances.iter_mut().zip(slopes).zip(sigmas) {
                *variance += if sigma < 0.0 { f64::NAN } else { (slope * sigma).powi(2) };
            }
        }
        variances.into_iter().map(f64::sqrt).collect()
    }

    fn run<'a>(&self, inputs: &'a impl Inputs, varied: Option<usize>) -> Operand<'a> {
        let pop = |stack: &mut Vec<Operand<'a>>| {
            stack.pop().expect("the parser gives each step its operands")
        };
        let mut stack = Vec::new();
        for step in &self.0 {
            let operand = match step {
                Step::Constant(value) => {
                    Operand { values: vec![*value; inputs.rows()].into(), slopes: None }
                }
                Step::Column(column) => {
                    let slopes = (varied == Some(*column)).then(|| vec![1.0; inputs.rows()]);
                    Operand { values: inputs.numbers(*column).into(), slopes }
                }
                Step::IsText { column, text, .. } => {
                    let equal = inputs
                        .texts(*column)
                        .iter()
                        .map(|cell| cell.map_or(f64::NAN, |cell| f64::from(cell == text)));
                    Operand { values: equal.collect(), slopes: None }
                }
                Step::Unary(function) => function.apply(pop(&mut stack)),
                Step::Binary(operator) => {
                    let right = pop(&mut stack);
                    operator.apply(pop(&mut stack), right)
                }
            };
            stack.push(operand);
        }
        pop(&mut stack)
    }
}

impl Unary {
    fn apply(self, x: Operand<'_>) -> Operand<'_> {
        fn with(
            x: Operand<'_>,
            value: impl Fn(f64) -> f64,
            slope: impl Fn(f64) -> f64,
        ) -> Operand<'_> {
            let slopes = x.slopes.map(|slopes| {
                slopes.iter().zip(&*x.values).map(|(dx, &x)| dx * slope(x)).collect()
            });
            Operand { values: x.values.iter().map(|&x| value(x)).collect(), slopes }
        }
        match self {
            Self::Negate => with(x, |x| -x, |_| -1.0),
            Self::Not => with(x, |x| if x.is_nan() { x } else { f64::from(x == 0.0) }, |_| 0.0),
            Self::Log10 => with(x, f64::log10, |x| 1.0 / (x * LN_10)),
            Self::Ln => with(x, f64::ln, f64::recip),
            Self::Exp => with(x, f64::exp, f64::exp),
            Self::Sqrt => with(x, f64::sqrt, |x| 0.5 / x.sqrt()),
            Self::Abs => with(x, f64::abs, f64::signum),
            Self::Floor => with(x, f64::floor, |_| 0.0),
            Self::Missing => with(x, |x| f64::from(x.is_nan()), |_| 0.0),
        }
    }
}

impl Binary {
    fn apply<'a>(self, a: Operand<'a>, b: Operand<'a>) -> Operand<'a> {
        /// `partials` gives the derivatives with respect to `a` and to `b`.
        fn with<'a>(
            a: Operand,
            b: Operand,
            value: impl Fn(f64, f64) -> f64,
            partials: impl Fn(f64, f64) -> (f64, f64),
        ) -> Operand<'a> {
            let pairs = || a.values.iter().zip(&*b.values).map(|(&a, &b)| (a, b));
            let term = |operand: &Operand, row: usize, partial: f64| {
                operand.slopes.as_ref().map_or(0.0, |slopes| slopes[row] * partial)
            };
            let slope = |(row, (by_a, by_b))| term(&a, row, by_a) + term(&b, row, by_b);
            let varied = a.slopes.is_some() || b.slopes.is_some();
            let slopes = varied
                .then(|| pairs().map(|(a, b)| partials(a, b)).enumerate().map(slope).collect());
            Operand { values: pairs().map(|(a, b)| value(a, b)).collect(), slopes }
        }
        let known =
            |a: f64, b: f64, result: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { result };
        let flat = |_, _| (0.0, 0.0);
        let holds = |x: f64| x.abs() > 0.0;
        match self {
            Self::Add => with(a, b, |a, b| a + b, |_, _| (1.0, 1.0)),
            Self::Subtract => with(a, b, |a, b| a - b, |_, _| (1.0, -1.0)),
            Self::Multiply => with(a, b, |a, b| a * b, |a, b| (b, a)),
            Self::Divide => with(a, b, |a, b| a / b, |a, b| (1.0 / b, -a / (b * b))),
            Self::Power => with(
                a,
                b,
                |a, b| known(a, b, a.powf(b)),
                |a, b| (b * a.powf(b - 1.0), a.powf(b) * a.ln()),
            ),
            Self::Compare(test) => {
                with(a, b, |a, b| known(a, b, f64::from(test.holds(a, b))), flat)
            }
            // Kleene's logic: one operand can settle the result though the other is missing.
            Self::And => {
                with(a, b, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { known(a, b, 1.0) }, flat)
            }
            Self::Or => {
                with(a, b, |a, b| if holds(a) || holds(b) { 1.0 } else { known(a, b, 0.0) }, flat)
            }
        }
    }
}

impl Comparison {
    fn holds(self, a: f64, b: f64) -> bool {
        match self {
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Equal => a == b,
            Self::Unequal => a != b,
            Self::AtLeast => a >= b,
            Self::Greater => a > b,
        }
    }
}
