"""What the default comparison takes for the same, and what it keeps apart."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_names import numbers_of, terms_of
from rapidtfidf import dedupe, match
from rapidtfidf._matching import names

LONG = "Velorin extended release hard gelatine capsules for oral use, {}, in blister packs"
PIECES = [*"alivx0159٣ .,/-'+#&$%é東ि😀\ud800\n\0_½−", "ii", "000", ". "]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=20).map("".join)


def representatives(*rows, **options):
    return dedupe(list(rows), **options)["representative"].tolist()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("25 mg", "75 mg"),
        ("2.5 mg", "5.2 mg"),
        ("2.5 mg", "25 mg"),
        ("2,5 mg", "25 mg"),
        ("0,250 g", "250 g"),
        (".5 mg", "5 mg"),
        ("0.05 mg", "0.5 mg"),
        ("version 1.1", "version 1.10"),
        ("-5 C", "5 C"),
        ("(\N{MINUS SIGN}5)", "(5)"),
        ("1/2 inch", "1-2 inch"),
        ("1½", "11/2"),
        ("3 of 4", "4 of 3"),
        ("TRUST 496", "TRUST 1496"),
        ("Trust", "Trust 2"),
        ("٢٥", "٧٥"),
        ("Fund II", "Fund III"),
        ("Fund I L.P.", "Fund V L.P."),
        ("Fund I. L.P.", "Fund V. L.P."),
        ("2005-I", "2005-II"),
        ("Henry VII's", "Henry VIII's"),
        ("Ⅳ", "Ⅵ"),
        ("Bowl XLVII", "Bowl XLVIII"),
        ("5mg/.5ml", "5mg/5ml"),
        ("dose=.5", "dose=5"),
        ('"-2.5"', '"2.5"'),
        ("12.5;-3.2", "12.5;3.2"),
        ("10³", "103"),
        ("O+ve", "O-ve"),
        ("O +", "O -"),
        ("(+)-limonene", "(-)-limonene"),
        ("(-)-limonene", "limonene"),
        ("HER2- cancer", "HER2 cancer"),
        ("C#7", "C 7"),
        ("C++", "C#"),
        ("C++", "C"),
        ("C/C++", "C"),
        ("A+", "A-"),
        ("A+", "B+"),
        ("AB-", "AB"),
        ("BBB-", "BBB"),
        ("$5", "€5"),
        ("<5", ">5"),
        ("5%", "5"),
        ("👍", "👎"),
    ],
)
def test_dedupe_keeps_these_apart(one, other):
    rows = LONG.format(one), LONG.format(other)
    assert representatives(*rows) == [0, 1]
    assert representatives(*rows, numbers="ignore", threshold=0.5) == [0, 0]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("K.L.T. Company", "KLT Company"),
        ("K. L. T. Company", "klt company"),
        ("I.B.M.", "IBM"),
        ("Philips N.V.", "PHILIPS NV"),
        ("Maersk A/S", "Maersk AS"),
        ("AT&T", "ATT"),
        ("O´Brien", "O'Brien"),
        ("Lens +2.5", "Lens 2.5"),
        ("Lodz", "Łódź"),
        ("Macy’s, Inc.", "MACYS INC"),
        ("Acme® Glue™", "Acme glue"),
        ("KX-TG6700", "KXTG6700"),
        ("1,000 Islands", "1000 Islands"),
        ("2,5 mg", "2.5 mg"),
        ("Store #12", "Store 12"),
        ("No.5", "No 5"),
        ("Ｔｏｋｙｏ　１２", "Tokyo 12"),
        ("Trust 2005-1", "Trust 2005 1"),
        ("pre- and post-war", "pre and post war"),
        ("दिल्ली-5", "दिल्ली 5"),
        ("caf\udce9", "CAF\udce9"),
    ],
)
def test_these_are_one_name(one, other):
    assert match([one], ["Zenith", other], threshold=1)["right"].tolist() == [1]
    assert representatives(one, other, threshold=1) == [0, 0]


@pytest.mark.parametrize(
    ("one", "other"), [("Rocky II", "Rocky 2"), ("Store 007", "Store 7"), ("Gate ٢٥", "Gate 25")]
)
def test_numbers_agree_by_their_values(one, other):
    assert representatives(one, other, threshold=0.1) == [0, 0]


@pytest.mark.parametrize(
    ("one", "others"),
    [
        ("Senior C# Developer", ["Senior C++ Developer", "Senior C# Developers"]),
        ("Velorin 2.5 mg", ["Velorin 5.2 mg", "Velorin 2.5mg"]),
        ("Blood group A-", ["Blood group A+", "Blood-group: A-"]),
        ("दिल", ["दाल", "दिल।"]),
    ],
)
def test_match_ranks_by_what_tells_rows_apart(one, others):
    assert match([one], others)["right"].tolist() == [1]


def test_transliteration_joins_scripts():
    left, right = ["Москва", "Αθήνα", "北京", "서울"], ["Seoul", "Beijing", "Athina", "Moskva"]
    assert not len(match(left, right)["left"])
    assert match(left, right, transliterate=True)["right"].tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize("transliterate", [False, True])
def test_the_engine_runs_every_step(transliterate):
    for cleaner in names.cleaner(transliterate), names.numbers(transliterate):
        assert cleaner._compiled().reasons == {}
    assert names.vectorizer("ignore").python_stages() == {}


@given(texts)
def test_numbers_are_those_of_the_plain_twin(text):
    assert names.numbers(False)(text).split() == numbers_of(names._prepared(False)(text))


@pytest.mark.parametrize(("numbers", "per_number"), [("ignore", 4), ("must_match", 1)])
@given(texts)
def test_terms_are_those_of_the_plain_twin(numbers, per_number, text):
    clean = names.cleaner(False)(text)
    assert set(names.vectorizer(numbers).preprocessor(clean).split()) == terms_of(clean, per_number)
