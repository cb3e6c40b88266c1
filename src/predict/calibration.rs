//! Turns a classifier's decisions, or its own probabilities, into calibrated probabilities.

use super::head::Method;

/// Added to a probability before its logarithm is taken.
const LOG_FLOOR: f64 = 1e-12;
/// The least probability that Platt scaling gives a class of an SVM.
const PLATT_FLOOR: f64 = 1e-7;
/// The coupling of an SVM's two probabilities stops at this error, or after so many rounds.
const COUPLING_ERROR: f64 = 0.0025;
const COUPLING_ROUNDS: usize = 100;

pub struct Calibration {
    /// What the classifier is asked for.
    pub response: Method,
    pub kind: Kind,
}

pub enum Kind {
    /// For each column of the response, its class and its curve.
    Curves(Vec<(usize, Curve)>),
    /// A softmax of the logits, times this inverse temperature.
    Temperature(f64),
}

pub enum Curve {
    Sigmoid {
        slope: f64,
        intercept: f64,
    },
    /// Straight lines between these points, and level beyond them.
    Isotonic(Vec<[f64; 2]>),
}

impl Calibration {
    /// Whether it takes a response of this width to so many classes.
    pub fn fits(&self, width: usize, classes: usize) -> bool {
        let is_sound = |(class, curve): &(usize, Curve)| {
            *class < classes && !matches!(curve, Curve::Isotonic(points) if points.is_empty())
        };
        match &self.kind {
            Kind::Curves(curves) => curves.len() <= width && curves.iter().all(is_sound),
            Kind::Temperature(_) => width == classes || (width, classes) == (1, 2),
        }
    }

    pub fn apply(&self, response: &[f64], out: &mut [f64]) {
        match &self.kind {
            Kind::Curves(curves) => {
                out.fill(0.0);
                // Of two probabilities, only the second has a curve.
                for ((class, curve), &value) in curves.iter().rev().zip(response.iter().rev()) {
                    out[*class] = curve.at(value);
                }
                if let [no, yes] = out {
                    *no = 1.0 - *yes;
                    return;
                }
            }
            Kind::Temperature(inverse) => {
                match (response, self.response) {
                    (&[decision], _) => out.copy_from_slice(&[-decision, decision]),
                    (&[_, yes], Method::Probabilities) => out.copy_from_slice(&[1.0 - yes, yes]),
                    _ => out.copy_from_slice(response),
                }
                let is_chance = self.response == Method::Probabilities;
                for value in &mut *out {
                    *value = inverse * if is_chance { (*value + LOG_FLOOR).ln() } else { *value };
                }
                let most = out.iter().copied().fold(f64::NEG_INFINITY, f64::max);
                for logit in &mut *out {
                    *logit = (*logit - most).exp();
                }
            }
        }
        let (sum, even) = (out.iter().sum::<f64>(), 1.0 / out.len() as f64);
        for chance in out {
            *chance = if sum == 0.0 { even } else { *chance / sum };
        }
    }
}

impl Curve {
    fn at(&self, x: f64) -> f64 {
        match self {
            Self::Sigmoid { slope, intercept } => 1.0 / (1.0 + (slope * x + intercept).exp()),
            Self::Isotonic(points) => {
                let after = points.partition_point(|point| point[0] <= x);
                let [x0, y0] = points[after.saturating_sub(1)];
                match points.get(after).filter(|_| after > 0) {
                    Some([x1, y1]) => ((y1 - y0) / (x1 - x0) * (x - x0) + y0).min(1.0),
                    None => y0,
                }
            }
        }
    }
}

/// The probability of an SVM's second class.
///
/// libsvm does not stop at the sigmoid. It couples the two classes as it would many, by the
/// coordinate descent of Wu, Lin and Weng, which ends a little short of the sigmoid's value.
pub fn platt(decision: f64, slope: f64, intercept: f64) -> f64 {
    let first =
        Curve::Sigmoid { slope, intercept }.at(-decision).clamp(PLATT_FLOOR, 1.0 - PLATT_FLOOR);
    // The descent lowers the square of the chances' product with these.
    let (weights, mut chances) = ([1.0 - first, -first], [0.5; 2]);
    let error = |chances: [f64; 2], class: usize| {
        let product = weights[0] * chances[0] + weights[1] * chances[1];
        product * (product - weights[class])
    };
    for _ in 0..COUPLING_ROUNDS {
        if (0..2).all(|class| error(chances, class).abs() < COUPLING_ERROR) {
            break;
        }
        for class in 0..2 {
            let step = error(chances, class) / weights[class].powi(2);
            chances[class] += step;
            chances = chances.map(|chance| chance / (1.0 + step));
        }
    }
    chances[1]
}
