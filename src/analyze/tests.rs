use proptest::prelude::*;

use super::pattern::Assertion;
use super::*;

fn terms_of(analyzer: &Analyzer, documents: &[String]) -> Vec<Vec<String>> {
    let units: Vec<Vec<u32>> =
        documents.iter().map(|d| d.chars().map(u32::from).collect()).collect();
    let documents: Vec<_> = units.iter().map(|units| Document::Ucs4(units)).collect();
    let mut terms = vec![Vec::new()];
    let mut sink = |batch: Batch<'_>| {
        for (spans, ended) in batch.documents() {
            let text = |span: &Span| String::from_utf8(batch.text[span.range()].to_vec()).unwrap();
            terms.last_mut().unwrap().extend(batch.spans[spans].iter().map(text));
            terms.extend(ended.then(Vec::new));
        }
        Ok(())
    };
    analyzer
        .analyze(&documents, &mut Scratch::default(), &Job::uninterrupted(1), &mut sink)
        .unwrap();
    assert_eq!(terms.pop(), Some(Vec::new()));
    terms
}

fn analyzer(unit: Unit, ngram_sizes: NgramRange) -> Analyzer {
    Analyzer::new(AnalyzerOptions { unit, ngram_sizes, ..AnalyzerOptions::default() }).unwrap()
}

fn sets() -> impl Strategy<Value = CharSet> {
    let (word, space) = (CharSet::new(unicode::WORD), CharSet::new(unicode::SPACE));
    prop::sample::select(vec![
        word,
        space.complement(),
        CharSet::new(&[(97, 122)]),
        CharSet::new(unicode::DIGIT),
    ])
}

#[test]
fn a_short_word_comes_once_among_padded_character_ngrams() {
    let terms = terms_of(
        &analyzer(Unit::PaddedCharacter, 3..=6),
        &["ab".into(), String::new(), "é".into()],
    );
    assert_eq!(terms, [vec![" ab", "ab ", " ab "], vec![], vec![" é "]]);
}

#[test]
fn only_runs_of_whitespace_collapse_among_character_ngrams() {
    let terms = terms_of(&analyzer(Unit::Character, 1..=1), &["a\tb\t\u{2003}\tc\n".into()]);
    assert_eq!(terms, [["a", "\t", "b", " ", "c", "\n"]]);
}

proptest! {
    #![proptest_config(crate::seeded::cases(200))]

    #[test]
    fn runs_agree_with_the_matcher(
        set in sets(),
        min in 1..4_u32,
        spare in prop::option::of(0..3_u32),
        bounded: bool,
        pieces in prop::collection::vec(("[abZ1_ .é٣’中\u{a0}😀]{0,30}", prop_oneof![Just(1), Just(300)]), 0..4),
    ) {
        let max = spare.filter(|_| bounded).map(|spare| min + spare);
        let mut pattern = Pattern::Repeat { body: Box::new(Pattern::Set(set)), min, max, greedy: true };
        if bounded {
            let boundary = Pattern::Assert(Assertion::Boundary(CharSet::new(unicode::WORD)));
            pattern = Pattern::Sequence(vec![boundary.clone(), pattern, boundary]);
        }
        let disguised = Pattern::Either(vec![pattern.clone()]);
        let (fast, plain) = (analyzer(Unit::Word(pattern), 1..=1), analyzer(Unit::Word(disguised), 1..=1));
        prop_assume!(matches!(fast.tokenizer, Tokenizer::Runs(_)));
        prop_assert!(matches!(plain.tokenizer, Tokenizer::Matcher(_)));
        let documents: Vec<_> = pieces.iter().map(|(piece, times)| piece.repeat(*times)).collect();
        prop_assert_eq!(terms_of(&fast, &documents), terms_of(&plain, &documents));
    }

    #[test]
    fn word_ngrams_are_joined_tokens_wherever_batches_end(
        lengths in prop::collection::vec(prop_oneof![0..4_usize, 0..1500_usize], 0..6),
        min in 1..4_usize,
        spare in 0..3_usize,
    ) {
        let word = |n: usize| format!("w{n}").repeat(1 + n % 12);
        let words: Vec<Vec<_>> = lengths.iter().map(|&len| (0..len).map(word).collect()).collect();
        let documents: Vec<_> = words.iter().map(|words| words.join(", ")).collect();
        let ngrams = |words: &Vec<String>| -> Vec<String> {
            (min..=min + spare).flat_map(|n| words.windows(n).map(|gram| gram.join(" "))).collect()
        };
        let terms = terms_of(&analyzer(Unit::Word(Pattern::words()), min..=min + spare), &documents);
        prop_assert_eq!(terms, words.iter().map(ngrams).collect::<Vec<_>>());
    }
}
