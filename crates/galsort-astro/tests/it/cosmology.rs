use galsort_astro::Cosmology;

use crate::support::assert_close;

/// From `FlatLambdaCDM` in astropy 8.0.3: H0, Ωm, z, D_L, D_A, distance modulus, kpc per arcsec, look-back time, age.
const ASTROPY: [[f64; 9]; 13] = [
    [
        70.0,
        0.3,
        0.0001,
        0.42830813,
        0.428222481,
        23.1587816,
        0.00207608118,
        0.00139674477,
        13.4655872,
    ],
    [70.0, 0.3, 0.06, 268.661265, 239.10757, 37.1460253, 1.15922621, 0.80291476, 12.6640692],
    [70.0, 0.3, 0.7, 4259.70143, 1473.94513, 43.1468958, 7.14588765, 6.30175382, 7.16523013],
    [70.0, 0.3, 1.2, 8279.54899, 1710.65062, 44.5900334, 8.29346823, 8.43034524, 5.03663871],
    [70.0, 0.3, 3.0, 25422.7417, 1588.92136, 47.0261119, 7.70330813, 11.3544568, 2.11252719],
    [70.0, 0.3, 10.0, 103842.746, 858.204511, 50.0818808, 4.16069288, 13.0010967, 0.465887238],
    [67.66, 0.30966, 0.5, 2921.16589, 1298.29595, 42.3277811, 6.2943164, 5.19879527, 8.61070535],
    [
        67.66,
        0.30966,
        1100.0,
        15388751.7,
        12.6948845,
        60.936017,
        0.0615465369,
        13.8090267,
        0.000473914277,
    ],
    [100.0, 1.0, 2.0, 7602.4321, 844.714678, 44.4047628, 4.09529232, 5.26410681, 1.25450801],
    [50.0, 0.01, 0.3, 2332.02504, 1379.89647, 41.838666, 6.68992689, 5.11746899, 34.1024569],
    [50.0, 0.01, 1.2, 15550.3475, 3212.88172, 45.9587005, 15.5764901, 15.190685, 24.0292409],
    [50.0, 0.01, 7.0, 242446.549, 3788.22733, 51.92308, 18.3658444, 33.6293985, 5.59052744],
    [50.0, 0.01, 20.0, 966219.025, 2190.97285, 54.9253779, 10.6221361, 37.8675868, 1.35233915],
];

#[test]
fn agrees_with_astropy() {
    for [h0, omega_matter, z, expected @ ..] in ASTROPY {
        let c = Cosmology { h0, omega_matter };
        let found = [
            c.luminosity_distance(z),
            c.angular_diameter_distance(z),
            c.distance_modulus(z),
            c.kpc_per_arcsec(z),
            c.lookback_time(z),
            c.age(z),
        ];
        for (found, expected) in found.into_iter().zip(expected) {
            assert_close(found / expected, 1.0, 1e-7);
        }
    }
}

#[test]
fn nonsense_gives_no_number() {
    assert!(Cosmology::default().luminosity_distance(-0.1).is_nan());
    assert!(Cosmology::default().lookback_time(f64::NAN).is_nan());
    assert!(Cosmology { h0: 0.7, omega_matter: 0.3 }.check().is_err());
    assert!(Cosmology { h0: 70.0, omega_matter: f64::NAN }.check().is_err());
}
