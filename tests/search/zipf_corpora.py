"""Seeded rows and texts in which a few terms are common and most are rare."""

import numpy as np
from scipy import sparse

SYLLABLES = ["ba", "de", "fi", "go", "ku", "la", "me", "ni", "po", "ru"]


def zipf_terms(rng, size, n_terms):
    odds = 1 / np.arange(1, n_terms + 1)
    return rng.choice(n_terms, size, p=odds / odds.sum())


def term_lists(rng, n_rows, length, n_terms):
    """Half of the rows are edits of an earlier one, so that scores cover the whole range."""
    lengths = rng.integers(length // 2, length * 3 // 2 + 1, n_rows)
    rows = np.split(zipf_terms(rng, lengths.sum(), n_terms), lengths.cumsum()[:-1])
    for row in range(1, n_rows, 2):
        source = rows[rng.integers(row)]
        kept = source[rng.random(len(source)) > rng.random() * 0.4]
        rows[row] = np.concatenate([kept, rows[row][: rng.integers(3)]])
    return rows


def counts_of(rows, n_terms):
    row = np.repeat(np.arange(len(rows)), [len(terms) for terms in rows])
    entries = np.ones(len(row)), (row, np.concatenate(rows).astype(int))
    return sparse.csr_array(entries, shape=(len(rows), n_terms))


def zipf_counts(rng, n_rows, length, n_terms=1500):
    return counts_of(term_lists(rng, n_rows, length, n_terms), n_terms)


def with_values(matrix, values):
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def scaled(matrix, factors):
    return with_values(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def unit(matrix):
    norms = np.sqrt((matrix * matrix).sum(axis=1))
    return scaled(matrix, 1 / np.where(norms, norms, 1))


def with_idf(counts):
    df = np.bincount(counts.indices, minlength=counts.shape[1])
    return with_values(counts, counts.data * (1 + np.log(counts.shape[0] / df[counts.indices])))


def zipf_texts(seed, n_documents, length=8, n_terms=400):
    rows = term_lists(np.random.default_rng(seed), n_documents, length, n_terms)
    return [" ".join(map(word, row)) for row in rows]


def word(term):
    """Every three words share a stem."""
    stem = "".join(SYLLABLES[int(digit)] for digit in str(term // 3))
    return f"{stem}rk{('', 's', 'ing')[term % 3]}"
