"""The arithmetic of the factor models: least squares, gradient descent and Gibbs sampling."""
