"""Learns a model from documents."""

from .. import destination, vectorizers
from ..options import Destination, Inputs, Settings
from ..readers import records


def run(inputs: Inputs, settings: Settings, to: Destination) -> None:
    destination.check(to, [*inputs.files, *vectorizers.files_of(settings)], "a model")
    documents = records.documents_to_fit(records.batches(inputs), inputs)
    model = vectorizers.from_flags(settings).fit(documents)
    with destination.writing(to):
        model.save(to.output, statistics=False)
