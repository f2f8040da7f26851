//! Every labelling of the sample against the quantities, and against each other.

use rayon::prelude::*;

use super::context::Context;
use crate::summary::{ClassColumn, ClassTable};
use crate::{Labelling, Quantity, Result, Sample};

/// Adds the `others` to the run's own labellings, and fills the class tables and comparisons.
pub(super) fn run(others: Vec<Labelling>, context: &mut Context<'_>) -> Result<()> {
    let mut labellings = std::mem::take(&mut context.sample.labellings);
    let own = labellings.len();
    for mut other in others {
        // As in the labels, an input column gives way to a name that is promised.
        while labellings.iter().any(|earlier| earlier.name == other.name) {
            other.name = format!("input_{}", other.name);
        }
        labellings.push(other);
    }
    for (i, first) in labellings[..own].iter().enumerate() {
        // A fit's groups follow from its classes.
        let own_groups = first.name.replace("_class", "_group");
        for second in labellings[i + 1..].iter().filter(|second| second.name != own_groups) {
            context.compare(first, second, false)?;
        }
    }
    let tables = labellings.iter().map(|labelling| class_table(labelling, &context.sample));
    context.summary.class_tables = tables.collect::<Result<_>>()?;
    context.sample.labellings = labellings;
    Ok(())
}

fn class_table(
    Labelling { name, classes, partition }: &Labelling,
    sample: &Sample,
) -> Result<ClassTable> {
    let column = |Quantity { name, values, .. }: &Quantity| {
        Ok(ClassColumn { name: name.clone(), by_class: sample.by_class(partition, values)? })
    };
    let quantities: Vec<_> = sample.quantities().collect();
    Ok(ClassTable {
        labelling: name.clone(),
        classes: classes.clone(),
        rows: partition.sizes(),
        shares: sample.shares(partition),
        columns: quantities.into_par_iter().map(column).collect::<Result<_>>()?,
    })
}
