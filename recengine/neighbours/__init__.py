"""The similarity measures, and the kernels that find nearest neighbours."""
