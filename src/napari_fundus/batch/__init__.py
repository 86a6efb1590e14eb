"""A cohort through the pipeline, into a results folder."""
