//! What an index keeps of its documents: their counts and keys, and which of them are live.

use crate::count::Columns;
use crate::count::corpus::Corpus;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::terms::{ABSENT, TermTable, Terms, gather, sort};

/// The distinct keys, and the id of each row's key.
#[derive(Default)]
pub struct Keys {
    pub labels: TermTable,
    pub row_keys: Vec<u32>,
}

/// An index's documents. Each change is atomic, but one that fails may leave unused terms.
#[derive(Default)]
pub struct Collection {
    pub corpus: Corpus,
    /// The term of each id, unless the ids are the columns of a vocabulary that cannot grow.
    pub terms: Option<TermTable>,
    pub keys: Option<Keys>,
    pub is_live: Vec<bool>,
    pub live: usize,
    /// How many entries belong to removed rows.
    pub removed_entries: usize,
}

impl Collection {
    pub fn new(corpus: Corpus, terms: Option<TermTable>, keys: Option<Keys>) -> Result<Self> {
        let live = corpus.rows();
        super::check_keys(keys.as_ref().map(|keys| &keys.row_keys[..]), live)?;
        let is_live = memory::collect((0..live).map(|_| true))?;
        Ok(Self { corpus, terms, keys, is_live, live, removed_entries: 0 })
    }

    pub fn add(&mut self, mut new: Self, job: &Job<'_>) -> Result<()> {
        if self.keys.is_some() != new.keys.is_some() {
            return Err(Error::Invalid(
                "keys must be given for all of an index's documents, or for none",
            ));
        }
        if self.is_live.is_empty() {
            *self = new;
            return Ok(());
        }
        if let (Some(ours), Some(theirs)) = (&mut self.terms, &new.terms) {
            renumber(&mut new.corpus.ids, theirs.terms(), ours, job)?;
        }
        if let (Some(ours), Some(theirs)) = (&mut self.keys, &mut new.keys) {
            renumber(&mut theirs.row_keys, theirs.labels.terms(), &mut ours.labels, job)?;
            ours.row_keys.try_reserve(new.live)?;
        }
        self.is_live.try_reserve(new.live)?;
        self.corpus.append(new.corpus)?;
        self.is_live.extend(new.is_live);
        if let (Some(ours), Some(theirs)) = (&mut self.keys, new.keys) {
            ours.row_keys.extend(theirs.row_keys);
        }
        self.live += new.live;
        Ok(())
    }

    pub fn has(&self, row: i64) -> bool {
        self.is_live.get(row as usize) == Some(&true)
    }

    /// Each row must be one that it [has](Self::has).
    pub fn remove(&mut self, rows: &[i64]) {
        for row in rows.iter().map(|&row| row as usize) {
            if std::mem::take(&mut self.is_live[row]) {
                self.live -= 1;
                self.removed_entries += self.corpus.row(row).len();
            }
        }
    }

    /// Whether removed rows take up enough memory to purge them.
    pub fn is_mostly_removed(&self) -> bool {
        2 * self.removed_entries > self.corpus.ids.len() + self.corpus.rows()
    }

    /// A copy that has nothing of the removed documents but their row numbers.
    pub fn purged(&self, job: &Job<'_>) -> Result<Self> {
        let mut corpus = self.corpus.without_removed(&self.is_live, job)?;
        let terms = self.terms.as_ref().map(|terms| keep_used(terms.terms(), &mut corpus.ids, job));
        let keys = self.keys.as_ref().map(|keys| {
            let row_keys = keys.row_keys.iter().zip(&self.is_live);
            let mut row_keys =
                memory::collect(row_keys.map(|(&key, &is)| if is { key } else { ABSENT }))?;
            let labels = keep_used(keys.labels.terms(), &mut row_keys, job)?;
            Ok::<_, Error>(Keys { labels, row_keys })
        });
        let (terms, keys, is_live) =
            (terms.transpose()?, keys.transpose()?, memory::copy(&self.is_live)?);
        Ok(Self { corpus, terms, keys, is_live, live: self.live, removed_entries: 0 })
    }

    /// Validates a new collection read from a file. `live` has a byte for each row: zero if it is
    /// removed.
    pub fn checked(mut self, live: &[u8], fixed: Option<&Columns>, job: &Job<'_>) -> Result<Self> {
        let len = |table: &TermTable| table.terms().len();
        let id_limit = self.terms.as_ref().map_or_else(|| fixed.map_or(0, Columns::count), len);
        self.corpus.check(id_limit, matches!(fixed, Some(Columns::Hashed(_))), job)?;
        if live.len() != self.live {
            return Err(Error::Invalid("the stored rows differ in number"));
        }
        for (row, &is_live) in live.iter().enumerate() {
            // A removed row has the first key, even if there is none.
            let labels = |keys: &Keys| if is_live == 0 { 1 } else { len(&keys.labels) };
            if self.keys.as_ref().is_some_and(|keys| keys.row_keys[row] as usize >= labels(keys)) {
                return Err(Error::Invalid("a stored key has no label"));
            }
            self.remove((is_live == 0).then_some(row as i64).as_slice());
        }
        Ok(self)
    }
}

impl Keys {
    pub fn try_clone(&self, job: &Job<'_>) -> Result<Self> {
        let labels = TermTable::of_distinct(self.labels.terms().try_clone()?, job)?;
        Ok(Self { labels, row_keys: memory::copy(&self.row_keys)? })
    }
}

/// Replaces the ids of some terms by those that a table has, or gives them.
fn renumber(ids: &mut [u32], terms: &Terms, table: &mut TermTable, job: &Job<'_>) -> Result<()> {
    let mut new_ids = memory::with_capacity(terms.len())?;
    table.reserve_within(terms.len(), job)?;
    for (nth, term) in terms.iter().enumerate() {
        job.check_at(nth)?;
        new_ids.push(table.intern(term)?);
    }
    for id in ids {
        *id = new_ids[*id as usize];
    }
    Ok(())
}

/// The terms that the ids name, sorted: their order of arrival would show what removed rows held.
/// The ids follow them, and `ABSENT` becomes zero.
fn keep_used(terms: &Terms, ids: &mut [u32], job: &Job<'_>) -> Result<TermTable> {
    let mut new_ids = memory::zeroed::<u32>(terms.len())?;
    ids.iter().filter(|&&id| id != ABSENT).for_each(|&id| new_ids[id as usize] = 1);
    let used = sort::sorted_ids(&[terms], |_, id| new_ids[id] == 1, job)?;
    for (new, &old) in (0..).zip(&used) {
        new_ids[old as usize] = new;
    }
    job.check()?;
    for id in ids {
        *id = new_ids.get(*id as usize).copied().unwrap_or(0);
    }
    TermTable::of_distinct(gather(&used, |id| (terms, id as usize), job)?, job)
}
