"""Users' data as rows, numbers and labels. Internal."""

from resamplekit.data.alignment import misaligned
from resamplekit.data.cautions import about_constant_samples, about_counts, about_orientation
from resamplekit.data.columns import (
    as_array,
    as_numbers,
    as_rates,
    as_vector,
    categories,
    check_lengths,
    crossed_codes,
    factorize,
    is_missing,
    level_codes,
    list_labels,
    sort_labels,
    to_floats,
)
from resamplekit.data.copies import is_pandas, snapshot
from resamplekit.data.counting import as_counts, collapse, row_ranks, some_rows
from resamplekit.data.dataset import Dataset, as_dataset, digest, fingerprint, is_name, split_rows
from resamplekit.data.labels import find_label, group_names, is_label
from resamplekit.data.nesting import about_cluster_columns
from resamplekit.data.rows import (
    INDEX,
    ArrayRows,
    as_rows,
    has_default_index,
    is_too_wide,
    list_to_array,
)
from resamplekit.data.selection import (
    Groups,
    as_columns_option,
    find_groups,
    select,
    with_groups,
)
from resamplekit.data.weights import as_weights, replicates_with_negative_weights
