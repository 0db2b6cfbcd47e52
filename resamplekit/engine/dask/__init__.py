"""The Poisson bootstrap of a Dask frame, in one pass over its partitions."""
