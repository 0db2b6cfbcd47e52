"""Which of the user's rows a run had, as far as their labels tell."""

from resamplekit.data import digest, is_pandas
from resamplekit.result.run import Run


def rows_digest(run: Run) -> str | None:
    """Of the labels in their order; None if the rows had none."""
    if run.row_labels is not None:
        return digest([run.row_labels])
    if run.data is None:
        return run.saved.rows
    labelled = [each for each in run.data.originals() if is_pandas(each, "Series", "DataFrame")]
    if not labelled:
        return None
    samples = labelled if run.data.independent else labelled[:1]
    return digest(sample.index for sample in samples)
