"""The paper's comparison of optimisers, with its figures and report."""
