"""What "auto" means, and how it gives way to the user."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidtfidf import BM25Vectorizer, Index, TextVectorizer, TfidfVectorizer

from support.spelling import nfd

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("kind", [TextVectorizer, BM25Vectorizer])


def terms(vectorizer, document):
    """In order of first appearance. The engine and `build_analyzer` must agree."""
    found = list(vectorizer.set_params(order="first_seen").fit([document]).vocabulary_)
    assert list(dict.fromkeys(vectorizer.build_analyzer()(document))) == found
    return found


@pytest.mark.parametrize(
    ("documents", "query"),
    [
        (["我喜欢吃苹果", "今天北京的天气很好"], "天气"),
        (["犬が好きです", "猫が好きです"], "猫"),
        (["ฉันชอบกินข้าว", "วันนี้อากาศดีมาก"], "อากาศ"),
        (["यह काल है", "यह कुल है"], "कुल"),
        (["vitamin C", "vitamin D"], "vitamin D"),
        (["chapter 1", "chapter 2"], "chapter 2"),
        (["Custard", "Crème brûlée"], "creme brulee"),
        (["Custard", "creme brulee"], nfd("Crème brûlée")),
        (["バス", "パス"], "ﾊﾟｽ"),
        (["ไม้", "ไม่"], "ไม่"),
        (["Warsaw", "Łódź"], "Lodz"),
        (["Oslo", "Tromsø"], "TROMSO"),
        (["Huế", "Đà Nẵng"], "da nang"),
        (["Ankara", "Diyarbakır"], "DIYARBAKIR"),
        (["Ankara", "İstanbul"], "istanbul"),
        (["poule", "œuf"], "oeuf"),
        (["Vík", "Þórshöfn"], "thorshofn"),
        (["Zenith", "Acme™"], "acme"),
        (["Zenith", "Acme℠ care"], "acme"),
        (["11 cups", "1½ cups"], "1 cups"),
        (["Symphony №6", "Symphony №5"], "symphony 5"),
        (["①apples", "②pears"], "pears"),
    ],
)
def test_a_default_index_puts_the_right_document_first(documents, query):
    hits = Index(documents).search(query)
    assert hits["document"][0] == 1
    assert all(hits["score"][0] > hits["score"][1:])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("हिन्दी भाषा है", "हिन्दी भाषा है"),
        ("สวัสดี", "สวั วัส สดี"),
        (nfd("tiếng Việt"), "tiếng việt"),
        ("a é я 말 猫 天气好 x线 é线é", "猫 天气 气好 线"),
        ("Straße バス パス", "straße バス パス"),
    ],
)
def test_text_vectorizer_keeps_words_whole_and_drops_single_letters(text, expected):
    assert terms(TextVectorizer(), text) == expected.split()


@given(st.lists(st.text("aZ9_ -'.\néßЖωש한٣😀™", max_size=80), max_size=4))
def test_in_spaced_scripts_text_vectorizer_has_scikit_learns_terms(documents):
    ours, theirs = (kind().fit([*documents, "fox"]) for kind in (TextVectorizer, TfidfVectorizer))
    assert ours.vocabulary_ == theirs.vocabulary_
    assert ours.idf_.tolist() == theirs.idf_.tolist()


@given(st.text("aIİ łØǿæßé\u0301\u0323\u0345™½パ猫\u200d", max_size=30), st.booleans())
def test_accents_go_alike_before_and_after_the_words_are_found(text, lowercase):
    text = f"fox {text} {'é' * 5000}"
    before, after = (BM25Vectorizer(lowercase=lowercase, stop_words=s) for s in (None, ["none"]))
    assert terms(before, text) == terms(after, text)


@both
@pytest.mark.parametrize(
    ("settings", "document", "expected"),
    [
        ({"token_pattern": r"\w+[+#]*"}, "C++ C# C", ["c++", "c#", "c"]),
        ({"tokenizer": str.split, "token_pattern": None}, "A-b 天气好", ["a-b", "天气好"]),
        ({"preprocessor": str.upper}, "crème", ["CRÈME"]),
        ({"analyzer": str.split}, "Crème A", ["Crème", "A"]),
        ({"analyzer": "char"}, "A b", ["a", " ", "b"]),
        ({"lowercase": False}, "Fox fox", ["Fox", "fox"]),
        ({"tokenizer": list, "token_pattern": None, "lowercase": False}, ["A", 1], ["A", 1]),
        ({"normalize": None}, "Crème パス", ["crème", "パス"]),
        ({"normalize": "nfc"}, "Crème パス", ["crème", "パス"]),
        ({"segmenter": "pattern"}, "a 天气好", ["天气好"]),
    ],
)
def test_a_step_that_the_user_chose_is_theirs(kind, settings, document, expected):
    if 1 in expected:
        assert kind(**settings).build_analyzer()(document) == expected
    else:
        assert terms(kind(**settings), document) == expected


@both
def test_a_pattern_beside_a_segmenter_is_said_to_lose(kind):
    with pytest.warns(UserWarning, match="token_pattern will not be used"):
        assert terms(kind(segmenter="script", token_pattern=r"\w+[+#]*"), "C++ C#") == ["c"]


@both
def test_auto_stays_the_parameter(kind):
    fitted = kind().fit(["red fox"])
    assert (fitted.normalize, fitted.segmenter) == ("auto", "auto")
    assert repr(fitted) == f"{kind.__name__}()"
    assert fitted.python_stages() == {}


def test_folding_keeps_letters_with_strokes_unless_accents_are_stripped():
    assert terms(BM25Vectorizer(strip_accents=None), "Łódź") == ["łódź"]
    assert terms(BM25Vectorizer(lowercase=False), "Łódź Ærø") == ["Lodz", "AEro"]


@both
@pytest.mark.parametrize("method", ["fit", "fit_transform", "partial_fit", "transform", "keywords"])
def test_a_mapping_is_not_read_as_its_keys(kind, method):
    vectorizer = kind().partial_fit(["red kettle"])
    with pytest.raises(TypeError, match=r"not a dict.*values\(\)"):
        getattr(vectorizer, method)({"doc1": "red kettle"})


def test_a_drop_in_reads_a_mapping_as_scikit_learn_does():
    assert list(TfidfVectorizer().fit({"doc1": "red kettle"}).vocabulary_) == ["doc1"]
