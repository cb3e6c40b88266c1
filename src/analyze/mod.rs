//! Turns documents into terms: normalise, split, drop stop words, stem, form n-grams.

pub mod aliases;
pub mod charset;
mod lengths;
mod ngrams;
pub mod normalize;
pub mod pattern;
pub mod places;
pub mod scan;
mod scripts;
pub mod stem;
pub mod stop_words;
#[cfg(test)]
mod tests;
mod whitespace;
mod words;

use std::sync::Arc;

use aliases::{AliasScratch, Aliases};
use charset::CharSet;
pub use lengths::{Lengths, count_ngrams};
use ngrams::Joiner;
pub use ngrams::Sizes;
use normalize::form::Form;
use normalize::{Accents, Normalizer};
use pattern::{Matcher, Pattern, Runs};
pub use scripts::Segmenter;
use stem::{Stemmer, Stems};
pub use words::WordScratch;

use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::terms::{Term, TermTable};
use crate::text::batch::{Batch, Sink, Span};
use crate::text::document::Document;
use crate::text::{unicode, utf8};

/// What n-grams are made of.
pub enum Unit {
    Word(Pattern),
    /// Words as `scripts` finds them.
    ScriptWord(Segmenter),
    Character,
    /// Characters within a word that has a space on either side.
    PaddedCharacter,
    /// The tokens of [`Document::Tokens`].
    Token,
}

pub struct AnalyzerOptions {
    pub lowercase: bool,
    pub accents: Accents,
    pub form: Form,
    pub unit: Unit,
    pub stop_words: Option<Arc<TermTable>>,
    pub stemmer: Option<Stemmer>,
    pub ngram_sizes: Sizes,
    pub aliases: Option<Aliases>,
}

impl Default for AnalyzerOptions {
    fn default() -> Self {
        Self {
            lowercase: true,
            accents: Accents::Keep,
            form: Form::AsItIs,
            unit: Unit::Word(Pattern::words()),
            stop_words: None,
            stemmer: None,
            ngram_sizes: 1..=1,
            aliases: None,
        }
    }
}

enum Splitter {
    Runs(Box<Runs>),
    Matcher(Matcher),
    /// Each document is one token, with its whitespace collapsed.
    Whole,
    Tokens,
}

/// What becomes of the splitter's tokens.
enum Expansion {
    None,
    WordNgrams,
    CharNgrams,
    PaddedCharNgrams,
}

pub struct Analyzer {
    normalizer: Arc<Normalizer>,
    splitter: Splitter,
    by_script: Option<Segmenter>,
    /// Whether no token can have a space in it.
    is_spaceless: bool,
    stop_words: Option<Arc<TermTable>>,
    stemmer: Option<Stemmer>,
    expansion: Expansion,
    sizes: Sizes,
    aliases: Option<Aliases>,
}

/// One thread's buffers, which it keeps from call to call. After a failure they must be dropped.
#[derive(Default)]
pub struct Scratch {
    words: WordScratch,
    stems: Stems<Span>,
    joiner: Joiner,
    aliases: AliasScratch,
}

impl Scratch {
    /// For each document of the last call, how many of its n-grams were too long to be formed. It
    /// is empty if no size was.
    pub fn skipped(&self) -> &[u32] {
        &self.joiner.skipped
    }
}

impl Analyzer {
    pub fn new(options: AnalyzerOptions) -> Result<Self> {
        let AnalyzerOptions {
            lowercase,
            accents,
            form,
            unit,
            stop_words,
            stemmer,
            ngram_sizes: sizes,
            aliases,
        } = options;
        if *sizes.start() == 0 || sizes.is_empty() {
            return Err(Error::Invalid("n-gram sizes must be a rising range from 1 or more"));
        }
        let is_words = matches!(unit, Unit::Word(_) | Unit::ScriptWord(_) | Unit::Token);
        let expansion = match unit {
            Unit::Character => Expansion::CharNgrams,
            Unit::PaddedCharacter => Expansion::PaddedCharNgrams,
            _ if is_words && *sizes.end() > 1 => Expansion::WordNgrams,
            _ => Expansion::None,
        };
        let by_pattern = |pattern: &Pattern| match Runs::recognize(pattern) {
            Some((runs, blanking)) => Ok((Splitter::Runs(Box::new(runs)), Some(blanking))),
            None => Matcher::new(pattern).map(|matcher| (Splitter::Matcher(matcher), None)),
        };
        let by_script = if let Unit::ScriptWord(segmenter) = unit { Some(segmenter) } else { None };
        let is_spaceless =
            by_script.is_some() || matches!(&unit, Unit::Word(words) if !words.may_take(' '));
        let (splitter, blanking) = match &unit {
            Unit::ScriptWord(segmenter) => {
                let (runs, blanking) = scripts::runs(*segmenter);
                (Splitter::Runs(Box::new(runs)), Some(blanking))
            }
            Unit::Word(pattern) => by_pattern(pattern)?,
            Unit::PaddedCharacter => {
                let body = Box::new(Pattern::Set(CharSet::new(unicode::SPACE).complement()));
                by_pattern(&Pattern::Repeat { body, min: 1, max: None, greedy: true })?
            }
            Unit::Character => (Splitter::Whole, None),
            Unit::Token => (Splitter::Tokens, None),
        };
        let (stop_words, stemmer) = if is_words { (stop_words, stemmer) } else { (None, None) };
        let normalizer = Normalizer::shared(lowercase, accents, form, blanking)?;
        Ok(Self {
            normalizer,
            splitter,
            by_script,
            is_spaceless,
            stop_words,
            stemmer,
            expansion,
            sizes,
            aliases,
        })
    }

