"""How many replicates to evaluate at once."""

from resamplekit.schemes import Ordinary, Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._evaluation.compiled import CompiledPart
from resamplekit.statistic._evaluation.counted_quantiles import CountedQuantilePart
from resamplekit.statistic._evaluation.parts import KernelPart, Part
from resamplekit.statistic._evaluation.traced import TracedPart
from resamplekit.statistic._evaluation.vectorized import AxisPart

# Rows per batch. Kernels get enough that threads seldom queue for the GIL; indices stay in the cache.
_KERNEL_ROWS = 2**21
_PLAIN_ROWS = 2**15
_AXIS_ROWS = 2**16
_GROUPED_ROWS = 2**18  # Enough that many resamples share each size of each group.
_LARGEST_BATCH = 2**12


def batch_size(parts: tuple[Part, ...], call: Call) -> int:
    """For draws of any kind."""
    kernels = [part.kernel for part in parts if isinstance(part, KernelPart | TracedPart)]
    all_kernels = len(kernels) == len(parts)
    if call.counted and not (all_kernels or call.takes_counts):
        return max(1, _PLAIN_ROWS // int(call.counted.edges[-1]))
    if all_kernels:
        rows = _KERNEL_ROWS // max(kernel.effort for kernel in kernels)
    elif all(isinstance(part, AxisPart | KernelPart | TracedPart) for part in parts):
        rows = _GROUPED_ROWS if call.data.groups else _AXIS_ROWS
    else:
        rows = _PLAIN_ROWS
    wanted = max((kernel._least_batch for kernel in kernels), default=1)
    least = min(wanted, 32 * rows // call.data.n)
    return min(max(1, least, rows // _rows_per_replicate(parts, call.data.n)), _LARGEST_BATCH)


def batch_size_for(parts: tuple[Part, ...], call: Call, plan: Plan) -> int:
    """For the draws of this plan, of which some parts can take more, and Numba functions fewer."""
    kernels = [part.kernel for part in parts if isinstance(part, KernelPart)]
    sizes = [part.batch_size for part in parts if isinstance(part, CompiledPart)]
    if sizes and len(sizes) + len(kernels) == len(parts):
        return min(*sizes, batch_size(parts, call)) if kernels else min(sizes)
    are_light = len(kernels) == len(parts) and all(kernel._light for kernel in kernels)
    if are_light and isinstance(plan.scheme, Ordinary):
        fitting = _KERNEL_ROWS // _rows_per_replicate(parts, plan.design.n)
        return max(1, min(4 * _LARGEST_BATCH, fitting))
    if plan.counted and all(isinstance(part, CountedQuantilePart) for part in parts):
        return _LARGEST_BATCH // 4
    traits = plan.traits
    has_wide_weights = traits.survey or traits.factors or traits.block_length  # Of eight bytes.
    if has_wide_weights and len(kernels) == len(parts):
        return max(1, batch_size(parts, call) // 4)
    return batch_size(parts, call)


def _rows_per_replicate(parts: tuple[Part, ...], n: int) -> int:
    """An output takes about the memory of 32 rows' counts."""
    return max(n, 32 * sum(part.estimate.size for part in parts))
