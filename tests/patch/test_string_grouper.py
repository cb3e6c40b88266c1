"""A library that imports scikit-learn's vectorizer itself, used unedited."""

import pandas as pd
import pytest
from rapidtfidf.sklearn import patch

from support.patching import calls_of_sklearn

grouper = pytest.importorskip("string_grouper", reason="needs pandas 2, so CI installs it apart")
match_strings, group_similar_strings = grouper.match_strings, grouper.group_similar_strings

NAMES = pd.Series([f"{a} {b}" for a in ("Acme", "ACME.", "Acne") for b in ("Inc", "Inc.", "Ltd")])


def test_it_gives_the_same_results_and_the_engine_does_the_work():
    matches, groups = match_strings(NAMES, min_similarity=0.3), group_similar_strings(NAMES)
    with patch(), calls_of_sklearn() as calls:
        pd.testing.assert_frame_equal(match_strings(NAMES, min_similarity=0.3), matches)
        pd.testing.assert_frame_equal(group_similar_strings(NAMES), groups)
    assert len(matches) > 2 * len(NAMES)
    assert "_analyze" not in calls
