"""Large inputs that are quick to make."""

import numpy as np


def random_words(n_words, prefix="", per_document=100):
    """Documents of words that end in nine random letters, and so are almost all distinct."""
    rng = np.random.default_rng(0)
    letters = np.empty((n_words, len(prefix) + 10), np.uint8)
    letters[:] = list(f"{prefix}{' ' * 10}".encode())
    letters[:, -10:-1] = rng.integers(ord("a"), ord("z") + 1, (n_words, 9), np.uint8)
    return [row.tobytes().decode() for row in letters.reshape(n_words // per_document, -1)]


def numbered(n_documents, word="word"):
    """Documents of about 300 characters: 2,000 of them are worth several threads."""
    return [f"document {n} has {word}{n % 1000} " * 10 for n in range(n_documents)]
