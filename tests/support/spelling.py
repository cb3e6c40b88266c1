"""Unicode's folding in plain Python, hard text, and settings that between them use every stage."""

import random
import re
import unicodedata
from functools import partial

nfc, nfd, nfkc = (partial(unicodedata.normalize, form) for form in ("NFC", "NFD", "NFKC"))

# Default_Ignorable_Code_Point, from Unicode's DerivedCoreProperties.txt.
IGNORABLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]"
)
TRADEMARKS = re.compile("[™℠🅪🅫🅬]")
SEPARATE_SIGNS = re.compile("[¼-¾₨℀℁℅℆№℡℻⅐-⅟↉①-⑳⒈-⒛⓪㉑-㉟㊱-㊿]")


def fold(text, lowercase=True):
    """Set signs apart, and then take the three steps of NFKC_Casefold until they change nothing."""
    text = SEPARATE_SIGNS.sub(r" \g<0> ", TRADEMARKS.sub(" ", text))
    before, text = None, nfd(text)
    while text != before:
        before = text
        text = IGNORABLE.sub("", nfkc(nfd(text).casefold() if lowercase else text))
    return text


TEXT = (
    "The the running Runs Universities university Straße STRASSE und Für ﬁle file ＡＢＣ abc "
    "Ver\xadtrag Vertrag İstanbul IŞIK ışık informações Informação tiếng Việt café CAFÉ Ёлка ёлки "
    "ΟΔΟΣ οδός バス パス ﾊﾟｽ 我喜欢猫和狗 猫 的 東京タワー USB线 नमस्ते दुनिया สวัสดี 한국어 "
    "الْعَرَبِيَّة می\u200cخواهم 𝐀𝐁𝐂 𠀀𠀁 q\u0301uiz"
)
WORDS = TEXT.split()


def mixed_documents(count, longest=30, gaps=(" ", " ", " ", ", ", "\n", "\xa0", " — ", " 😀 ")):
    """Seeded. Each draws on a first part of the words, so that strings have every width."""
    rng, documents = random.Random(0), []
    for _ in range(count):
        words = rng.choices(WORDS[: rng.choice([6, 10, 99, 99])], k=rng.randrange(longest))
        text = "".join(word + rng.choice(gaps[: rng.choice([4, 99])]) for word in words)
        documents.append(nfd(text) if rng.random() < 0.3 else text)
    return documents


SETTINGS = {
    "nfc": {"normalize": "nfc"},
    "nfc-stripped": {"normalize": "nfc", "strip_accents": "unicode", "ngram_range": (1, 2)},
    "nfc-characters": {"normalize": "nfc", "analyzer": "char", "ngram_range": (1, 3)},
    "fold": {"normalize": "fold"},
    "fold-cased": {"normalize": "fold", "lowercase": False, "strip_accents": "ascii"},
    "fold-stemmed": {
        "normalize": "fold",
        "stemmer": "portuguese",
        "strip_accents": "unicode",
        "stop_words": frozenset({"The", "Für"}),
        "ngram_range": (1, 3),
    },
    "fold-turkish": {"normalize": "fold", "stemmer": "turkish", "segmenter": "script"},
    "fold-pattern": {"normalize": "fold", "token_pattern": r"\S+"},
    "fold-characters": {
        "normalize": "fold",
        "strip_accents": "unicode",
        "analyzer": "char_wb",
        "ngram_range": (2, 3),
    },
    "unigrams": {
        "normalize": None,
        "segmenter": "script_unigrams",
        "stop_words": ("的",),
        "ngram_range": (1, 2),
    },
    "stop-list": {"stop_words": "german", "stemmer": "german"},
    "all": {
        "normalize": "fold",
        "segmenter": "script_unigrams",
        "stop_words": "german",
        "stemmer": "german",
        "strip_accents": "unicode",
    },
}
