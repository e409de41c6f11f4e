"""Grade on a dask.distributed cluster. See docs/cluster.md."""
