//! The tables about classes.

use galsort_io::OutputDir;

use super::Table;
use crate::summary::Evidence;
use crate::{Result, Summary};

pub(super) fn write(summary: &Summary, output: &mut OutputDir) -> Result<()> {
    for method in ["kmeans", "fem"] {
        if let Some(evidence) = summary.evidence(method) {
            write_evidence(method, evidence, output)?;
            write_flow(method, evidence, output)?;
        }
    }
    let cuts = summary.selected.fem.iter().flat_map(|selected| &selected.membership);
    let lines = cuts.flat_map(|cut| {
        let classes = (1..).zip(&cut.by_class).map(|(class, &share)| (Some(class), share));
        [(None, cut.share)].into_iter().chain(classes).map(move |line| (cut.over, line))
    });
    Table::of(lines)
        .number("over", |&(over, _)| over)
        .count("class", |&(_, (class, _))| class)
        .number("share", |&(_, (_, share))| share)
        .write("fem_membership", output)?;
    write_class_table(summary, output)?;
    write_comparisons(summary, output)
}

fn write_evidence(method: &str, evidence: &Evidence, output: &mut OutputDir) -> Result<()> {
    let groups = &evidence.separation.groups;
    let numbers = |classes: &[usize]| {
        classes.iter().map(|class| (class + 1).to_string()).collect::<Vec<_>>().join(" ")
    };
    Table::of(&evidence.classes)
        .count("class", |own| own.class + 1)
        .word("group", |own| &own.group)
        .count("rows", |own| own.rows as usize)
        .number("jaccard", |own| own.jaccard)
        .number("silhouette", |own| own.silhouette)
        .number("secure", |own| own.secure)
        .count("separated_group", |own| {
            Some(groups.iter().position(|set| set.contains(&own.class))? + 1)
        })
        .word("overlaps", |own| numbers(&own.overlaps))
        .write(&format!("{method}_classes"), output)?;
    Table::of(&evidence.separation.pairs)
        .count("first", |pair| pair.first + 1)
        .count("second", |pair| pair.second + 1)
        .word("verdict", |pair| pair.verdict)
        .number("valley", |pair| pair.valley)
        .number("significance", |pair| pair.significance)
        .number("overlap", |pair| pair.overlap)
        .write(&format!("{method}_pairs"), output)?;
    Table::of(&evidence.importance)
        .word("feature", |own| &own.feature)
        .number("explained", |own| own.explained)
        .number("subspace", |own| own.subspace)
        .write(&format!("{method}_importance"), output)
}

fn write_flow(method: &str, evidence: &Evidence, output: &mut OutputDir) -> Result<()> {
    let mut links = Vec::new();
    for pair in evidence.flow.levels.windows(2) {
        for (to, child) in pair[1].classes.iter().enumerate() {
            let parents = (0..child.from.len()).filter(|&from| child.from[from] > 0);
            links.extend(parents.map(|from| (&pair[0], from, pair[1].k, to, child)));
        }
    }
    Table::of(links)
        .count("from_k", |(before, ..)| before.k)
        .count("from_class", |&(_, from, ..)| from + 1)
        .count("from_lineage", |&(before, from, ..)| before.classes[from].lineage + 1)
        .count("k", |&(_, _, k, ..)| k)
        .count("class", |&(.., to, _)| to + 1)
        .count("lineage", |(.., child)| child.lineage + 1)
        .word("origin", |(.., child)| child.origin)
        .count("rows", |&(_, from, .., child)| child.from[from] as usize)
        .write(&format!("{method}_flow"), output)
}

fn write_class_table(summary: &Summary, output: &mut OutputDir) -> Result<()> {
    let mut lines = Vec::new();
    for table in &summary.class_tables {
        for class in 0..table.classes.len() {
            let columns = table.columns.iter();
            lines
                .extend(columns.map(|column| (table, class, &column.name, column.by_class[class])));
        }
    }
    Table::of(lines)
        .word("labelling", |&(table, ..)| &table.labelling)
        .word("class", |&(table, class, ..)| &table.classes[class])
        .count("class_rows", |&(table, class, ..)| table.rows[class] as usize)
        .number("share", |&(table, class, ..)| table.shares[class])
        .word("quantity", |&(_, _, name, _)| name)
        .count("rows", |(.., values)| values.rows)
        .number("mean", |(.., values)| values.mean)
        .number("lower_quartile", |(.., values)| values.lower_quartile)
        .number("median", |(.., values)| values.median)
        .number("upper_quartile", |(.., values)| values.upper_quartile)
        .number("nmad", |(.., values)| values.nmad)
        .write("class_table", output)
}

fn write_comparisons(summary: &Summary, output: &mut OutputDir) -> Result<()> {
    Table::of(&summary.comparisons)
        .word("first", |pair| &pair.first)
        .word("second", |pair| &pair.second)
        .count("rows", |pair| pair.agreement.rows as usize)
        .number("adjusted_rand", |pair| pair.agreement.adjusted_rand)
        .number("normalised_mutual_information", |pair| {
            pair.agreement.normalised_mutual_information
        })
        .number("cramers_v", |pair| pair.agreement.cramers_v)
        .number("p_value", |pair| pair.agreement.p_value)
        .number("matched", |pair| pair.agreement.matched)
        .write("agreement", output)?;

    let mut cells = Vec::new();
    for pair in &summary.comparisons {
        for (a, line) in pair.agreement.table.counts.iter().enumerate() {
            cells.extend((0..line.len()).filter(|&b| line[b] > 0).map(|b| (pair, a, b)));
        }
    }
    Table::of(cells)
        .word("first", |&(pair, ..)| &pair.first)
        .word("second", |&(pair, ..)| &pair.second)
        .word("first_class", |&(pair, a, _)| &pair.first_classes[a])
        .word("second_class", |&(pair, _, b)| &pair.second_classes[b])
        .count("rows", |&(pair, a, b)| pair.agreement.table.counts[a][b] as usize)
        .word("matched", |&(pair, a, b)| pair.agreement.matching[a] == Some(b))
        .write("contingency", output)
}
