"""Methods that invert a pivot: the error of the estimate, plain or over its standard error."""
