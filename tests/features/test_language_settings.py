"""The settings that the manual gives for each language retrieve as well as it says."""

import re
from pathlib import Path

import numpy as np
import pytest
from rapidtfidf import BM25Vectorizer, Index
from rapidtfidf._core import STOP_LISTS

from support.real_text import records

PAGE = (Path(__file__).parents[2] / "docs/words.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| \w+ \| (\S+) \| `(.*)` \| (\S+) \|$", PAGE, re.MULTILINE)
CODES = ["arb", "zho-CN", "eng", "deu", "ell", "hin", "ron", "rus", "spa", "tha", "tur", "vie"]


@pytest.fixture(scope="module")
def wiki(corpora):
    return records(corpora, "multilingual_wiki")


def mean_reciprocal_rank(paragraphs, vectorizer):
    index, scores = Index([record["text"] for record in paragraphs], vectorizer), []
    for answer, record in enumerate(paragraphs):
        for question in record["questions"]:
            found = index.search(question)["document"].tolist()
            scores.append(1 / (found.index(answer) + 1) if answer in found else 0)
    return np.mean(scores)


@pytest.mark.parametrize(("code", "row"), list(zip(CODES, ROWS, strict=True)), ids=CODES)
def test_the_defaults_and_the_best_settings_score_as_stated(wiki, code, row):
    by_default, settings, best = row
    paragraphs = [record for record in wiki if record["lang"] == code]
    tuned = eval(f"BM25Vectorizer({settings})", {"BM25Vectorizer": BM25Vectorizer})
    found = [mean_reciprocal_rank(paragraphs, each) for each in (None, tuned)]
    assert found == pytest.approx([float(by_default), float(best)], abs=0.0005)


def test_the_manual_names_every_stop_list():
    assert ", ".join(sorted(["english", *STOP_LISTS])) in " ".join(PAGE.split())
