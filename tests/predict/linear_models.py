"""Every kind of final step that a predictor takes, with the targets that it can learn."""

import warnings

from sklearn import linear_model as lm
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.svm import LinearSVC, LinearSVR

BRIEF = {"max_iter": 4, "random_state": 0}
REGRESSION_LOSSES = "squared_error", "huber", "epsilon_insensitive", "squared_epsilon_insensitive"
LOSSES = "hinge", "log_loss", "modified_huber", "squared_hinge", "perceptron", *REGRESSION_LOSSES

CLASSIFIERS = [
    lm.LogisticRegression(**BRIEF),
    lm.LogisticRegression(solver="saga", fit_intercept=False, **BRIEF),
    lm.LogisticRegression(solver="liblinear", intercept_scaling=3, **BRIEF),
    LinearSVC(**BRIEF),
    LinearSVC(penalty="l1", fit_intercept=False, **BRIEF),
    LinearSVC(multi_class="crammer_singer", C=0.01, **BRIEF),
    *(lm.SGDClassifier(loss=loss, **BRIEF) for loss in LOSSES),
    lm.SGDClassifier(loss="log_loss", average=True, **BRIEF),
    lm.LogisticRegressionCV(Cs=1, cv=2, **BRIEF),
    lm.Perceptron(**BRIEF),
    lm.RidgeClassifierCV(),
    lm.RidgeClassifier(),
    lm.RidgeClassifier(fit_intercept=False),
    MultinomialNB(),
    MultinomialNB(alpha=0.01, fit_prior=False),
    ComplementNB(),
    ComplementNB(norm=True),
]
# Until scikit-learn 1.8, this chose between a softmax and normalised sigmoids.
HAS_MULTI_CLASS = "multi_class" in lm.LogisticRegression().get_params()
if HAS_MULTI_CLASS:
    CLASSIFIERS += [lm.LogisticRegression(multi_class=m, **BRIEF) for m in ("ovr", "multinomial")]

OF_MANY_TARGETS = [
    lm.LinearRegression(),
    lm.Ridge(),
    lm.RidgeCV(),
    lm.Ridge(fit_intercept=False),
    lm.Lasso(alpha=0.01, **BRIEF),
    lm.ElasticNet(alpha=0.01, **BRIEF),
]
OF_ONE_TARGET = [
    LinearSVR(**BRIEF),
    lm.SGDRegressor(**BRIEF),
    lm.SGDRegressor(loss="huber", average=True, **BRIEF),
    lm.LassoCV(cv=2, eps=0.5, **BRIEF),
    lm.ElasticNetCV(cv=2, eps=0.5, **BRIEF),
    lm.HuberRegressor(max_iter=4),
    lm.QuantileRegressor(alpha=0.001),
    lm.PoissonRegressor(max_iter=4),
    lm.GammaRegressor(max_iter=4),
    lm.TweedieRegressor(max_iter=4),
    lm.TweedieRegressor(power=1.5, max_iter=4),
]
# Deprecated since scikit-learn 1.8.
if hasattr(lm, "PassiveAggressiveClassifier"):
    with warnings.catch_warnings(action="ignore"):
        CLASSIFIERS.append(lm.PassiveAggressiveClassifier(**BRIEF))
        OF_ONE_TARGET.append(lm.PassiveAggressiveRegressor(**BRIEF))


def learns_many_classes(model):
    return HAS_MULTI_CLASS or getattr(model, "solver", None) != "liblinear"


CASES = [
    *((model, "binary") for model in CLASSIFIERS),
    *((model, "multiclass") for model in CLASSIFIERS if learns_many_classes(model)),
    (lm.RidgeClassifier(), "multilabel"),
    *(
        (OneVsRestClassifier(model), target)
        for model in [*CLASSIFIERS, lm.Ridge(), lm.PoissonRegressor(max_iter=4)]
        if getattr(model, "loss", None) not in REGRESSION_LOSSES
        for target in ("binary", "multiclass", "multilabel")
    ),
    *((model, "number") for model in OF_ONE_TARGET + OF_MANY_TARGETS),
    *((model, "numbers") for model in OF_MANY_TARGETS),
]
