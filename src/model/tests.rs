use super::*;
use crate::analyze::AnalyzerOptions;
use crate::count::{Fit, FitOutputs};
use crate::vocabulary::VocabularyBuilder;
use crate::weight::{Dtype, IdfFormula, Libm, Logarithm, Norm, TfFormula, WeightingOptions};

#[test]
fn rust_alone_can_fit_a_model_and_call_it() -> Result<()> {
    let documents = ["Red fox, red hen", "grey fox"].map(|text| Document::Utf8(text.as_bytes()));
    let (analyzer, job) =
        (Arc::new(Analyzer::new(AnalyzerOptions::default())?), &Job::uninterrupted(1));
    let mut fit = Fit::new(&analyzer, None, FitOutputs { rows: true, order: false, totals: false });
    fit.add(&documents, job)?;
    let mut builder = VocabularyBuilder::new(fit.finish(job)?);
    builder.prune(&(1..=2), job)?;

    let (df, log) = (builder.df(job)?, Logarithm { source: &Libm, base: 2.0 });
    let weighting = Weighting::new(WeightingOptions {
        tf: TfFormula::Count,
        norm: Norm::None,
        dtype: Dtype::Float64,
        drop_zeros: true,
        count_limit: None,
    })?;
    let model = Model {
        columns: Columns::of_terms(builder.vocabulary(job)?.into(), &analyzer),
        weighting: weighting.into(),
        idf: IdfFormula::Plain.compute::<f64>(&df, documents.len(), log, job)?,
        analyzer,
    };

    // The columns are fox, grey, hen and red. Every document has fox, whose idf is therefore zero.
    let expected = Csr { data: vec![1.0, 2.0, 1.0], indices: vec![2, 3, 1], indptr: vec![0, 2, 3] };
    assert_eq!(model.transform::<f64>(&documents, job)?, expected);
    assert!(matches!(model.transform::<f32>(&documents, job), Err(Error::Invalid(_))));
    assert_eq!(model.weigh(CsrBuilder::new(builder.into_rows(job)?, job)?, job)?, expected);
    Ok(())
}
