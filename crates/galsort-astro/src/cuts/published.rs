//! The built-in cuts. Colours are rest-frame AB, masses in solar masses, and rates per year.

use super::Condition::{Above, Below};
use super::{Condition, Curve, Cut, Diagram, Region};

const LOG_MASS: Option<&str> = Some("log10 stellar mass");
const LOG_OIII_HBETA: &str = "log10([OIII]5007 / Hbeta)";

pub(super) static CUTS: [Cut; 13] = [
    Cut {
        name: "uvj-williams09",
        x: Some("V-J"),
        y: "U-V",
        source: "Williams et al. 2009, ApJ 691, 1879",
        redshifts: Some([0.0, 2.0]),
        evolves: true,
        note: None,
        unverified: None,
        draw: |z, _| match z {
            ..0.5 => uvj(1.3, 1.6, 0.69),
            ..1.0 => uvj(1.3, 1.6, 0.59),
            _ => uvj(1.3, 1.6, 0.49),
        },
    },
    Cut {
        name: "uvj-whitaker11",
        x: Some("V-J"),
        y: "U-V",
        source: "Whitaker et al. 2011, ApJ 735, 86",
        redshifts: Some([0.0, 3.5]),
        evolves: true,
        note: None,
        unverified: None,
        draw: |z, _| match z {
            ..0.5 => uvj(1.3, 1.6, 0.69),
            ..1.5 => uvj(1.3, 1.6, 0.59),
            ..2.0 => uvj(1.3, 1.5, 0.59),
            _ => uvj(1.2, 1.4, 0.59),
        },
    },
    Cut {
        name: "uvj-muzzin13",
        x: Some("V-J"),
        y: "U-V",
        source: "Muzzin et al. 2013, ApJ 777, 18",
        redshifts: Some([0.0, 4.0]),
        evolves: true,
        note: None,
        unverified: Some("that these widely used numbers come from this paper"),
        draw: |z, _| uvj(1.3, 1.5, if z < 1.0 { 0.69 } else { 0.59 }),
    },
    Cut {
        name: "nuvrk-davidzon16",
        x: Some("r-K"),
        y: "NUV-r",
        source: "Davidzon et al. 2016, A&A 586, A23",
        redshifts: Some([0.5, 0.9]),
        evolves: false,
        note: None,
        unverified: Some(
            "every number but the slope 1.37, and whether r-K < 1.3 also bounds the green valley",
        ),
        draw: |_, _| {
            let mut passive = corner(3.75, 1.37, 3.2);
            passive.push(Below(Curve::Vertical { x: 1.3 }));
            Diagram::new(
                [("quiescent", passive), ("green", corner(3.15, 1.37, 2.6))],
                "star-forming",
            )
        },
    },
    Cut {
        name: "nuvrk-moutard16",
        x: Some("r-K"),
        y: "NUV-r",
        source: "Moutard et al. 2016, A&A 590, A103",
        redshifts: Some([0.2, 1.5]),
        evolves: true,
        note: None,
        unverified: Some("every number but the slope 2.25"),
        draw: |z, cosmology| {
            let drift = 0.029 * cosmology.lookback_time(z);
            let edge = |floor: f64, intercept: f64| corner(floor - drift, 2.25, intercept - drift);
            Diagram::new(
                [("quiescent", edge(3.772, 2.768)), ("green", edge(2.922, 1.918))],
                "star-forming",
            )
        },
    },
    Cut {
        name: "nuvrj-ilbert13",
        x: Some("r-J"),
        y: "NUV-r",
        source: "Ilbert et al. 2013, A&A 556, A55",
        redshifts: Some([0.0, 4.0]),
        evolves: false,
        note: None,
        unverified: None,
        draw: |_, _| Diagram::new([("quiescent", corner(3.1, 3.0, 1.0))], "star-forming"),
    },
    Cut {
        name: "green-schawinski14",
        x: LOG_MASS,
        y: "u-r",
        source: "Schawinski et al. 2014, MNRAS 440, 889",
        redshifts: Some([0.02, 0.05]),
        evolves: false,
        note: Some("defined on dust-corrected colours; raise the lines for uncorrected ones"),
        unverified: Some("the redshift range and the dust correction"),
        draw: |_, _| Diagram::green_valley([0.25, -0.75], [0.25, -0.24]),
    },
    Cut {
        name: "green-nuvr-salim14",
        x: None,
        y: "NUV-r",
        source: "Salim 2014, Serb. Astron. J. 189, 1",
        redshifts: None,
        evolves: false,
        note: Some("for local galaxies"),
        unverified: None,
        draw: |_, _| Diagram::green_valley([0.0, 4.0], [0.0, 5.0]),
    },
    Cut {
        name: "green-ssfr-salim14",
        x: None,
        y: "log10 sSFR",
        source: "Salim 2014, Serb. Astron. J. 189, 1",
        redshifts: None,
        evolves: false,
        note: Some("for local galaxies"),
        unverified: Some("both limits, -11.8 and -10.8"),
        draw: |_, _| ssfr_valley(-11.8, -10.8),
    },
    Cut {
        name: "green-ssfr-holwerda22",
        x: None,
        y: "log10 sSFR",
        source: "Holwerda et al. 2022, MNRAS 513, 1972, Fig. 11, after Salim 2014",
        redshifts: None,
        evolves: false,
        note: Some("for local galaxies"),
        unverified: None,
        draw: |_, _| ssfr_valley(-12.0, -11.0),
    },
    Cut {
        name: "bpt-blue",
        x: Some("log10(EW [OII]3727 / EW Hbeta)"),
        y: LOG_OIII_HBETA,
        source: "Lamareille 2010, A&A 509, A53",
        redshifts: None,
        evolves: false,
        note: Some(
            "the star-forming/LINER composite region overlaps the classes, so it is a separate flag",
        ),
        unverified: Some(
            "the mixed and composite regions, and that x is a ratio of equivalent widths",
        ),
        draw: |_, _| {
            let agn = Above(Curve::Hyperbola { scale: 0.11, pole: 0.92, level: 0.85 });
            let regions = [
                ("seyfert", vec![agn, Above(line(0.95, -0.4))]),
                ("liner", vec![agn]),
                ("star-forming/seyfert", vec![Above(line(0.0, 0.3))]),
            ];
            // (x - 0.2)² - 0.6 < y < -(x - 1)² - 0.1 x + 0.25, expanded.
            let conditions = vec![
                Above(Curve::Parabola { a: 1.0, b: -0.4, c: -0.56 }),
                Below(Curve::Parabola { a: -1.0, b: 1.9, c: -0.75 }),
            ];
            Diagram {
                flag: Some(Region { label: "composite", conditions }),
                ..Diagram::new(regions, "star-forming")
            }
        },
    },
    Cut {
        name: "bpt-classic",
        x: Some("log10([NII]6584 / Halpha)"),
        y: LOG_OIII_HBETA,
        source: "Kauffmann et al. 2003, MNRAS 346, 1055; Kewley et al. 2001, ApJ 556, 121",
        redshifts: None,
        evolves: false,
        note: Some("for local galaxies"),
        unverified: None,
        draw: |_, _| {
            let above = |pole, level| vec![Above(Curve::Hyperbola { scale: 0.61, pole, level })];
            Diagram::new(
                [("agn", above(0.47, 1.19)), ("composite", above(0.05, 1.30))],
                "star-forming",
            )
        },
    },
    Cut {
        name: "main-sequence-whitaker12",
        x: LOG_MASS,
        y: "log10 SFR",
        source: "Whitaker et al. 2012, ApJ 754, L29",
        redshifts: Some([0.0, 2.5]),
        evolves: true,
        note: Some(
            "gives the distance in dex; 4 and 10 times the sequence follow Siudek et al. 2018, and a quarter of it is our choice",
        ),
        unverified: None,
        draw: |z, _| {
            let slope = 0.70 - 0.13 * z;
            let intercept = 0.38 + 1.14 * z - 0.19 * z * z - 10.5 * slope;
            let above = |factor: f64| vec![Above(line(slope, intercept + factor.log10()))];
            let regions = [
                ("above 10x", above(10.0)),
                ("above 4x", above(4.0)),
                ("main sequence", above(0.25)),
            ];
            Diagram { ridge: Some(line(slope, intercept)), ..Diagram::new(regions, "below") }
        },
    },
];

fn line(slope: f64, intercept: f64) -> Curve {
    Curve::Line { slope, intercept }
}

/// Above both a level and a sloping line.
fn corner(floor: f64, slope: f64, intercept: f64) -> Vec<Condition> {
    vec![Above(line(0.0, floor)), Above(line(slope, intercept))]
}

fn uvj(floor: f64, reddest: f64, intercept: f64) -> Diagram {
    let mut quiescent = corner(floor, 0.88, intercept);
    quiescent.push(Below(Curve::Vertical { x: reddest }));
    Diagram::new([("quiescent", quiescent)], "star-forming")
}

fn ssfr_valley(low: f64, high: f64) -> Diagram {
    Diagram::new(
        [("blue", vec![Above(line(0.0, high))]), ("green", vec![Above(line(0.0, low))])],
        "red",
    )
}
