"""The frozen result and its file. Internal: the public names are at the top level."""

from resamplekit.result.boot_result import (
    BootResult,
    as_columns,
    printed_names,
    result_of,
    run_of,
    summary_rows,
)
from resamplekit.result.contrasts import ContrastStep, contrasted, contrasting
from resamplekit.result.deletions import (
    Influence,
    Jackknife,
    PendingJackknife,
    stratum_means,
    stratum_sizes,
)
from resamplekit.result.files.archive import (
    Location,
    check_folder,
    has_content,
    read_archive,
    seed_from_json,
    seed_to_json,
    write_archive,
)
from resamplekit.result.files.saving import restore_run
from resamplekit.result.names import along_time, find, names_at
from resamplekit.result.pooling import Pooled, pool
from resamplekit.result.redraw import batches, need_rows
from resamplekit.result.reference import Reference
from resamplekit.result.row_labels import rows_digest
from resamplekit.result.run import Run, Saved, Settings
from resamplekit.result.splits import splits_of
from resamplekit.result.summaries import bias_and_se, frozen, norm, precision
from resamplekit.result.wording.phrases import describe, measures
from resamplekit.result.wording.title import Title, preposition
from resamplekit.result.wording.wording import Wording
from resamplekit.result.wording.words import Words, from_label, words_of
