//! Figures, checked on their rendered pixels where that is possible.

use galsort_plot::*;

/// The pixels of a figure, row after row.
fn pixels(figure: &Figure) -> Vec<Vec<Colour>> {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(figure.png(1.0).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    bytes
        .chunks(info.line_size)
        .map(|row| row.chunks(3).map(|p| Colour([p[0], p[1], p[2]])).collect())
        .collect()
}

/// How many pixels have a colour, and their mean column and row.
fn patch(pixels: &[Vec<Colour>], colour: Colour) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for (y, row) in pixels.iter().enumerate() {
        for (x, _) in row.iter().enumerate().filter(|(_, pixel)| **pixel == colour) {
            sums = [sums[0] + 1.0, sums[1] + x as f64, sums[2] + y as f64];
        }
    }
    [sums[0], sums[1] / sums[0], sums[2] / sums[0]]
}

fn alone(layer: Layer) -> Figure {
    Figure::grid(vec![Panel::bare().with(layer)], 1).sized(200.0, 200.0)
}

#[test]
fn cells_count_from_the_bottom_left_and_odd_hexagons_shift_right() {
    for hexagonal in [false, true] {
        let colours = vec![Colour::RED, Colour::GREEN, Colour::BLUE, Colour::EMPTY];
        let image = pixels(&alone(Layer::Cells {
            lattice: Lattice { width: 2, height: 2, hexagonal },
            colours,
        }));
        let [first, second, third] =
            [Colour::RED, Colour::GREEN, Colour::BLUE].map(|colour| patch(&image, colour));
        assert!(second[1] > first[1] + 70.0 && third[2] < first[2] - 70.0);
        assert!((third[1] - first[1] - if hexagonal { 40.0 } else { 0.0 }).abs() < 2.0);
    }
}

#[test]
fn slices_of_a_pie_have_the_areas_of_their_counts() {
    let lattice = Lattice { width: 1, height: 1, hexagonal: false };
    let image = pixels(&alone(Layer::Pies {
        lattice,
        counts: vec![3.0, 1.0],
        colours: vec![Colour::RED, Colour::BLUE],
    }));
    assert!((patch(&image, Colour::RED)[0] / patch(&image, Colour::BLUE)[0] - 3.0).abs() < 0.15);
}

#[test]
fn a_million_points_stay_small_and_those_left_out_are_counted() {
    let mut x: Vec<f64> = (0..1_000_000).map(|i| f64::from(i).sin()).collect();
    let y = (0..1_000_000).map(|i| (f64::from(i) * 0.37).cos()).collect();
    (x[1], x[2], x[3]) = (1e9, -1e9, f64::NAN);
    let svg = alone(Layer::Cloud { x, y, colours: vec![Colour::BLUE] }).svg();
    assert!(svg.len() < 300_000, "{} bytes", svg.len());
    assert!(svg.contains(">2 beyond the axes<"));
}

#[test]
fn other_peoples_text_stays_text() {
    let figure = Figure::grid(
        vec![Panel::new(Axis::new(verbatim("<script>a_{b}\\&\u{1}")), Axis::new("M_{r}"))],
        1,
    );
    let svg = figure.svg();
    assert!(svg.contains(">&lt;script&gt;a_{b}\\&amp; </text>") && svg.contains(">r</tspan>"));
    assert!(figure.pdf().unwrap().starts_with(b"%PDF"));
}

#[test]
fn long_labels_never_reach_the_edge_of_the_page() {
    let long = "a very long name of a column ".repeat(6);
    let mut panel =
        Panel::new(Axis::new(&long).between(-3e7, 1e7), Axis::new(&long).between(1e-9, 2e-9))
            .titled(&long);
    panel.colour_bar = Some(ColourBar::spanning(&long, &[-12345.0, 5.0], Ramp::Diverging));
    let image = pixels(&Figure::grid(vec![panel; 3], 2).titled(&long).keyed(vec![
        Key::patch(
            &long,
            Colour::RED
        );
        3
    ]));
    let sides = image.iter().flat_map(|row| [&row[1], &row[row.len() - 2]]);
    assert!(
        sides.chain(&image[1]).chain(&image[image.len() - 2]).all(|pixel| *pixel == Colour::WHITE)
    );
    assert!(patch(&image, Colour::INK)[0] > 0.0, "the font is found, so there is text");
}

#[test]
fn degenerate_data_still_renders() {
    for values in
        [vec![], vec![f64::NAN], vec![2.0; 500], vec![f64::INFINITY, 1.0], vec![-1e308, 1e308]]
    {
        let points: Vec<_> = values.iter().map(|value| [*value; 2]).collect();
        let panel = Panel::default()
            .with(Layer::Density { x: values.clone(), y: values.clone() })
            .with(Layer::Markers {
                points: points.clone(),
                colour: Colour::RED,
                shape: Shape::Star,
            })
            .with(Layer::line(points, Colour::RED));
        let figure = Figure::grid(vec![panel, flow_panel(&[], &[], &[])], 2).sharing_axes();
        assert!(figure.png(0.5).is_ok());
    }
}

#[test]
fn no_two_classes_share_a_colour() {
    for classes in 1..=40 {
        let colours: std::collections::HashSet<_> =
            (0..classes).map(|class| class_colour(class, classes).0).collect();
        assert_eq!(colours.len(), classes);
    }
}
