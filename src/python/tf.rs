//! The description of tf, parsed at the border.

use std::borrow::Cow;

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::callbacks;
use crate::memory;
use crate::weight::{RowTf, Tf};

/// The tf of this many counts is asked for in advance, so that most calls need not ask.
const COMMON_COUNTS: usize = 256;

pub struct TfSource {
    /// Its table, if it has one, is empty.
    formula: Tf<'static>,
    make_table: Option<Py<PyAny>>,
    common_table: Vec<f64>,
}

impl TfSource {
    pub fn new(description: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (name, numbers, make): (String, Vec<f64>, Option<Bound<'_, PyAny>>) =
            description.extract()?;
        let formula = match (&name[..], &numbers[..], &make) {
            ("count", [], None) => Tf::Count,
            ("binary", [], None) => Tf::Binary,
            ("table", [], Some(_)) => Tf::Table(&[]),
            ("relative", [], None) => Tf::OfRow(RowTf::Relative),
            ("augmented", [], None) => Tf::OfRow(RowTf::Augmented),
            ("log_average", &[base], Some(_)) => Tf::OfRow(RowTf::LogAverage { table: &[], base }),
            ("bm25", &[k1, b, mean_length, factor], None) => {
                Tf::OfRow(RowTf::Bm25 { k1, b, mean_length, factor })
            }
            _ => return Err(PyValueError::new_err(format!("unknown tf {description}"))),
        };
        let common_table = make.as_ref().map(|make| ask(make, COMMON_COUNTS)).transpose()?;
        Ok(Self {
            formula,
            make_table: make.map(Bound::unbind),
            common_table: common_table.unwrap_or_default(),
        })
    }

    pub fn is_binary(&self) -> bool {
        matches!(self.formula, Tf::Binary)
    }

    /// One that reaches this count, if the formula has a table.
    pub fn table(&self, py: Python<'_>, max_count: u32) -> PyResult<Cow<'_, [f64]>> {
        match &self.make_table {
            Some(make) if max_count as usize >= COMMON_COUNTS => {
                ask(make.bind(py), max_count as usize + 1).map(Cow::Owned)
            }
            _ => Ok(Cow::Borrowed(&self.common_table)),
        }
    }

    pub fn with<'a>(&self, table: &'a [f64]) -> Tf<'a> {
        match self.formula {
            Tf::Table(_) => Tf::Table(table),
            Tf::OfRow(RowTf::LogAverage { base, .. }) => {
                Tf::OfRow(RowTf::LogAverage { table, base })
            }
            other => other,
        }
    }
}

fn ask(make: &Bound<'_, PyAny>, len: usize) -> PyResult<Vec<f64>> {
    let table: PyReadonlyArray1<'_, f64> = callbacks::call(make, (len,))?.extract()?;
    match table.as_slice()? {
        table if table.len() == len => Ok(memory::copy(table)?),
        _ => Err(PyValueError::new_err("the tf table has the wrong length")),
    }
}
