//! Converts the dataclasses of `_predictor/spec.py` to the engine's types.

use numpy::{Element, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::predict::answer::Answer;
use crate::predict::calibration::{Calibration, Curve, Kind};
use crate::predict::head::{Head, Link, Method, Rule};
use crate::predict::linear::{Coefficients, Linear};
use crate::predict::step::{Length, Step};
use crate::python::input::arrays;
use crate::runtime::memory;
use crate::weight::Dtype;

type Object<'py> = Bound<'py, PyAny>;

/// The names of its arrays end with its number.
pub fn step(step: &Object<'_>, nth: usize, arrays: &Object<'_>) -> PyResult<Step> {
    let field = |name| step.getattr(name);
    let array = |name| {
        let found = arrays.call_method1("get", (format!("{name}.{nth}"),))?;
        (!found.is_none()).then(|| copied(&found)).transpose()
    };
    let length = match field("norm")?.extract()? {
        None => None,
        Some("l1") => Some(Length::L1),
        Some("l2") => Some(Length::L2),
        Some("max") => Some(Length::Max),
        Some(other) => return Err(unknown("norm", other)),
    };
    let projection = match field("projected")?.extract::<usize>()? {
        0 => None,
        width => {
            let all = array("projection")?.unwrap_or_default();
            let (intercepts, slots) = (memory::zeroed(width.min(all.len()))?, Vec::new());
            let coefficients = Coefficients::Double(all);
            Some(Linear { coefficients, slots, width, intercepts, dtype: Dtype::Float64 })
        }
    };
    Ok(Step {
        parts: field("first")?.extract()?..field("end")?.extract()?,
        dtype: dtype(field("is_single")?.extract()?),
        shift: array("shift")?,
        is_sublinear: field("is_sublinear")?.extract()?,
        factor: field("factor")?.extract()?,
        idf: array("idf")?,
        clip: field("clip")?.extract()?,
        threshold: field("threshold")?.extract()?,
        length,
        projection,
    })
}

pub fn linear(head: &Object<'_>, arrays: &Object<'_>, groups: usize) -> PyResult<Linear> {
    let (all, intercepts) =
        (arrays.get_item("coefficients")?, copied(&arrays.get_item("intercepts")?)?);
    Ok(Linear {
        coefficients: if all.is_instance_of::<PyArray1<f32>>() {
            Coefficients::Single(copied(&all)?)
        } else {
            Coefficients::Double(copied(&all)?)
        },
        slots: copied(arrays.get_item("slots")?.cast::<PyArray1<u32>>()?)?,
        width: intercepts.len() / groups,
        intercepts,
        dtype: dtype(head.getattr("is_single")?.extract()?),
    })
}

pub fn answer(given: &Object<'_>) -> PyResult<Answer> {
    let listed: Vec<Object<'_>> = given.getattr("members")?.extract()?;
    let members = listed.iter().map(answer).collect::<PyResult<Vec<_>>>()?;
    Ok(match given.getattr("rule")?.extract()? {
        "outputs" => Answer::Outputs(members),
        "calibrated" => {
            let fold = |(answer, given): (_, &Object<'_>)| {
                Ok((answer, calibration(&given.getattr("calibration")?)?))
            };
            let folds = members.into_iter().zip(&listed).map(fold).collect::<PyResult<_>>()?;
            Answer::Calibrated { folds, classes: given.getattr("links")?.len()? }
        }
        _ if members.is_empty() => {
            Answer::Linear { first: given.getattr("first")?.extract()?, head: head(given)? }
        }
        _ => Answer::OneVsRest { members, head: head(given)? },
    })
}

fn calibration(given: &Object<'_>) -> PyResult<Calibration> {
    let field = |name| given.getattr(name);
    let parameters: Vec<Object<'_>> = field("parameters")?.extract()?;
    let curves = |curve: fn(&Object<'_>) -> PyResult<Curve>| {
        let classes = field("classes")?.extract::<Vec<usize>>()?.into_iter().zip(&parameters);
        classes
            .map(|(class, it)| Ok((class, curve(it)?)))
            .collect::<PyResult<_>>()
            .map(Kind::Curves)
    };
    let kind = match (field("method")?.extract()?, &parameters[..]) {
        ("sigmoid", _) => curves(|it| {
            it.extract().map(|[slope, intercept]: [f64; 2]| Curve::Sigmoid { slope, intercept })
        })?,
        ("isotonic", _) => curves(|it| it.extract().map(Curve::Isotonic))?,
        ("temperature", [inverse]) => Kind::Temperature(inverse.extract()?),
        (other, _) => return Err(unknown("calibration", other)),
    };
    Ok(Calibration { response: method(field("response")?.extract()?)?, kind })
}

fn head(head: &Object<'_>) -> PyResult<Head> {
    let field = |name| head.getattr(name);
    let mut sigmoids = field("sigmoids")?.extract::<Vec<[f64; 2]>>()?.into_iter();
    let link = |name: &String| match &name[..] {
        "identity" => Ok(Link::Identity),
        "exponential" => Ok(Link::Exponential),
        "logistic" => Ok(Link::Logistic),
        "doubled_logistic" => Ok(Link::DoubledLogistic),
        "huber" => Ok(Link::Huber),
        "platt" => sigmoids.next().map(Link::Platt).ok_or_else(|| unknown("link", name)),
        "bayes" => Ok(Link::Bayes),
        "softmax" => Ok(Link::Softmax),
        other => Err(unknown("link", other)),
    };
    let rule = match field("rule")?.extract()? {
        "values" => Rule::Values,
        "first_greatest" => Rule::FirstGreatest,
        "last_greatest" => Rule::LastGreatest,
        "binary" => Rule::Binary,
        "multilabel" => Rule::Multilabel,
        other => return Err(unknown("rule", other)),
    };
    let precision = dtype(field("is_single")?.extract()?);
    Ok(Head {
        links: field("links")?
            .extract::<Vec<String>>()?
            .iter()
            .map(link)
            .collect::<PyResult<_>>()?,
        rule,
        threshold: field("threshold")?.extract()?,
        if_none: field("if_none")?.extract::<Option<f64>>()?.unwrap_or(f64::NAN),
        logs: field("takes_logs")?.extract::<bool>()?.then_some(precision),
    })
}

pub fn method(name: &str) -> PyResult<Method> {
    match name {
        "predict" => Ok(Method::Predict),
        "predict_proba" => Ok(Method::Probabilities),
        "decision_function" => Ok(Method::Decide),
        other => Err(unknown("method", other)),
    }
}

fn dtype(is_single: bool) -> Dtype {
    if is_single { Dtype::Float32 } else { Dtype::Float64 }
}

fn copied<T: Element + Copy>(array: &Object<'_>) -> PyResult<Vec<T>> {
    Ok(memory::copy(arrays::required(array)?.as_slice()?)?)
}

fn unknown(what: &str, name: &str) -> PyErr {
    PyValueError::new_err(format!("unknown {what} '{name:.80}'"))
}
