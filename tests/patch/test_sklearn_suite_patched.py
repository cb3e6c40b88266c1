"""scikit-learn's tests of its text module, from the installed package, run under the patch."""

import pytest
from rapidtfidf.sklearn import patch
from sklearn.feature_extraction.tests import test_text

from support.patching import calls_of_sklearn

globals().update({k: test for k, test in vars(test_text).items() if k.startswith("test_")})


@pytest.fixture(autouse=True)
def patched():
    with patch():
        yield


def test_the_engine_does_the_work_of_this_suite():
    with calls_of_sklearn() as calls:
        test_text.test_vectorizer_max_df()
    assert not calls
