//! Compares the search with a slow reading of the definition, on random patterns and texts.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;

use super::syntax::{Node, parse};
use super::{Haystack, Search, TooMuchWork, compile};

type Positions = BTreeSet<usize>;

/// Every place where the node can end if it starts at one of `starts`.
fn ends(node: &Node, text: &[u8], starts: Positions) -> Positions {
    let consume = |wanted: &dyn Fn(u8) -> bool| {
        starts.iter().filter(|&&at| text.get(at).is_some_and(|&byte| wanted(byte))).map(|at| at + 1).collect()
    };
    match node {
        Node::Byte(wanted) => consume(&|byte| byte == *wanted),
        Node::Set(set) => consume(&|byte| set.contains(byte)),
        Node::Assert(assertion) => starts.into_iter().filter(|&at| assertion.holds(text, at)).collect(),
        Node::Group(_, inner) => ends(inner, text, starts),
        Node::Sequence(parts) => parts.iter().fold(starts, |starts, part| ends(part, text, starts)),
        Node::Alternatives(all) => all.iter().flat_map(|branch| ends(branch, text, starts.clone())).collect(),
        Node::Repeat { inner, min, max } => {
            let mut all = (0..*min).fold(starts, |starts, _| ends(inner, text, starts));
            let mut fresh = all.clone();
            for _ in *min..max.unwrap_or(usize::MAX) {
                fresh = &ends(inner, text, fresh) - &all;
                if fresh.is_empty() {
                    break;
                }
                all.extend(&fresh);
            }
            all
        }
        Node::BackReference(_) => unreachable!("none is generated"),
    }
}

/// What each part takes: leftmost, then longest, then the longest parts from left to right.
fn by_definition(parts: &[Node], text: &[u8]) -> Option<Vec<Range<usize>>> {
    let reach =
        |parts: &[Node], from| parts.iter().fold([from].into(), |starts, part| ends(part, text, starts));
    let (mut at, end) = (0..=text.len()).find_map(|start| Some((start, reach(parts, start).pop_last()?)))?;
    let take = |index: usize| {
        let choices = reach(&parts[index..=index], at).into_iter();
        let longest = choices.rev().find(|&next| reach(&parts[index + 1..], next).contains(&end))?;
        Some(std::mem::replace(&mut at, longest)..longest)
    };
    (0..parts.len()).map(take).collect()
}

/// Captures each part, and then wants the text of the `repeated` one again.
fn by_search(
    parts: &[&str],
    repeated: Option<usize>,
    text: &[u8],
) -> Result<Option<Vec<Range<usize>>>, TooMuchWork> {
    let compiled: Vec<_> = parts.iter().map(|part| compile(part.as_bytes(), false).unwrap()).collect();
    let mut search = Search::new(false);
    for atoms in &compiled {
        search.push_mark();
        atoms.iter().for_each(|atom| search.push_atom(atom));
        search.push_mark();
    }
    repeated.inspect(|&capture| search.push_repeat(capture));
    let found = search.find(Haystack { searched: text, original: text })?;
    Ok(found.map(|_| (0..parts.len()).map(|capture| search.capture(capture)).collect()))
}

fn random_atom(random: &mut Rng, depth: usize) -> String {
    let operand = match random.u8(..10) {
        0 => return random.choice(["^", "$", "[[:<:]]", "[[:>:]]"]).unwrap().into(),
        1..4 if depth > 0 => {
            let mut branch =
                || String::from_iter((0..random.usize(1..3)).map(|_| random_atom(random, depth - 1)));
            format!("({}|{})", branch(), branch())
        }
        _ => random.choice(["a", "b", "c", ".", "[ab]", "[^a]", "[[:space:]]"]).unwrap().into(),
    };
    operand + random.choice(["", "", "*", "+", "?", "{2}", "{1,3}", "{2,}"]).unwrap()
}

#[test]
fn matches_and_captures_follow_the_definition() {
    let mut random = Rng::with_seed(1);
    let mut matches = 0;
    for _ in 0..1200 {
        let parts: Vec<_> = (0..random.usize(1..6)).map(|_| random_atom(&mut random, 2)).collect();
        let parts: Vec<_> = parts.iter().map(String::as_str).collect();
        // Long lines bring the memo into play.
        let alphabet = random.choice([&b"aabbc \n"[..], b"aaaaab"]).unwrap();
        let text: Vec<_> = (0..random.usize(..50)).map(|_| *random.choice(alphabet).unwrap()).collect();
        let nodes: Vec<_> = parts.iter().map(|part| parse(part.as_bytes(), false).unwrap().root).collect();
        let expected = by_definition(&nodes, &text);
        matches += usize::from(expected.is_some());
        assert_eq!(by_search(&parts, None, &text), Ok(expected), "{parts:?} in {}", text.escape_ascii());
    }
    assert!(matches > 300);
}

#[test]
fn any_text_compiles_or_is_refused() {
    let mut random = Rng::with_seed(2);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let regex: String = (0..random.usize(..9))
            .filter_map(|_| random.choice(*b"a1()[]{},|*+?^$\\.:-="))
            .map(char::from)
            .collect();
        if compile(regex.as_bytes(), false).is_ok() {
            accepted += 1;
            assert!(by_search(&[&regex], Some(0), b"a1a1 aa\n").is_ok(), "{regex}");
        }
    }
    assert!(accepted > 1000);
}

/// Quadratic time would take many minutes here.
#[test]
fn ambiguous_patterns_take_linear_time() {
    let text = [&[b'a'; 40_000][..], b" !"].concat();
    for part in ["(a|aa)+!", "a(a*)*!", "a+a*a*a*a*a*!", "((a+)+[[:space:]]?)+b"] {
        assert_eq!(by_search(&[part], None, &text), Ok(None), "{part}");
    }
}
