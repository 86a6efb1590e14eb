"""Images, masks, tables and reports, in and out."""
