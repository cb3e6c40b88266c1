"""Subclasses that the pickles in stored/ name, so neither they nor this module may be renamed."""

from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    TextVectorizer,
    TfidfVectorizer,
)


class DumpsDict:
    def __getstate__(self):
        return vars(self).copy()


class LoadsDict:
    def __setstate__(self, state):
        self.__dict__.update(state)


class DumpingCount(DumpsDict, CountVectorizer):
    pass


class DumpingTfidf(DumpsDict, TfidfVectorizer):
    pass


class DumpingHashing(DumpsDict, HashingVectorizer):
    pass


class DumpingText(DumpsDict, TextVectorizer):
    pass


class DumpingBM25(DumpsDict, BM25Vectorizer):
    pass


class LoadingTfidf(LoadsDict, TfidfVectorizer):
    pass


class LoadingBM25(LoadsDict, BM25Vectorizer):
    pass


class DumpingAndLoadingTfidf(DumpsDict, LoadsDict, TfidfVectorizer):
    pass


class DumpingAndLoadingBM25(DumpsDict, LoadsDict, BM25Vectorizer):
    pass
