//! Holding back some of every class: whole groups if that can be done, else whole recordings, else its latest rows.

use std::collections::BTreeMap;

use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use tasks::Stretch;

pub(super) struct Splitter<'a> {
    pub(super) classes: usize,
    /// The group of the recording that begins at a row.
    pub(super) group: &'a dyn Fn(usize) -> Option<u64>,
    /// Whether a stretch counts as one example, and may not be cut.
    pub(super) is_whole: bool,
    pub(super) seed: u64,
}

impl Splitter<'_> {
    /// Takes about this share of each class out of `kept`. Also returns the classes that had to be taken from
    /// the recordings, or the groups, that the rest is in.
    pub(super) fn hold_back(
        &self,
        kept: &mut Vec<Stretch>,
        share: f64,
    ) -> (Vec<Stretch>, Vec<usize>) {
        let (totals, mut held, mut near) = (self.sizes(kept), Vec::new(), Vec::new());
        let lacking = |held: &[Stretch]| {
            let sizes = self.sizes(held);
            Vec::from_iter(
                (0..self.classes).filter(|&it| sizes[it] == 0.0 && totals[it] > 0.0 && share > 0.0),
            )
        };
        if kept.iter().any(|it| (self.group)(it.first).is_some()) {
            let unit = |it: &Stretch| {
                ((self.group)(it.first), (self.group)(it.first).map_or(it.first, |_| 0))
            };
            self.deal(kept, &mut held, share, &totals, unit);
            near = lacking(&held);
        }
        if !lacking(&held).is_empty() {
            self.deal(kept, &mut held, share, &totals, |it| (None, it.first));
        }
        for class in lacking(&held).into_iter().filter(|_| !self.is_whole) {
            take_latest(kept, &mut held, class, (share * totals[class]).round() as usize);
            near.extend((!near.contains(&class)).then_some(class));
        }
        near.retain(|class| held.iter().any(|it| it.class == *class));
        held.sort_by_key(|it| it.rows.start);
        (held, near)
    }

    fn sizes(&self, stretches: &[Stretch]) -> Vec<f64> {
        let mut sizes = vec![0.0; self.classes];
        stretches.iter().for_each(|it| {
            sizes[it.class] += if self.is_whole { 1.0 } else { it.rows.len() as f64 }
        });
        sizes
    }

    /// Takes units in a random order, while they bring the shares closer or hold a class that has none yet.
    /// No more than about half of a class is taken, unless the share asks for that.
    fn deal(
        &self,
        kept: &mut Vec<Stretch>,
        held: &mut Vec<Stretch>,
        share: f64,
        totals: &[f64],
        unit: impl Fn(&Stretch) -> (Option<u64>, usize),
    ) {
        let mut units = BTreeMap::<_, Vec<Stretch>>::new();
        kept.drain(..).for_each(|it| units.entry(unit(&it)).or_default().push(it));
        let (mut units, mut taken) = (Vec::from_iter(units.into_values()), self.sizes(held));
        let (may_add, most) = (held.is_empty(), (share + 0.1).max(0.55));
        units.shuffle(&mut Pcg64::seed_from_u64(self.seed));
        for is_second in [false, true].into_iter().skip(usize::from(!may_add)) {
            units.retain_mut(|stretches| {
                let sizes = self.sizes(stretches);
                let own = || (0..self.classes).filter(|&it| sizes[it] > 0.0);
                let miss =
                    |class: usize, more: f64| ((taken[class] + more) / totals[class] - share).abs();
                let helps = match is_second {
                    false => own().map(|it| miss(it, sizes[it]) - miss(it, 0.0)).sum::<f64>() < 0.0,
                    true => share > 0.0 && own().any(|it| taken[it] == 0.0),
                };
                let leaves =
                    |it: usize| taken[it] + sizes[it] <= (most * totals[it]).min(totals[it] - 1.0);
                if helps && own().all(leaves) {
                    taken.iter_mut().zip(&sizes).for_each(|(taken, size)| *taken += size);
                    held.append(stretches);
                }
                !stretches.is_empty()
            });
        }
        *kept = units.concat();
        kept.sort_by_key(|it| it.rows.start);
    }
}

/// Takes about so many of a class's last rows. A stretch is cut only where it is far longer than what is wanted of it.
fn take_latest(kept: &mut Vec<Stretch>, held: &mut Vec<Stretch>, class: usize, count: usize) {
    let mut wanted = count;
    while let Some(at) =
        kept.iter().rposition(|it| it.class == class).filter(|_| 3 * wanted > count)
    {
        let (last, is_only) =
            (kept[at].clone(), kept.iter().position(|it| it.class == class) == Some(at));
        if last.rows.len() <= wanted + count / 3 && !is_only {
            wanted = wanted.saturating_sub(last.rows.len());
            held.push(kept.remove(at));
        } else {
            kept[at].rows.end -= wanted.min(last.rows.len() - 1);
            let rows = kept[at].rows.end..last.rows.end;
            return held.extend((!rows.is_empty()).then_some(Stretch { rows, ..last }));
        }
    }
}
