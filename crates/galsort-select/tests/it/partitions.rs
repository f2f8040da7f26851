use galsort_fem::Membership;
use galsort_math::{shuffled, stream};
use galsort_select::{Agreement, Distribution, Flow, Origin, Partition, Secure, share_over};
use galsort_testkit::{assert_close, seeded};
use proptest::collection::vec;
use proptest::prelude::*;

fn of(labels: &[u16]) -> Partition {
    Partition::from_labels(labels.to_vec())
}

fn measures(found: &Agreement) -> [f64; 4] {
    [found.adjusted_rand, found.normalised_mutual_information, found.cramers_v, found.matched]
}

/// The most rows that any one-to-one matching of the remaining lines can gather.
fn best_total(lines: &[Vec<u64>], taken: u32) -> u64 {
    let Some((line, rest)) = lines.split_first() else { return 0 };
    let free = (0..line.len()).filter(|b| taken >> b & 1 == 0);
    free.map(|b| line[b] + best_total(rest, taken | 1 << b)).fold(best_total(rest, taken), u64::max)
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn agreement_ignores_how_labels_are_numbered(pairs in vec((0..5u16, 0..7u16), 30..200), seed: u64) {
        let (a, b): (Vec<u16>, Vec<u16>) = pairs.into_iter().unzip();
        let order = shuffled(9, &mut stream(seed, 0));
        let renumbered = |labels| of(labels).mapped(9, |class| Some(order[class])).unwrap();
        let plain = measures(&Agreement::of(&of(&a), &of(&b)).unwrap());
        assert_close(&measures(&Agreement::of(&renumbered(&b), &renumbered(&a)).unwrap()), &plain, 1e-12);
        assert_close(&measures(&Agreement::of(&of(&a), &renumbered(&a)).unwrap()), &[1.0; 4], 1e-12);
    }

    #[test]
    fn the_matching_is_the_best_of_all(pairs in vec((0..6u16, 0..5u16), 1..80)) {
        let (a, b): (Vec<u16>, Vec<u16>) = pairs.into_iter().unzip();
        for (a, b) in [(&a, &b), (&b, &a)] {
            let found = Agreement::of(&of(a), &of(b)).unwrap();
            prop_assert_eq!((found.matched * a.len() as f64).round() as u64, best_total(&found.table.counts, 0));
        }
    }

    #[test]
    fn flow_conserves_rows_at_every_level(table in vec([0..2u16, 0..3u16, 0..7u16, 0..4u16], 1..120), anchor in 0..4usize) {
        let level = |l: usize| Partition::from_labels(table.iter().map(|row| row[l]).collect());
        let flow = Flow::of(&[&level(0), &level(1), &level(2), &level(3)], anchor).unwrap();
        for pair in flow.levels.windows(2) {
            prop_assert_eq!(pair[1].classes.iter().map(|c| c.rows).sum::<u64>(), table.len() as u64);
            for (i, parent) in pair[0].classes.iter().enumerate() {
                prop_assert_eq!(pair[1].classes.iter().map(|c| c.from[i]).sum::<u64>(), parent.rows);
            }
            for (i, child) in pair[1].classes.iter().enumerate() {
                prop_assert_eq!(child.from.iter().sum::<u64>(), child.rows);
                prop_assert!(pair[1].classes[..i].iter().all(|other| other.lineage != child.lineage));
            }
        }
        prop_assert!(flow.levels[anchor].classes.iter().enumerate().all(|(i, c)| c.lineage == i));
    }
}

#[test]
fn agreement_has_its_textbook_values_and_skips_unlabelled_rows() {
    let found = Agreement::of(&of(&[0, 0, 1, 1, 1]), &of(&[0, 0, 1, 2, Partition::NONE])).unwrap();
    assert_eq!(found.rows, 4);
    assert_close(&measures(&found), &[4.0 / 7.0, 0.8, 1.0, 0.75], 1e-12);
    // Chi-square is 4 on 2 degrees of freedom.
    assert_close(&[found.p_value], &[(-2.0f64).exp()], 1e-10);
    assert!(Agreement::of(&of(&[0]), &of(&[0, 1])).is_err());
    let nothing = Agreement::of(&of(&[0]), &of(&[Partition::NONE])).unwrap();
    assert!(measures(&nothing).iter().all(|measure| measure.is_nan()));
}

#[test]
fn flow_names_how_each_class_arose_and_keeps_its_lineage() {
    let levels = [
        of(&[0, 0, 0, 0, 0, 0, 1, 1, 1, 1]),
        of(&[1, 1, 1, 1, 2, 2, 0, 0, 0, 0]),
        of(&[0, 0, 0, 1, 2, 2, 1, 3, 3, 3]),
    ];
    let flow = Flow::of(&levels.each_ref(), 0).unwrap();
    let story = |l: usize| -> Vec<_> {
        flow.levels[l].classes.iter().map(|c| (c.origin, c.lineage)).collect()
    };
    assert_eq!(story(1), [(Origin::Persists, 1), (Origin::Splits, 0), (Origin::Splits, 2)]);
    assert_eq!(
        story(2),
        [(Origin::Persists, 0), (Origin::Gathers, 3), (Origin::Persists, 2), (Origin::Persists, 1)]
    );
}

#[test]
fn a_class_table_skips_missing_values() {
    let values = [1.0, 2.0, 3.0, 10.0, f64::NAN, f64::INFINITY];
    let table = Distribution::by_class(&of(&[0, 0, 0, 0, 0, 1]), &values).unwrap();
    let Distribution { rows, mean, lower_quartile, median, upper_quartile, nmad } = table[0];
    assert_eq!((rows, table[1].rows), (4, 0));
    assert_close(
        &[mean, lower_quartile, median, upper_quartile, nmad],
        &[4.0, 1.75, 2.5, 4.75, 1.4826],
        1e-5,
    );
    assert!(table[1].median.is_nan());
}

#[test]
fn the_secure_sample_needs_both_cuts() {
    let members = [(0.9, 0.1), (0.52, 0.47), (0.5, 0.3), (0.6, 0.4)].map(
        |(probability, second_probability)| Membership {
            probability,
            second_probability,
            ..Membership::default()
        },
    );
    assert_eq!(Secure::default().share(&members), 0.5);
    assert_eq!([0.5, 0.8].map(|cut| share_over(cut, &members)), [0.75, 0.25]);
}
