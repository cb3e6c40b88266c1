//! Turns a document's linear scores into decisions, a label or probabilities.

use super::calibration::platt;
use crate::weight::Dtype;

/// scikit-learn's `decision_function`, `predict` and `predict_proba`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    Decide,
    Predict,
    Probabilities,
}

/// How one class, label or target gets its probability or its value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Link {
    Identity,
    Exponential,
    Logistic,
    /// The softmax of the score and its negative.
    DoubledLogistic,
    Huber,
    /// That of an SVM, with the slope and the intercept of its sigmoid.
    Platt([f64; 2]),
    /// It has two scores, the log likelihoods of no and yes, and decides by its probability.
    Bayes,
    /// All classes share a softmax.
    Softmax,
}

/// How scores become a prediction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rule {
    /// The linked scores are the prediction.
    Values,
    FirstGreatest,
    LastGreatest,
    /// The second class, if the one decision is above the threshold.
    Binary,
    /// Each label whose decision is above the threshold.
    Multilabel,
}

/// The output stage of a linear model.
pub struct Head {
    pub links: Vec<Link>,
    pub rule: Rule,
    pub threshold: f64,
    /// The probability of each class when all of them would be zero.
    pub if_none: f64,
    /// The type in which log-probabilities are rounded, if probabilities are computed from those.
    pub logs: Option<Dtype>,
}

impl Head {
    /// How many scores it takes.
    pub fn scores(&self) -> usize {
        self.links.len() + self.count(Link::Bayes)
    }

    pub fn is_valid(&self) -> bool {
        let shared = self.count(Link::Softmax);
        !self.links.is_empty()
            && (self.rule != Rule::Binary || self.links.len() == 1)
            && (shared == 0 || shared == self.scores() && self.rule == Rule::FirstGreatest)
    }

    fn count(&self, kind: Link) -> usize {
        self.links.iter().filter(|&&link| link == kind).count()
    }

    /// How many numbers a document gets.
    pub fn width(&self, method: Method) -> usize {
        match (method, self.rule) {
            (Method::Predict, Rule::FirstGreatest | Rule::LastGreatest) => 1,
            (Method::Probabilities, Rule::Binary) => 2,
            _ => self.links.len(),
        }
    }

    /// Writes one document's output, and overwrites its scores. A label is written as the index of
    /// its class.
    pub fn apply(&self, method: Method, scores: &mut [f64], out: &mut [f64]) {
        let is_linked = method == Method::Probabilities || self.rule == Rule::Values;
        let values = self.apply_links(scores, is_linked);
        match (method, self.rule) {
            (Method::Decide, _) | (_, Rule::Values) | (Method::Probabilities, Rule::Multilabel) => {
                out.copy_from_slice(values);
            }
            (Method::Predict, Rule::Binary | Rule::Multilabel) => {
                for (out, &mut value) in out.iter_mut().zip(values) {
                    *out = f64::from(value > self.threshold);
                }
            }
            (Method::Predict, rule) => out[0] = argmax(values, rule == Rule::LastGreatest) as f64,
            (Method::Probabilities, Rule::Binary) => {
                out.copy_from_slice(&[1.0 - values[0], values[0]]);
            }
            (Method::Probabilities, _) if self.links[0] == Link::Softmax => {
                self.softmax(values, out);
            }
            (Method::Probabilities, _) => {
                let sum: f64 = values.iter().sum();
                for (out, value) in out.iter_mut().zip(values) {
                    *out = if sum == 0.0 { self.if_none } else { *value / sum };
                }
            }
        }
    }

    fn apply_links<'s>(&self, scores: &'s mut [f64], is_linked: bool) -> &'s mut [f64] {
        let mut next = 0;
        for (nth, &link) in self.links.iter().enumerate() {
            let score = scores[next];
            scores[nth] = match link {
                Link::Bayes => {
                    let mut pair = [0.0; 2];
                    self.softmax(&scores[next..next + 2], &mut pair);
                    next += 1;
                    pair[1]
                }
                Link::Exponential => score.exp(),
                Link::Logistic if is_linked => 1.0 / (1.0 + (-score).exp()),
                Link::DoubledLogistic if is_linked => 1.0 / (1.0 + (-2.0 * score).exp()),
                Link::Huber if is_linked => f64::midpoint(score.clamp(-1.0, 1.0), 1.0),
                Link::Platt([slope, intercept]) if is_linked => platt(score, slope, intercept),
                _ => score,
            };
            next += 1;
        }
        &mut scores[..self.links.len()]
    }

    fn softmax(&self, scores: &[f64], out: &mut [f64]) {
        let most = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        for (out, score) in out.iter_mut().zip(scores) {
            *out = (score - most).exp();
        }
        let sum: f64 = out.iter().sum();
        for (out, score) in out.iter_mut().zip(scores) {
            *out = match self.logs {
                // The logarithm of the sum is as large as the scores, and its rounding shows.
                Some(dtype) => dtype.round(dtype.round(score - dtype.round(sum.ln() + most)).exp()),
                None => *out / sum,
            };
        }
    }
}

/// The argmax. As in numpy, the first NaN is the greatest.
pub(super) fn argmax(values: &[f64], prefers_last: bool) -> usize {
    let mut best = 0;
    for (at, &value) in values.iter().enumerate() {
        if value.is_nan() {
            return at;
        }
        if value > values[best] || prefers_last && value >= values[best] {
            best = at;
        }
    }
    best
}
