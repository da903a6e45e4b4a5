"""Running tasks on a Dask cluster. Nothing else imports Dask."""