    /// One that only joins ready tokens into n-grams.
    pub fn of_tokens(sizes: Sizes) -> Self {
        Self {
            normalizer: Normalizer::forgetful(false, Accents::Keep).into(),
            splitter: Splitter::Tokens,
            by_script: None,
            is_spaceless: false,
            stop_words: None,
            stemmer: None,
            expansion: Expansion::WordNgrams,
            sizes,
            aliases: None,
        }
    }

    /// The sizes, if terms are n-grams of words that have no spaces of their own.
    pub fn spaceless_word_ngrams(&self) -> Option<Sizes> {
        (self.joins_tokens() && self.is_spaceless).then(|| self.sizes.clone())
    }

    /// The size of the longest document whose words are those of its parts, if it is cut at spaces.
    /// A longer one might pass the limit on its size, which only the whole would show.
    pub fn longest_to_cut_at_spaces(&self) -> usize {
        let is_cuttable = self.is_spaceless && matches!(self.splitter, Splitter::Runs(_));
        if is_cuttable { self.normalizer.longest_sure_to_fit() } else { 0 }
    }

    pub fn stemmer(&self) -> Option<Stemmer> {
        self.stemmer
    }

    pub fn takes_tokens(&self) -> bool {
        matches!(self.splitter, Splitter::Tokens)
    }

    pub fn joins_tokens(&self) -> bool {
        matches!(self.expansion, Expansion::WordNgrams)
    }

    /// Whether a document's n-grams may come to hundreds of times its text.
    pub fn has_long_ngrams(&self) -> bool {
        *self.sizes.end() > lengths::MAX_SHORT_NGRAM
    }

    /// The greatest n at which an n-gram of this analyzer can be one of the terms.
    pub fn longest_ngram<'a>(&self, terms: impl Iterator<Item = Term<'a>>) -> usize {
        let n_of = |term: &[u8]| match self.expansion {
            Expansion::None => 1,
            Expansion::WordNgrams => term.split(|&byte| byte == b' ').count(),
            _ => term.iter().filter(|&&byte| utf8::is_lead(byte)).count(),
        };
        let aliases = self.aliases.iter().flat_map(Aliases::terms).map(|it| it.with_bytes(n_of));
        let mut longest = 1;
        for n in terms.map(|term| term.with_bytes(n_of)).chain(aliases) {
            longest = longest.max(n);
            if longest >= *self.sizes.end() {
                return *self.sizes.end();
            }
        }
        longest
    }

    /// Divides the sizes of n-grams into those up to `longest` and the rest.
    pub fn lengths(&self, longest: usize) -> Lengths {
        let (least, most) = (*self.sizes.start(), *self.sizes.end());
        // A padded word that is shorter than the least size is always formed.
        let longest = longest.clamp(least - 1, most);
        Lengths { formed: least..=longest, skipped: longest + 1..=most }
    }

    /// Roughly the work of analysing and counting one character, for sharing it among threads.
    pub fn work_per_character(&self) -> usize {
        let per_size = match (&self.splitter, &self.expansion) {
            (_, Expansion::CharNgrams | Expansion::PaddedCharNgrams) => 10,
            (Splitter::Matcher(_), _) => 6,
            _ => 2,
        };
        per_size * (self.sizes.end() - self.sizes.start() + 1).min(8)
    }

    /// Gives `sink` the terms of the documents, in order.
    pub fn analyze(
        &self,
        documents: &[Document<'_>],
        scratch: &mut Scratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        self.analyze_leaving(None, usize::MAX, documents, scratch, job, sink)
    }

    /// Gives `sink` the words or characters that the document's n-grams are made of.
    pub fn unigrams(
        &self,
        document: Document<'_>,
        scratch: &mut Scratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        let lengths = Lengths { formed: 1..=1, ..self.lengths(usize::MAX) };
        self.run(None, &lengths, &[document], scratch, job, sink)
    }

    /// The stemmer, if no stage follows it. Whoever looks terms up may then stem them too, and so
    /// look each token up only once.
    pub fn last_stemmer(&self) -> Option<Stemmer> {
        self.stemmer.filter(|_| matches!(self.expansion, Expansion::None) && self.aliases.is_none())
    }

    /// As [`Self::analyze`], but without stemming if the caller has taken [`Self::last_stemmer`],
    /// and without the n-grams above `longest`, which [`Scratch::skipped`] counts.
    pub fn analyze_leaving(
        &self,
        taken: Option<Stemmer>,
        longest: usize,
        documents: &[Document<'_>],
        scratch: &mut Scratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        self.run(taken, &self.lengths(longest), documents, scratch, job, sink)
    }

    fn run(
        &self,
        taken: Option<Stemmer>,
        lengths: &Lengths,
        documents: &[Document<'_>],
        scratch: &mut Scratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        let Scratch { words, stems, joiner, aliases: alias_scratch } = scratch;
        joiner.skipped.clear();
        let mut replace;
        let sink: Sink<'_> = match &self.aliases {
            None => sink,
            Some(aliases) => {
                replace = |terms: Batch<'_>| aliases.replace(terms, alias_scratch, sink);
                &mut replace
            }
        };
        let mut expand = |tokens: Batch<'_>| match self.expansion {
            Expansion::None => sink(tokens),
            Expansion::WordNgrams => joiner.word_ngrams(lengths, tokens, sink, job),
            Expansion::CharNgrams => joiner.char_ngrams(lengths, tokens, sink, job),
            Expansion::PaddedCharNgrams => joiner.padded_char_ngrams(lengths, tokens, sink, job),
        };
        let mut stem = |tokens: Batch<'_>| match self.stemmer.filter(|_| taken.is_none()) {
            None => expand(tokens),
            Some(stemmer) => stems.replace(stemmer, tokens, &mut expand),
        };
        self.split_words(documents, words, job, &mut stem)
    }
}
