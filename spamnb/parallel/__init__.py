"""Work spread over forked processes or a Dask cluster."""
