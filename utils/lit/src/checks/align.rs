//! Pairs patterns with the lines or words that they stand for.

/// What a pattern gains by lying directly after the one before it, where it is meant to.
const ADJACENCY: u32 = 1;

#[derive(Clone, Copy)]
enum Step {
    SkipItem,
    SkipPattern,
    Pair,
}

/// For each pattern its item, if any, such that order is kept and the scores sum highest. A score of 0
/// forbids a pair. `follows` says which patterns belong directly after the one before. Ties go to earlier items.
pub(super) fn align(
    follows: &[bool],
    items: usize,
    score: impl Fn(usize, usize) -> u32,
) -> Vec<Option<usize>> {
    // For each pattern and item: the best last step, and whether pairing them continues a run.
    let mut steps = Vec::with_capacity(follows.len() * items);
    // By the number of items used: the best sum, and the best that ends in a pair.
    let mut above = vec![(0, 0); items + 1];
    let mut row = above.clone();
    for (pattern, &follows) in follows.iter().enumerate() {
        for item in 0..items {
            let (best, paired) = above[item];
            let continues = follows && paired > 0 && paired + ADJACENCY > best;
            let gain = score(pattern, item);
            let pair = if gain == 0 { 0 } else { gain + if continues { paired + ADJACENCY } else { best } };
            let choices =
                [(pair, Step::Pair), (above[item + 1].0, Step::SkipPattern), (row[item].0, Step::SkipItem)];
            let (sum, step) = choices.into_iter().max_by_key(|choice| choice.0).unwrap_or(choices[2]);
            row[item + 1] = (sum, pair);
            steps.push((step, continues));
        }
        std::mem::swap(&mut above, &mut row);
    }
    let mut pairs = vec![None; follows.len()];
    let (mut pattern, mut item, mut in_run) = (follows.len(), items, false);
    while pattern > 0 && item > 0 {
        let (step, continues) = steps[(pattern - 1) * items + item - 1];
        match if in_run { Step::Pair } else { step } {
            Step::SkipItem => item -= 1,
            Step::SkipPattern => pattern -= 1,
            Step::Pair => {
                (pattern, item, in_run) = (pattern - 1, item - 1, continues);
                pairs[pattern] = Some(item);
            }
        }
    }
    pairs
}
