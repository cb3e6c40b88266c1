//! Converts the dataclasses of `_predictor/spec.py` to the engine's types.

use numpy::{Element, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::predict::features::Step;
use crate::predict::head::{Head, Link, Method, Rule};
use crate::predict::linear::{Coefficients, Linear};
use crate::python::input::arrays;
use crate::python::model::weighting::parse_norm;
use crate::runtime::memory;
use crate::weight::Dtype;

type Object<'py> = Bound<'py, PyAny>;

pub fn step(step: &Object<'_>, idf: Option<&Object<'_>>) -> PyResult<Step> {
    let field = |name| step.getattr(name);
    Ok(Step {
        parts: field("first")?.extract()?..field("end")?.extract()?,
        dtype: dtype(field("is_single")?.extract()?),
        is_sublinear: field("is_sublinear")?.extract()?,
        factor: field("factor")?.extract()?,
        idf: idf.map(copied).transpose()?,
        norm: parse_norm(field("norm")?.extract()?)?,
    })
}

pub fn linear(head: &Object<'_>, arrays: &Object<'_>) -> PyResult<Linear> {
    let all = arrays.get_item("coefficients")?;
    Ok(Linear {
        coefficients: if all.is_instance_of::<PyArray1<f32>>() {
            Coefficients::Single(copied(&all)?)
        } else {
            Coefficients::Double(copied(&all)?)
        },
        slots: copied(arrays.get_item("slots")?.cast::<PyArray1<u32>>()?)?,
        intercepts: copied(&arrays.get_item("intercepts")?)?,
        dtype: dtype(head.getattr("is_single")?.extract()?),
    })
}

pub fn head(head: &Object<'_>) -> PyResult<Head> {
    let field = |name| head.getattr(name);
    let link = |name: &String| match &name[..] {
        "identity" => Ok(Link::Identity),
        "exponential" => Ok(Link::Exponential),
        "logistic" => Ok(Link::Logistic),
        "doubled_logistic" => Ok(Link::DoubledLogistic),
        "huber" => Ok(Link::Huber),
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
