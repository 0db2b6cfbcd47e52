"""Comparisons of models and of interval methods. Internal: the public names are at the top level."""

from resamplekit.study.comparison import compare
from resamplekit.study.refinement import refine
from resamplekit.study.simulation.coverage import coverage
from resamplekit.study.simulation.coverage_study import CoverageStudy, method_text, stub_text
from resamplekit.study.simulation.performance import error_column
