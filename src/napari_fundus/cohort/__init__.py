"""Many photographs, into a results folder. docs/cohorts.md describes its format."""
