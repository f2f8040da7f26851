//! Published cuts, drawn over a panel.

use galsort_plot::{Colour, Dash, Key, Layer, Panel};
use galsort_select::{Distribution, Partition};

use crate::figures::{Source, problem};
use crate::{Quantity, Result};

/// Draws each cut at the median redshift of the classified rows, and names it under the panel.
pub(super) fn draw_cuts(
    names: &[String],
    axes: [&Quantity; 2],
    rows: &Partition,
    source: &Source<'_>,
    panel: &mut Panel,
) -> Result<()> {
    let of_rows = |quantity: &Quantity| {
        Distribution::of(quantity.values.iter().zip(rows.iter()).filter_map(|(v, c)| c.map(|_| *v)))
    };
    for (name, dash) in
        names.iter().zip([Dash::Solid, Dash::Dashed, Dash::Dotted].into_iter().cycle())
    {
        let cut = &source.recipe.figures.cuts[name];
        if cut.y.text() != axes[1].name || cut.x.as_ref().is_some_and(|x| x.text() != axes[0].name)
        {
            return Err(problem(format!(
                "the cut {name} has other axes than the panel; give both the same x and y"
            )));
        }
        let redshift = cut.redshift.as_ref().map(|value| source.quantity(value)).transpose()?;
        let label = source.classes_label(name);
        let Some(diagram) = cut.diagram(redshift.map(|redshift| of_rows(redshift).median))? else {
            panel.legend.push(Key::line(
                format!("{label}: not at this redshift"),
                Colour::WHITE,
                dash,
            ));
            continue;
        };
        let [across, up] =
            axes.map(of_rows).map(|d| [d.median - 15.0 * d.nmad, d.median + 15.0 * d.nmad]);
        // A sequence is drawn as its ridge, and not as the limits of the classes around it.
        let lines = match diagram.ridge {
            Some(ridge) => {
                vec![across.map(|x| [x, diagram.offset - ridge.height(x, 0.0)]).to_vec()]
            }
            None => diagram.outlines(across, up),
        };
        panel.layers.extend(lines.into_iter().map(|points| Layer::Guide { points, dash }));
        panel.legend.push(Key::line(label, Colour::INK, dash));
    }
    Ok(())
}
