//! The assignment problem, by shortest augmenting paths (Kuhn 1955; Jonker & Volgenant 1987).

/// For each of `left` items, its partner among `right` items, so that the total `gain` is greatest.
/// Items are left over only on the longer side. Gains must be finite.
pub(crate) fn best_matching(
    left: usize,
    right: usize,
    gain: &dyn Fn(usize, usize) -> f64,
) -> Vec<Option<usize>> {
    if left > right {
        return owners(right, left, &|a, b| gain(b, a));
    }
    let mut partners = vec![None; left];
    for (b, owner) in owners(left, right, gain).into_iter().enumerate() {
        owner.into_iter().for_each(|a| partners[a] = Some(b));
    }
    partners
}

/// The owner of each of `places`, once each of the fewer `items` has one.
fn owners(items: usize, places: usize, gain: &dyn Fn(usize, usize) -> f64) -> Vec<Option<usize>> {
    // An extra place holds the item that is being seated.
    let entry = places;
    let mut owner: Vec<Option<usize>> = vec![None; places + 1];
    let (mut item_price, mut place_price) = (vec![0.0; items], vec![0.0; places + 1]);
    for newcomer in 0..items {
        owner[entry] = Some(newcomer);
        let (mut slack, mut reached) = (vec![f64::INFINITY; places], vec![false; places + 1]);
        let (mut previous, mut at) = (vec![entry; places], entry);
        while let Some(item) = owner[at] {
            reached[at] = true;
            let (mut step, mut next) = (f64::INFINITY, at);
            for place in (0..places).filter(|&place| !reached[place]) {
                let cost = -gain(item, place) - item_price[item] - place_price[place];
                if cost < slack[place] {
                    (slack[place], previous[place]) = (cost, at);
                }
                if slack[place] < step {
                    (step, next) = (slack[place], place);
                }
            }
            for place in 0..=places {
                match owner[place].filter(|_| reached[place]) {
                    Some(seated) => {
                        item_price[seated] += step;
                        place_price[place] -= step;
                    }
                    None => slack[place] -= step,
                }
            }
            at = next;
        }
        while at != entry {
            (owner[at], at) = (owner[previous[at]], previous[at]);
        }
    }
    owner.truncate(places);
    owner
}
