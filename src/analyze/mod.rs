//! Turns documents into terms: clean, normalise, split, drop stop words, stem, form n-grams.

pub mod aliases;
pub mod charset;
pub mod clean;
mod lengths;
mod ngrams;
pub mod normalize;
pub mod pattern;
pub mod scan;
pub mod scripts;
pub mod stem;
pub mod stop_words;
pub mod surface_forms;
#[cfg(test)]
mod tests;
mod whitespace;
mod words;

use std::sync::Arc;

use aliases::{AliasScratch, Aliases};
use charset::CharSet;
use clean::Cleaner;
pub use lengths::{NgramLengths, count_ngrams};
use ngrams::NgramGenerator;
pub use ngrams::NgramRange;
use normalize::form::Form;
use normalize::{Accents, Normalizer};
use pattern::{Matcher, Pattern, Runs};
pub use scripts::Segmenter;
use stem::{StemCache, Stemmer};
pub use words::WordScratch;

use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::terms::{Term, TermTable};
use crate::text::batch::{Batch, Sink, Span};
use crate::text::document::Document;
use crate::text::{unicode, utf8};

/// What n-grams are made of.
pub enum Unit {
    /// Matches of a token pattern: scikit-learn's `word`.
    Word(Pattern),
    /// Words found by the script-aware segmenter.
    ScriptWord(Segmenter),
    /// scikit-learn's `char`.
    Character,
    /// scikit-learn's `char_wb`: characters within a word padded with spaces.
    PaddedCharacter,
    /// Tokens from the user's own tokenizer, as [`Document::Tokens`].
    Token,
}

/// The settings of an [`Analyzer`]. The defaults are scikit-learn's.
pub struct AnalyzerOptions {
    pub cleaner: Option<Arc<Cleaner>>,
    pub lowercase: bool,
    pub accents: Accents,
    pub form: Form,
    pub unit: Unit,
    pub stop_words: Option<Arc<TermTable>>,
    pub stemmer: Option<Stemmer>,
    pub ngram_sizes: NgramRange,
    pub aliases: Option<Aliases>,
}

impl Default for AnalyzerOptions {
    fn default() -> Self {
        Self {
            cleaner: None,
            lowercase: true,
            accents: Accents::Keep,
            form: Form::Unchanged,
            unit: Unit::Word(Pattern::words()),
            stop_words: None,
            stemmer: None,
            ngram_sizes: 1..=1,
            aliases: None,
        }
    }
}

/// How normalised text is split into tokens.
enum Tokenizer {
    Runs(Box<Runs>),
    Matcher(Matcher),
    /// Each document is one token, with its whitespace collapsed.
    Whole,
    Tokens,
}

/// Which n-grams are made of the tokens.
enum Expansion {
    None,
    WordNgrams,
    CharNgrams,
    PaddedCharNgrams,
}

/// The analysis chain, from a document to its terms. It is immutable, and shared by threads.
pub struct Analyzer {
    cleaner: Option<Arc<Cleaner>>,
    normalizer: Arc<Normalizer>,
    tokenizer: Tokenizer,
    by_script: Option<Segmenter>,
    /// Whether no token can have a space in it.
    is_spaceless: bool,
    stop_words: Option<Arc<TermTable>>,
    stemmer: Option<Stemmer>,
    expansion: Expansion,
    sizes: NgramRange,
    aliases: Option<Aliases>,
}

/// One thread's buffers, which it keeps from call to call. After a failure they must be dropped.
#[derive(Default)]
pub struct Scratch {
    words: WordScratch,
    stems: StemCache<Span>,
    ngrams: NgramGenerator,
    aliases: AliasScratch,
}

impl Scratch {
    /// For each document of the last call, how many of its n-grams were too long to be formed. It
    /// is empty if no size was.
    pub fn skipped(&self) -> &[u32] {
        &self.ngrams.skipped
    }
}

impl Analyzer {
    pub fn new(options: AnalyzerOptions) -> Result<Self> {
        let AnalyzerOptions {
            cleaner,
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
            Some((runs, blanking)) => Ok((Tokenizer::Runs(Box::new(runs)), Some(blanking))),
            None => Matcher::new(pattern).map(|matcher| (Tokenizer::Matcher(matcher), None)),
        };
        let by_script = if let Unit::ScriptWord(segmenter) = unit { Some(segmenter) } else { None };
        let is_spaceless =
            by_script.is_some() || matches!(&unit, Unit::Word(words) if !words.may_take(' '));
        let (tokenizer, blanking) = match &unit {
            Unit::ScriptWord(segmenter) => {
                let (runs, blanking) = scripts::runs(*segmenter);
                (Tokenizer::Runs(Box::new(runs)), Some(blanking))
            }
            Unit::Word(pattern) => by_pattern(pattern)?,
            Unit::PaddedCharacter => {
                let body = Box::new(Pattern::Set(CharSet::new(unicode::SPACE).complement()));
                by_pattern(&Pattern::Repeat { body, min: 1, max: None, greedy: true })?
            }
            Unit::Character => (Tokenizer::Whole, None),
            Unit::Token => (Tokenizer::Tokens, None),
        };
        let (stop_words, stemmer) = if is_words { (stop_words, stemmer) } else { (None, None) };
        let normalizer = Normalizer::shared(lowercase, accents, form, blanking)?;
        Ok(Self {
            cleaner,
            normalizer,
            tokenizer,
            by_script,
            is_spaceless,
            stop_words,
            stemmer,
            expansion,
            sizes,
            aliases,
        })
    }

