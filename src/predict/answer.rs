//! A model's answer from its linear scores: directly, or by way of the models that it wraps.

use super::calibration::Calibration;
use super::head::{Head, Method, argmax};
use crate::runtime::error::{Error, Result};

pub enum Answer {
    /// A linear model, whose scores begin at `first`.
    Linear { first: usize, head: Head },
    /// The head takes each member's probability of its second class as a score.
    OneVsRest { members: Vec<Answer>, head: Head },
    /// The mean of the folds' calibrated probabilities.
    Calibrated { folds: Vec<(Answer, Calibration)>, classes: usize },
    /// The members' answers, side by side.
    Outputs(Vec<Answer>),
}

impl Answer {
    pub fn check(&self, scores: usize) -> Result<()> {
        self.members().try_for_each(|member| member.check(scores))?;
        let is_valid = match self {
            Self::Linear { first, head } => {
                head.is_valid() && head.scores() <= scores.saturating_sub(*first)
            }
            Self::OneVsRest { members, head } => {
                head.is_valid()
                    && head.scores() == members.len()
                    && members.iter().all(|member| member.width(Method::Probabilities) == 2)
            }
            Self::Calibrated { folds, classes } => {
                let fits =
                    |(fold, it): &(Self, Calibration)| it.fits(fold.width(it.response), *classes);
                !folds.is_empty() && *classes > 1 && folds.iter().all(fits)
            }
            Self::Outputs(members) => !members.is_empty(),
        };
        is_valid.then_some(()).ok_or(Error::Invalid("the classes and the scores differ in number"))
    }

    /// How many numbers a document gets.
    pub fn width(&self, method: Method) -> usize {
        match self {
            Self::Linear { head, .. } | Self::OneVsRest { head, .. } => head.width(method),
            Self::Calibrated { .. } if method == Method::Predict => 1,
            Self::Calibrated { classes, .. } => *classes,
            Self::Outputs(members) => members.iter().map(|member| member.width(method)).sum(),
        }
    }

    /// Enough room for [`Self::apply`].
    pub fn scratch_len(&self) -> usize {
        let widest = |it: &Self| it.width(Method::Probabilities).max(it.width(Method::Decide));
        let own = match self {
            Self::Linear { .. } | Self::Outputs(_) => 0,
            Self::OneVsRest { members, .. } => members.len(),
            Self::Calibrated { classes, .. } => 2 * classes,
        };
        own + self.members().map(|member| widest(member) + member.scratch_len()).max().unwrap_or(0)
    }

    /// Writes one document's output, and overwrites its scores. A label is written as the index of
    /// its class.
    pub fn apply(&self, method: Method, scores: &mut [f64], out: &mut [f64], scratch: &mut [f64]) {
        match self {
            Self::Linear { first, head } => head.apply(method, &mut scores[*first..], out),
            Self::OneVsRest { members, head } => {
                let (chances, scratch) = scratch.split_at_mut(members.len());
                let (pair, scratch) = scratch.split_at_mut(2);
                for (member, chance) in members.iter().zip(&mut *chances) {
                    member.apply(Method::Probabilities, scores, pair, scratch);
                    *chance = pair[1];
                }
                head.apply(method, chances, out);
            }
            Self::Calibrated { folds, classes } => {
                let (mean, scratch) = scratch.split_at_mut(*classes);
                let (own, scratch) = scratch.split_at_mut(*classes);
                mean.fill(0.0);
                for (fold, calibration) in folds {
                    let (response, scratch) =
                        scratch.split_at_mut(fold.width(calibration.response));
                    fold.apply(calibration.response, scores, response, scratch);
                    calibration.apply(response, own);
                    mean.iter_mut().zip(&*own).for_each(|(sum, chance)| *sum += chance);
                }
                for sum in &mut *mean {
                    *sum /= folds.len() as f64;
                }
                match method {
                    Method::Predict => out[0] = argmax(mean, false) as f64,
                    _ => out.copy_from_slice(mean),
                }
            }
            Self::Outputs(members) => {
                let mut start = 0;
                for member in members {
                    let width = member.width(method);
                    member.apply(method, scores, &mut out[start..start + width], scratch);
                    start += width;
                }
            }
        }
    }

    fn members(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        match self {
            Self::Linear { .. } => Box::new(std::iter::empty()),
            Self::OneVsRest { members, .. } | Self::Outputs(members) => Box::new(members.iter()),
            Self::Calibrated { folds, .. } => Box::new(folds.iter().map(|(fold, _)| fold)),
        }
    }
}