    /// An analyzer that only joins ready-made tokens into n-grams.
    pub fn of_tokens(sizes: NgramRange) -> Self {
        Self {
            cleaner: None,
            normalizer: Normalizer::uncached(false, Accents::Keep).into(),
            tokenizer: Tokenizer::Tokens,
            by_script: None,
            is_spaceless: false,
            stop_words: None,
            stemmer: None,
            expansion: Expansion::WordNgrams,
            sizes,
            aliases: None,
        }
    }

    /// The n-gram range, if the terms are n-grams of words that cannot contain a space.
    pub fn spaceless_word_ngrams(&self) -> Option<NgramRange> {
        (self.joins_tokens() && self.is_spaceless).then(|| self.sizes.clone())
    }

    /// The size of the longest document that may be cut at spaces and analysed in parts, or zero.
    pub fn longest_to_cut_at_spaces(&self) -> usize {
        if self.cleaner.is_some() { 0 } else { self.longest_to_cut_once_clean() }
    }

    /// A longer one might exceed the size limit once normalised, which its parts would not show.
    fn longest_to_cut_once_clean(&self) -> usize {
        let is_cuttable = self.is_spaceless && matches!(self.tokenizer, Tokenizer::Runs(_));
        if is_cuttable { self.normalizer.longest_sure_to_fit() } else { 0 }
    }

    pub fn stemmer(&self) -> Option<&Stemmer> {
        self.stemmer.as_ref()
    }

    /// Whether a [`Scratch`] that it has used may hold stems, and so suits no other analyzer.
    pub fn caches_stems(&self) -> bool {
        self.stemmer.is_some() || self.cleaner.is_some()
    }

    /// Whether documents arrive already tokenized.
    pub fn takes_tokens(&self) -> bool {
        matches!(self.tokenizer, Tokenizer::Tokens)
    }

    /// Whether terms are word n-grams.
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
    pub fn lengths(&self, longest: usize) -> NgramLengths {
        let (least, most) = (*self.sizes.start(), *self.sizes.end());
        // A padded word that is shorter than the least size is always formed.
        let longest = longest.clamp(least - 1, most);
        NgramLengths { formed: least..=longest, skipped: longest + 1..=most }
    }

    /// Roughly the work of analysing and counting one character, for dividing it among threads.
    pub fn work_per_character(&self) -> usize {
        let per_size = match (&self.tokenizer, &self.expansion) {
            (_, Expansion::CharNgrams | Expansion::PaddedCharNgrams) => 10,
            (Tokenizer::Matcher(_), _) => 6,
            _ => 2,
        };
        let cleaning = self.cleaner.as_ref().map_or(0, |cleaner| cleaner.work_per_character());
        cleaning + per_size * (self.sizes.end() - self.sizes.start() + 1).min(8)
    }

    /// Gives `sink` the terms of the documents, in order.
    pub fn analyze(
        &self,
        documents: &[Document<'_>],
        scratch: &mut Scratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        self.analyze_partly(None, usize::MAX, documents, scratch, job, sink)
    }

    /// Gives `sink` the words or characters that the document's n-grams are made of.
    pub fn unigrams(
        &self,
        document: Document<'_>,
        scratch: &mut Scratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        let lengths = NgramLengths { formed: 1..=1, ..self.lengths(usize::MAX) };
        self.run(None, &lengths, &[document], scratch, job, sink)
    }

    /// The stemmer, if it is the last stage. The caller may then stem while it looks terms up, and
    /// so look each token up only once.
    pub fn last_stemmer(&self) -> Option<&Stemmer> {
        self.stemmer()
            .filter(|_| matches!(self.expansion, Expansion::None) && self.aliases.is_none())
    }

    /// Like [`Self::analyze`], but leaves out work that the caller does or does not need.
    ///
    /// `deferred` is [`Self::last_stemmer`], if the caller will apply it. N-grams above `longest`
    /// are not generated, and [`Scratch::skipped`] counts them.
    pub fn analyze_partly(
        &self,
        deferred: Option<&Stemmer>,
        longest: usize,
        documents: &[Document<'_>],
        scratch: &mut Scratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        self.run(deferred, &self.lengths(longest), documents, scratch, job, sink)
    }

    fn run(
        &self,
        deferred: Option<&Stemmer>,
        lengths: &NgramLengths,
        documents: &[Document<'_>],
        scratch: &mut Scratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        let Scratch { words, stems, ngrams, aliases: alias_scratch } = scratch;
        ngrams.skipped.clear();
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
            Expansion::WordNgrams => ngrams.word_ngrams(lengths, tokens, sink, job),
            Expansion::CharNgrams => ngrams.char_ngrams(lengths, tokens, sink, job),
            Expansion::PaddedCharNgrams => ngrams.padded_char_ngrams(lengths, tokens, sink, job),
        };
        let mut stem = |tokens: Batch<'_>| match self.stemmer().filter(|_| deferred.is_none()) {
            None => expand(tokens),
            Some(stemmer) => stems.replace(stemmer, tokens, &mut expand),
        };
        self.split_words(documents, words, job, &mut stem)
    }
}
